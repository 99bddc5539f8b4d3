import { Group } from '@mantine/core';
import type { ReactNode } from 'react';

/** The column that holds a row's buttons. */
export const ACTIONS = { title: 'Actions', untitled: true, end: true };

export function RowActions({ children }: { readonly children: ReactNode }): ReactNode {
  return (
    <Group gap={6} justify="end" wrap="nowrap">
      {children}
    </Group>
  );
}
