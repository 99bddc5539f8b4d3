import { ConfigureOrganisation } from '#commands';
import { DEFAULT_ORGANISATION, HOLDS, organisation, type OrganisationSettings } from '#domain';
import type { Section } from '../section.js';
import { fields, oneOf, shapesLike } from '../shapes.js';

type Values = Readonly<Record<string, unknown>> & { readonly dueDays?: object };

const blank = valuesOf(DEFAULT_ORGANISATION);

export const organisationSection: Section<Values> = {
  key: 'organisation',
  shape: fields({ ...shapesLike(blank), holds: oneOf(HOLDS), dueDays: fields(shapesLike(blank.dueDays)) }),
  blank,
  merge: (before, given) => ({ ...before, ...given, dueDays: { ...before.dueDays, ...given.dueDays } }),
  read: (install) => valuesOf(install.organisation),

  write(draft, _name, wanted) {
    const change = draft.send(ConfigureOrganisation, { ...wanted, dueDays: { ...blank.dueDays, ...wanted.dueDays } });
    draft.install.organisation = draft.decide(organisation, draft.install.organisation, { type: 'Configure', change });
  },
};

/** The pause is left out, or a file in git would end one that was called in an emergency. */
function valuesOf(settings: OrganisationSettings): Values & { readonly dueDays: object } {
  const {
    paused: _paused,
    resumedAtMs: _resumed,
    restoredAtMs: _restored,
    backedUpAtMs: _taken,
    ...standing
  } = settings;
  const { commentTriggers: _triggers, defaults: _defaults, ...rest } = standing;
  const { critical, high, medium, low } = settings.dueDays;
  return { ...rest, dueDays: { critical, high, medium, low } };
}
