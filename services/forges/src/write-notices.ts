import { Controller } from '@nestjs/common';
import {
  DAY_MS,
  type Fix,
  getJson,
  getsCheck,
  type Hunk,
  nextStep,
  notice,
  remains,
  run,
  type RunResult,
  withCi,
} from '#domain';
import {
  CheckStatus,
  type HelpRequested,
  HelpRequestedSchema,
  present,
  type RequestRefused,
  RequestRefusedSchema,
  type RunEnded,
  RunEndedSchema,
  type RunStarted,
  RunStartedSchema,
  type RunRequest,
} from '#events';
import { BlobStore, Clock, Log, OnEvent, OnTimer, type StoredEvent, Timers } from '#log';
import { renderCheck, renderHelpComment, renderRefusalComment, renderStatusComment } from '#reports';
import { hunksBetween } from '#workspace';
import { type ConnectedRepository, ForgeAccess } from './forge-access.js';
import { markerOf, NoticeBoard } from './notice-board.js';
import { nextLookAfter, readCi } from './read-ci.js';

const AWAITED_CI = 'awaited-ci';

/** Brings a pull request up to date with how a request stands now, whichever event is the occasion. */
@Controller()
export class WriteNotices {
  constructor(
    private readonly log: Log,
    private readonly blobs: BlobStore,
    private readonly forges: ForgeAccess,
    private readonly timers: Timers,
    private readonly clock: Clock,
  ) {}

  @OnEvent(RunStartedSchema, RunEndedSchema)
  afterRun(_occasion: RunStarted | RunEnded, { aggregateId }: StoredEvent): Promise<void> {
    return this.ofRun(aggregateId);
  }

  @OnTimer(AWAITED_CI)
  async ofRun(runId: string): Promise<void> {
    const { request } = present(await this.log.read(run, runId));
    if (!request.pullRequest) return;
    const repository = await this.forges.open(request.repositoryId, runId);
    await this.onBoard(runId, repository, request.pullRequest, async (board) => {
      const current = present(await this.log.read(run, runId));
      const { ended } = current;
      const { publication, final } = nextStep(current);
      const result = ended?.resultBlob ? await this.resultOf(repository, request, ended.resultBlob) : undefined;
      const fixCommit = result?.fix?.publication?.commit;
      const showCheck = async (): Promise<void> => {
        if (!ended || !getsCheck(request, ended)) return;
        // A revision that pushed nothing has nothing new to say of the head.
        if (request.revision && !fixCommit) return;
        const hunks = fixCommit
          ? await this.hunksOf(repository, request.commit, present(final).fixBlob, result)
          : undefined;
        const check = renderCheck({ request, ended, result, publication, hunks });
        await board.showCheck({ ...check, commit: fixCommit || request.commit });
      };
      // One that the forge keeps refusing must not keep back the others.
      const failures: unknown[] = [];
      const keep = (error: unknown): void => void failures.push(error);
      await board
        .showComment(renderStatusComment({ marker: markerOf(runId), request, ended, result, publication }))
        .catch(keep);
      if (fixCommit) await board.requestReview(repository.settings.reviewers).catch(keep);
      await showCheck().catch(keep);
      if (failures.length > 0) throw failures[0];
    });
  }

  @OnEvent(RequestRefusedSchema, HelpRequestedSchema)
  async ofReply(event: RequestRefused | HelpRequested): Promise<void> {
    const { requestId, repositoryId, pullRequest } = event;
    if (!pullRequest) return;
    const marker = markerOf(requestId);
    const body = 'code' in event ? renderRefusalComment({ ...event, marker }) : renderHelpComment({ marker });
    await this.onBoard(requestId, await this.forges.open(repositoryId), pullRequest, (board) =>
      board.showComment(body),
    );
  }

  /** A verdict is shown with its pull request's CI, which is followed for a day while it is pending. */
  private async resultOf(repository: ConnectedRepository, request: RunRequest, blob: string): Promise<RunResult> {
    const result = await getJson<RunResult>(this.blobs, blob);
    if (!result.verification) return result;
    const ci = await readCi(repository, result.verification.head);
    const [{ runId, requestedAtMs }, nowMs] = [request, this.clock.nowMs()];
    if (ci.status === CheckStatus.PENDING && nowMs < requestedAtMs + DAY_MS)
      await this.timers.set(AWAITED_CI, runId, nextLookAfter(requestedAtMs, nowMs));
    return withCi(result, ci);
  }

  private onBoard(
    id: string,
    { access, organisation }: ConnectedRepository,
    pullRequest: number,
    write: (board: NoticeBoard) => Promise<void>,
  ): Promise<void> {
    const forge = present(access.pullRequests);
    return this.log.withLease(notice, id, (held) =>
      write(new NoticeBoard(id, forge, pullRequest, held, organisation.restoredAtMs > 0)),
    );
  }

  /** How the fix moved the lines of the files that still have findings. */
  private async hunksOf(
    { mirror, fetch }: ConnectedRepository,
    head: string,
    fixBlob: string,
    result: RunResult,
  ): Promise<Map<string, Hunk[]>> {
    const annotated = new Set(result.findings.filter(remains).map(({ file }) => file));
    const hunks = new Map<string, Hunk[]>();
    if (annotated.size === 0) return hunks;
    await fetch(head);
    const tree = mirror.tree(head);
    for (const { path, content } of (await getJson<Fix>(this.blobs, fixBlob)).patch) {
      if (annotated.has(path)) hunks.set(path, await hunksBetween((await tree.read(path)) ?? '', content));
    }
    return hunks;
  }
}
