import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import type { streamText } from 'ai';
import { type ModelChoice, Provider } from '#events';
import { MAX_OUTPUT_TOKENS, ModelUnavailable } from '../agent.js';
import type { Endpoint } from '../endpoint.js';

export type ModelSettings = Pick<Parameters<typeof streamText>[0], 'model' | 'maxOutputTokens' | 'providerOptions'>;

export function languageModel(
  { provider, name }: ModelChoice,
  { url, key, isProvidersOwn }: Endpoint,
  maxOutputTokens = MAX_OUTPUT_TOKENS,
): ModelSettings {
  if (isProvidersOwn && !key) throw new ModelUnavailable(`${name} needs a key. Set SUTURE_MODEL_API_KEY.`);
  // A redirect would carry the key and the code to an address that nobody chose.
  const common = { baseURL: url, fetch: ((to, init) => fetch(to, { ...init, redirect: 'manual' })) as typeof fetch };
  if (provider === Provider.OPENAI) {
    return {
      model: createOpenAICompatible({ ...common, name: 'openai', apiKey: key, includeUsage: true })(name),
      // Other servers differ on what the limit is called, and some refuse one that is beyond a small model's context.
      providerOptions: isProvidersOwn ? { openai: { max_completion_tokens: maxOutputTokens } } : {},
    };
  }
  return {
    // Given no key at all, the SDK would take the one in the environment.
    model: createAnthropic({ ...common, apiKey: key ?? '' })(name),
    maxOutputTokens,
    providerOptions: { anthropic: { cacheControl: { type: 'ephemeral' } } },
  };
}
