import { Injectable } from '@nestjs/common';
import {
  type Actor,
  type Case,
  CASE_CHANGED,
  CASE_ENDED,
  type CaseChange,
  caseFile,
  caseIdOf,
  type CaseReport,
  type Gate,
  type Permission,
  readCaseAs,
  readGates,
  Refusal,
} from '#domain';
import { present } from '#events';
import { Clock, Log } from '#log';

export interface Decided {
  readonly state: Case;
  readonly sequence: number;
}

@Injectable()
export class CaseFiles {
  constructor(
    private readonly log: Log,
    private readonly clock: Clock,
  ) {}

  require(id: string, actor: Actor, permission: Permission): Promise<Case> {
    return readCaseAs(this.log, id, actor, permission);
  }

  async decide(id: string, change: CaseChange): Promise<Decided> {
    const { state, sequence } = await this.log.execute(caseFile, id, change);
    return { state: present(state), sequence };
  }

  /** Makes the change that `choose` finds due in the case as it stands. One that has ended takes none. */
  async change(
    id: string,
    choose: (state: Case) => CaseChange | undefined | Promise<CaseChange | undefined>,
  ): Promise<void> {
    const state = await this.log.read(caseFile, id);
    const change = state && !state.ended ? await choose(state) : undefined;
    if (!change) return;
    await this.decide(id, { ...change, revision: state?.revision }).catch((error: unknown) => {
      if (error instanceof Refusal && error.code === CASE_CHANGED) return this.change(id, choose);
      throw error;
    });
  }

  /** Joins the subject's open case, or opens its next. */
  async open(subject: string, report: CaseReport): Promise<Decided> {
    for (let generation = 1; ; generation++) {
      const caseId = caseIdOf(subject, generation);
      try {
        const { state, sequence } = await this.log.execute(caseFile, caseId, { type: 'Open', caseId, report });
        return { state: present(state), sequence };
      } catch (error) {
        if (!(error instanceof Refusal && error.code === CASE_ENDED)) throw error;
      }
    }
  }

  /** That of the subject's first case which is neither merged nor ended, whether it has opened or not. */
  async unsettledIdOf(subject: string): Promise<string> {
    for (let generation = 1; ; generation++) {
      const id = caseIdOf(subject, generation);
      const state = await this.log.read(caseFile, id);
      if (!(state?.merge ?? state?.ended)) return id;
    }
  }

  gates(): ReturnType<typeof readGates> {
    return readGates(this.log, this.clock.nowMs());
  }

  async gateOf(state: Case): Promise<Gate> {
    return (await this.gates())(state);
  }
}
