import { Text } from '@mantine/core';
import type { ReactNode } from 'react';

/** The main cell of a row that leads nowhere. */
export function Named({ detail, children }: { readonly detail?: ReactNode; readonly children: ReactNode }): ReactNode {
  return (
    <>
      <Text inherit fw={550}>
        {children}
      </Text>
      {detail && (
        <Text component="div" size="xs" c="dimmed">
          {detail}
        </Text>
      )}
    </>
  );
}
