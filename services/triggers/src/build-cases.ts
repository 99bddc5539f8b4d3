import { Controller } from '@nestjs/common';
import { type CaseIdInput, StartCaseBuild } from '#commands';
import {
  type Build,
  type Case,
  caseFile,
  EARLIER_BUILD_ENDING,
  nextRunIdOf,
  nextStep,
  ownPullRequest,
  putJson,
  type Refutation,
  refuse,
  remediationsOf,
  run,
  TICKET_REQUIRED,
} from '#domain';
import { type BuildRetried, present } from '#events';
import { BlobStore, Log, OnCommand } from '#log';
import { FixQueues } from './fix-queues.js';

/** A case's build is a fix request like any other, so tickets, holds and one pull request to a remediation all apply. */
@Controller()
export class BuildCases {
  constructor(
    private readonly log: Log,
    private readonly blobs: BlobStore,
    private readonly queues: FixQueues,
  ) {}

  @OnCommand(StartCaseBuild)
  async start({ id }: CaseIdInput): Promise<void> {
    const state = present(await this.log.read(caseFile, id));
    const { build, repositoryId, branch } = state;
    if (!build?.running) return;
    await this.queues.catchUp({ repositoryId, branch, remediationIds: remediationsOf(state) });
    const retry = build.retries.at(-1);
    await (retry ? this.remake(state, build, retry) : this.ask(state, build));
    // The case may have been closed or rejected meanwhile, when there was no run to call off.
    await this.queues.decide(repositoryId, { type: 'Progress' });
  }

  private async ask(state: Case, { requested: { requestId, requester, hold } }: Build): Promise<void> {
    const { id: caseId, repositoryId, branch, brief, source, ticket } = state;
    const { queue, facts } = await this.queues.read(repositoryId);
    // The queue forgets a request that has ended.
    if (await this.log.read(run, nextRunIdOf({ id: requestId, runCount: 0 }))) return;
    if (queue.requests.some((it) => it.forCase?.caseId === caseId && it.id !== requestId && it.ending)) {
      throw refuse(EARLIER_BUILD_ENDING, "The case's earlier pull request is still being closed.");
    }
    if (facts.requireTicket && source !== 'finding' && !ticket) {
      throw refuse(
        TICKET_REQUIRED,
        'A ticket is required, and this case has none. `suture cases edit --ticket` gives it one.',
      );
    }
    await this.queues.decide(repositoryId, {
      type: 'Ask',
      requestId,
      branch,
      remediationIds: remediationsOf(state),
      requester: present(requester),
      hold,
      caseId,
      briefBlob: present(brief).blob,
    });
  }

  private async remake(
    { repositoryId, brief }: Case,
    build: Build,
    { failure, requester }: BuildRetried,
  ): Promise<void> {
    const { requestId } = build.requested;
    await this.queues.decide(repositoryId, {
      type: 'RemakeForCase',
      requestId,
      requester: present(requester),
      remake: build.retries.length,
      briefBlob: present(brief).blob,
      refutationBlobs: failure ? [await this.refutationOf(requestId, failure)] : [],
    });
  }

  private async refutationOf(requestId: string, failure: string): Promise<string> {
    const { fix, ci } = present(await this.log.read(ownPullRequest, requestId));
    const { fixBlob } = present(nextStep(present(await this.log.read(run, fix.runId))).final);
    const output = ci?.jobs.map(({ name, detail }) => `${name}: ${detail}`).join('\n');
    const problems = [{ file: '', reason: failure, output }];
    return putJson(this.blobs, { fixBlob, problems, uncleared: [], introduced: [], culprits: [] } satisfies Refutation);
  }
}
