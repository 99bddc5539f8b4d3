import { Controller } from '@nestjs/common';
import { type Brief, caseFile, getJson, guardsOf, lessonIdOf, lessonOf, lessonReview, putJson } from '#domain';
import { CaseMergedSchema, CaseRejectedSchema, type MergeChecked, MergeCheckedSchema, present } from '#events';
import { BlobStore, Log, OnEvent, type StoredEvent } from '#log';

/** Writes a fix's lesson when its approval's checks pass, offers it at the merge, and discards it with a rejection. */
@Controller()
export class WriteLessons {
  constructor(
    private readonly log: Log,
    private readonly blobs: BlobStore,
  ) {}

  @OnEvent(MergeCheckedSchema)
  beforeMerge({ caseId }: MergeChecked): Promise<void> {
    return this.level(caseId);
  }

  @OnEvent(CaseMergedSchema, CaseRejectedSchema)
  afterDecision(_event: unknown, { aggregateId }: StoredEvent): Promise<void> {
    return this.level(aggregateId);
  }

  /** In turn, so that a rejection cannot slip in between reading the case and writing its lesson. */
  private level(caseId: string): Promise<void> {
    return this.log.inTurn(`lessons.${caseId}`, async () => {
      const state = present(await this.log.read(caseFile, caseId));
      const { repositoryId, title, rejections, brief, checked, merge } = state;
      for (const [count, { by }] of rejections.entries()) {
        await this.log.execute(lessonReview, lessonIdOf(caseId, count), { type: 'Withdraw', by });
      }
      if (!brief || !(checked ?? merge)) return;
      const text = lessonOf(title, await getJson<Brief>(this.blobs, brief.blob), await guardsOf(state, this.blobs));
      const lesson = {
        caseId,
        repositoryId,
        lessonBlob: await putJson(this.blobs, text),
        isMerged: merge !== undefined,
      };
      await this.log.execute(lessonReview, lessonIdOf(caseId, rejections.length), { type: 'Write', ...lesson });
    });
  }
}
