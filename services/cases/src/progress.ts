import { Injectable } from '@nestjs/common';
import { StartCaseBuild } from '#commands';
import {
  branchBacklog,
  branchIdOf,
  type Case,
  CASE_CHANGED,
  type CaseChange,
  caseFile,
  EARLIER_BUILD_ENDING,
  readDecision,
  Refusal,
  reportOfFindings,
} from '#domain';
import { FixStage, present } from '#events';
import { BlobStore, causedBy, Clock, Commands, Log } from '#log';
import { BuildReader } from './build-reader.js';
import { CaseFiles, type Decided } from './case-files.js';

/** Whatever the occasion, brings a case level with its findings, its build and policy. */
@Injectable()
export class Progress {
  private readonly builds: BuildReader;

  constructor(
    private readonly log: Log,
    private readonly files: CaseFiles,
    private readonly commands: Commands,
    blobs: BlobStore,
    clock: Clock,
  ) {
    this.builds = new BuildReader(log, blobs, clock);
  }

  /** `runId` names a run that may have checked its pull request. What follows is Suture's doing, whoever asked. */
  advance(id: string, runId?: string): Promise<Decided> {
    return causedBy({ actor: undefined, runId: undefined }, async () => {
      for (;;) {
        const state = present(await this.log.read(caseFile, id));
        if (state.ended ?? state.merge) return { state, sequence: await this.log.lastSequenceOf('case') };
        try {
          const decided = await this.step(state, runId);
          if (decided.state.revision === state.revision) return decided;
        } catch (error) {
          if (!(error instanceof Refusal && error.code === CASE_CHANGED)) throw error;
        }
      }
    });
  }

  /** Makes the first change that is due. Each is guarded, as its facts were read after that revision. */
  private async step(state: Case, runId?: string): Promise<Decided> {
    const { id, revision } = state;
    for (const look of [() => this.atFindings(state), () => this.atBuild(state, runId), () => this.atDecision(state)]) {
      const changes = await look();
      for (const change of changes) {
        const decided = await this.files.decide(id, { ...change, revision });
        if (decided.state.revision !== revision) return decided;
      }
    }
    return this.files.decide(id, { type: 'Review', gate: await this.files.gateOf(state), revision });
  }

  private async atFindings({ repositoryId, branch, remediationId, build, pullRequest }: Case): Promise<CaseChange[]> {
    if (!remediationId) return [];
    const backlog = await this.log.read(branchBacklog, branchIdOf(repositoryId, branch));
    const report = reportOfFindings(backlog, remediationId);
    if (report) return [{ type: 'Join', report }];
    // They also go when its own pull request is merged. If not, the queue withdraws that first.
    if (build && pullRequest?.stage !== FixStage.DECLINED) return [];
    return [{ type: 'Close', reason: `Its findings are no longer open on ${branch}.` }];
  }

  private async atDecision(state: Case): Promise<CaseChange[]> {
    const isDue = state.pullRequest ?? state.offer ?? state.merging ?? state.verifying;
    return isDue ? [{ type: 'FollowDecision', facts: await readDecision(this.log, state) }] : [];
  }

  private async atBuild(state: Case, runId?: string): Promise<CaseChange[]> {
    const { id, build } = state;
    if (!build) return [];
    if (await this.builds.isUnstarted(state, build)) {
      try {
        await this.commands.send(StartCaseBuild, { id });
        return [];
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        const { code, message } = error;
        return code === EARLIER_BUILD_ENDING
          ? []
          : [{ type: 'SetBack', setback: { kind: 'refusal', step: 'build', code, message } }];
      }
    }
    const { facts, stop } = await this.builds.read(state, build, runId);
    // What the run found is recorded before why it stopped.
    if (!stop) return [{ type: 'Follow', facts }];
    const stopped: CaseChange =
      stop === 'cap-reached'
        ? { type: 'FallShort', gate: await this.files.gateOf(state) }
        : { type: 'SetBack', setback: stop };
    return [{ type: 'Follow', facts }, stopped];
  }
}
