# Prometheus alert rules. docs/runbook.md has a section for each.
groups:
  - name: suture
    rules:
      - alert: SutureUnseen
        expr: absent(suture_service_up)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No gateway is reporting, so the other alerts cannot fire.
          runbook: docs/runbook.md#sutureunseen

      - alert: SutureServiceDown
        expr: max by (suture_service) (suture_service_up) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No replica of {{ $labels.suture_service }} answers.
          runbook: docs/runbook.md#sutureservicedown

      - alert: SutureDatabaseUnread
        expr: min(suture_database_up) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: The gateway cannot read Postgres.
          runbook: docs/runbook.md#suturedatabaseunread

      - alert: SutureFallingBehind
        expr: |
          max by (suture_service, reads) (suture_consumer_waiting) > 1000
          and max by (suture_service, reads) (delta(suture_consumer_waiting[10m])) >= 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.suture_service }} has over 1,000 messages of {{ $labels.reads }} waiting, and is not catching up.'
          runbook: docs/runbook.md#suturefallingbehind

      - alert: SutureMessagesParked
        expr: max by (suture_service) (suture_parked_messages) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.suture_service }} has set messages aside.'
          runbook: docs/runbook.md#suturemessagesparked

      - alert: SutureRunsFailing
        expr: |
          sum(increase(suture_run_ended_total{outcome="failed"}[1h])) >= 5
          and sum(increase(suture_run_ended_total{outcome="failed"}[1h]))
            / sum(increase(suture_run_ended_total[1h])) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Over a quarter of the last hour's runs failed.
          runbook: docs/runbook.md#suturerunsfailing

      - alert: SutureRunsSlow
        expr: |
          histogram_quantile(0.9, sum by (le) (increase(suture_run_duration_seconds_bucket{held="false"}[1h]))) > 1200
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: Over a tenth of the last hour's runs took more than 20 minutes.
          runbook: docs/runbook.md#suturerunsslow

      - alert: SutureRateLimitLow
        expr: min by (forge, owner) (suture_forge_rate_limit_remaining / suture_forge_rate_limit_limit) < 0.1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Under a tenth of this hour's requests are left for {{ $labels.owner }}.
          runbook: docs/runbook.md#sutureratelimitlow

      - alert: SutureAdvisoriesOld
        expr: max by (feed) (suture_advisory_age_seconds) > 6 * 3600
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The {{ $labels.feed }} feed has not been refreshed for six hours.
          runbook: docs/runbook.md#sutureadvisoriesold

      - alert: SutureBudgetNearlySpent
        expr: max(suture_budget_spent_usd) / max(suture_budget_limit_usd > 0) > 0.9
        labels: { severity: info }
        annotations:
          summary: Over nine tenths of today's budget is spent.
          runbook: docs/runbook.md#suturebudgetnearlyspent
