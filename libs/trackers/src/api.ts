import { setTimeout as sleep } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import type { ZodType } from 'zod';
import { messageOf, refuse } from '#domain';
import { readUpTo, retryAfterMsOf } from '#http';
import { printable } from '#reports';

const TIME_LIMIT_MS = 20_000;
const MAX_ANSWER_BYTES = 5 * 2 ** 20;
const MAX_COMPLAINT_LENGTH = 400;
const MAX_REQUESTS_AT_ONCE = 8;
const MAX_WAITS = 3;
const MAX_WAIT_MS = 10_000;

export interface Answer {
  readonly status: number;
  /** Undefined unless it is JSON. */
  readonly body: unknown;
}

interface ApiSettings {
  readonly name: string;
  readonly root: string;
  readonly authorization: string;
  readonly token: string;
}

/** By address, which only those who manage connections choose. */
const turns = new Map<string, LimitFunction>();

/** Follows no redirect, repeats only what a rate limit turned away, and keeps the token out of its errors. */
export class Api {
  constructor(private readonly settings: ApiSettings) {}

  /** With a body, it is a POST. */
  async send(path: string, body?: object): Promise<Answer> {
    const { name, root } = this.settings;
    const inTurn = turns.get(root) ?? pLimit(MAX_REQUESTS_AT_ONCE);
    turns.set(root, inTurn);
    for (let waits = 0; ; waits++) {
      const { status, headers, text } = await inTurn(() => this.fetchOnce(path, body));
      if (status >= 300 && status < 400) {
        throw refuse(
          'TRACKER_REFUSED',
          `${root} answered with a redirect, which Suture does not follow. Check the address.`,
        );
      }
      if (status !== 429) return { status, body: jsonIn(text) };
      const waitMs = retryAfterMsOf(headers.get('retry-after')) ?? 2 ** waits * 1000;
      if (waits === MAX_WAITS || waitMs > MAX_WAIT_MS)
        throw new Error(`${name} is limiting requests. Try again later.`);
      await sleep(waitMs);
    }
  }

  /** Not a refusal, as a write that is answered strangely may have taken effect. */
  parse<Body>(schema: ZodType<Body>, body: unknown): Body {
    const parsed = schema.safeParse(body);
    if (parsed.success) return parsed.data;
    throw new Error(`${this.settings.root} did not answer as ${this.settings.name} does. Check the address.`);
  }

  failure(status: number, complaint: string, isFinal = status >= 400 && status < 500 && status !== 408): Error {
    const remedy = status === 401 ? ' Check the token, and connect the tracker again.' : '';
    const message = `${this.settings.name} answered ${status}: ${this.quoted(complaint) || 'it gave no reason.'}${remedy}`;
    return isFinal ? refuse('TRACKER_REFUSED', message) : new Error(message);
  }

  private async fetchOnce(path: string, body?: object): Promise<{ status: number; headers: Headers; text: string }> {
    const { name, root, authorization } = this.settings;
    try {
      const response = await fetch(root + path, {
        method: body ? 'POST' : 'GET',
        headers: {
          authorization,
          accept: 'application/json',
          'content-type': 'application/json',
          'user-agent': 'suture',
        },
        body: JSON.stringify(body),
        redirect: 'manual',
        signal: AbortSignal.timeout(TIME_LIMIT_MS),
      });
      const { text, isWhole } = await readUpTo(response.body, MAX_ANSWER_BYTES);
      if (!isWhole) throw new Error(`its answer is over ${MAX_ANSWER_BYTES} bytes.`);
      return { status: response.status, headers: response.headers, text };
    } catch (error) {
      // The cause is left off, as it may quote the request's headers.
      // oxlint-disable-next-line preserve-caught-error
      throw new Error(`${name} did not answer at ${root}: ${this.quoted(messageOf((error as Error).cause ?? error))}`);
    }
  }

  private quoted(untrusted: string): string {
    const { authorization, token } = this.settings;
    const credential = authorization.split(' ').at(-1) ?? token;
    return printable(untrusted.replaceAll(credential, '…').replaceAll(token, '…')).slice(0, MAX_COMPLAINT_LENGTH);
  }
}

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
