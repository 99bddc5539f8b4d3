import { Controller } from '@nestjs/common';
import {
  type Changed,
  ConfigureCasePolicy,
  type ConfigureCasePolicyInput,
  DropClass,
  type DropClassInput,
  NarrowRepository,
  type NarrowRepositoryInput,
  SwitchAutoRemediation,
  type SwitchAutoRemediationInput,
} from '#commands';
import { CASE_POLICY_ID, casePolicy, repository, unknownRepository } from '#domain';
import { Log, OnCommand } from '#log';

@Controller()
export class KeepCasePolicy {
  constructor(private readonly log: Log) {}

  @OnCommand(ConfigureCasePolicy)
  configure(change: ConfigureCasePolicyInput): Promise<Changed> {
    return this.decide({ type: 'Configure', change });
  }

  @OnCommand(NarrowRepository)
  async narrow(change: NarrowRepositoryInput): Promise<Changed> {
    if (!(await this.log.read(repository, change.repositoryId)).connection) throw unknownRepository();
    return this.decide({ type: 'Narrow', change });
  }

  @OnCommand(SwitchAutoRemediation)
  press({ on }: SwitchAutoRemediationInput): Promise<Changed> {
    return this.decide({ type: 'Switch', on });
  }

  @OnCommand(DropClass)
  async drop({ fixClass, caseId, cause, causeId }: DropClassInput): Promise<void> {
    await this.decide({ type: 'Drop', fixClass, caseId, cause, causeId });
  }

  private async decide(command: Parameters<typeof casePolicy.decide>[0]): Promise<Changed> {
    const { sequence } = await this.log.execute(casePolicy, CASE_POLICY_ID, command);
    return { id: CASE_POLICY_ID, sequence };
  }
}
