import { Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Disclosure, Verbatim } from '../ui/disclosure.js';
import { Outside } from '../ui/links.js';
import { Section } from '../ui/page.js';
import { Status } from '../ui/status.js';
import { type Case, checkLabel } from './labels.js';
import type { ShownExhibitFragment as Exhibit } from './operations.generated.js';

export function Checks({ of: { checks } }: { readonly of: Case }): ReactNode {
  const passed = checks.filter(({ status }) => status === 'PASS').length;
  return (
    <Section title="Checks" description={`${passed} of ${checks.length} passed. Open one for its evidence.`}>
      <CheckList checks={checks} evidence={checks.flatMap(({ evidence }) => evidence)} />
    </Section>
  );
}

export function CheckList({
  checks,
  evidence,
}: {
  readonly checks: readonly { name: string; status: string; summary: string }[];
  readonly evidence: readonly Exhibit[];
}): ReactNode {
  return (
    <div>
      {checks.map(({ name, status, summary }) => (
        <Disclosure
          key={name}
          summary={
            <>
              <Text span inherit fw={600} w="6.75rem">
                {checkLabel(name)}
              </Text>
              <Text span inherit w="6.25rem">
                <Status of={status} />
              </Text>
              <Text span inherit c="dimmed" flex="1 1 16rem" lineClamp={2}>
                {summary}
              </Text>
            </>
          }
        >
          <Evidence summary={summary} exhibits={evidence.filter(({ check }) => check === name)} />
        </Disclosure>
      ))}
    </div>
  );
}

function Evidence({
  summary,
  exhibits,
}: {
  readonly summary: string;
  readonly exhibits: readonly Exhibit[];
}): ReactNode {
  return (
    <Stack gap="sm">
      {(summary || exhibits.length === 0) && (
        <Text size="sm" style={{ whiteSpace: 'pre-wrap' }}>
          {summary || 'It left no evidence.'}
        </Text>
      )}
      {exhibits.map(({ title, commit, text, url }, at) => (
        <Stack key={at} gap={4}>
          <Text size="sm" fw={550}>
            <Outside href={url}>{title}</Outside>
            {commit && (
              <Text span size="xs" c="dimmed" ff="monospace" ml={8}>
                {commit.slice(0, 7)}
              </Text>
            )}
          </Text>
          {text && <Verbatim>{text}</Verbatim>}
        </Stack>
      ))}
    </Stack>
  );
}
