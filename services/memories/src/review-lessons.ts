import { Controller } from '@nestjs/common';
import { AcceptLesson, type AcceptLessonInput, type Changed, DiscardLesson, type DiscardLessonInput } from '#commands';
import { getJson, lessonReview, memoryIdOfLesson, type MemoryText, objectionToReviewing } from '#domain';
import { type LessonWritten, present } from '#events';
import { BlobStore, Log, OnCommand } from '#log';
import { MemoryStore } from './memory-store.js';

/** The only way from a lesson to a memory. */
@Controller()
export class ReviewLessons {
  constructor(
    private readonly log: Log,
    private readonly blobs: BlobStore,
    private readonly store: MemoryStore,
  ) {}

  @OnCommand(AcceptLesson)
  accept({ id, persistent, ...edits }: AcceptLessonInput): Promise<Changed> {
    return this.reviewing(id, async ({ repositoryId, lessonBlob }, memoryId) => {
      const written = await getJson<MemoryText>(this.blobs, lessonBlob);
      const text = {
        title: edits.title ?? written.title,
        description: edits.description ?? written.description,
        content: edits.content ?? written.content,
      };
      await this.store.add('user', { ...text, repositoryId, persistent: persistent ?? false }, memoryId);
      const edited = (['title', 'description', 'content'] as const).some((field) => text[field] !== written[field]);
      return this.log.execute(lessonReview, id, { type: 'Accept', memoryId, edited });
    });
  }

  @OnCommand(DiscardLesson)
  discard({ id }: DiscardLessonInput): Promise<Changed> {
    return this.reviewing(id, () => this.log.execute(lessonReview, id, { type: 'Discard' }));
  }

  private reviewing(
    id: string,
    review: (written: LessonWritten, memoryId: string) => Promise<{ sequence: number }>,
  ): Promise<Changed> {
    return this.log.inTurn(`lesson.${id}`, async () => {
      const state = await this.log.read(lessonReview, id);
      const objection = objectionToReviewing(state);
      if (objection) throw objection;
      const { written } = present(state);
      const address = { id: memoryIdOfLesson(id), repositoryId: written.repositoryId };
      // An acceptance that broke off may have left its memory.
      const entries = await this.store.entriesOf(address.repositoryId);
      if (entries.some((entry) => entry.id === address.id)) await this.store.delete('user', address);
      return { id, sequence: (await review(written, address.id)).sequence };
    });
  }
}
