import { Button, Chip, Menu, NativeSelect, Pill, Popover, SimpleGrid } from '@mantine/core';
import { Check, ChevronDown, ListFilter, Search } from 'lucide-react';
import type { ReactNode } from 'react';
import { FilterRow } from '../ui/filters.js';
import { choicesOf } from '../ui/repositories-select.js';
import { SearchField } from '../ui/search-field.js';
import { SEVERITIES, SeverityLabel } from '../ui/status.js';
import { useTeamNames } from '../ui/teams-select.js';
import { useAddress } from '../ui/use-address.js';
import { words } from '../ui/words.js';
import { CHOICES, type Parameter, PARAMETERS } from './filter.js';

const ALL = Object.keys(PARAMETERS) as Parameter[];
const SWITCHES: readonly Parameter[] = ['kev', 'overdue', 'fixable'];
const IN_SIGHT: readonly Parameter[] = ['search', 'repository', 'severity'];
const SEARCH = { search: { placeholder: 'Title, package, file or CVE', leftSection: <Search size={15} /> } };
const EITHER = ['', 'yes', 'no'];
const LISTS: readonly (readonly [Parameter, readonly string[], string])[] = [
  ['status', ['', ...CHOICES.status.slice(1)], 'Open'],
  ['kind', ['', ...CHOICES.kind], 'Any'],
  ['usage', ['', ...CHOICES.usage], 'Any'],
  ['fixable', EITHER, 'Either'],
  ['ticketed', EITHER, 'Either'],
  ['tracked', ['', 'no'], 'Yes'],
];
const TEXTS: readonly Parameter[] = ['package', 'rule', 'branch', 'ticket'];

export function FilterBar(): ReactNode {
  const [address, change] = useAddress();
  const valueOf = (name: Parameter): string => address.get(name) ?? '';
  const teams = choicesOf(useTeamNames().data);
  const set = ALL.filter(valueOf);
  const others = set.filter(
    (name) => !IN_SIGHT.includes(name) && !(SWITCHES.includes(name) && valueOf(name) === 'yes'),
  );
  return (
    <FilterRow label="Findings" texts={SEARCH}>
      <SeverityMenu
        chosen={valueOf('severity').toLowerCase().split(',').filter(Boolean)}
        choose={(all) => change({ severity: all.join(',') })}
      />
      <Popover position="bottom-end" shadow="md" trapFocus returnFocus>
        <Popover.Target>
          <Button variant="default" fw={500} leftSection={<ListFilter size={15} />}>
            More
          </Button>
        </Popover.Target>
        <Popover.Dropdown w={400} maw="calc(100vw - 16px)">
          <SimpleGrid cols={2} spacing="xs">
            {LISTS.map(([name, values, unset]) => (
              <NativeSelect
                key={name}
                label={PARAMETERS[name]}
                data={values.map((value) => ({ value, label: value ? words(value) : unset }))}
                value={valueOf(name).toLowerCase()}
                onChange={({ target }) => change({ [name]: target.value })}
              />
            ))}
            {teams.length > 0 && (
              <NativeSelect
                label={PARAMETERS.team}
                data={[{ value: '', label: 'Any' }, ...teams]}
                value={valueOf('team')}
                onChange={({ target }) => change({ team: target.value })}
              />
            )}
            {TEXTS.map((name) => (
              <SearchField
                key={name}
                label={PARAMETERS[name]}
                value={valueOf(name)}
                onChange={(value) => change({ [name]: value })}
              />
            ))}
            <SearchField
              type="date"
              label={PARAMETERS.asof}
              value={valueOf('asof')}
              onChange={(asof) => change({ asof })}
            />
          </SimpleGrid>
        </Popover.Dropdown>
      </Popover>
      {SWITCHES.map((name) => (
        <Chip
          key={name}
          variant="outline"
          checked={valueOf(name) === 'yes'}
          onChange={(on) => change({ [name]: on ? 'yes' : null })}
        >
          {PARAMETERS[name]}
        </Chip>
      ))}
      {others.map((name) => (
        <Pill
          key={name}
          size="md"
          maw="100%"
          withRemoveButton
          removeButtonProps={{
            'aria-label': `Remove the filter ${PARAMETERS[name]}`,
            'aria-hidden': false,
            tabIndex: 0,
          }}
          onRemove={() => change({ [name]: null })}
        >
          {PARAMETERS[name]}: {teams.find(({ value }) => value === valueOf(name))?.label ?? valueOf(name)}
        </Pill>
      ))}
      {set.length > 0 && (
        <Button
          variant="subtle"
          size="compact-sm"
          fw={500}
          onClick={() => change(Object.fromEntries(ALL.map((name) => [name, null])))}
        >
          Clear
        </Button>
      )}
    </FilterRow>
  );
}

function SeverityMenu({
  chosen,
  choose,
}: {
  readonly chosen: readonly string[];
  readonly choose: (all: readonly string[]) => void;
}): ReactNode {
  return (
    <Menu closeOnItemClick={false} position="bottom-start" width={180} shadow="md">
      <Menu.Target>
        <Button variant="default" fw={500} rightSection={<ChevronDown size={14} />}>
          {chosen.length > 2 ? `${chosen.length} severities` : words(chosen.join(', ')) || 'Severity'}
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {SEVERITIES.map((severity) => {
          const word = severity.toLowerCase();
          const isChosen = chosen.includes(word);
          return (
            <Menu.Item
              key={word}
              rightSection={isChosen && <Check size={14} aria-label="chosen" />}
              onClick={() =>
                choose(CHOICES.severity.filter((each) => (each === word ? !isChosen : chosen.includes(each))))
              }
            >
              <SeverityLabel of={severity} />
            </Menu.Item>
          );
        })}
      </Menu.Dropdown>
    </Menu>
  );
}
