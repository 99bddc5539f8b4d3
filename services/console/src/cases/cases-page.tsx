import { Stack, Text, UnstyledButton } from '@mantine/core';
import { BriefcaseMedical } from 'lucide-react';
import type { ReactNode } from 'react';
import { useRead } from '../api/use-read.js';
import { To } from '../ui/links.js';
import { Page, Section } from '../ui/page.js';
import { Empty, Loaded } from '../ui/states.js';
import { Status, toneColor, toneOf } from '../ui/status.js';
import { useAddress } from '../ui/use-address.js';
import { count, dollars, words } from '../ui/words.js';
import { CaseFilters, useCaseFilter } from './case-filter.js';
import { CaseTable, type List } from './case-table.js';
import classes from './cases.module.css';
import { BANDS, CASE_TABS } from './labels.js';
import { OpenCaseButton } from './open-case.js';
import { CaseBandsDocument, type CaseBandsQuery, type CaseFilter } from './operations.generated.js';

type Band = CaseBandsQuery['caseBands'][number];

/** How many of a band are shown beside other bands. */
const GLIMPSE = 10;

export function Component(): ReactNode {
  const filter = useCaseFilter();
  const read = useRead(CaseBandsDocument, { filter }, { on: ['CASE'], keepPrevious: true });
  return (
    <Page title="Cases" tabs={CASE_TABS} actions={<OpenCaseButton repositoryId={filter.repositoryId} />}>
      <CaseFilters />
      <Loaded read={read}>{({ caseBands }) => <Bands bands={caseBands} filter={filter} />}</Loaded>
    </Page>
  );
}

function Bands({ bands, filter }: { readonly bands: readonly Band[]; readonly filter: CaseFilter }): ReactNode {
  const [address, change] = useAddress();
  const chosen = bands.find(({ band }) => band === address.get('band')?.toUpperCase())?.band;
  const shown = bands.filter(
    (it) => it.count > 0 && (chosen ? it.band === chosen : it.band !== 'RESOLVED' && it.band !== 'CLOSED'),
  );
  return (
    <Stack gap="lg">
      <div className={classes['bands']} role="group" aria-label="Bands">
        {bands.map(({ band, count: cases }) => (
          <UnstyledButton
            key={band}
            className={classes['band']}
            title={BANDS[band]}
            aria-pressed={band === chosen}
            onClick={() => change({ band: band === chosen ? null : band.toLowerCase() })}
          >
            <b style={{ color: toneColor(cases > 0 ? toneOf(band) : 'neutral') }}>{cases.toLocaleString('en')}</b>{' '}
            {words(band)}
          </UnstyledButton>
        ))}
      </div>
      {shown.map((band) => (
        <BandSection key={band.band} of={band} filter={filter} size={chosen ? undefined : GLIMPSE} />
      ))}
      {shown.length === 0 && (
        <Empty
          icon={BriefcaseMedical}
          title={(chosen ?? Object.values(filter).some(Boolean)) ? 'No case matches' : 'No case is open'}
        >
          A case takes a fault to a proven fix, and watches it after the merge. Open one here or on a finding's page, or{' '}
          <To to="/settings/cases">let findings open their own</To>.
        </Empty>
      )}
    </Stack>
  );
}

function BandSection({
  of: { band, count: cases, costUsd, refusalCount, failureCount },
  filter,
  size,
}: {
  readonly of: Band;
  readonly filter: CaseFilter;
  readonly size?: number;
}): ReactNode {
  const own = { ...filter, bands: [band] };
  return (
    <Section title={words(band)} description={`${BANDS[band]} ${count(cases, 'case')}, ${dollars(costUsd)} spent.`}>
      {band === 'NEEDS_ATTENTION' ? (
        <>
          {failureCount > 0 && (
            <Setbacks
              label="Failed"
              why="Something went wrong."
              filter={{ ...own, setbackKind: 'FAILURE' }}
              size={size}
            />
          )}
          {refusalCount > 0 && (
            <Setbacks
              label="Refused"
              why="A rule was at work."
              filter={{ ...own, setbackKind: 'REFUSAL' }}
              size={size}
            />
          )}
        </>
      ) : (
        <CaseTable label={words(band)} filter={own} size={size} />
      )}
    </Section>
  );
}

function Setbacks({ why, ...list }: List & { readonly why: string }): ReactNode {
  return (
    <>
      <Text component="h3" size="sm" c="dimmed">
        <Status of={list.label.toUpperCase()} /> {why}
      </Text>
      <CaseTable {...list} />
    </>
  );
}
