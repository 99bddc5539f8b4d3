import { setTimeout as sleep } from 'node:timers/promises';
import type { MikroORM } from '@mikro-orm/postgresql';
import { Injectable, Logger, Module, type OnModuleDestroy } from '@nestjs/common';
import { Context } from '@nestjs/graphql';
import DataLoader from 'dataloader';
import { type Member, messageOf, type Permission, Refusal, scopeFor } from '#domain';
import { Clock, Commands, type CommandType } from '#log';
import { Config, Readiness } from '#platform';
import { openDatabase, queries, type Reader } from '#read-models';

const READABLE_WITHIN_MS = 20_000;

/** One caller's one request: what it may read, and the commands sent in its name. */
export class Session {
  private readonly loaders = new Map<object, DataLoader<unknown, unknown>>();

  constructor(
    readonly caller: Member,
    private readonly orm: MikroORM,
    private readonly commands: Commands,
    private readonly clock: Clock,
  ) {}

  reader(permission: Permission = 'see-findings'): Reader {
    const scope = scopeFor(this.caller, permission);
    if (scope instanceof Refusal) throw scope;
    return { em: this.orm.em, scope, nowMs: this.clock.nowMs() };
  }

  /** For work that looks something up before its command is sent, and must tell the wrong role nothing. */
  require(permission: Permission): void {
    this.reader(permission);
  }

  /** One query for all the keys that a request asks of the same function. */
  batched<Key, Value>(
    load: (reader: Reader, keys: readonly Key[], session: Session) => Promise<Value[]>,
    key: Key,
  ): Promise<Value> {
    const loader =
      (this.loaders.get(load) as DataLoader<Key, Value> | undefined) ??
      new DataLoader((keys: readonly Key[]) => load(this.reader(), keys, this), { cache: false });
    this.loaders.set(load, loader);
    return loader.load(key);
  }

  send<Input extends object, Result>(type: CommandType<Input, Result>, input: NoInfer<Input>): Promise<Result> {
    return this.commands.send(type, input, { actor: this.caller });
  }

  /** A mutation returns once its result can be read. */
  async whenReadable<Row>(find: (reader: Reader) => Promise<Row[]>, sequence = 0): Promise<Row> {
    const reader = this.reader();
    const giveUpAtMs = Date.now() + READABLE_WITHIN_MS;
    for (let waitMs = 5; Date.now() < giveUpAtMs; waitMs = Math.min(waitMs * 1.5, 250)) {
      const hasReached = await queries.hasReached(reader, sequence).catch((error: unknown) => {
        new Logger('gateway').warn(`The result of a change could not be read: ${messageOf(error)}`);
        throw new NotYetReadable();
      });
      const [row] = hasReached ? await find(reader) : [];
      if (row) return row;
      await sleep(waitMs);
    }
    throw new NotYetReadable();
  }

  /** The same, for a change that may leave no row. */
  async whenReached(sequence: number): Promise<void> {
    await this.whenReadable(() => Promise.resolve([true]), sequence);
  }
}

/** Not a refusal: the change was made. */
export class NotYetReadable extends Error {
  readonly code = 'NOT_YET_READABLE';

  constructor() {
    super('The request was accepted, but its result cannot be read yet. Look again soon; do not repeat it.');
  }
}

export function CurrentSession(): ParameterDecorator {
  return Context('session');
}

@Injectable()
export class Sessions implements OnModuleDestroy {
  /** For a request with no caller: it is in no repository's scope. */
  readonly nobody: Reader;
  private readonly orm: MikroORM;

  constructor(
    private readonly commands: Commands,
    private readonly clock: Clock,
    config: Config,
    readiness: Readiness,
  ) {
    this.orm = openDatabase(config.databaseUrl);
    this.nobody = { em: this.orm.em, scope: [], nowMs: 0 };
    // Once is enough to show that it is set up well. It then stays in service for what needs no database: the doctor, a pause.
    let hasRead = false;
    readiness.require(async () => (hasRead ||= await queries.hasReached(this.nobody, 0)));
  }

  open(caller: Member): Session {
    return new Session(caller, this.orm, this.commands, this.clock);
  }

  onModuleDestroy(): Promise<void> {
    return this.orm.close();
  }
}

@Module({ providers: [Sessions], exports: [Sessions] })
export class SessionsModule {}
