import { Migration } from '@mikro-orm/migrations';

export class Cases extends Migration {
  override up(): void {
    this.addSql(`
      create table "case_file" (
        "id" text not null, "sequence" bigint not null, "state" jsonb not null, "repository_id" text null,
        "remediation_id" text null, "source" text not null, "environment" text not null, "service" text not null,
        "severity_rank" smallint not null, "band" text not null, "setback_kind" text null, "fix_class" text null,
        "unattended" boolean not null, "next_step" text null, "run_ids" jsonb not null,
        "cost_usd" double precision not null, "opened_at" timestamptz not null, "updated_at" timestamptz not null,
        "settled_at" timestamptz null, primary key ("id")
      );
      create index "case_file_sequence_index" on "case_file" ("sequence");
      create index "case_file_remediation_id_index" on "case_file" ("remediation_id");
      create index "case_file_opened_at_index" on "case_file" ("opened_at");
      create index "case_file_band_sequence_index" on "case_file" ("band", "sequence");
      create index "case_file_repository_id_sequence_index" on "case_file" ("repository_id", "sequence");
      create index "case_file_environment_sequence_index" on "case_file" ("environment", "sequence");
      create index "case_file_service_sequence_index" on "case_file" ("service", "sequence");
      create index "case_file_next_step_severity_rank_sequence_index"
        on "case_file" ("next_step", "severity_rank", "sequence");
      create index "case_file_unsettled_index" on "case_file" ("sequence") where "settled_at" is null;

      create table "case_meter" ("id" text not null, "case_id" text not null, primary key ("id"));
      create table "class_record" (
        "id" text not null, "merged" int not null, "rejected" int not null, "rolled_back" int not null,
        primary key ("id")
      );
    `);
  }
}
