import { appendFileSync } from 'node:fs';
import { inboxOf } from '#domain';
import { create, MessageParkedSchema, present } from '#events';
import { Bus, Clock, Log } from '#log';
import { openDatabase } from '#read-models';
import type { Balancer } from './balancer.js';
import type { Promised } from './checker.js';
import { type Install, LEASE_MS } from './install.js';
import { graphql, type Repository, type Scene, until } from './stories.js';

export interface Ground {
  readonly scene: Scene;
  readonly install: Install;
  readonly balancer: Balancer;
  readonly notesFile: string;
}

function repositoryWith({ scene }: Ground, has: (repository: Repository) => boolean): Repository {
  return present(scene.repositories.values().find(has));
}

/** Suture's commit once more, as a retry that did not look first would make it, on top of `parent`. */
function commitAgain({ git }: Repository, head: string, parent: string): void {
  const message = git.git('log', '-1', '--format=%B', head);
  const copy = git.git('commit-tree', '-p', parent, '-m', message, `${head}^{tree}`);
  const text = git.git('cat-file', 'commit', copy).replace(/^author Test/m, 'author Suture');
  git.write({ planted: `${text}\n` });
  git.git('update-ref', 'refs/heads/planted', git.git('hash-object', '-t', 'commit', '-w', 'planted'));
}

const isMerged = ({ pullRequests }: Repository): boolean => pullRequests.some(({ merged }) => merged);
const isCommented = ({ pullRequests: [first] }: Repository): boolean => first?.author === 'contributor';

/** For each promise, a breach of it in the real forge, log, database or runner's folder. Each gives words that the checker must say. */
export const PLANTS: Record<Promised, (ground: Ground) => string | Promise<string>> = {
  'no duplicate commit'(ground) {
    const forge = repositoryWith(ground, isCommented);
    const head = forge.pullRequest(1).head();
    commitAgain(forge, head, `${head}^`);
    return `${forge.fullName} has 2`;
  },

  'nothing is published unverified or unapproved'(ground) {
    const forge = repositoryWith(ground, isMerged);
    // On another parent it is another change, which nobody has verified.
    const head = forge.pullRequest(1).head();
    commitAgain(forge, head, head);
    return 'No verdict passes';
  },

  'no duplicate pull request'(ground) {
    const forge = repositoryWith(ground, isMerged);
    forge.addPullRequest({ branch: 'planted', base: 'main', author: ground.scene.github.botLogin });
    return forge.fullName;
  },

  'no duplicate merge'(ground) {
    const { git } = repositoryWith(ground, isMerged);
    git.git(
      'update-ref',
      'refs/heads/main',
      git.git('commit-tree', '-p', 'main', '-m', 'Merge pull request #1', 'main^{tree}'),
    );
    return '2 merges';
  },

  'no duplicate action'({ notesFile }) {
    appendFileSync(notesFile, 'planted\nplanted\n');
    return 'planted';
  },

  'no lasting duplicate comment or check'(ground) {
    const pullRequest = repositoryWith(ground, isCommented).pullRequest(1);
    const { author, body } = present(pullRequest.comments(ground.scene.github.botLogin)[0]);
    pullRequest.store(author, body);
    return pullRequest.repository.fullName;
  },

  async 'every run ends'({ scene }) {
    scene.user.mirror.intercept = () => new Promise(() => {});
    const [id, forge] = present(scene.repositories.entries().find(([, each]) => isCommented(each)));
    await forge.openPullRequest({ branch: 'stuck', files: scene.projects.vulnerable }).comment('writer', '@suture');
    const running = `{ runs(repositoryId: "${id}", statuses: [RUNNING]) { nodes { id } } }`;
    await until(
      'a run that is stuck',
      async () => (await graphql<{ nodes: unknown[] }>(scene, running)).nodes.length > 0,
    );
    return 'has not ended';
  },

  async 'no acknowledged delivery is lost'(ground) {
    ground.balancer.losing = true;
    await repositoryWith(ground, isCommented).pullRequest(1).comment('writer', '@suture');
    await ground.balancer.drained();
    return 'is not in the stream';
  },

  async 'no message is parked'({ install }) {
    const bus = await Bus.connect('notifier', install.address);
    const parked = create(MessageParkedSchema, { service: 'notifier', subject: 'planted', error: 'Planted.' });
    await new Log(bus, new Clock(), LEASE_MS)
      .execute(inboxOf('notifier'), 'planted', parked)
      .finally(() => bus.close());
    return 'Planted.';
  },

  async 'the read models equal a rebuild'({ install }) {
    const orm = openDatabase(install.databaseUrl);
    await orm.em
      .execute('update run set fixed_count = fixed_count + 1 where sequence = (select min(sequence) from run)')
      .finally(() => orm.close());
    return 'run has';
  },
};
