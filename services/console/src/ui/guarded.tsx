import { Button, type ButtonProps, Fieldset, Stack, Tooltip } from '@mantine/core';
import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { type Need, useDenial } from '../session/me.js';
import { Notice } from './states.js';

export interface Guard {
  /** The permission that the server asks for. */
  readonly needs?: Need;
  /** Any other reason why it cannot be used now. */
  readonly obstacle?: string | false | null;
}

function useReason({ needs, obstacle }: Guard): string | undefined {
  return useDenial(needs) ?? (obstacle || undefined);
}

/** When it cannot be used it still takes the focus, and says why to a pointer, a finger and a screen reader. */
export function ActionButton({
  needs,
  obstacle,
  icon: Icon,
  onClick,
  type,
  ...button
}: Guard &
  Omit<ButtonProps, 'disabled'> & {
    readonly icon?: LucideIcon;
    readonly onClick?: () => void;
    readonly type?: 'submit';
    readonly 'aria-label'?: string;
  }): ReactNode {
  const reason = useReason({ needs, obstacle });
  return (
    <Tooltip label={reason} disabled={!reason}>
      <Button
        variant="default"
        leftSection={Icon && <Icon size={15} aria-hidden />}
        {...button}
        type={reason ? 'button' : type}
        data-disabled={reason ? true : undefined}
        aria-disabled={reason ? true : undefined}
        aria-description={reason}
        onClick={reason ? undefined : onClick}
      />
    </Tooltip>
  );
}

/** Disables every field inside, and says why above them. `inline` says it in a tooltip, for a switch in a row. */
export function Guarded({
  inline,
  children,
  ...guard
}: Guard & { readonly inline?: boolean; readonly children: ReactNode }): ReactNode {
  const reason = useReason(guard);
  const fields = (
    <Fieldset variant="unstyled" miw={0} m={0} disabled={reason !== undefined}>
      {children}
    </Fieldset>
  );
  if (!inline)
    return (
      <Stack gap="sm">
        {reason && <Notice>{reason}</Notice>}
        {fields}
      </Stack>
    );
  return (
    <Tooltip label={reason} disabled={!reason}>
      <div
        role="group"
        aria-label={reason}
        tabIndex={reason ? 0 : undefined}
        style={{ display: 'inline-block', width: 'fit-content', verticalAlign: 'middle' }}
      >
        {fields}
      </div>
    </Tooltip>
  );
}
