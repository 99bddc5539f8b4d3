import { MANDATORY_CHECKS } from '#domain';
import {
  ActionFinishedSchema,
  ActionProposedSchema,
  ActionStartedSchema,
  ApprovalGrantedSchema,
  ApprovalRequestedSchema,
  CheckStatus,
  type DescMessage,
  FixPublishedSchema,
  isMessage,
  MergeCompletedSchema,
  MessageParkedSchema,
  type MessageShape,
  RunAdmittedSchema,
  RunEndedSchema,
  RunStartedSchema,
  SutureAskedSchema,
  VerdictReachedSchema,
} from '#events';
import type { StoredEvent } from '#log';
import type { Evidence } from './evidence.js';

function all<Type extends DescMessage>({ events }: Evidence, type: Type): StoredEvent<MessageShape<Type>>[] {
  return events.filter((stored): stored is StoredEvent<MessageShape<Type>> => isMessage(stored.event, type));
}

function repeated<T>(values: readonly T[]): T[] {
  return [...new Set(values.filter((value, index) => values.indexOf(value) !== index))];
}

/** Each gives what is wrong. A story has a repository of its own, and asks for one fix in it. */
export const PROMISES = {
  *'no acknowledged delivery is lost'(evidence) {
    const { acknowledged, storedDeliveries, repositories } = evidence;
    for (const { id, event } of acknowledged)
      if (!storedDeliveries.has(id)) yield `${event} ${id} is not in the stream.`;
    const commented = acknowledged.flatMap(({ body }) => {
      const { comment, repository } = JSON.parse(body) as {
        comment?: { body: string };
        repository?: { full_name: string };
      };
      return comment?.body === '@suture' ? [repository?.full_name] : [];
    });
    const asked = all(evidence, SutureAskedSchema);
    for (const { id, name } of repositories) {
      const sent = commented.filter((it) => it === name).length;
      const logged = asked.filter(({ event }) => event.repositoryId === id).length;
      if (sent !== logged) yield `Suture was asked ${sent} times in ${name}, and the log has ${logged}.`;
    }
  },

  *'no duplicate commit'({ repositories }) {
    for (const { name, commits } of repositories)
      if (commits.length > 1) yield `${name} has ${commits.length} commits of Suture's.`;
  },

  *'no duplicate pull request'({ repositories }) {
    for (const { name, pullRequests } of repositories)
      if (pullRequests.filter(({ isSutures }) => isSutures).length > 1) yield `${name} has more than one.`;
  },

  *'no duplicate merge'(evidence) {
    const recorded = all(evidence, MergeCompletedSchema).map(({ event }) => event.commit);
    for (const commit of repeated(recorded)) yield `The log has the merge ${commit} twice.`;
    for (const { name, merges } of evidence.repositories) {
      if (merges.length > 1) yield `${name} has ${merges.length} merges.`;
      for (const commit of merges)
        if (!recorded.includes(commit)) yield `The log lacks the merge ${commit} of ${name}.`;
    }
  },

  *'no duplicate action'(evidence) {
    for (const word of repeated(evidence.notes)) yield `The action that notes ${word} ran more than once.`;
    for (const id of repeated(all(evidence, ActionStartedSchema).map(({ aggregateId }) => aggregateId)))
      yield `The action ${id} was started more than once.`;
    const succeeded = new Set(
      all(evidence, ActionFinishedSchema).flatMap(({ aggregateId, event }) =>
        event.exitCode === 0 ? aggregateId : [],
      ),
    );
    for (const { aggregateId, event } of all(evidence, ActionProposedSchema))
      if (succeeded.has(aggregateId) && !evidence.notes.includes(event.values['word'] ?? ''))
        yield `The action ${aggregateId} succeeded without running.`;
  },

  *'no lasting duplicate comment or check'({ repositories }) {
    for (const { name, pullRequests, checks } of repositories) {
      for (const { number, comments } of pullRequests)
        for (const marker of repeated(comments.map((body) => /<!-- suture:\S+ -->/.exec(body)?.[0] ?? body)))
          yield `${name}#${number} has ${marker.slice(0, 80)} more than once.`;
      for (const check of repeated(checks)) yield `${name} has the check ${check} more than once.`;
    }
  },

  *'nothing is published unverified or unapproved'(evidence) {
    const required = new Map(
      all(evidence, RunStartedSchema).map(({ runId, event }) => [runId, event.request?.requiredChecks ?? []]),
    );
    const passed = all(evidence, VerdictReachedSchema).filter(({ runId, event }) =>
      [...MANDATORY_CHECKS, ...(required.get(runId) ?? [])].every((name) =>
        event.checks.some((check) => check.name === name && check.status === CheckStatus.PASS),
      ),
    );
    const granted = all(evidence, ApprovalGrantedSchema);
    const isApproved = (digest?: string): boolean => granted.some(({ event }) => event.digest === digest);
    const held = new Set(all(evidence, ApprovalRequestedSchema).map(({ runId }) => runId));
    const published = new Map(
      all(evidence, FixPublishedSchema).map((stored) => [stored.event.commit, stored.sequence]),
    );
    for (const { name, commits, pullRequests } of evidence.repositories) {
      for (const { id, runId, digest } of commits) {
        const verdict = passed.find((it) => it.runId === runId && it.event.digest === digest);
        if (!verdict) yield `No verdict passes ${id} of ${name}.`;
        else if ((published.get(id) ?? 0) < verdict.sequence)
          yield `The log has no publication of ${id} of ${name} after its verdict.`;
        if (held.has(runId) && !isApproved(digest)) yield `${id} of ${name} was held, and never approved.`;
      }
      for (const { number, mergedHead } of pullRequests)
        if (mergedHead && !isApproved(commits.find(({ id }) => id === mergedHead)?.digest))
          yield `${name}#${number} was merged unapproved.`;
    }
    const approvedWords = all(evidence, ActionProposedSchema)
      .filter(({ aggregateId }) => granted.some(({ event }) => event.targetId === aggregateId))
      .map(({ event }) => event.values['word']);
    for (const word of evidence.notes)
      if (!approvedWords.includes(word)) yield `The action that notes ${word} ran unapproved.`;
  },

  *'every run ends'(evidence) {
    const ended = all(evidence, RunEndedSchema).map(({ aggregateId }) => aggregateId);
    const begun = [...all(evidence, RunAdmittedSchema), ...all(evidence, RunStartedSchema)].map(
      ({ event }) => event.request?.runId ?? '',
    );
    for (const id of new Set(begun).difference(new Set(ended))) yield `The run ${id} has not ended.`;
    for (const id of repeated(ended)) yield `The run ${id} ended twice.`;
  },

  *'no message is parked'(evidence) {
    for (const { event } of all(evidence, MessageParkedSchema))
      yield `${event.service} parked ${event.subject}: ${event.error}`;
  },

  *'the read models equal a rebuild'({ tables, rebuilt }) {
    for (const name of new Set([...tables.keys(), ...rebuilt.keys()])) {
      const [live = [], fresh = []] = [tables.get(name), rebuilt.get(name)];
      const differing = [...new Set(live).symmetricDifference(new Set(fresh))].toSorted();
      if (differing.length > 0 || live.length !== fresh.length)
        yield `${name} has ${live.length} rows, and ${fresh.length} when rebuilt. They differ in:\n${differing.slice(0, 2).join('\n')}`;
    }
  },
} satisfies Record<string, (evidence: Evidence) => Iterable<string>>;

export type Promised = keyof typeof PROMISES;

export function check(evidence: Evidence): Map<Promised, string[]> {
  return new Map(Object.entries(PROMISES).map(([name, faultsIn]) => [name as Promised, [...faultsIn(evidence)]]));
}

export function tally(evidence: Evidence): Record<string, number> {
  return {
    deliveries: evidence.acknowledged.length,
    events: evidence.events.length,
    runs: all(evidence, RunEndedSchema).length,
    approvals: all(evidence, ApprovalGrantedSchema).length,
    commits: evidence.repositories.flatMap(({ commits }) => commits).length,
    merges: evidence.repositories.flatMap(({ merges }) => merges).length,
    actions: evidence.notes.length,
    rows: [...evidence.tables.values()].flat().length,
  };
}
