import { Controller } from '@nestjs/common';
import { type Changed, OpenWindow, type OpenWindowInput } from '#commands';
import {
  action,
  type Case,
  caseFile,
  deriveId,
  objectionToChanging,
  objectionToAnotherWindow,
  readCasePolicy,
  type RecoveryWindow,
  recoveryWindow,
  refuse,
  unknownCase,
  type WindowSubject,
} from '#domain';
import {
  ActionDroppedSchema,
  ActionFinishedSchema,
  type CaseMerged,
  CaseMergedSchema,
  present,
  type WindowOpened,
  WindowOpenedSchema,
} from '#events';
import { type CommandContext, Log, OnCommand, OnEvent, type StoredEvent } from '#log';

type Origin = Pick<WindowSubject, 'source' | 'digest' | 'commit' | 'actionId'>;

@Controller()
export class OpenWindows {
  constructor(private readonly log: Log) {}

  /** A head that was merged by hand before any run checked it has no digest, and goes by its commit. */
  @OnEvent(CaseMergedSchema)
  async onMerge({ digest, commit, head }: CaseMerged, { aggregateId: caseId }: StoredEvent): Promise<void> {
    const state = present(await this.log.read(caseFile, caseId));
    const origin = { source: 'merge', digest: digest || commit || head, commit: commit || head } as const;
    await this.open(deriveId('window', caseId, head), state, origin, {});
  }

  @OnCommand(OpenWindow)
  async onRequest(input: OpenWindowInput, context: CommandContext): Promise<Changed> {
    const state = await this.log.read(caseFile, input.caseId);
    if (!state) throw unknownCase();
    const actionId = context.actor.kind === 'service' ? input.actionId : undefined;
    const { last, nextId } = await this.following(state.id, state.window?.windowId);
    const source = actionId ? 'action' : 'hand';
    const objection = objectionToChanging(state) ?? objectionToAnotherWindow(last, source);
    if (objection) throw objection;
    const digest = input.digest ?? last?.subject.digest;
    if (!digest) throw refuse('DIGEST_REQUIRED', 'Name the digest that was deployed: this case has had no window.');
    // The same fix can be seen to leave the environment again.
    const commit = digest === last?.subject.digest ? last.subject.commit : '';
    const id = actionId ? windowIdOfAction(state.id, actionId) : nextId;
    return this.open(id, state, { source, digest, commit, actionId }, input);
  }

  @OnEvent(ActionFinishedSchema, ActionDroppedSchema)
  afterResult(_event: unknown, { aggregateId }: StoredEvent): Promise<void> {
    return this.followAction(aggregateId);
  }

  /** The runner's result may have come while the window was being opened. */
  @OnEvent(WindowOpenedSchema)
  async afterOpening({ actionId }: WindowOpened): Promise<void> {
    if (actionId) await this.followAction(actionId);
  }

  private async followAction(actionId: string): Promise<void> {
    const { proposed, status } = present(await this.log.read(action, actionId));
    const id = windowIdOfAction(proposed.caseId, actionId);
    if (await this.log.read(recoveryWindow, id))
      await this.log.execute(recoveryWindow, id, { type: 'FollowAction', status });
  }

  /** A person's window is named after the one before. So two who ask at once open one, even before the case hears. */
  private async following(caseId: string, lastId = ''): Promise<{ last: RecoveryWindow | undefined; nextId: string }> {
    const nextId = deriveId('window-after', caseId, lastId);
    if (await this.log.read(recoveryWindow, nextId)) return this.following(caseId, nextId);
    return { last: lastId ? await this.log.read(recoveryWindow, lastId) : undefined, nextId };
  }

  private async open(id: string, state: Case, origin: Origin, asked: Partial<OpenWindowInput>): Promise<Changed> {
    const { id: caseId, repositoryId, environment, service } = state;
    const hours = asked.hours ?? (await readCasePolicy(this.log)).windowHours;
    const subject = { caseId, repositoryId, environment, service, ...origin };
    const command = { type: 'Open', subject, hours, pointer: asked.pointer ?? '' } as const;
    return { id, sequence: (await this.log.execute(recoveryWindow, id, command)).sequence };
  }
}

function windowIdOfAction(caseId: string, actionId: string): string {
  return deriveId('window', caseId, actionId);
}
