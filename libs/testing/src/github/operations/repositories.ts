import { moveBranch } from '../branch-rules.js';
import type { TreeEntry } from '../git-objects.js';
import type { MergeMethod } from '../repository.js';
import { repositoryJson, userJson } from '../resources.js';
import { failure, NOT_FOUND, onRepository } from './operation.js';

export const REPOSITORY_OPERATIONS = {
  'repos/get': onRepository('metadata', (repository) => {
    const allows = (method: MergeMethod): boolean => repository.mergeMethods.has(method);
    const methods = {
      allow_merge_commit: allows('merge'),
      allow_squash_merge: allows('squash'),
      allow_rebase_merge: allows('rebase'),
    };
    return { status: 200, body: { ...repositoryJson(repository), ...methods } };
  }),

  'repos/get-collaborator-permission-level': onRepository('metadata', ({ collaborators }, { parameters }) => {
    const { username = '' } = parameters;
    const permission = collaborators.get(username) ?? 'none';
    if (username.endsWith('[bot]')) return failure(404, `${username} is not a user`);
    return { status: 200, body: { permission, role_name: permission, user: userJson(username) } };
  }),

  'repos/compare-commits': onRepository('contents', async ({ objects }, { parameters: { base = '', head = '' } }) => {
    const sha = await objects.mergeBase(base, head);
    return sha ? { status: 200, body: { merge_base_commit: { sha } } } : NOT_FOUND;
  }),

  'git/get-ref': onRepository('contents', ({ objects }, { parameters }) => {
    const ref = `refs/${parameters.ref}`;
    const sha = objects.at(ref);
    return sha ? { status: 200, body: { ref, object: { type: 'commit', sha } } } : NOT_FOUND;
  }),

  'git/list-matching-refs': onRepository('contents', ({ objects }, { parameters }) => {
    const refs = objects.branches().map((branch) => `refs/heads/${branch}`);
    const matching = refs.filter((ref) => ref.startsWith(`refs/${parameters.ref}`));
    return { status: 200, body: matching.map((ref) => ({ ref, object: { type: 'commit', sha: objects.at(ref) } })) };
  }),

  'git/get-commit': onRepository('contents', async ({ objects }, { parameters: { commit_sha: sha = '' } }) =>
    (await objects.has(sha)) ? { status: 200, body: { sha, tree: { sha: await objects.treeOf(sha) } } } : NOT_FOUND,
  ),

  'git/create-blob': onRepository<{ content: string; encoding?: 'utf-8' | 'base64' }>(
    'contents',
    async ({ objects }, { body }) => ({
      status: 201,
      body: { sha: await objects.writeBlob(Buffer.from(body.content, body.encoding)) },
    }),
  ),

  'git/create-tree': onRepository<{ base_tree?: string; tree: TreeEntry[] }>(
    'contents',
    async ({ objects }, { body }) => ({
      status: 201,
      body: { sha: await objects.writeTree(body.base_tree, body.tree) },
    }),
  ),

  'git/create-commit': onRepository<{ message: string; tree: string; parents?: string[] }>(
    'contents',
    async ({ objects }, { body: { message, tree, parents = [], ...identities } }) => {
      const signed = Object.keys(identities).length === 0;
      return { status: 201, body: { sha: await objects.writeCommit({ message, tree, parents, signed }) } };
    },
  ),

  'git/create-ref': onRepository<{ ref: string; sha: string }>('contents', async (repository, { body, grant }) => {
    const { ref, sha } = body;
    const rejection = await moveBranch(repository, grant, { ref, from: undefined, to: sha });
    if (!rejection) return { status: 201, body: { ref, object: { type: 'commit', sha } } };
    return failure(422, rejection.type === 'STALE_DATA' ? 'Reference already exists' : rejection.message);
  }),
};
