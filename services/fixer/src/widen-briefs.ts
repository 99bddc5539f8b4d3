import { Controller } from '@nestjs/common';
import { widened } from '#briefs';
import { type Changed, WidenBrief, type WidenBriefInput } from '#commands';
import { authorise, type Brief, briefing, caseFile, getJson, objectionToWidening, putJson, unknownCase } from '#domain';
import { BriefWidenedSchema, create, present } from '#events';
import { BlobStore, type CommandContext, Log, OnCommand } from '#log';
import { StepWorker } from '#worker';

const TIME_LIMIT_MS = 30_000;

@Controller()
export class WidenBriefs {
  constructor(
    private readonly log: Log,
    private readonly blobs: BlobStore,
    private readonly worker: StepWorker,
  ) {}

  @OnCommand(WidenBrief)
  async widen({ id: caseId, allow, paths }: WidenBriefInput, { id, actor }: CommandContext): Promise<Changed> {
    const state = await this.log.read(caseFile, caseId);
    if (!state) throw unknownCase();
    const objection = authorise(actor, 'approve', state.repositoryId || null) ?? objectionToWidening(state);
    if (objection) throw objection;

    const { repositoryId, briefBlob: fromBlob } = present((await this.log.read(briefing, caseId)).current);
    const brief = await getJson<Brief>(this.blobs, fromBlob);
    const place = { repositoryId, runId: id, commit: brief.commit };
    const tree = await this.worker.treeOf(place, AbortSignal.timeout(TIME_LIMIT_MS));
    const wider = await widened(brief, { allowances: allow, paths }, tree);
    const widening = create(BriefWidenedSchema, {
      caseId,
      repositoryId,
      briefBlob: await putJson(this.blobs, wider),
      allowances: wider.allowances.filter((it) => !brief.allowances.includes(it)),
      addedPaths: wider.files.filter((it) => !brief.files.includes(it)),
    });
    const { sequence } = await this.log.execute(briefing, caseId, { type: 'Widen', fromBlob, widening });
    return { id: caseId, sequence };
  }
}
