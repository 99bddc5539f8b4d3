import { type BacklogEntry, type NewsEvent, repository } from '#domain';
import { create, type Entry, type Message, type NewsItem, NewsItemSchema } from '#events';
import type { Log } from '#log';
import { printable, shorten } from '#reports';

const MAX_TEXT_LENGTH = 300;
const MAX_NAME_LENGTH = 200;

export type Facts = Omit<NewsItem, keyof Message | 'event' | 'atMs' | 'repositoryId' | 'repositoryName' | 'branch'>;

export interface Happening {
  readonly repositoryId: string;
  readonly branch: string;
  readonly facts: readonly Facts[];
}

export async function itemsOf(log: Log, event: NewsEvent, atMs: number, happening: Happening): Promise<NewsItem[]> {
  const { repositoryId, branch, facts } = happening;
  const name = repositoryId && ((await log.read(repository, repositoryId)).connection?.name ?? repositoryId);
  const place = { event, atMs, repositoryId, repositoryName: clipped(name), branch: clipped(branch) };
  return facts.map((each) => create(NewsItemSchema, { ...place, ...each, text: clipped(each.text, MAX_TEXT_LENGTH) }));
}

export function factsOf({ findingId, severity, rule, file, line, package: used }: Entry | BacklogEntry): Facts {
  const where = used ? `${used.name} ${used.version} (${file})` : `${file}:${line}`;
  const text = `${severity.charAt(0).toUpperCase()}${severity.slice(1)}: ${rule} in ${where}`;
  return { text, findingId, rule: clipped(rule), file: clipped(file) };
}

function clipped(untrusted: string, maxLength = MAX_NAME_LENGTH): string {
  return shorten(printable(untrusted), maxLength);
}
