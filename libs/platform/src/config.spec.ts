import { readConfig } from './config.js';

const read = (variables) => readConfig({ SUTURE_DATA: '/srv/suture', ...variables });

it('listens on loopback by default, and takes an empty variable as unset', () => {
  expect(read({ SUTURE_PORT: '', SUTURE_ADMIN_TOKEN: '' })).toMatchObject({
    SUTURE_HOST: '127.0.0.1',
    SUTURE_PORT: 7420,
  });
});

it.each([
  [{ SUTURE_PORT: 'http' }, 'SUTURE_PORT must be an integer'],
  [{ SUTURE_PORT: '70000' }, 'SUTURE_PORT must not be greater than 65535'],
  [{ SUTURE_NATS_URL: 'http://localhost' }, 'SUTURE_NATS_URL must be a nats:// URL'],
  [{ SUTURE_OIDC_ISSUER: 'http://localhost.example' }, /ISSUER must be an https.*CLIENT_ID.*CLIENT_SECRET/],
  [{ SUTURE_GITHUB_PRIVATE_KEY: '-----BEGIN PRIVATE KEY-----' }, /SUTURE_GITHUB_PRIVATE_KEY must be .* whole key/],
  [{ SUTURE_GITHUB_APP_ID: '1' }, /SUTURE_GITHUB_PRIVATE_KEY.*SUTURE_GITHUB_WEBHOOK_SECRET/],
])('names the fault in %j', (variables, message) => {
  expect(() => read(variables)).toThrow(message);
});

it('does not quote a value that may be a secret', () => {
  expect(() => read({ SUTURE_DATABASE_URL: 'mysql://user:hunter2@db' })).toThrow(/^(?!.*hunter2)SUTURE_DATABASE_URL/);
});
