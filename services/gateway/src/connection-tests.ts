import { Args, Field, ID, InputType, Mutation, ObjectType, Resolver } from '@nestjs/graphql';
import { TESTED_ECOSYSTEMS, TestForges, TestModel, TestRegistry, TestSnyk, wordEnum } from '#commands';
import { orRefusal, refusalAsResult } from './errors.js';
import { Check } from './fixes.js';
import { CurrentSession, type Session } from './session.js';

const TESTS = { forges: TestForges, model: TestModel, snyk: TestSnyk };
const KINDS = ['forges', 'model', 'registry', 'snyk'] as const;

const ConnectionKind = wordEnum('ConnectionKind', KINDS, 'Something outside that Suture calls.', {
  forges: 'Lists the repositories of each forge that has credentials.',
  model: 'Makes one call of a few words, which the provider bills and no budget counts.',
  registry: "Asks for a package's releases, past the cache.",
  snyk: 'Checks the stored token.',
});

@InputType({ description: 'Which connection to try.' })
class TestConnectionInput {
  @Field(() => ConnectionKind, { description: 'A tracker has `testTracker`.' })
  kind!: (typeof KINDS)[number];

  @Field(() => String, { nullable: true, description: `For a registry: one of ${TESTED_ECOSYSTEMS.join(', ')}.` })
  ecosystem?: string | null;

  @Field(() => String, { nullable: true, description: 'For a registry: a package that it should have.' })
  package?: string | null;
}

@ObjectType({ description: 'What came of trying a connection.' })
class ConnectionTest {
  @Field(() => ID, { description: 'The kind of connection.' }) id!: string;
  @Field(() => [Check], { description: 'At least one. What is not set up is `DID_NOT_RUN`.' })
  checks!: readonly Check[];
}

const ConnectionTestResult = orRefusal('ConnectionTestResult', ConnectionTest);

@Resolver()
export class ConnectionTestResolver {
  @Mutation(() => ConnectionTestResult, {
    description: 'Has the service that holds the credentials try them. It changes nothing.',
  })
  testConnection(
    @CurrentSession() session: Session,
    @Args('input', { description: 'The connection.' }) { kind, ecosystem, package: name }: TestConnectionInput,
  ): Promise<object> {
    return refusalAsResult(async () => ({
      id: kind,
      checks: await (kind === 'registry'
        ? session.send(TestRegistry, { ecosystem: ecosystem ?? '', package: name?.trim() ?? '' })
        : session.send(TESTS[kind], {})),
    }));
  }
}
