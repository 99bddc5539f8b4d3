import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Controller } from '@nestjs/common';
import { agentFor, greet, modelChoiceFrom, ModelUnavailable } from '#agents';
import { TestModel, TestRegistry, type TestRegistryInput } from '#commands';
import { listReleases, MAIN_SOURCE, NO_RELEASES } from '#dependencies';
import type { Tried } from '#domain';
import { OnCommand } from '#log';

/** Someone is waiting for the answer. */
const ANSWER_WITHIN_MS = 25_000;

@Controller()
export class TestConnections {
  /** It belongs to no run, so nothing meters it. */
  @OnCommand(TestModel)
  async model(): Promise<Tried[]> {
    const model = modelChoiceFrom(process.env);
    if (!model) return [{ name: 'Model', status: 'did-not-run', summary: 'SUTURE_MODEL is not set.' }];
    const { name } = model;
    const signal = AbortSignal.timeout(ANSWER_WITHIN_MS);
    try {
      await greet(agentFor(model, process.env).agent, signal);
      return [{ name, status: 'pass', summary: 'It answered.' }];
    } catch (error) {
      if (signal.aborted) return [{ name, status: 'fail', summary: 'It did not answer in time.' }];
      if (error instanceof ModelUnavailable) return [{ name, status: 'fail', summary: error.message }];
      throw error;
    }
  }

  @OnCommand(TestRegistry)
  async registry({ ecosystem, package: name }: TestRegistryInput): Promise<Tried[]> {
    // An empty cache, or an old answer would pass for the registry's.
    const cacheDir = await mkdtemp(join(tmpdir(), 'suture-registry-test-'));
    const answers = await listReleases({
      questions: [{ ecosystem, name, source: MAIN_SOURCE }],
      registries: { env: process.env, cacheDir },
      signal: AbortSignal.timeout(ANSWER_WITHIN_MS),
    }).finally(() => rm(cacheDir, { recursive: true, force: true }));
    return answers.map(({ digest, failure }) => {
      const fault =
        digest === NO_RELEASES ? `It lists no release of ${name}. Check the name, and the credentials.` : failure;
      return {
        name: ecosystem,
        status: fault ? 'fail' : 'pass',
        summary: fault ?? `It lists the releases of ${name}.`,
      };
    });
  }
}
