import { CaseAftermathResolver } from './aftermath.js';
import { AttemptResolver, CaseAttemptsResolver } from './attempts.js';
import { BriefResolver } from './brief.js';
import { CaseChangeResolver } from './change.js';
import { CaseChecksResolver, CaseEvidenceResolver } from './checks.js';
import { CaseDecisionResolver, MergeReceiptResolver } from './decision.js';
import { CasePolicyResolver, NarrowingResolver } from './policy.js';
import { CaseResolver } from './read.js';

export const CASE_RESOLVERS = [
  CaseResolver,
  BriefResolver,
  CaseAttemptsResolver,
  AttemptResolver,
  CaseAftermathResolver,
  CaseChecksResolver,
  CaseEvidenceResolver,
  CaseChangeResolver,
  CaseDecisionResolver,
  MergeReceiptResolver,
  CasePolicyResolver,
  NarrowingResolver,
];
