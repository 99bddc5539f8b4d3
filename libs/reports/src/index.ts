export { activityOf } from './activity.js';
export { renderCheck } from './check.js';
export { renderHelpComment, renderRefusalComment, renderStatusComment } from './comments.js';
export { AUDIT_FORMATS } from './export/audit.js';
export type { ExportedBranch, ExportedFinding, ExportFormat } from './export/format.js';
export { EXPORT_FORMATS, type ExportFormatName, type ExportProgress, ExportWriter } from './export/writer.js';
export { renderCommitMessage, renderRevertMessage, renderRevisionMessage } from './commit-messages.js';
export { renderJson } from './json.js';
export { hasLessons, renderLessonPullRequest, withLessons } from './lessons.js';
export { renderRecurrenceComment } from './recurrences.js';
export { printable, shorten } from './printable.js';
export { addressOf, count } from './wording.js';
export {
  type PublicFinding,
  publicFindings,
  renderFindingsPage,
  renderNoticePage,
  PAGE_POLICY,
} from './pull-request/page.js';
export type { PullRequestFacts } from './pull-request/description.js';
export type { HistoryEntry } from './pull-request/history.js';
export { briefFor, type PullRequestLayout, renderPullRequest } from './pull-request/pull-request.js';
export { SAMPLE_KINDS, sampleFix } from './pull-request/sample.js';
export { renderReview } from './review.js';
export { renderSarif } from './sarif.js';
export { describeTicket, describeTicketNews, ticketMarkdown } from './ticket.js';
export { renderText } from './text.js';
export { renderReplacementComment, renderWithdrawalComment } from './comments.js';
export { afterRevision, withRevision } from './pull-request/revised.js';
