import { CaseChangeResolver } from './change.js';
import { CaseChecksResolver, CaseEvidenceResolver } from './checks.js';
import { CasePolicyResolver, NarrowingResolver } from './policy.js';
import { CaseResolver } from './read.js';

export const CASE_RESOLVERS = [
  CaseResolver,
  CaseChecksResolver,
  CaseEvidenceResolver,
  CaseChangeResolver,
  CasePolicyResolver,
  NarrowingResolver,
];
