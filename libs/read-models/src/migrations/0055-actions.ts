import { Migration } from '@mikro-orm/migrations';

export class Actions extends Migration {
  override up(): void {
    this.addSql(`
      create table "action" ("id" text not null, "sequence" bigint not null, "case_id" text not null,
        "repository_id" text null, "runner_id" text not null, "status" text not null, "state" jsonb not null,
        "proposed_at" timestamptz not null, "approved_at" timestamptz null, "ended_at" timestamptz null,
        primary key ("id"));
      create index "action_sequence_index" on "action" ("sequence");
      create index "action_case_id_index" on "action" ("case_id");
      create table "suggestion" ("id" text not null, "code" text not null, "message" text not null,
        "at" timestamptz not null, primary key ("id"));
    `);
  }
}
