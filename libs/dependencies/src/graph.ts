/** One installed copy of a package, or one of the repository's own projects. */
export interface Copy {
  /** Unique in its graph, and the same in the next graph if the copy stays in its place. */
  readonly id: string;
  readonly name: string;
  readonly version: string;
  /** A `bundled` copy is a registry's package shipped inside another. `elsewhere` is git, a file or an address. */
  readonly origin: 'project' | 'registry' | 'bundled' | 'elsewhere';
  /** The manifest that declares a project's dependencies. */
  readonly manifest: string | null;
  /** Why a fix may never move it, as the end of a sentence about it: "has a patch". */
  readonly fixed?: string;
  readonly dependencies: Dependency[];
  readonly dependents: Dependency[];
}

export type DependencyKind = 'production' | 'development' | 'optional' | 'peer' | 'optional-peer';

/** What a package asks of another. */
export interface Requirement {
  /** What the dependent calls it, which differs from `name` for an alias. */
  readonly key: string;
  readonly name: string;
  /** Null when it is not asked of a registry. */
  readonly range: string | null;
  readonly kind: DependencyKind;
}

/** A requirement and the copy that answers it. Its range is the one in force, after any override. */
export interface Dependency extends Requirement {
  readonly from: Copy;
  readonly to: Copy | undefined;
  readonly overriddenBy: 'user' | 'suture' | null;
  /** False when the package manager would object. */
  readonly met: boolean;
  /** The project records a package that only its dependencies need, as `go.mod` does. */
  readonly indirect?: boolean;
}

export type Graph = ReadonlyMap<string, Copy>;

const MAX_PATHS = 3;

export function label({ name, version }: { readonly name: string; readonly version: string }): string {
  return version === '' ? name : `${name}@${version}`;
}

export function isPeer({ kind }: Requirement): boolean {
  return kind === 'peer' || kind === 'optional-peer';
}

export function isDeclared({ from, indirect }: Dependency): boolean {
  return from.origin === 'project' && !indirect;
}

export function isDirect({ dependents }: Copy): boolean {
  return dependents.some(isDeclared);
}

/** Why one of the copies may never move, as a clause. */
export function whyStaying(copies: readonly Copy[]): string | undefined {
  const copy = copies.find(({ fixed }) => fixed);
  return copy && `${label(copy)} ${copy.fixed}`;
}

export function projectsOf(graph: Graph): Copy[] {
  return [...graph.values()].filter(({ origin }) => origin === 'project');
}

/** The copies that advisories speak of, by `name@version`. */
export function publishedCopies(graph: Graph): Map<string, [Copy, ...Copy[]]> {
  const published = [...graph.values()].filter(({ origin }) => origin === 'registry' || origin === 'bundled');
  return Map.groupBy(published, label) as Map<string, [Copy, ...Copy[]]>;
}

/** Every copy that the roots lead to, nearest first, with the copy that it was first reached from. */
export function reach(
  roots: Iterable<Copy>,
  follows: (dependency: Dependency) => boolean = () => true,
): Map<Copy, Copy | null> {
  const reached = new Map<Copy, Copy | null>();
  for (const root of roots) reached.set(root, null);
  for (const copy of reached.keys()) {
    for (const dependency of copy.dependencies) {
      if (dependency.to && !reached.has(dependency.to) && follows(dependency)) reached.set(dependency.to, copy);
    }
  }
  return reached;
}

/** The chain to a copy, from the direct dependency down. */
function chainTo(copy: Copy, reached: ReadonlyMap<Copy, Copy | null>): Copy[] {
  const chain: Copy[] = [];
  for (let link: Copy | null | undefined = copy; link && link.origin !== 'project'; link = reached.get(link)) {
    chain.push(link);
  }
  return chain.reverse();
}

/** The shortest chains to these copies, one through each dependent. One through a development dependency goes last. */
export function shortestPaths(
  copies: readonly Copy[],
  reached: ReadonlyMap<Copy, Copy | null>,
  shipped: ReadonlyMap<Copy, Copy | null>,
): string[][] {
  const chains = copies
    .flatMap((copy) =>
      copy.dependents.map(({ from, kind }) => {
        const ships = kind !== 'development' && shipped.has(from);
        const chain = [...chainTo(from, ships ? shipped : reached), copy].map(label);
        return { chain, rank: ships || chain.length === 1 ? 0 : 1 };
      }),
    )
    .toSorted((a, b) => a.rank - b.rank || a.chain.length - b.chain.length)
    .map(({ chain }) => chain);
  return [...new Map(chains.map((chain) => [chain.join(' '), chain])).values()].slice(0, MAX_PATHS);
}

export function unmetDependencies(graph: Graph): Dependency[] {
  return [...graph.values()].flatMap(({ dependencies }) => dependencies.filter(({ met }) => !met));
}

/** Names a fault without its place, so that it is recognised in another graph. */
export function faultOf({ from, key, to }: Dependency): string {
  return `${from.origin === 'project' ? from.id : label(from)} ${key} ${to ? 'mismatched' : 'missing'}`;
}

export function describeUnmet(dependency: Dependency): string {
  const { from, key, range, to } = dependency;
  const needs = `${from.manifest ?? label(from)} needs ${isPeer(dependency) ? 'the peer ' : ''}${key} ${range ?? ''}`;
  return `${needs.trimEnd()}, and ${to ? `gets ${to.version}` : 'the lockfile has none'}`;
}
