import { type ArgumentsHost, Catch, Logger, type Type } from '@nestjs/common';
import { BaseExceptionFilter } from '@nestjs/core';
import { createUnionType, Field, ObjectType } from '@nestjs/graphql';
import { GraphQLError, type GraphQLFormattedError } from 'graphql';
import { BlobLost, Refusal } from '#domain';
import { NotYetReadable } from './session.js';

@ObjectType('Refusal', { description: 'The request was understood and turned down. Nothing changed.' })
class RefusalType {
  @Field(() => String, { description: 'For programs, such as `FORBIDDEN` or `NOT_FOUND`.' })
  code!: string;

  @Field(() => String, { description: 'For people: the cause, and what to do.' })
  message!: string;
}

/** The type of a mutation's result. */
export function orRefusal(name: string, type: Type): unknown {
  return createUnionType({
    name,
    description: 'What a mutation came to, or why it was turned down.',
    types: () => [type, RefusalType],
    resolveType: (value: object) => ('code' in value ? RefusalType : type),
  });
}

/** A mutation returns a refusal as data. GraphQL would take an `Error` for a failure, so it is copied. */
export async function refusalAsResult<T>(work: () => Promise<T>): Promise<T | RefusalType> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof Refusal) return { code: error.code, message: error.message };
    throw error;
  }
}

/** Nest would log a query's refusal as an error, though it is only the caller's answer. */
@Catch(Refusal)
export class PassRefusalsOn extends BaseExceptionFilter {
  override catch(refusal: Refusal, host: ArgumentsHost): void {
    // oxlint-disable-next-line promise/valid-params -- This is no promise.
    if (host.getType() === 'http') return super.catch(refusal, host);
    new Logger('gateway').log(`A query was refused: ${refusal.code}`);
    throw refusal;
  }
}

/** A query's refusal is an error with its code. Any other cause is for the log, as it may quote SQL. */
export function formatError(formatted: GraphQLFormattedError, error: unknown): GraphQLFormattedError {
  const cause = error instanceof GraphQLError ? error.originalError : error;
  if (cause instanceof Refusal || cause instanceof NotYetReadable)
    return { ...formatted, extensions: { code: cause.code } };
  if (cause instanceof BlobLost) {
    const message =
      'That is no longer stored. What a run made is kept for SUTURE_RETENTION_DAYS, and evidence for 24 months.';
    return { ...formatted, message, extensions: { code: 'NO_LONGER_STORED' } };
  }
  if (formatted.extensions?.['code'] !== 'INTERNAL_SERVER_ERROR') return formatted;
  new Logger('gateway').error(`${formatted.path?.join('.')} failed: ${formatted.message}`);
  return { ...formatted, message: 'The gateway could not answer. Its log has the cause.' };
}
