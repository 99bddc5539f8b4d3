import { Controller, Get, Query, Res } from '@nestjs/common';
import type { Response } from 'express';
import { DAY_MS, patchLinkParts } from '#domain';
import { BlobStore, Bus, Clock } from '#log';
import { queries } from '#read-models';
import { Sessions } from './session.js';

const LINK_DAYS = 30;
const HEADERS = {
  'Content-Type': 'text/plain; charset=utf-8',
  'X-Content-Type-Options': 'nosniff',
  'Content-Security-Policy': "default-src 'none'; sandbox",
  'Cache-Control': 'no-store',
  'X-Robots-Tag': 'noindex',
};

/** The link that a review gives for a long patch. Its readers have no account here: the signature is the secret. */
@Controller()
export class Patches {
  constructor(
    private readonly sessions: Sessions,
    private readonly blobs: BlobStore,
    private readonly clock: Clock,
    private readonly bus: Bus,
  ) {}

  @Get('patch')
  async show(@Query() { run, diff, key }: Record<string, unknown>, @Res() response: Response): Promise<void> {
    response.set(HEADERS);
    const fix =
      isHex(run) &&
      isHex(diff) &&
      typeof key === 'string' &&
      this.bus.keyring.isSignedBy('forges', patchLinkParts(run, diff), key) &&
      (await queries.verifiedFixWith(this.sessions.nobody, run, diff));
    if (!fix) {
      response.status(404).send('There is no such patch. Check that the whole link was copied.\n');
    } else if (this.clock.nowMs() >= fix.checkedAt.getTime() + LINK_DAYS * DAY_MS) {
      response.status(410).send(`This link expired after ${LINK_DAYS} days. Comment @suture for a new patch.\n`);
    } else {
      response.send(Buffer.from(await this.blobs.get(diff)));
    }
  }
}

function isHex(value: unknown): value is string {
  return typeof value === 'string' && /^[0-9a-f]{1,64}$/.test(value);
}
