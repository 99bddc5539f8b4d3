import { Select, type SelectProps } from '@mantine/core';
import { type ReactNode, useMemo } from 'react';
import { useAll } from '../api/use-all.js';
import type { Read } from '../api/use-read.js';
import { RepositoryNamesDocument } from './operations.generated.js';

export function useRepositoryNames(): Read<{ id: string; name: string }[]> {
  return useAll(RepositoryNamesDocument, {}, { on: ['REPOSITORY'] });
}

/** Its value is a repository's id, or null. */
export function RepositorySelect(props: Omit<SelectProps, 'data'>): ReactNode {
  const { data, error } = useRepositoryNames();
  const choices = useMemo(() => data?.map(({ id, name }) => ({ value: id, label: name })), [data]);
  return (
    <Select
      searchable
      clearable
      limit={50}
      placeholder="All repositories"
      nothingFoundMessage={error?.message ?? (data ? 'No repository has that name' : 'Loading')}
      data={choices}
      {...props}
    />
  );
}

export function RepositoryName({ id }: { readonly id: string }): ReactNode {
  return useRepositoryNames().data?.find((repository) => repository.id === id)?.name;
}
