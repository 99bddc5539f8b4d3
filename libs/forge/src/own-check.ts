import type { CiJob } from '#domain';
import { CheckStatus } from '#events';

/** Of Suture's check run on GitHub, and of its status on Gitea. */
export const CHECK_NAME = 'Suture';

/** Another's job under Suture's name, such as a second install's, can hold CI back and cannot make it green. */
export function unlessNamesake(job: CiJob): CiJob {
  const isNamesake = job.name.trim().toLowerCase() === CHECK_NAME.toLowerCase();
  return isNamesake && job.status === CheckStatus.PASS ? { ...job, status: CheckStatus.NOT_APPLICABLE } : job;
}
