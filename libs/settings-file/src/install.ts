import type {
  CasePolicy,
  Channel,
  Connection,
  OrganisationSettings,
  People,
  Probes,
  RepositoryState,
  Trackers,
  Workflow,
} from '#domain';
import { Forge, wordFor } from '#events';
import { fault, type Path } from './problem.js';

/** All that a settings file speaks of, as it stands. */
export interface Install {
  readonly organisation: OrganisationSettings;
  readonly people: People;
  readonly channels: Readonly<Record<string, Channel>>;
  readonly casePolicy: CasePolicy;
  readonly probes: Probes;
  readonly trackers: Trackers;
  readonly workflows: readonly Workflow[];
  readonly repositories: ReadonlyMap<string, RepositoryState>;
  readonly repositoryNames: RepositoryNames;
  readonly hasSnyk: boolean;
}

/** A repository goes by its name. Where two share one, by its forge and location, and failing that by its id. */
export class RepositoryNames {
  private readonly ids = new Map<string, Set<string>>();
  private readonly spellings = new Map<string, string[]>();

  constructor(repositories: Iterable<{ readonly id: string } & Pick<Connection, 'forge' | 'name' | 'location'>>) {
    for (const { id, forge, name, location } of repositories) {
      const spellings = [name, `${wordFor(Forge, forge)}:${location}`, id];
      this.spellings.set(id, spellings);
      for (const each of spellings) this.ids.set(each.toLowerCase(), this.named(each).add(id));
    }
  }

  nameOf(id: string): string {
    return this.spellings.get(id)?.find((spelling) => this.named(spelling).size === 1) ?? id;
  }

  namesOf(ids: readonly string[]): string[] {
    return ids.map((id) => this.nameOf(id)).sort();
  }

  idOf(name: string, path: Path = []): string {
    const [id, ...others] = this.named(name);
    if (!id) throw fault(path, `There is no repository ${name}. Connect it with \`suture repo add\`.`);
    if (others.length === 0) return id;
    throw fault(path, `Several repositories are named ${name}. Write ${this.namesOf([id, ...others]).join(' or ')}.`);
  }

  idsOf(names: readonly string[], path: Path): string[] {
    return [...new Set(names.map((name, at) => this.idOf(name, [...path, at])))];
  }

  private named(name: string): Set<string> {
    return this.ids.get(name.toLowerCase()) ?? new Set();
  }
}
