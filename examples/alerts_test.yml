# promtool test rules examples/alerts_test.yml
rule_files: [alerts.yml]

tests:
  - name: a restart is quiet and an outage is not
    interval: 1m
    input_series:
      - {series: 'up{job="lc_adapter"}', values: 1 0 0 1 1 0+0x10}
    alert_rule_test:
      - alertname: LCAdapterDown
        eval_time: 2m
      - alertname: LCAdapterDown
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical, job: lc_adapter}
            exp_annotations:
              summary: An adapter is not running, or is not being scraped.
              description: After exit 77 (credentials refused) or 78 (bad config) it stays down; its last log lines give the fix.
              runbook_url: https://github.com/uspadapters/usp-adapters/blob/main/docs/monitoring.md#lcadapterdown

  - name: no target at all
    interval: 1m
    input_series:
      - {series: 'up{job="other"}', values: 1+0x10}
    alert_rule_test:
      - alertname: LCAdapterDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, job: lc_adapter}
            exp_annotations:
              summary: An adapter is not running, or is not being scraped.
              description: After exit 77 (credentials refused) or 78 (bad config) it stays down; its last log lines give the fix.
              runbook_url: https://github.com/uspadapters/usp-adapters/blob/main/docs/monitoring.md#lcadapterdown

  - name: unready for long
    interval: 1m
    input_series:
      - {series: 'lc_adapter_ready{name="prod"}', values: 0+0x20}
      - {series: 'lc_adapter_ready{name="blip"}', values: 1+0x10 0+0x9}
    alert_rule_test:
      - alertname: LCAdapterNotReady
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, name: prod}
            exp_annotations:
              summary: "prod is not collecting everything."
              description: /readyz gives the reasons.
              runbook_url: https://github.com/uspadapters/usp-adapters/blob/main/docs/monitoring.md#lcadapternotready

  - name: a gap while running
    interval: 1m
    input_series:
      - {series: 'lc_adapter_gaps_total{name="prod",feed="audit",reason="rotated"}', values: 0+0x70 1+0x90}
    alert_rule_test:
      - alertname: LCAdapterGap
        eval_time: 65m
      - alertname: LCAdapterGap
        eval_time: 75m
        exp_alerts:
          - exp_labels: {severity: critical, name: prod, feed: audit, reason: rotated}
            exp_annotations:
              summary: "prod/audit may have lost records: rotated."
              description: The gap event in LimaCharlie gives the range.
              runbook_url: https://github.com/uspadapters/usp-adapters/blob/main/docs/monitoring.md#lcadaptergap
      - alertname: LCAdapterGap
        eval_time: 150m

  - name: a gap before the first scrape
    interval: 1m
    input_series:
      - {series: 'lc_adapter_gaps_total{name="prod",feed="audit",reason="rotated"}', values: 1+0x90}
    alert_rule_test:
      - alertname: LCAdapterGap
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, name: prod, feed: audit, reason: rotated}
            exp_annotations:
              summary: "prod/audit may have lost records: rotated."
              description: The gap event in LimaCharlie gives the range.
              runbook_url: https://github.com/uspadapters/usp-adapters/blob/main/docs/monitoring.md#lcadaptergap
      - alertname: LCAdapterGap
        eval_time: 70m

  - name: failing, unlike an absent table or a feed that recovers
    interval: 1m
    input_series:
      - {series: 'lc_adapter_last_success_timestamp_seconds{name="prod",feed="failing"}', values: 0+0x60}
      - {series: 'lc_adapter_failed_polls_total{name="prod",feed="failing"}', values: 0+1x60}
      - {series: 'lc_adapter_last_success_timestamp_seconds{name="prod",feed="absent"}', values: 0+0x60}
      - {series: 'lc_adapter_failed_polls_total{name="prod",feed="absent"}', values: 0+0x60}
      - {series: 'lc_adapter_last_success_timestamp_seconds{name="prod",feed="flaky"}', values: 0+60x60}
      - {series: 'lc_adapter_failed_polls_total{name="prod",feed="flaky"}', values: 0+1x60}
    alert_rule_test:
      - alertname: LCAdapterFeedFailing
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, name: prod, feed: failing}
            exp_annotations:
              summary: "prod/failing keeps failing."
              description: The log gives the cause, and lc_adapter check tries the feed.
              runbook_url: https://github.com/uspadapters/usp-adapters/blob/main/docs/monitoring.md#lcadapterfeedfailing

  - name: behind, unlike a backfill that gains
    interval: 1m
    input_series:
      - {series: 'lc_adapter_lag_seconds{name="prod",feed="stuck"}', values: 0+60x60}
      - {series: 'lc_adapter_lag_seconds{name="prod",feed="backfill"}', values: 90000-600x60}
      - {series: 'lc_adapter_lag_seconds{name="prod",feed="live"}', values: 60+0x60}
    alert_rule_test:
      - alertname: LCAdapterFeedBehind
        eval_time: 50m
        exp_alerts:
          - exp_labels: {severity: warning, name: prod, feed: stuck}
            exp_annotations:
              summary: "prod/stuck is over 30 minutes behind and not gaining."
              description: /readyz names the bottleneck.
              runbook_url: https://github.com/uspadapters/usp-adapters/blob/main/docs/monitoring.md#lcadapterfeedbehind

  - name: throttled most of the time
    interval: 1m
    input_series:
      - {series: 'lc_adapter_throttled_seconds_total{name="prod",by="limacharlie"}', values: 0+50x40}
      - {series: 'lc_adapter_throttled_seconds_total{name="prod",by="servicenow"}', values: 0+5x40}
      - {series: 'lc_adapter_throttled_seconds_total{name="prod",by="budget"}', values: 0+50x40}
    alert_rule_test:
      - alertname: LCAdapterThrottled
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, name: prod, by: limacharlie}
            exp_annotations:
              summary: "prod spends most of its time waiting for limacharlie."
              description: Raise that service's quota, or collect less.
              runbook_url: https://github.com/uspadapters/usp-adapters/blob/main/docs/monitoring.md#lcadapterthrottled

  - name: hidden rows
    interval: 1m
    input_series:
      - {series: 'lc_adapter_hidden_rows_total{name="prod",feed="audit"}', values: 0+1x10}
      - {series: 'lc_adapter_hidden_rows_total{name="prod",feed="open"}', values: 0+0x10}
    alert_rule_test:
      - alertname: LCAdapterRowsHidden
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, name: prod, feed: audit}
            exp_annotations:
              summary: "ACLs hide rows from prod/audit."
              description: Grant the account read access to them, or leave them out with the feed's query.
              runbook_url: https://github.com/uspadapters/usp-adapters/blob/main/docs/monitoring.md#lcadapterrowshidden

  - name: very late rows, unlike those a little late
    interval: 1m
    input_series:
      - {series: 'lc_adapter_late_row_lateness_seconds_count{name="prod",feed="audit"}', values: 0+2x10}
      - {series: 'lc_adapter_late_row_lateness_seconds_bucket{name="prod",feed="audit",le="1800.0"}', values: 0+1x10}
      - {series: 'lc_adapter_late_row_lateness_seconds_count{name="prod",feed="mild"}', values: 0+1x10}
      - {series: 'lc_adapter_late_row_lateness_seconds_bucket{name="prod",feed="mild",le="1800"}', values: 0+1x10}
    alert_rule_test:
      - alertname: LCAdapterRowsVeryLate
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, name: prod, feed: audit}
            exp_annotations:
              summary: "Rows of prod/audit appear over 30 minutes late."
              description: Only a recheck finds rows later than checkpoint_lag and late_window together; consider raising late_window.
              runbook_url: https://github.com/uspadapters/usp-adapters/blob/main/docs/monitoring.md#lcadapterrowsverylate

  - name: a changed past, while running or before the first scrape, unlike a purge
    interval: 1m
    input_series:
      - {series: 'lc_adapter_mismatched_rows_total{name="prod",feed="audit",reason="rows_vanished"}', values: 0+0x70 3+0x90}
      - {series: 'lc_adapter_mismatched_rows_total{name="prod",feed="audit",reason="rows_appeared"}', values: 1+0x160}
      - {series: 'lc_adapter_mismatched_rows_total{name="prod",feed="audit",reason="rows_expired"}', values: 5+5x160}
    alert_rule_test:
      - alertname: LCAdapterMismatch
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, name: prod, feed: audit, reason: rows_appeared}
            exp_annotations:
              summary: "The past of prod/audit has changed: rows_appeared."
              description: The mismatch event in LimaCharlie gives the range, and lc_adapter verify the detail.
              runbook_url: https://github.com/uspadapters/usp-adapters/blob/main/docs/monitoring.md#lcadaptermismatch
      - alertname: LCAdapterMismatch
        eval_time: 75m
        exp_alerts:
          - exp_labels: {severity: critical, name: prod, feed: audit, reason: rows_vanished}
            exp_annotations:
              summary: "The past of prod/audit has changed: rows_vanished."
              description: The mismatch event in LimaCharlie gives the range, and lc_adapter verify the detail.
              runbook_url: https://github.com/uspadapters/usp-adapters/blob/main/docs/monitoring.md#lcadaptermismatch
      - alertname: LCAdapterMismatch
        eval_time: 150m

  - name: rechecks that stop or never finish, unlike a restart, an absent table or a new feed
    interval: 5m
    input_series:
      - {series: 'lc_adapter_last_recheck_timestamp_seconds{name="prod",feed="stopped"}', values: 600+0x200}
      - {series: 'lc_adapter_last_success_timestamp_seconds{name="prod",feed="stopped"}', values: 1+300x200}
      - {series: 'lc_adapter_last_recheck_timestamp_seconds{name="prod",feed="never"}', values: 0+0x200}
      - {series: 'lc_adapter_last_success_timestamp_seconds{name="prod",feed="never"}', values: 1+300x200}
      - {series: 'lc_adapter_last_recheck_timestamp_seconds{name="prod",feed="restarted"}', values: 0+300x140 0+0x59}
      - {series: 'lc_adapter_last_success_timestamp_seconds{name="prod",feed="restarted"}', values: 1+300x200}
      - {series: 'lc_adapter_last_recheck_timestamp_seconds{name="prod",feed="absent"}', values: 0+0x200}
      - {series: 'lc_adapter_last_success_timestamp_seconds{name="prod",feed="absent"}', values: 0+0x200}
      - {series: 'lc_adapter_last_recheck_timestamp_seconds{name="prod",feed="new"}', values: _x150 0+0x50}
      - {series: 'lc_adapter_last_success_timestamp_seconds{name="prod",feed="new"}', values: _x150 45000+300x50}
    alert_rule_test:
      - alertname: LCAdapterRecheckStale
        eval_time: 12h
      - alertname: LCAdapterRecheckStale
        eval_time: 15h
        exp_alerts:
          - exp_labels: {severity: warning, name: prod, feed: stopped}
            exp_annotations:
              summary: "The past of prod/stopped has not been rechecked for 13 hours."
              description: Deleted rows and silent edits go unseen meanwhile.
              runbook_url: https://github.com/uspadapters/usp-adapters/blob/main/docs/monitoring.md#lcadapterrecheckstale
          - exp_labels: {severity: warning, name: prod, feed: never}
            exp_annotations:
              summary: "The past of prod/never has not been rechecked for 13 hours."
              description: Deleted rows and silent edits go unseen meanwhile.
              runbook_url: https://github.com/uspadapters/usp-adapters/blob/main/docs/monitoring.md#lcadapterrecheckstale

  - name: a budget that stays spent, unlike a short backlog or another wait
    interval: 1m
    input_series:
      - {series: 'lc_adapter_throttled_seconds_total{name="prod",by="budget"}', values: 0+55x90}
      - {series: 'lc_adapter_throttled_seconds_total{name="prod",by="limacharlie"}', values: 0+55x90}
      - {series: 'lc_adapter_throttled_seconds_total{name="backlog",by="budget"}', values: 0+0x50 0+55x40}
    alert_rule_test:
      - alertname: LCAdapterBudgetSpent
        eval_time: 85m
        exp_alerts:
          - exp_labels: {severity: warning, name: prod, by: budget}
            exp_annotations:
              summary: "prod has been held back by its budget for an hour."
              description: Raise max_requests_per_hour or max_load_percent, or poll less often.
              runbook_url: https://github.com/uspadapters/usp-adapters/blob/main/docs/monitoring.md#lcadapterbudgetspent
