import { Controller } from '@nestjs/common';
import {
  type Changed,
  ConnectSnyk,
  type ConnectSnykInput,
  DisconnectSnyk,
  LendSnykCredentials,
  type LendSnykCredentialsInput,
  type LentCredentials,
  TestSnyk,
} from '#commands';
import {
  mayBorrowSnyk,
  objectionToAddress,
  Refusal,
  refuse,
  run,
  SNYK_CONNECTION_ID as id,
  snykConnection,
  snykNotConnected,
  type Tried,
} from '#domain';
import { type CommandContext, Log, OnCommand, Secrets } from '#log';
import { checkSnykCredentials } from '#scanners';

const DEFAULT_API_URL = 'https://api.snyk.io';
/** It holds the address with the token, so that a token can never be sent to another's. */
const SECRET = 'snyk';

/** The lease keeps the secret and the log in step when two administrators act at once. */
@Controller()
export class Snyk {
  constructor(
    private readonly log: Log,
    private readonly secrets: Secrets,
  ) {}

  @OnCommand(ConnectSnyk)
  async connect(input: ConnectSnykInput, { actor }: CommandContext): Promise<Changed> {
    const apiUrl = new URL(input.apiUrl ?? DEFAULT_API_URL).origin;
    const inUse = (await this.log.read(snykConnection, id)).apiUrl;
    const objection = objectionToAddress(actor, 'snyk', apiUrl, inUse);
    if (objection) throw objection;
    const organisationId = input.organisationId.trim().toLowerCase();
    const credentials: LentCredentials = { apiUrl, organisationId, token: input.token.trim() };
    const { organisationName } = await checkSnykCredentials(credentials);
    return this.log.withLease(snykConnection, id, async (held) => {
      await this.secrets.put(SECRET, JSON.stringify(credentials));
      const { sequence } = await held.execute({
        type: 'Connect',
        account: { apiUrl, organisationId, organisationName },
      });
      return { id, sequence };
    });
  }

  @OnCommand(DisconnectSnyk)
  disconnect(): Promise<Changed> {
    return this.log.withLease(snykConnection, id, async (held) => {
      await this.secrets.delete(SECRET);
      return { id, sequence: (await held.execute({ type: 'Disconnect' })).sequence };
    });
  }

  @OnCommand(TestSnyk)
  async test(): Promise<Tried[]> {
    const name = 'Snyk';
    const secret = await this.secrets.get(SECRET);
    if (secret === undefined) return [{ name, status: 'did-not-run', summary: 'It is not connected.' }];
    try {
      const { organisationName } = await checkSnykCredentials(JSON.parse(secret) as LentCredentials);
      return [{ name, status: 'pass', summary: `It accepts the token for ${organisationName}.` }];
    } catch (error) {
      if (error instanceof Refusal) return [{ name, status: 'fail', summary: error.message }];
      throw error;
    }
  }

  @OnCommand(LendSnykCredentials)
  async lend({ runId }: LendSnykCredentialsInput): Promise<LentCredentials> {
    if (!mayBorrowSnyk(await this.log.read(run, runId))) {
      throw refuse('FORBIDDEN', "Snyk's token is lent only to a run that is under way and scans with Snyk.");
    }
    const secret = await this.secrets.get(SECRET);
    if (secret === undefined) throw snykNotConnected();
    return JSON.parse(secret) as LentCredentials;
  }
}
