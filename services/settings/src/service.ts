import { Module } from '@nestjs/common';
import type { ServiceDefinition } from '#platform';
import { KeepCasePolicy } from './case-policy.js';
import { Inheritance } from './inheritance.js';
import { Members } from './members.js';
import { Organisation } from './organisation.js';
import { Repositories } from './repositories.js';
import { SettingChanges } from './setting-changes.js';
import { Snyk } from './snyk.js';
import { Tokens } from './tokens.js';

@Module({
  controllers: [Organisation, Repositories, Inheritance, Snyk, Members, Tokens, KeepCasePolicy],
  providers: [SettingChanges],
})
class SettingsModule {}

export const settings: ServiceDefinition = { name: 'settings', module: SettingsModule };
