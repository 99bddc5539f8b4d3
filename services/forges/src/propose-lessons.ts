import { Controller } from '@nestjs/common';
import {
  MEMORIES_A_REPLY,
  ProposeLessons,
  type ProposeLessonsInput,
  type ProposedLessons,
  ReadMemories,
} from '#commands';
import {
  digestOf,
  lessonProposal,
  lessonReview,
  mayPublishLessons,
  memoryIdOfLesson,
  type MemoryText,
  noSuchBranch,
  type Patch,
  refuse,
  sha256,
} from '#domain';
import { create, type LessonsProposed, LessonsProposedSchema, present } from '#events';
import type { OpenedPullRequest, PullRequestContent } from '#forge';
import { Commands, Log, OnCommand } from '#log';
import { renderLessonPullRequest, withLessons } from '#reports';
import { BranchHeads } from './branch-heads.js';
import { type ConnectedRepository, ForgeAccess } from './forge-access.js';
import { instructionFileOf } from './instruction-file.js';

const COMMIT_MARKER = 'Suture-Lessons: ';

interface Change {
  readonly branch: string;
  readonly baseCommit: string;
  readonly patch: Patch;
  readonly digest: string;
  readonly title: string;
}

/** Keeps a repository to one open pull request of lessons. Asking again after a crash finishes what was begun. */
@Controller()
export class ProposeLessonsToAgents {
  constructor(
    private readonly log: Log,
    private readonly commands: Commands,
    private readonly forges: ForgeAccess,
    private readonly heads: BranchHeads,
  ) {}

  @OnCommand(ProposeLessons)
  async propose({ repositoryId, lessonIds: asked, file: wanted }: ProposeLessonsInput): Promise<ProposedLessons> {
    const repository = await this.forges.open(repositoryId);
    if (repository.organisation.paused) throw refuse('PAUSED', 'Suture is paused, and writes to no forge.');
    const ids = [...new Set(asked)];
    const reviews = await Promise.all(ids.map((id) => this.log.read(lessonReview, id)));
    const objection = mayPublishLessons({ repositoryId, settings: repository.settings, reviews });
    if (objection) throw objection;
    const lessons = await this.textsOf(ids);
    if (lessons.size === 0) throw refuse('NO_LESSONS', 'There is no accepted lesson whose memory is still there.');

    return this.log.withLease(lessonProposal, repositoryId, async (held) => {
      const base = repository.connection.defaultBranch;
      const baseCommit = await this.heads.refresh(repository, base);
      if (!baseCommit) throw noSuchBranch(base);
      await repository.fetch(baseCommit);
      const { path: file, content: before } = await instructionFileOf(repository.mirror.tree(baseCommit), wanted);
      const content = withLessons(file, before ?? '', [...lessons.values()]);
      if (content === before) throw refuse('NOTHING_TO_PROPOSE', `${file} has these lessons already.`);
      const patch = [{ path: file, beforeHash: before === undefined ? null : sha256(before), content }];
      const digest = digestOf({ repositoryId, commit: baseCommit }, patch);

      const earlier = held.state && (await isOpen(repository, held.state)) ? held.state : undefined;
      const branch = earlier?.branch ?? `suture/lessons-${sha256(`${held.state?.commit} ${digest}`).slice(0, 10)}`;
      const intent = { repositoryId, digest, branch, file, lessonIds: [...lessons.keys()] };
      const { settings } = await this.forges.open(repositoryId);
      await held.execute({ type: 'Intend', intent, repositoryId, settings, reviews });

      const text = { ...renderLessonPullRequest(file, [...lessons.values()]), draft: false };
      const commit = await push(repository, { branch, baseCommit, patch, digest, title: text.title }, earlier);
      const { number: pullRequest, url } = (await openOrEdit(repository, branch, text)) ?? {};
      const written = { branch, commit, pullRequest, url };
      await held.execute({ type: 'Record', proposed: create(LessonsProposedSchema, { repositoryId, ...written }) });
      return { file, lessonIds: intent.lessonIds, ...written };
    });
  }

  /** As their memories have them now, by lesson. A memory may have been made global since. */
  private async textsOf(lessonIds: readonly string[]): Promise<Map<string, MemoryText>> {
    const texts = new Map<string, MemoryText>();
    for (let start = 0; start < lessonIds.length; start += MEMORIES_A_REPLY / 2) {
      const some = lessonIds.slice(start, start + MEMORIES_A_REPLY / 2);
      const { repositoryId } = present(await this.log.read(lessonReview, present(some[0]))).written;
      const addresses = some.map(memoryIdOfLesson).flatMap((id) => [{ id, repositoryId }, { id }]);
      const memories = await this.commands.send(ReadMemories, { addresses });
      for (const lessonId of some) {
        const memory = memories.find(({ id }) => id === memoryIdOfLesson(lessonId));
        if (memory) texts.set(lessonId, memory);
      }
    }
    return texts;
  }
}

/** Where there are no pull requests, a branch is open until it is deleted, pushed to or merged. */
async function isOpen(
  { access }: ConnectedRepository,
  { pullRequest, branch, commit }: LessonsProposed,
): Promise<boolean> {
  if (access.pullRequests) return (await access.pullRequests.standing(pullRequest))?.state === 'open';
  return (await access.heads([branch]))[0] === commit;
}

async function push(repository: ConnectedRepository, change: Change, earlier?: LessonsProposed): Promise<string> {
  const { access, mirror, settings } = repository;
  const [remote, author] = await Promise.all([access.remote(), access.author()]);
  const trailers = [
    COMMIT_MARKER + change.digest,
    settings.signOff ? `Signed-off-by: ${author.name} <${author.email}>` : '',
  ];
  const message = `${[settings.commitPrefix.trim(), change.title].join(' ').trim()}\n\n${trailers.join('\n')}`;
  const expect = earlier ? { replacing: earlier.commit } : ('absent' as const);
  const landing = { ...change, remote, author, message, marker: COMMIT_MARKER, expect };
  const landed = await mirror
    .findLanded(landing)
    .then((commit) => (commit ? { commit } : access.land(mirror, landing)));
  if ('commit' in landed) return landed.commit;
  throw refuse('BRANCH_MOVED', `Someone has pushed to ${change.branch}. Merge or close it, and propose again.`);
}

async function openOrEdit(
  { access: { pullRequests: forge }, connection }: ConnectedRepository,
  branch: string,
  text: PullRequestContent,
): Promise<OpenedPullRequest | undefined> {
  const known = await forge?.findByBranch(branch);
  const standing = known && (await forge?.standing(known.number));
  return known && standing?.state === 'open'
    ? forge?.edit(known.number, { ...text, draft: standing.draft })
    : forge?.open({ branch, base: connection.defaultBranch, ...text });
}
