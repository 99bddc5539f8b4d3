import { auditChange, isLockfile } from '#dependencies';
import { isAnyones } from '#domain';
import { applyPatch } from '#workspace';
import type { FixCheck } from '../check.js';

export const lockfile: FixCheck = {
  name: 'lockfile',
  passed: 'Every changed lockfile entry agrees with the registry.',

  async examine({ tree, patch, claimed, registries, signal, request, brief, unregenerated = [] }) {
    if (unregenerated.length > 0) return { problems: unregenerated };
    const files = new Set([...patch.map(({ path }) => path), ...claimed.map(({ file }) => file)].filter(isLockfile));
    if (files.size === 0) return undefined;
    const after = await applyPatch(tree, patch);
    // The scope check holds a widened fix to what was allowed.
    const isWidened = brief?.allowances.some((it) => it === 'new-dependencies' || it === 'install-scripts') ?? false;
    const isFree = isAnyones(request) || isWidened;
    const added = patch.filter(({ path, beforeHash }) => isFree && beforeHash === null && files.delete(path));
    const audits = [...files].map((lockfile) =>
      auditChange({ before: tree, after, lockfile, isFree, registries, signal }),
    );
    return {
      problems: (await Promise.all(audits)).flat(),
      incomplete: added[0] && `${added[0].path} is new, and only changed entries are compared with the registry.`,
    };
  },
};
