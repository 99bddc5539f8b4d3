import { Controller } from '@nestjs/common';
import { widened } from '#briefs';
import { type Changed, TakeWidening, WidenBrief, type WidenBriefInput } from '#commands';
import { type Brief, briefing, caseFile, getJson, objectionToWidening, putJson, readCaseAs, refuse } from '#domain';
import { type BriefWidened, BriefWidenedSchema, create, present } from '#events';
import { BlobStore, type CommandContext, Commands, Log, OnCommand } from '#log';
import { StepWorker } from '#worker';

const TIME_LIMIT_MS = 30_000;

@Controller()
export class WidenBriefs {
  constructor(
    private readonly log: Log,
    private readonly blobs: BlobStore,
    private readonly commands: Commands,
    private readonly worker: StepWorker,
  ) {}

  /** In turn, so that of two at once the second widens the first. */
  @OnCommand(WidenBrief)
  widen(input: WidenBriefInput, context: CommandContext): Promise<Changed> {
    const { id } = input;
    return this.log.inTurn(`widen.${id}`, async () => {
      const widening = await this.wideningFor(input, context);
      await this.log.execute(briefing, id, { type: 'Widen', widening });
      const taken = await this.commands.send(TakeWidening, { id });
      if ((await this.log.read(caseFile, id))?.brief?.blob === widening.briefBlob) return taken;
      throw refuse('BRIEF_CHANGED', 'The brief changed meanwhile. Read it, and widen it again.');
    });
  }

  private async wideningFor(
    { id: caseId, allow, paths }: WidenBriefInput,
    { id, actor }: CommandContext,
  ): Promise<BriefWidened> {
    const state = await readCaseAs(this.log, caseId, actor, 'approve');
    const { repositoryId } = state;
    const objection = objectionToWidening(state);
    if (objection) throw objection;

    const { scopeId, blob: fromBlob } = present(state.brief);
    const brief = await getJson<Brief>(this.blobs, fromBlob);
    const place = { repositoryId, runId: id, commit: brief.commit };
    const tree = await this.worker.treeOf(place, AbortSignal.timeout(TIME_LIMIT_MS));
    const wider = await widened(brief, { allowances: allow, paths }, tree);
    return create(BriefWidenedSchema, {
      caseId,
      repositoryId,
      scopeId,
      fromBlob,
      briefBlob: await putJson(this.blobs, wider),
      allowances: wider.allowances.filter((it) => !brief.allowances.includes(it)),
      addedPaths: wider.files.filter((it) => !brief.files.includes(it)),
    });
  }
}
