import { z } from 'zod';
import { isId, type Job, type JobReport, messageOf, POLL_HOLD_MS, refuse, RUNNER_UNKNOWN } from '#domain';
import type { RunnerOptions } from './command.js';

const ANSWER_WITHIN_MS = 15_000;
/** Any other answer, such as a proxy's, says nothing of the call, which is worth making again. */
const FINAL_CODES = [RUNNER_UNKNOWN, 'NOT_APPROVED', 'NOT_FOUND', 'INVALID_INPUT'];

const REFUSAL = z.object({ code: z.string(), message: z.string() });
const ENROLLED = z.object({ name: z.string(), approvalKey: z.string().startsWith('-----BEGIN PUBLIC KEY-----') });
const JOBS = z.object({
  jobs: z.array(
    z.object({
      // It becomes a file's name.
      id: z.string().refine(isId),
      argv: z.array(z.string()),
      timeoutSeconds: z.number(),
      untilMs: z.number(),
      signature: z.string(),
    }),
  ),
});

export interface Claim {
  readonly actionId: string;
  readonly claimId: string;
}

/** The four calls that a runner makes. A `Refusal` is final, and any other error may pass. */
export class Server {
  constructor(
    private readonly url: string,
    private readonly secret: string,
  ) {}

  enrol(credentialHash: string): Promise<z.infer<typeof ENROLLED>> {
    return this.call('enrol', { credentialHash }, ENROLLED);
  }

  async poll(
    state: { programs: readonly string[]; holding: readonly string[]; full: boolean },
    signal: AbortSignal,
  ): Promise<Job[]> {
    return (await this.call('poll', state, JOBS, signal, POLL_HOLD_MS)).jobs;
  }

  async start(claim: Claim, signal: AbortSignal): Promise<void> {
    await this.call('start', claim, z.object(), signal);
  }

  async report(report: Claim & JobReport, signal: AbortSignal): Promise<void> {
    await this.call('report', report, z.object(), signal);
  }

  private async call<Answer>(
    name: string,
    body: object,
    schema: z.ZodType<Answer>,
    signal?: AbortSignal,
    heldMs = 0,
  ): Promise<Answer> {
    const late = new AbortController();
    const deadline = setTimeout(() => late.abort(new Error('it took too long')), ANSWER_WITHIN_MS + heldMs);
    const { status, answer } = await fetch(`${this.url}/runner/${name}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', authorization: `Bearer ${this.secret}` },
      body: JSON.stringify(body),
      redirect: 'manual',
      signal: AbortSignal.any([late.signal, ...(signal ? [signal] : [])]),
    })
      .then(async (response) => ({ status: response.status, answer: await response.json().catch(() => undefined) }))
      .catch((error: Error) => {
        throw new Error(`Suture does not answer at ${this.url}: ${messageOf(error.cause ?? error)}.`);
      })
      .finally(() => clearTimeout(deadline));
    const accepted = schema.safeParse(answer);
    if (status === 200 && accepted.success) return accepted.data;
    const refusal = REFUSAL.safeParse(answer).data;
    if (refusal && FINAL_CODES.includes(refusal.code)) throw refuse(refusal.code, refusal.message);
    throw new Error(
      `${this.url} answered with status ${status}${refusal ? `: ${refusal.message}` : ', and not as Suture does.'}`,
    );
  }
}

/** Whoever can change the answer to an enrolment chooses the key that the runner trusts. */
export function addressOf(given: string | undefined, { allowHttp }: Pick<RunnerOptions, 'allowHttp'>): string {
  if (!given) throw new Error("Give Suture's address, with --url or SUTURE_URL.");
  const url = URL.parse(given);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new Error("Suture's address must start with https:// or http://, and hold no name or password.");
  }
  const isHere = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname);
  if (url.protocol === 'http:' && !isHere && !allowHttp) {
    throw new Error(`${url.origin} is not encrypted. Use https://, or give --allow-http if you trust that network.`);
  }
  return `${url.origin}${url.pathname}`.replace(/\/+$/, '');
}
