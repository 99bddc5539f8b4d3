import type { LoggerService } from '@nestjs/common';
import { trace } from '@opentelemetry/api';
import { destination, type Level, type Logger, pino } from 'pino';
import { messageOf } from '#domain';
import { currentCause } from '#log';
import { withoutSecrets } from './without-secrets.js';

/** Nest's account of its own start-up. */
const FRAMEWORK_CONTEXTS = /^(Nest|InstanceLoader|Route|GraphQLModule)/;

/** One JSON object a line, with the trace and the run that the work belongs to. */
export class JsonLogger implements LoggerService {
  private readonly pino: Logger;
  private readonly scrub: (text: string) => string;

  /** With no file, the lines go to standard output. */
  constructor(level: string, file?: string, variables = process.env) {
    this.scrub = withoutSecrets(variables);
    const mixin = (): object => ({
      traceId: trace.getActiveSpan()?.spanContext().traceId,
      runId: currentCause().runId,
    });
    const formatters = { level: (label: string): object => ({ level: label }) };
    this.pino = pino({ level, mixin, formatters }, destination({ dest: file ?? 1, sync: true, mode: 0o600 }));
  }

  log(message: unknown, ...rest: unknown[]): void {
    this.write(FRAMEWORK_CONTEXTS.test(String(rest.at(-1))) ? 'debug' : 'info', message, rest);
  }

  warn(message: unknown, ...rest: unknown[]): void {
    this.write('warn', message, rest);
  }

  error(message: unknown, ...rest: unknown[]): void {
    this.write('error', message, rest);
  }

  debug(message: unknown, ...rest: unknown[]): void {
    this.write('debug', message, rest);
  }

  private write(level: Level, message: unknown, rest: readonly unknown[]): void {
    this.pino[level]({ context: rest.at(-1) }, '%s', this.scrub(messageOf(message)));
  }
}
