import { Field, Float, ID, Int, InterfaceType, ObjectType } from '@nestjs/graphql';
import { KindEnum, SeverityEnum, wordEnum } from '#commands';
import { CLOSINGS, FINDING_STATUSES, JUSTIFICATIONS, type Outcome } from '#domain';
import { addressOf } from '#reports';

export { SeverityEnum };
export const UsageEnum = wordEnum(
  'Usage',
  ['production', 'development'],
  'Whether a dependency ships, or is only for development.',
);
const OutcomeEnum = wordEnum<Outcome>(
  'Outcome',
  ['fixable', 'fixed', 'no-automatic-fix', 'could-not-fix', 'ignored'],
  'Whether a finding was fixed, or can be.',
  {
    'no-automatic-fix': 'Suture knows no way to fix it.',
    'could-not-fix': 'It tried, and no attempt passed.',
  },
);
const StatusEnum = wordEnum('FindingStatus', FINDING_STATUSES, 'Where a finding of the backlog stands.', {
  open: 'The last scan of its file reported it.',
  dismissed: 'An administrator set it aside until a date.',
  ignored: "The repository's `.suture-ignore.yml` covers it.",
  excluded: 'Its path is excluded, or no scanner checks it now.',
  closed: 'It is gone.',
});
const ClosingEnum = wordEnum('Closing', CLOSINGS, 'How a finding went.', {
  fixed: 'Its scanners completed on its file, and no longer report it.',
  'file-removed': 'Its file is gone.',
  replaced: 'Its package moved to another vulnerable version, which has a finding of its own.',
  withdrawn: 'Its advisory was withdrawn or narrowed.',
});
export const JustificationEnum = wordEnum(
  'Justification',
  JUSTIFICATIONS,
  'Why a project is not affected, in the words of OpenVEX.',
);

@ObjectType({ description: 'One version of a package.' })
export class Package {
  @Field(() => String) ecosystem!: string;
  @Field(() => String) name!: string;
  @Field(() => String, { description: 'The vulnerable version.' }) version!: string;
}

@InterfaceType({
  description: 'One problem in one place.',
  resolveType: (problem: object) => ('runId' in problem ? 'RunFinding' : 'Finding'),
})
abstract class Problem {
  @Field(() => ID) id!: string;
  @Field(() => String, { description: 'Names the finding within its repository.' }) fingerprint!: string;
  @Field(() => ID) repositoryId!: string;
  @Field(() => String) branch!: string;
  @Field(() => KindEnum) kind!: string;
  @Field(() => String, { description: 'The id of the advisory or rule.' }) rule!: string;
  @Field(() => [String], { description: "Its advisory's other ids, such as a CVE." }) aliases!: readonly string[];
  @Field(() => String) title!: string;
  @Field(() => SeverityEnum) severity!: string;
  @Field(() => String) file!: string;
  @Field(() => Int) line!: number;
  @Field(() => Int, { nullable: true, description: 'For code and infrastructure.' }) endLine?: number | null;
  @Field(() => [String], { description: 'Its weaknesses, such as `CWE-89`.' }) cwes!: readonly string[];
  @Field(() => [String], { description: 'Those that reported it.' }) scanners!: readonly string[];
  @Field(() => String, { nullable: true, description: "The scanner's advice." }) guidance?: string | null;
  @Field(() => String, {
    nullable: true,
    description: 'Where its advisory or rule is described.',
    middleware: [({ source }) => addressOf(source as Problem)],
  })
  url?: string | null;
  @Field(() => Package, { nullable: true, description: 'Null for code and infrastructure.' }) package?: Package | null;
  @Field(() => String, { nullable: true, description: 'The version of its package that fixes it.' }) fixedIn?:
    string | null;
  @Field(() => Boolean, { nullable: true, description: 'For a dependency.' }) direct?: boolean | null;
  @Field(() => UsageEnum, { nullable: true, description: 'For a dependency.' }) usage?: string | null;
  @Field(() => [[String]], { description: 'For a dependency, chains of packages that bring it in.' })
  paths!: readonly (readonly string[])[];
  @Field(() => String, { nullable: true, description: "A container's base image." }) image?: string | null;
  @Field(() => String, { nullable: true, description: 'A base image that does not have it.' }) fixedImage?:
    string | null;
  @Field(() => OutcomeEnum, { description: 'Whether it was fixed, or can be.' }) outcome!: string;
  @Field(() => String, { nullable: true, description: 'Why it has that outcome.' }) reason?: string | null;
}

