import type { Problem } from '#domain';
import type { Ecosystem } from './ecosystem.js';
import { UnreadableFile } from './format.js';
import { formatOf } from './formats.js';
import { type DirectChange, directChanges, newFaults } from './graph-changes.js';
import { type Copy, describeUnmet, type Graph, label, projectsOf, reach } from './graph.js';
import type { AuditJob } from './jobs.js';
import { manifestProblems } from './manifest-audit.js';

export async function audit(job: AuditJob): Promise<Problem[]> {
  const { before, after, lockfile: file, isFree, registries, signal } = job;
  try {
    const format = formatOf(file);
    const { ecosystem } = format;
    const [old, current] = await Promise.all([format.read(before, file), format.read(after, file)]);
    if (!old.audit && isFree) throw new Error(`Suture cannot compare ${file} with a registry.`);
    if (!old.audit) return [{ file, reason: 'Suture does not change this kind of file.' }];
    const blame = ({ origin, name, version }: Copy): Pick<Problem, 'package'> =>
      origin === 'registry' ? { package: { ecosystem: ecosystem.name, name, version } } : {};
    return [
      ...(await old.audit(after, registries, signal)),
      ...(isFree ? [] : await manifestProblems(before, after, [...old.manifests, ...current.manifests])),
      ...newFaults(old.graph, current.graph).map((fault) => ({
        file,
        reason: `${describeUnmet(fault)}.`,
        ...blame(fault.from),
      })),
      ...deleted(old.graph, current.graph).map((copy) => ({
        file,
        reason: `${label(copy)} was deleted, not replaced.`,
      })),
      ...(isFree ? [] : directChanges(old.graph, current.graph)).flatMap((change) => {
        const fault = directFault(change, ecosystem);
        return fault
          ? [{ file: change.project.manifest ?? file, reason: `The direct dependency ${change.key} was ${fault}.` }]
          : [];
      }),
    ];
  } catch (error) {
    if (error instanceof UnreadableFile) return [{ file, reason: error.message }];
    throw error;
  }
}

function directFault({ was, now }: DirectChange, ecosystem: Ecosystem): string | undefined {
  if (!was) return 'added';
  if (!now) return 'removed';
  if (was.name !== now.name) return 'replaced by another package';
  return was.to && now.to && ecosystem.compare(now.to.version, was.to.version) < 0 ? 'downgraded' : undefined;
}

/** Copies whose absence breaks no requirement, and so would go unnoticed: optional ones, and those nothing leads to. */
function deleted(before: Graph, after: Graph): Copy[] {
  const stands = (copy: Copy): boolean => label(after.get(copy.id) ?? { name: '', version: '' }) === label(copy);
  const optional = [...before.values()].filter(stands).flatMap(({ id, dependencies }) => {
    const missing = new Set(
      after
        .get(id)
        ?.dependencies.filter(({ to }) => !to)
        .map(({ key }) => key),
    );
    return dependencies.flatMap(({ key, kind, to }) => (to && kind === 'optional' && missing.has(key) ? [to] : []));
  });
  const reached = reach(projectsOf(before));
  const strays = [...before.values()].filter(
    (copy) => copy.origin === 'registry' && !reached.has(copy) && copy.dependents.length === 0 && !after.has(copy.id),
  );
  return [...optional, ...strays];
}
