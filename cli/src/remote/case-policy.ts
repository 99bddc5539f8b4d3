import type { CaseSettings } from '#domain';
import { accepted, allNodes, type Client } from './client.js';
import { enumValue } from './filter.js';
import {
  CasePolicyDocument,
  type CasePolicyQuery,
  ConfigureCasePolicyDocument,
  type ConfigureCasePolicyInput,
  FixClassesDocument,
  NarrowingsDocument,
  type NarrowingsQuery,
  NarrowRepositoryDocument,
  SwitchAutoRemediationDocument,
} from './operations.generated.js';
import {
  type Columns,
  type FormatOptions,
  printDetails,
  printJson,
  printRows,
  table,
  word,
  yesOrNo,
} from './output.js';
import { repositoryIdOf } from './repositories.js';

const onOrOff = (on: boolean): string => (on ? 'on' : 'off');

const DETAILS: Columns<CasePolicyQuery['casePolicy']> = {
  Version: ({ version }) => version,
  Opening: (it) => `${onOrOff(it.autoOpen)}, ${it.maxOpening} at once, from ${word(it.minimumSeverity)} up`,
  Scoping: (it) => `${onOrOff(it.autoScope)}, ${it.maxScoping} at once, ${it.briefsADay} briefs a day by a model`,
  Building: (it) => `${onOrOff(it.autoBuild)}, ${it.maxBuilding} at once, ${it.buildMinutes} minutes each`,
  'Build floor': ({ floor }) => word(floor),
  'Auto-remediation': ({ autoRemediation: { on, by, at }, autoMergesADay }) =>
    `${onOrOff(on)}${at ? `, pressed by ${by} at ${at.slice(0, 16)}Z` : ''}, ${autoMergesADay} merges a day`,
  'Recovery window': ({ windowHours }) => `${windowHours} hours`,
};

const NARROWING_COLUMNS: Columns<NarrowingsQuery['casePolicy']['narrowings']['nodes'][number]> = {
  NARROWED: ({ repository }) => repository.name,
  FLOOR: ({ floor }) => floor && word(floor),
  'SHARE OF CAP': ({ capPercent }) => `${capPercent ?? 100}%`,
  'WATCH ONLY': ({ watchOnly }) => yesOrNo(watchOnly),
};

export async function configure(client: Client, options: FormatOptions & Partial<CaseSettings>): Promise<void> {
  const { format, ...given } = options;
  const { floor, minimumSeverity: least } = given;
  if (Object.keys(given).length > 0) {
    await change(client, { ...given, floor: floor && enumValue(floor), minimumSeverity: least && enumValue(least) });
  }
  await show(client, { format });
}

export async function narrow(
  client: Client,
  repo: string,
  options: FormatOptions & { floor?: string; capPercent?: number; watchOnly?: boolean; reset?: boolean },
): Promise<void> {
  const otherwise = options.reset ? null : undefined;
  const input = {
    repositoryId: await repositoryIdOf(client, repo),
    floor: options.floor ? enumValue(options.floor) : otherwise,
    capPercent: options.capPercent ?? otherwise,
    watchOnly: options.watchOnly ?? otherwise,
  };
  accepted((await client.request(NarrowRepositoryDocument, { input })).narrowRepository);
  await show(client, options);
}

export async function classes(client: Client, options: FormatOptions): Promise<void> {
  const { casePolicy } = await client.request(FixClassesDocument, {});
  const rows = casePolicy.classes.map((row) => ({ ...row, id: word(row.id) }));
  const columns: Columns<(typeof rows)[number]> = {
    CLASS: ({ id }) => id,
    LEVEL: (it) => (it.level === it.levelInForce ? word(it.level) : 'auto (build while the switch is off)'),
    MERGED: ({ merged }) => merged,
    REJECTED: ({ rejected }) => rejected,
    'ROLLED BACK': ({ rolledBack }) => rolledBack,
  };
  printRows(rows, columns, options, '');
}

export async function level(client: Client, fixClass: string, wanted: string, options: FormatOptions): Promise<void> {
  await change(client, { levels: [{ fixClass: enumValue(fixClass), level: enumValue(wanted) }] });
  await classes(client, options);
}

export async function press(client: Client, position: string, options: FormatOptions): Promise<void> {
  accepted((await client.request(SwitchAutoRemediationDocument, { on: position === 'on' })).switchAutoRemediation);
  await show(client, options);
}

async function change(client: Client, input: ConfigureCasePolicyInput): Promise<void> {
  accepted((await client.request(ConfigureCasePolicyDocument, { input })).configureCasePolicy);
}

async function show(client: Client, options: FormatOptions): Promise<void> {
  const { casePolicy } = await client.request(CasePolicyDocument, {});
  const narrowings = await allNodes(
    async (page) => (await client.request(NarrowingsDocument, page)).casePolicy.narrowings,
  );
  if (options.format === 'json') return printJson({ ...casePolicy, narrowings });
  printDetails(casePolicy, DETAILS, options);
  if (narrowings.length > 0) process.stdout.write(`\n${table(narrowings, NARROWING_COLUMNS)}`);
}
