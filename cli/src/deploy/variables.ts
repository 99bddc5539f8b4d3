import { type Service, SERVICES } from '#domain';

/** The variables of `secrets.env`, and the only services that are given each. A forge's address goes with its key. */
export const SECRET_VARIABLES: Readonly<Record<string, readonly Service[]>> = {
  SUTURE_ADMIN_TOKEN: ['gateway'],
  SUTURE_DATABASE_URL: ['backlog', 'cases', 'projector', 'gateway'],
  SUTURE_GITHUB_APP_ID: ['forges'],
  SUTURE_GITHUB_API_URL: ['forges'],
  SUTURE_GITHUB_PRIVATE_KEY: ['forges'],
  SUTURE_GITHUB_WEBHOOK_SECRET: ['ingest', 'forges'],
  SUTURE_GITEA_URL: ['forges'],
  SUTURE_GITEA_TOKEN: ['forges'],
  SUTURE_GITEA_WEBHOOK_SECRET: ['ingest', 'forges'],
  SUTURE_MODEL_API_KEY: ['fixer'],
  SUTURE_OIDC_ISSUER: ['gateway'],
  SUTURE_OIDC_CLIENT_ID: ['gateway'],
  SUTURE_OIDC_CLIENT_SECRET: ['gateway'],
  OTEL_EXPORTER_OTLP_HEADERS: SERVICES,
};
