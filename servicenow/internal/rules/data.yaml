# Taking or destroying records and logs. See docs/detections.md.
version: 3
hives:
  dr-general:
    servicenow-mass-attachment-download:
      data:
        detect:
          event: attachment_reads
          op: is
          path: event/name
          value: attachment.read
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ or ._context.actor .sys_created_by "someone" }} read 100
              attachments in 10 minutes{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 5
            detect_data: &responder
              actor: '{{ with or .detect.detect.event .detect.event }}{{ or ._context.actor .by (and (not ._change) (or .sys_updated_by .sys_created_by)) "" }}{{ end }}'
              target: '{{ with or .detect.detect.event .detect.event }}{{ or ._access.holder_name ._version.name ._context.target .table .name "" }}{{ end }}'
              # Only the address of the request that did the deed.
              address: '{{ with or .detect.detect.event .detect.event }}{{ or .remote_ip (and (eq (print .name) "login" "login.failed") .parm2) "" }}{{ end }}'
              link: '{{ with or .detect.detect.event .detect.event }}{{ or ._link "" }}{{ end }}'
            metadata:
              id: servicenow-mass-attachment-download
              description: One user reads 100 attachments in 10 minutes.
              level: high
              tags: [attack.collection, attack.t1213]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A migration, or pages with many pictures.
            suppression:
              min_count: 100
              max_count: 100
              period: 10m
              is_global: false
              keys: [servicenow-mass-attachment-download, '{{ .event.sys_created_by }}']
        tests:
          match:
            - - {event: {name: attachment.read}, routing: {event_type: attachment_reads}}
          non_match:
            - - {event: {name: attachment.uploaded}, routing: {event_type: attachment_reads}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: 'One user reads 100 attachments in 10 minutes. Unconfirmed: that sys_created_by is the reader.'

    servicenow-log-tampering:
      data:
        detect:
          event: log_tampering
          op: exists
          path: event/sys_id
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ or ._context.actor .sys_created_by "someone" }} tried to
              change a protected log{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 8
            detect_data: *responder
            metadata:
              id: servicenow-log-tampering
              description: >-
                Log protection, which is off by default, records an attempt to change a log; once in 10 minutes for
                each user.
              level: critical
              tags: [attack.defense_evasion, attack.t1070]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A clean-up script.
            suppression:
              max_count: 1
              period: 10m
              is_global: false
              keys: [servicenow-log-tampering, '{{ .event.sys_created_by }}']
        tests:
          match:
            - - {event: {sys_id: l1}, routing: {event_type: log_tampering}}
          non_match:
            - - {event: {name: syslog}, routing: {event_type: log_tampering}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          Log protection, which is off by default, records an attempt to change a log; once in 10 minutes for each
          user. Unconfirmed: the table's columns.

    servicenow-sensitive-deletion:
      data:
        detect:
          event: deletions
          op: and
          rules:
            - op: matches
              path: event/tablename
              re: '^(sys_user|sys_user_group|sys_user_role|sys_security_acl|sys_security_acl_role|sys_properties|oauth_entity)$'
              case sensitive: true
            - {op: exists, path: event/_usual/routine, not: true}
            - op: or
              rules:
                - {op: is, path: event/tablename, value: sys_user, not: true}
                - {op: is, path: event/sys_created_by, value: system, not: true}
            # The changes of a release are judged together, as one event.
            - &not_of_a_release {op: exists, path: event/_change/cause/release, not: true}
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ or ._context.actor .sys_created_by "someone" }} deleted
              {{ or .display_value .documentkey "a row" }} from {{ .tablename }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 5
            detect_data: *responder
            metadata:
              id: servicenow-sensitive-deletion
              description: >-
                A user, group, role, ACL, property or OAuth client is deleted, if its table is in
                glide.ui.audit_deleted_tables.
              level: high
              tags: [attack.impact, attack.t1531, attack.t1070]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Tidying up.
        tests:
          match:
            - - {event: {tablename: sys_security_acl}, routing: {event_type: deletions}}
            - - {event: {tablename: sys_user}, routing: {event_type: deletions}}
          non_match:
            - - {event: {tablename: incident}, routing: {event_type: deletions}}
            - - {event: {tablename: sys_user_has_role}, routing: {event_type: deletions}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          A user, group, role, ACL, property or OAuth client is deleted, if its table is in
          glide.ui.audit_deleted_tables.

    servicenow-mass-deletion:
      data:
        detect:
          event: deletions
          op: and
          rules:
            - {op: exists, path: event/tablename}
            # One revocation deletes a row for each inherited role.
            - {op: is, path: event/tablename, value: sys_user_has_role, not: true}
            - {op: exists, path: event/_usual/routine, not: true}
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ or ._context.actor .sys_created_by "someone" }} deleted 100
              records in an hour, the last from {{ .tablename }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 5
            detect_data: *responder
            metadata:
              id: servicenow-mass-deletion
              description: One user deletes 100 records in an hour, and that is not routine for the account.
              level: high
              tags: [attack.impact, attack.t1485]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Tidying up, and the cascades that are credited to system.
            suppression:
              min_count: 100
              max_count: 100
              period: 1h
              is_global: false
              keys:
                - servicenow-mass-deletion
                - '{{ .event.sys_created_by }}'
        tests:
          match:
            - - {event: {tablename: incident}, routing: {event_type: deletions}}
          non_match:
            - - {event: {tablename: sys_user_has_role}, routing: {event_type: deletions}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          One user deletes 100 records in an hour, and that is not routine for the account. Unconfirmed: that sys_created_by
          is who deleted.'
