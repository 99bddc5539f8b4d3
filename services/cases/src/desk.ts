import { Injectable } from '@nestjs/common';
import {
  branchBacklog,
  branchIdOf,
  CASE_CHANGED,
  CASE_DESK_ID,
  caseDesk,
  caseFile,
  type CasePolicy,
  defaultsOf,
  type DeskStep,
  fixQueue,
  hasRoomToBuild,
  isAtLeast,
  keepsPlace,
  type Place,
  readCasePolicy,
  readOrganisation,
  readSettings,
  Refusal,
  reportOfFindings,
} from '#domain';
import { present } from '#events';
import { causedBy, Log, SharedWork } from '#log';
import { Candidates, queries } from '#read-models';
import { CaseFiles } from './case-files.js';

/** Starts the steps that the switches allow, as places for them come free. */
@Injectable()
export class Desk {
  private readonly rounds = new SharedWork<void>(() => this.round());

  constructor(
    private readonly log: Log,
    private readonly files: CaseFiles,
    private readonly candidates: Candidates,
  ) {}

  turn(): Promise<void> {
    return causedBy({ actor: undefined, runId: undefined }, () => this.rounds.join(CASE_DESK_ID));
  }

  private async round(): Promise<void> {
    const [policy, places] = await Promise.all([readCasePolicy(this.log), this.places()]);
    if (!(policy.autoOpen || policy.autoScope || policy.autoBuild) && places.length === 0) return;
    await this.log.inTurn(CASE_DESK_ID, async () => {
      for (const place of await this.places()) await this.settle(place);
      if (policy.autoBuild) await this.fill('build', policy, policy.maxBuilding);
      if (policy.autoScope) await this.fill('scope', policy, policy.maxScoping);
      if (policy.autoOpen) await this.openSome(policy);
    });
  }

  /** The query leaves out full repositories, so their cases cost nothing here. The log has the last word on the rest. */
  private async fill(step: 'scope' | 'build', policy: CasePolicy, limit: number): Promise<void> {
    const passed = { caseIds: [] as string[], fullRepositoryIds: [] as string[] };
    const { maxOpenPullRequests } = defaultsOf(await readOrganisation(this.log));
    while ((await this.roomFor(step, limit)) > 0) {
      const reader = await this.candidates.knowing('case', 'fix-queue', 'repository');
      const next = await queries.caseReadyFor(reader, step, policy, maxOpenPullRequests, passed);
      if (!next) return;
      passed.caseIds.push(next.id);
      const { revision, repositoryId } = present(await this.log.read(caseFile, next.id));
      if (next.needsRoom && !(await this.hasRoomIn(repositoryId))) passed.fullRepositoryIds.push(repositoryId);
      else await this.take({ step, caseId: next.id, revision }, limit);
    }
  }

  private async hasRoomIn(repositoryId: string): Promise<boolean> {
    const places = (await this.places()).filter(({ step }) => step === 'build');
    const cases = await Promise.all(places.map(({ caseId }) => this.log.read(caseFile, caseId)));
    const building = cases.flatMap((state) => (state?.repositoryId === repositoryId ? state : []));
    const [{ settings }, { requests }] = await Promise.all([
      readSettings(this.log, repositoryId),
      this.log.read(fixQueue, repositoryId),
    ]);
    return hasRoomToBuild(settings.maxOpenPullRequests, requests, building);
  }

  /** One at a time, as each counts against its repository when the next is chosen. */
  private async openSome(policy: CasePolicy): Promise<void> {
    for (let room = await this.roomFor('open', policy.maxOpening); room > 0; room--) {
      const next = await queries.remediationToOpen(await this.candidates.knowing('case', 'branch'), policy);
      if (!next) return;
      const caseId = await this.files.unsettledIdOf(next.remediationId);
      await this.take({ ...next, step: 'open', caseId, revision: 0 }, policy.maxOpening);
    }
  }

  private async take(place: Place, limit: number): Promise<void> {
    const { events } = await this.log.execute(caseDesk, CASE_DESK_ID, { type: 'Take', place, limit });
    if (events.length > 0) await this.settle(place);
  }

  /** Whoever took the place may have died before starting its step, so it is never freed without trying that. */
  private async settle(place: Place): Promise<void> {
    await this.start(place).catch((error: unknown) => {
      if (!(error instanceof Refusal && error.code === CASE_CHANGED)) throw error;
    });
    if (keepsPlace(await this.log.read(caseFile, place.caseId), place.step)) return;
    await this.log.execute(caseDesk, CASE_DESK_ID, { type: 'Free', place });
  }

  private async start({ step, caseId, revision, ...where }: Place): Promise<void> {
    const state = await this.log.read(caseFile, caseId);
    if ((state?.revision ?? 0) !== revision || state?.ended) return;
    if (step !== 'open') {
      await this.files.decide(caseId, {
        type: 'Proceed',
        step,
        gate: await this.files.gateOf(present(state)),
        revision,
      });
      return;
    }
    const backlog = await this.log.read(branchBacklog, branchIdOf(present(where.repositoryId), present(where.branch)));
    const report = reportOfFindings(backlog, present(where.remediationId));
    const { autoOpen, minimumSeverity } = await readCasePolicy(this.log);
    if (!report || !autoOpen || !isAtLeast(report.severity, minimumSeverity)) return;
    await this.log.execute(caseFile, caseId, { type: 'Open', caseId, report: { ...report, unattended: true } });
  }

  private async roomFor(step: DeskStep, limit: number): Promise<number> {
    return limit - (await this.places()).filter((place) => place.step === step).length;
  }

  private places(): Promise<readonly Place[]> {
    return this.log.read(caseDesk, CASE_DESK_ID);
  }
}
