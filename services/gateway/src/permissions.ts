import { Field, ObjectType, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { wordEnum } from '#commands';
import { ALL_PERMISSIONS, denialOf, type Role } from '#domain';
import { Member } from './people-types.js';

const PermissionEnum = wordEnum('Permission', ALL_PERMISSIONS, 'Something that a role may do or see.', {
  'see-findings': 'See findings, runs, memories, repositories and teams.',
  'see-operations': 'See the settings, members, tokens and audit trail.',
  'start-fixes': 'Start and cancel scans and fixes, and link and create tickets.',
  'change-settings': 'Change the settings of the organisation and its repositories.',
  'manage-memories': 'Add, edit and delete memories.',
  approve: 'Approve or discard a held fix, a merge or an action.',
  'dismiss-findings': 'Dismiss and restore findings.',
  'manage-connections': 'Connect Snyk, trackers, notification channels and runners.',
  'manage-members': 'Change members and mapped groups.',
  'switch-auto-remediation': 'Press the switch that lets fixes merge alone. Reserved to owners.',
});

@ObjectType({ description: 'Whether a role has one permission.' })
class PermissionStanding {
  @Field(() => PermissionEnum, { description: 'The permission.' }) permission!: string;
  @Field(() => String, { nullable: true, description: 'What a refusal would say. Null when the role has it.' })
  denial?: string;
}

@Resolver(() => Member)
export class PermissionResolver {
  @ResolveField(() => [PermissionStanding], {
    description: 'Every permission, by the table that requests are held to.',
  })
  permissions(@Parent() { role }: { role?: Role }): PermissionStanding[] {
    return ALL_PERMISSIONS.map((permission) => ({
      permission,
      denial: role ? denialOf(role, permission)?.message : 'They have no role.',
    }));
  }
}
