import { Migration } from '@mikro-orm/migrations';

export class Prevention extends Migration {
  override up(): void {
    this.addSql(`
      create table "lesson" (
        "id" text not null, "sequence" bigint not null, "case_id" text not null, "repository_id" text not null,
        "lesson_blob" text not null, "status" text not null, "memory_id" text null, "edited" boolean not null,
        "written_at" timestamptz not null, "reviewed_by" text null, "reviewed_at" timestamptz null, primary key ("id")
      );
      create index "lesson_sequence_index" on "lesson" ("sequence");
      create index "lesson_case_id_index" on "lesson" ("case_id");

      create table "recurrence" (
        "id" text not null, "sequence" bigint not null, "case_id" text not null, "repository_id" text not null,
        "watch_id" text not null, "pull_request" int null, "branch" text null, "commit" text not null,
        "summary" text not null, "status" text not null, "firing" boolean not null, "found_at" timestamptz not null,
        "reason" text null, "decided_by" text null, "decided_at" timestamptz null, primary key ("id")
      );
      create index "recurrence_sequence_index" on "recurrence" ("sequence");
      create index "recurrence_case_id_index" on "recurrence" ("case_id");

      create table "guard_run" (
        "id" text not null, "sequence" bigint not null, "repository_id" text not null, "pull_request" int null,
        "branch" text null, "commit" text not null, "results_blob" text not null, "quiet_count" int not null,
        "fired_count" int not null, "unexamined_count" int not null, "at" timestamptz not null, primary key ("id")
      );
      create index "guard_run_sequence_index" on "guard_run" ("sequence");
      create index "guard_run_repository_id_sequence_index" on "guard_run" ("repository_id", "sequence");
    `);
  }
}
