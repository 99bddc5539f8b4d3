import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import type { Changed } from '#commands';
import {
  deriveId,
  type Memory,
  MEMORY_CHANGED,
  type MemoryCommand,
  type MemoryEntry,
  memoryScope,
  memoryScopeIdOf,
  type MemoryText,
  outOfReach,
  Refusal,
  validMemoryText,
} from '#domain';
import { Log } from '#log';
import { Texts } from './texts.js';

const MAX_EDIT_TRIES = 20;
const LOST = 'The text of this memory is no longer stored. Edit it or delete it.';

type Address = Pick<Memory, 'id' | 'repositoryId'>;
type Draft = Omit<Memory, 'id' | 'source'>;

/** Keeps the log, which says what memories there are, in step with their texts. */
@Injectable()
export class MemoryStore {
  /** The log keeps replicas apart. This only spares one replica's writes from making each other start again. */
  private readonly inTurn = pLimit(1);

  constructor(
    private readonly log: Log,
    private readonly texts: Texts,
  ) {}

  async entriesOf(repositoryId: string | null): Promise<readonly MemoryEntry[]> {
    return (await this.log.read(memoryScope, memoryScopeIdOf(repositoryId))).entries;
  }

  /** Leaves out any that has just been deleted. */
  async read(entries: readonly MemoryEntry[]): Promise<Memory[]> {
    const found = await Promise.all(entries.map((entry) => this.withText(entry)));
    return found.filter((each) => each !== undefined).map(({ textId: _textId, ...memory }) => memory);
  }

  add(by: Memory['source'], wanted: Draft, id = deriveId('memory', randomUUID())): Promise<Changed> {
    const { repositoryId, persistent } = wanted;
    const scopeId = memoryScopeIdOf(repositoryId);
    return this.texts.put(scopeId, validMemoryText(wanted), (textId) =>
      this.record(id, [[scopeId, { type: 'Add', by, draft: { id, repositoryId, persistent, textId } }]]),
    );
  }

  /** Starts again if the memory changes meanwhile, so that edits of different fields both count. */
  async edit(by: Memory['source'], address: Address, change: (current: Draft) => Draft): Promise<Changed> {
    for (let tries = 1; ; tries++) {
      const current = await this.withText(await this.entryAt(address));
      if (!current) throw outOfReach(by);
      try {
        return await this.replace(by, current, change(current));
      } catch (error) {
        if (!(error instanceof Refusal && error.code === MEMORY_CHANGED) || tries === MAX_EDIT_TRIES) throw error;
      }
    }
  }

  delete(by: Memory['source'], { id, repositoryId }: Address): Promise<Changed> {
    return this.record(id, [[memoryScopeIdOf(repositoryId), { type: 'Delete', by, id }]]);
  }

  private replace(by: Memory['source'], current: MemoryEntry, wanted: Draft): Promise<Changed> {
    const { id, textId: seenTextId } = current;
    const { repositoryId, persistent } = wanted;
    const [from, to] = [memoryScopeIdOf(current.repositoryId), memoryScopeIdOf(repositoryId)];
    return this.texts.put(to, validMemoryText(wanted), (textId) => {
      const draft = { id, repositoryId, persistent, textId };
      if (from === to) return this.record(id, [[to, { type: 'Change', by, draft, seenTextId }]]);
      return this.record(id, [
        [from, { type: 'MoveOut', by, id, seenTextId }],
        [to, { type: 'Add', by, draft }],
      ]);
    });
  }

  private async record(id: string, commands: [scopeId: string, command: MemoryCommand][]): Promise<Changed> {
    const executed = await this.inTurn(() => this.log.executeTogether(memoryScope, commands));
    for (const { erasedTextId } of executed.flatMap(({ events }) => events)) await this.texts.erase(erasedTextId);
    return { id, sequence: Math.max(...executed.map(({ sequence }) => sequence)) };
  }

  private async entryAt({ id, repositoryId }: Address): Promise<MemoryEntry | undefined> {
    return (await this.entriesOf(repositoryId)).find((entry) => entry.id === id);
  }

  private async withText(entry: MemoryEntry | undefined): Promise<(MemoryEntry & MemoryText) | undefined> {
    if (!entry) return undefined;
    const text = await this.texts.get(entry.textId);
    if (text) return { ...entry, ...text };
    const latest = await this.entryAt(entry);
    if (latest?.textId !== entry.textId) return this.withText(latest);
    // As after the log was restored without the bucket. It stays in sight, so that someone can mend it.
    return { ...entry, title: LOST, description: LOST, content: LOST };
  }
}
