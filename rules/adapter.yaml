# The adapter says that the other rules may be blind. See docs/detections.md.
version: 3
hives:
  dr-general:
    servicenow-collection-gap:
      data:
        detect:
          event: servicenow_adapter_gap
          op: exists
          path: event/reason
        respond:
          - action: report
            name: ServiceNow collection gap
        tests:
          match:
            - - {event: {feed: login_events, reason: table_rotated}, routing: {event_type: servicenow_adapter_gap}}
            - - {event: {feed: sys_audit, reason: record_too_large}, routing: {event_type: servicenow_adapter_gap}}
          non_match:
            - - {event: {feed: sys_audit}, routing: {event_type: servicenow_adapter_gap}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          Records may be gone for good; the event gives the feed, the range and the reason.
          Needs no feed: the adapter sends servicenow_adapter_gap.
          Unconfirmed: nothing; the event comes from the adapter.

    servicenow-feed-unhealthy:
      data:
        detect:
          event: servicenow_adapter_status
          op: or
          rules:
            - {op: is, path: event/state, value: failing}
            - {op: is, path: event/state, value: behind}
        respond:
          - action: report
            name: ServiceNow feed failing or behind
            suppression:
              max_count: 1
              period: '1h'
              is_global: false
              keys: [servicenow-feed-unhealthy, '{{ .event.feed }}']
        tests:
          match:
            - - {event: {feed: sys_audit, state: failing}, routing: {event_type: servicenow_adapter_status}}
            - - {event: {feed: sys_audit, state: behind}, routing: {event_type: servicenow_adapter_status}}
          non_match:
            - - {event: {feed: sys_audit, state: ok}, routing: {event_type: servicenow_adapter_status}}
            - - {event: {feed: log_tampering, state: absent}, routing: {event_type: servicenow_adapter_status}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          A heartbeat says that a feed is failing or falling behind; once an hour for each feed.
          Needs no feed: the adapter sends servicenow_adapter_status.
          Unconfirmed: how LimaCharlie counts events.
