import { DAY_MS } from '#domain';
import type { Client } from './client.js';
import { FixStatisticsDocument, type FixStatisticsQuery } from './operations.generated.js';
import { type Columns, type FormatOptions, printDetails } from './output.js';
import { repositoryIdOf } from './repositories.js';

const USUAL_DAYS = 30;

const percent = (rate: number | null): string => (rate === null ? 'none' : `${Math.round(rate * 100)}%`);

const DETAILS: Columns<FixStatisticsQuery['fixStatistics']> = {
  'Findings fixed': ({ fixedCount }) => fixedCount,
  'Median time to fix': ({ medianSecondsToFix: seconds }) =>
    seconds === null ? 'none' : `${(seconds / 3600).toFixed(1)} hours`,
  'Fix rate': ({ fixRate, openedCount, endedCount }) =>
    `${percent(fixRate)} (${openedCount} opened, ${endedCount} not)`,
  'Merge rate': ({ mergeRate, mergedCount, declinedCount }) =>
    `${percent(mergeRate)} (${mergedCount} merged, ${declinedCount} declined)`,
  'Rollback rate': ({ rollbackRate, rolledBackCount, watchedCount }) =>
    `${percent(rollbackRate)} (${rolledBackCount} of ${watchedCount} with a recovery window)`,
};

export async function show(client: Client, options: FormatOptions & { since?: string; repo?: string }): Promise<void> {
  const from = options.since ?? new Date(Date.now() - USUAL_DAYS * DAY_MS).toISOString();
  const repositoryId = await repositoryIdOf(client, options.repo);
  printDetails((await client.request(FixStatisticsDocument, { from, repositoryId })).fixStatistics, DETAILS, options);
}
