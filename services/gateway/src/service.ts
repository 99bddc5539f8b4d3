import {
  ApolloServerPluginCacheControlDisabled,
  ApolloServerPluginLandingPageDisabled,
} from '@apollo/server/plugin/disabled';
import { ApolloDriver, type ApolloDriverConfig } from '@nestjs/apollo';
import { type MiddlewareConsumer, Module, type NestModule } from '@nestjs/common';
import { APP_FILTER } from '@nestjs/core';
import { GraphQLModule } from '@nestjs/graphql';
import type { Response } from 'express';
import type { ServiceDefinition } from '#platform';
import { ActionResolver } from './actions/actions.js';
import { CaseActionResolver } from './actions/on-case.js';
import { RunnerDoor } from './actions/runner-door.js';
import { RunnerResolver } from './actions/runners.js';
import { ApprovalResolver, RunApprovalResolver } from './approvals.js';
import { AdvisoryResolver } from './advisories.js';
import { AuditResolver } from './audit.js';
import { Authenticate, callerOf } from './authenticate.js';
import { BacklogHistoryResolver } from './backlog-history.js';
import { BatchResolver } from './batches.js';
import { BudgetResolver } from './budget.js';
import { Callers } from './callers.js';
import { AlertmanagerDoor } from './cases/alertmanager.js';
import { CASE_RESOLVERS } from './cases/resolvers.js';
import { CommentTriggerResolver } from './comment-triggers.js';
import { assetServer, CONSOLE_PATHS, ConsolePages } from './console.js';
import { ConnectionTestResolver } from './connection-tests.js';
import { DiscoveryResolver } from './discovery.js';
import { CoverageResolver } from './coverage.js';
import { formatError, PassRefusalsOn } from './errors.js';
import { EventResolver } from './events.js';
import { ExportResolver } from './export/resolver.js';
import { FeedResolver } from './feeds.js';
import { FindingResolver } from './findings.js';
import { FiringResolver } from './firings.js';
import { FixRequestResolver, RemediationFixRequestResolver, RunFixRequestResolver } from './fix-requests.js';
import { FixStatisticsResolver } from './fix-statistics.js';
import { FixResolver } from './fixes.js';
import { Gauges } from './health/gauges.js';
import { RebuildResolver } from './health/rebuild.js';
import { HealthResolver } from './health/resolver.js';
import { VitalSigns } from './health/vital-signs.js';
import { InventoryResolver } from './inventory.js';
import { Admission } from './limits/admission.js';
import { MAX_QUERY_TOKENS } from './limits/cost.js';
import { limitOperations } from './limits/plugin.js';
import { AccessWatch } from './live/access-watch.js';
import { Feed } from './live/feed.js';
import { Sockets } from './live/sockets.js';
import { SubscriptionResolver } from './live/subscriptions.js';
import { BearerOnly, McpEndpoint } from './mcp/endpoint.js';
import { MemoryResolver } from './memories.js';
import { NotificationChannelResolver } from './notification-channels.js';
import { NotificationResolver } from './notifications.js';
import { OperationsResolver } from './operations.js';
import { OrganisationResolver } from './organisation.js';
import { Patches } from './patches.js';
import { PeopleResolver } from './people.js';
import { PermissionResolver } from './permissions.js';
import { PublicPages } from './public-pages.js';
import { LessonResolver } from './prevention/lessons.js';
import { RecurrenceResolver } from './prevention/recurrences.js';
import { ProbeResolver } from './recovery/probes.js';
import { TimelineResolver } from './recovery/timeline.js';
import { WindowResolver } from './recovery/windows.js';
import { RemediationResolver } from './remediations.js';
import { ReceiptResolver } from './receipts.js';
import { ReleaseResolver } from './releases.js';
import { RepositoryResolver } from './repositories.js';
import { RunResolver } from './runs.js';
import { Sessions, SessionsModule } from './session.js';
import { Cookies } from './sign-in/cookies.js';
import { IdentityProvider } from './sign-in/identity-provider.js';
import { SignInLinkResolver } from './sign-in/links.js';
import { SignInPages } from './sign-in/pages.js';
import { SettingsFileResolver } from './settings-file/resolver.js';
import { SnykResolver } from './snyk.js';
import { TemplatePreviewResolver } from './template-preview.js';
import { TokenResolver } from './tokens.js';
import { TicketResolver } from './tickets.js';
import { nameSpans } from './tracing.js';
import { TrackerResolver } from './trackers.js';
import { TurnResolver } from './transcripts.js';
import { withholdTokens } from './withhold-tokens.js';
import { WorkflowResolver } from './workflows.js';

