import { Controller } from '@nestjs/common';
import {
  EnrolRunner,
  type EnrolRunnerInput,
  HearRunner,
  type HearRunnerInput,
  ReportJob,
  type ReportJobInput,
  type RunnerCall,
  StartJob,
  type StartJobInput,
} from '#commands';
import { type Action, action, objectionToCredential, runner, unknownAction } from '#domain';
import { present } from '#events';
import { BlobStore, Bus, Log, OnCommand } from '#log';
import { Actions } from './actions.js';
import { Contacts } from './contacts.js';

@Controller()
export class AnswerRunners {
  constructor(
    private readonly log: Log,
    private readonly bus: Bus,
    private readonly blobs: BlobStore,
    private readonly actions: Actions,
    private readonly contacts: Contacts,
  ) {}

  @OnCommand(EnrolRunner)
  async enrol({ runnerId, hash, credentialHash }: EnrolRunnerInput): Promise<{ name: string; approvalKey: string }> {
    const { state } = await this.log.execute(runner, runnerId, { type: 'Enrol', tokenHash: hash, credentialHash });
    await this.contacts.note(runnerId);
    return { name: present(state).name, approvalKey: present(this.bus.keyring.publicKeyOf('approvals')) };
  }

  @OnCommand(HearRunner)
  async hear(input: HearRunnerInput): Promise<void> {
    await this.admit(input);
    await this.log.execute(runner, input.runnerId, { type: 'SeePrograms', programs: input.programs });
  }

  @OnCommand(StartJob)
  async start(input: StartJobInput): Promise<void> {
    const { actionId, claimId } = input;
    const facts = await this.actions.factsOf(actionId, await this.ownAction(input));
    try {
      await this.log.execute(action, actionId, { type: 'Start', claimId, facts });
    } catch (error) {
      // Records the cause, before the runner can report a mere refusal.
      await this.actions.follow(actionId);
      throw error;
    }
  }

  @OnCommand(ReportJob)
  async report(input: ReportJobInput): Promise<void> {
    const { actionId, claimId, outcome, exitCode, timedOut, output, reason } = input;
    await this.ownAction(input);
    const report =
      outcome === 'finished'
        ? { outcome, exitCode, timedOut, outputBlob: await this.blobs.put(Buffer.from(output)) }
        : { outcome, reason };
    await this.log.execute(action, actionId, { type: 'Report', claimId, ...report });
  }

  private async ownAction(input: StartJobInput): Promise<Action> {
    await this.admit(input);
    const state = await this.actions.require(input.actionId);
    if (state.proposed.runnerId !== input.runnerId) throw unknownAction();
    return state;
  }

  private async admit({ runnerId, hash }: RunnerCall): Promise<void> {
    const objection = objectionToCredential(await this.log.read(runner, runnerId), hash);
    if (objection) throw objection;
    await this.contacts.note(runnerId);
  }
}
