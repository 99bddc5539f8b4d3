import type { DescMessage } from '@bufbuild/protobuf';
import { file_suture_action_v1_action } from './generated/suture/action/v1/action_pb.js';
import { file_suture_runner_v1_runner } from './generated/suture/runner/v1/runner_pb.js';
import { file_suture_suggestion_v1_suggestion } from './generated/suture/suggestion/v1/suggestion_pb.js';
import { file_suture_advisory_v1_advisory } from './generated/suture/advisory/v1/advisory_pb.js';
import { file_suture_branch_head_v1_branch_head } from './generated/suture/branch_head/v1/branch_head_pb.js';
import { file_suture_approval_v1_approval } from './generated/suture/approval/v1/approval_pb.js';
import { file_suture_batch_v1_batch } from './generated/suture/batch/v1/batch_pb.js';
import { file_suture_workflows_v1_workflows } from './generated/suture/workflows/v1/workflows_pb.js';
import { file_suture_intake_v1_intake } from './generated/suture/intake/v1/intake_pb.js';
import { file_suture_firing_v1_firing } from './generated/suture/firing/v1/firing_pb.js';
import { file_suture_budget_v1_budget } from './generated/suture/budget/v1/budget_pb.js';
import { file_suture_fix_queue_v1_fix_queue } from './generated/suture/fix_queue/v1/fix_queue_pb.js';
import { file_suture_own_pull_request_v1_own_pull_request } from './generated/suture/own_pull_request/v1/own_pull_request_pb.js';
import { file_suture_branch_v1_branch } from './generated/suture/branch/v1/branch_pb.js';
import { file_suture_brief_v1_brief } from './generated/suture/brief/v1/brief_pb.js';
import { file_suture_case_desk_v1_case_desk } from './generated/suture/case_desk/v1/case_desk_pb.js';
import { file_suture_case_policy_v1_case_policy } from './generated/suture/case_policy/v1/case_policy_pb.js';
import { file_suture_case_v1_case } from './generated/suture/case/v1/case_pb.js';
import { file_suture_connection_v1_connection } from './generated/suture/connection/v1/connection_pb.js';
import { file_suture_feed_v1_feed } from './generated/suture/feed/v1/feed_pb.js';
import { file_suture_fix_v1_fix } from './generated/suture/fix/v1/fix_pb.js';
import { file_suture_forge_deployment_v1_forge_deployment } from './generated/suture/forge_deployment/v1/forge_deployment_pb.js';
import { file_suture_inbox_v1_inbox } from './generated/suture/inbox/v1/inbox_pb.js';
import { file_suture_lane_v1_lane } from './generated/suture/lane/v1/lane_pb.js';
import { file_suture_log_v1_log } from './generated/suture/log/v1/log_pb.js';
import { file_suture_memory_v1_memory } from './generated/suture/memory/v1/memory_pb.js';
import { file_suture_merge_v1_merge } from './generated/suture/merge/v1/merge_pb.js';
import { file_suture_meter_v1_meter } from './generated/suture/meter/v1/meter_pb.js';
import { file_suture_channels_v1_channels } from './generated/suture/channels/v1/channels_pb.js';
import { file_suture_outbox_v1_outbox } from './generated/suture/outbox/v1/outbox_pb.js';
import { file_suture_notification_v1_notification } from './generated/suture/notification/v1/notification_pb.js';
import { file_suture_window_v1_window } from './generated/suture/window/v1/window_pb.js';
import { file_suture_probes_v1_probes } from './generated/suture/probes/v1/probes_pb.js';
import { file_suture_probe_hour_v1_probe_hour } from './generated/suture/probe_hour/v1/probe_hour_pb.js';
import { file_suture_rollout_v1_rollout } from './generated/suture/rollout/v1/rollout_pb.js';
import { file_suture_guards_v1_guards } from './generated/suture/guards/v1/guards_pb.js';
import { file_suture_guard_watch_v1_guard_watch } from './generated/suture/guard_watch/v1/guard_watch_pb.js';
import { file_suture_recurrence_v1_recurrence } from './generated/suture/recurrence/v1/recurrence_pb.js';
import { file_suture_lesson_v1_lesson } from './generated/suture/lesson/v1/lesson_pb.js';
import { file_suture_lesson_proposal_v1_lesson_proposal } from './generated/suture/lesson_proposal/v1/lesson_proposal_pb.js';
import { file_suture_notice_v1_notice } from './generated/suture/notice/v1/notice_pb.js';
import { file_suture_reconciliation_v1_reconciliation } from './generated/suture/reconciliation/v1/reconciliation_pb.js';
import { file_suture_organisation_v1_organisation } from './generated/suture/organisation/v1/organisation_pb.js';
import { file_suture_people_v1_people } from './generated/suture/people/v1/people_pb.js';
import { file_suture_token_v1_token } from './generated/suture/token/v1/token_pb.js';
import { file_suture_publication_v1_publication } from './generated/suture/publication/v1/publication_pb.js';
import { file_suture_pull_request_v1_pull_request } from './generated/suture/pull_request/v1/pull_request_pb.js';
import { file_suture_release_watch_v1_release_watch } from './generated/suture/release_watch/v1/release_watch_pb.js';
import { file_suture_repository_v1_repository } from './generated/suture/repository/v1/repository_pb.js';
import { file_suture_run_v1_run } from './generated/suture/run/v1/run_pb.js';
import { file_suture_scan_v1_scan } from './generated/suture/scan/v1/scan_pb.js';
import { file_suture_ticket_v1_ticket } from './generated/suture/ticket/v1/ticket_pb.js';
import { file_suture_trackers_v1_trackers } from './generated/suture/trackers/v1/trackers_pb.js';
import { file_suture_tracking_v1_tracking } from './generated/suture/tracking/v1/tracking_pb.js';
import { file_suture_verdict_v1_verdict } from './generated/suture/verdict/v1/verdict_pb.js';

