import type { AdvisoryAge, Severity } from '#domain';

/** One advisory that covers a version. Records that are aliases of each other are one match. */
export interface AdvisoryMatch {
  readonly id: string;
  readonly aliases: readonly string[];
  readonly title: string;
  readonly severity: Severity;
  readonly malicious: boolean;
  /** The nearest later version that the advisory names as fixed and does not cover. */
  readonly fixedIn: string | null;
  /** Set if its id is that of an entered advisory, and of no record that the feed has on the package. */
  readonly isOnlyEntered?: true;
}

/** One ecosystem's advisories, in memory. Look-ups are quick enough for a planner's inner loop. */
export interface AdvisoryIndex {
  readonly age: AdvisoryAge;
  /** Set when the data could not be refreshed and an older copy is in use. */
  readonly warning: string | null;
  matches(name: string, version: string): readonly AdvisoryMatch[];
}

/** The advisories as they stood at one moment. An ecosystem gives the same index each time it is opened. */
export interface Advisories {
  /** Throws `NoAdvisories` when there are none for the ecosystem, which is spelled as OSV spells it. */
  open(ecosystem: string): Promise<AdvisoryIndex>;
}

/** Its message names the cause and the remedy. */
export class NoAdvisories extends Error {}
