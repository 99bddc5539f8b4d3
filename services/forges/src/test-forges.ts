import { Controller } from '@nestjs/common';
import { TestForges } from '#commands';
import { messageOf, type Tried } from '#domain';
import { Forge, present, wordFor } from '#events';
import { OnCommand } from '#log';
import { Discovery } from './discovery.js';
import { ForgeAccess } from './forge-access.js';

@Controller()
export class ForgeTests {
  constructor(
    private readonly forges: ForgeAccess,
    private readonly discovery: Discovery,
  ) {}

  @OnCommand(TestForges)
  async test(): Promise<Tried[]> {
    const checks = await Promise.all(this.discovery.listedForges.map((forge) => this.check(forge)));
    return checks.length > 0
      ? checks
      : [{ name: 'Forges', status: 'did-not-run', summary: 'This install has no credentials for GitHub or Gitea.' }];
  }

  private async check(forge: Forge): Promise<Tried> {
    const name = wordFor(Forge, forge);
    try {
      const { repositories, faults } = await present(this.forges.clientOf(forge).listRepositories?.([]));
      if (faults.length > 0) return { name, status: 'fail', summary: faults.join(' ') };
      return {
        name,
        status: 'pass',
        summary: `It accepts the credentials. Repositories in reach: ${repositories.length}.`,
      };
    } catch (error) {
      return { name, status: 'fail', summary: messageOf(error) };
    }
  }
}
