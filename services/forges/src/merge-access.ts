import { Injectable } from '@nestjs/common';
import {
  type Case,
  caseChecksOf,
  ciCheckOf,
  type Fix,
  getJson,
  type MergeCandidate,
  type MergePorts,
  nextStep,
  type OwnPullRequest,
  ownPullRequest,
  putJson,
  run,
  type StartedRun,
  takesNewVersion,
  verificationOf,
} from '#domain';
import { CheckStatus, type MergeAsked, present, type Requester, type RunRequest, wordFor } from '#events';
import { BlobStore, Clock, Log } from '#log';
import type { MergeFacts } from '#receipts';
import { type ConnectedRepository, ForgeAccess } from './forge-access.js';
import { mergedIn } from './merged-in.js';
import { OwnPullRequests } from './own-pull-requests.js';
import { proposedOnto } from './proposed-head.js';
import { Receipts } from './receipts.js';

type Draft = Omit<MergeFacts, 'commit' | 'recordedAt'>;

/** Joins a merge to its forge, its mirror and the key for receipts. */
@Injectable()
export class MergeAccess {
  constructor(
    private readonly log: Log,
    private readonly blobs: BlobStore,
    private readonly clock: Clock,
    private readonly forges: ForgeAccess,
    private readonly own: OwnPullRequests,
    private readonly receipts: Receipts,
  ) {}

  portsFor(state: Case, { requestId, head }: MergeAsked): MergePorts {
    const open = (): Promise<ConnectedRepository> => this.forges.open(state.repositoryId);
    return {
      log: this.log,
      nowMs: () => this.clock.nowMs(),
      look: async () => this.look(await open(), requestId),
      verification: (runId, requester) => this.verification(state, requestId, { runId, requester, head }),
      draft: async (candidate) => putJson(this.blobs, await this.draft(await open(), candidate)),
      merge: async () => {
        const { access, mirror } = await open();
        const { number, branch, baseBranch: base } = (await this.pullRequest(requestId)).opened;
        return mergedIn(await access.merge(mirror, { number, branch, base, head }), head);
      },
      sign: async (draftBlob, commit) => {
        const recordedAt = new Date(this.clock.nowMs()).toISOString();
        return this.receipts.sign({ merge: { ...(await getJson<Draft>(this.blobs, draftBlob)), commit, recordedAt } });
      },
    };
  }

  /** The run that checks a head of the case's pull request, within the brief as it is now. */
  async verification(
    { repositoryId, brief }: Case,
    requestId: string,
    { head: headCommit, ...asked }: { runId: string; requester: Requester; head: string },
  ): Promise<RunRequest> {
    const [repository, own] = await Promise.all([this.forges.open(repositoryId), this.pullRequest(requestId)]);
    const built = await this.buildOf(own);
    const { number, branch, baseBranch } = own.opened;
    const { fixBlob } = present(nextStep(built).final);
    const proposed = await proposedOnto(repository, baseBranch, { number, branch, headCommit, fixBlob });
    const request = { ...built.request, briefBlob: brief?.blob ?? built.request.briefBlob };
    return verificationOf(request, { ...asked, ...proposed }, repository, this.clock.nowMs());
  }

  private async look(repository: ConnectedRepository, requestId: string): ReturnType<MergePorts['look']> {
    const own = await this.pullRequest(requestId);
    const fix = await getJson<Fix>(this.blobs, present(nextStep(await this.buildOf(own)).final).fixBlob);
    const pullRequest = await this.own.lookWithCi(repository, own);
    const [targetCommit] = await repository.access.heads([own.opened.baseBranch]);
    return { pullRequest, targetCommit, built: { commit: own.fix.commit, takesNewVersion: takesNewVersion(fix) } };
  }

  private async draft(
    { id, connection, mirror, fetch }: ConnectedRepository,
    candidate: MergeCandidate,
  ): Promise<Draft> {
    const { asked, approval, policy, pullRequest, verdict } = candidate;
    const { digest, head, by: decidedBy, automatic } = asked;
    const { number, url, baseBranch: branch } = (await this.pullRequest(asked.requestId)).opened;
    const checkedOn = present(candidate.run).request.commit;
    await fetch(checkedOn, head);
    const checks = caseChecksOf([...present(verdict).checks, ciCheckOf(pullRequest)]);
    return {
      caseId: candidate.case.id,
      repository: { id, name: connection.name },
      branch,
      pullRequest: { number, url },
      digest,
      head,
      checkedOn,
      files: await mirror.entriesOfMerge(checkedOn, head),
      checks: checks.map(({ name, status, summary }) => ({ name, status: wordFor(CheckStatus, status), summary })),
      // For a fix that merges alone, the owner who has the switch on now.
      decidedBy: automatic ? present(policy.autoRemediation).by : decidedBy,
      decidedAt: new Date(approval?.grant?.grantedAtMs ?? asked.atMs).toISOString(),
      automatic,
      policyVersion: policy.version,
    };
  }

  private async pullRequest(requestId: string): Promise<OwnPullRequest> {
    return present(await this.log.read(ownPullRequest, requestId));
  }

  private async buildOf({ fix }: OwnPullRequest): Promise<StartedRun> {
    return present(await this.log.read(run, fix.runId));
  }
}
