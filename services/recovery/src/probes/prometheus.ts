import { z } from 'zod';
import type { Probe, Reading } from '#domain';
import { get } from './get.js';

const MAX_ERROR_LENGTH = 300;

const sample = z.tuple([z.number(), z.string()]).transform(([, text]) => Number(text.replace('Inf', 'Infinity')));
const answered = z.object({
  status: z.literal('success'),
  warnings: z.array(z.string()).default([]),
  data: z.discriminatedUnion('resultType', [
    z.object({ resultType: z.literal('scalar'), result: sample }),
    // A native histogram has no value.
    z.object({ resultType: z.literal('vector'), result: z.array(z.object({ value: sample.default(NaN) })) }),
    z.object({ resultType: z.enum(['matrix', 'string']) }),
  ]),
});
const refused = z.object({ status: z.literal('error'), error: z.string() });

/** Prometheus is only the witness, so whatever keeps it from giving numbers is inconclusive. */
export async function readPrometheus(probe: Probe, authorization: string): Promise<Reading> {
  const url = new URL(probe.url);
  url.pathname = `${url.pathname.replace(/(\/api\/v1(\/query)?)?\/*$/, '')}/api/v1/query`;
  url.searchParams.set('query', probe.query);
  const answer = await get(url, authorization, true);
  if ('failure' in answer) return inconclusive(answer.failure);
  if (!answer.isWhole) return inconclusive('The answer is over 1 MB. Aggregate the query, as with max().');
  const json = jsonIn(answer.text);
  const { data, warnings } = answered.safeParse(json).data ?? {};
  if (!data || answer.status !== 200) {
    // What a proxy in front of it says may quote the header.
    const error = answer.status === 400 || answer.status === 422 ? refused.safeParse(json).data?.error : undefined;
    const told = error?.replaceAll(authorization.split(' ').at(-1) || '\0', '…').slice(0, MAX_ERROR_LENGTH);
    return inconclusive(told ? `The query was refused: ${told}` : `It answered ${answer.status}, with no result.`);
  }
  if (!('result' in data))
    return inconclusive(`The query gives a ${data.resultType}, and not a number for each series.`);
  const reading = judge(data.resultType === 'scalar' ? [data.result] : data.result.map(({ value }) => value), probe);
  const isInDoubt = reading.status === 'pass' && warnings?.length;
  return isInDoubt ? inconclusive('It answered with warnings, so series may be missing.') : reading;
}

function judge(values: readonly number[], { atLeast = -Infinity, atMost = Infinity }: Probe): Reading {
  if (values.length === 0) return inconclusive('The query gave no data.');
  // An infinite value is at no distance from a bound that was not set.
  const marginOf = (value: number): number => Math.min(value - atLeast || 0, atMost - value || 0);
  const numbers = values.filter((value) => !Number.isNaN(value));
  const [worst = NaN] = numbers.toSorted((a, b) => marginOf(a) - marginOf(b));
  const value = Number.isFinite(worst) ? worst : undefined;
  if (worst > atMost) return { status: 'fail', value, summary: `${worst} is above ${atMost}.` };
  if (worst < atLeast) return { status: 'fail', value, summary: `${worst} is below ${atLeast}.` };
  if (numbers.length < values.length) return inconclusive('The query gave NaN, as a ratio does with no traffic.');
  return { status: 'pass', value, summary: `${worst} is within its threshold.` };
}

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function inconclusive(summary: string): Reading {
  return { status: 'inconclusive', summary };
}
