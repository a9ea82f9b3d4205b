# What a rule says of a record once a lookup that an outage kept back has its answer. See docs/detections.md.
# A report's priority is fixed, so each priority has a rule.
version: 3
hives:
  dr-general:
    servicenow-late-verdict:
      data:
        detect:
          event: servicenow_adapter_verdict
          op: or
          rules:
            - {op: is, path: event/_verdict/priority, value: 1}
            - {op: is, path: event/_verdict/priority, value: 2}
            - {op: is, path: event/_verdict/priority, value: 3}
            - {op: is, path: event/_verdict/priority, value: 4}
        respond:
          - action: report
            name: &title >-
              ServiceNow: {{ with or .event .detect.event }}{{ ._verdict.title }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 3
            detect_data: &responder
              actor: '{{ with or .detect.detect.event .detect.event }}{{ or ._context.actor .by (and (not ._change) (or .sys_updated_by .sys_created_by)) "" }}{{ end }}'
              target: '{{ with or .detect.detect.event .detect.event }}{{ or ._access.holder_name ._version.name ._context.target .table .name "" }}{{ end }}'
              address: ''
              link: '{{ with or .detect.detect.event .detect.event }}{{ or ._link "" }}{{ end }}'
            metadata:
              id: servicenow-late-verdict
              description: A lookup has had its answer, and a rule would have reported the record below priority 5.
              level: medium
              tags: [attack.defense_evasion, attack.t1562]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Those of the rule that _verdict.rule names.
            suppression: &once
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - '{{ .event._verdict.group }}'
                - '{{ .event._verdict.member }}'
        tests:
          match:
            - - {event: {_verdict: {priority: 3}}, routing: {event_type: servicenow_adapter_verdict}}
          non_match:
            - - {event: {_verdict: {priority: 5}}, routing: {event_type: servicenow_adapter_verdict}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A lookup has had its answer, and a rule would have reported the record below priority 5.

    servicenow-late-verdict-5:
      data:
        detect:
          event: servicenow_adapter_verdict
          op: is
          path: event/_verdict/priority
          value: 5
        respond:
          - action: report
            name: *title
            priority: 5
            detect_data: *responder
            metadata:
              id: servicenow-late-verdict-5
              description: A lookup has had its answer, and a rule would have reported the record at priority 5.
              level: high
              tags: [attack.defense_evasion, attack.t1562]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Those of the rule that _verdict.rule names.
            suppression: *once
        tests:
          match:
            - - {event: {_verdict: {priority: 5}}, routing: {event_type: servicenow_adapter_verdict}}
          non_match:
            - - {event: {_verdict: {priority: 4}}, routing: {event_type: servicenow_adapter_verdict}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A lookup has had its answer, and a rule would have reported the record at priority 5.

    servicenow-late-verdict-6:
      data:
        detect:
          event: servicenow_adapter_verdict
          op: is
          path: event/_verdict/priority
          value: 6
        respond:
          - action: report
            name: *title
            priority: 6
            detect_data: *responder
            metadata:
              id: servicenow-late-verdict-6
              description: A lookup has had its answer, and a rule would have reported the record at priority 6.
              level: high
              tags: [attack.defense_evasion, attack.t1562]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Those of the rule that _verdict.rule names.
            suppression: *once
        tests:
          match:
            - - {event: {_verdict: {priority: 6}}, routing: {event_type: servicenow_adapter_verdict}}
          non_match:
            - - {event: {_verdict: {priority: 5}}, routing: {event_type: servicenow_adapter_verdict}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A lookup has had its answer, and a rule would have reported the record at priority 6.

    servicenow-late-verdict-7:
      data:
        detect:
          event: servicenow_adapter_verdict
          op: is
          path: event/_verdict/priority
          value: 7
        respond:
          - action: report
            name: *title
            priority: 7
            detect_data: *responder
            metadata:
              id: servicenow-late-verdict-7
              description: A lookup has had its answer, and a rule would have reported the record at priority 7.
              level: high
              tags: [attack.defense_evasion, attack.t1562]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Those of the rule that _verdict.rule names.
            suppression: *once
        tests:
          match:
            - - {event: {_verdict: {priority: 7}}, routing: {event_type: servicenow_adapter_verdict}}
          non_match:
            - - {event: {_verdict: {priority: 6}}, routing: {event_type: servicenow_adapter_verdict}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A lookup has had its answer, and a rule would have reported the record at priority 7.

    servicenow-late-verdict-8:
      data:
        detect:
          event: servicenow_adapter_verdict
          op: is
          path: event/_verdict/priority
          value: 8
        respond:
          - action: report
            name: *title
            priority: 8
            detect_data: *responder
            metadata:
              id: servicenow-late-verdict-8
              description: A lookup has had its answer, and a rule would have reported the record at priority 8.
              level: critical
              tags: [attack.defense_evasion, attack.t1562]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Those of the rule that _verdict.rule names.
            suppression: *once
        tests:
          match:
            - - {event: {_verdict: {priority: 8}}, routing: {event_type: servicenow_adapter_verdict}}
          non_match:
            - - {event: {_verdict: {priority: 7}}, routing: {event_type: servicenow_adapter_verdict}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A lookup has had its answer, and a rule would have reported the record at priority 8.

    servicenow-late-verdict-9:
      data:
        detect:
          event: servicenow_adapter_verdict
          op: is
          path: event/_verdict/priority
          value: 9
        respond:
          - action: report
            name: *title
            priority: 9
            detect_data: *responder
            metadata:
              id: servicenow-late-verdict-9
              description: A lookup has had its answer, and a rule would have reported the record at priority 9.
              level: critical
              tags: [attack.defense_evasion, attack.t1562]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Those of the rule that _verdict.rule names.
            suppression: *once
        tests:
          match:
            - - {event: {_verdict: {priority: 9}}, routing: {event_type: servicenow_adapter_verdict}}
          non_match:
            - - {event: {_verdict: {priority: 8}}, routing: {event_type: servicenow_adapter_verdict}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A lookup has had its answer, and a rule would have reported the record at priority 9.
