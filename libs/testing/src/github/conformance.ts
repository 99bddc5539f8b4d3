import { type Body, Description, type Operation, type Schema } from './description.js';
import { fill } from './fill.js';

export interface Route {
  readonly operation: Operation;
  /** Those of the path and of the query. */
  readonly parameters: Readonly<Record<string, string>>;
}

const WEBHOOKS = [
  'check-run/completed',
  'check-run/created',
  'check-run/rerequested',
  'check-suite/rerequested',
  'deployment-status/created',
  'installation-repositories/removed',
  'issue-comment/created',
  'issue-comment/edited',
  'pull-request/closed',
  'pull-request/opened',
  'pull-request/reopened',
  'pull-request/synchronize',
  'pull-request-review/submitted',
  'pull-request-review-comment/created',
  'pull-request-review-comment/edited',
  'push',
  'repository/archived',
  'repository/created',
  'repository/edited',
  'repository/renamed',
  'repository/transferred',
  'repository/unarchived',
  'status',
];
/** The description leaves out errors that any operation can give, such as 401 and rate limits. */
const ANY_ERROR = { $ref: 'basic-error' };

/** Holds all traffic to GitHub's OpenAPI descriptions, and notes what departs from them. */
export class Conformance {
  readonly violations: string[] = [];
  private readonly rest: Description;
  private readonly webhooks = new Description('@octokit/openapi-webhooks', WEBHOOKS);
  private readonly patterns: (readonly [Operation, RegExp])[];

  constructor(operationIds: readonly string[]) {
    this.rest = new Description('@octokit/openapi', operationIds);
    this.patterns = this.rest.operations
      // `/pulls/comments` is not the pull request numbered `comments`.
      .toSorted((one, other) => one.path.split('{').length - other.path.split('{').length)
      .map((operation) => {
        const pattern = operation.path.replaceAll('.', '\\.').replace(/\{(\w+)\}/g, '(?<$1>[^/]+)');
        return [operation, new RegExp(`^${pattern}$`)];
      });
  }

  route(method: string, path: string, query: URLSearchParams): Route | undefined {
    for (const [operation, pattern] of this.patterns) {
      const match = operation.method === method && pattern.exec(path);
      if (!match) continue;
      const inPath = Object.entries(match.groups ?? {}).map(
        ([name, value]) => [name, decodeURIComponent(value)] as const,
      );
      return { operation, parameters: Object.fromEntries([...query, ...inPath]) };
    }
    this.violations.push(`${method} ${path} is not an operation that the simulator knows`);
    return undefined;
  }

  acceptsRequest({ operation, parameters }: Route, body: unknown): boolean {
    const before = this.violations.length;
    for (const [name, text] of Object.entries(parameters)) {
      const schema = operation.parameters.find((parameter) => parameter.name === name)?.schema;
      const value = schema?.type === 'integer' ? Number(text) : text;
      this.note(`${operation.id} parameter ${name}`, schema ? this.rest.faultIn(schema, value) : 'is not described');
    }
    const schema = schemaOf(operation.requestBody);
    if (schema) this.note(`${operation.id} request`, this.rest.faultIn(schema, body ?? {}));
    // GitHub ignores a misspelt field, which is worse than refusing it.
    const forms = [schema, ...(schema?.oneOf ?? []), ...(schema?.anyOf ?? [])];
    for (const name of Object.keys(body ?? {}).filter((field) => !forms.some((form) => form?.properties?.[field]))) {
      this.note(`${operation.id} request field ${name}`, 'is not described');
    }
    return this.violations.length === before;
  }

  /** The whole reply, from the fields that matter. */
  reply(operation: Operation, status: number, fields: unknown): unknown {
    const schema = schemaOf(operation.responses[status]) ?? (status >= 400 ? ANY_ERROR : undefined);
    return this.complete(this.rest, `${operation.id} reply ${status}`, schema, fields);
  }

  /** The whole payload, from the fields that matter. */
  webhook(event: string, fields: { readonly action?: string }): unknown {
    const id = event.replaceAll('_', '-') + (fields.action ? `/${fields.action}` : '');
    const operation = this.webhooks.operations.find((candidate) => candidate.id === id);
    return this.complete(this.webhooks, `${id} webhook`, schemaOf(operation?.requestBody), fields);
  }

  private complete(description: Description, subject: string, schema: Schema | undefined, fields: unknown): unknown {
    const whole = fill(description, schema ?? {}, fields);
    this.note(subject, schema ? description.faultIn(schema, JSON.parse(jsonOf(whole))) : 'is not described');
    return whole;
  }

  private note(subject: string, fault: string | undefined): void {
    if (fault) this.violations.push(`${subject}: ${fault}`);
  }
}

/** Some of GitHub's ids are too large for a number. */
export function jsonOf(value: unknown): string {
  const json = JSON as JSON & { rawJSON(text: string): unknown };
  return JSON.stringify(value, (_key, item: unknown) => (typeof item === 'bigint' ? json.rawJSON(String(item)) : item));
}

function schemaOf(body: Body | undefined): Schema | undefined {
  return body?.content?.['application/json']?.schema;
}
