import type { Annotation } from '#domain';
import type { CompletedCheck } from '../forge.js';
import { CHECK_NAME } from '../own-check.js';
import { type Api, type Identity, PAGE_SIZE } from './session.js';

const ANNOTATIONS_PER_REQUEST = 50;
const MAX_ANNOTATIONS = 1000;
const MAX_TITLE_LENGTH = 255;
/** GitHub takes 64 KB, and a character can need four bytes. */
const MAX_MESSAGE_LENGTH = 16_000;
const GRAVEST_FIRST = ['failure', 'warning', 'notice'] as const;

/** An update appends its annotations, so a retry goes on from as many as GitHub already has. */
export async function writeCheck(api: Api, app: Identity, check: CompletedCheck, isRetry: boolean): Promise<string> {
  const { octokit, repository } = api;
  const { externalId, commit, conclusion, title, summary } = check;
  const annotations = GRAVEST_FIRST.flatMap((grade) => check.annotations.filter(({ level }) => level === grade))
    .slice(0, MAX_ANNOTATIONS)
    .map(annotationJson);
  const outputFrom = (start: number): { title: string; summary: string; annotations: typeof annotations } => ({
    title,
    summary,
    annotations: annotations.slice(start, start + ANNOTATIONS_PER_REQUEST),
  });

  let written = isRetry ? await findCheck(api, app, check) : undefined;
  if (!written) {
    const { data } = await octokit.rest.checks.create({
      ...repository,
      name: CHECK_NAME,
      head_sha: commit,
      external_id: externalId,
      status: 'completed',
      conclusion,
      output: outputFrom(0),
    });
    written = { id: Number(data.id), annotations: ANNOTATIONS_PER_REQUEST };
  }
  for (let start = written.annotations; start < annotations.length; start += ANNOTATIONS_PER_REQUEST) {
    await octokit.rest.checks.update({ ...repository, check_run_id: written.id, output: outputFrom(start) });
  }
  return String(written.id);
}

async function findCheck(
  { octokit, repository }: Api,
  { appId }: Identity,
  { commit, externalId }: CompletedCheck,
): Promise<{ id: number; annotations: number } | undefined> {
  const checks = await octokit.paginate(octokit.rest.checks.listForRef, {
    ...repository,
    ref: commit,
    app_id: appId,
    check_name: CHECK_NAME,
    // By default a later run's check on the same commit would hide this one.
    filter: 'all',
    per_page: PAGE_SIZE,
  });
  const found = checks.find((check) => check.external_id === externalId);
  return found && { id: Number(found.id), annotations: found.output.annotations_count };
}

interface AnnotationJson {
  readonly path: string;
  readonly start_line: number;
  readonly end_line: number;
  readonly annotation_level: Annotation['level'];
  readonly title: string;
  readonly message: string;
}

function annotationJson({ file, line, endLine, level, title, message }: Annotation): AnnotationJson {
  return {
    path: file,
    start_line: line,
    end_line: endLine,
    annotation_level: level,
    title: title.slice(0, MAX_TITLE_LENGTH).toWellFormed(),
    // GitHub rejects the whole request for one blank message.
    message: (message.trim() || title).slice(0, MAX_MESSAGE_LENGTH).toWellFormed(),
  };
}
