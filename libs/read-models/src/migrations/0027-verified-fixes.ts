import { Migration } from '@mikro-orm/migrations';

export class VerifiedFixes extends Migration {
  override up(): void {
    this.addSql(`alter table "run"
      add "verified_count" int not null default 0, add "verified_subjects" jsonb not null default '[]';`);
    this.addSql('alter table "run" alter "verified_count" drop default, alter "verified_subjects" drop default;');
  }
}
