import type { Section } from '../section.js';
import { casePolicySection, narrowingSection } from './case-policy.js';
import { channelSection } from './channels.js';
import { commentTriggerSection } from './comment-triggers.js';
import { organisationSection } from './organisation.js';
import { groupSection, teamSection } from './people.js';
import { probeSection } from './probes.js';
import { defaultsSection, repositorySection } from './repositories.js';
import { ticketSection, trackerSection } from './trackers.js';
import { workflowSection } from './workflows.js';

/** Each may name what those before it hold. */
export const SECTIONS: readonly Section[] = [
  // A repository has its own settings before a new pattern turns it on.
  defaultsSection,
  repositorySection,
  organisationSection,
  teamSection,
  groupSection,
  commentTriggerSection,
  channelSection,
  trackerSection,
  ticketSection,
  workflowSection,
  casePolicySection,
  narrowingSection,
  probeSection,
];
