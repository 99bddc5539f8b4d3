import { Controller } from '@nestjs/common';
import { TestSandbox } from '#commands';
import { messageOf, type Tried } from '#domain';
import { OnCommand } from '#log';
import { Config } from '#platform';
import { runnerOf } from '#worker';

const ANSWER_WITHIN_MS = 45_000;

@Controller()
export class TrySandbox {
  constructor(private readonly config: Config) {}

  @OnCommand(TestSandbox)
  async run(): Promise<Tried[]> {
    const job = { files: new Map(), command: ['/bin/sh', '-c', ':'], hosts: [] };
    const fault = await runnerOf(this.config)
      .run({ ...job, signal: AbortSignal.timeout(ANSWER_WITHIN_MS) })
      .then(({ exitCode, output }) => (exitCode === 0 ? undefined : `An empty job failed: ${output}`), messageOf);
    return [{ name: 'Sandbox', status: fault ? 'fail' : 'pass', summary: fault ?? 'It ran a job for the verifier.' }];
  }
}
