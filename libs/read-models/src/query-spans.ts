import { DefaultLogger, type LogContext } from '@mikro-orm/core';
import { isExported, recordSpan } from '#telemetry';

/** MikroORM tells its logger of each query. The text is left out of the span, as it has the values in it. */
export class QuerySpans extends DefaultLogger {
  override logQuery({ query, took = 0, level }: { query: string } & LogContext): void {
    if (!isExported()) return;
    const operation = /\w+/.exec(query)?.[0].toUpperCase() ?? 'postgresql';
    const table = /^[^']*?\b(?:from|into|update) "?(\w+)/i.exec(query)?.[1];
    const attributes = { 'db.system.name': 'postgresql', 'db.operation.name': operation, 'db.collection.name': table };
    recordSpan(`${operation} ${table ?? ''}`.trim(), Date.now() - took, attributes, level === 'error');
  }
}
