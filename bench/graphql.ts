export const TOKEN = 'benchmark';

/** Gives the answer's one field. */
export type Graphql = <Result>(query: string, variables?: object) => Promise<Result>;

export function graphqlAt(url: string): Graphql {
  return async <Result>(query: string, variables?: object): Promise<Result> => {
    const response = await fetch(`${url}/graphql`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', authorization: `Bearer ${TOKEN}` },
      body: JSON.stringify({ query, variables }),
    });
    const { data, errors } = (await response.json()) as { data: Record<string, Result>; errors?: unknown };
    if (errors) throw new Error(JSON.stringify(errors));
    return Object.values(data)[0] as Result;
  };
}
