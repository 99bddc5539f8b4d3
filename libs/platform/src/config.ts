import 'reflect-metadata';
import { join, resolve } from 'node:path';
import { Transform, Type } from 'class-transformer';
import { IsIn, IsInt, IsOptional, IsString, IsUrl, Matches, Max, Min, ValidateIf } from 'class-validator';
import { type BusAddress, type Layout, validated } from '#log';
import { expiringFolder } from './expiring-folders.js';

/** Where the programs that Suture needs are kept: by default, in the clone that this code was built in. */
export const TOOLS_DIR = resolve(process.env['SUTURE_HOME'] || `${import.meta.dirname}/../../../../.suture`, 'tools');

/** Where `scripts/build-console.js` puts the console. */
export const CONSOLE_DIR = resolve(import.meta.dirname, '../../../../dist/console');

const LOG_LEVELS = ['debug', 'info', 'warn', 'error'];

const usesGithub = (config: Config): boolean =>
  Boolean(config.SUTURE_GITHUB_APP_ID ?? config.SUTURE_GITHUB_PRIVATE_KEY);

const usesGitea = (config: Config): boolean => Boolean(config.SUTURE_GITEA_URL ?? config.SUTURE_GITEA_TOKEN);

const usesOidc = (config: Config): boolean => Boolean(config.SUTURE_OIDC_ISSUER ?? config.SUTURE_OIDC_CLIENT_ID);

const WEB_ADDRESS = {
  require_tld: false,
  require_protocol: true,
  protocols: ['http', 'https'],
  disallow_auth: true,
  allow_underscores: true,
};

/** Each property is named as its environment variable, so that a fault names what to change. */
export class Config {
  @IsOptional()
  @Matches(/^(nats|tls):\/\/[^\s,]+(,(nats|tls):\/\/[^\s,]+)*$/, { message: '$property must be a nats:// URL' })
  SUTURE_NATS_URL?: string;

  /** A file with the certificates to trust for NATS. With it, only TLS will do. */
  @IsOptional()
  @IsString()
  SUTURE_NATS_CA?: string;

  /** Of the server that `suture up` starts. */
  @IsOptional()
  @Type(() => Number)
  @Max(65_535)
  @Min(1)
  @IsInt()
  SUTURE_NATS_PORT?: number;

