import { Group, Select, TextInput, type TextInputProps } from '@mantine/core';
import type { ReactNode } from 'react';
import { RepositorySelect } from './repository-select.js';
import { SearchField } from './search-field.js';
import { useAddress } from './use-address.js';
import { optionsOf, words } from './words.js';

/** The values of an enum, by the parameter of the address that chooses among them. */
type Choices = Readonly<Record<string, readonly string[]>>;

export type Filters<Of extends Choices> = { readonly [Name in keyof Of]: Of[Name][number] | undefined } & {
  readonly repositoryId: string | null;
  readonly isFiltered: boolean;
};

/** What a `FilterRow` with those `choices` has put in the address. */
export function useFilters<Of extends Choices>(choices: Of): Filters<Of> {
  const [address] = useAddress();
  const repositoryId = address.get('repository');
  const chosen = Object.entries(choices).map(
    ([name, values]) => [name, values.find((value) => value === address.get(name)?.toUpperCase())] as const,
  );
  const isFiltered = repositoryId !== null || chosen.some(([, value]) => value);
  return { ...Object.fromEntries(chosen), repositoryId, isFiltered } as Filters<Of>;
}

/** A list's filters, all kept in the address: its `texts`, the repository, its `choices`, and any others. */
export function FilterRow({
  label,
  texts = {},
  choices = {},
  children,
}: {
  readonly label: string;
  /** By parameter. */
  readonly texts?: Readonly<Record<string, Omit<TextInputProps, 'value' | 'onChange'>>>;
  readonly choices?: Choices;
  readonly children?: ReactNode;
}): ReactNode {
  const [address, change] = useAddress();
  const chosen = useFilters(choices);
  return (
    <Group gap="xs" role="search" aria-label={label}>
      {Object.entries(texts).map(([name, field]) => (
        <SearchField
          key={name}
          aria-label={words(name)}
          flex="1 1 13rem"
          {...field}
          value={address.get(name) ?? ''}
          onChange={(text) => change({ [name]: text })}
        />
      ))}
      <RepositorySelect
        aria-label="Repository"
        flex={{ base: '1 1 10rem', xs: '0 1 13rem' }}
        value={chosen.repositoryId}
        onChange={(repository) => change({ repository })}
      />
      {Object.entries(choices).map(([name, values]) => (
        <Select
          key={name}
          aria-label={words(name)}
          placeholder={`Any ${name}`}
          clearable
          flex={{ base: '1 1 10rem', xs: '0 1 11rem' }}
          data={optionsOf(values)}
          value={chosen[name] ?? null}
          onChange={(value) => change({ [name]: value?.toLowerCase() })}
        />
      ))}
      {children}
    </Group>
  );
}

/** A day, kept in the address under `name`. */
export function DayFilter({ name }: { readonly name: string }): ReactNode {
  const [address, change] = useAddress();
  return (
    <TextInput
      type="date"
      aria-label={words(name)}
      flex={{ base: '1 1 10rem', xs: '0 1 auto' }}
      leftSection={words(name)}
      leftSectionWidth={48}
      leftSectionProps={{ style: { fontSize: 13 } }}
      defaultValue={address.get(name) ?? ''}
      onChange={({ target }) => change({ [name]: target.value })}
    />
  );
}
