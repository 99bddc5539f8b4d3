import { Migration } from '@mikro-orm/migrations';

export class CaseAttempts extends Migration {
  override up(): void {
    this.addSql(`
      create table "case_attempt" (
        "id" text not null, "sequence" bigint not null, "case_id" text not null, "run_id" text not null,
        "number" smallint not null, "started_at" timestamptz not null, "fix_blob" text null, "digest" text null,
        "checks" jsonb not null, "evidence_blob" text null, "diff_blob" text null, primary key ("id")
      );
      create index "case_attempt_case_id_index" on "case_attempt" ("case_id");
    `);
  }
}
