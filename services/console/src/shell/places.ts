import {
  Activity,
  Brain,
  BriefcaseMedical,
  GitPullRequest,
  GraduationCap,
  House,
  Layers,
  type LucideIcon,
  PackageSearch,
  Repeat,
  Settings,
  ShieldAlert,
  Stamp,
  Wrench,
} from 'lucide-react';
import { SETTINGS_TABS } from '../settings/tabs.js';

export interface Place {
  readonly label: string;
  readonly to: string;
  readonly icon: LucideIcon;
  /** Pressed after G, it goes there. A place with one is in the navigation; the others are only in the palette. */
  readonly key?: string;
  /** Other paths under which it is marked as the present place. */
  readonly covers?: readonly string[];
  /** More words that find it in the palette. */
  readonly keywords?: string;
}

export const PLACES: readonly Place[] = [
  { label: 'Home', to: '/', icon: House, key: 'h' },
  {
    label: 'Findings',
    to: '/findings',
    icon: ShieldAlert,
    key: 'f',
    covers: ['/inventory'],
    keywords: 'backlog vulnerabilities',
  },
  { label: 'Remediations', to: '/findings/remediations', icon: Wrench, keywords: 'upgrades' },
  { label: 'Inventory', to: '/inventory', icon: PackageSearch, keywords: 'packages dependencies' },
  { label: 'Cases', to: '/cases', icon: BriefcaseMedical, key: 'c', keywords: 'incidents merge windows' },
  { label: 'Lessons', to: '/cases/lessons', icon: GraduationCap, keywords: 'review agents.md' },
  { label: 'Recurrences', to: '/cases/recurrences', icon: Repeat, keywords: 'guards' },
  { label: 'Approvals', to: '/approvals', icon: Stamp, key: 'a', keywords: 'awaiting held' },
  {
    label: 'Fixes',
    to: '/pull-requests',
    icon: GitPullRequest,
    key: 'p',
    covers: ['/batches'],
    keywords: 'pull requests',
  },
  { label: 'Bulk fixes', to: '/batches', icon: Layers, keywords: 'batches' },
  { label: 'Runs', to: '/runs', icon: Activity, key: 'r', keywords: 'scans' },
  { label: 'Memories', to: '/memories', icon: Brain, key: 'm' },
  { label: 'Settings', to: '/settings', icon: Settings, key: 's', keywords: 'repositories pause' },
  ...SETTINGS_TABS.slice(1).map((tab) => ({ ...tab, label: `Settings: ${tab.label}`, icon: Settings })),
];
