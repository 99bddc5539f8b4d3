import { Button, Menu, Text } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { useMutation } from '@tanstack/react-query';
import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { downloadPieces } from '../ui/download.js';
import { ExportFindingsDocument, type FindingFilter } from './operations.generated.js';

const FORMATS = [
  { format: 'CSV', label: 'CSV', use: 'For a spreadsheet', file: 'findings.csv' },
  { format: 'SARIF', label: 'SARIF', use: 'With dismissed findings', file: 'findings.sarif' },
  { format: 'OPENVEX', label: 'OpenVEX', use: 'With dismissed and closed findings', file: 'findings.openvex.json' },
] as const;

export function ExportMenu({ filter }: { readonly filter: FindingFilter }): ReactNode {
  const { mutate, isPending } = useMutation({
    mutationFn: ({ format, file }: (typeof FORMATS)[number]) =>
      downloadPieces(file, ExportFindingsDocument, { format, filter }),
    onError: ({ message }) =>
      notifications.show({ color: 'red', title: 'Nothing was exported', message, autoClose: false }),
  });
  return (
    <Menu position="bottom-end" shadow="md">
      <Menu.Target>
        <Button variant="default" leftSection={<Download size={15} />} loading={isPending}>
          Export
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {FORMATS.map((each) => (
          <Menu.Item key={each.format} onClick={() => mutate(each)}>
            {each.label}
            <Text size="xs" c="dimmed">
              {each.use}
            </Text>
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