@ObjectType({ implements: Problem, description: 'A finding as one run reported it.' })
export class RunFinding extends Problem {
  @Field(() => ID) runId!: string;
  @Field(() => Boolean, { description: "Whether the run's verified fix clears it, published or not." })
  verified!: boolean;
}

@ObjectType({ description: 'Why a finding was set aside, and until when.' })
class Dismissal {
  @Field(() => String) reason!: string;
  @Field(() => String, { description: 'Who set it aside.' }) by!: string;
  @Field(() => Date) expiresAt!: Date;
  @Field(() => JustificationEnum, { nullable: true, description: 'Why the project is not affected, if that was said.' })
  notAffected?: string;
}

@ObjectType({ description: 'A ticket in a tracker.' })
export class Ticket {
  @Field(() => ID, { description: "The tracker's name." }) tracker!: string;
  @Field(() => String, { description: 'Such as `ENG-123` or `#12`.' }) key!: string;
  @Field(() => String) url!: string;
}

@ObjectType({ description: 'A package of which a release may let a finding be fixed.' })
class AwaitedRelease {
  @Field(() => String) ecosystem!: string;
  @Field(() => String) name!: string;
  @Field(() => String, { description: '`fix`, `parent`, or `age`: for `version` to be old enough.' }) waitsFor!: string;
  @Field(() => String, { nullable: true }) version?: string;
}

@ObjectType({ implements: Problem, description: 'A finding of a tracked branch.' })
export class Finding extends Problem {
  @Field(() => ID) remediationId!: string;
  @Field(() => StatusEnum) status!: string;
  @Field(() => Boolean, { description: 'False once its branch is not tracked, or its repository is off.' })
  tracked!: boolean;
  @Field(() => Boolean, { description: 'Whether a fix is worth attempting.' }) fixable!: boolean;
  @Field(() => [AwaitedRelease], { description: 'The releases that its fix waits for.' })
  blockedBy!: readonly AwaitedRelease[];
  @Field(() => Boolean, { description: 'Whether CISA lists it as known to be exploited.' }) kev!: boolean;
  @Field(() => Float, { nullable: true, description: 'The chance of exploitation within 30 days.' }) epss?:
    number | null;
  @Field(() => Date) openedAt!: Date;
  @Field(() => Date, { nullable: true, description: 'Null unless it is open.' }) dueAt!: Date | null;
  @Field(() => Boolean, { description: 'Whether it is open past `dueAt`.' }) overdue!: boolean;
  @Field(() => Date, { nullable: true }) closedAt?: Date | null;
  @Field(() => ClosingEnum, { nullable: true, description: 'How it went. Null unless it is closed.' }) closedAs?:
    string | null;
  @Field(() => String, { nullable: true, description: 'Why it is excluded.' }) exclusion?: string | null;
  @Field(() => Dismissal, { nullable: true, description: 'Set while it is dismissed.' }) dismissal!: Dismissal | null;
  @Field(() => Ticket, { nullable: true, description: 'The one that is linked to it.' }) ticket?: Ticket | null;
}

@ObjectType({ description: 'How many findings there are of each severity.' })
export class SeverityCounts {
  @Field(() => Int) critical!: number;
  @Field(() => Int) high!: number;
  @Field(() => Int) medium!: number;
  @Field(() => Int) low!: number;
  @Field(() => Int) unknown!: number;
}
