import type { LockedPackage } from './inventory.js';

/** A link of a path is the number of a package's line, or else its text. */
type Packed = [
  version: string,
  line: number,
  flags: number,
  paths: (number | string)[][],
  name: string,
  stays?: string,
];

/** Up to this many, comparing each with a line's start is quicker than cutting out its id. */
const FEW_IDS = 4;

const [DIRECT, DEVELOPMENT, EDITABLE] = [1, 2, 4];

/**
 * A lockfile's packages, one a line, each led by its id (its ecosystem, a colon and its normalised name), so that a few
 * are read without parsing the rest.
 */
export function storePackages(
  packages: readonly LockedPackage[],
  idOf: (ecosystem: string, name: string) => string,
): Uint8Array {
  const numbers = new Map(packages.map(({ name, version }, number) => [`${name}@${version}`, number]));
  const lines = packages.map(({ ecosystem, name, version, line, direct, usage, paths, editable, stays }) => {
    const id = idOf(ecosystem, name);
    const flags = (direct ? DIRECT : 0) | (usage === 'development' ? DEVELOPMENT : 0) | (editable ? EDITABLE : 0);
    const links = paths.map((path) => path.map((label) => numbers.get(label) ?? label));
    const packed: Packed = [version, line, flags, links, id === `${ecosystem}:${name}` ? '' : name];
    return `${JSON.stringify(id)}\t${JSON.stringify(stays === null ? packed : [...packed, stays])}`;
  });
  return Buffer.from(lines.join('\n'));
}

export function storedPackageIds(content: Uint8Array): Set<string> {
  return new Set(linesOf(content).map(idIn));
}

/** Each as its id, `@` and its version. */
export function storedVersions(content: Uint8Array): Set<string> {
  return new Set(linesOf(content).map((line) => `${idIn(line)}@${unpack(line).version}`));
}

export function storedPackages(content: Uint8Array, ids: ReadonlySet<string>): LockedPackage[] {
  const lines = linesOf(content);
  const labelOf = (link: number | string): string => {
    if (typeof link === 'string') return link;
    const { name, version } = unpack(lines[link] ?? '');
    return `${name}@${version}`;
  };
  const starts = ids.size <= FEW_IDS ? [...ids].map((id) => `${JSON.stringify(id)}\t`) : undefined;
  return lines
    .filter((line) => starts?.some((start) => line.startsWith(start)) ?? ids.has(idIn(line)))
    .map(unpack)
    .map(({ links, ...locked }) => ({ ...locked, paths: links.map((path) => path.map(labelOf)) }));
}

function linesOf(content: Uint8Array): string[] {
  return content.length === 0
    ? []
    : Buffer.from(content.buffer, content.byteOffset, content.length).toString().split('\n');
}

function idIn(line: string): string {
  const text = line.slice(1, line.indexOf('\t') - 1);
  return text.includes('\\') ? (JSON.parse(`"${text}"`) as string) : text;
}

function unpack(text: string): Omit<LockedPackage, 'paths'> & { links: Packed[3] } {
  const id = idIn(text);
  const ecosystem = id.slice(0, id.indexOf(':'));
  const [version, line, flags, links, name, stays = null] = JSON.parse(text.slice(text.indexOf('\t'))) as Packed;
  return {
    ecosystem,
    name: name || id.slice(ecosystem.length + 1),
    version,
    line,
    direct: (flags & DIRECT) !== 0,
    usage: flags & DEVELOPMENT ? 'development' : 'production',
    links,
    editable: (flags & EDITABLE) !== 0,
    stays,
  };
}
