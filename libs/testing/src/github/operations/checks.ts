import { runJson, statusJson } from '../ci.js';
import type { Reply } from '../holds.js';
import type { Annotation, Check } from '../repository.js';
import { appJson, checkJson, timeJson } from '../resources.js';
import { type Call, failure, NOT_FOUND, onRepository, page } from './operation.js';

const STARTED_AT_MS = Date.now();
const MAX_TITLE_LENGTH = 255;
const MAX_MESSAGE_BYTES = 64 * 1024;

interface Body {
  readonly name: string;
  readonly head_sha: string;
  readonly external_id?: string;
  readonly status?: string;
  readonly conclusion?: string;
  readonly output?: {
    readonly title?: string;
    readonly summary: string;
    readonly annotations?: readonly {
      readonly path: string;
      readonly start_line: number;
      readonly end_line: number;
      readonly annotation_level: string;
      readonly title?: string;
      readonly message: string;
    }[];
  };
}

const BAD_ANNOTATION = failure(422, 'Validation Failed: an annotation is invalid');

export const CHECK_OPERATIONS = {
  'checks/list-for-ref': onRepository('checks', (repository, call) => {
    const { ref, check_name: name, filter = 'latest' } = call.parameters;
    const all = repository.checks.filter((check) => check.commit === ref && (name ?? check.name) === check.name);
    const checks = filter === 'all' ? all : [...new Map(all.map((check) => [check.name, check])).values()];
    const others = repository.ci.runs.filter(({ suite }) => suite.commit === ref && !call.parameters.app_id);
    return pageWithin(call, 'check_runs', [...checks.map(checkJson), ...others.map(runJson)].toReversed());
  }),

  'checks/list-suites-for-ref': onRepository('checks', ({ ci }, call) => {
    const suites = ci.suites.filter(({ commit }) => commit === call.parameters.ref);
    // GitHub queues one for the App on every commit.
    const own = {
      app: appJson,
      status: 'queued',
      conclusion: null,
      created_at: timeJson(STARTED_AT_MS),
    };
    return pageWithin(call, 'check_suites', [own, ...suites.map((suite) => ci.suiteJson(suite))]);
  }),

  'repos/get-combined-status-for-ref': onRepository('statuses', ({ ci }, call) => {
    const statuses = ci.statuses.filter(({ commit }) => commit === call.parameters.ref);
    return pageWithin(call, 'statuses', [...new Map(statuses.map((it) => [it.context, statusJson(it)])).values()]);
  }),

  'checks/create': onRepository<Body>('checks', async (repository, { body }) => {
    if (!(await repository.objects.has(body.head_sha))) {
      return failure(422, `No commit found for SHA: ${body.head_sha}`);
    }
    const check = {
      id: repository.host.nextId(),
      name: body.name,
      commit: body.head_sha,
      externalId: body.external_id ?? '',
      status: 'queued',
      conclusion: null,
      title: null,
      summary: null,
      annotations: [],
    };
    if (!update(check, body)) return BAD_ANNOTATION;
    repository.checks.push(check);
    return { status: 201, body: checkJson(check) };
  }),

  'checks/update': onRepository<Body>('checks', ({ checks }, { parameters, body }) => {
    const check = checks.find(({ id }) => id === Number(parameters.check_run_id));
    if (!check) return NOT_FOUND;
    return update(check, body) ? { status: 200, body: checkJson(check) } : BAD_ANNOTATION;
  }),
};

function pageWithin(call: Call<unknown>, name: string, items: readonly object[]): Reply {
  const reply = page(call, items, (item) => item);
  return { ...reply, body: { total_count: items.length, [name]: reply.body } };
}

function update(check: Check, { status, conclusion, output }: Body): boolean {
  const added = (output?.annotations ?? []).map((annotation) => ({
    file: annotation.path,
    line: annotation.start_line,
    endLine: annotation.end_line,
    level: annotation.annotation_level,
    title: annotation.title ?? '',
    message: annotation.message,
  }));
  if (!added.every(isValid)) return false;
  check.status = conclusion ? 'completed' : (status ?? check.status);
  check.conclusion = conclusion ?? check.conclusion;
  check.title = output?.title ?? check.title;
  check.summary = output?.summary ?? check.summary;
  check.annotations.push(...added);
  return true;
}

function isValid({ file, line, endLine, title, message }: Annotation): boolean {
  const fits = title.length <= MAX_TITLE_LENGTH && Buffer.byteLength(message) <= MAX_MESSAGE_BYTES;
  return fits && file !== '' && message.trim() !== '' && line <= endLine;
}
