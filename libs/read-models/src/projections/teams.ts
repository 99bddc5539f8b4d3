import { BlobLost, type CodeOwners, getJson } from '#domain';
import { BranchScannedSchema, TeamDeletedSchema, TeamSetSchema } from '#events';
import { on } from '../projection.js';
import { storable } from '../bulk.js';
import { BranchTable } from '../tables/findings.js';
import { CODE_OWNER_ID, TeamTable } from '../tables/teams.js';

const INSERT = `
  insert into code_owner (id, branch_id, in_repository, handles)
  select ${CODE_OWNER_ID}, ?, repository_id, handles
  from (values (?::text, ?::text)) place (repository_id, branch), jsonb_to_recordset(?) owned (file text, handles text[])
  on conflict do nothing`;

/** They follow the backlog's, which make a branch's row. */
export const teamProjections = [
  on(TeamSetSchema, ({ event: { id, name, repositoryIds, handles } }, { rows }) =>
    rows.put(TeamTable, { id, name, repositoryIds, handles }),
  ),
  on(TeamDeletedSchema, ({ event: { id, name } }, { rows }) =>
    rows.put(TeamTable, { id, name, repositoryIds: [], handles: [] }),
  ),

  // Most scans change no owner, and so write nothing.
  on(BranchScannedSchema, async ({ aggregateId: branchId, event }, { rows, blobs }) => {
    const { repositoryId, branch, ownersBlob } = event;
    if (((await rows.get(BranchTable, branchId))?.ownersBlob ?? '') === ownersBlob) return;
    const owners = ownersBlob ? await getJson<CodeOwners>(blobs, ownersBlob).catch(noneIfLost) : [];
    const owned = JSON.stringify(storable(owners.map(([file, handles]) => ({ file, handles }))));
    rows.execute('delete from code_owner where branch_id = ?', [branchId]);
    rows.execute(INSERT, [branchId, repositoryId, branch, owned]);
    await rows.update(BranchTable, branchId, { ownersBlob });
  }),
];

/** A lost blob must not stop every later event from being projected. */
function noneIfLost(error: unknown): CodeOwners {
  if (error instanceof BlobLost) return [];
  throw error;
}
