import { Args, Field, ID, Int, Mutation, ObjectType, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import {
  type Changed,
  ConfigureCasePolicy,
  ConfigureCasePolicyInput,
  FixClassEnum,
  LevelEnum,
  NarrowRepository,
  NarrowRepositoryInput,
  SeverityEnum,
  SwitchAutoRemediation,
} from '#commands';
import { CASE_POLICY_ID, type CasePolicy as Policy, FIX_CLASSES, levelOf, readCasePolicy } from '#domain';
import { Log } from '#log';
import { type Page, queries } from '#read-models';
import { ValidArgs } from '../arguments.js';
import { orRefusal, refusalAsResult } from '../errors.js';
import { CursorArgs, pageBy, pageOf } from '../paging.js';
import { repositoriesById, Repository } from '../repositories.js';
import { CurrentSession, type Session } from '../session.js';

@ObjectType({ description: 'The switch without which no fix merges alone.' })
class AutoRemediation {
  @Field(() => Boolean, { description: 'Whether it is on.' }) on!: boolean;
  @Field(() => String, { nullable: true, description: 'The owner who last pressed it.' }) by?: string;
  @Field(() => Date, { nullable: true }) at?: Date;
}

@ObjectType({ description: 'A class of fix, with its level and its record.' })
class FixClassStanding {
  @Field(() => FixClassEnum) fixClass!: string;
  @Field(() => LevelEnum, { description: 'As it was set.' }) level!: string;
  @Field(() => LevelEnum, { description: 'Auto is build while the auto-remediation switch is off.' })
  levelInForce!: string;
  @Field(() => Int, { description: 'How many of its fixes were merged.' }) merged!: number;
  @Field(() => Int, { description: 'How many a person turned down.' }) rejected!: number;
  @Field(() => Int, { description: 'How many were rolled back.' }) rolledBack!: number;
}

@ObjectType({ description: "Where one repository's policy is stricter than the organisation's." })
class Narrowing {
  @Field(() => ID) repositoryId!: string;
  @Field(() => SeverityEnum, { nullable: true, description: 'Its own build floor.' }) floor?: string;
  @Field(() => Int, { nullable: true, description: 'Its share of the daily budget.' }) capPercent?: number;
  @Field(() => Boolean, { description: 'Whether its cases open, and are never built.' }) watchOnly!: boolean;
}

@ObjectType({ description: 'What cases may do, and how much of it unattended. `budget` has the daily cap.' })
class CasePolicy {
  @Field(() => ID) id!: string;
  @Field(() => Int, { description: 'Grows with each change. A receipt cites it.' }) version!: number;
  @Field(() => Boolean, { description: 'Whether findings open cases by themselves.' }) autoOpen!: boolean;
  @Field(() => Boolean, { description: 'Whether cases get their briefs by themselves.' }) autoScope!: boolean;
  @Field(() => Boolean, { description: 'Whether cases with a brief are built by themselves.' }) autoBuild!: boolean;
  @Field(() => Int, { description: 'How many that opened by themselves may be on their way to a build.' })
  maxOpening!: number;
  @Field(() => Int, { description: 'How many are scoped unattended at once.' }) maxScoping!: number;
  @Field(() => Int, { description: 'How many are built unattended at once.' }) maxBuilding!: number;
  @Field(() => SeverityEnum, { description: 'The least for which a finding opens a case by itself.' })
  minimumSeverity!: string;
  @Field(() => SeverityEnum, { description: 'The least that is built, whoever asks.' }) floor!: string;
  @Field(() => Int, { description: 'How long a build may take.' }) buildMinutes!: number;
  @Field(() => Int, { description: 'How many briefs a model may write in a day.' }) briefsADay!: number;
  @Field(() => Int, { description: 'How many fixes may merge alone in a day.' }) autoMergesADay!: number;
  @Field(() => Int, { description: 'How long a recovery window lasts.' }) windowHours!: number;
}

const NarrowingPage = pageOf('NarrowingPage', Narrowing);
const CasePolicyResult = orRefusal('CasePolicyResult', CasePolicy);

@Resolver(() => CasePolicy)
export class CasePolicyResolver {
  constructor(private readonly log: Log) {}

  @Query(() => CasePolicy, { description: 'The policy for cases, as it is now.' })
  casePolicy(@CurrentSession() session: Session): Promise<CasePolicy> {
    session.require('see-operations');
    return this.read();
  }

  @Mutation(() => CasePolicyResult, { description: 'Arms the switches, and sets limits, the floor and levels.' })
  configureCasePolicy(
    @CurrentSession() session: Session,
    @Args('input') input: ConfigureCasePolicyInput,
  ): Promise<object> {
    return this.after(session, () => session.send(ConfigureCasePolicy, input));
  }

  @Mutation(() => CasePolicyResult, { description: "Makes one repository's policy stricter, and never looser." })
  narrowRepository(@CurrentSession() session: Session, @Args('input') input: NarrowRepositoryInput): Promise<object> {
    return this.after(session, () => session.send(NarrowRepository, input));
  }

  @Mutation(() => CasePolicyResult, {
    description: 'For owners. Turning it off returns every class from auto to build.',
  })
  switchAutoRemediation(
    @CurrentSession() session: Session,
    @Args('on', { type: () => Boolean, description: 'Whether classes at auto may merge alone.' }) on: boolean,
  ): Promise<object> {
    return this.after(session, () => session.send(SwitchAutoRemediation, { on }));
  }

  @ResolveField(() => AutoRemediation, { description: 'Only an owner presses it.' })
  autoRemediation(@Parent() { autoRemediation: pressed }: Policy): AutoRemediation {
    return pressed ? { ...pressed, at: new Date(pressed.atMs) } : { on: false };
  }

  @ResolveField(() => [FixClassStanding], { description: 'Every class of fix.' })
  async classes(@CurrentSession() session: Session, @Parent() policy: Policy): Promise<FixClassStanding[]> {
    const records = await queries.classRecords(session.reader('see-operations'));
    return FIX_CLASSES.map((fixClass) => {
      const { merged = 0, rejected = 0, rolledBack = 0 } = records.find(({ id }) => id === fixClass) ?? {};
      const [level, levelInForce] = [policy.levels[fixClass] ?? 'build', levelOf(policy, fixClass)];
      return { fixClass, level, levelInForce, merged, rejected, rolledBack };
    });
  }

  @ResolveField(() => NarrowingPage, { description: 'The repositories that are narrowed.' })
  narrowings(@Parent() { narrowings }: Policy, @ValidArgs(CursorArgs) page: CursorArgs): Promise<Page<Narrowing>> {
    const all = Object.entries(narrowings).map(([repositoryId, own]) => ({ ...own, repositoryId }));
    return pageBy<Narrowing>(all, ({ repositoryId }) => repositoryId, page);
  }

  private after(session: Session, send: () => Promise<Changed>): Promise<object> {
    return refusalAsResult(async () => {
      await session.whenReached((await send()).sequence);
      return this.read();
    });
  }

  private async read(): Promise<CasePolicy> {
    return { ...(await readCasePolicy(this.log)), id: CASE_POLICY_ID };
  }
}

@Resolver(() => Narrowing)
export class NarrowingResolver {
  @ResolveField(() => Repository)
  repository(@CurrentSession() session: Session, @Parent() own: Narrowing): Promise<Repository | undefined> {
    return session.batched(repositoriesById, own.repositoryId);
  }
}
