import { Controller, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import pLimit from 'p-limit';
import { Refusal } from '#domain';
import { queries } from '#read-models';
import { callerOf } from '../authenticate.js';
import { type Session, Sessions } from '../session.js';
import { type Incident, incidentsIn } from './alerts.js';
import { openCase } from './change.js';

const AT_ONCE = 16;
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
      const limit = pLimit(AT_ONCE);
      const opening = incidentsIn(request.body).map((incident) => limit(() => open(session, incident)));
      // One that is refused must not keep back the others.
      await Promise.allSettled(opening);
      const caseIds = await Promise.all(opening);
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
