import { LRUCache } from 'lru-cache';
import { messageOf } from '#domain';
import { readUpTo } from '#http';
import type { Tree } from '#workspace';
import { type RuleFile, ruleFilesAt } from '../rule-files.js';
import type { ScanJob } from '../scanner.js';

const REGISTRY = 'https://semgrep.dev';
const FETCH_WITHIN_MS = 60_000;
/** The registry's whole collection is about a tenth of this. */
const MAX_RULES_BYTES = 64 * 2 ** 20;
/** So that a run's rescans use the rules of its scan, and do not wait for them. */
const KEEP_FETCHED_MS = 2 * 3_600_000;

const fetched = new LRUCache<string, string>({
  ttl: KEEP_FETCHED_MS,
  maxSize: 4 * MAX_RULES_BYTES,
  sizeCalculation: (text) => text.length + 1,
});

/** Every file of the rules that the administrator named. A source that gives none is an error. */
export async function ruleFilesOf({ choice, tree, signal }: ScanJob): Promise<RuleFile[]> {
  if (choice.rules.length === 0) throw new Error("Semgrep has no rules. Name some in the scanner's settings.");
  const sources = await Promise.all(
    choice.rules.map(async (source) => {
      const origin = source.replace(/^(https?:\/\/)(?:[^/]*@)?([^?#]*).*/is, '$1$2');
      const files = await filesAt(source, origin, tree, signal).catch((cause: unknown) => {
        signal.throwIfAborted();
        const why = messageOf(cause).replaceAll(source, origin);
        throw new Error(`Semgrep's rules at ${origin} cannot be read (${why}). Check the scanner's settings.`, {
          cause,
        });
      });
      if (files.length > 0) return files;
      throw new Error(
        `There are no Semgrep rules at ${origin}. Rules in the repository count once they are on the base branch.`,
      );
    }),
  );
  return sources.flat();
}

async function filesAt(source: string, origin: string, tree: Tree, signal: AbortSignal): Promise<RuleFile[]> {
  if (source === 'auto') throw new Error("`auto` would send the project's address to Semgrep");
  if (/^https?:\/\//i.test(source)) return [{ origin, text: await download(source, signal) }];
  if (/^[prs]\//.test(source)) {
    const registry = (process.env['SEMGREP_URL'] || REGISTRY).replace(/\/$/, '');
    return [{ origin, text: await download(`${registry}/c/${source}`, signal) }];
  }
  return ruleFilesAt(source, tree);
}

async function download(url: string, signal: AbortSignal): Promise<string> {
  const kept = fetched.get(url);
  if (kept !== undefined) return kept;
  const response = await fetch(url, { signal: AbortSignal.any([signal, AbortSignal.timeout(FETCH_WITHIN_MS)]) });
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  const { text, isWhole } = await readUpTo(response.body, MAX_RULES_BYTES);
  if (!isWhole) throw new Error(`they are over ${MAX_RULES_BYTES / 2 ** 20} MB`);
  fetched.set(url, text);
  return text;
}
