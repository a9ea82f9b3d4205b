# Prometheus alert rules. They expect the adapters' healthcheck ports to be scraped as the job lc_adapter.
groups:
  - name: lc_adapter
    rules:
      - alert: LCAdapterDown
        expr: up{job="lc_adapter"} == 0 or absent(up{job="lc_adapter"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: An adapter is not running, or is not being scraped.
          description: After exit 77 (credentials refused) or 78 (bad config) it stays down; its last log lines give the fix.
          runbook_url: https://github.com/uspadapters/usp-adapters/blob/main/docs/monitoring.md#lcadapterdown

      - alert: LCAdapterNotReady
        expr: lc_adapter_ready == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.name }} is not collecting everything."
          description: /readyz gives the reasons.
          runbook_url: https://github.com/uspadapters/usp-adapters/blob/main/docs/monitoring.md#lcadapternotready

      # The second half catches a gap that is found at start-up, before any scrape has seen a zero.
      - alert: LCAdapterGap
        expr: >-
          increase(lc_adapter_gaps_total[1h]) > 0
          or (lc_adapter_gaps_total > 0 unless lc_adapter_gaps_total offset 1h)
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.name }}/{{ $labels.feed }} may have lost records: {{ $labels.reason }}."
          description: The gap event in LimaCharlie gives the range.
          runbook_url: https://github.com/uspadapters/usp-adapters/blob/main/docs/monitoring.md#lcadaptergap

      # The second half is as for a gap. A purge of the oldest rows is routine.
      - alert: LCAdapterMismatch
        expr: >-
          increase(lc_adapter_mismatched_rows_total{reason!="rows_expired"}[1h]) > 0
          or (lc_adapter_mismatched_rows_total{reason!="rows_expired"} > 0 unless lc_adapter_mismatched_rows_total offset 1h)
        labels: {severity: critical}
        annotations:
          summary: "The past of {{ $labels.name }}/{{ $labels.feed }} has changed: {{ $labels.reason }}."
          description: The mismatch event in LimaCharlie gives the range, and lc_adapter verify the detail.
          runbook_url: https://github.com/uspadapters/usp-adapters/blob/main/docs/monitoring.md#lcadaptermismatch

      # The gauge is 0 after a restart, and for good if the table is absent, so the rule looks
      # back, and only at feeds that polled then and do now. 13 hours allow for two comparisons.
      - alert: LCAdapterRecheckStale
        expr: >-
          time() - max_over_time(lc_adapter_last_recheck_timestamp_seconds[13h]) > 13 * 3600
          and lc_adapter_last_success_timestamp_seconds > 0
          and lc_adapter_last_success_timestamp_seconds offset 13h > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The past of {{ $labels.name }}/{{ $labels.feed }} has not been rechecked for 13 hours."
          description: Deleted rows and silent edits go unseen meanwhile.
          runbook_url: https://github.com/uspadapters/usp-adapters/blob/main/docs/monitoring.md#lcadapterrecheckstale

      # A feed that has never succeeded reads 0, so its failures are what mark it. One whose table is absent has none.
      - alert: LCAdapterFeedFailing
        expr: >-
          time() - lc_adapter_last_success_timestamp_seconds > 900
          and increase(lc_adapter_failed_polls_total[30m]) > 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }}/{{ $labels.feed }} keeps failing."
          description: The log gives the cause, and lc_adapter check tries the feed.
          runbook_url: https://github.com/uspadapters/usp-adapters/blob/main/docs/monitoring.md#lcadapterfeedfailing

      # Raise the limit for a feed whose poll_interval or schedule leaves it idle for longer.
      - alert: LCAdapterFeedBehind
        expr: lc_adapter_lag_seconds > 1800 and delta(lc_adapter_lag_seconds[15m]) >= 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }}/{{ $labels.feed }} is over 30 minutes behind and not gaining."
          description: /readyz names the bottleneck.
          runbook_url: https://github.com/uspadapters/usp-adapters/blob/main/docs/monitoring.md#lcadapterfeedbehind

      - alert: LCAdapterThrottled
        expr: rate(lc_adapter_throttled_seconds_total{by!="budget"}[15m]) > 0.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} spends most of its time waiting for {{ $labels.by }}."
          description: Raise that service's quota, or collect less.
          runbook_url: https://github.com/uspadapters/usp-adapters/blob/main/docs/monitoring.md#lcadapterthrottled

      # A backlog is meant to run into the budget, so this waits for longer.
      - alert: LCAdapterBudgetSpent
        expr: rate(lc_adapter_throttled_seconds_total{by="budget"}[15m]) > 0.5
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} has been held back by its budget for an hour."
          description: Raise max_requests_per_hour or max_load_percent, or poll less often.
          runbook_url: https://github.com/uspadapters/usp-adapters/blob/main/docs/monitoring.md#lcadapterbudgetspent

      - alert: LCAdapterRowsHidden
        expr: increase(lc_adapter_hidden_rows_total[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: "ACLs hide rows from {{ $labels.name }}/{{ $labels.feed }}."
          description: Grant the account read access to them, or leave them out with the feed's query.
          runbook_url: https://github.com/uspadapters/usp-adapters/blob/main/docs/monitoring.md#lcadapterrowshidden

      # Prometheus 3 writes the bucket's bound as 1800.0.
      - alert: LCAdapterRowsVeryLate
        expr: >-
          increase(lc_adapter_late_row_lateness_seconds_count[1h])
          - ignoring(le) increase(lc_adapter_late_row_lateness_seconds_bucket{le=~"1800(.0)?"}[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: "Rows of {{ $labels.name }}/{{ $labels.feed }} appear over 30 minutes late."
          description: Only a recheck finds rows later than checkpoint_lag and late_window together; consider raising late_window.
          runbook_url: https://github.com/uspadapters/usp-adapters/blob/main/docs/monitoring.md#lcadapterrowsverylate
