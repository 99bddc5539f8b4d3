import { readFile } from 'node:fs/promises';
import { RegistryUnavailable } from '../ecosystem.js';

/** A package manager's file of settings. One that is not there is empty. */
export function readConfiguration(path: string): Promise<string> {
  return readFile(path, 'utf8').catch(({ code }: NodeJS.ErrnoException) => {
    if (code === 'ENOENT' || code === 'ENOTDIR') return '';
    throw new RegistryUnavailable(`The configuration ${path} cannot be read (${code}). Check its path and rights.`);
  });
}
