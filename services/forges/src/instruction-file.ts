import { posix } from 'node:path';
import { INSTRUCTION_FILES, refuse } from '#domain';
import { hasLessons } from '#reports';
import type { Tree } from '#workspace';

const MAX_LINKS = 5;
const MAX_LENGTH = 1_000_000;

export interface InstructionFile {
  readonly path: string;
  /** Undefined for one that does not exist yet. */
  readonly content: string | undefined;
}

/** Where the lessons go. A link is followed, so that it stays a link and both names have them. */
export async function instructionFileOf(tree: Tree, wanted?: string | null): Promise<InstructionFile> {
  const links = (await tree.links?.()) ?? new Map<string, () => Promise<string>>();
  const paths = [...(await tree.paths()), ...links.keys()];

  const resolve = async (name: string): Promise<InstructionFile> => {
    let path = paths.includes(name) ? name : (paths.find((it) => it.toLowerCase() === name.toLowerCase()) ?? name);
    for (let hops = 0, link = links.get(path); link && hops < MAX_LINKS; hops++, link = links.get(path)) {
      const target = await link();
      path = posix.isAbsolute(target) ? target : posix.join(posix.dirname(path), target);
    }
    if (links.has(path) || /^(\/|\.\.\/)/.test(path) || !/\.md$/i.test(path)) {
      throw refuse('UNSAFE_PATH', `${name} is a link that leads to no Markdown file inside the repository.`);
    }
    const content = await tree.read(path);
    if ((content?.length ?? 0) > MAX_LENGTH) throw refuse('TOO_LARGE', `${path} is over 1 MB.`);
    return { path, content };
  };

  if (wanted) return resolve(wanted);
  const usable = (await Promise.allSettled(INSTRUCTION_FILES.map(resolve))).flatMap((each) =>
    each.status === 'fulfilled' && each.value.content !== undefined ? [each.value] : [],
  );
  return usable.find(({ content = '' }) => hasLessons(content)) ?? usable[0] ?? resolve(INSTRUCTION_FILES[0]);
}
