import { createBrowserRouter, type RouteObject } from 'react-router';
import { followLink, SignInPage } from '../session/sign-in-page.js';
import { Crashed, NotFound } from './mishaps.js';
import { Shell } from './shell.js';

/** Each is loaded when it is first shown. The gateway's `SECTIONS` lists their first segments. */
const PAGES: RouteObject[] = [
  { index: true, lazy: () => import('../home/home-page.js') },
  { path: 'findings', lazy: () => import('../findings/findings-page.js') },
  { path: 'findings/remediations', lazy: () => import('../findings/remediations-page.js') },
  { path: 'findings/:id', lazy: () => import('../findings/finding-page.js') },
  { path: 'inventory', lazy: () => import('../findings/inventory-page.js') },
  { path: 'cases', lazy: () => import('../cases/cases-page.js') },
  { path: 'cases/lessons', lazy: () => import('../cases/prevention/lessons-page.js') },
  { path: 'cases/recurrences', lazy: () => import('../cases/prevention/recurrences-page.js') },
  { path: 'cases/:id', lazy: () => import('../cases/case-page.js') },
  { path: 'runs', lazy: () => import('../runs/runs-page.js') },
  { path: 'runs/:id', lazy: () => import('../runs/run-page.js') },
  { path: 'approvals', lazy: () => import('../runs/approvals-page.js') },
  { path: 'pull-requests', lazy: () => import('../fixes/pull-requests-page.js') },
  { path: 'batches', lazy: () => import('../fixes/batches-page.js') },
  { path: 'batches/:id', lazy: () => import('../fixes/batch-page.js') },
  { path: 'memories', lazy: () => import('../memories/memories-page.js') },
  { path: 'settings', lazy: () => import('../settings/repositories/repositories-page.js') },
  { path: 'settings/repositories/:id', lazy: () => import('../settings/repositories/repository-page.js') },
  { path: 'settings/defaults', lazy: () => import('../settings/repositories/defaults-page.js') },
  { path: 'settings/connections', lazy: () => import('../settings/connections/connections-page.js') },
  { path: 'settings/pull-requests', lazy: () => import('../settings/pull-requests-page.js') },
  { path: 'settings/policy', lazy: () => import('../settings/policy-page.js') },
  { path: 'settings/cases', lazy: () => import('../settings/cases/cases-page.js') },
  { path: 'settings/probes', lazy: () => import('../settings/cases/probes-page.js') },
  { path: 'settings/workflows', lazy: () => import('../settings/workflows/workflows-page.js') },
  { path: 'settings/runners', lazy: () => import('../actions/runners-page.js') },
  { path: 'settings/people', lazy: () => import('../settings/people/people-page.js') },
  { path: 'settings/tokens', lazy: () => import('../settings/people/tokens-page.js') },
  { path: 'settings/notifications', lazy: () => import('../settings/notifications/notifications-page.js') },
  { path: 'settings/audit', lazy: () => import('../settings/audit-page.js') },
  { path: 'settings/health', lazy: () => import('../settings/health-page.js') },
];

export const router = createBrowserRouter([
  {
    ErrorBoundary: Crashed,
    HydrateFallback: () => null,
    children: [
      { path: 'sign-in', loader: followLink, Component: SignInPage },
      {
        Component: Shell,
        children: [
          {
            ErrorBoundary: Crashed,
            HydrateFallback: () => null,
            children: [...PAGES, { path: '*', Component: NotFound }],
          },
        ],
      },
    ],
  },
]);
