import { Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Disclosure, Verbatim } from '../../ui/disclosure.js';

type Way = readonly [name: string, advice: string, ...lines: string[]];

const WAYS = {
  forges: [
    [
      'GitHub',
      'Run this where Suture runs, and open the link that it prints. It creates an App and saves its credentials.',
      `suture github create-app --organisation <name> --public-url ${location.origin}`,
    ],
    [
      'Gitea or Forgejo',
      'Give Suture an account that administers the repositories, and a token with write:repository, write:issue, write:user and read:organization. Then set:',
      'SUTURE_GITEA_URL=https://gitea.example.com',
      'SUTURE_GITEA_TOKEN=<the token>',
      'SUTURE_GITEA_WEBHOOK_SECRET=<a long random text>',
      `SUTURE_PUBLIC_URL=${location.origin}`,
    ],
  ],
  model: [
    [
      'Anthropic or OpenAI',
      'Set these in the environment. For OpenAI, begin the name with openai: instead.',
      'SUTURE_MODEL=anthropic:<model>',
      'SUTURE_MODEL_API_KEY=<the key>',
    ],
    [
      'a model of your own',
      "Any server that speaks OpenAI's chat completions will do.",
      'SUTURE_MODEL=openai:<model>',
      'SUTURE_MODEL_URL=http://localhost:11434/v1',
      'SUTURE_MODEL_RATES=0,0',
    ],
    [
      'Claude Code',
      'It runs the claude program on the PATH, with the sign-in of that host.',
      'SUTURE_MODEL=claude-code',
    ],
  ],
  registries: [
    [
      'npm',
      "Put these in ~/.npmrc of the account that runs Suture. A repository's own is never used.",
      '@acme:registry=https://npm.example.com/',
      '//npm.example.com/:_authToken=<the token>',
    ],
    [
      'Python, Go or Cargo',
      "Set the package manager's own variables in the environment.",
      'PIP_INDEX_URL=https://<user>:<token>@pypi.example.com/simple',
      'GOPROXY=https://<user>:<token>@go.example.com',
      'CARGO_REGISTRIES_ACME_INDEX=sparse+https://crates.example.com/',
      'CARGO_REGISTRIES_ACME_TOKEN=<the token>',
    ],
  ],
} satisfies Record<string, readonly Way[]>;

/** How to set a connection that the console can only test. */
export function SetUp({ of }: { readonly of: keyof typeof WAYS }): ReactNode {
  return (
    <div>
      {WAYS[of].map(([name, advice, ...lines]) => (
        <Disclosure key={name} summary={`Set up ${name}`}>
          <Stack gap={6}>
            <Text size="sm">{advice}</Text>
            <Verbatim>{lines.join('\n')}</Verbatim>
          </Stack>
        </Disclosure>
      ))}
    </div>
  );
}
