import { Box, Button, Group, Skeleton, Stack, Text } from '@mantine/core';
import { Inbox, Info, type LucideIcon, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { hasCode } from '../api/request.js';
import type { Read } from '../api/use-read.js';
import { type Tone, toneColor } from './status.js';

/** Says why there is nothing, and what to do next. */
export function Empty({
  title,
  icon: Icon = Inbox,
  children,
  action,
}: {
  readonly title: string;
  readonly icon?: LucideIcon;
  readonly children?: ReactNode;
  readonly action?: ReactNode;
}): ReactNode {
  return (
    <Stack align="center" gap={6} py={48} px="md" ta="center">
      <Icon size={28} strokeWidth={1.5} color="var(--mantine-color-dimmed)" aria-hidden />
      <Text fw={600} mt={4}>
        {title}
      </Text>
      {children && (
        <Text c="dimmed" size="sm" maw={460}>
          {children}
        </Text>
      )}
      {action && <Box mt="xs">{action}</Box>}
    </Stack>
  );
}

export function Notice({
  tone = 'neutral',
  title,
  children,
  action,
}: {
  readonly tone?: Tone;
  readonly title?: string;
  readonly children?: ReactNode;
  readonly action?: ReactNode;
}): ReactNode {
  const color = toneColor(tone);
  const Icon = ['bad', 'warning', 'unexamined'].includes(tone) ? TriangleAlert : Info;
  return (
    <Group
      role={tone === 'bad' ? 'alert' : undefined}
      justify="space-between"
      gap="xs"
      fz="sm"
      px="sm"
      py={10}
      bdrs={6}
      bg={`color-mix(in srgb, ${color} 6%, transparent)`}
      bd={`1px ${tone === 'unexamined' ? 'dashed' : 'solid'} color-mix(in srgb, ${color} 35%, transparent)`}
    >
      <Group gap={10} wrap="nowrap" align="start" flex="1 1 16rem">
        <Icon size={16} color={color} style={{ marginTop: 2 }} aria-hidden />
        <Box miw={0} flex={1}>
          {title && (
            <Text size="sm" fw={600}>
              {title}
            </Text>
          )}
          {children}
        </Box>
      </Group>
      {action}
    </Group>
  );
}

/** Nothing while there is no error. */
export function Problem({
  error,
  title,
  retry,
}: {
  readonly error: Error | null;
  readonly title?: string;
  readonly retry?: () => unknown;
}): ReactNode {
  if (!error) return null;
  if (retry && hasCode(error, 'FORBIDDEN')) return <Notice title="Your role cannot see this">{error.message}</Notice>;
  const action = retry && (
    <Button variant="default" size="xs" onClick={() => void retry()}>
      Try again
    </Button>
  );
  return (
    <Notice tone="bad" title={title} action={action}>
      {error.message}
    </Notice>
  );
}

function Loading({ rows = 5 }: { readonly rows?: number }): ReactNode {
  return (
    <Stack gap="xs" role="status" aria-label="Loading" aria-busy>
      {Array.from({ length: rows }, (_row, at) => (
        <Skeleton key={at} height={32} opacity={0.6 - at * 0.08} />
      ))}
    </Stack>
  );
}

/** What was read before stays on screen after a failure, and is marked as old. */
export function Loaded<Result>({
  read,
  rows,
  children,
}: {
  readonly read: Read<Result>;
  readonly rows?: number;
  readonly children: (result: Result) => ReactNode;
}): ReactNode {
  const { data, error, refetch } = read;
  if (data === undefined || hasCode(error, 'FORBIDDEN'))
    return error ? <Problem error={error} title="This could not be loaded" retry={refetch} /> : <Loading rows={rows} />;
  return (
    <>
      <Problem error={error} title="This may be out of date" retry={refetch} />
      {children(data)}
    </>
  );
}
