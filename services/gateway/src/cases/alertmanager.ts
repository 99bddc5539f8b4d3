import { Controller, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Refusal } from '#domain';
import { queries } from '#read-models';
import { callerOf } from '../authenticate.js';
import { type Session, Sessions } from '../session.js';
import { type Incident, incidentsIn } from './alerts.js';
import { openCase } from './change.js';

/** Alertmanager sends a message again after a 5xx, which is what any other refusal gets. */
const STATUSES: Readonly<Record<string, number>> = { INVALID_INPUT: 400, FORBIDDEN: 403, NOT_FOUND: 403 };

@Controller()
export class AlertmanagerDoor {
  constructor(private readonly sessions: Sessions) {}

  @Post('alertmanager')
  async receive(@Req() request: Request, @Res() response: Response): Promise<void> {
    const session = this.sessions.open(callerOf(response));
    try {
      session.require('start-fixes');
      const caseIds: string[] = [];
      const failures: unknown[] = [];
      // One that is refused must not keep back the others.
      for (const incident of incidentsIn(request.body)) {
        await open(session, incident).then(
          (id) => caseIds.push(id),
          (error: unknown) => failures.push(error),
        );
      }
      if (failures.length > 0) throw failures[0];
      response.status(200).json({ caseIds });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      response.status(STATUSES[error.code] ?? 503).json({ code: error.code, message: error.message });
    }
  }
}

/** An alert whose repository is not connected still opens its case, for a person to place. */
async function open(session: Session, { repository, ...input }: Incident): Promise<string> {
  const repositoryId = repository ? await queries.repositoryOfService(session.reader(), repository) : undefined;
  return (await openCase(session, { ...input, repositoryId })).id;
}
