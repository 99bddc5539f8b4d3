import { generateKeyPairSync, randomBytes, verify } from 'node:crypto';

export const APP = { id: 4242, slug: 'suture', login: 'suture[bot]', userId: 9001 } as const;

const TOKEN_LIFETIME_MS = 3_600_000;
const MAX_JWT_LIFETIME_SECONDS = 600;

export type Permissions = Readonly<Record<string, string>>;

export interface Grant {
  /** By `owner/name`. `owner/*` is all of an installation's, now or later. */
  readonly repositories: readonly string[];
  readonly permissions: Permissions;
  readonly expiresAtMs: number;
}

const APP_PERMISSIONS: Permissions = {
  checks: 'write',
  contents: 'write',
  deployments: 'read',
  issues: 'write',
  metadata: 'read',
  pull_requests: 'write',
  statuses: 'read',
  vulnerability_alerts: 'read',
  workflows: 'write',
};

export function allows(permissions: Permissions, name: string, level: string): boolean {
  return permissions[name] === 'write' || permissions[name] === level;
}

export function reaches({ repositories }: Grant, fullName: string): boolean {
  return repositories.includes(fullName) || repositories.includes(fullName.replace(/\/.*/, '/*'));
}

/** The App's key, and the installation tokens made with it. */
export class AppCredentials {
  private readonly keys = generateKeyPairSync('rsa', { modulusLength: 2048 });
  private readonly grants = new Map<string, Grant>();
  readonly minted: Grant[] = [];
  /** What the App was given when it was installed. */
  readonly permissions = { ...APP_PERMISSIONS };
  readonly privateKey = this.keys.privateKey.export({ type: 'pkcs1', format: 'pem' }).toString();

  acceptsJwt(authorization = ''): boolean {
    const [, header, claims = '', signature = ''] = /^bearer (.+)\.(.+)\.(.+)$/i.exec(authorization) ?? [];
    const signed = Buffer.from(`${header}.${claims}`);
    if (!verify('RSA-SHA256', signed, this.keys.publicKey, Buffer.from(signature, 'base64url'))) return false;
    const { iss, iat, exp } = JSON.parse(Buffer.from(claims, 'base64url').toString()) as {
      iss: number | string;
      iat: number;
      exp: number;
    };
    const now = Date.now() / 1000;
    return Number(iss) === APP.id && iat <= now && exp > now && exp <= now + MAX_JWT_LIFETIME_SECONDS;
  }

  mint(repositories: readonly string[], permissions: Permissions): { token: string; expiresAtMs: number } {
    const token = `ghs_${randomBytes(24).toString('hex')}`;
    const expiresAtMs = Date.now() + TOKEN_LIFETIME_MS;
    const grant = { repositories, permissions, expiresAtMs };
    this.grants.set(token, grant);
    this.minted.push(grant);
    return { token, expiresAtMs };
  }

  grantOf(token = ''): Grant | undefined {
    const grant = this.grants.get(token);
    return grant && grant.expiresAtMs > Date.now() ? grant : undefined;
  }

  revokeTokens(): void {
    this.grants.clear();
  }
}
