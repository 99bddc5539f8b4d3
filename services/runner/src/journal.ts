import { mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { isId, type Job, type JobReport } from '#domain';
import { createDurably, replaceDurably, syncFolder } from './durably.js';
import type { Claim } from './server.js';

export type Report = Claim & JobReport;

/** `taken/` has a file for each job that was ever taken, and `outbox/` what the server has yet to hear of them. */
export class Journal {
  private constructor(private readonly data: string) {}

  static async open(data: string): Promise<Journal> {
    for (const folder of ['taken', 'outbox']) await mkdir(join(data, folder), { recursive: true, mode: 0o700 });
    await syncFolder(data);
    return new Journal(data);
  }

  /** False if it was taken before. Until a result is kept in its place, the job reads as interrupted. */
  async take(claim: Claim, job: Job): Promise<boolean> {
    try {
      await createDurably(join(this.data, 'taken', claim.actionId), `${JSON.stringify(job)}\n`);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
      throw error;
    }
    await this.keep({ ...claim, outcome: 'interrupted' });
    return true;
  }

  keep(report: Report): Promise<void> {
    return replaceDurably(this.outboxFile(report.actionId), report);
  }

  delivered({ actionId }: Claim): Promise<void> {
    return rm(this.outboxFile(actionId), { force: true });
  }

  async undelivered(): Promise<Report[]> {
    const ids = (await readdir(join(this.data, 'outbox'))).filter(isId);
    return Promise.all(
      ids.map(async (id) => {
        const text = await readFile(this.outboxFile(id), 'utf8');
        try {
          return JSON.parse(text) as Report;
        } catch {
          throw new Error(`${this.outboxFile(id)} is damaged. Delete it, and settle the action ${id} by hand.`);
        }
      }),
    );
  }

  private outboxFile(actionId: string): string {
    return join(this.data, 'outbox', actionId);
  }
}
