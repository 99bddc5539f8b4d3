import { useMantineColorScheme } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { Spotlight, type SpotlightActionData } from '@mantine/spotlight';
import {
  Activity,
  BriefcaseMedical,
  FolderGit2,
  Keyboard,
  LogOut,
  type LucideIcon,
  PackageSearch,
  Search,
  ShieldAlert,
} from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';
import { useRead } from '../api/use-read.js';
import { useRepositoryNames } from '../ui/repository-select.js';
import { words } from '../ui/words.js';
import { signOut, THEMES } from './navigation.js';
import { PaletteSearchDocument } from './operations.generated.js';
import { PLACES } from './places.js';

const ID = /^[0-9a-f]{20}$/;

export function Palette({ showKeys }: { readonly showKeys: () => void }): ReactNode {
  const navigate = useNavigate();
  const { setColorScheme } = useMantineColorScheme({ keepTransitions: true });
  const [query, setQuery] = useState('');
  const text = query.trim();
  const [search] = useDebouncedValue(text, 150);
  const { data } = useRead(PaletteSearchDocument, { search }, { on: [], enabled: search.length > 1 });
  const found = search === text ? data : undefined;
  const repositories = useRepositoryNames().data ?? [];

  const fits = (...names: (string | undefined)[]): boolean =>
    text
      .toLowerCase()
      .split(/\s+/)
      .every((word) => names.join(' ').toLowerCase().includes(word));
  const link = (label: string, icon: LucideIcon, to: string, description?: string): SpotlightActionData => ({
    ...action(label, icon, () => void navigate(to)),
    id: to,
    description,
  });
  const groups = {
    'Go to': [
      ...PLACES.filter(({ label, keywords }) => fits(label, keywords)).map(({ label, icon, to }) =>
        link(label, icon, to),
      ),
      ...(ID.test(text)
        ? [
            link(`Run ${text}`, Activity, `/runs/${text}`),
            link(`Finding ${text}`, ShieldAlert, `/findings/${text}`),
            link(`Case ${text}`, BriefcaseMedical, `/cases/${text}`),
          ]
        : []),
    ],
    Commands: [
      ...THEMES.map(({ scheme, label, icon }) => action(label, icon, () => setColorScheme(scheme))),
      action('Keyboard shortcuts', Keyboard, showKeys),
      action('Sign out', LogOut, () => void signOut()),
    ].filter(({ label }) => fits(label)),
    Repositories: (text ? repositories.filter(({ name }) => fits(name)) : [])
      .slice(0, 5)
      .map(({ id, name }) => link(name, FolderGit2, `/findings?repository=${id}`)),
    Search: text
      ? [
          link(`Findings with “${text}”`, Search, `/findings?${new URLSearchParams({ search: text })}`),
          link(`Who uses the package “${text}”`, PackageSearch, `/inventory?${new URLSearchParams({ package: text })}`),
        ]
      : [],
    // Last, so that their late arrival moves nothing from under the Enter key.
    Cases: (found?.cases.nodes ?? []).map(({ id, title, band }) =>
      link(title, BriefcaseMedical, `/cases/${id}`, words(band)),
    ),
    Findings: (found?.findings.nodes ?? []).map(({ id, title, rule, repository }) =>
      link(title || rule, ShieldAlert, `/findings/${id}`, `${rule} · ${repository.name}`),
    ),
  };

  return (
    <Spotlight
      query={query}
      onQueryChange={setQuery}
      actions={Object.entries(groups).flatMap(([group, actions]) => (actions.length > 0 ? [{ group, actions }] : []))}
      filter={(_query, actions) => actions}
      shortcut="mod + K"
      tagsToIgnore={[]}
      scrollable
      maxHeight={440}
      attributes={{ content: { 'aria-label': 'Command palette' } }}
      searchProps={{
        leftSection: <Search size={18} />,
        placeholder: 'Go to a page, a repository, a case or a finding',
        'aria-label': 'Command',
      }}
    />
  );
}

function action(label: string, Icon: LucideIcon, onClick: () => void): SpotlightActionData {
  return { id: label, label, leftSection: <Icon size={16} aria-hidden />, onClick };
}
