import type { RunRequest } from '#events';
import { BRIEF_TARGET, hasNoFinding } from './brief.js';
import { excluderOf } from './excluded-paths.js';
import { type ContainerFinding, type Finding, isSourceFinding, SEVERITIES } from './finding.js';
import { deriveId } from './ids.js';
import { branchIdOf, remediationIdOf } from './remediation.js';
import { REVISION_TARGET } from './revision.js';

/** Scanners that charge for each test, however many files it covers. */
const METERED = ['Snyk'];
/** Files with known fixes share this many targets, so that thousands of them do not take thousands of rescans. */
const EDIT_TARGETS = 16;
const AGENT_TARGET = '/agent/';
const MAX_AGENT_TARGETS = 100;

/** The rule that keeps a finding from being attempted. For a dependency, the scan has said already. */
export function obstacleTo(finding: Finding, request: RunRequest): string | null {
  if (finding.obstacle !== null || finding.kind === 'dependency') return finding.obstacle;
  if (finding.kind === 'container') return obstacleToImage(finding, request);
  if (finding.edits.length > 0) return null;
  if (!finding.guidance) return 'The scanner gives no fix hint for it.';
  return request.model
    ? null
    : 'No codemod covers it, and no model is configured. Set SUTURE_MODEL to have an agent fix it.';
}

/** The request narrows what a run attempts, never what it reports. */
export function findingsToAttempt(request: RunRequest, findings: readonly Finding[]): Finding[] {
  if (hasNoFinding(request)) return [];
  const [asked, spared] = [new Set(request.findingIds), new Set(request.sparedFindingIds)];
  const remediations = new Set(request.remediationIds);
  const branchId = branchIdOf(request.repositoryId, request.branch);
  const inScope = findings.filter((it) => remediations.size === 0 || remediations.has(remediationIdOf(branchId, it)));
  const excluder = excluderOf(request.excludedPaths);
  return inScope.filter(
    ({ id, file, kind, obstacle, ignored }) =>
      (asked.size === 0 || asked.has(id)) &&
      !spared.has(id) &&
      !excluder(file) &&
      ignored === undefined &&
      // A package that has no fix may still leave with an upgrade of its parent.
      (obstacle === null || kind === 'dependency'),
  );
}

/** Findings with one target are attempted, and so rescanned, together. No file's path starts with a slash. */
export function targetOf(finding: Finding): string {
  if (!isSourceFinding(finding)) return finding.file;
  const metered = finding.scanners?.find((name) => METERED.includes(name));
  if (metered) return `/${metered}/${finding.kind}`;
  // The agent's findings go line by line, so that one which it cannot fix costs the others nothing.
  if (finding.edits.length === 0) return `${AGENT_TARGET}${finding.file}:${finding.line}`;
  return `/edits/${Number.parseInt(deriveId('target', finding.file).slice(0, 8), 16) % EDIT_TARGETS}`;
}

export function nameOfTarget(target: string): string {
  if (target === BRIEF_TARGET) return "the case's brief";
  if (target === REVISION_TARGET) return "a comment's request";
  if (target.startsWith(AGENT_TARGET)) return target.slice(AGENT_TARGET.length);
  const [, scanner, kind] = /^\/(\w+)\/(\w+)$/.exec(target) ?? [];
  if (scanner === 'edits') return 'files with known fixes';
  return scanner ? `${scanner}'s ${kind} findings` : target;
}

/** The agent's come worst first. Those past the limit are left for another run. */
export function targetsOf(request: RunRequest, findings: readonly Finding[]): string[] {
  const attempted = findingsToAttempt(request, findings);
  if (request.revision) return attempted.length > 0 ? [REVISION_TARGET] : [];
  if (request.briefBlob) return attempted.length > 0 || hasNoFinding(request) ? [BRIEF_TARGET] : [];
  const worstFirst = attempted.toSorted((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  const known = new Set(attempted.map(targetOf).filter((target) => !target.startsWith(AGENT_TARGET)));
  const forAgent = new Set(worstFirst.map(targetOf)).difference(known);
  return [...known, ...forAgent.values().take(MAX_AGENT_TARGETS)];
}

/** The flagged file, and those on its data flow that the pull request changed. A Semgrep fix stays in its file. */
export function filesInScopeOf(finding: Finding, changed: { has(file: string): boolean } | undefined): string[] {
  const flow = isSourceFinding(finding) && finding.scanners?.[0] !== 'Semgrep' ? finding.flow : [];
  return [...new Set([finding.file, ...flow.map(({ file }) => file).filter((file) => changed?.has(file))])];
}

function obstacleToImage({ image, fixedImage }: ContainerFinding, { allowMajor }: RunRequest): string | null {
  if (fixedImage === null) return 'The scanner names no base image that clears it.';
  if (allowMajor || releaseLineOf(image) === releaseLineOf(fixedImage)) return null;
  return `Moving from ${image} to ${fixedImage} is an upgrade across a major version, which only \`suture fix --allow-major\` makes.`;
}

/** The image's name and major version, or its minor below 1.0. A tag that is no number stands for itself. */
export function releaseLineOf(image: string): string {
  const [, name, tag = 'latest'] = /^(.*?)(?::([\w.-]+))?(?:@.*)?$/s.exec(image) ?? [];
  return `${name?.replace(/^(docker\.io\/)?(library\/)?/, '')}:${/^v?(0\.\d+|\d+|[^-]*)/.exec(tag)?.[1]}`;
}
