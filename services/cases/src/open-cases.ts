import { Controller } from '@nestjs/common';
import { type Changed, OpenCase, type OpenCaseInput } from '#commands';
import {
  type Actor,
  authorise,
  branchBacklog,
  branchIdOf,
  type Case,
  type CaseReport,
  noSuchFinding,
  readSettings,
  refuse,
  reportOfFindings,
  subjectOf,
  trackedBranchesOf,
  unknownRepository,
} from '#domain';
import { BlobStore, type CommandContext, Log, OnCommand } from '#log';
import { CaseFiles } from './case-files.js';
import { Progress } from './progress.js';

type Place = Pick<Case, 'repositoryId' | 'branch'>;

@Controller()
export class OpenCases {
  constructor(
    private readonly log: Log,
    private readonly blobs: BlobStore,
    private readonly files: CaseFiles,
    private readonly progress: Progress,
  ) {}

  @OnCommand(OpenCase)
  async open(input: OpenCaseInput, { actor }: CommandContext): Promise<Changed> {
    const place = await placeFor(this.log, actor, input.repositoryId, input.branch);
    const what = input.findingId ? await this.ofFinding(input.findingId, place) : await this.ofWords(input);
    const report = { ...what, ...place, environment: input.environment?.trim(), service: input.service?.trim() };
    const { id } = (await this.files.open(subjectOf(report, input.key ?? undefined), report)).state;
    return { id, sequence: (await this.progress.advance(id)).sequence };
  }

  private async ofFinding(id: string, { repositoryId, branch }: Place): Promise<CaseReport> {
    const backlog = await this.log.read(branchBacklog, branchIdOf(repositoryId, branch));
    const finding = Object.values(backlog.findings).find(({ findingId }) => findingId === id);
    if (!finding) throw noSuchFinding(id);
    const report = finding.status === 'open' ? reportOfFindings(backlog, finding.remediationId) : undefined;
    if (!report) throw refuse('NOT_OPEN', `The finding is ${finding.status}, so it opens no case.`);
    return report;
  }

  private async ofWords(input: OpenCaseInput): Promise<CaseReport> {
    const [title, ticket] = [input.title?.trim(), input.ticket?.trim()];
    const source = input.source ?? (ticket ? 'ticket' : 'incident');
    if (!title || source === 'finding') throw refuse('INVALID_INPUT', 'A case needs a finding, or else a title.');
    if (source === 'ticket' && !ticket) throw refuse('INVALID_INPUT', "A ticket's case needs the ticket's key.");
    const text = input.text?.replaceAll(/\r\n?/g, '\n').trim();
    const textBlob = text ? await this.blobs.put(Buffer.from(text)) : '';
    const [severity, url, occurrence] = [input.severity ?? 'high', input.url ?? '', input.occurrence ?? undefined];
    return { source, title, ticket, textBlob, severity, url, occurrence };
  }
}

/** Where the actor may put a case: on a tracked branch, or with no repository nowhere yet. */
export async function placeFor(log: Log, actor: Actor, repositoryId?: string, named?: string): Promise<Place> {
  const objection = authorise(actor, 'start-fixes', repositoryId || null);
  if (objection) throw objection;
  if (!repositoryId) {
    if (named) throw refuse('INVALID_INPUT', 'A branch needs its repository.');
    return { repositoryId: '', branch: '' };
  }
  const { connection, settings } = await readSettings(log, repositoryId);
  if (!connection) throw unknownRepository();
  const branch = named ?? connection.defaultBranch;
  if (trackedBranchesOf(connection, settings).includes(branch)) return { repositoryId, branch };
  throw refuse('NOT_TRACKED', `The branch ${branch} is not tracked. \`suture repo set\` tracks one.`);
}
