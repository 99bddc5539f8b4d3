export type * from './forge.js';
export { giteaForge } from './gitea/gitea-forge.js';
export { verifyGiteaSignature } from './gitea/signature.js';
export { githubForge } from './github/github-forge.js';
export { verifyGithubSignature } from './github/signature.js';
export { localForge } from './local/local-forge.js';
export { mergeInHistory } from './local/merge.js';
