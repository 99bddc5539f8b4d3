import { IsIn, Matches } from 'class-validator';
import type { Tried } from '#domain';
import type { CommandType } from '#log';

export const TESTED_ECOSYSTEMS = ['npm', 'PyPI', 'Go', 'crates.io'];

export class TestRegistryInput {
  @IsIn(TESTED_ECOSYSTEMS)
  ecosystem!: string;

  @Matches(/^(?!.*\.\.)@?\w[\w./~-]{0,213}$/, { message: "$property must be a package's name" })
  package!: string;
}

const FROM_A_CONNECTOR = {
  senders: ['gateway'],
  authority: { permission: ['manage-connections', 'change-settings'], repositoryOf: () => null },
  input: Object,
} as const;

type Test<Input extends object = object> = CommandType<Input, Tried[]>;

/** The gateway also sends these by itself, for whoever may see a diagnosis. */
const FOR_A_DIAGNOSIS = { ...FROM_A_CONNECTOR, authority: { ...FROM_A_CONNECTOR.authority, orUnattended: true } };

export const TestForges: Test = { ...FOR_A_DIAGNOSIS, name: 'TestForges', owner: 'forges' };

export const TestSnyk: Test = { ...FROM_A_CONNECTOR, name: 'TestSnyk', owner: 'settings' };

export const TestSandbox: Test = { ...FOR_A_DIAGNOSIS, name: 'TestSandbox', owner: 'verifier' };

export const TestModel: Test = { ...FROM_A_CONNECTOR, name: 'TestModel', owner: 'fixer' };

export const TestRegistry: Test<TestRegistryInput> = {
  ...FROM_A_CONNECTOR,
  name: 'TestRegistry',
  owner: 'fixer',
  input: TestRegistryInput,
};
