import { NativeSelect, Text } from '@mantine/core';
import { Zap, ZapOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAction } from '../../api/use-action.js';
import { classLabel } from '../../cases/labels.js';
import { Dialog, DialogButton } from '../../ui/dialog.js';
import { ActionButton, Guarded } from '../../ui/guarded.js';
import { Named } from '../../ui/named.js';
import { Section } from '../../ui/page.js';
import { Notice } from '../../ui/states.js';
import { Table } from '../../ui/table.js';
import { Time } from '../../ui/time.js';
import { actorName, count, optionsOf } from '../../ui/words.js';
import {
  type CasePolicyQuery,
  ConfigureCasePolicyDocument,
  type Level,
  SwitchAutoRemediationDocument,
} from './operations.generated.js';

export type Policy = CasePolicyQuery['casePolicy'];

const LEVELS: Readonly<Record<Level, string>> = {
  NEVER: 'Stays manual',
  ASK: 'Waits before building',
  BUILD: 'Waits before merging',
  AUTO: 'Merges alone, with five passes',
};

export function AutoRemediation({ of: policy }: { readonly of: Policy }): ReactNode {
  const { on, by, at } = policy.autoRemediation;
  const press = useAction(SwitchAutoRemediationDocument);
  return (
    <Section title="Auto-remediation">
      <Notice
        tone={on ? 'warning' : 'neutral'}
        title={on ? 'On: fixes of a class at auto merge alone' : 'Off: a person approves every merge'}
        action={
          on ? (
            <ActionButton
              icon={ZapOff}
              needs="SWITCH_AUTO_REMEDIATION"
              loading={press.pending}
              onClick={() => press.run({ on: false })}
            >
              Turn it off
            </ActionButton>
          ) : (
            <DialogButton
              icon={Zap}
              needs="SWITCH_AUTO_REMEDIATION"
              dialog={(close) => <TurnOn of={policy} close={close} />}
            >
              Turn it on
            </DialogButton>
          )
        }
      >
        {by && at ? (
          <>
            Turned {on ? 'on' : 'off'} by {actorName(by)}, <Time at={at} />.
          </>
        ) : (
          'It has never been on.'
        )}{' '}
        Turning it off returns every class from auto to build.
      </Notice>
    </Section>
  );
}

function TurnOn({
  of: { classes, autoMergesADay },
  close,
}: {
  readonly of: Policy;
  readonly close: () => void;
}): ReactNode {
  const press = useAction(SwitchAutoRemediationDocument, { inline: true, onDone: close });
  const atAuto = classes.flatMap(({ level, fixClass }) => (level === 'AUTO' ? [classLabel(fixClass)] : []));
  return (
    <Dialog
      danger
      title="Let fixes merge alone?"
      confirm="Turn on auto-remediation"
      action={press}
      onConfirm={() => press.run({ on: true })}
      onClose={close}
    >
      <Text size="sm">
        Up to {count(autoMergesADay, 'fix', 'fixes')} a day will merge with five passes and no approval, each with a
        receipt that names you. Never one from a ticket or an incident, or one that takes a newly published version.
      </Text>
      <Text size="sm">{atAuto.length > 0 ? `At auto now: ${atAuto.join('; ')}.` : 'No class is at auto yet.'}</Text>
    </Dialog>
  );
}

export function Classes({ of: { classes } }: { readonly of: Policy }): ReactNode {
  const configure = useAction(ConfigureCasePolicyDocument, { done: 'The level is saved.' });
  const figure = { end: true, phone: 'labelled' } as const;
  return (
    <Section
      title="Classes of fix"
      description="A finding's kind, with the method that fixes it. A rollback or a recurrence drops a class from auto to build."
    >
      <Table
        label="Classes of fix"
        rows={classes.map((it) => ({ id: it.fixClass, ...it }))}
        columns={[
          {
            title: 'Class',
            main: true,
            cell: ({ fixClass, level, levelInForce }) => (
              <Named
                detail={`${LEVELS[levelInForce]}${level === levelInForce ? '' : ', while auto-remediation is off'}`}
              >
                {classLabel(fixClass)}
              </Named>
            ),
          },
          {
            title: 'Level',
            cell: ({ fixClass, level }) => (
              <Guarded inline needs="CHANGE_SETTINGS">
                <NativeSelect
                  size="xs"
                  w={96}
                  aria-label={`Level of ${classLabel(fixClass)}`}
                  data={optionsOf(Object.keys(LEVELS))}
                  value={level}
                  onChange={({ target }) =>
                    configure.run({ input: { levels: [{ fixClass, level: target.value as Level }] } })
                  }
                />
              </Guarded>
            ),
          },
          { ...figure, title: 'Merged', cell: ({ merged }) => merged },
          { ...figure, title: 'Rejected', cell: ({ rejected }) => rejected },
          { ...figure, title: 'Rolled back', cell: ({ rolledBack }) => rolledBack },
        ]}
      />
    </Section>
  );
}
