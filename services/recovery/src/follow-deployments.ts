import { Controller } from '@nestjs/common';
import {
  type Changed,
  ConfirmDeployment,
  type ConfirmDeploymentInput,
  ContainsCommit,
  RecordDeployment,
  type RecordDeploymentInput,
} from '#commands';
import { deploymentIn, recoveryWindow, repository, rollout, unknownRepository, USUAL_ENVIRONMENT } from '#domain';
import {
  type DeploymentRecorded,
  DeploymentRecordedSchema,
  type DeploymentSeen,
  DeploymentSeenSchema,
  present,
  RollbackRecordedSchema,
  WindowElapsedSchema,
  WindowOpenedSchema,
} from '#events';
import { Clock, Commands, Log, OnCommand, OnEvent, type StoredEvent } from '#log';
import { unlessOver } from './watch-windows.js';

/** Tells each window when its fix reaches its environment, and when it leaves. */
@Controller()
export class FollowDeployments {
  constructor(
    private readonly log: Log,
    private readonly commands: Commands,
    private readonly clock: Clock,
  ) {}

  @OnCommand(ConfirmDeployment)
  async confirm({ windowId: id, pointer }: ConfirmDeploymentInput): Promise<Changed> {
    const deployed = { holdsFix: true, commit: '', pointer: pointer ?? '', deployedAtMs: this.clock.nowMs() };
    return { id, sequence: (await this.log.execute(recoveryWindow, id, { type: 'Deploy', ...deployed })).sequence };
  }

  @OnCommand(RecordDeployment)
  async record(input: RecordDeploymentInput): Promise<{ windowIds: string[]; sequence: number }> {
    const { repositoryId } = input;
    if (!(await this.log.read(repository, repositoryId)).connection) throw unknownRepository();
    const commit = input.commit.toLowerCase();
    // Refuses a commit that the repository lacks, which would otherwise read as the fix's removal.
    await this.commands.send(ContainsCommit, { repositoryId, commit, ancestor: commit });
    const place = { environment: input.environment || USUAL_ENVIRONMENT, service: input.service ?? '' };
    const deployment = {
      repositoryId,
      commit,
      ...place,
      pointer: input.pointer ?? '',
      deployedAtMs: this.clock.nowMs(),
    };
    const { state, sequence } = await this.log.execute(rollout, repositoryId, { type: 'Deploy', deployment });
    const told = await Promise.all(state.windowIds.map((id) => this.tell(id)));
    const held = told.flatMap((each) =>
      each?.holdsFix && each.deployedAtMs === deployment.deployedAtMs ? each.id : [],
    );
    return { windowIds: held, sequence: Math.max(sequence, ...told.map((each) => each?.sequence ?? 0)) };
  }

  @OnEvent(DeploymentSeenSchema)
  async see({ repositoryId, environment, commit, url, deployedAtMs }: DeploymentSeen): Promise<void> {
    const deployment = { repositoryId, commit, environment, service: '', pointer: url, deployedAtMs };
    await this.log.execute(rollout, repositoryId, { type: 'Deploy', deployment });
  }

  @OnEvent(DeploymentRecordedSchema)
  async spread({ repositoryId }: DeploymentRecorded): Promise<void> {
    for (const id of (await this.log.read(rollout, repositoryId)).windowIds) await this.tell(id);
  }

  @OnEvent(WindowOpenedSchema, WindowElapsedSchema, RollbackRecordedSchema)
  async enlist(_event: unknown, { aggregateId: windowId }: StoredEvent): Promise<void> {
    await this.log.inTurn(`deployments.${windowId}`, async () => {
      const { subject, state } = present(await this.log.read(recoveryWindow, windowId));
      const type = state === 'watching' ? 'Enlist' : 'Delist';
      // Even with no commit to look for, as guard runs and recurrences find their windows here too.
      if (subject.repositoryId) await this.log.execute(rollout, subject.repositoryId, { type, windowId });
    });
    await this.tell(windowId);
  }

  /** In turn, so that an earlier deployment whose answer is slow cannot overtake a later one. */
  private tell(id: string): Promise<(Changed & { holdsFix: boolean; deployedAtMs: number }) | undefined> {
    return this.log.inTurn(`deployments.${id}`, async () => {
      const { subject, state } = present(await this.log.read(recoveryWindow, id));
      if (state !== 'watching' || !subject.commit) return undefined;
      const deployment = deploymentIn(await this.log.read(rollout, subject.repositoryId), subject);
      if (!deployment) return undefined;
      const { repositoryId, commit, pointer, deployedAtMs } = deployment;
      const { contains } = await this.commands.send(ContainsCommit, { repositoryId, commit, ancestor: subject.commit });
      const news = { holdsFix: contains, commit, pointer, deployedAtMs };
      const executed = await this.log.execute(recoveryWindow, id, { type: 'Deploy', ...news }).catch(unlessOver);
      return executed && { id, sequence: executed.sequence, ...news };
    });
  }
}
