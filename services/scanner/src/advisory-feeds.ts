import { Injectable } from '@nestjs/common';
import {
  advisoriesFrom,
  type AdvisoryOptions,
  causeOf,
  Editions,
  type IndexData,
  isDirectory,
  noAdvisories,
  originOf,
  readIndex,
  type SavableAdvisories,
  saveIndex,
  staleIndex,
} from '#advisories';
import {
  type AdvisoryEdition,
  deriveId,
  ENTERED,
  ENTERED_ADVISORIES_ID,
  enteredAdvisories,
  feed,
  type FeedCheck,
  feedIdOf,
  type FeedName,
  type FeedState,
  isRefreshDue,
  matcherAmong,
  putJson,
} from '#domain';
import { AdvisoriesIndexedSchema, create, type RunRequest } from '#events';
import { BlobStore, Clock, Log } from '#log';
import { Config } from '#platform';
import type { NoteOutage } from '#steps';
import { advisoryProgress } from './advisory-progress.js';
import { type Refreshed, refreshFeed } from './refresh-feed.js';

export interface ScanAdvisories {
  readonly advisories: SavableAdvisories;
  /** Set when they are the entered ones alone, for scanners that know none of those. */
  readonly addsEntered?: boolean;
  /** It grows as the scan opens ecosystems. */
  readonly edition: AdvisoryEdition;
}

/** Keeps OSV's advisories in the log. Scans read them from there, so no replica and no backlog knows other ones. */
@Injectable()
export class AdvisoryFeeds {
  private readonly editions: Editions;
  private readonly underWay = new Map<string, Promise<FeedState>>();

  constructor(
    private readonly log: Log,
    private readonly blobs: BlobStore,
    private readonly clock: Clock,
    private readonly config: Config,
  ) {
    this.editions = new Editions(blobs);
  }

  async forScan({ advisorySource: source, scanners }: RunRequest, noteOutage: NoteOutage): Promise<ScanAdvisories> {
    const entered = await this.log.read(enteredAdvisories, ENTERED_ADVISORIES_ID);
    const indexes: Record<string, string> = {};
    const edition = { indexes, enteredRevision: entered.revision };
    if (matcherAmong(scanners) === ENTERED && entered.advisories.some(({ recordBlob }) => recordBlob)) {
      const advisories = advisoriesFrom((ecosystem) =>
        this.editions.index(ecosystem, undefined, entered).catch(noteOutage),
      );
      return { advisories, edition, addsEntered: true };
    }
    const advisories = advisoriesFrom(async (ecosystem) => {
      const origin = this.originOf(source);
      const { blobs, lastCheck, succeededAtMs = 0 } = await this.current({ feed: ecosystem, source }).catch(noteOutage);
      const [blob = ''] = blobs;
      const problem = lastCheck?.problem ?? '';
      indexes[ecosystem] = blob;
      if (!blob) throw noAdvisories(ecosystem, origin, problem);
      const index = await this.editions.index(ecosystem, blob, entered).catch(noteOutage);
      return problem ? staleIndex(index, origin, problem, this.clock.nowMs() - succeededAtMs) : index;
    });
    return { advisories, edition };
  }

  /** Callers that find it out of date at one time share one refresh. */
  current(name: FeedName): Promise<FeedState> {
    const id = feedIdOf(name);
    const current = this.underWay.get(id) ?? this.refreshIfDue(name).finally(() => this.underWay.delete(id));
    this.underWay.set(id, current);
    return current;
  }

  refresh(name: FeedName, unless?: (state: FeedState) => boolean): Promise<Refreshed> {
    return refreshFeed(this.log, name, (state, signal) => this.check(name, state, signal), unless);
  }

  private async refreshIfDue(name: FeedName): Promise<FeedState> {
    const state = await this.log.read(feed, feedIdOf(name));
    const isDue = isRefreshDue(state, this.originOf(name.source), this.clock.nowMs());
    if (!isDue && (await this.standsEarly(name, state))) return state;
    const wasAskedSince = ({ lastCheck }: FeedState): boolean => lastCheck?.atMs !== state.lastCheck?.atMs;
    return (await this.refresh(name, isDirectory(this.placeOf(name.source)) ? undefined : wasAskedSince)).state;
  }

  /** A directory is cheap to look at, so its changes count at once. A server is asked early only if it never answered. */
  private async standsEarly(name: FeedName, { digest, lastCheck }: FeedState): Promise<boolean> {
    if (!isDirectory(this.placeOf(name.source))) return digest !== undefined;
    return readIndex(name.feed, this.optionsFor(name)).then(
      (index) => digestOf(index) === digest && !lastCheck?.problem,
      (error: unknown) => causeOf(error) === lastCheck?.problem,
    );
  }

  private async check(name: FeedName, state: FeedState, signal: AbortSignal): Promise<FeedCheck> {
    const check = { ...name, origin: this.originOf(name.source) };
    let index: IndexData;
    try {
      index = await readIndex(name.feed, { ...this.optionsFor(name), signal }, true);
    } catch (error) {
      signal.throwIfAborted();
      return { ...check, problem: causeOf(error) };
    }
    const digest = digestOf(index);
    if (digest === state.digest) return check;
    const indexBlob = await putJson(this.blobs, await saveIndex(this.blobs, index));
    const indexed = { ...index.age, source: name.source, digest, indexBlob, previousBlob: state.blobs[0] };
    return { ...check, change: create(AdvisoriesIndexedSchema, indexed) };
  }

  private optionsFor({ source }: FeedName): AdvisoryOptions {
    return {
      source: this.placeOf(source),
      cacheDir: this.config.cacheDir(),
      onProgress: (progress) => advisoryProgress.emit('progress', progress),
    };
  }

  private placeOf(source: string): string | undefined {
    return source || this.config.SUTURE_ADVISORIES;
  }

  private originOf(source: string): string {
    return originOf(this.placeOf(source));
  }
}

function digestOf({ shards }: IndexData): string {
  return deriveId('index', ...shards.map(({ hash }) => hash));
}
