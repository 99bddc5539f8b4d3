import { Controller } from '@nestjs/common';
import {
  type BacklogEntry,
  branchBacklog,
  branchIdOf,
  channels,
  CHANNELS_ID,
  countsOf,
  coversRepository,
  type FindingGroup,
  type Firing,
  firing,
  getJson,
  MAX_ITEMS_AN_EVENT,
  type Skipped,
} from '#domain';
import { type FiringStepEnded, FiringStepEndedSchema, type NewsItem, present } from '#events';
import { BlobStore, Log, OnEvent, type StoredEvent } from '#log';
import { type Facts, factsOf, itemsOf } from './news-item.js';
import { Outboxes } from './outboxes.js';

const EVENT = 'workflow-finding';

/** A workflow's notify step: each channel hears of the firing's findings in its own repositories. */
@Controller()
export class TellOfFirings {
  constructor(
    private readonly log: Log,
    private readonly blobs: BlobStore,
    private readonly outboxes: Outboxes,
  ) {}

  @OnEvent(FiringStepEndedSchema)
  async tell({ channelIds }: FiringStepEnded, { aggregateId, sequence, atMs }: StoredEvent): Promise<void> {
    if (channelIds.length === 0) return;
    const state = present(await this.log.read(firing, aggregateId));
    const all = await getJson<FindingGroup[]>(this.blobs, state.fired.groupsBlob);
    const known = await this.log.read(channels, CHANNELS_ID);
    const describe = await this.describerFor(state, aggregateId);
    for (const channel of channelIds.flatMap((id) => known[id] ?? [])) {
      const groups = all.filter(({ repositoryId }) => coversRepository(channel, repositoryId));
      if (groups.length === 0) continue;
      const items = await this.firstItems(groups, describe, atMs);
      const count = countsOf(groups).findingCount;
      await this.outboxes.gather(channel.id, { key: String(sequence), atMs, event: EVENT, count, items });
    }
  }

  private async describerFor({ fired, steps }: Firing, firingId: string): Promise<(entry: BacklogEntry) => Facts> {
    const workflow = present(fired.workflow).name;
    const fix = steps.find(({ step }) => step === 'fix');
    const skipped = fix?.skippedBlob ? await getJson<Skipped[]>(this.blobs, fix.skippedBlob) : [];
    const reasons = new Map(skipped.map(({ remediationId, reason }) => [remediationId, reason]));
    return (entry) => {
      const { text, ...facts } = factsOf(entry);
      const ticket = entry.ticket?.key;
      const reason = reasons.get(entry.remediationId);
      const ofFix = fix && (reason ? `The fix was skipped: ${reason}` : 'A fix was asked for.');
      const sentences = [`[${workflow}] ${text}.`, ticket && `Its ticket is ${ticket}.`, ofFix];
      return { ...facts, text: sentences.filter(Boolean).join(' '), workflow, firingId, ticket };
    };
  }

  private async firstItems(
    groups: readonly FindingGroup[],
    describe: (entry: BacklogEntry) => Facts,
    atMs: number,
  ): Promise<NewsItem[]> {
    const items: NewsItem[] = [];
    for (const { repositoryId, branch, findingIds } of groups) {
      if (items.length === MAX_ITEMS_AN_EVENT) break;
      const listed = new Set(findingIds.slice(0, MAX_ITEMS_AN_EVENT - items.length));
      const { findings } = await this.log.read(branchBacklog, branchIdOf(repositoryId, branch));
      const facts = Object.values(findings).flatMap((entry) => (listed.has(entry.findingId) ? describe(entry) : []));
      items.push(...(await itemsOf(this.log, EVENT, atMs, { repositoryId, branch, facts })));
    }
    return items;
  }
}
