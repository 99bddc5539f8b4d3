import type { AdvisoryIndex, AdvisoryMatch } from '#advisories';
import { type DependencyFinding, fingerprint, type LockedPackage } from '#domain';
import { ALLOW_MAJOR, BREAKING_UPGRADE } from './breaking-upgrade.js';
import type { Lockfile } from './format.js';
import { formatOf } from './formats.js';
import { type Copy, isDirect, projectsOf, publishedCopies, reach, shortestPaths, whyStaying } from './graph.js';

const NO_FIXED_VERSION = 'No fixed version exists.';

export function findingsIn(
  file: string,
  lockfile: Lockfile,
  ecosystem: string,
  index: AdvisoryIndex,
): DependencyFinding[] {
  const isAffected = ({ name, version }: Copy): boolean => index.matches(name, version).length > 0;
  return packagesIn(lockfile, ecosystem, isAffected).flatMap((locked) => findingsOf(file, locked, index));
}

/** Lines and paths take time to find, so a scan asks only for the packages that have an advisory. */
export function packagesIn(
  lockfile: Lockfile,
  ecosystem: string,
  isWanted: (copy: Copy) => boolean = () => true,
): LockedPackage[] {
  const projects = projectsOf(lockfile.graph);
  const reached = reach(projects);
  const shipped = reach(projects, ({ kind }) => kind !== 'development');

  // A copy that nothing is known to need is not known to be for development only.
  const isDevelopment = (copy: Copy): boolean =>
    lockfile.isDevelopment?.(copy) ?? (reached.has(copy) && !shipped.has(copy));
  const own = lockfile.ecosystemOf
    ? new Map([...lockfile.graph].filter(([, copy]) => lockfile.ecosystemOf?.(copy) === ecosystem))
    : lockfile.graph;

  return [...publishedCopies(own).values()]
    .filter(([copy]) => isWanted(copy))
    .map((copies) => ({
      ecosystem,
      name: copies[0].name,
      version: copies[0].version,
      line: lockfile.lineOf(copies[0]),
      direct: copies.some(isDirect),
      usage: copies.every(isDevelopment) ? 'development' : 'production',
      paths: shortestPaths(copies, reached, shipped),
      editable: lockfile.edit !== undefined,
      stays: whyStaying(copies) ?? null,
    }));
}

/** The one place where a built-in dependency finding is made, from a lockfile or from the inventory. */
export function findingsOf(file: string, locked: LockedPackage, index: AdvisoryIndex): DependencyFinding[] {
  const { ecosystem, name, version, line, direct, usage, paths } = locked;
  const affected = { ecosystem, name, version };
  return index.matches(name, version).map((match) => ({
    id: fingerprint(file, match.id, affected),
    kind: 'dependency',
    rule: match.id,
    aliases: match.aliases,
    title: match.title,
    ...(match.isOnlyEntered && { url: '' }),
    severity: match.malicious ? 'critical' : match.severity,
    file,
    line,
    package: affected,
    fixedIn: match.fixedIn,
    direct,
    usage,
    paths,
    obstacle: obstacleTo(match, file, locked),
  }));
}

function obstacleTo({ fixedIn }: AdvisoryMatch, file: string, locked: LockedPackage): string | null {
  const { version, direct, editable, stays } = locked;
  if (fixedIn === null) return NO_FIXED_VERSION;
  if (!editable) return `Suture does not change this kind of file. Upgrade to ${fixedIn}.`;
  if (stays) return `It is fixed in ${fixedIn}, but ${stays}.`;
  if (!direct || formatOf(file).ecosystem.isCompatible(version, fixedIn)) return null;
  return `The nearest fix, ${fixedIn}, is ${BREAKING_UPGRADE} from ${version}. ${ALLOW_MAJOR} takes it.`;
}
