import { useMutation } from '@tanstack/react-query';
import { Download, ScrollText } from 'lucide-react';
import type { ReactNode } from 'react';
import { usePages } from '../api/use-pages.js';
import { Verbatim } from '../ui/disclosure.js';
import { downloadPieces } from '../ui/download.js';
import { DayFilter, FilterRow } from '../ui/filters.js';
import { ActionButton } from '../ui/guarded.js';
import { To } from '../ui/links.js';
import { Named } from '../ui/named.js';
import { Section } from '../ui/page.js';
import { Empty, Problem } from '../ui/states.js';
import { PagedTable } from '../ui/table.js';
import { Time } from '../ui/time.js';
import { useAddress } from '../ui/use-address.js';
import { words } from '../ui/words.js';
import { SettingsPage } from './frame.js';
import {
  type AuditFilter,
  type AuditFormat,
  AuditTrailDocument,
  ExportAuditTrailDocument,
} from './operations.generated.js';

const TEXTS = { actor: { 'aria-label': 'By whom', placeholder: 'By whom: the whole name', maw: { xs: 280 } } };

export function Component(): ReactNode {
  const [address] = useAddress();
  const since = address.get('since');
  const filter = {
    actor: address.get('actor'),
    repositoryId: address.get('repository'),
    since: since && `${since}T00:00:00Z`,
  };
  const pages = usePages(AuditTrailDocument, { filter }, { on: ['AUDIT_ENTRY'] });
  const saving = useMutation({ mutationFn: (format: AuditFormat) => save(filter, format) });
  return (
    <SettingsPage>
      <Section
        title="Audit trail"
        description="Who changed what, newest first."
        actions={(['CSV', 'JSONL'] as const).map((format) => (
          <ActionButton
            key={format}
            icon={Download}
            needs="SEE_OPERATIONS"
            loading={saving.isPending && saving.variables === format}
            onClick={() => saving.mutate(format)}
          >
            Export {format}
          </ActionButton>
        ))}
      >
        <FilterRow label="Audit trail" texts={TEXTS}>
          <DayFilter name="since" />
        </FilterRow>
        <Problem error={saving.error} title="Nothing was exported" />
        <PagedTable
          label="Audit trail"
          pages={pages}
          empty={
            <Empty icon={ScrollText} title="No entry matches">
              Loosen a filter. Each change that someone makes is listed here.
            </Empty>
          }
          columns={[
            {
              title: 'Change',
              main: true,
              cell: ({ summary, values }) => (
                <details>
                  <summary style={{ cursor: 'pointer' }}>{summary}</summary>
                  <Verbatim>{JSON.stringify(JSON.parse(values), null, 2)}</Verbatim>
                </details>
              ),
            },
            {
              title: 'Where',
              cell: ({ repositories: [first, ...more], runId }) => {
                const where = first
                  ? `${first.name}${more.length > 0 ? ` and ${more.length} more` : ''}`
                  : 'Whole install';
                return runId ? <To to={`/runs/${runId}`}>{where}</To> : where;
              },
            },
            {
              title: 'By',
              cell: ({ actorName, actorKind, token }) => (
                <Named
                  detail={
                    token && !token.isSession ? `Token ${token.label}` : actorKind !== 'member' && words(actorKind)
                  }
                >
                  {actorName}
                </Named>
              ),
            },
            { title: 'When', end: true, cell: ({ at }) => <Time at={at} /> },
          ]}
        />
      </Section>
    </SettingsPage>
  );
}

function save(filter: AuditFilter, format: AuditFormat): Promise<void> {
  return downloadPieces(`audit-trail.${format.toLowerCase()}`, ExportAuditTrailDocument, { filter, format });
}
