import type { Patch } from '#domain';
import type { Tree } from '#workspace';
import { withoutComments } from '../comments.js';

const DECLARATION = '(?:function\\*?|def|class|const|let|var|func|fn) +';
const AT_TOP = new RegExp(`^(?:(?:(?:export|pub|async) +)*${DECLARATION}|(?:module\\.)?exports\\.)(\\w+)`, 'gm');
const STRING = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/g;

/** A name that the fix brings and the test uses. A test can catch the error of that import, and pass it off as the fault. */
export async function nameAddedByFix(testFile: string, patch: Patch, tree: Tree): Promise<string | undefined> {
  const { true: [test] = [], false: changes = [] } = Object.groupBy(patch, ({ path }) => `${path === testFile}`);
  const code = withoutComments(testFile, test?.content ?? '').replaceAll(STRING, '');
  const own = new Set(code.matchAll(new RegExp(`\\b${DECLARATION}(\\w+)`, 'g')).map(([, name]) => name));
  for (const { path, content } of changes) {
    const old = new Set((await tree.read(path))?.match(/\w+/g));
    for (const [, name = ''] of withoutComments(path, content).matchAll(AT_TOP)) {
      // In a member or in a list of imports, since a test may have a variable of the same name.
      const use = new RegExp(
        `\\.${name}\\b|\\{[^{}]*\\b${name}\\b[^{}]*\\} *(= *(require|await import)|from)|^from .* import .*\\b${name}\\b`,
        'm',
      );
      const isImported = new RegExp(`\\b${name} *= *(require|await import)|import .*\\b${name}\\b`).test(content);
      if (!old.has(name) && !own.has(name) && !isImported && use.test(code)) return name;
    }
  }
  return undefined;
}
