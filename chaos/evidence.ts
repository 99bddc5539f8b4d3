import { existsSync, readFileSync } from 'node:fs';
import { digestOf } from '#domain';
import { present } from '#events';
import { BlobStore, Bus, Deliveries, follow, lastSequence, logIdentity, type StoredEvent } from '#log';
import { openDatabase, project, resume } from '#read-models';
import type { Acknowledged } from './balancer.js';
import type { Install } from './install.js';
import { type Repository, until } from './stories.js';

/** The author of all that the stories commit. */
const PERSON = 'Test';

/** One that is not a person's, and not the forge's merge of a pull request. */
export interface Commit {
  readonly id: string;
  readonly runId: string | undefined;
  /** Worked out from what the forge holds. */
  readonly digest: string;
}

export interface ForgeRepository {
  readonly id: string;
  readonly name: string;
  readonly commits: readonly Commit[];
  /** The forge's merge commits on the default branch. */
  readonly merges: readonly string[];
  readonly pullRequests: readonly {
    readonly number: number;
    readonly isSutures: boolean;
    readonly mergedHead: string | undefined;
    /** Suture's. */
    readonly comments: readonly string[];
  }[];
  /** The run that each is for. */
  readonly checks: readonly string[];
}

/** Each table's rows, as text. */
export type Tables = ReadonlyMap<string, readonly string[]>;

/** All that the checker goes by. None of it comes through the gateway. */
export interface Evidence {
  readonly acknowledged: readonly Acknowledged[];
  readonly storedDeliveries: ReadonlySet<string>;
  readonly events: readonly StoredEvent[];
  readonly repositories: readonly ForgeRepository[];
  /** One word for each time that the runner's command ran. */
  readonly notes: readonly string[];
  readonly tables: Tables;
  readonly rebuilt: Tables;
}

export interface Sources {
  readonly install: Install;
  readonly acknowledged: Iterable<Acknowledged>;
  readonly repositories: ReadonlyMap<string, Repository>;
  readonly botLogin: string;
  readonly notesFile: string;
}

let rebuilds = 0;

export async function gather({ install, botLogin, notesFile, ...sources }: Sources): Promise<Evidence> {
  await using stack = new AsyncDisposableStack();
  const connect = async (user: 'projector' | 'setup'): Promise<Bus> =>
    stack.adopt(await Bus.connect(user, install.address), (bus) => bus.close());
  const open = (url: string): Database => stack.adopt(openDatabase(url), (orm) => orm.close());
  const [bus, setup, live] = [await connect('projector'), await connect('setup'), open(install.databaseUrl)];
  const acknowledged = [...sources.acknowledged];
  const repositories = [...sources.repositories].map(([id, forge]) => readForge(id, forge, botLogin));
  const notes = existsSync(notesFile) ? readFileSync(notesFile, 'utf8').split('\n').filter(Boolean) : [];

  const least = await lastSequence(bus);
  const { tables, sequence } = await until('the read models to be level with the log', () =>
    readTables(live).then((read) => read.sequence >= least && read),
  );
  const name = `rebuilt_${++rebuilds}`;
  await live.em.execute(`create database ${name}`);
  const fresh = open(install.databaseUrl.replace('/postgres?', `/${name}?`));
  const events = await rebuild(bus, fresh, sequence);
  const { tables: rebuilt } = await readTables(fresh);
  const storedDeliveries = new Set(await Array.fromAsync(new Deliveries(setup).all(), ({ id }) => id));
  return { acknowledged, storedDeliveries, events, repositories, notes, tables, rebuilt };
}

type Database = ReturnType<typeof openDatabase>;

/** As they were at one moment, with the sequence that they had reached then. */
function readTables({ em }: Database): Promise<{ tables: Tables; sequence: number }> {
  return em.fork().transactional(async (within) => {
    await within.execute('set transaction isolation level repeatable read');
    const names = await within.execute<{ name: string }[]>(
      "select tablename as name from pg_tables where schemaname = 'public' and tablename <> 'mikro_orm_migrations'",
    );
    const tables = new Map<string, string[]>();
    for (const { name } of names) {
      const rows = await within.execute<{ text: string }[]>(`select to_jsonb(it)::text as text from "${name}" it`);
      tables.set(
        name,
        rows.map(({ text }) => text),
      );
    }
    const [checkpoint] = await within.execute<{ sequence: string }[]>('select sequence from checkpoint');
    return { tables, sequence: Number(checkpoint?.sequence) };
  });
}

/** Projects the log up to a sequence into an empty database, and returns those events. */
async function rebuild(bus: Bus, orm: Database, upTo: number): Promise<StoredEvent[]> {
  const all: StoredEvent[] = [];
  const blobs = new BlobStore(bus);
  let checkpoint = await resume(orm, await logIdentity(bus));
  for await (const batch of follow(bus, 0, new AbortController().signal)) {
    const events = batch.events.filter(({ sequence }) => sequence <= upTo);
    const sequence = Math.min(batch.sequence, upTo);
    await project(orm, blobs, checkpoint, { events, sequence });
    all.push(...events);
    checkpoint = { id: checkpoint.id, sequence };
    if (sequence === upTo) break;
  }
  return all;
}

function readForge(repositoryId: string, forge: Repository, botLogin: string): ForgeRepository {
  const { git } = forge;
  const log = git.git('log', '--all', '--format=%H%x1f%P%x1f%an%x1f%B%x1e').split('\x1e').filter(Boolean);
  const all = log.map((entry) => {
    const [id = '', parent = '', author, message = ''] = entry.trimStart().split('\x1f');
    return { id, parent, author, message, isMerge: message.startsWith('Merge pull request #') };
  });
  const commits = all
    .filter(({ author, isMerge }) => author !== PERSON && !isMerge)
    .map(({ id, parent, message }) => {
      const paths = git.git('diff', '--name-only', parent, id).split('\n').filter(Boolean);
      const patch = paths.map((path) => ({ path, beforeHash: null, content: present(git.read(id, path)) }));
      return {
        id,
        runId: /^Suture-Run: (\w+)/m.exec(message)?.[1],
        digest: digestOf({ repositoryId, commit: parent }, patch),
      };
    });
  return {
    id: repositoryId,
    name: forge.fullName,
    commits,
    merges: all.filter(({ isMerge }) => isMerge).map(({ id }) => id),
    pullRequests: forge.pullRequests.map((pullRequest) => ({
      number: pullRequest.number,
      isSutures: pullRequest.author === botLogin,
      mergedHead: pullRequest.merged ? pullRequest.head() : undefined,
      comments: pullRequest.comments(botLogin).map(({ body }) => body),
    })),
    checks: forge.checks.map(({ externalId, commit }) => `${externalId} ${commit}`),
  };
}
