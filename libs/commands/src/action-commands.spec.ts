import { validated } from '#log';
import { DiscardApprovalInput } from './approval-commands.js';
import { catalogEntryOf, DefineActionInput, matchesWhole } from './catalog-commands.js';

const ID = '0'.repeat(20);
const entryOf = (more) =>
  catalogEntryOf(validated(DefineActionInput, { runnerId: ID, name: 'a', command: 'a', ...more }));

it('takes a rejection whose reason was left empty', () => {
  expect(validated(DiscardApprovalInput, { approvalId: ID, reason: '' }).reason).toBe('');
  expect(() => validated(DiscardApprovalInput, { approvalId: ID, reason: 'x'.repeat(2001) })).toThrow('reason');
});

it("gives an entry's approval an hour and its command five minutes, and refuses more than the limits", () => {
  expect(entryOf()).toMatchObject({ approvalMinutes: 60, timeoutSeconds: 300, windowHours: 0 });
  expect(() => entryOf({ approvalMinutes: 1441 })).toThrow('approvalMinutes');
  expect(() => entryOf({ timeoutSeconds: 21_601 })).toThrow('timeoutSeconds');
});

it('matches a pattern against the whole value, and refuses one that is not RE2', () => {
  expect(['web', 'db', 'web-2', 'my-db'].filter((value) => matchesWhole('web|db', value))).toEqual(['web', 'db']);
  expect(() => entryOf({ parameters: [{ name: 'a', pattern: '(?=a)' }] })).toThrow("RE2's syntax");
});
