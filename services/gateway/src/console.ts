import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Controller, Get, Res } from '@nestjs/common';
import type { Response } from 'express';
import expressStaticGzip from 'express-static-gzip';
import { Config, CONSOLE_DIR } from '#platform';
import { IdentityProvider } from './sign-in/identity-provider.js';

/** The first segments of the console's routes. Any other path stays a 404 for the programs that ask for it. */
const SECTIONS = [
  'approvals',
  'batches',
  'cases',
  'findings',
  'inventory',
  'memories',
  'pull-requests',
  'runs',
  'settings',
  'sign-in',
];

export const CONSOLE_PATHS = ['/', '/assets/*', ...SECTIONS.flatMap((name) => [`/${name}`, `/${name}/*`])];

/** Each name holds a hash of its file. */
export function assetServer(): ReturnType<typeof expressStaticGzip> {
  return expressStaticGzip(join(CONSOLE_DIR, 'assets'), {
    enableBrotli: true,
    orderPreference: ['br'],
    index: false,
    serveStatic: {
      immutable: true,
      maxAge: '1y',
      setHeaders: (response) => response.setHeader('X-Content-Type-Options', 'nosniff'),
    },
  });
}

/** The same page for every route and every visitor: all data comes through GraphQL. */
@Controller()
export class ConsolePages {
  constructor(
    private readonly provider: IdentityProvider,
    private readonly config: Config,
  ) {}

  @Get(['', ...SECTIONS.map((name) => `${name}{/*rest}`)])
  async show(@Res() response: Response): Promise<void> {
    const page = await readFile(join(CONSOLE_DIR, 'index.html'), 'utf8').catch(() => undefined);
    if (page === undefined) {
      response.status(503).type('text').send('The console is not built. Run `node scripts/build-console.js`.\n');
      return;
    }
    const nonce = randomBytes(16).toString('base64');
    response
      .set({
        'Content-Security-Policy': policyWith(nonce),
        'Cross-Origin-Opener-Policy': 'same-origin',
        'X-Content-Type-Options': 'nosniff',
        'Referrer-Policy': 'same-origin',
        'Cache-Control': 'no-store',
      })
      .send(
        page
          .replace('{nonce}', nonce)
          .replace('{provider}', String(this.provider.isSet))
          .replace('{trace-url}', encodeURIComponent(this.config.SUTURE_TRACE_URL ?? '')),
      );
  }
}

/** The nonce is for the styles that the component library writes. No inline script runs. */
function policyWith(nonce: string): string {
  const own = ['script', 'connect', 'font', 'img'].map((kind) => `${kind}-src 'self'`);
  const none = ['default-src', 'base-uri', 'form-action', 'frame-ancestors'].map((name) => `${name} 'none'`);
  return [...none, ...own, `style-src 'self' 'nonce-${nonce}'`].join('; ');
}
