import { mkdir, readFile, statfs } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { Pulse } from '#domain';
import type { Bus } from '#log';
import type { Config } from './config.js';

const MANIFEST = resolve(import.meta.dirname, '../../../../package.json');

export async function pulseOf({ SUTURE_DATA }: Config, { hasStuckWrites }: Bus): Promise<Pulse> {
  await mkdir(SUTURE_DATA, { recursive: true, mode: 0o700 });
  const [manifest, { bavail, bsize }] = await Promise.all([readFile(MANIFEST, 'utf8'), statfs(SUTURE_DATA)]);
  return {
    version: (JSON.parse(manifest) as Pulse).version,
    nowMs: Date.now(),
    freeBytes: bavail * bsize,
    hasStuckWrites,
  };
}
