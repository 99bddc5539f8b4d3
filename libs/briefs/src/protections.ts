import { posix } from 'node:path';
import { isDependencyFile } from '#dependencies';
import type { Allowance, Brief } from '#domain';
import type { Tree } from '#workspace';

/** With them, what tells a scanner or a forge how to judge a change. */
const CI_FILE =
  /(^|\/)(\.(github|gitea|forgejo|gitlab|circleci|buildkite|woodpecker|tekton|teamcity|semaphore|ci)\/|(\.(gitlab-ci|travis|drone|woodpecker|cirrus)|\.?(azure-pipelines|appveyor)[\w.-]*|bitbucket-pipelines|cloudbuild|buildspec|action)\.ya?ml$|jenkinsfile[\w.-]*$|(codeowners|\.suture-ignore\.yml|\.snyk|\.semgrepignore)$)/i;
/** What runs at an install or a build, or says what does. */
const INSTALL_SCRIPT =
  /(^|\/)(\.(husky|githooks|cargo|mvn|yarn)\/|(setup\.py|build\.rs|binding\.gyp|(gnu)?makefile|gradlew|mvnw|\.(npmrc|yarnrc(\.yml)?|pnpmfile\.c?js)|sitecustomize\.py|[^/]+\.pth|(pre|post)install\.\w+|install\.(sh|bash|ps1|bat))$)/i;
/** New or not, these change what the existing tests do. */
const TEST_SETUP =
  /(^|\/)(__(mocks|snapshots)__\/|((jest|vitest|ava|karma|playwright)\.(config|conf|setup)\.\w+|\.mocharc\.\w+|conftest\.py|(pytest|tox)\.ini)$)/i;
const TEST =
  /(^|\/)(tests?|__tests__|specs?|e2e|testdata)\/|(^|\/)(test[_-][^/]*\.(py|[cm]?[jt]s)|tests?\.\w+)$|[._-](test|spec)\.\w+$/i;
const INSTALL_HOOK = /^(pre|post)?(install|prepare|pack)$|^prepublish/;

/** The allowances of which a fix needs one to touch the path. None for an ordinary file. */
export type Protections = (path: string) => Promise<Allowance[]>;

export function isTest(path: string): boolean {
  return TEST.test(path) && !TEST_SETUP.test(path);
}

export async function protectionsIn(tree: Tree, { method }: Pick<Brief, 'method'>): Promise<Protections> {
  const paths = new Set(await tree.paths());
  return async (path) => {
    if (CI_FILE.test(path)) return ['ci-files'];
    // An upgrade is made of these. What it may not do in them is told from their content.
    if (method === 'upgrade' && isDependencyFile(path)) return [];
    if (INSTALL_SCRIPT.test(path) || (await isRunAtInstall(path, tree, paths))) return ['install-scripts'];
    if (posix.basename(path) === 'package.json') return ['new-dependencies', 'install-scripts'];
    if (isDependencyFile(path)) return ['new-dependencies'];
    return TEST_SETUP.test(path) || (paths.has(path) && TEST.test(path)) ? ['existing-tests'] : [];
  };
}

export function isAllowed(needs: readonly Allowance[], { allowances }: Pick<Brief, 'allowances'>): boolean {
  return needs.length === 0 || needs.some((need) => allowances.includes(need));
}

/** One field of a `package.json`. Empty where the text is not JSON, which the build then objects to. */
export function fieldOf(manifest: string | undefined, name: string): Record<string, unknown> {
  try {
    return { ...(JSON.parse(manifest?.replace(/^\uFEFF/, '') ?? '{}') as Record<string, object>)[name] };
  } catch {
    return {};
  }
}

async function isRunAtInstall(path: string, tree: Tree, paths: ReadonlySet<string>): Promise<boolean> {
  const parts = path.split('/');
  for (const depth of parts.keys()) {
    const manifest = [...parts.slice(0, depth), 'package.json'].join('/');
    if (!paths.has(manifest)) continue;
    const relative = parts.slice(depth).join('/');
    const words = Object.entries(fieldOf(await tree.read(manifest), 'scripts'))
      .filter(([name]) => INSTALL_HOOK.test(name))
      .flatMap(([, command]) => String(command).split(/[\s"';&|]+/));
    if (words.some((word) => [word, `${word}.js`].map((it) => posix.normalize(it)).includes(relative))) return true;
  }
  return false;
}
