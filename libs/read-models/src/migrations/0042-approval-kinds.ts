import { Migration } from '@mikro-orm/migrations';

export class ApprovalKinds extends Migration {
  override up(): void {
    this.addSql(`
      alter table "approval"
        add "kind" text not null default 'hold', add "case_id" text null, add "action_id" text null,
        add "summary" text null, add "reason" text null,
        alter "repository_id" drop not null, alter "run_id" drop not null, alter "branch" drop not null;
      alter table "approval" alter "kind" drop default;
      create index "approval_case_id_index" on "approval" ("case_id");
    `);
  }
}
