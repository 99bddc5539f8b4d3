import { Migration } from '@mikro-orm/migrations';

export class Windows extends Migration {
  override up(): void {
    this.addSql(`
      create table "recovery_window" (
        "id" text not null, "sequence" bigint not null, "case_id" text not null, "repository_id" text null,
        "environment" text not null, "service" text null, "digest" text not null, "commit" text null,
        "source" text not null, "state" text not null, "outcome" text null, "reason" text null,
        "watched" boolean not null, "opens_at" timestamptz not null, "closes_at" timestamptz not null,
        "deployed_at" timestamptz null, "rollback" jsonb null, "receipt_blob" text null, primary key ("id")
      );
      create index "recovery_window_sequence_index" on "recovery_window" ("sequence");
      create index "recovery_window_case_id_index" on "recovery_window" ("case_id");

      create table "window_entry" (
        "id" text not null, "sequence" bigint not null, "window_id" text not null,
        "kind" text not null, "name" text not null, "status" text not null, "summary" text not null,
        "pointer" text null, "recorded_by" text not null, "at" timestamptz not null, primary key ("id")
      );
      create index "window_entry_window_id_sequence_index" on "window_entry" ("window_id", "sequence");

      create table "probe_reading" (
        "id" text not null, "sequence" bigint not null, "window_id" text not null,
        "probe_id" text not null, "probe_name" text not null, "status" text not null, "value" double precision null,
        "summary" text not null, "counts" boolean not null, "at" timestamptz not null, primary key ("id")
      );
      create index "probe_reading_window_id_sequence_index" on "probe_reading" ("window_id", "sequence");
    `);
  }
}
