import { deriveId } from './ids.js';

/** Worst first. */
export const SEVERITIES = ['critical', 'high', 'medium', 'low', 'unknown'] as const;
export type Severity = (typeof SEVERITIES)[number];

export function severityNamed(word: string | undefined): Severity {
  return SEVERITIES.find((severity) => severity === word) ?? 'unknown';
}

export const FINDING_KINDS = ['dependency', 'code', 'infrastructure', 'container'] as const;
export type FindingKind = (typeof FINDING_KINDS)[number];

export interface PackageVersion {
  /** As OSV spells it: `npm`, `PyPI`. */
  readonly ecosystem: string;
  readonly name: string;
  readonly version: string;
}

/** Replaces `text.slice(start, end)` of the file as it was scanned. */
export interface Edit {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

interface Problem {
  readonly id: string;
  /** The id of the advisory or rule. Its other ids are the aliases. */
  readonly rule: string;
  readonly aliases: readonly string[];
  readonly title: string;
  readonly severity: Severity;
  readonly file: string;
  /** Counts from 1. */
  readonly line: number;
  /** The scanner's advice on how to fix it. */
  readonly guidance?: string;
  /** Where the advisory or rule is described. Empty for an advisory that has no page, at OSV or elsewhere. */
  readonly url?: string;
  /** Why no fix can be expected, as far as the scan alone can tell. */
  readonly obstacle: string | null;
  /** Why it is ignored, if it is. */
  readonly ignored?: string;
  /** The scanners that reported it. Set when their reports are merged. */
  readonly scanners?: readonly string[];
}

/** One advisory on one version of one package in one file, however many copies of it the file has. */
export interface DependencyFinding extends Problem {
  readonly kind: 'dependency';
  readonly package: PackageVersion;
  /** The nearest later version that the advisory names as fixed. */
  readonly fixedIn: string | null;
  readonly direct: boolean;
  readonly usage: 'production' | 'development';
  /** The shortest chains from the project to the package, each link as `name@version`. */
  readonly paths: readonly (readonly string[])[];
}

/** One advisory on a package of a base image. The file is the Dockerfile, and the line its FROM. */
export interface ContainerFinding extends Problem {
  readonly kind: 'container';
  readonly package: PackageVersion;
  readonly fixedIn: string | null;
  readonly image: string;
  /** A base image that the scanner names as better. */
  readonly fixedImage: string | null;
}

/** One rule on some lines of a file. */
export interface SourceFinding extends Problem {
  readonly kind: 'code' | 'infrastructure';
  readonly package: null;
  readonly endLine: number;
  /** The first finding of its file with the same rule and words, if that is another. Fixing that one gives this its id. */
  readonly twinOf?: string;
  /** As `CWE-89`. */
  readonly cwes: readonly string[];
  /** The rule's own fix, within the file. Empty when it has none. */
  readonly edits: readonly Edit[];
  /** Where the value passes on its way here, if the scanner says. */
  readonly flow: readonly { readonly file: string; readonly line: number }[];
}

export type Finding = DependencyFinding | ContainerFinding | SourceFinding;

/** Leaves out the line, so that it survives edits elsewhere in the file. */
export function fingerprint(file: string, rule: string, { ecosystem, name, version }: PackageVersion): string {
  return deriveId('finding', file, rule, ecosystem, name, version);
}

export function isSourceFinding(finding: Finding): finding is SourceFinding {
  return finding.package === null;
}

export function isDependencyFinding(finding: Finding): finding is DependencyFinding {
  return finding.kind === 'dependency';
}

/** The rule, and what it is on. */
export function describeFinding(finding: Finding): string {
  const { rule, file, line, package: affected } = finding;
  return affected ? `${rule} in ${affected.name}@${affected.version}` : `${rule} at ${file}:${line}`;
}

/** Scanners differ in how they spell a package's name. */
export function looseName(name: string): string {
  return name.toLowerCase().replaceAll(/[-_.]+/g, '-');
}
