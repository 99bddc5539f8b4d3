import { MultiSelect, type MultiSelectProps } from '@mantine/core';
import type { ReactNode } from 'react';
import { useAll } from '../api/use-all.js';
import type { Read } from '../api/use-read.js';
import { TeamNamesDocument } from './operations.generated.js';
import { choicesOf } from './repositories-select.js';

export function useTeamNames(): Read<{ id: string; name: string }[]> {
  return useAll(TeamNamesDocument, {}, { on: ['PEOPLE'] });
}

/** Its value is a list of teams' ids. */
export function TeamsSelect(props: Omit<MultiSelectProps, 'data'>): ReactNode {
  const { data, error } = useTeamNames();
  return (
    <MultiSelect
      label="Teams"
      searchable
      nothingFoundMessage={error?.message ?? 'No team has that name'}
      data={choicesOf(data)}
      {...props}
    />
  );
}
