import { CreateTables } from './0001-create-tables.js';
import { Organisation } from './0002-organisation.js';
import { Feeds } from './0003-feeds.js';
import { PublicPages } from './0004-public-pages.js';
import { Findings } from './0005-findings.js';
import { ExportOrder } from './0008-export-order.js';
import { CreateFixRequests } from './0006-create-fix-requests.js';
import { Tokens } from './0010-tokens.js';
import { Tickets } from './0012-tickets.js';
import { Notifications } from './0014-notifications.js';
import { History } from './0020-history.js';
import { RunFilters } from './0023-run-filters.js';
import { Windows } from './0047-windows.js';
import { Prevention } from './0048-prevention.js';
import { Cases } from './0030-cases.js';
import { CaseAttempts } from './0036-case-attempts.js';
import { VerifiedFixes } from './0027-verified-fixes.js';
import { Firings } from './0017-firings.js';
import { CodeOwners } from './0018-code-owners.js';
import { ApprovalKinds } from './0042-approval-kinds.js';
import { Actions } from './0055-actions.js';

/** In order. The names are stored in the database, so they never change. */
export const MIGRATIONS = [
  { name: '0001-create-tables', class: CreateTables },
  { name: '0002-organisation', class: Organisation },
  { name: '0003-feeds', class: Feeds },
  { name: '0004-public-pages', class: PublicPages },
  { name: '0005-findings', class: Findings },
  { name: '0008-export-order', class: ExportOrder },
  { name: '0006-create-fix-requests', class: CreateFixRequests },
  { name: '0010-tokens', class: Tokens },
  { name: '0012-tickets', class: Tickets },
  { name: '0014-notifications', class: Notifications },
  { name: '0020-history', class: History },
  { name: '0023-run-filters', class: RunFilters },
  { name: '0027-verified-fixes', class: VerifiedFixes },
  { name: '0017-firings', class: Firings },
  { name: '0018-code-owners', class: CodeOwners },
  { name: '0042-approval-kinds', class: ApprovalKinds },
  { name: '0047-windows', class: Windows },
  { name: '0048-prevention', class: Prevention },
  { name: '0030-cases', class: Cases },
  { name: '0036-case-attempts', class: CaseAttempts },
  { name: '0055-actions', class: Actions },
];
