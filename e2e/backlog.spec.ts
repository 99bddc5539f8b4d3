import { startClockedStack } from './fixtures/clocked-stack.js';
import { startDatabase } from './fixtures/database.js';
import { startIdentityProvider } from './fixtures/identity-provider.js';
import { startWorld } from './fixtures/world.js';
import { describeGithubDiscovery } from './suites/forges.js';
import { describeAuthority } from './suites/authority.js';
import { describeApiLimits } from './suites/api-limits.js';
import { describeLists } from './suites/lists.js';
import { describeSubscriptions } from './suites/subscriptions.js';
import { describeConsoleCases } from './suites/console-cases.js';
import { describeConsoleControls } from './suites/console-controls.js';
import { describeConsoleActions } from './suites/console-actions.js';
import { describeConsoleFixing } from './suites/console-fixing.js';
import { describeConsoleSettings } from './suites/console-settings.js';
import { describeConsoleShell } from './suites/console-shell.js';
import { describeContributors } from './suites/contributors.js';
import { describePeople } from './suites/people.js';
import { describeSignIn } from './suites/sign-in.js';
import { describeBacklog } from './suites/backlog.js';
import { describeReleases } from './suites/releases.js';
import { describeHistory } from './suites/history.js';
import { describeHolds } from './suites/holds.js';
import { describeCases } from './suites/cases.js';
import { describeMerging } from './suites/merging.js';
import { describeOwnPullRequests } from './suites/own-pull-requests.js';
import { describeFeeds } from './suites/feeds.js';
import { describeTriggersWithoutModel } from './suites/comment-triggers.js';
import { describeMcp } from './suites/mcp.js';
import { describeNotifications } from './suites/notifications.js';
import { describeOrganisation } from './suites/organisation.js';
import { describePullRequestText } from './suites/pull-request-text.js';
import { describeSettingsFile } from './suites/settings-file.js';
import { describeTerminal } from './suites/terminal.js';
import { describeTickets } from './suites/tickets.js';
import { describeTeamRouting } from './suites/teams.js';
import { describeWorkflows } from './suites/workflows.js';

let world, database, suture;

beforeAll(async () => {
  [world, database] = await Promise.all([startWorld(), startDatabase()]);
  world.database = database;
  world.provider = await startIdentityProvider();
  const env = { ...world.env, ...world.provider.env, SUTURE_DATABASE_URL: database.url, OTEL_TRACES_EXPORTER: 'none' };
  suture = await startClockedStack(world, env);
  world.github.sendWebhooksTo(`${world.url}/webhooks/github`);
}, 300_000);

// A repository that stayed on would be scanned again each time that a later test moves the clock.
afterEach(async () => {
  world.user.mirror.intercept = undefined;
  for (const repositoryId of world.connectedIds.splice(0)) await world.configure({ repositoryId, enabled: false });
  expect(world.github.violations).toEqual([]);
});

afterAll(async () => {
  await suture?.stop();
  world.provider.stop();
  await Promise.all([database.stop(), world.stop()]);
});

describeGithubDiscovery(() => world);
describeBacklog(() => world);
describeReleases(() => world);
describeOwnPullRequests(() => world);
describeHolds(() => world);
describeCases(() => world);
describeMerging(() => world);
describeTickets(() => world);
describeContributors(() => world);
describePeople(() => world);
describeSignIn(() => world);
describeAuthority(() => world);
describeMcp(() => world);
describeTerminal(() => world);
describeConsoleShell(() => world);
describeConsoleSettings(() => world);
describeConsoleFixing(() => world);
describeConsoleControls(() => world);
describeConsoleActions(() => world);
describeConsoleCases(() => world);
describeNotifications(() => world);
describeSubscriptions(() => world);
describeLists(() => world);
describeApiLimits(() => world);
describeWorkflows(() => world);
describeHistory(() => world);
describeSettingsFile(() => world);
describeTeamRouting(() => world);
describeFeeds(() => world);
describeOrganisation(() => world);
describeTriggersWithoutModel(() => world);
describePullRequestText(() => world);