  @IsOptional()
  @Matches(/^postgres(ql)?:\/\//, { message: '$property must be a postgres:// URL' })
  SUTURE_DATABASE_URL?: string;

  @IsOptional()
  @Type(() => Number)
  @Max(5)
  @Min(1)
  @IsInt()
  SUTURE_NATS_REPLICAS?: number;

  @IsString()
  SUTURE_DATA!: string;

  @IsOptional()
  @IsString()
  SUTURE_CREDENTIALS?: string;

  @IsString()
  SUTURE_HOST = '127.0.0.1';

  @Type(() => Number)
  @Max(65_535)
  @Min(0)
  @IsInt()
  SUTURE_PORT = 7420;

  /** The address at which other services reach this replica of `forges`. */
  @IsString()
  SUTURE_MIRROR_HOST = '127.0.0.1';

  /** With it, each sandboxed job is a Kubernetes Job in that namespace. */
  @IsOptional()
  @Matches(/^[a-z\d]([a-z\d-]*[a-z\d])?$/, { message: '$property must be the name of a namespace' })
  SUTURE_SANDBOX_NAMESPACE?: string;

  /** The address at which those Jobs' pods reach this process. */
  @IsString()
  SUTURE_SANDBOX_HOST = '127.0.0.1';

  @Type(() => Number)
  @Max(65_534)
  @Min(0)
  @IsInt()
  SUTURE_SANDBOX_PORT = 7421;

  @IsOptional()
  @Matches(/^\S+$/, { message: '$property must not contain spaces' })
  SUTURE_ADMIN_TOKEN?: string;

  /** For each member, at each replica of the gateway. */
  @Type(() => Number)
  @Min(1)
  @IsInt()
  SUTURE_API_REQUESTS_A_MINUTE = 6000;

  @ValidateIf(usesOidc)
  @Matches(/^(https:\/\/|http:\/\/(localhost|127\.0\.0\.1)(:\d+)?(\/|$))/, {
    message: '$property must be an https:// URL',
  })
  @IsUrl(WEB_ADDRESS, { message: "$property must be the identity provider's URL" })
  SUTURE_OIDC_ISSUER?: string;

  @ValidateIf(usesOidc)
  @IsString({ message: '$property must be set along with SUTURE_OIDC_ISSUER' })
  SUTURE_OIDC_CLIENT_ID?: string;

  @ValidateIf(usesOidc)
  @IsString({ message: '$property must be set along with SUTURE_OIDC_ISSUER' })
  SUTURE_OIDC_CLIENT_SECRET?: string;

  @Matches(/(^| )openid( |$)/, { message: '$property must hold openid, with spaces between the scopes' })
  SUTURE_OIDC_SCOPES = 'openid email profile';

  @IsString()
  SUTURE_OIDC_GROUPS_CLAIM = 'groups';

  @IsOptional()
  @IsString()
  SUTURE_ADVISORIES?: string;

  @IsOptional()
  @IsUrl({ ...WEB_ADDRESS, disallow_auth: false }, { message: "$property must be the URL of the KEV catalog's JSON" })
  SUTURE_KEV_URL?: string;

  @IsOptional()
  @IsUrl({ ...WEB_ADDRESS, disallow_auth: false }, { message: "$property must be the URL of EPSS's CSV file" })
  SUTURE_EPSS_URL?: string;

  @IsUrl(WEB_ADDRESS)
  SUTURE_GITHUB_API_URL = 'https://api.github.com';

  @ValidateIf(usesGithub)
  @Matches(/^[\w.]+$/, { message: "$property must be the GitHub App's id" })
  SUTURE_GITHUB_APP_ID?: string;

  @ValidateIf(usesGithub)
  @Matches(/-----BEGIN [A-Z ]*PRIVATE KEY-----.+-----END /s, {
    message: "$property must be the GitHub App's whole key, as PEM text",
  })
  SUTURE_GITHUB_PRIVATE_KEY?: string;

  @ValidateIf(usesGithub)
  @IsString({ message: '$property must be set along with the GitHub App' })
  SUTURE_GITHUB_WEBHOOK_SECRET?: string;

  @ValidateIf(usesGitea)
  @IsUrl(WEB_ADDRESS, { message: "$property must be the Gitea or Forgejo server's URL" })
  SUTURE_GITEA_URL?: string;

  @ValidateIf(usesGitea)
  @Matches(/^\S+$/, { message: "$property must be an access token of Suture's account" })
  SUTURE_GITEA_TOKEN?: string;

  /** Without it, Suture sets up no webhook and polls. */
  @IsOptional()
  @IsString()
  SUTURE_GITEA_WEBHOOK_SECRET?: string;

  /** Where forges and developers reach this install. */
  @IsOptional()
  @Transform(({ value }) => String(value).replace(/\/+$/, ''))
  @IsUrl(WEB_ADDRESS)
  SUTURE_PUBLIC_URL?: string;

  /** Where the console's link to a trace leads. */
  @IsOptional()
  @Matches(/^https?:\/\/\S*\{traceId\}\S*$/, { message: '$property must be a URL with {traceId} in it' })
  SUTURE_TRACE_URL?: string;

  /** 0 turns polling off. */
  @IsOptional()
  @Type(() => Number)
  @Min(0)
  @IsInt()
  SUTURE_POLL_SECONDS?: number;

  /** Of what a run made, unless it is evidence. */
  @Type(() => Number)
  @Min(7)
  @IsInt()
  SUTURE_RETENTION_DAYS = 90;

  /** How long a silent worker keeps its work before another takes it. */
  @Type(() => Number)
  @Min(1000)
  @IsInt()
  SUTURE_LEASE_MS = 15_000;

  @IsIn(LOG_LEVELS)
  SUTURE_LOG_LEVEL = 'info';

  get credentialsDir(): string {
    return resolve(this.SUTURE_CREDENTIALS ?? join(this.SUTURE_DATA, 'credentials'));
  }

  get busAddress(): BusAddress {
    return {
      natsUrl: required('SUTURE_NATS_URL', this.SUTURE_NATS_URL),
      caFile: this.SUTURE_NATS_CA,
      credentialsDir: this.credentialsDir,
    };
  }

  get busLayout(): Layout {
    return { leaseMs: this.SUTURE_LEASE_MS, replicas: this.SUTURE_NATS_REPLICAS };
  }

  get databaseUrl(): string {
    return required('SUTURE_DATABASE_URL', this.SUTURE_DATABASE_URL);
  }

  /** A folder for what can be fetched or made again. */
  cacheDir(...names: string[]): string {
    return resolve(this.SUTURE_DATA, 'cache', ...names);
  }

  /** The same, for what would otherwise grow for ever. Ask again for each use. */
  expiringDir(...names: string[]): string {
    return expiringFolder(this.cacheDir(), names, Date.now());
  }
}

/** An empty variable counts as unset. */
export function readConfig(variables: Readonly<Record<string, string | undefined>>): Config {
  const set = Object.entries(variables).filter(([name, value]) => name.startsWith('SUTURE_') && value);
  return validated(Config, Object.fromEntries(set));
}

function required(name: string, value: string | undefined): string {
  if (value === undefined) throw new Error(`${name} is not set. Set it, or use \`suture up\`, which brings its own.`);
  return value;
}
