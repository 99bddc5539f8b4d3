import { Field, ObjectType, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { checksOf, type Evidence, getJson, ownPullRequest } from '#domain';
import { CheckStatus, wordFor } from '#events';
import { BlobStore, Log } from '#log';
import { CheckStatusEnum } from '../fixes.js';
import { COST } from '../limits/cost.js';
import { Case } from './types.js';

@ObjectType({ description: 'One thing that a check ran or looked at, and what came of it.' })
export class Exhibit {
  @Field(() => String, { description: 'The name of the check that it is of.' }) check!: string;
  @Field(() => String) title!: string;
  @Field(() => String, { nullable: true, description: 'The commit that it was made on.' }) commit?: string;
  @Field(() => String, { description: "The end of a log, the matches, or what a job of CI said. Anyone's words." })
  text!: string;
  @Field(() => String, { nullable: true, description: 'Where a job of CI can be read.' }) url?: string;
}

@ObjectType({ description: 'One of the five checks of a case. It passes only by `PASS`.' })
class CaseCheck {
  of!: Case;

  @Field(() => String, { description: '`build`, `tests`, `regression`, `guard` or `ci`.' }) name!: string;
  @Field(() => CheckStatusEnum) status!: string;
  @Field(() => String, { description: 'What it found, or why it did not run.' }) summary!: string;
}

@Resolver(() => Case)
export class CaseChecksResolver {
  @ResolveField(() => [CaseCheck], { description: "All five, as they stand for the pull request's present head." })
  checks(@Parent() of: Case): CaseCheck[] {
    return checksOf(of.state).map(({ name, status, summary }) => {
      return { of, name, status: wordFor(CheckStatus, status), summary };
    });
  }
}

@Resolver(() => CaseCheck)
export class CaseEvidenceResolver {
  constructor(
    private readonly log: Log,
    private readonly blobs: BlobStore,
  ) {}

  @ResolveField(() => [Exhibit], { complexity: COST.blob, description: 'None for a check that did not run.' })
  async evidence(@Parent() { of: { state }, name }: CaseCheck): Promise<Exhibit[]> {
    const { checked, pullRequest, fixRequestId } = state;
    if (name === 'ci') return pullRequest && fixRequestId ? this.jobsOn(fixRequestId, pullRequest.head) : [];
    if (!checked?.evidenceBlob || (pullRequest && checked.head !== pullRequest.head)) return [];
    const { exhibits = [] } = await getJson<Evidence>(this.blobs, checked.evidenceBlob);
    return exhibits.filter(({ check }) => check === name);
  }

  private async jobsOn(requestId: string, commit: string): Promise<Exhibit[]> {
    const ci = (await this.log.read(ownPullRequest, requestId))?.ci;
    return (ci?.commit === commit ? ci.jobs : []).map(({ name, status, detail, url }) => {
      return {
        check: 'ci',
        title: `${name}: ${wordFor(CheckStatus, status)}`,
        commit,
        text: detail,
        url: url || undefined,
      };
    });
  }
}
