import { Module } from '@nestjs/common';
import type { ServiceDefinition } from '#platform';
import { Projector } from './projector.js';

@Module({ controllers: [Projector] })
class ProjectorModule {}

export const projector: ServiceDefinition = { name: 'projector', module: ProjectorModule };