/** Every event's schema, by its full name, in the order of a run. */
export const eventSchemas: ReadonlyMap<string, DescMessage> = new Map(
  [
    file_suture_organisation_v1_organisation,
    file_suture_reconciliation_v1_reconciliation,
    file_suture_people_v1_people,
    file_suture_token_v1_token,
    file_suture_repository_v1_repository,
    file_suture_connection_v1_connection,
    file_suture_branch_head_v1_branch_head,
    file_suture_pull_request_v1_pull_request,
    file_suture_lane_v1_lane,
    file_suture_workflows_v1_workflows,
    file_suture_intake_v1_intake,
    file_suture_firing_v1_firing,
    file_suture_budget_v1_budget,
    file_suture_batch_v1_batch,
    file_suture_case_desk_v1_case_desk,
    file_suture_case_policy_v1_case_policy,
    file_suture_case_v1_case,
    file_suture_fix_queue_v1_fix_queue,
    file_suture_run_v1_run,
    file_suture_feed_v1_feed,
    file_suture_advisory_v1_advisory,
    file_suture_scan_v1_scan,
    file_suture_tracking_v1_tracking,
    file_suture_branch_v1_branch,
    file_suture_trackers_v1_trackers,
    file_suture_ticket_v1_ticket,
    file_suture_brief_v1_brief,
    file_suture_fix_v1_fix,
    file_suture_meter_v1_meter,
    file_suture_memory_v1_memory,
    file_suture_verdict_v1_verdict,
    file_suture_approval_v1_approval,
    file_suture_publication_v1_publication,
    file_suture_own_pull_request_v1_own_pull_request,
    file_suture_merge_v1_merge,
    file_suture_forge_deployment_v1_forge_deployment,
    file_suture_notice_v1_notice,
    file_suture_window_v1_window,
    file_suture_probes_v1_probes,
    file_suture_probe_hour_v1_probe_hour,
    file_suture_rollout_v1_rollout,
    file_suture_guards_v1_guards,
    file_suture_guard_watch_v1_guard_watch,
    file_suture_recurrence_v1_recurrence,
    file_suture_lesson_v1_lesson,
    file_suture_lesson_proposal_v1_lesson_proposal,
    file_suture_runner_v1_runner,
    file_suture_suggestion_v1_suggestion,
    file_suture_action_v1_action,
    file_suture_channels_v1_channels,
    file_suture_outbox_v1_outbox,
    file_suture_notification_v1_notification,
    file_suture_release_watch_v1_release_watch,
    file_suture_inbox_v1_inbox,
    file_suture_log_v1_log,
  ].flatMap((file) => file.messages.map((schema) => [schema.typeName, schema] as const)),
);

/** Protobuf makes every embedded message optional; Suture's writers always set them. */
export function present<T>(value: T | undefined): T {
  if (value === undefined) throw new Error('An event lacks a field that its writer always sets.');
  return value;
}
