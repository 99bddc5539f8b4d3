import { setTimeout as sleep } from 'node:timers/promises';
import { Controller, Logger, Param, Post, Req, Res } from '@nestjs/common';
import { json, type Request, type Response } from 'express';
import { RateLimiterMemory } from 'rate-limiter-flexible';
import { EnrolRunner, HearRunner, ReportJob, type RunnerCall, StartJob } from '#commands';
import {
  action,
  type Job,
  jobOf,
  messageOf,
  objectionToCredential,
  POLL_HOLD_MS,
  readRunnerToken,
  Refusal,
  refuse,
  runner,
  RUNNER_UNKNOWN,
} from '#domain';
import { Commands, type CommandType, Log, validated } from '#log';

const LOOK_EVERY_MS = 50;
const CALLS_A_MINUTE = 1200;
/** Room for the longest output, with every character escaped. */
const readJson = json({ limit: '512kb' });
const STATUSES: Readonly<Record<string, number>> = {
  INVALID_INPUT: 400,
  [RUNNER_UNKNOWN]: 401,
  NOT_FOUND: 404,
  NOT_APPROVED: 409,
  RATE_LIMITED: 429,
};

/** All that a runner can reach. Its credential is good for nothing else, and no member's token is good here. */
@Controller('runner')
export class RunnerDoor {
  private readonly calls = new RateLimiterMemory({ points: CALLS_A_MINUTE, duration: 60 });
  private look?: Promise<number>;

  constructor(
    private readonly log: Log,
    private readonly commands: Commands,
  ) {}

  @Post(':call')
  async answer(@Param('call') call: string, @Req() request: Request, @Res() response: Response): Promise<void> {
    try {
      const caller = await this.admit(request, call === 'enrol');
      const body = { ...(await bodyOf(request, response)), ...caller };
      response.status(200).json((await this.dispatch(call, body, response)) ?? {});
    } catch (error) {
      if (!(error instanceof Refusal)) new Logger('gateway').error(`A runner got no answer: ${messageOf(error)}`);
      const { code, message } = error instanceof Refusal ? error : refuse('UNAVAILABLE', 'Try again.');
      response.status(STATUSES[code] ?? 503).json({ code, message });
    }
  }

  private async dispatch(
    call: string,
    body: RunnerCall & { holding?: unknown; full?: unknown },
    response: Response,
  ): Promise<unknown> {
    const send = <Input extends object>(type: CommandType<Input>): Promise<unknown> =>
      this.commands.send(type, validated(type.input, body));
    switch (call) {
      case 'enrol':
        return send(EnrolRunner);
      case 'poll': {
        await send(HearRunner);
        const holding: unknown[] = Array.isArray(body.holding) ? body.holding : [];
        return { jobs: await this.awaitJobs(body, (id) => body.full !== true && !holding.includes(id), response) };
      }
      case 'start':
        return send(StartJob);
      case 'report':
        return send(ReportJob);
      default:
        throw refuse('NOT_FOUND', 'A runner has no such call.');
    }
  }

  /** Nothing of a request is read until its secret is known. */
  private async admit({ headers }: Request, isEnrolling: boolean): Promise<RunnerCall> {
    const caller = readRunnerToken(/^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1] ?? '');
    if (!caller) throw refuse(RUNNER_UNKNOWN, "That is not a runner's token. `suture runners add` makes one.");
    const state = await this.log.read(runner, caller.runnerId);
    const isInvited = isEnrolling && state?.invitation?.tokenHash === caller.hash;
    const objection = isInvited ? undefined : objectionToCredential(state, caller.hash);
    if (objection) throw objection;
    await this.calls.consume(caller.runnerId).catch(() => {
      throw refuse('RATE_LIMITED', `This runner has made over ${CALLS_A_MINUTE} calls in a minute.`);
    });
    return caller;
  }

  /** Holds the call until there is a job, so that an approval need not wait for the next. */
  private async awaitJobs(
    { runnerId, hash }: RunnerCall,
    wants: (id: string) => boolean,
    response: Response,
  ): Promise<Job[]> {
    const untilMs = Date.now() + POLL_HOLD_MS;
    for (let seen = -1, latest = 0; Date.now() < untilMs && !response.closed; latest = await this.nextLook()) {
      if (latest === seen) continue;
      seen = latest;
      const state = await this.log.read(runner, runnerId);
      const objection = objectionToCredential(state, hash);
      if (objection) throw objection;
      const jobs: Job[] = [];
      for (const { actionId, ready } of state?.jobs ?? []) {
        const listed = ready && wants(actionId) ? await this.log.read(action, actionId) : undefined;
        if (listed?.status === 'approved') jobs.push(jobOf(actionId, listed));
      }
      if (jobs.length > 0) return jobs;
    }
    return [];
  }

  /** However many runners wait, the log is asked once whether any of them has news. */
  private nextLook(): Promise<number> {
    return (this.look ??= sleep(LOOK_EVERY_MS)
      .then(() => this.log.lastSequenceOf('runner'))
      .finally(() => (this.look = undefined)));
  }
}

function bodyOf(request: Request, response: Response): Promise<object> {
  return new Promise((resolve, reject) => {
    readJson(request, response, (error?: unknown) => {
      if (error) reject(refuse('INVALID_INPUT', 'The body must be JSON of up to 512 KB.'));
      else resolve(request.body as object);
    });
  });
}
