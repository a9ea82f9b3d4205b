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

  - name: throttled most of the time
    interval: 1m
    input_series:
      - {series: 'lc_adapter_throttled_seconds_total{name="prod",by="limacharlie"}', values: 0+50x40}
      - {series: 'lc_adapter_throttled_seconds_total{name="prod",by="servicenow"}', values: 0+5x40}
    alert_rule_test:
      - alertname: LCAdapterThrottled
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, name: prod, by: limacharlie}
            exp_annotations:
              summary: "prod spends most of its time waiting for limacharlie."
              description: Raise that service's quota, or collect less.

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
              description: Rows later than checkpoint_lag and late_window together are missed; consider raising late_window.
