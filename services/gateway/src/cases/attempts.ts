import { Field, ID, Int, ObjectType, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { type Evidence, type Fix, getJson, objectionsIn } from '#domain';
import { BlobStore } from '#log';
import { type CaseAttemptRow, queries } from '#read-models';
import { allByKey } from '../by-key.js';
import { Check, diffOf } from '../fixes.js';
import { COST } from '../limits/cost.js';
import { CurrentSession, type Session } from '../session.js';
import { Exhibit } from './checks.js';
import { Case } from './types.js';

const MAX_ATTEMPTS_SHOWN = 20;

@ObjectType({ description: "One try at a case's fix. With no digest and no `declined`, the builder has not answered." })
class CaseAttempt {
  @Field(() => ID) id!: string;
  @Field(() => ID) runId!: string;
  @Field(() => Int, { description: 'In its build: 1, or 2 for the retry.' }) number!: number;
  @Field(() => Date) startedAt!: Date;
  @Field(() => String, { nullable: true, description: 'Null unless it made a patch.' }) digest?: string | null;
  @Field(() => [Check], { description: "The verifier's verdict. CI runs only on the attempt that is pushed." })
  checks!: readonly Check[];
}

const attemptsByCase = allByKey(queries.caseAttempts, ({ caseId }) => caseId);

@Resolver(() => Case)
export class CaseAttemptsResolver {
  @ResolveField(() => [CaseAttempt], { description: `The last ${MAX_ATTEMPTS_SHOWN} of all its builds, oldest first.` })
  async attempts(@CurrentSession() session: Session, @Parent() { id }: Case): Promise<CaseAttemptRow[]> {
    return (await session.batched(attemptsByCase, id)).slice(-MAX_ATTEMPTS_SHOWN);
  }
}

@Resolver(() => CaseAttempt)
export class AttemptResolver {
  constructor(private readonly blobs: BlobStore) {}

  @ResolveField(() => String, { nullable: true, complexity: COST.blob, description: 'Null if it left the brief.' })
  async diff(@Parent() row: CaseAttemptRow): Promise<string | null> {
    return (await diffOf(this.blobs, row)) || null;
  }

  @ResolveField(() => String, { nullable: true, complexity: COST.blob, description: 'Why it made no patch.' })
  async declined(@Parent() { fixBlob, digest }: CaseAttemptRow): Promise<string | null> {
    if (!fixBlob || digest) return null;
    const { failure, left } = await getJson<Fix>(this.blobs, fixBlob);
    return failure ?? left[0]?.reason ?? "The branch has none of the case's findings.";
  }

  @ResolveField(() => [String], { complexity: COST.blob, description: 'What its checks missed, as a retry is told.' })
  async objections(@Parent() { evidenceBlob }: CaseAttemptRow): Promise<string[]> {
    return evidenceBlob ? objectionsIn(await getJson<Evidence>(this.blobs, evidenceBlob)) : [];
  }

  @ResolveField(() => [Exhibit], { complexity: COST.blob, description: 'That of all its checks.' })
  async evidence(@Parent() { evidenceBlob }: CaseAttemptRow): Promise<readonly Exhibit[]> {
    return evidenceBlob ? ((await getJson<Evidence>(this.blobs, evidenceBlob)).exhibits ?? []) : [];
  }
}
