# What the adapter itself finds: that the past has changed, or that the other rules may be blind.
# See docs/detections.md.
version: 3
hives:
  dr-general:
    servicenow-backdated-row:
      data:
        detect:
          events: [new_users, role_grants, timed_role_grants, groups, group_members, group_roles, nested_roles, acl_changes, acl_roles,
            knowledge_readers, security_settings, auth_policies, auth_policy_conditions, auth_policy_criteria,
            auth_group_filters, auth_filter_groups, business_rules, script_includes, scheduled_jobs, rest_endpoints,
            portal_widgets, login_scripts, user_criteria, transform_maps, report_jobs, mid_plugins]
          op: and
          rules:
            - {op: is, path: event/_change/kind, value: added}
            - {op: is, path: event/_change/backdated, value: true}
            # An upgrade loads many inactive ACLs with their roles. They allow nothing until they are changed.
            - op: or
              rules:
                - {op: is, path: routing/event_type, value: acl_changes, not: true}
                - {op: exists, path: event/active, not: true}
                - {op: is, path: event/active, value: 'false', not: true}
            - op: or
              rules:
                - {op: exists, path: event/sys_security_acl.active, not: true}
                - {op: is, path: event/sys_security_acl.active, value: 'false', not: true}
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or .user_name .name .label ._context.target ._context.group .sys_id }}{{ with ._context.role }}
              ({{ . }}){{ end }} was planted in {{ $.routing.event_type }}, dated {{ .sys_created_on }} and
              credited to {{ or .sys_created_by "nobody" }}{{ end }}
            priority: 8
            metadata:
              id: servicenow-backdated-row
              description: >-
                A row other than an inactive ACL appears with times in the past; at most 20 an hour for each feed.
              level: critical
              tags: [attack.defense_evasion, attack.t1070.006]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - Update sets, plug-ins, upgrades and clones, which keep the times of their source.
            suppression:
              max_count: 20
              period: 1h
              is_global: false
              keys: [servicenow-backdated-row, '{{ .routing.event_type }}']
        tests:
          match:
            - - {event: {_change: {kind: added, backdated: true}}, routing: {event_type: new_users}}
            - - {event: {active: 'false', _change: {kind: added, backdated: true}}, routing: {event_type: new_users}}
            - - {event: {active: 'true', _change: {kind: added, backdated: true}}, routing: {event_type: acl_changes}}
          non_match:
            - - {event: {active: 'false', _change: {kind: added, backdated: true}}, routing: {event_type: acl_changes}}
            - - {event: {_change: {kind: added, backdated: false}}, routing: {event_type: new_users}}
            - - {event: {_change: {kind: changed, backdated: true}}, routing: {event_type: new_users}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A row other than an inactive ACL appears with times in the past; at most 20 an hour for each feed.

    servicenow-silent-edit:
      data:
        detect:
          events: [new_users, role_grants, timed_role_grants, groups, group_members, group_roles, nested_roles, acl_changes, acl_roles,
            knowledge_readers, security_settings, auth_policies, auth_policy_conditions, auth_policy_criteria,
            auth_group_filters, auth_filter_groups, business_rules, script_includes, scheduled_jobs, rest_endpoints,
            portal_widgets, login_scripts, user_criteria, transform_maps, report_jobs, mid_plugins]
          op: and
          rules:
            - {op: is, path: event/_change/kind, value: changed}
            - {op: is, path: event/_change/backdated, value: true}
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or .user_name .name .label ._context.target ._context.group .sys_id }}{{ with ._context.role }}
              ({{ . }}){{ end }} in {{ $.routing.event_type }} was edited without a
              trace:{{ range $column, $_ := ._change.previous }} {{ $column }}{{ end }}{{ end }}
            priority: 8
            metadata:
              id: servicenow-silent-edit
              description: >-
                A row changes, and its own times do not account for that; at most 20 an hour for each feed.
              level: critical
              tags: [attack.defense_evasion, attack.t1070.006]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - Update sets, upgrades, and scripts that turn off system fields.
            suppression:
              max_count: 20
              period: 1h
              is_global: false
              keys: [servicenow-silent-edit, '{{ .routing.event_type }}']
        tests:
          match:
            - - event: {_change: {kind: changed, previous: {script: 'a();'}, backdated: true}}
                routing: {event_type: business_rules}
          non_match:
            - - {event: {_change: {kind: changed, backdated: false}}, routing: {event_type: new_users}}
            - - {event: {_change: {kind: added, backdated: true}}, routing: {event_type: new_users}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A row changes, and its own times do not account for that; at most 20 an hour for each feed.

    servicenow-rows-vanished:
      data:
        detect:
          event: servicenow_adapter_mismatch
          op: is
          path: event/reason
          value: rows_vanished
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ .count }} row{{ if ne (print .count) "1" }}s{{ end }} vanished from
              {{ .table }}, between {{ .from }} and {{ .to }}{{ end }}
            priority: 8
            metadata:
              id: servicenow-rows-vanished
              description: Log rows that were delivered are no longer on the instance.
              level: critical
              tags: [attack.defense_evasion, attack.t1070]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A clone or restore, or a record deleted with its audit rows.
        tests:
          match:
            - - {event: {reason: rows_vanished}, routing: {event_type: servicenow_adapter_mismatch}}
          non_match:
            - - {event: {reason: rows_expired}, routing: {event_type: servicenow_adapter_mismatch}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: Log rows that were delivered are no longer on the instance.

    servicenow-rows-appeared:
      data:
        detect:
          event: servicenow_adapter_mismatch
          op: is
          path: event/reason
          value: rows_appeared
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ .count }} row{{ if ne (print .count) "1" }}s{{ end }} appeared in the
              past of {{ .table }}, between {{ .from }} and {{ .to }}{{ end }}
            priority: 7
            metadata:
              id: servicenow-rows-appeared
              description: Log rows appear in a time that was already collected.
              level: high
              tags: [attack.defense_evasion, attack.t1070.006]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - An import, a restore, or wider access for the account.
        tests:
          match:
            - - {event: {reason: rows_appeared}, routing: {event_type: servicenow_adapter_mismatch}}
          non_match:
            - - {event: {reason: rows_expired}, routing: {event_type: servicenow_adapter_mismatch}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: Log rows appear in a time that was already collected.

    servicenow-rows-hidden:
      data:
        detect:
          event: servicenow_adapter_mismatch
          op: is
          path: event/reason
          value: rows_hidden
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}the adapter can no longer read {{ .count }}
              row{{ if ne (print .count) "1" }}s{{ end }} of {{ .table }}{{ end }}
            priority: 6
            metadata:
              id: servicenow-rows-hidden
              description: Rows are still counted, but the account can no longer read them.
              level: high
              tags: [attack.defense_evasion, attack.t1562.008]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A change to ACLs or to the account's roles.
        tests:
          match:
            - - {event: {reason: rows_hidden}, routing: {event_type: servicenow_adapter_mismatch}}
          non_match:
            - - {event: {reason: rows_expired}, routing: {event_type: servicenow_adapter_mismatch}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: The account can no longer read some rows. They are hidden or, if the instance gives no counts, may be gone.

    servicenow-rows-expired:
      data:
        detect:
          event: servicenow_adapter_mismatch
          op: is
          path: event/reason
          value: rows_expired
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ .count }} rows were purged from the oldest end of
              {{ .table }}, up to {{ .to }}{{ end }}
            priority: 3
            metadata:
              id: servicenow-rows-expired
              description: The oldest rows of a log are purged.
              level: medium
              tags: [attack.defense_evasion, attack.t1070]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A retention policy.
        tests:
          match:
            - - {event: {reason: rows_expired}, routing: {event_type: servicenow_adapter_mismatch}}
          non_match:
            - - {event: {reason: rows_vanished}, routing: {event_type: servicenow_adapter_mismatch}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: The oldest rows of a log are purged.

    servicenow-collection-gap:
      data:
        detect:
          event: servicenow_adapter_gap
          op: exists
          path: event/reason
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}the feed {{ .feed }} may have lost records
              ({{ .reason }}){{ end }}
            priority: 5
            metadata:
              id: servicenow-collection-gap
              description: Records may be gone for good; the event gives the feed, the range and the reason.
              level: high
              tags: [attack.defense_evasion, attack.t1562.008]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A long outage, or an operator who moved a feed forward.
        tests:
          match:
            - - {event: {reason: table_rotated}, routing: {event_type: servicenow_adapter_gap}}
          non_match:
            - - {event: {feed: sys_audit}, routing: {event_type: servicenow_adapter_gap}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: Records may be gone for good; the event gives the feed, the range and the reason.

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
            name: >-
              ServiceNow: {{ with or .event .detect.event }}the feed {{ .feed }} is
              {{ .state }}{{ with .error }}: {{ . }}{{ end }}{{ end }}
            priority: 5
            metadata:
              id: servicenow-feed-unhealthy
              description: >-
                A heartbeat says that a feed is failing or falling behind; once an hour for each feed and state.
              level: high
              tags: [attack.defense_evasion, attack.t1562.008]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Maintenance on the instance, or an expired password.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys: [servicenow-feed-unhealthy, '{{ .event.feed }}', '{{ .event.state }}']
        tests:
          match:
            - - {event: {state: failing}, routing: {event_type: servicenow_adapter_status}}
            - - {event: {state: behind}, routing: {event_type: servicenow_adapter_status}}
          non_match:
            - - {event: {state: ok}, routing: {event_type: servicenow_adapter_status}}
            - - {event: {state: absent}, routing: {event_type: servicenow_adapter_status}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A heartbeat says that a feed is failing or falling behind; once an hour for each feed and state.
