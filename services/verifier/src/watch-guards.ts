import { Controller } from '@nestjs/common';
import { loadAdvisories } from '#advisories';
import { GuardRunner } from '#checks';
import { RefreshBranch } from '#commands';
import {
  armedGuards,
  branchHead,
  branchIdOf,
  caseFile,
  deriveId,
  getJson,
  type Guard,
  type GuardPlace,
  type GuardResult,
  guardsOf,
  guardWatch,
  guardWatchIdOf,
  isReplayed,
  nextStep,
  putJson,
  readSettings,
  run,
} from '#domain';
import {
  type BranchMoved,
  BranchMovedSchema,
  CaseMergedSchema,
  create,
  type GuardArmed,
  GuardArmedSchema,
  type HeadPushed,
  HeadPushedSchema,
  present,
  RunRequestSchema,
} from '#events';
import { BlobStore, Commands, Log, OnEvent, type StoredEvent } from '#log';
import { failingOnOutage, surveyOf } from '#steps';
import { StepWorker } from '#worker';

interface Push {
  readonly push: number;
  readonly commit: string;
  /** A pull request's merge base, and the head of the branch that it would be merged into. */
  readonly base?: { readonly commit: string; readonly policyCommit: string };
}

/** Runs the guards of merged fixes on each later push to their branch, and to any pull request. */
@Controller()
export class WatchGuards {
  private readonly runner = new GuardRunner();

  constructor(
    private readonly log: Log,
    private readonly blobs: BlobStore,
    private readonly commands: Commands,
    private readonly worker: StepWorker,
  ) {}

  @OnEvent(CaseMergedSchema)
  async arm(_merged: unknown, { aggregateId: caseId }: StoredEvent): Promise<void> {
    const { repositoryId, branch, checked } = present(await this.log.read(caseFile, caseId));
    const guards = await guardsOf({ checked }, this.blobs);
    if (!checked || guards.length === 0) return;
    const { advisoriesBlob } = present(nextStep(present(await this.log.read(run, checked.runId))).scan);
    // From here on, the head that is on record is none from before the merge.
    await this.commands.send(RefreshBranch, { repositoryId, branch });
    const guard = { caseId, repositoryId, branch, advisoriesBlob, guardsBlob: await putJson(this.blobs, guards) };
    await this.log.execute(armedGuards, repositoryId, create(GuardArmedSchema, guard));
  }

  @OnEvent(BranchMovedSchema, GuardArmedSchema)
  async onBranch({ repositoryId, branch }: BranchMoved | GuardArmed): Promise<void> {
    const guards = Object.values(await this.log.read(armedGuards, repositoryId)).filter((it) => it.branch === branch);
    if (guards.length === 0) return;
    // After the guards, so that none meets a commit from before its fix.
    const { commit, push } = await this.log.read(branchHead, branchIdOf(repositoryId, branch));
    if (commit) await this.replay({ repositoryId, branch, pullRequest: 0 }, { commit, push }, guards);
  }

  @OnEvent(HeadPushedSchema)
  async onPullRequest({ repositoryId, push, pullRequest }: HeadPushed): Promise<void> {
    const guards = Object.values(await this.log.read(armedGuards, repositoryId));
    if (guards.length === 0) return;
    const { number, headCommit: commit, mergeBaseCommit, baseBranchCommit } = present(pullRequest);
    const base = { commit: mergeBaseCommit, policyCommit: baseBranchCommit };
    await this.replay({ repositoryId, branch: '', pullRequest: number }, { push, commit, base }, guards);
  }

  private async replay(place: GuardPlace, { push, commit, base }: Push, armed: readonly GuardArmed[]): Promise<void> {
    const { repositoryId } = place;
    const { settings } = await readSettings(this.log, repositoryId);
    const id = guardWatchIdOf(place);
    const key = deriveId('guard-run', push, ...armed.flatMap(({ caseId, guardsBlob }) => [caseId, guardsBlob]));
    if (!settings.enabled || isReplayed(await this.log.read(guardWatch, id), { push, key })) return;
    await this.log.withLease(guardWatch, id, async (held) => {
      if (isReplayed(held.state, { push, key })) return;
      const commits = { commit, baseCommit: base?.commit, policyCommit: base?.policyCommit ?? commit };
      const request = create(RunRequestSchema, {
        runId: id,
        repositoryId,
        scanners: [...settings.scanners],
        ...commits,
      });
      const context = await this.worker.contextOf(request, held.signal);
      const baseTree = base && context.checkout.tree(base.commit);
      const results: GuardResult[] = [];
      for (const { caseId, guardsBlob, advisoriesBlob } of armed) {
        const guards = await getJson<Guard[]>(this.blobs, guardsBlob);
        const result = await failingOnOutage(this.blobs, (blobs) =>
          this.runner.run(guards, surveyOf(context, loadAdvisories(blobs, advisoriesBlob)), baseTree),
        );
        results.push({ caseId, ...result });
      }
      // Work that was cut short may have mistaken that for a result.
      held.signal.throwIfAborted();
      await held.execute({ ...place, commit, push, key, results, resultsBlob: await putJson(this.blobs, results) });
    });
  }
}
