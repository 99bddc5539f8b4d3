import { Args, Field, Float, ID, Int, Mutation, ObjectType, Query, Resolver } from '@nestjs/graphql';
import { DeleteProbe, ProbeKindEnum, SaveProbe, SaveProbeInput, TestProbe } from '#commands';
import { type Probe as Defined, probes, PROBES_ID, unknownProbe } from '#domain';
import { Log } from '#log';
import type { Page } from '#read-models';
import { IdArgs, ValidArgs } from '../arguments.js';
import { orRefusal, refusalAsResult } from '../errors.js';
import { CursorArgs, pageBy, pageOf } from '../paging.js';
import { CurrentSession, type Session } from '../session.js';
import { ProbeResult } from './timeline.js';

@ObjectType({ description: 'A check that Suture makes by itself in each recovery window that it matches.' })
class Probe {
  @Field(() => ID) id!: string;
  @Field(() => String) name!: string;
  @Field(() => ProbeKindEnum) kind!: string;
  @Field(() => String) url!: string;
  @Field(() => Boolean, { description: 'The header itself cannot be read.' }) hasAuthorization!: boolean;
  @Field(() => Int, { nullable: true, description: 'Null for any from 200 to 299.' }) expectedStatus!: number | null;
  @Field(() => String, { nullable: true, description: 'What the answer has to contain.' }) expectedText!: string | null;
  @Field(() => String, { nullable: true, description: 'In PromQL.' }) query!: string | null;
  @Field(() => Float, { nullable: true, description: 'A series that is below this fails.' }) atLeast?: number;
  @Field(() => Float, { nullable: true, description: 'A series that is above this fails.' }) atMost?: number;
  @Field(() => Int, { description: 'Between readings.' }) intervalSeconds!: number;
  @Field(() => Int, { description: 'From a deployment until readings count.' }) settleSeconds!: number;
  @Field(() => [ID], { description: 'Empty means all.' }) repositoryIds!: string[];
  @Field(() => String, { nullable: true, description: 'Null means all.' }) environment!: string | null;
  @Field(() => String, { nullable: true, description: 'Null means all.' }) service!: string | null;
}

@ObjectType({ description: 'A probe that is no more.' })
class DeletedProbe {
  @Field(() => ID) id!: string;
}

const ProbePage = pageOf('ProbePage', Probe);
const SavedResult = orRefusal('SavedProbeResult', Probe);
const DeletedResult = orRefusal('DeletedProbeResult', DeletedProbe);
const TestResult = orRefusal('ProbeTestResult', ProbeResult);

@Resolver()
export class ProbeResolver {
  constructor(private readonly log: Log) {}

  @Query(() => ProbePage, { description: 'What watches recovery windows, by name.' })
  async probes(@CurrentSession() session: Session, @ValidArgs(CursorArgs) page: CursorArgs): Promise<Page<Probe>> {
    session.require('see-operations');
    const all = Object.values(await this.log.read(probes, PROBES_ID));
    return pageBy(all.map(shown), ({ name }) => name.toLowerCase(), page);
  }

  @Mutation(() => SavedResult, { description: 'Adds a probe, or replaces one. Open windows take it up in a minute.' })
  saveProbe(@CurrentSession() session: Session, @Args('input') input: SaveProbeInput): Promise<object> {
    return refusalAsResult(async () => {
      const { id } = await session.send(SaveProbe, input);
      const probe = (await this.log.read(probes, PROBES_ID))[id];
      if (!probe) throw unknownProbe();
      return shown(probe);
    });
  }

  @Mutation(() => DeletedResult, { description: 'Deletes a probe and its credential. Its readings stay.' })
  deleteProbe(@CurrentSession() session: Session, @ValidArgs(IdArgs) { id }: IdArgs): Promise<object> {
    return refusalAsResult(() => session.send(DeleteProbe, { id }));
  }

  @Mutation(() => TestResult, { description: 'Reads a probe now, and records nothing.' })
  testProbe(@CurrentSession() session: Session, @ValidArgs(IdArgs) { id }: IdArgs): Promise<object> {
    return refusalAsResult(() => session.send(TestProbe, { id }));
  }
}

function shown(probe: Defined): Probe {
  return {
    ...probe,
    hasAuthorization: probe.credentialId !== '',
    expectedStatus: probe.expectedStatus || null,
    expectedText: probe.expectedText || null,
    query: probe.query || null,
    environment: probe.environment || null,
    service: probe.service || null,
  };
}
