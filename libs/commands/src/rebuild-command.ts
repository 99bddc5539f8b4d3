import type { CommandType } from '#log';

/** Answers once the rebuild has begun. One that is under way goes on. */
export const RebuildReadModels: CommandType<object, null> = {
  name: 'RebuildReadModels',
  owner: 'projector',
  senders: ['gateway'],
  authority: { permission: 'change-settings', repositoryOf: () => null },
  input: Object,
};
