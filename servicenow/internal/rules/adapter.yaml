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
            portal_widgets, login_scripts, user_criteria, transform_maps, report_jobs, mid_plugins, triggers,
            processors, agent_tools, public_pages, table_audit]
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
            # The changes of a release are judged together, as one event.
            - &not_of_a_release {op: exists, path: event/_change/cause/release, not: true}
            # A revert brings back a version's old dates.
            - &no_revert
              op: or
              rules:
                - {op: exists, path: event/_change/cause/kind, not: true}
                - {op: is, path: event/_change/cause/kind, value: revert, not: true}
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or .user_name .name .label .page ._context.target ._context.group .sys_id }}{{ with ._context.role }}
              ({{ . }}){{ end }} was planted in {{ $.routing.event_type }}, dated {{ .sys_created_on }} and credited to
              {{ or .sys_created_by "nobody" }}{{ with ._change.made }}, but made at
              {{ . }}{{ end }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows
              together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 8
            detect_data: &responder
              actor: '{{ with or .detect.detect.event .detect.event }}{{ or ._context.actor .by (and (not ._change) (or .sys_updated_by .sys_created_by)) "" }}{{ end }}'
              target: '{{ with or .detect.detect.event .detect.event }}{{ or ._access.holder_name ._version.name ._context.target .table .name "" }}{{ end }}'
              # Only the address of the request that did the deed.
              address: '{{ with or .detect.detect.event .detect.event }}{{ or .remote_ip (and (eq (print .name) "login" "login.failed") .parm2) "" }}{{ end }}'
              link: '{{ with or .detect.detect.event .detect.event }}{{ or ._link "" }}{{ end }}'
            metadata:
              id: servicenow-backdated-row
              description: >-
                A row other than an inactive ACL appears with times in the past, and no release lists it. Those that one poll
                finds are one alert.
              level: critical
              tags: [attack.defense_evasion, attack.t1070.006]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - An XML import, which keeps the times of its source.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - servicenow-backdated-row
                - '{{ .routing.event_type }}'
                - '{{ with .event }}{{ or ._change.batch.id .sys_id }}{{ end }}'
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
        comment: >-
          A row other than an inactive ACL appears with times in the past, and no release lists it. Those that one poll finds
          are one alert.

    servicenow-silent-edit:
      data:
        detect:
          events: [new_users, role_grants, timed_role_grants, groups, group_members, group_roles, nested_roles, acl_changes, acl_roles,
            knowledge_readers, security_settings, auth_policies, auth_policy_conditions, auth_policy_criteria,
            auth_group_filters, auth_filter_groups, business_rules, script_includes, scheduled_jobs, rest_endpoints,
            portal_widgets, login_scripts, user_criteria, transform_maps, report_jobs, mid_plugins, triggers,
            processors, agent_tools, public_pages, table_audit]
          op: and
          rules:
            - {op: is, path: event/_change/kind, value: changed}
            - {op: is, path: event/_change/backdated, value: true}
            - *not_of_a_release
            - *no_revert
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or .user_name .name .label .page ._context.target ._context.group .sys_id }}{{ with ._context.role }}
              ({{ . }}){{ end }} in {{ $.routing.event_type }} was edited without a
              trace:{{ range $column, $_ := ._change.previous }}
              {{ $column }}{{ end }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows
              together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 8
            detect_data: *responder
            metadata:
              id: servicenow-silent-edit
              description: >-
                A row changes, and neither its own times nor a release account for that. Those that one comparison finds are
                one alert.
              level: critical
              tags: [attack.defense_evasion, attack.t1070.006]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - An XML import, or a script that turns the system fields off.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - servicenow-silent-edit
                - '{{ .routing.event_type }}'
                - '{{ with .event }}{{ or ._change.batch.id .sys_id }}{{ end }}'
        tests:
          match:
            - - event: {_change: {kind: changed, previous: {script: 'a();'}, backdated: true}}
                routing: {event_type: business_rules}
          non_match:
            - - {event: {_change: {kind: changed, backdated: false}}, routing: {event_type: new_users}}
            - - {event: {_change: {kind: changed, backdated: true, cause: {kind: revert}}}, routing: {event_type: business_rules}}
            - - {event: {_change: {kind: added, backdated: true}}, routing: {event_type: new_users}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          A row changes, and neither its own times nor a release account for that. Those that one comparison finds are one
          alert.

    servicenow-release:
      data:
        detect:
          event: servicenow_adapter_release
          op: and
          rules:
            - {op: is, path: event/priority, value: 0}
            - {op: is, path: event/kind, value: bulk, not: true}
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ or .by "someone" }} applied the
              {{ if eq (print .kind) "update_set" }}update set{{ else }}{{ .kind }}{{ end }} {{ .name }}, with {{ .changes }}
              watched changes{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 3
            detect_data: *responder
            metadata:
              id: servicenow-release
              description: An update set, patch, upgrade or application has landed, and no rule would alert on anything in it.
              level: medium
              tags: [attack.persistence, attack.t1505]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Every release.
        tests:
          match:
            - - event: {priority: 0, kind: patch}
                routing: {event_type: servicenow_adapter_release}
          non_match:
            - - event: {priority: 7, kind: patch}
                routing: {event_type: servicenow_adapter_release}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: An update set, patch, upgrade or application has landed, and no rule would alert on anything in it.

    servicenow-release-5:
      data:
        detect:
          event: servicenow_adapter_release
          op: and
          rules:
            - {op: is, path: event/priority, value: 5}
            - {op: is, path: event/kind, value: bulk, not: true}
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ or .by "someone" }} applied the
              {{ if eq (print .kind) "update_set" }}update set{{ else }}{{ .kind }}{{ end }} {{ .name }}, in which
              {{ .worst }}{{ with .concerns }}{{ if ne (len .) 1 }}, the worst of {{ len . }}
              concerns{{ end }}{{ end }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 5
            detect_data: *responder
            metadata:
              id: servicenow-release-5
              description: A release whose worst change, if made by hand, would alert at priority 5.
              level: high
              tags: [attack.persistence, attack.t1505]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A release that is meant to do so.
        tests:
          match:
            - - event: {priority: 5, kind: update_set}
                routing: {event_type: servicenow_adapter_release}
          non_match:
            - - event: {priority: 0, kind: update_set}
                routing: {event_type: servicenow_adapter_release}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A release whose worst change, if made by hand, would alert at priority 5.

    servicenow-release-6:
      data:
        detect:
          event: servicenow_adapter_release
          op: and
          rules:
            - {op: is, path: event/priority, value: 6}
            - {op: is, path: event/kind, value: bulk, not: true}
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ or .by "someone" }} applied the
              {{ if eq (print .kind) "update_set" }}update set{{ else }}{{ .kind }}{{ end }} {{ .name }}, in which
              {{ .worst }}{{ with .concerns }}{{ if ne (len .) 1 }}, the worst of {{ len . }}
              concerns{{ end }}{{ end }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 6
            detect_data: *responder
            metadata:
              id: servicenow-release-6
              description: A release whose worst change, if made by hand, would alert at priority 6.
              level: high
              tags: [attack.persistence, attack.t1505]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A release that is meant to do so.
        tests:
          match:
            - - event: {priority: 6, kind: update_set}
                routing: {event_type: servicenow_adapter_release}
          non_match:
            - - event: {priority: 0, kind: update_set}
                routing: {event_type: servicenow_adapter_release}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A release whose worst change, if made by hand, would alert at priority 6.

    servicenow-release-7:
      data:
        detect:
          event: servicenow_adapter_release
          op: and
          rules:
            - {op: is, path: event/priority, value: 7}
            - {op: is, path: event/kind, value: bulk, not: true}
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ or .by "someone" }} applied the
              {{ if eq (print .kind) "update_set" }}update set{{ else }}{{ .kind }}{{ end }} {{ .name }}, in which
              {{ .worst }}{{ with .concerns }}{{ if ne (len .) 1 }}, the worst of {{ len . }}
              concerns{{ end }}{{ end }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 7
            detect_data: *responder
            metadata:
              id: servicenow-release-7
              description: A release whose worst change, if made by hand, would alert at priority 7.
              level: high
              tags: [attack.persistence, attack.t1505]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A release that is meant to do so.
        tests:
          match:
            - - event: {priority: 7, kind: update_set}
                routing: {event_type: servicenow_adapter_release}
          non_match:
            - - event: {priority: 0, kind: update_set}
                routing: {event_type: servicenow_adapter_release}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A release whose worst change, if made by hand, would alert at priority 7.

    servicenow-release-8:
      data:
        detect:
          event: servicenow_adapter_release
          op: and
          rules:
            - {op: is, path: event/priority, value: 8}
            - {op: is, path: event/kind, value: bulk, not: true}
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ or .by "someone" }} applied the
              {{ if eq (print .kind) "update_set" }}update set{{ else }}{{ .kind }}{{ end }} {{ .name }}, in which
              {{ .worst }}{{ with .concerns }}{{ if ne (len .) 1 }}, the worst of {{ len . }}
              concerns{{ end }}{{ end }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 8
            detect_data: *responder
            metadata:
              id: servicenow-release-8
              description: A release whose worst change, if made by hand, would alert at priority 8.
              level: critical
              tags: [attack.persistence, attack.t1505]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A release that is meant to do so.
        tests:
          match:
            - - event: {priority: 8, kind: update_set}
                routing: {event_type: servicenow_adapter_release}
          non_match:
            - - event: {priority: 0, kind: update_set}
                routing: {event_type: servicenow_adapter_release}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A release whose worst change, if made by hand, would alert at priority 8.

    servicenow-release-9:
      data:
        detect:
          event: servicenow_adapter_release
          op: and
          rules:
            - {op: is, path: event/priority, value: 9}
            - {op: is, path: event/kind, value: bulk, not: true}
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ or .by "someone" }} applied the
              {{ if eq (print .kind) "update_set" }}update set{{ else }}{{ .kind }}{{ end }} {{ .name }}, in which
              {{ .worst }}{{ with .concerns }}{{ if ne (len .) 1 }}, the worst of {{ len . }}
              concerns{{ end }}{{ end }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 9
            detect_data: *responder
            metadata:
              id: servicenow-release-9
              description: A release whose worst change, if made by hand, would alert at priority 9.
              level: critical
              tags: [attack.persistence, attack.t1505]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A release that is meant to do so.
        tests:
          match:
            - - event: {priority: 9, kind: update_set}
                routing: {event_type: servicenow_adapter_release}
          non_match:
            - - event: {priority: 0, kind: update_set}
                routing: {event_type: servicenow_adapter_release}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A release whose worst change, if made by hand, would alert at priority 9.

    servicenow-bulk-change:
      data:
        detect:
          event: servicenow_adapter_release
          op: is
          path: event/kind
          value: bulk
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ .changes }} rows were planted or edited without a trace, as
              after a clone{{ with .worst }}; among them, {{ . }}{{ end }}. The first are{{ range .names }}
              {{ . }};{{ end }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 8
            detect_data: *responder
            metadata:
              id: servicenow-bulk-change
              description: >-
                Watches find 20 unexplained changes together, or some in four tables. All that come within minutes of each other are one
                alert, which names the worst.
              level: critical
              tags: [attack.defense_evasion, attack.t1070.006]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A clone, a restore or a large XML import.
        tests:
          match:
            - - event: {kind: bulk}
                routing: {event_type: servicenow_adapter_release}
          non_match:
            - - event: {kind: patch}
                routing: {event_type: servicenow_adapter_release}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          Watches find 20 unexplained changes together, or some in four tables. All that come within minutes of each other are one alert,
          which names the worst.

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
              {{ .table }}, between {{ .from }} and {{ .to }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 8
            detect_data: *responder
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
              past of {{ .table }}, between {{ .from }} and {{ .to }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 7
            detect_data: *responder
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
              row{{ if ne (print .count) "1" }}s{{ end }} of {{ .table }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 6
            detect_data: *responder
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
              {{ .table }}, up to {{ .to }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 3
            detect_data: *responder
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
              ServiceNow: {{ with or .event .detect.event }}the feed {{ .feed }}
              {{ if eq (print .reason) "enrichment_failed" }}has records that the rules cannot judge{{ else }}may have lost records{{ end }}
              ({{ .reason }}){{ if eq (print .reason) "watch_blind" }}: {{ .detail }}{{ end }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 5
            detect_data: *responder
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

    servicenow-new-baseline:
      data:
        detect:
          event: servicenow_adapter_baseline
          op: exists
          path: event/detail
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}the adapter has started without saved state, so its watches take
              what they find for true{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 5
            detect_data: *responder
            metadata:
              id: servicenow-new-baseline
              description: preset=security_full starts with no saved state. Expect it once, at the first start.
              level: high
              tags: [attack.defense_evasion, attack.t1562.008]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - The first start.
        tests:
          match:
            - - event: {detail: a}
                routing: {event_type: servicenow_adapter_baseline}
          non_match:
            - - event: {adapter: a}
                routing: {event_type: servicenow_adapter_baseline}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: preset=security_full starts with no saved state. Expect it once, at the first start.

    servicenow-collector-attacked:
      data:
        detect:
          events: [business_rules, acl_changes, acl_roles, new_users, role_grants, group_members, transactions, login_events]
          op: and
          rules:
            - op: exists
              path: event/_collector
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ if or .remote_ip .parm2 }}the collector's account
              {{ or ._collector "concerns the collector" }}, at
              {{ or .remote_ip .parm2 }}{{ else }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              {{ or ._change.kind "saved" }} {{ or .name .user_name "a row" }}, which {{ or ._collector "concerns the collector" }}{{ end }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 7
            detect_data: *responder
            metadata:
              id: servicenow-collector-attacked
              description: >-
                A query rule, a read ACL or a narrow query ACL on a collected table is saved, or the adapter's account is changed, loses a role,
                or is used from elsewhere.
              level: high
              tags: [attack.defense_evasion, attack.t1562.008]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Setting up the adapter's access, or trying its account with curl.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - servicenow-collector-attacked
                - '{{ with .event }}{{ or .remote_ip .parm2 (and (not .name) ._change.batch.id) .sys_id }}{{ end }}'
        tests:
          match:
            - - event: {_collector: is a query rule on sys_audit}
                routing: {event_type: business_rules}
          non_match:
            - - event: {name: a}
                routing: {event_type: business_rules}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          A query rule, a read ACL or a narrow query ACL on a collected table is saved, or the adapter's account is changed, loses a role, or is
          used from elsewhere.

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
              {{ .state }}{{ with .error }}: {{ . }}{{ end }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 5
            detect_data: *responder
            metadata:
              id: servicenow-feed-unhealthy
              description: A heartbeat says that a feed is failing or falling behind; once an hour for each feed and state.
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
