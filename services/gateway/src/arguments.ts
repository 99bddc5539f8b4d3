import type { PipeTransform, Type } from '@nestjs/common';
import { Args, ArgsType, Field, ID } from '@nestjs/graphql';
import { IsOptional } from 'class-validator';
import { IsId } from '#commands';
import { validated } from '#log';
import { CursorArgs } from './paging.js';

@ArgsType()
export class InRepositoryArgs extends CursorArgs {
  @Field(() => ID, { nullable: true })
  @IsOptional()
  @IsId()
  repositoryId?: string;
}

@ArgsType()
export class InCaseArgs extends InRepositoryArgs {
  @Field(() => ID, { nullable: true })
  @IsOptional()
  @IsId()
  caseId?: string;
}

@ArgsType()
export class IdArgs {
  @Field(() => ID)
  @IsId()
  id!: string;
}

/** A command's input is checked by the service that owns it; everything else is checked here. */
export function ValidArgs(type: Type<object>): ParameterDecorator {
  const pipe: PipeTransform<object> = { transform: (plain) => validated(type, plain) };
  return Args({ type: () => type }, pipe);
}
