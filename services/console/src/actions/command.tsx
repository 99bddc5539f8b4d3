import { Code } from '@mantine/core';
import type { ReactNode } from 'react';

/** It wraps and never scrolls, so that no part of what is approved is out of sight. */
export function Command({ children }: { readonly children: string }): ReactNode {
  return (
    <Code block fz="sm" style={{ whiteSpace: 'break-spaces', overflowWrap: 'anywhere', fontVariantLigatures: 'none' }}>
      {children}
    </Code>
  );
}
