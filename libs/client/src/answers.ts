import { Refusal } from '#domain';

const FAULTS = ['INTERNAL_SERVER_ERROR', 'NOT_YET_READABLE'];

/** An operation as `npm run generate` writes it. */
export interface TypedDocument<Result, Variables> {
  readonly __apiType?: (variables: Variables) => Result;
  toString(): string;
}

/** The gateway, with one caller's token. */
export interface GraphqlClient {
  request<Result, Variables>(
    document: TypedDocument<Result, Variables>,
    variables: NoInfer<Variables>,
  ): Promise<Result>;
}

export interface GraphqlResponse<Result> {
  readonly data?: Result;
  readonly errors?: readonly { message: string; extensions?: { code?: string } }[];
}

/** What the gateway at `url` answered. Its refusal is thrown as one, and its fault as a plain error. */
export function dataOf<Result>({ data, errors: [error] = [] }: GraphqlResponse<Result>, url: string): Result {
  const code = error?.extensions?.code;
  if (error && code && !FAULTS.includes(code)) throw new Refusal(code, error.message);
  if (error || !data) throw new Error(error?.message ?? `${url} did not answer as Suture does.`);
  return data;
}

interface Refused {
  readonly id?: never;
  readonly code: string;
  readonly message: string;
}

/** A mutation's result. Its refusal is thrown. */
export function accepted<Result extends object>(result: Result): Exclude<Result, Refused> {
  if (isRefused(result)) throw new Refusal(result.code, result.message);
  return result as Exclude<Result, Refused>;
}

function isRefused(result: object): result is Refused {
  return 'code' in result && !('id' in result);
}
