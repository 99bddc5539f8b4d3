import { LRUCache } from 'lru-cache';
import { describeGuard, type Guard, type GuardHit, type GuardResult, messageOf, sha256 } from '#domain';
import type { Survey } from '#scanners';
import type { Tree } from '#workspace';
import { replayGuard } from './replay.js';

const MAX_HITS_TOLD = 5;
const REMEMBERED = 20_000;
/** Worst first. */
const STATUSES = ['fail', 'did-not-run', 'not-applicable', 'pass'] as const;

type Result = Omit<GuardResult, 'caseId'>;

/** Runs the guards of a merged fix on later commits. A file that it has seen is not examined again. */
export class GuardRunner {
  private readonly known = new LRUCache<string, readonly GuardHit[]>({ max: REMEMBERED });
  private readonly hashes = new WeakMap<Tree, Map<string, Promise<string | undefined>>>();

  /** On the survey's tree. With a base, only what the tree adds to that counts. */
  async run(guards: readonly Guard[], survey: Survey, base?: Tree): Promise<Result> {
    const results: Result[] = [];
    for (const guard of guards) {
      const failed = (error: unknown): Result => ({ status: 'did-not-run', summary: messageOf(error) });
      results.push(await this.runOne(guard, survey, base).catch(failed));
    }
    const status = STATUSES.find((worst) => results.some((it) => it.status === worst)) ?? 'not-applicable';
    const told = results.filter((it) => it.status === status).slice(0, MAX_HITS_TOLD);
    return { status, summary: told.map(({ summary }) => summary).join(status === 'fail' ? '; ' : ' ') };
  }

  private async runOne(guard: Guard, survey: Survey, base: Tree | undefined): Promise<Result> {
    const hits = await this.hitsOn(survey.tree, guard, survey);
    if (!hits) return { status: 'not-applicable', summary: `${guard.file} is not there.` };
    if (hits.length === 0) return { status: 'pass', summary: describeGuard(guard) };
    // A pull request that was branched before the fix has the old code, and does not bring it back.
    const before = (base && (await this.hitsOn(base, guard, survey).catch(() => undefined))) ?? [];
    if (hits.length <= before.length && hits.every(({ what }) => before.some((hit) => hit.what === what))) {
      return { status: 'not-applicable', summary: `The merge base has the same fault in ${guard.file}.` };
    }
    const told = hits.slice(0, MAX_HITS_TOLD).map(({ file, line, what }) => `${what.slice(0, 200)} at ${file}:${line}`);
    return { status: 'fail', summary: told.join('; ') };
  }

  private async hitsOn(tree: Tree, guard: Guard, survey: Survey): Promise<readonly GuardHit[] | undefined> {
    const hash = await this.hashOf(tree, guard.file);
    if (!hash) return undefined;
    // Whether a new suppression comment counts depends on the change.
    if (guard.kind === 'rule' && survey.change?.files.has(guard.file))
      return (await replayGuard(guard, tree, survey)).hits;
    const key = sha256(JSON.stringify([guard, hash, survey.choices]));
    const hits = this.known.get(key) ?? (await replayGuard(guard, tree, survey)).hits;
    this.known.set(key, hits);
    return hits;
  }

  /** Many guards are on one lockfile. */
  private hashOf(tree: Tree, file: string): Promise<string | undefined> {
    const ofTree = this.hashes.get(tree) ?? new Map<string, Promise<string | undefined>>();
    const hash = ofTree.get(file) ?? tree.read(file).then((text) => (text === undefined ? undefined : sha256(text)));
    this.hashes.set(tree, ofTree.set(file, hash));
    return hash;
  }
}
