import type { Browser } from 'playwright-core';
import { debianProgram } from './debian.js';

/** So that it reaches for nothing but the page. */
const FLAGS = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];

export async function chromiumProgram(): Promise<string> {
  return process.env['CHROMIUM'] || debianProgram('chromium', 'chromium-browser', 'google-chrome');
}

export async function launchChromium(executablePath: string): Promise<Browser> {
  // Most tests need no browser, and this takes long to load.
  const { chromium } = await import('playwright-core');
  return chromium.launch({ executablePath, args: FLAGS });
}
