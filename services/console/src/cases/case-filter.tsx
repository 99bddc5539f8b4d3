import type { ReactNode } from 'react';
import { DayFilter, FilterRow, useFilters } from '../ui/filters.js';
import { DAY_MS } from '../ui/time.js';
import { useAddress } from '../ui/use-address.js';
import type { CaseFilter } from './operations.generated.js';

const CHOICES = { source: ['FINDING', 'INCIDENT', 'AGENT_INCIDENT', 'TICKET'] } as const;
const TEXTS = {
  search: { placeholder: 'Search titles', flex: '2 1 10rem' },
  environment: { placeholder: 'Environment', flex: '1 1 8rem' },
  service: { placeholder: 'Service', flex: '1 1 8rem' },
};

/** Days are in UTC, and `until` includes its own. One that is no day goes to the server as it is, which refuses it. */
export function useCaseFilter(): CaseFilter {
  const [address] = useAddress();
  const { repositoryId, source } = useFilters(CHOICES);
  const startOf = (name: string, days = 0): string | null => {
    const day = address.get(name);
    return day && (new Date(Date.parse(`${day}T00:00:00Z`) + days * DAY_MS).toJSON() ?? day);
  };
  return {
    repositoryId,
    source,
    search: address.get('search'),
    environment: address.get('environment'),
    service: address.get('service'),
    since: startOf('since'),
    before: startOf('until', 1),
  };
}

export function CaseFilters(): ReactNode {
  return (
    <FilterRow label="Cases" texts={TEXTS} choices={CHOICES}>
      <DayFilter name="since" />
      <DayFilter name="until" />
    </FilterRow>
  );
}
