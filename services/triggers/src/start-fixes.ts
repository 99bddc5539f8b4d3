import { Controller } from '@nestjs/common';
import { FixNow, type FixNowInput, Rerun, type RerunInput } from '#commands';
import {
  deriveId,
  fixQueue,
  objectionToOverride,
  type QueueCommand,
  readOrganisation,
  refuse,
  requesterOf,
  run,
} from '#domain';
import { FixStage, Goal, isMessage, present, RunAdmittedSchema, Wish } from '#events';
import { type CommandContext, Log, OnCommand } from '#log';
import { FixQueues } from './fix-queues.js';
import { MemberRuns } from './member-runs.js';

@Controller()
export class StartFixes {
  constructor(
    private readonly log: Log,
    private readonly queues: FixQueues,
    private readonly members: MemberRuns,
  ) {}

  @OnCommand(FixNow)
  async fixNow(input: FixNowInput, context: CommandContext): Promise<{ runId: string }> {
    await this.queues.catchUp(input);
    return this.ask(input, context);
  }

  /** The same request again, on the head of today and under the settings of today. */
  @OnCommand(Rerun)
  async rerun({ repositoryId, runId, hold }: RerunInput, context: CommandContext): Promise<{ runId: string }> {
    const earlier = await this.log.read(run, runId);
    if (earlier?.request.repositoryId !== repositoryId) throw refuse('NOT_FOUND', 'There is no such run.');
    if (!earlier.ended) throw refuse('RUN_IN_PROGRESS', 'This run has not ended. Wait for it, or cancel it.');
    const { goal, branch, pullRequest, fixRequestId, remediationIds, findingIds } = earlier.request;
    if (goal === Goal.UNDO)
      throw refuse('NOT_SUPPORTED', 'An undo is not run again. Comment `@suture undo` for another.');
    if (earlier.request.revision)
      throw refuse('NOT_SUPPORTED', 'A comment started this run. Comment again for another.');
    if (earlier.request.caseId) {
      throw refuse('NOT_SUPPORTED', `This run is a case's. Run \`suture cases build ${earlier.request.caseId}\`.`);
    }

    if (!fixRequestId) {
      const wish = goal === Goal.FIX ? Wish.FIX : goal === Goal.VERIFY ? Wish.VERIFY : Wish.SCAN;
      return this.members.ask({ repositoryId, branch, pullRequest, wish, findingIds, hold }, context);
    }
    await this.queues.catchUp({ repositoryId, branch, remediationIds });
    const { requests } = await this.log.read(fixQueue, repositoryId);
    return requests.some(({ id, stage }) => id === fixRequestId && stage === FixStage.OPEN)
      ? this.admit(repositoryId, { type: 'Remake', requestId: fixRequestId, requester: requesterOf(context.actor) })
      : this.ask({ repositoryId, branch, remediationIds, hold }, context);
  }

  private async ask(input: FixNowInput, { id, actor }: CommandContext): Promise<{ runId: string }> {
    const { repositoryId, branch, remediationIds } = input;
    const hold = input.hold ?? undefined;
    const objection = objectionToOverride((await readOrganisation(this.log)).holds, actor, hold);
    if (objection) throw objection;
    const requestId = deriveId('fix-request', id);
    return this.admit(repositoryId, {
      type: 'Ask',
      requestId,
      branch,
      remediationIds,
      requester: requesterOf(actor),
      hold,
    });
  }

  private async admit(repositoryId: string, command: QueueCommand): Promise<{ runId: string }> {
    const events = await this.queues.decide(repositoryId, command);
    return { runId: present(events.find((event) => isMessage(event, RunAdmittedSchema))?.request).runId };
  }
}
