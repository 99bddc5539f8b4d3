import {
  BlobLost,
  type Blobs,
  type Fix,
  getJson,
  type Metered,
  nextStep,
  standingOf,
  type RunResult,
  type StartedRun,
  type TranscriptEntry,
} from '#domain';
import type { HistoryEntry } from '#reports';

/** What a pull request may show of the fixing agent's work. */
export class Conversations {
  private readonly blobsByStep: ReadonlyMap<string, Metered['transcripts']>;

  constructor(
    private readonly started: StartedRun,
    transcripts: Metered['transcripts'],
    private readonly blobs: Blobs,
  ) {
    // The call that describes the fix is metered with the run, and is no step of it.
    const ofSteps = transcripts.filter(({ stepId }) => stepId in started.answers);
    this.blobsByStep = Map.groupBy(ofSteps, ({ stepId }) => stepId);
  }

  /** Step by step, as several work at once. A transcript's `user` is Suture's prompt, which quotes code. */
  async history(): Promise<HistoryEntry[]> {
    const history: HistoryEntry[] = [];
    for (const { blob } of [...this.blobsByStep.values()].flat()) {
      for (const entry of await this.read(blob)) {
        if (entry.role === 'agent') history.push({ role: 'agent', text: entry.text });
        if (entry.role === 'person') history.push(entry);
        if (entry.role === 'tool') history.push({ role: 'tool', name: entry.name });
      }
    }
    return history;
  }

  /** The agent's last words on each attempt that became part of the fix. */
  async accountsOf({ fix }: RunResult): Promise<string[]> {
    const claims = new Set(fix?.claims);
    const { request } = this.started;
    const trials = [...nextStep(this.started).trials.values()].flatMap((all) =>
      request.briefBlob ? (standingOf(all, request) ?? []) : all,
    );
    const verified = new Set(trials.filter((trial) => trial.verified).map(({ fixBlob }) => fixBlob));
    const accounts: string[] = [];
    for (const [stepId, turns] of this.blobsByStep) {
      const answer = this.started.answers[stepId];
      if (answer?.$typeName !== 'suture.fix.v1.FixProposed' || !verified.has(answer.fixBlob)) continue;
      const made = await getJson<Fix>(this.blobs, answer.fixBlob);
      if (!made.proof && !made.claims.some((id) => claims.has(id))) continue;
      const last = (await this.read(turns.at(-1)?.blob ?? '')).at(-1);
      if (last?.role === 'agent') accounts.push(last.text);
    }
    return [...new Set(accounts)];
  }

  private read(blob: string): Promise<TranscriptEntry[]> {
    return getJson<TranscriptEntry[]>(this.blobs, blob).catch((error: unknown) => {
      if (error instanceof BlobLost) return [];
      throw error;
    });
  }
}
