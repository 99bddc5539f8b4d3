import { ConfigureCasePolicy, NarrowRepository } from '#commands';
import { casePolicy, DEFAULT_CASE_SETTINGS, FIX_CLASSES, type Narrowing, SEVERITIES } from '#domain';
import type { Draft } from '../draft.js';
import { filled, type Section } from '../section.js';
import { fields, flag, number, oneOf, shapesLike } from '../shapes.js';

type Values = Readonly<Record<string, unknown>> & { readonly levels?: Readonly<Record<string, string | undefined>> };

/** A class at auto reads as build, or a file in git would raise one that a rollback had dropped. */
const level = oneOf(['never', 'ask', 'build']);
const AT_BUILD = Object.fromEntries(FIX_CLASSES.map((each) => [each, 'build']));

export const casePolicySection: Section<Values> = {
  key: 'casePolicy',
  shape: fields({
    ...shapesLike(DEFAULT_CASE_SETTINGS),
    minimumSeverity: oneOf(SEVERITIES),
    floor: oneOf(SEVERITIES),
    levels: fields(Object.fromEntries(FIX_CLASSES.map((each) => [each, level]))),
  }),
  blank: { ...DEFAULT_CASE_SETTINGS, levels: AT_BUILD },
  merge: (before, given) => ({ ...before, ...given, levels: { ...before.levels, ...given.levels } }),

  read({ casePolicy: policy }) {
    const settings = Object.keys(DEFAULT_CASE_SETTINGS).map((name): [string, unknown] => [
      name,
      Reflect.get(policy, name),
    ]);
    const lowered = Object.entries(policy.levels).filter(([, each]) => each !== 'auto');
    return { ...Object.fromEntries(settings), levels: { ...AT_BUILD, ...Object.fromEntries(lowered) } };
  },

  write(draft, name, wanted) {
    const before = casePolicySection.read(draft.install, name)?.levels;
    const levels = Object.entries({ ...AT_BUILD, ...wanted.levels })
      .filter(([fixClass, each]) => each !== before?.[fixClass])
      .map(([fixClass, each]) => ({ fixClass, level: each }));
    decide(draft, { type: 'Configure', change: draft.send(ConfigureCasePolicy, { ...wanted, levels }) });
  },
};

export const narrowingSection: Section<Partial<Narrowing>> = {
  key: 'narrowings',
  shape: fields({ floor: oneOf(SEVERITIES), capPercent: number, watchOnly: flag }),
  blank: {},
  names: ({ casePolicy: { narrowings }, repositoryNames }) => repositoryNames.namesOf(Object.keys(narrowings)),
  spelling: ({ repositoryNames }, name) => repositoryNames.nameOf(repositoryNames.idOf(name)),

  read({ casePolicy: { narrowings }, repositoryNames }, name) {
    const own = narrowings[repositoryNames.idOf(name)];
    return own && filled({ ...own, watchOnly: own.watchOnly || undefined });
  },

  write(draft, name, { floor = null, capPercent = null, watchOnly = null }) {
    const repositoryId = draft.install.repositoryNames.idOf(name);
    decide(draft, {
      type: 'Narrow',
      change: draft.send(NarrowRepository, { repositoryId, floor, capPercent, watchOnly }),
    });
  },

  remove(draft, name) {
    narrowingSection.write(draft, name, {});
  },
};

function decide(draft: Draft, command: Parameters<typeof casePolicy.decide>[0]): void {
  draft.install.casePolicy = draft.decide(casePolicy, draft.install.casePolicy, command);
}
