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

      - alert: SutureLogUnwritable
        expr: min(suture_log_writable) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: NATS does not store what it is sent.
          runbook: docs/runbook.md#suturelogunwritable

      - alert: SutureLogCopyLost
        expr: max(suture_log_copies_current) < max(suture_log_copies_wanted)
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A NATS server has no current copy of the log.
          runbook: docs/runbook.md#suturelogcopylost

      - alert: SutureWebhooksRefused
        expr: |
          sum(increase(suture_webhook_answered_total{status=~"5.."}[15m]))
            / sum(increase(suture_webhook_answered_total{status=~"202|5.."}[15m])) > 0.1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Over a tenth of the webhooks of the last 15 minutes were not stored.
          runbook: docs/runbook.md#suturewebhooksrefused

      # Three fifths of the 50Gi volume in k8s/base/nats.yaml. Change it with the volume.
      - alert: SutureNatsDiskLow
        expr: sum(max by (stream) (suture_stream_size_bytes)) > 30 * 2^30
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The streams take over 30 GiB on each NATS server.
          runbook: docs/runbook.md#suturenatsdisklow

      # At 0.3 kB each, about three quarters of the GOMEMLIMIT of 1600MiB in k8s/base/nats.yaml. Change it with the limit.
      - alert: SutureNatsMemoryLow
        expr: max(suture_log_events) > 4e6
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The log has over four million events, which take about 1.2 GB of the memory of each NATS server.
          runbook: docs/runbook.md#suturenatsmemorylow

      - alert: SutureCertificateEnding
        expr: min(suture_nats_certificate_remaining_seconds) < 30 * 86400
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The certificate of NATS ends within 30 days.
          runbook: docs/runbook.md#suturecertificateending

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
