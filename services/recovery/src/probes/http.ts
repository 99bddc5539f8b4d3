import type { Probe, Reading } from '#domain';
import { get } from './get.js';

/** It is the service itself that is asked, so no answer is a failure. Nothing that it says is kept. */
export async function readHttp({ url, expectedStatus, expectedText }: Probe, authorization: string): Promise<Reading> {
  const answer = await get(new URL(url), authorization, expectedText !== '');
  if ('failure' in answer) return { status: 'fail', summary: answer.failure };
  const { status, text, tookMs: value } = answer;
  if (expectedStatus ? status !== expectedStatus : status < 200 || status > 299) {
    const redirect = status >= 300 && status < 400 ? ', and a redirect is not followed' : '';
    return { status: 'fail', value, summary: `It answered ${status}${redirect}.` };
  }
  return text.includes(expectedText)
    ? { status: 'pass', value, summary: `It answered ${status}.` }
    : { status: 'fail', value, summary: `It answered ${status}, without the expected text.` };
}
