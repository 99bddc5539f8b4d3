const WHAT_TO_INSTALL =
  'On Linux, install bubblewrap 0.8 or later and socat (`apt install bubblewrap socat`), ' +
  'or put micromamba on PATH and start Suture again. Unprivileged user namespaces must be allowed.';

export class NoSandbox extends Error {
  override readonly name = 'NoSandbox';

  constructor(cause: string, remedy = WHAT_TO_INSTALL) {
    super(`There is no sandbox: ${cause}. ${remedy}`);
  }
}
