import type { ReactNode } from 'react';
import { usePages } from '../api/use-pages.js';
import { Section } from '../ui/page.js';
import { SeverityLabel } from '../ui/status.js';
import { type Column, PagedTable, RowLink } from '../ui/table.js';
import { Time } from '../ui/time.js';
import { count, dollars, words } from '../ui/words.js';
import { CheckMarks } from './labels.js';
import { type CaseFilter, type CaseRowFragment as Row, CasesDocument } from './operations.generated.js';

export interface List {
  readonly label: string;
  readonly filter: CaseFilter;
  readonly size?: number;
}

const COLUMNS: readonly Column<Row>[] = [
  { title: 'Severity', cell: ({ severity }) => <SeverityLabel of={severity} /> },
  {
    title: 'Case',
    main: true,
    cell: (row) => (
      <RowLink to={`/cases/${row.id}`} detail={<Detail of={row} />}>
        {row.title}
      </RowLink>
    ),
  },
  { title: 'Checks', cell: ({ checks }) => <CheckMarks of={checks} /> },
  { title: 'Cost', end: true, cell: ({ costUsd }) => dollars(costUsd) },
  { title: 'Opened', end: true, cell: ({ openedAt }) => <Time at={openedAt} /> },
];

export function CaseTable({ label, filter, size }: List): ReactNode {
  const pages = usePages(CasesDocument, { filter }, { on: ['CASE'], size });
  return <PagedTable label={label} pages={pages} columns={COLUMNS} empty={null} />;
}

/** Nothing while none waits. Each is decided on its own page. */
export function VerifiedCases({ repositoryId }: { readonly repositoryId: string | null }): ReactNode {
  const pages = usePages(CasesDocument, { filter: { repositoryId, bands: ['VERIFIED'] } }, { on: ['CASE'], size: 10 });
  const { data, error } = pages.read;
  if (!error && !data?.page.nodes.length && pages.number === 1) return null;
  return (
    <Section title="Cases to decide">
      <PagedTable label="Cases to decide" pages={pages} columns={COLUMNS} empty={null} />
    </Section>
  );
}

function Detail({ of: row }: { readonly of: Row }): ReactNode {
  const { repository, pullRequest, source, service, environment, repeatCount, setback, hold } = row;
  const place = [
    `${repository?.name ?? 'No repository'}${pullRequest?.number ? ` #${pullRequest.number}` : ''}`,
    words(source),
    service,
    environment,
    repeatCount > 0 && count(repeatCount + 1, 'report'),
  ];
  return (
    <>
      {place.filter(Boolean).join(' · ')}
      {setback ? (
        <div>
          {words(setback.step)} {setback.kind === 'REFUSAL' ? 'refused' : 'failed'}: {setback.message}
        </div>
      ) : (
        hold && <div>Held: {words(hold.reason).toLowerCase()}</div>
      )}
    </>
  );
}
