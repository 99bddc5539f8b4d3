export const SETTINGS_TABS = [
  { label: 'Repositories', to: '/settings' },
  { label: 'Defaults', to: '/settings/defaults', keywords: 'labels reviewers build tests' },
  {
    label: 'Connections',
    to: '/settings/connections',
    keywords: 'forge github gitea registry snyk model tracker jira linear',
  },
  { label: 'Pull requests', to: '/settings/pull-requests', keywords: 'template footer history comment triggers' },
  { label: 'Policy', to: '/settings/policy', keywords: 'holds tickets due days budget' },
  { label: 'Cases', to: '/settings/cases', keywords: 'policy floor classes levels auto-remediation switch narrow' },
  { label: 'Probes', to: '/settings/probes', keywords: 'prometheus http recovery window' },
  { label: 'Workflows', to: '/settings/workflows', keywords: 'schedule automation' },
  { label: 'People', to: '/settings/people', keywords: 'members teams groups' },
  { label: 'Tokens', to: '/settings/tokens', keywords: 'api' },
  { label: 'Notifications', to: '/settings/notifications', keywords: 'slack webhook' },
  { label: 'Audit trail', to: '/settings/audit', keywords: 'log' },
  { label: 'Health', to: '/settings/health', keywords: 'system lag parked feeds' },
];