export const RESOLVERS = [
  OrganisationResolver,
  PeopleResolver,
  PermissionResolver,
  TokenResolver,
  SignInLinkResolver,
  CommentTriggerResolver,
  RepositoryResolver,
  DiscoveryResolver,
  SettingsFileResolver,
  SnykResolver,
  RunResolver,
  FindingResolver,
  RemediationResolver,
  TrackerResolver,
  TicketResolver,
  CoverageResolver,
  ExportResolver,
  BacklogHistoryResolver,
  AuditResolver,
  ReleaseResolver,
  FixResolver,
  TurnResolver,
  TemplatePreviewResolver,
  RunnerResolver,
  ActionResolver,
  CaseActionResolver,
  MemoryResolver,
  WindowResolver,
  TimelineResolver,
  ProbeResolver,
  LessonResolver,
  RecurrenceResolver,
  NotificationChannelResolver,
  NotificationResolver,
  FeedResolver,
  AdvisoryResolver,
  InventoryResolver,
  OperationsResolver,
  HealthResolver,
  RebuildResolver,
  EventResolver,
  ConnectionTestResolver,
  FixStatisticsResolver,
  SubscriptionResolver,
  FixRequestResolver,
  RunFixRequestResolver,
  RemediationFixRequestResolver,
  BatchResolver,
  WorkflowResolver,
  FiringResolver,
  BudgetResolver,
  ...CASE_RESOLVERS,
  ApprovalResolver,
  RunApprovalResolver,
  ReceiptResolver,
];

@Module({
  imports: [
    SessionsModule,
    GraphQLModule.forRootAsync<ApolloDriverConfig>({
      driver: ApolloDriver,
      imports: [SessionsModule],
      inject: [Sessions],
      useFactory: (sessions: Sessions) => ({
        autoSchemaFile: true,
        sortSchema: true,
        graphiql: false,
        introspection: true,
        persistedQueries: false,
        includeStacktraceInErrorResponses: false,
        parseOptions: { maxTokens: MAX_QUERY_TOKENS },
        plugins: [
          ApolloServerPluginLandingPageDisabled(),
          // It would wrap the resolver of every field, only to find that nothing may be cached.
          ApolloServerPluginCacheControlDisabled(),
          nameSpans,
          limitOperations,
          withholdTokens,
        ],
        formatError,
        context: ({ res }: { res: Response }) => ({ session: sessions.open(callerOf(res)) }),
      }),
    }),
  ],
  controllers: [AlertmanagerDoor, ConsolePages, McpEndpoint, Patches, PublicPages, RunnerDoor, SignInPages],
  providers: [
    ...RESOLVERS,
    Callers,
    Admission,
    Cookies,
    IdentityProvider,
    Feed,
    AccessWatch,
    Sockets,
    VitalSigns,
    Gauges,
    { provide: APP_FILTER, useClass: PassRefusalsOn },
  ],
})
class GatewayModule implements NestModule {
  configure(middleware: MiddlewareConsumer): void {
    middleware.apply(Authenticate).forRoutes('graphql');
    middleware.apply(BearerOnly, Authenticate).forRoutes('mcp', 'alertmanager');
    middleware.apply(assetServer()).forRoutes('assets');
  }
}

export const gateway: ServiceDefinition = {
  name: 'gateway',
  module: GatewayModule,
  paths: [...CONSOLE_PATHS, '/graphql', '/mcp', '/alertmanager', '/auth/*', '/patch', '/fixes/*', '/runner/*'],
};
