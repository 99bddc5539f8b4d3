import { create, type FiringStepEnded, RequesterSchema } from '#events';
import { TICKET_PENDING } from './backlog-tickets.js';
import { type Channel, coversRepository } from './channels.js';
import type { Refusal } from './decider.js';
import { stepEnded, type Undone } from './firing.js';
import type { BatchAsk, Selected } from './fix-queue.js';
import type { FindingGroup } from './workflow-match.js';
import type { Workflow } from './workflows.js';

const MAX_TICKETS_A_FIRING = 2000;
/** The most that one command may name. */
const MAX_FINDINGS_A_TICKET = 1000;

export interface PlannedTicket {
  readonly repositoryId: string;
  readonly branch: string;
  readonly findingIds: string[];
}

export interface WorkflowPreview {
  readonly findingCount: number;
  readonly repositoryCount: number;
  /** Those of the most urgent groups. */
  readonly findingIds: readonly string[];
  readonly steps: readonly FiringStepEnded[];
  /** Whether each fix would wait for approval. */
  readonly held: boolean;
}

export const TURNED_OFF: Undone = { code: 'WORKFLOW_OFF', reason: 'The workflow was turned off or deleted meanwhile.' };

export function planTickets(groups: readonly FindingGroup[]): { planned: PlannedTicket[]; undone: Undone[] } {
  const all = groups.flatMap(({ repositoryId, branch, unlinkedIds }) =>
    Array.from({ length: Math.ceil(unlinkedIds.length / MAX_FINDINGS_A_TICKET) }, (_none, at) => ({
      repositoryId,
      branch,
      findingIds: unlinkedIds.slice(at * MAX_FINDINGS_A_TICKET, (at + 1) * MAX_FINDINGS_A_TICKET),
    })),
  );
  const linked = { code: 'ALREADY_LINKED', reason: 'Its findings have a ticket already.' };
  const reason = `One firing makes the ${MAX_TICKETS_A_FIRING.toLocaleString('en')} most urgent tickets, and no more.`;
  return {
    planned: all.slice(0, MAX_TICKETS_A_FIRING),
    undone: [
      ...groups.filter(({ unlinkedIds }) => unlinkedIds.length === 0).map(() => linked),
      ...all.slice(MAX_TICKETS_A_FIRING).map(() => ({ code: 'TOO_MANY', reason })),
    ],
  };
}

/** One entry for each branch, so that a queue plans them together and a command fits a message. */
export function byBranch(parts: readonly Selected[]): (Selected & { remediationIds: string[] })[] {
  const merged = new Map<string, Selected & { remediationIds: string[] }>();
  for (const { repositoryId, branch, remediationIds } of parts) {
    const entry = merged.get(repositoryId + branch) ?? { repositoryId, branch, remediationIds: [] as string[] };
    entry.remediationIds.push(...remediationIds);
    merged.set(repositoryId + branch, entry);
  }
  return [...merged.values()];
}

export function fixAskOf({ name, separately, fix }: Workflow, groups: readonly FindingGroup[]): BatchAsk {
  const requester = create(RequesterSchema, { kind: 'service', name: `workflow ${name}` });
  return { selection: byBranch(groups), separately, requester, hold: fix?.hold };
}

/** Someone else's ticket serves as well, and one that is pending is still to come. */
export function undoneBy({ code, message }: Pick<Refusal, 'code' | 'message'>): Undone {
  return { code, reason: message, failed: !['ALREADY_LINKED', 'ALREADY_REQUESTED', TICKET_PENDING].includes(code) };
}

export function notifyStep(
  { notify }: Workflow,
  groups: readonly FindingGroup[],
  channels: Readonly<Record<string, Channel>>,
): FiringStepEnded {
  const undone: Undone[] = [];
  const channelIds = (notify?.channelIds ?? []).filter((id) => {
    const objection = objectionToChannel(channels[id], groups);
    if (objection) undone.push(objection);
    return !objection;
  });
  return { ...stepEnded('notify', channelIds.length, undone), channelIds };
}

function objectionToChannel(channel: Channel | undefined, groups: readonly FindingGroup[]): Undone | undefined {
  if (!channel) return { code: 'NOT_FOUND', reason: 'The channel has been deleted.', failed: true };
  if (channel.pause) return { code: 'CHANNEL_PAUSED', reason: `The channel ${channel.name} is paused.` };
  return groups.some(({ repositoryId }) => coversRepository(channel, repositoryId))
    ? undefined
    : { code: 'OTHER_REPOSITORIES', reason: `The channel ${channel.name} is for none of these repositories.` };
}
