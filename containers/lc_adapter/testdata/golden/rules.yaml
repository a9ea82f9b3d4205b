version: 3
hives:
  dr-general:
    servicenow-case-5:
      data:
        detect:
          event: servicenow_adapter_case
          op: is
          path: event/priority
          value: 5
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ .title }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 5
            detect_data:
              accounts: '{{ range $i, $one := .detect.event.accounts }}{{ if $i }}, {{ end }}{{ $one }}{{ end }}'
              addresses: '{{ range $i, $one := .detect.event.addresses }}{{ if $i }}, {{ end }}{{ $one }}{{ end }}'
              case: '{{ .detect.event.case }}'
              command: lc_adapter timeline --cloud config.yaml --case {{ .detect.event.case }} --html case.html
              triage: '{{ range $i, $one := .detect.event.triage }}{{ if $i }} {{ end }}{{ $one }}{{ end }}'
            metadata:
              id: servicenow-case-5
              description: The adapter has opened a case of priority 5, or such a case has grown.
              level: high
              tags: [attack.initial_access, attack.t1078.004]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A rare and honest act, such as a new administrator or a new integration.
              triage:
                - Run the command in detect_data, with your config. It gives the story, and what to contain, undo and rotate.
                - Follow triage in detect_data, which has the steps for the worst signal.
                - Ask the accounts' owners, by another channel, whether the acts and the addresses are theirs.
                - If not, end the sessions, lock the accounts and revoke their tokens and keys, in that order.
                - If the act is honest and will be done again, add an exception to the adapter's file.
              case_group_key: '{{ .detect.event.case }}'
        tests:
          match:
            - - {event: {priority: 5}, routing: {event_type: servicenow_adapter_case}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: The adapter has opened a case of priority 5, or such a case has grown.
    servicenow-case-6:
      data:
        detect:
          event: servicenow_adapter_case
          op: is
          path: event/priority
          value: 6
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ .title }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 6
            detect_data:
              accounts: '{{ range $i, $one := .detect.event.accounts }}{{ if $i }}, {{ end }}{{ $one }}{{ end }}'
              addresses: '{{ range $i, $one := .detect.event.addresses }}{{ if $i }}, {{ end }}{{ $one }}{{ end }}'
              case: '{{ .detect.event.case }}'
              command: lc_adapter timeline --cloud config.yaml --case {{ .detect.event.case }} --html case.html
              triage: '{{ range $i, $one := .detect.event.triage }}{{ if $i }} {{ end }}{{ $one }}{{ end }}'
            metadata:
              id: servicenow-case-6
              description: The adapter has opened a case of priority 6, or such a case has grown.
              level: high
              tags: [attack.initial_access, attack.t1078.004]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A rare and honest act, such as a new administrator or a new integration.
              triage:
                - Run the command in detect_data, with your config. It gives the story, and what to contain, undo and rotate.
                - Follow triage in detect_data, which has the steps for the worst signal.
                - Ask the accounts' owners, by another channel, whether the acts and the addresses are theirs.
                - If not, end the sessions, lock the accounts and revoke their tokens and keys, in that order.
                - If the act is honest and will be done again, add an exception to the adapter's file.
              case_group_key: '{{ .detect.event.case }}'
        tests:
          match:
            - - {event: {priority: 6}, routing: {event_type: servicenow_adapter_case}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: The adapter has opened a case of priority 6, or such a case has grown.
    servicenow-case-7:
      data:
        detect:
          event: servicenow_adapter_case
          op: is
          path: event/priority
          value: 7
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ .title }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 7
            detect_data:
              accounts: '{{ range $i, $one := .detect.event.accounts }}{{ if $i }}, {{ end }}{{ $one }}{{ end }}'
              addresses: '{{ range $i, $one := .detect.event.addresses }}{{ if $i }}, {{ end }}{{ $one }}{{ end }}'
              case: '{{ .detect.event.case }}'
              command: lc_adapter timeline --cloud config.yaml --case {{ .detect.event.case }} --html case.html
              triage: '{{ range $i, $one := .detect.event.triage }}{{ if $i }} {{ end }}{{ $one }}{{ end }}'
            metadata:
              id: servicenow-case-7
              description: The adapter has opened a case of priority 7, or such a case has grown.
              level: high
              tags: [attack.initial_access, attack.t1078.004]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A rare and honest act, such as a new administrator or a new integration.
              triage:
                - Run the command in detect_data, with your config. It gives the story, and what to contain, undo and rotate.
                - Follow triage in detect_data, which has the steps for the worst signal.
                - Ask the accounts' owners, by another channel, whether the acts and the addresses are theirs.
                - If not, end the sessions, lock the accounts and revoke their tokens and keys, in that order.
                - If the act is honest and will be done again, add an exception to the adapter's file.
              case_group_key: '{{ .detect.event.case }}'
        tests:
          match:
            - - {event: {priority: 7}, routing: {event_type: servicenow_adapter_case}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: The adapter has opened a case of priority 7, or such a case has grown.
    servicenow-case-8:
      data:
        detect:
          event: servicenow_adapter_case
          op: is
          path: event/priority
          value: 8
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ .title }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 8
            detect_data:
              accounts: '{{ range $i, $one := .detect.event.accounts }}{{ if $i }}, {{ end }}{{ $one }}{{ end }}'
              addresses: '{{ range $i, $one := .detect.event.addresses }}{{ if $i }}, {{ end }}{{ $one }}{{ end }}'
              case: '{{ .detect.event.case }}'
              command: lc_adapter timeline --cloud config.yaml --case {{ .detect.event.case }} --html case.html
              triage: '{{ range $i, $one := .detect.event.triage }}{{ if $i }} {{ end }}{{ $one }}{{ end }}'
            metadata:
              id: servicenow-case-8
              description: The adapter has opened a case of priority 8, or such a case has grown.
              level: critical
              tags: [attack.initial_access, attack.t1078.004]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A rare and honest act, such as a new administrator or a new integration.
              triage:
                - Run the command in detect_data, with your config. It gives the story, and what to contain, undo and rotate.
                - Follow triage in detect_data, which has the steps for the worst signal.
                - Ask the accounts' owners, by another channel, whether the acts and the addresses are theirs.
                - If not, end the sessions, lock the accounts and revoke their tokens and keys, in that order.
                - If the act is honest and will be done again, add an exception to the adapter's file.
              case_group_key: '{{ .detect.event.case }}'
        tests:
          match:
            - - {event: {priority: 8}, routing: {event_type: servicenow_adapter_case}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: The adapter has opened a case of priority 8, or such a case has grown.
    servicenow-case-9:
      data:
        detect:
          event: servicenow_adapter_case
          op: is
          path: event/priority
          value: 9
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ .title }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 9
            detect_data:
              accounts: '{{ range $i, $one := .detect.event.accounts }}{{ if $i }}, {{ end }}{{ $one }}{{ end }}'
              addresses: '{{ range $i, $one := .detect.event.addresses }}{{ if $i }}, {{ end }}{{ $one }}{{ end }}'
              case: '{{ .detect.event.case }}'
              command: lc_adapter timeline --cloud config.yaml --case {{ .detect.event.case }} --html case.html
              triage: '{{ range $i, $one := .detect.event.triage }}{{ if $i }} {{ end }}{{ $one }}{{ end }}'
            metadata:
              id: servicenow-case-9
              description: The adapter has opened a case of priority 9, or such a case has grown.
              level: critical
              tags: [attack.initial_access, attack.t1078.004]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A rare and honest act, such as a new administrator or a new integration.
              triage:
                - Run the command in detect_data, with your config. It gives the story, and what to contain, undo and rotate.
                - Follow triage in detect_data, which has the steps for the worst signal.
                - Ask the accounts' owners, by another channel, whether the acts and the addresses are theirs.
                - If not, end the sessions, lock the accounts and revoke their tokens and keys, in that order.
                - If the act is honest and will be done again, add an exception to the adapter's file.
              case_group_key: '{{ .detect.event.case }}'
        tests:
          match:
            - - {event: {priority: 9}, routing: {event_type: servicenow_adapter_case}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: The adapter has opened a case of priority 9, or such a case has grown.
    servicenow-user-created:
      data:
        detect:
          event: new_users
          op: and
          rules:
            - {op: exists, path: event/sys_id}
            - op: or
              rules:
                - {op: is, path: event/_change/kind, value: added}
                - op: and
                  rules:
                    - {op: exists, path: event/_change, not: true}
                    - {op: exists, path: event/_context, not: true}
                - op: and
                  rules:
                    - {op: exists, path: event/_change, not: true}
                    - op: or
                      rules:
                        - {op: exists, path: event/sys_mod_count, not: true}
                        - {op: is, path: event/sys_mod_count, value: "0"}
            - op: or
              rules:
                - {op: exists, path: event/_change/cause/kind, not: true}
                - {op: is, path: event/_change/cause/kind, value: pending, not: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "someone" }} created the user {{ or .user_name "" }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 2
            detect_data:
              actor: '{{ with .detect.event }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "" }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .user_name .table "" }}{{ end }}'
            metadata:
              id: servicenow-user-created
              description: An account is created.
              level: low
              tags: [attack.persistence, attack.t1136.003]
              references:
                - https://appomni.com/ao-labs/bodysnatcher-agentic-ai-security-vulnerability-in-servicenow
              falsepositives:
                - Any new colleague.
              triage:
                - Check that the actor is your provisioning, or someone who makes accounts. Single sign-on and mail show as guest.
                - Run lc_adapter timeline --record NAME to see whether the account was given roles straight away.
                - If no joiner or integration explains it, lock the account, and find out what else its creator did.
        tests:
          match:
            - - {event: {sys_id: x, sys_mod_count: "1"}, routing: {event_type: new_users}}
          non_match:
            - - {event: {_change: {kind: removed}, _context: {}, sys_id: x, sys_mod_count: "0"}, routing: {event_type: new_users}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: An account is created.
    servicenow-access-given:
      data:
        detect:
          events: [role_grants, timed_role_grants, group_members]
          op: and
          rules:
            - op: or
              rules:
                - {op: exists, path: event/_change, not: true}
                - {op: is, path: event/_change/kind, value: added}
            - op: or
              rules:
                - {op: exists, path: event/inherited, not: true}
                - {op: is, path: event/inherited, value: "true", not: true}
            - op: or
              rules:
                - {op: exists, path: event/role.name, not: true}
                - op: and
                  rules:
                    - {op: is, path: event/role.name, value: snc_internal, not: true}
                    - {op: is, path: event/role.name, value: snc_external, not: true}
            - op: or
              rules:
                - {op: exists, path: event/_change/cause/kind, not: true}
                - {op: is, path: event/_change/cause/kind, value: pending, not: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ if eq (print $.routing.event_type) "role_grants" }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "someone" }} gave {{ or ._context.role (index . "role.name") .role "" }} to {{ or ._context.target (index . "user.user_name") .user "" }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "timed_role_grants" }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} gave {{ or ._context.role (index . "role.name") .role "" }} to {{ or ._context.target (index . "user.user_name") .user "" }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "someone" }} gave {{ or ._context.group (index . "group.name") .group "" }} to {{ or ._context.target (index . "user.user_name") .user "" }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 2
            detect_data:
              actor: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "role_grants" "group_members" }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "" }}{{ else }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "" }}{{ end }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or ._context.target (index . "user.user_name") .user .table "" }}{{ end }}'
            metadata:
              id: servicenow-access-given
              description: An account is given any role or group; once an hour for each.
              level: low
              tags: [attack.persistence, attack.t1098]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - Every new job.
              triage:
                - Ask the actor for the ticket, and how they made sure who was asking.
                - Ask the account's owner, by another channel. If it was not them, lock the account and end its sessions.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - servicenow-access-given
                - '{{ .event.user }}'
        tests:
          match:
            - - {event: {_change: {kind: added}}, routing: {event_type: group_members}}
            - - {event: {_change: {kind: added}, inherited: "false", role.name: itil}, routing: {event_type: role_grants}}
          non_match:
            - - {event: {_change: {kind: added}, inherited: "false", role.name: snc_internal}, routing: {event_type: role_grants}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: An account is given any role or group; once an hour for each.
    servicenow-account-reset:
      data:
        detect:
          events: [new_users, secret_changes, sys_audit]
          op: or
          rules:
            - op: and
              rules:
                - {op: is, path: routing/event_type, value: new_users}
                - op: or
                  rules:
                    - op: and
                      rules:
                        - {op: is, path: event/_change/previous/locked_out, value: "true"}
                        - {op: is, path: event/locked_out, value: "false"}
                    - {op: starts with, path: event/_reset/what, value: password}
                - op: or
                  rules:
                    - {op: exists, path: event/_change/cause/kind, not: true}
                    - {op: is, path: event/_change/cause/kind, value: pending, not: true}
            - op: and
              rules:
                - {op: is, path: routing/event_type, value: secret_changes}
                - {op: is, path: event/_reset/what, value: password}
            - op: and
              rules:
                - {op: is, path: routing/event_type, value: sys_audit}
                - {op: is, path: event/tablename, value: sys_user}
                - {op: is, path: event/fieldname, value: locked_out}
                - op: or
                  rules:
                    - {op: is, path: event/newvalue, value: "0", case sensitive: false}
                    - {op: is, path: event/newvalue, value: "false", case sensitive: false}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ if eq (print $.routing.event_type) "new_users" }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "someone" }} {{ with ._reset }}changed the {{ .what }} of{{ else }}unlocked{{ end }} {{ or .user_name .documentkey }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else }}{{ or ._context.actor .sys_created_by .user "someone" }} {{ with ._reset }}changed the {{ .what }} of{{ else }}unlocked{{ end }} {{ or ._reset.account ._context.target .documentkey }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 2
            detect_data:
              actor: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "new_users" }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "" }}{{ else }}{{ or ._context.actor .sys_created_by .user "" }}{{ end }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "new_users" }}{{ or .user_name .table "" }}{{ else }}{{ or ._reset.account ._context.target .table "" }}{{ end }}{{ end }}'
            metadata:
              id: servicenow-account-reset
              description: Someone other than its owner unlocks an account or sets its password. Without a watch on users, this needs sys_user to be audited.
              level: low
              tags: [attack.persistence, attack.t1098]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - The service desk, or the job that ends a lockout.
              triage:
                - Ask the actor for the ticket, and how they made sure who was asking.
                - Ask the account's owner, by another channel. If it was not them, lock the account and end its sessions.
        tests:
          match:
            - - {event: {_change: {previous: {locked_out: "true"}}, locked_out: "false"}, routing: {event_type: new_users}}
            - - {event: {_reset: {what: password}, fieldname: user_password, tablename: sys_user}, routing: {event_type: secret_changes}}
            - - {event: {fieldname: locked_out, newvalue: "False", tablename: sys_user}, routing: {event_type: sys_audit}}
          non_match:
            - - {event: {_change: {previous: {locked_out: "false"}}, locked_out: "true"}, routing: {event_type: new_users}}
            - - {event: {fieldname: user_password, tablename: sys_user}, routing: {event_type: secret_changes}}
            - - {event: {fieldname: locked_out, newvalue: "1", tablename: sys_user}, routing: {event_type: sys_audit}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Someone other than its owner unlocks an account or sets its password. Without a watch on users, this needs sys_user to be audited. Unconfirmed: how the audit writes a boolean.'
    servicenow-recovery-changed:
      data:
        detect:
          events: [new_users, second_factors, passkeys]
          op: and
          rules:
            - op: or
              rules:
                - {op: is, path: event/_reset/what, value: mail address}
                - {op: is, path: event/_reset/what, value: phone number}
                - {op: is, path: event/_reset/what, value: second factor}
            - op: or
              rules:
                - {op: exists, path: event/_change/cause/kind, not: true}
                - {op: is, path: event/_change/cause/kind, value: pending, not: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ if eq (print $.routing.event_type) "new_users" }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "someone" }} changed the {{ ._reset.what }} of {{ or .user_name "" }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} changed the {{ ._reset.what }} of {{ or ._context.target (index . "user.user_name") .user "" }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 3
            detect_data:
              actor: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "new_users" }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "" }}{{ else }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "" }}{{ end }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "new_users" }}{{ or .user_name .table "" }}{{ else }}{{ or ._context.target (index . "user.user_name") .user .table "" }}{{ end }}{{ end }}'
            metadata:
              id: servicenow-recovery-changed
              description: Someone other than its owner changes an account's mail address, phone number or second factor.
              level: medium
              tags: [attack.persistence, attack.t1098]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A lost phone, or a new name.
              triage:
                - Ask the actor for the ticket, and how they made sure who was asking.
                - Ask the account's owner, by another channel. If it was not them, lock the account and end its sessions.
        tests:
          match:
            - - {event: {_change: {}, _reset: {what: mail address}}, routing: {event_type: new_users}}
            - - {event: {_change: {}, _reset: {what: second factor}}, routing: {event_type: passkeys}}
            - - {event: {_change: {}, _reset: {what: second factor}}, routing: {event_type: second_factors}}
          non_match:
            - - {event: {_change: {}}, routing: {event_type: new_users}}
            - - {event: {_change: {}}, routing: {event_type: second_factors}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: Someone other than its owner changes an account's mail address, phone number or second factor.
    servicenow-payment-changed:
      data:
        detect:
          event: sys_audit
          op: or
          rules:
            - {op: is, path: event/tablename, value: sn_hr_core_direct_deposit}
            - {op: is, path: event/tablename, value: sn_hr_core_beneficiary}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or ._context.actor .sys_created_by .user "someone" }} changed a row of {{ .tablename }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 3
            detect_data:
              actor: '{{ with .detect.event }}{{ or ._context.actor .sys_created_by .user "" }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or ._reset.account ._context.target .table "" }}{{ end }}'
            metadata:
              id: servicenow-payment-changed
              description: The account into which someone is paid is changed; once an hour for each author. The table must be audited.
              level: medium
              tags: [attack.impact, attack.t1657]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Someone who has changed banks.
              triage:
                - Ask the employee, by another channel, whether the new account is theirs.
                - If not, put the earlier values back before the next payroll, and end the account's sessions.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - servicenow-payment-changed
                - '{{ or .event._context.actor .event.sys_created_by .event.user }}'
        tests:
          match:
            - - {event: {tablename: sn_hr_core_direct_deposit}, routing: {event_type: sys_audit}}
          non_match:
            - - {event: {tablename: incident}, routing: {event_type: sys_audit}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: The account into which someone is paid is changed; once an hour for each author. The table must be audited.
    servicenow-account-revived:
      data:
        detect:
          events: [new_users, transactions]
          op: or
          rules:
            - op: and
              rules:
                - {op: is, path: routing/event_type, value: new_users}
                - {op: is, path: event/_change/previous/active, value: "false"}
                - {op: is, path: event/active, value: "true"}
                - op: or
                  rules:
                    - {op: exists, path: event/_change/cause/kind, not: true}
                    - {op: is, path: event/_change/cause/kind, value: pending, not: true}
            - op: and
              rules:
                - {op: is, path: routing/event_type, value: transactions}
                - {op: is, path: event/_usual/dormant, value: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ if eq (print $.routing.event_type) "new_users" }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "someone" }} revived the user {{ or .user_name "" }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else }}{{ or .sys_created_by "someone" }} was used at {{ or .remote_ip "" }}, after 60 days or more without a sign{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 3
            detect_data:
              actor: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "new_users" }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "" }}{{ else }}{{ or .sys_created_by "" }}{{ end }}{{ end }}'
              address: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "new_users" }}{{ "" }}{{ else }}{{ or .remote_ip "" }}{{ end }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "new_users" }}{{ or .user_name .table "" }}{{ else }}{{ or .table "" }}{{ end }}{{ end }}'
            metadata:
              id: servicenow-account-revived
              description: An inactive account is made active again, or an account is used after 60 days without a sign.
              level: medium
              tags: [attack.persistence, attack.t1098]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - Someone who is hired again, or who is back from leave.
              triage:
                - Ask the actor for the ticket, and how they made sure who was asking.
                - Ask the account's owner, by another channel. If it was not them, lock the account and end its sessions.
        tests:
          match:
            - - {event: {_change: {previous: {active: "false"}}, active: "true"}, routing: {event_type: new_users}}
            - - {event: {_usual: {dormant: true}}, routing: {event_type: transactions}}
          non_match:
            - - {event: {_change: {previous: {active: "true"}}, active: "false"}, routing: {event_type: new_users}}
            - - {event: {_usual: {}}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: An inactive account is made active again, or an account is used after 60 days without a sign.
    servicenow-admin-reset:
      data:
        detect:
          events: [new_users, secret_changes, second_factors, passkeys]
          op: and
          rules:
            - {op: is, path: event/_reset/of_admin, value: true}
            - {op: exists, path: event/_reset/routine, not: true}
            - op: or
              rules:
                - {op: exists, path: event/_change/cause/kind, not: true}
                - {op: is, path: event/_change/cause/kind, value: pending, not: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ if eq (print $.routing.event_type) "new_users" }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "someone" }} changed the {{ ._reset.what }} of the administrator {{ or .user_name "" }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "secret_changes" }}{{ or ._context.actor .sys_created_by .user "someone" }} changed the {{ ._reset.what }} of the administrator {{ or ._reset.account ._context.target "" }}{{ else }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} changed the {{ ._reset.what }} of the administrator {{ or ._context.target (index . "user.user_name") .user "" }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 7
            detect_data:
              actor: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "new_users" }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "" }}{{ else if eq (print $.routing.event_type) "secret_changes" }}{{ or ._context.actor .sys_created_by .user "" }}{{ else }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "" }}{{ end }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "new_users" }}{{ or .user_name .table "" }}{{ else if eq (print $.routing.event_type) "secret_changes" }}{{ or ._reset.account ._context.target .table "" }}{{ else }}{{ or ._context.target (index . "user.user_name") .user .table "" }}{{ end }}{{ end }}'
            metadata:
              id: servicenow-admin-reset
              description: Someone else changes an administrator's password, mail address, phone number or second factor, and that is not routine. No password is read, so a lone save that changes no column that is read counts too.
              level: high
              tags: [attack.persistence, attack.t1098]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A colleague who helps an administrator back in, or who corrects their title.
              triage:
                - Ask the actor for the ticket, and how they made sure who was asking.
                - Ask the account's owner, by another channel. If it was not them, lock the account and end its sessions.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - servicenow-admin-reset
                - '{{ if eq (print $.routing.event_type) "new_users" }}{{ .event.user_name }}{{ else if eq (print $.routing.event_type) "secret_changes" }}{{ or .event._reset.account .event._context.target }}{{ else }}{{ or .event._context.target (index .event "user.user_name") .event.user }}{{ end }}'
        tests:
          match:
            - - {event: {_change: {}, _reset: {of_admin: true}}, routing: {event_type: new_users}}
            - - {event: {_reset: {of_admin: true}}, routing: {event_type: secret_changes}}
          non_match:
            - - {event: {_change: {}, _reset: {of_admin: true, routine: true}}, routing: {event_type: new_users}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: Someone else changes an administrator's password, mail address, phone number or second factor, and that is not routine. No password is read, so a lone save that changes no column that is read counts too.
    servicenow-account-opened:
      data:
        detect:
          event: new_users
          op: and
          rules:
            - op: or
              rules:
                - op: and
                  rules:
                    - {op: is, path: event/_change/previous/web_service_access_only, value: "true"}
                    - {op: is, path: event/web_service_access_only, value: "false"}
                - op: and
                  rules:
                    - {op: is, path: event/_change/previous/enable_multifactor_authn, value: "true"}
                    - {op: is, path: event/enable_multifactor_authn, value: "false"}
                    - {op: is, path: event/sys_updated_by, value: guest, not: true}
                    - {op: is, path: event/sys_updated_by, value: system, not: true}
            - op: or
              rules:
                - {op: exists, path: event/_change/cause/kind, not: true}
                - {op: is, path: event/_change/cause/kind, value: pending, not: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "someone" }} {{ if ._change.previous.web_service_access_only }}let the machine account {{ or .user_name "" }} log in as a person{{ else }}turned off MFA for {{ or .user_name "" }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 6
            detect_data:
              actor: '{{ with .detect.event }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "" }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .user_name .table "" }}{{ end }}'
            metadata:
              id: servicenow-account-opened
              description: '"Web service access only" is cleared on an account, or multi-factor authentication is turned off for one.'
              level: high
              tags: [attack.persistence, attack.t1078.004, attack.t1098]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - An administrator who debugs an integration.
              triage:
                - Ask the actor and the integration's owner why the account needs to log in through a browser.
                - Run lc_adapter timeline --user NAME for the machine account, and look for logins and new addresses.
                - If nobody vouches for it, tick Web service access only again, change the password, and lock the actor.
        tests:
          match:
            - - {event: {_change: {previous: {web_service_access_only: "true"}}, sys_updated_by: dana, web_service_access_only: "false"}, routing: {event_type: new_users}}
          non_match:
            - - {event: {_change: {previous: {enable_multifactor_authn: "true"}}, enable_multifactor_authn: "false", sys_updated_by: system, web_service_access_only: "false"}, routing: {event_type: new_users}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: '"Web service access only" is cleared on an account, or multi-factor authentication is turned off for one.'
    servicenow-backdated-row:
      data:
        detect:
          events: [new_users, second_factors, passkeys, role_grants, timed_role_grants, groups, group_members, group_roles, nested_roles, acl_changes, acl_roles, knowledge_readers, security_settings, routing_settings, oauth_clients, api_keys, identity_providers, saml_providers, certificates, directories, directory_servers, address_rules, clone_targets, auth_policies, auth_policy_conditions, auth_policy_criteria, auth_group_filters, auth_filter_groups, report_mailings, scheduled_exports, connections, mail_accounts, business_rules, script_includes, login_scripts, scheduled_jobs, rest_endpoints, portal_widgets, user_criteria, transform_maps, report_jobs, mid_plugins, triggers, processors, agent_tools, public_pages, table_audit]
          op: and
          rules:
            - {op: is, path: event/_change/kind, value: added}
            - {op: is, path: event/_change/backdated, value: true}
            - op: or
              rules:
                - {op: exists, path: event/_change/cause/kind, not: true}
                - {op: is, path: event/_change/cause/kind, value: revert, not: true}
            - op: or
              rules:
                - {op: exists, path: event/_change/cause/release, not: true}
                - {op: is, path: event/_change/cause/kind, value: bulk}
            - op: or
              rules:
                - {op: is, path: routing/event_type, value: acl_changes, not: true}
                - {op: exists, path: event/active, not: true}
                - {op: is, path: event/active, value: "false", not: true}
            - op: or
              rules:
                - {op: exists, path: event/sys_security_acl.active, not: true}
                - {op: is, path: event/sys_security_acl.active, value: "false", not: true}
            - op: or
              rules:
                - {op: exists, path: event/_change/cause/kind, not: true}
                - {op: is, path: event/_change/cause/kind, value: pending, not: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ if eq (print $.routing.event_type) "new_users" }}{{ or .user_name .sys_id }} was planted in {{ $.routing.event_type }}, dated {{ .sys_created_on }} and credited to {{ or .sys_created_by "nobody" }}{{ if ._change.made }}, but made at {{ ._change.made }}{{ end }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "second_factors" "passkeys" }}{{ or ._context.target (index . "user.user_name") .user .sys_id }} was planted in {{ $.routing.event_type }}, dated {{ .sys_created_on }} and credited to {{ or .sys_created_by "nobody" }}{{ if ._change.made }}, but made at {{ ._change.made }}{{ end }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "role_grants" "timed_role_grants" }}{{ or ._context.target (index . "user.user_name") .user .sys_id }}{{ if or ._context.role (index . "role.name") .role }} ({{ or ._context.role (index . "role.name") .role "" }}){{ end }} was planted in {{ $.routing.event_type }}, dated {{ .sys_created_on }} and credited to {{ or .sys_created_by "nobody" }}{{ if ._change.made }}, but made at {{ ._change.made }}{{ end }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "groups" }}{{ or .name .name .sys_id }} was planted in {{ $.routing.event_type }}, dated {{ .sys_created_on }} and credited to {{ or .sys_created_by "nobody" }}{{ if ._change.made }}, but made at {{ ._change.made }}{{ end }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "group_members" }}{{ or ._context.target (index . "user.user_name") .user ._context.group (index . "group.name") .group .sys_id }} was planted in {{ $.routing.event_type }}, dated {{ .sys_created_on }} and credited to {{ or .sys_created_by "nobody" }}{{ if ._change.made }}, but made at {{ ._change.made }}{{ end }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "group_roles" }}{{ or ._context.target (index . "group.name") .group ._context.group (index . "group.name") .group .sys_id }}{{ if or ._context.role (index . "role.name") .role }} ({{ or ._context.role (index . "role.name") .role "" }}){{ end }} was planted in {{ $.routing.event_type }}, dated {{ .sys_created_on }} and credited to {{ or .sys_created_by "nobody" }}{{ if ._change.made }}, but made at {{ ._change.made }}{{ end }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "nested_roles" }}{{ or ._context.target (index . "role.name") .role .sys_id }}{{ if or ._context.role (index . "contains.name") .contains }} ({{ or ._context.role (index . "contains.name") .contains "" }}){{ end }} was planted in {{ $.routing.event_type }}, dated {{ .sys_created_on }} and credited to {{ or .sys_created_by "nobody" }}{{ if ._change.made }}, but made at {{ ._change.made }}{{ end }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "acl_changes" "security_settings" "routing_settings" "oauth_clients" "identity_providers" "saml_providers" "certificates" "directories" "report_mailings" "scheduled_exports" "connections" "mail_accounts" "business_rules" "script_includes" "login_scripts" "scheduled_jobs" "rest_endpoints" "portal_widgets" "user_criteria" "transform_maps" "report_jobs" "mid_plugins" "triggers" "processors" "agent_tools" "table_audit" }}{{ or .name .sys_id }} was planted in {{ $.routing.event_type }}, dated {{ .sys_created_on }} and credited to {{ or .sys_created_by "nobody" }}{{ if ._change.made }}, but made at {{ ._change.made }}{{ end }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "acl_roles" }}{{ or ._context.target (index . "sys_security_acl.name") .sys_security_acl .sys_id }}{{ if or ._context.role (index . "sys_user_role.name") .sys_user_role }} ({{ or ._context.role (index . "sys_user_role.name") .sys_user_role "" }}){{ end }} was planted in {{ $.routing.event_type }}, dated {{ .sys_created_on }} and credited to {{ or .sys_created_by "nobody" }}{{ if ._change.made }}, but made at {{ ._change.made }}{{ end }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "knowledge_readers" }}{{ or (index . "kb_knowledge_base.title") .sys_id }} was planted in {{ $.routing.event_type }}, dated {{ .sys_created_on }} and credited to {{ or .sys_created_by "nobody" }}{{ if ._change.made }}, but made at {{ ._change.made }}{{ end }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "api_keys" }}{{ or ._context.target (index . "user.user_name") .name .user .sys_id }} was planted in {{ $.routing.event_type }}, dated {{ .sys_created_on }} and credited to {{ or .sys_created_by "nobody" }}{{ if ._change.made }}, but made at {{ ._change.made }}{{ end }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "directory_servers" }}{{ or .url .sys_id }} was planted in {{ $.routing.event_type }}, dated {{ .sys_created_on }} and credited to {{ or .sys_created_by "nobody" }}{{ if ._change.made }}, but made at {{ ._change.made }}{{ end }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "address_rules" }}{{ or .range_start .sys_id }} was planted in {{ $.routing.event_type }}, dated {{ .sys_created_on }} and credited to {{ or .sys_created_by "nobody" }}{{ if ._change.made }}, but made at {{ ._change.made }}{{ end }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "clone_targets" }}{{ or .instance_name .sys_id }} was planted in {{ $.routing.event_type }}, dated {{ .sys_created_on }} and credited to {{ or .sys_created_by "nobody" }}{{ if ._change.made }}, but made at {{ ._change.made }}{{ end }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "auth_policies" "auth_policy_conditions" "auth_policy_criteria" "auth_group_filters" "auth_filter_groups" }}{{ or ._context.target (index . "user.user_name") .user_name .display_value .target_name .name .label .number (index . "kb_knowledge_base.title") .user ._context.group (index . "group.name") .group .sys_id }}{{ if or ._context.role (index . "role.name") .role }} ({{ or ._context.role (index . "role.name") .role "" }}){{ end }} was planted in {{ $.routing.event_type }}, dated {{ .sys_created_on }} and credited to {{ or .sys_created_by "nobody" }}{{ if ._change.made }}, but made at {{ ._change.made }}{{ end }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else }}{{ or .page .sys_id }} was planted in {{ $.routing.event_type }}, dated {{ .sys_created_on }} and credited to {{ or .sys_created_by "nobody" }}{{ if ._change.made }}, but made at {{ ._change.made }}{{ end }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 8
            detect_data:
              actor: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "new_users" "role_grants" "group_members" "group_roles" "nested_roles" "oauth_clients" }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "" }}{{ else }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "" }}{{ end }}{{ end }}'
              address: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "new_users" "second_factors" "passkeys" "role_grants" "timed_role_grants" "groups" "group_members" "group_roles" "nested_roles" "acl_changes" "acl_roles" "knowledge_readers" "security_settings" "routing_settings" "oauth_clients" "api_keys" "identity_providers" "saml_providers" "certificates" "directories" "directory_servers" "address_rules" "clone_targets" "report_mailings" "scheduled_exports" "connections" "mail_accounts" "business_rules" "script_includes" "login_scripts" "scheduled_jobs" "rest_endpoints" "portal_widgets" "user_criteria" "transform_maps" "report_jobs" "mid_plugins" "triggers" "processors" "agent_tools" "public_pages" "table_audit" }}{{ "" }}{{ else }}{{ or .remote_ip .ip_address "" }}{{ end }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "new_users" }}{{ or .user_name .table "" }}{{ else if eq (print $.routing.event_type) "second_factors" "passkeys" "role_grants" "timed_role_grants" "group_members" }}{{ or ._context.target (index . "user.user_name") .user .table "" }}{{ else if eq (print $.routing.event_type) "groups" "acl_changes" "security_settings" "routing_settings" "oauth_clients" "identity_providers" "saml_providers" "certificates" "directories" "report_mailings" "scheduled_exports" "connections" "mail_accounts" "business_rules" "script_includes" "login_scripts" "scheduled_jobs" "rest_endpoints" "portal_widgets" "user_criteria" "transform_maps" "report_jobs" "mid_plugins" "triggers" "processors" "agent_tools" "table_audit" }}{{ or .name .table "" }}{{ else if eq (print $.routing.event_type) "group_roles" }}{{ or ._context.target (index . "group.name") .group .table "" }}{{ else if eq (print $.routing.event_type) "nested_roles" }}{{ or ._context.target (index . "role.name") .role .table "" }}{{ else if eq (print $.routing.event_type) "acl_roles" }}{{ or ._context.target (index . "sys_security_acl.name") .sys_security_acl .table "" }}{{ else if eq (print $.routing.event_type) "knowledge_readers" }}{{ or (index . "kb_knowledge_base.title") .table "" }}{{ else if eq (print $.routing.event_type) "api_keys" }}{{ or ._context.target (index . "user.user_name") .name .user .table "" }}{{ else if eq (print $.routing.event_type) "directory_servers" }}{{ or .url .table "" }}{{ else if eq (print $.routing.event_type) "address_rules" }}{{ or .range_start .table "" }}{{ else if eq (print $.routing.event_type) "clone_targets" }}{{ or .instance_name .table "" }}{{ else if eq (print $.routing.event_type) "auth_policies" "auth_policy_conditions" "auth_policy_criteria" "auth_group_filters" "auth_filter_groups" }}{{ or ._context.target (index . "user.user_name") .user_name .display_value .target_name .name .label .number (index . "kb_knowledge_base.title") .user .table "" }}{{ else }}{{ or .page .table "" }}{{ end }}{{ end }}'
            metadata:
              id: servicenow-backdated-row
              description: A row other than an inactive ACL appears with times in the past, and no release lists it. Those that one poll finds are one alert.
              level: critical
              tags: [attack.defense_evasion, attack.t1070.006]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - An XML import, which keeps the times of its source.
              triage:
                - Open the row, and see what it allows or runs. Its dates and its author are not to be believed.
                - Ask the platform team whether anyone has imported XML. lc_adapter timeline shows who was at work just before.
                - If nobody owns it, assume that an intruder has admin. Switch the row off, and run lc_adapter assess for more.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - servicenow-backdated-row
                - '{{ $.routing.event_type }}'
                - '{{ or .event._change.batch.id .event.sys_id }}'
        tests:
          match:
            - - {event: {_change: {backdated: true, kind: added}, active: "true"}, routing: {event_type: acl_changes}}
            - - {event: {_change: {backdated: true, kind: added}, sys_security_acl.active: "true"}, routing: {event_type: acl_roles}}
            - - {event: {_change: {backdated: true, kind: added}, active: ""}, routing: {event_type: business_rules}}
            - - {event: {_change: {backdated: true, kind: added}}, routing: {event_type: certificates}}
            - - {event: {_change: {backdated: true, kind: added}, active: ""}, routing: {event_type: new_users}}
            - - {event: {_change: {backdated: true, kind: added}}, routing: {event_type: portal_widgets}}
            - - {event: {_change: {backdated: true, kind: added}}, routing: {event_type: role_grants}}
            - - {event: {_change: {backdated: true, kind: added}, active: ""}, routing: {event_type: script_includes}}
          non_match:
            - - {event: {_change: {backdated: true, kind: added}, active: "false"}, routing: {event_type: acl_changes}}
            - - {event: {_change: {backdated: true, kind: added}, sys_security_acl.active: "false"}, routing: {event_type: acl_roles}}
            - - {event: {_change: {backdated: true, cause: {kind: back_out, release: 'back-out:21f1595b614ffc31c2693545a5ccb275'}, kind: added}, active: ""}, routing: {event_type: business_rules}}
            - - {event: {_change: {backdated: true, cause: {kind: update_set, release: x}, kind: added}, active: ""}, routing: {event_type: new_users}}
            - - {event: {_change: {backdated: true, cause: {kind: revert}, kind: added}}, routing: {event_type: portal_widgets}}
            - - {event: {_change: {backdated: true, kind: changed}, active: "true"}, routing: {event_type: script_includes}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: A row other than an inactive ACL appears with times in the past, and no release lists it. Those that one poll finds are one alert.
    servicenow-silent-edit:
      data:
        detect:
          events: [new_users, second_factors, passkeys, role_grants, timed_role_grants, groups, group_members, group_roles, nested_roles, acl_changes, acl_roles, knowledge_readers, security_settings, routing_settings, oauth_clients, api_keys, identity_providers, saml_providers, certificates, directories, directory_servers, address_rules, clone_targets, auth_policies, auth_policy_conditions, auth_policy_criteria, auth_group_filters, auth_filter_groups, report_mailings, scheduled_exports, connections, mail_accounts, business_rules, script_includes, login_scripts, scheduled_jobs, rest_endpoints, portal_widgets, user_criteria, transform_maps, report_jobs, mid_plugins, triggers, processors, agent_tools, public_pages, table_audit]
          op: and
          rules:
            - {op: is, path: event/_change/kind, value: changed}
            - {op: is, path: event/_change/backdated, value: true}
            - op: or
              rules:
                - {op: exists, path: event/_change/cause/kind, not: true}
                - {op: is, path: event/_change/cause/kind, value: revert, not: true}
            - op: or
              rules:
                - {op: exists, path: event/_change/cause/release, not: true}
                - {op: is, path: event/_change/cause/kind, value: bulk}
            - op: or
              rules:
                - {op: exists, path: event/_change/cause/kind, not: true}
                - {op: is, path: event/_change/cause/kind, value: pending, not: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ if eq (print $.routing.event_type) "new_users" }}{{ or .user_name .sys_id }} in {{ $.routing.event_type }} was edited without a trace:{{ range $column, $_ := ._change.previous }} {{ $column }}{{ end }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "second_factors" "passkeys" }}{{ or ._context.target (index . "user.user_name") .user .sys_id }} in {{ $.routing.event_type }} was edited without a trace:{{ range $column, $_ := ._change.previous }} {{ $column }}{{ end }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "role_grants" "timed_role_grants" }}{{ or ._context.target (index . "user.user_name") .user .sys_id }}{{ if or ._context.role (index . "role.name") .role }} ({{ or ._context.role (index . "role.name") .role "" }}){{ end }} in {{ $.routing.event_type }} was edited without a trace:{{ range $column, $_ := ._change.previous }} {{ $column }}{{ end }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "groups" }}{{ or .name .name .sys_id }} in {{ $.routing.event_type }} was edited without a trace:{{ range $column, $_ := ._change.previous }} {{ $column }}{{ end }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "group_members" }}{{ or ._context.target (index . "user.user_name") .user ._context.group (index . "group.name") .group .sys_id }} in {{ $.routing.event_type }} was edited without a trace:{{ range $column, $_ := ._change.previous }} {{ $column }}{{ end }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "group_roles" }}{{ or ._context.target (index . "group.name") .group ._context.group (index . "group.name") .group .sys_id }}{{ if or ._context.role (index . "role.name") .role }} ({{ or ._context.role (index . "role.name") .role "" }}){{ end }} in {{ $.routing.event_type }} was edited without a trace:{{ range $column, $_ := ._change.previous }} {{ $column }}{{ end }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "nested_roles" }}{{ or ._context.target (index . "role.name") .role .sys_id }}{{ if or ._context.role (index . "contains.name") .contains }} ({{ or ._context.role (index . "contains.name") .contains "" }}){{ end }} in {{ $.routing.event_type }} was edited without a trace:{{ range $column, $_ := ._change.previous }} {{ $column }}{{ end }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "acl_changes" "security_settings" "routing_settings" "oauth_clients" "identity_providers" "saml_providers" "certificates" "directories" "report_mailings" "scheduled_exports" "connections" "mail_accounts" "business_rules" "script_includes" "login_scripts" "scheduled_jobs" "rest_endpoints" "portal_widgets" "user_criteria" "transform_maps" "report_jobs" "mid_plugins" "triggers" "processors" "agent_tools" "table_audit" }}{{ or .name .sys_id }} in {{ $.routing.event_type }} was edited without a trace:{{ range $column, $_ := ._change.previous }} {{ $column }}{{ end }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "acl_roles" }}{{ or ._context.target (index . "sys_security_acl.name") .sys_security_acl .sys_id }}{{ if or ._context.role (index . "sys_user_role.name") .sys_user_role }} ({{ or ._context.role (index . "sys_user_role.name") .sys_user_role "" }}){{ end }} in {{ $.routing.event_type }} was edited without a trace:{{ range $column, $_ := ._change.previous }} {{ $column }}{{ end }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "knowledge_readers" }}{{ or (index . "kb_knowledge_base.title") .sys_id }} in {{ $.routing.event_type }} was edited without a trace:{{ range $column, $_ := ._change.previous }} {{ $column }}{{ end }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "api_keys" }}{{ or ._context.target (index . "user.user_name") .name .user .sys_id }} in {{ $.routing.event_type }} was edited without a trace:{{ range $column, $_ := ._change.previous }} {{ $column }}{{ end }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "directory_servers" }}{{ or .url .sys_id }} in {{ $.routing.event_type }} was edited without a trace:{{ range $column, $_ := ._change.previous }} {{ $column }}{{ end }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "address_rules" }}{{ or .range_start .sys_id }} in {{ $.routing.event_type }} was edited without a trace:{{ range $column, $_ := ._change.previous }} {{ $column }}{{ end }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "clone_targets" }}{{ or .instance_name .sys_id }} in {{ $.routing.event_type }} was edited without a trace:{{ range $column, $_ := ._change.previous }} {{ $column }}{{ end }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "auth_policies" "auth_policy_conditions" "auth_policy_criteria" "auth_group_filters" "auth_filter_groups" }}{{ or ._context.target (index . "user.user_name") .user_name .display_value .target_name .name .label .number (index . "kb_knowledge_base.title") .user ._context.group (index . "group.name") .group .sys_id }}{{ if or ._context.role (index . "role.name") .role }} ({{ or ._context.role (index . "role.name") .role "" }}){{ end }} in {{ $.routing.event_type }} was edited without a trace:{{ range $column, $_ := ._change.previous }} {{ $column }}{{ end }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else }}{{ or .page .sys_id }} in {{ $.routing.event_type }} was edited without a trace:{{ range $column, $_ := ._change.previous }} {{ $column }}{{ end }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 8
            detect_data:
              actor: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "new_users" "role_grants" "group_members" "group_roles" "nested_roles" "oauth_clients" }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "" }}{{ else }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "" }}{{ end }}{{ end }}'
              address: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "new_users" "second_factors" "passkeys" "role_grants" "timed_role_grants" "groups" "group_members" "group_roles" "nested_roles" "acl_changes" "acl_roles" "knowledge_readers" "security_settings" "routing_settings" "oauth_clients" "api_keys" "identity_providers" "saml_providers" "certificates" "directories" "directory_servers" "address_rules" "clone_targets" "report_mailings" "scheduled_exports" "connections" "mail_accounts" "business_rules" "script_includes" "login_scripts" "scheduled_jobs" "rest_endpoints" "portal_widgets" "user_criteria" "transform_maps" "report_jobs" "mid_plugins" "triggers" "processors" "agent_tools" "public_pages" "table_audit" }}{{ "" }}{{ else }}{{ or .remote_ip .ip_address "" }}{{ end }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "new_users" }}{{ or .user_name .table "" }}{{ else if eq (print $.routing.event_type) "second_factors" "passkeys" "role_grants" "timed_role_grants" "group_members" }}{{ or ._context.target (index . "user.user_name") .user .table "" }}{{ else if eq (print $.routing.event_type) "groups" "acl_changes" "security_settings" "routing_settings" "oauth_clients" "identity_providers" "saml_providers" "certificates" "directories" "report_mailings" "scheduled_exports" "connections" "mail_accounts" "business_rules" "script_includes" "login_scripts" "scheduled_jobs" "rest_endpoints" "portal_widgets" "user_criteria" "transform_maps" "report_jobs" "mid_plugins" "triggers" "processors" "agent_tools" "table_audit" }}{{ or .name .table "" }}{{ else if eq (print $.routing.event_type) "group_roles" }}{{ or ._context.target (index . "group.name") .group .table "" }}{{ else if eq (print $.routing.event_type) "nested_roles" }}{{ or ._context.target (index . "role.name") .role .table "" }}{{ else if eq (print $.routing.event_type) "acl_roles" }}{{ or ._context.target (index . "sys_security_acl.name") .sys_security_acl .table "" }}{{ else if eq (print $.routing.event_type) "knowledge_readers" }}{{ or (index . "kb_knowledge_base.title") .table "" }}{{ else if eq (print $.routing.event_type) "api_keys" }}{{ or ._context.target (index . "user.user_name") .name .user .table "" }}{{ else if eq (print $.routing.event_type) "directory_servers" }}{{ or .url .table "" }}{{ else if eq (print $.routing.event_type) "address_rules" }}{{ or .range_start .table "" }}{{ else if eq (print $.routing.event_type) "clone_targets" }}{{ or .instance_name .table "" }}{{ else if eq (print $.routing.event_type) "auth_policies" "auth_policy_conditions" "auth_policy_criteria" "auth_group_filters" "auth_filter_groups" }}{{ or ._context.target (index . "user.user_name") .user_name .display_value .target_name .name .label .number (index . "kb_knowledge_base.title") .user .table "" }}{{ else }}{{ or .page .table "" }}{{ end }}{{ end }}'
            metadata:
              id: servicenow-silent-edit
              description: A row changes, and neither its own times nor a release account for that. Those that one comparison finds are one alert.
              level: critical
              tags: [attack.defense_evasion, attack.t1070.006]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - An XML import, or a script that turns the system fields off.
              triage:
                - Compare the row with _change.previous in the event. The edit can be as old as the last comparison, six hours.
                - Ask the platform team about XML imports and fix scripts, and look in lc_adapter timeline for background scripts.
                - If nobody owns it, assume that an intruder has admin. Restore the row, and run lc_adapter assess for more.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - servicenow-silent-edit
                - '{{ $.routing.event_type }}'
                - '{{ or .event._change.batch.id .event.sys_id }}'
        tests:
          match:
            - - {event: {_change: {backdated: true, kind: changed}}, routing: {event_type: business_rules}}
            - - {event: {_change: {backdated: true, kind: changed}}, routing: {event_type: new_users}}
          non_match:
            - - {event: {_change: {backdated: true, cause: {kind: update_set, release: x}, kind: changed}}, routing: {event_type: business_rules}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: A row changes, and neither its own times nor a release account for that. Those that one comparison finds are one alert.
    servicenow-release:
      data:
        detect:
          event: servicenow_adapter_release
          op: is
          path: event/kind
          value: bulk
          not: true
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or .by "someone" }} applied the {{ if eq (print .kind) "update_set" }}update set{{ else if eq (print .kind) "back_out" }}back-out of{{ else }}{{ .kind }}{{ end }}{{ if .name }} {{ .name }}{{ end }}, with {{ .changes }} watched changes{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 3
            detect_data:
              actor: '{{ with .detect.event }}{{ or .by "" }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table .feed .name .table "" }}{{ end }}'
            metadata:
              id: servicenow-release
              description: An update set, patch, upgrade, application, back-out or import has landed. Its rows are judged singly.
              level: medium
              tags: [attack.persistence, attack.t1505]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Every release.
              triage:
                - Match the release to a change request or to ServiceNow's patching schedule. The event names its first rows.
                - If there is none, ask whoever applied it, and read its scripts. A backdoor that no rule knows passes as harmless.
        tests:
          match:
            - - {event: {kind: patch}, routing: {event_type: servicenow_adapter_release}}
          non_match:
            - - {event: {kind: bulk}, routing: {event_type: servicenow_adapter_release}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: An update set, patch, upgrade, application, back-out or import has landed. Its rows are judged singly.
    servicenow-rows-vanished:
      data:
        detect:
          event: servicenow_adapter_mismatch
          op: or
          rules:
            - {op: is, path: event/reason, value: rows_vanished}
            - {op: is, path: event/reason, value: rows_appeared}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ .count }} row{{ if ne (print .count) "1" }}s{{ end }} {{ if eq (print .reason) "rows_appeared" }}appeared in the past of{{ else }}vanished from{{ end }} {{ .table }}, between {{ .from }} and {{ .to }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 8
            detect_data:
              actor: '{{ with .detect.event }}{{ or .by "" }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table .feed .name .table "" }}{{ end }}'
            metadata:
              id: servicenow-rows-vanished
              description: Log rows that were delivered are no longer on the instance, or rows appear in a time that was collected.
              level: critical
              tags: [attack.defense_evasion, attack.t1070]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A clone or restore, or a record deleted with its audit rows.
              triage:
                - LimaCharlie still has the rows. Run lc_adapter verify --cloud over that time for their ids, and read them.
                - Ask the platform team about a clone, a restore or a cleaning job.
                - If there was none, someone with admin has cleaned the log. Begin with the accounts that the lost rows name.
        tests:
          match:
            - - {event: {reason: rows_appeared}, routing: {event_type: servicenow_adapter_mismatch}}
          non_match:
            - - {event: {reason: rows_expired}, routing: {event_type: servicenow_adapter_mismatch}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: Log rows that were delivered are no longer on the instance, or rows appear in a time that was collected.
    servicenow-rows-hidden:
      data:
        detect:
          event: servicenow_adapter_mismatch
          op: is
          path: event/reason
          value: rows_hidden
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}the adapter can no longer read {{ .count }} row{{ if ne (print .count) "1" }}s{{ end }} of {{ .table }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 6
            detect_data:
              actor: '{{ with .detect.event }}{{ or .by "" }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table .feed .name .table "" }}{{ end }}'
            metadata:
              id: servicenow-rows-hidden
              description: The account can no longer read some rows. They are hidden or, if the instance gives no counts, may be gone.
              level: high
              tags: [attack.defense_evasion, attack.t1562.008]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A change to ACLs or to the account's roles.
              triage:
                - Run lc_adapter check, and look for new ACLs or query rules on that table, and for roles that the account has lost.
                - Open the table as an administrator, and read the rows that the adapter cannot. They may be what is being hidden.
                - Ask whoever made the change to undo it. Until then the rules do not see those rows.
        tests:
          match:
            - - {event: {reason: rows_hidden}, routing: {event_type: servicenow_adapter_mismatch}}
          non_match:
            - - {event: {reason: rows_vanished}, routing: {event_type: servicenow_adapter_mismatch}}
      usr_mtd:
        enabled: false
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
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ .count }} rows were purged from the oldest end of {{ .table }}, up to {{ .to }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 3
            detect_data:
              actor: '{{ with .detect.event }}{{ or .by "" }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table .feed .name .table "" }}{{ end }}'
            metadata:
              id: servicenow-rows-expired
              description: The oldest rows of a log are purged.
              level: medium
              tags: [attack.defense_evasion, attack.t1070]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A retention policy.
              triage:
                - Check that the table's cleaner in sys_auto_flush, or its rotation, is the one that your retention policy asks for.
                - If that setting is new, ask whoever changed it. A shorter age is a quiet way to empty a log.
        tests:
          match:
            - - {event: {reason: rows_expired}, routing: {event_type: servicenow_adapter_mismatch}}
          non_match:
            - - {event: {reason: rows_vanished}, routing: {event_type: servicenow_adapter_mismatch}}
      usr_mtd:
        enabled: false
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
            name: 'ServiceNow: {{ with or .event .detect.event }}the feed {{ .feed }} {{ if eq (print .reason) "enrichment_failed" }}has records that the rules cannot judge{{ else }}may have lost records{{ end }} ({{ .reason }}){{ if eq (print .reason) "watch_blind" }}: {{ .detail }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 5
            detect_data:
              actor: '{{ with .detect.event }}{{ or .by "" }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table .feed .name .table "" }}{{ end }}'
            metadata:
              id: servicenow-collection-gap
              description: Records may be gone for good; the event gives the feed, the range and the reason.
              level: high
              tags: [attack.defense_evasion, attack.t1562.008]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A long outage, or an operator who moved a feed forward.
              triage:
                - Read reason and detail in the event. docs/monitoring.md says what to do for each reason.
                - Ask the adapter's operator about an outage or a change of its state. Collect the range again if the rows remain.
                - The rules may have missed anything in that time, so run lc_adapter assess to see how the instance now stands.
        tests:
          match:
            - - {event: {reason: watch_blind}, routing: {event_type: servicenow_adapter_gap}}
      usr_mtd:
        enabled: false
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
            name: 'ServiceNow: {{ with or .event .detect.event }}the adapter has started without saved state, so it treats whatever exists now as normal{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 5
            detect_data:
              actor: '{{ with .detect.event }}{{ or .by "" }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table .feed .name .table "" }}{{ end }}'
            metadata:
              id: servicenow-new-baseline
              description: preset=security_full starts with no saved state. Expect it once, at the first start.
              level: high
              tags: [attack.defense_evasion, attack.t1562.008]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - The first start.
              triage:
                - If this is the adapter's first start, there is nothing to do. Otherwise ask its operator what became of state_dir.
                - What was planted or edited while it had no state now counts as normal. Run lc_adapter assess to look for it.
        tests:
          match:
            - - {event: {detail: 'the adapter has started without saved state, so it treats whatever exists now as normal; if this is not its first start, run lc_adapter assess'}, routing: {event_type: servicenow_adapter_baseline}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: preset=security_full starts with no saved state. Expect it once, at the first start.
    servicenow-collector-attacked:
      data:
        detect:
          events: [business_rules, acl_changes, acl_roles, new_users, role_grants, timed_role_grants, group_members, transactions, login_events]
          op: or
          rules:
            - op: and
              rules:
                - op: or
                  rules:
                    - {op: is, path: routing/event_type, value: business_rules}
                    - {op: is, path: routing/event_type, value: acl_changes}
                    - {op: is, path: routing/event_type, value: acl_roles}
                    - {op: is, path: routing/event_type, value: new_users}
                    - {op: is, path: routing/event_type, value: role_grants}
                    - {op: is, path: routing/event_type, value: timed_role_grants}
                    - {op: is, path: routing/event_type, value: group_members}
                - {op: exists, path: event/_collector}
                - op: or
                  rules:
                    - {op: exists, path: event/_change/cause/kind, not: true}
                    - {op: is, path: event/_change/cause/kind, value: pending, not: true}
            - op: and
              rules:
                - op: or
                  rules:
                    - {op: is, path: routing/event_type, value: transactions}
                    - {op: is, path: routing/event_type, value: login_events}
                - {op: exists, path: event/_collector}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ if eq (print $.routing.event_type) "business_rules" "acl_changes" "acl_roles" "timed_role_grants" }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} {{ or ._change.kind "saved" }} {{ or .name .user_name "a row" }}, which {{ ._collector }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "new_users" "role_grants" "group_members" }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "someone" }} {{ or ._change.kind "saved" }} {{ or .name .user_name "a row" }}, which {{ ._collector }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "transactions" }}the collector''s account {{ ._collector }}{{ if .remote_ip }}, at {{ or .remote_ip "" }}{{ end }}{{ else }}the collector''s account {{ ._collector }}{{ if (and (eq (print .name) "login" "login.failed") .parm2) }}, at {{ or (and (eq (print .name) "login" "login.failed") .parm2) "" }}{{ end }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 7
            detect_data:
              actor: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "business_rules" "acl_changes" "acl_roles" "timed_role_grants" }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "" }}{{ else if eq (print $.routing.event_type) "new_users" "role_grants" "group_members" }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "" }}{{ else if eq (print $.routing.event_type) "transactions" }}{{ or .sys_created_by "" }}{{ else }}{{ or ._context.actor .parm1 "" }}{{ end }}{{ end }}'
              address: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "business_rules" "acl_changes" "acl_roles" "new_users" "role_grants" "timed_role_grants" "group_members" }}{{ "" }}{{ else if eq (print $.routing.event_type) "transactions" }}{{ or .remote_ip "" }}{{ else }}{{ or (and (eq (print .name) "login" "login.failed") .parm2) "" }}{{ end }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "business_rules" "acl_changes" }}{{ or .name .table "" }}{{ else if eq (print $.routing.event_type) "acl_roles" }}{{ or ._context.target (index . "sys_security_acl.name") .sys_security_acl .table "" }}{{ else if eq (print $.routing.event_type) "new_users" }}{{ or .user_name .table "" }}{{ else if eq (print $.routing.event_type) "role_grants" "timed_role_grants" "group_members" }}{{ or ._context.target (index . "user.user_name") .user .table "" }}{{ else }}{{ or .table "" }}{{ end }}{{ end }}'
            metadata:
              id: servicenow-collector-attacked
              description: A query rule, a read ACL or a narrow query ACL on a collected table is saved, or the adapter's account is changed, loses a role, or is used from elsewhere.
              level: high
              tags: [attack.defense_evasion, attack.t1562.008]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Setting up the adapter's access, or trying its account with curl.
              triage:
                - Ask the adapter's operator and the actor whether this is their work. Run lc_adapter check to see what it can read.
                - If it is not, undo the change. If the account was used from elsewhere, change its password or secret at once.
                - Then run lc_adapter verify and lc_adapter assess, as the adapter may have been blind since that time.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - servicenow-collector-attacked
                - '{{ with .event }}{{ or .remote_ip .parm2 (and (not .name) ._change.batch.id) .sys_id }}{{ end }}'
        tests:
          match:
            - - {event: {_collector: is an ACL on reading *.*}, routing: {event_type: acl_changes}}
            - - {event: {_change: {}, _collector: limits who may query sysevent.*}, routing: {event_type: acl_roles}}
            - - {event: {_change: {}, _collector: is a query rule on sys_audit}, routing: {event_type: business_rules}}
            - - {event: {_change: {}, _collector: took Service Desk from the collector's account}, routing: {event_type: group_members}}
            - - {event: {_collector: logged in from a new network}, routing: {event_type: login_events}}
            - - {event: {_change: {}, _collector: is the collector's account}, routing: {event_type: new_users}}
            - - {event: {_change: {}, _collector: took u_viewer from the collector's account}, routing: {event_type: role_grants}}
            - - {event: {_change: {}, _collector: took u_viewer from the collector's account}, routing: {event_type: timed_role_grants}}
            - - {event: {_collector: was used by another client}, routing: {event_type: transactions}}
          non_match:
            - - {event: {_change: {}}, routing: {event_type: acl_changes}}
            - - {event: {_change: {}}, routing: {event_type: acl_roles}}
            - - {event: {_change: {}}, routing: {event_type: business_rules}}
            - - {event: {}, routing: {event_type: login_events}}
            - - {event: {_change: {}}, routing: {event_type: new_users}}
            - - {event: {_change: {}}, routing: {event_type: role_grants}}
            - - {event: {}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: A query rule, a read ACL or a narrow query ACL on a collected table is saved, or the adapter's account is changed, loses a role, or is used from elsewhere.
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
            name: 'ServiceNow: {{ with or .event .detect.event }}the feed {{ .feed }} is {{ .state }}{{ if .error }}: {{ .error }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 5
            detect_data:
              actor: '{{ with .detect.event }}{{ or .by "" }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table .feed .name .table "" }}{{ end }}'
            metadata:
              id: servicenow-feed-unhealthy
              description: A heartbeat says that a feed is failing or falling behind; once an hour for each feed and state.
              level: high
              tags: [attack.defense_evasion, attack.t1562.008]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Maintenance on the instance, or an expired password.
              triage:
                - Run lc_adapter check on the adapter's host. It names the cause and its fix, such as a lost role or a bad password.
                - The feed will catch up by itself, but its rules are blind until then, and some logs are kept for only six days.
                - If access was taken away, ask who did it and why. An intruder may blind the adapter first.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - servicenow-feed-unhealthy
                - '{{ .event.feed }}'
                - '{{ .event.state }}'
        tests:
          match:
            - - {event: {state: behind}, routing: {event_type: servicenow_adapter_status}}
          non_match:
            - - {event: {state: waiting}, routing: {event_type: servicenow_adapter_status}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: A heartbeat says that a feed is failing or falling behind; once an hour for each feed and state.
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
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ ._verdict.title }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 3
            detect_data:
              actor: '{{ with .detect.event }}{{ or ._context.actor (and (not ._change) (or (and (eq (print .name) "external.authentication.failed" "external.authentication.succeeded" "impersonation.end" "impersonation.start" "login" "login.failed" "logout" "security.elevated_role.disabled" "security.elevated_role.enabled") .parm1) .sys_updated_by .sys_created_by .by)) "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or (and (eq (print .name) "login" "login.failed") .parm2) .remote_ip .ip_address "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or ._access.holder_name ._reset.account ._version.name ._context.target (and (eq (print .name) "impersonation.end" "impersonation.start") .parm2) (and (eq (print .name) "sn_vsc.sc_security_export") .parm1) (index . "user.user_name") .user_name .display_value .target_name .name .label .number (index . "kb_knowledge_base.title") .table .feed .user .table "" }}{{ end }}'
            metadata:
              id: servicenow-late-verdict
              description: A lookup has had its answer, and a rule would have reported the record below priority 5.
              level: medium
              tags: [attack.defense_evasion, attack.t1562]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Those of the rule that _verdict.rule names.
              triage:
                - A failed lookup has delayed this report. Follow the steps of the rule that _verdict.rule names.
                - If such reports are frequent, find the failing lookup in the adapter's log, and run lc_adapter check.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - '{{ .event._verdict.group }}'
                - '{{ .event._verdict.member }}'
        tests:
          match:
            - - {event: {_verdict: {priority: 2}}, routing: {event_type: servicenow_adapter_verdict}}
          non_match:
            - - {event: {_verdict: {priority: 6}}, routing: {event_type: servicenow_adapter_verdict}}
      usr_mtd:
        enabled: false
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
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ ._verdict.title }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 5
            detect_data:
              actor: '{{ with .detect.event }}{{ or ._context.actor (and (not ._change) (or (and (eq (print .name) "external.authentication.failed" "external.authentication.succeeded" "impersonation.end" "impersonation.start" "login" "login.failed" "logout" "security.elevated_role.disabled" "security.elevated_role.enabled") .parm1) .sys_updated_by .sys_created_by .by)) "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or (and (eq (print .name) "login" "login.failed") .parm2) .remote_ip .ip_address "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or ._access.holder_name ._reset.account ._version.name ._context.target (and (eq (print .name) "impersonation.end" "impersonation.start") .parm2) (and (eq (print .name) "sn_vsc.sc_security_export") .parm1) (index . "user.user_name") .user_name .display_value .target_name .name .label .number (index . "kb_knowledge_base.title") .table .feed .user .table "" }}{{ end }}'
            metadata:
              id: servicenow-late-verdict-5
              description: A lookup has had its answer, and a rule would have reported the record at priority 5.
              level: high
              tags: [attack.defense_evasion, attack.t1562]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Those of the rule that _verdict.rule names.
              triage:
                - A failed lookup has delayed this alert, so go by the event's own time. It is as serious as one that came at once.
                - Follow the steps of the rule that _verdict.rule names. The event has the whole record.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - '{{ .event._verdict.group }}'
                - '{{ .event._verdict.member }}'
        tests:
          match:
            - - {event: {_verdict: {priority: 5}}, routing: {event_type: servicenow_adapter_verdict}}
          non_match:
            - - {event: {_verdict: {priority: 2}}, routing: {event_type: servicenow_adapter_verdict}}
      usr_mtd:
        enabled: false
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
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ ._verdict.title }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 6
            detect_data:
              actor: '{{ with .detect.event }}{{ or ._context.actor (and (not ._change) (or (and (eq (print .name) "external.authentication.failed" "external.authentication.succeeded" "impersonation.end" "impersonation.start" "login" "login.failed" "logout" "security.elevated_role.disabled" "security.elevated_role.enabled") .parm1) .sys_updated_by .sys_created_by .by)) "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or (and (eq (print .name) "login" "login.failed") .parm2) .remote_ip .ip_address "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or ._access.holder_name ._reset.account ._version.name ._context.target (and (eq (print .name) "impersonation.end" "impersonation.start") .parm2) (and (eq (print .name) "sn_vsc.sc_security_export") .parm1) (index . "user.user_name") .user_name .display_value .target_name .name .label .number (index . "kb_knowledge_base.title") .table .feed .user .table "" }}{{ end }}'
            metadata:
              id: servicenow-late-verdict-6
              description: A lookup has had its answer, and a rule would have reported the record at priority 6.
              level: high
              tags: [attack.defense_evasion, attack.t1562]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Those of the rule that _verdict.rule names.
              triage:
                - A failed lookup has delayed this alert, so go by the event's own time. It is as serious as one that came at once.
                - Follow the steps of the rule that _verdict.rule names. The event has the whole record.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - '{{ .event._verdict.group }}'
                - '{{ .event._verdict.member }}'
        tests:
          match:
            - - {event: {_verdict: {priority: 6}}, routing: {event_type: servicenow_adapter_verdict}}
          non_match:
            - - {event: {_verdict: {priority: 2}}, routing: {event_type: servicenow_adapter_verdict}}
      usr_mtd:
        enabled: false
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
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ ._verdict.title }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 7
            detect_data:
              actor: '{{ with .detect.event }}{{ or ._context.actor (and (not ._change) (or (and (eq (print .name) "external.authentication.failed" "external.authentication.succeeded" "impersonation.end" "impersonation.start" "login" "login.failed" "logout" "security.elevated_role.disabled" "security.elevated_role.enabled") .parm1) .sys_updated_by .sys_created_by .by)) "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or (and (eq (print .name) "login" "login.failed") .parm2) .remote_ip .ip_address "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or ._access.holder_name ._reset.account ._version.name ._context.target (and (eq (print .name) "impersonation.end" "impersonation.start") .parm2) (and (eq (print .name) "sn_vsc.sc_security_export") .parm1) (index . "user.user_name") .user_name .display_value .target_name .name .label .number (index . "kb_knowledge_base.title") .table .feed .user .table "" }}{{ end }}'
            metadata:
              id: servicenow-late-verdict-7
              description: A lookup has had its answer, and a rule would have reported the record at priority 7.
              level: high
              tags: [attack.defense_evasion, attack.t1562]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Those of the rule that _verdict.rule names.
              triage:
                - A failed lookup has delayed this alert, so go by the event's own time. It is as serious as one that came at once.
                - Follow the steps of the rule that _verdict.rule names. The event has the whole record.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - '{{ .event._verdict.group }}'
                - '{{ .event._verdict.member }}'
        tests:
          match:
            - - {event: {_verdict: {priority: 7}}, routing: {event_type: servicenow_adapter_verdict}}
          non_match:
            - - {event: {_verdict: {priority: 2}}, routing: {event_type: servicenow_adapter_verdict}}
      usr_mtd:
        enabled: false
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
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ ._verdict.title }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 8
            detect_data:
              actor: '{{ with .detect.event }}{{ or ._context.actor (and (not ._change) (or (and (eq (print .name) "external.authentication.failed" "external.authentication.succeeded" "impersonation.end" "impersonation.start" "login" "login.failed" "logout" "security.elevated_role.disabled" "security.elevated_role.enabled") .parm1) .sys_updated_by .sys_created_by .by)) "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or (and (eq (print .name) "login" "login.failed") .parm2) .remote_ip .ip_address "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or ._access.holder_name ._reset.account ._version.name ._context.target (and (eq (print .name) "impersonation.end" "impersonation.start") .parm2) (and (eq (print .name) "sn_vsc.sc_security_export") .parm1) (index . "user.user_name") .user_name .display_value .target_name .name .label .number (index . "kb_knowledge_base.title") .table .feed .user .table "" }}{{ end }}'
            metadata:
              id: servicenow-late-verdict-8
              description: A lookup has had its answer, and a rule would have reported the record at priority 8.
              level: critical
              tags: [attack.defense_evasion, attack.t1562]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Those of the rule that _verdict.rule names.
              triage:
                - A failed lookup has delayed this alert, so go by the event's own time. It is as serious as one that came at once.
                - Follow the steps of the rule that _verdict.rule names. The event has the whole record.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - '{{ .event._verdict.group }}'
                - '{{ .event._verdict.member }}'
        tests:
          match:
            - - {event: {_verdict: {priority: 8}}, routing: {event_type: servicenow_adapter_verdict}}
          non_match:
            - - {event: {_verdict: {priority: 2}}, routing: {event_type: servicenow_adapter_verdict}}
      usr_mtd:
        enabled: false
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
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ ._verdict.title }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 9
            detect_data:
              actor: '{{ with .detect.event }}{{ or ._context.actor (and (not ._change) (or (and (eq (print .name) "external.authentication.failed" "external.authentication.succeeded" "impersonation.end" "impersonation.start" "login" "login.failed" "logout" "security.elevated_role.disabled" "security.elevated_role.enabled") .parm1) .sys_updated_by .sys_created_by .by)) "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or (and (eq (print .name) "login" "login.failed") .parm2) .remote_ip .ip_address "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or ._access.holder_name ._reset.account ._version.name ._context.target (and (eq (print .name) "impersonation.end" "impersonation.start") .parm2) (and (eq (print .name) "sn_vsc.sc_security_export") .parm1) (index . "user.user_name") .user_name .display_value .target_name .name .label .number (index . "kb_knowledge_base.title") .table .feed .user .table "" }}{{ end }}'
            metadata:
              id: servicenow-late-verdict-9
              description: A lookup has had its answer, and a rule would have reported the record at priority 9.
              level: critical
              tags: [attack.defense_evasion, attack.t1562]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Those of the rule that _verdict.rule names.
              triage:
                - A failed lookup has delayed this alert, so go by the event's own time. It is as serious as one that came at once.
                - Follow the steps of the rule that _verdict.rule names. The event has the whole record.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - '{{ .event._verdict.group }}'
                - '{{ .event._verdict.member }}'
        tests:
          match:
            - - {event: {_verdict: {priority: 9}}, routing: {event_type: servicenow_adapter_verdict}}
          non_match:
            - - {event: {_verdict: {priority: 2}}, routing: {event_type: servicenow_adapter_verdict}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: A lookup has had its answer, and a rule would have reported the record at priority 9.
    servicenow-configuration-changed:
      data:
        detect:
          events: [acl_changes, business_rules, script_includes, login_scripts, scheduled_jobs, rest_endpoints, portal_widgets, user_criteria, transform_maps, report_jobs, triggers, processors, agent_tools, report_mailings, scheduled_exports, connections, mail_accounts, acl_roles, security_settings, config_versions, transactions, script_runs]
          op: or
          rules:
            - op: and
              rules:
                - op: or
                  rules:
                    - {op: is, path: routing/event_type, value: acl_changes}
                    - {op: is, path: routing/event_type, value: business_rules}
                    - {op: is, path: routing/event_type, value: script_includes}
                    - {op: is, path: routing/event_type, value: login_scripts}
                    - {op: is, path: routing/event_type, value: scheduled_jobs}
                    - {op: is, path: routing/event_type, value: rest_endpoints}
                    - {op: is, path: routing/event_type, value: portal_widgets}
                    - {op: is, path: routing/event_type, value: user_criteria}
                    - {op: is, path: routing/event_type, value: transform_maps}
                    - {op: is, path: routing/event_type, value: report_jobs}
                    - {op: is, path: routing/event_type, value: triggers}
                    - {op: is, path: routing/event_type, value: processors}
                    - {op: is, path: routing/event_type, value: agent_tools}
                    - {op: is, path: routing/event_type, value: report_mailings}
                    - {op: is, path: routing/event_type, value: scheduled_exports}
                    - {op: is, path: routing/event_type, value: connections}
                    - {op: is, path: routing/event_type, value: mail_accounts}
                    - {op: is, path: routing/event_type, value: acl_roles}
                    - {op: is, path: routing/event_type, value: security_settings}
                    - {op: is, path: routing/event_type, value: config_versions}
                - {op: exists, path: event/sys_id}
                - op: or
                  rules:
                    - {op: exists, path: event/_change/cause/kind, not: true}
                    - {op: is, path: event/_change/cause/kind, value: pending, not: true}
            - op: and
              rules:
                - {op: is, path: routing/event_type, value: transactions}
                - {op: starts with, path: event/url, value: /sys.scripts}
                - {op: is, path: event/_usual/routine, value: true}
            - op: and
              rules:
                - {op: is, path: routing/event_type, value: script_runs}
                - {op: is, path: event/_usual/routine, value: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ if eq (print $.routing.event_type) "acl_changes" "business_rules" "script_includes" "login_scripts" "scheduled_jobs" "rest_endpoints" "portal_widgets" "user_criteria" "transform_maps" "report_jobs" "triggers" "processors" "agent_tools" "report_mailings" "scheduled_exports" "connections" "mail_accounts" "security_settings" }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} {{ or ._change.kind "saved" }} {{ or .name .sys_id }} in {{ or ._version.table $.routing.event_type }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "acl_roles" }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} {{ or ._change.kind "saved" }} {{ or ._context.target (index . "sys_security_acl.name") .sys_security_acl .sys_id }} in {{ or ._version.table $.routing.event_type }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "config_versions" }}{{ or ._context.actor .sys_created_by "someone" }} {{ or ._change.kind "saved" }} {{ or ._version.name .name .sys_id }} in {{ or ._version.table $.routing.event_type }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "transactions" }}{{ or .sys_created_by "someone" }} at {{ or .remote_ip "" }} opened or ran a background script, as on other days{{ else }}{{ or .sys_created_by "someone" }} ran a background script, as on other days{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 2
            detect_data:
              actor: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "acl_changes" "business_rules" "script_includes" "login_scripts" "scheduled_jobs" "rest_endpoints" "portal_widgets" "user_criteria" "transform_maps" "report_jobs" "triggers" "processors" "agent_tools" "report_mailings" "scheduled_exports" "connections" "mail_accounts" "acl_roles" "security_settings" }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "" }}{{ else if eq (print $.routing.event_type) "config_versions" }}{{ or ._context.actor .sys_created_by "" }}{{ else }}{{ or .sys_created_by "" }}{{ end }}{{ end }}'
              address: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "acl_changes" "business_rules" "script_includes" "login_scripts" "scheduled_jobs" "rest_endpoints" "portal_widgets" "user_criteria" "transform_maps" "report_jobs" "triggers" "processors" "agent_tools" "report_mailings" "scheduled_exports" "connections" "mail_accounts" "acl_roles" "security_settings" "config_versions" "script_runs" }}{{ "" }}{{ else }}{{ or .remote_ip "" }}{{ end }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "acl_changes" "business_rules" "script_includes" "login_scripts" "scheduled_jobs" "rest_endpoints" "portal_widgets" "user_criteria" "transform_maps" "report_jobs" "triggers" "processors" "agent_tools" "report_mailings" "scheduled_exports" "connections" "mail_accounts" "security_settings" }}{{ or .name .table "" }}{{ else if eq (print $.routing.event_type) "acl_roles" }}{{ or ._context.target (index . "sys_security_acl.name") .sys_security_acl .table "" }}{{ else if eq (print $.routing.event_type) "config_versions" }}{{ or ._version.name .name .table "" }}{{ else }}{{ or .table "" }}{{ end }}{{ end }}'
            metadata:
              id: servicenow-configuration-changed
              description: A script, an ACL, a watched property, a way out for data or any tracked row is saved or removed; once in 10 minutes for each author.
              level: low
              tags: [attack.persistence, attack.t1505]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Every administrator's working day.
              triage:
                - Match the change to a change request. It matters only if its author may not be the account's owner.
            suppression:
              max_count: 1
              period: 10m
              is_global: false
              keys:
                - servicenow-configuration-changed
                - '{{ if eq (print $.routing.event_type) "acl_changes" "business_rules" "script_includes" "login_scripts" "scheduled_jobs" "rest_endpoints" "portal_widgets" "user_criteria" "transform_maps" "report_jobs" "triggers" "processors" "agent_tools" "report_mailings" "scheduled_exports" "connections" "mail_accounts" "acl_roles" "security_settings" }}{{ or .event._context.actor (and (not .event._change) (or .event.sys_updated_by .event.sys_created_by)) }}{{ else if eq (print $.routing.event_type) "config_versions" }}{{ or .event._context.actor .event.sys_created_by }}{{ else }}{{ .event.sys_created_by }}{{ end }}'
        tests:
          match:
            - - {event: {_change: {}, sys_id: x}, routing: {event_type: acl_changes}}
            - - {event: {_change: {}, sys_id: x}, routing: {event_type: business_rules}}
            - - {event: {sys_id: x}, routing: {event_type: config_versions}}
            - - {event: {_change: {}, sys_id: x}, routing: {event_type: report_mailings}}
            - - {event: {_usual: {routine: true}, sys_id: x}, routing: {event_type: script_runs}}
            - - {event: {_change: {}, sys_id: x}, routing: {event_type: security_settings}}
            - - {event: {_usual: {routine: true}, sys_id: x, url: /sys.scripts.do}, routing: {event_type: transactions}}
          non_match:
            - - {event: {sys_id: x}, routing: {event_type: script_runs}}
            - - {event: {_usual: {}, sys_id: x, url: /sys.scripts.do}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: A script, an ACL, a watched property, a way out for data or any tracked row is saved or removed; once in 10 minutes for each author.
    servicenow-script-dangerous:
      data:
        detect:
          events: [acl_changes, business_rules, script_includes, login_scripts, scheduled_jobs, rest_endpoints, portal_widgets, user_criteria, transform_maps, report_jobs, triggers, processors, agent_tools, config_versions, script_runs]
          op: or
          rules:
            - op: and
              rules:
                - op: or
                  rules:
                    - {op: is, path: routing/event_type, value: acl_changes}
                    - {op: is, path: routing/event_type, value: business_rules}
                    - {op: is, path: routing/event_type, value: script_includes}
                    - {op: is, path: routing/event_type, value: login_scripts}
                    - {op: is, path: routing/event_type, value: scheduled_jobs}
                    - {op: is, path: routing/event_type, value: rest_endpoints}
                    - {op: is, path: routing/event_type, value: portal_widgets}
                    - {op: is, path: routing/event_type, value: user_criteria}
                    - {op: is, path: routing/event_type, value: transform_maps}
                    - {op: is, path: routing/event_type, value: report_jobs}
                    - {op: is, path: routing/event_type, value: triggers}
                    - {op: is, path: routing/event_type, value: processors}
                    - {op: is, path: routing/event_type, value: agent_tools}
                    - {op: is, path: routing/event_type, value: config_versions}
                - {op: exists, path: event/_script/danger}
                - op: or
                  rules:
                    - {op: is, path: routing/event_type, value: triggers, not: true}
                    - {op: exists, path: event/_script/newly/does_not_parse, not: true}
                    - {op: is, path: event/_script/newly/does_not_parse, value: true, not: true}
                - op: or
                  rules:
                    - {op: exists, path: event/_change/cause/kind, not: true}
                    - {op: is, path: event/_change/cause/kind, value: pending, not: true}
            - op: and
              rules:
                - {op: is, path: routing/event_type, value: script_runs}
                - op: or
                  rules:
                    - op: and
                      rules:
                        - {op: exists, path: event/_script/danger}
                        - {op: exists, path: event/_script/newly/does_not_parse, not: true}
                    - {op: is, path: event/_script/newly/reads_credentials, value: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ if eq (print $.routing.event_type) "acl_changes" "business_rules" "script_includes" "login_scripts" "scheduled_jobs" "rest_endpoints" "portal_widgets" "user_criteria" "transform_maps" "report_jobs" "triggers" "processors" "agent_tools" }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} {{ or ._change.kind "saved" }} {{ or .name .sys_id }} in {{ or ._version.table $.routing.event_type }}, whose code {{ ._script.danger }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "config_versions" }}{{ or ._context.actor .sys_created_by "someone" }} {{ or ._change.kind "saved" }} {{ or ._version.name .name .sys_id }} in {{ or ._version.table $.routing.event_type }}, whose code {{ ._script.danger }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else }}{{ or .sys_created_by "someone" }} ran a background script that {{ or ._script.danger "reads stored credentials" }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 7
            detect_data:
              actor: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "acl_changes" "business_rules" "script_includes" "login_scripts" "scheduled_jobs" "rest_endpoints" "portal_widgets" "user_criteria" "transform_maps" "report_jobs" "triggers" "processors" "agent_tools" }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "" }}{{ else if eq (print $.routing.event_type) "config_versions" }}{{ or ._context.actor .sys_created_by "" }}{{ else }}{{ or .sys_created_by "" }}{{ end }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "acl_changes" "business_rules" "script_includes" "login_scripts" "scheduled_jobs" "rest_endpoints" "portal_widgets" "user_criteria" "transform_maps" "report_jobs" "triggers" "processors" "agent_tools" }}{{ or .name .table "" }}{{ else if eq (print $.routing.event_type) "config_versions" }}{{ or ._version.name .name .table "" }}{{ else }}{{ or .table "" }}{{ end }}{{ end }}'
            metadata:
              id: servicenow-script-dangerous
              description: Code newly grants roles, resets accounts, fetches text and runs it, names the adapter's account, erases logs, forges dates or does not parse; or a background script reads stored credentials.
              level: high
              tags: [attack.persistence, attack.t1098, attack.t1505]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A new provisioning script.
              triage:
                - Open the script, and find which account or role it touches, and what makes it run.
                - Ask the author, by another channel, for the request behind it.
                - If nobody vouches for it, switch it off first, or it will undo your work. Then take back what it has granted.
        tests:
          match:
            - - {event: {_script: {danger: grants roles, newly: {}}}, routing: {event_type: acl_changes}}
            - - {event: {_change: {}, _script: {danger: erases logs, newly: {}}}, routing: {event_type: business_rules}}
            - - {event: {_script: {danger: grants roles, newly: {}}}, routing: {event_type: config_versions}}
            - - {event: {_change: {}, _script: {danger: fetches text and runs it, newly: {}}}, routing: {event_type: scheduled_jobs}}
            - - {event: {_change: {}, _script: {danger: grants roles, newly: {}}}, routing: {event_type: script_includes}}
            - - {event: {_script: {danger: grants roles, newly: {}}}, routing: {event_type: script_runs}}
            - - {event: {_change: {}, _script: {danger: erases logs, newly: {}}}, routing: {event_type: triggers}}
          non_match:
            - - {event: {_change: {}, _script: {newly: {}}}, routing: {event_type: business_rules}}
            - - {event: {_script: {newly: {}}}, routing: {event_type: config_versions}}
            - - {event: {_script: {danger: 'does not parse, so nobody can tell what it does', newly: {does_not_parse: true}}}, routing: {event_type: script_runs}}
            - - {event: {_change: {}, _script: {danger: 'does not parse, so nobody can tell what it does', newly: {does_not_parse: true}}}, routing: {event_type: triggers}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: Code newly grants roles, resets accounts, fetches text and runs it, names the adapter's account, erases logs, forges dates or does not parse; or a background script reads stored credentials.
    servicenow-script-runs-input:
      data:
        detect:
          events: [rest_endpoints, portal_widgets, triggers, processors, agent_tools]
          op: and
          rules:
            - {op: is, path: event/_script/newly/evaluates_text, value: true}
            - {op: exists, path: event/_script/does/calls_out, not: true}
            - op: or
              rules:
                - {op: exists, path: event/_change/cause/kind, not: true}
                - {op: is, path: event/_change/cause/kind, value: pending, not: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} {{ or ._change.kind "saved" }} {{ or .name .sys_id }} in {{ or ._version.table $.routing.event_type }}, whose code runs text as code{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 6
            detect_data:
              actor: '{{ with .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "" }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .name .table "" }}{{ end }}'
            metadata:
              id: servicenow-script-runs-input
              description: Code that a caller or an AI agent can reach, or a job that has no form, newly evaluates text.
              level: high
              tags: [attack.persistence, attack.t1505.003]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Old code that parses JSON with eval.
              triage:
                - Open the script, and follow where the evaluated text comes from. If a caller can supply it, this is a web shell.
                - Ask the author, by another channel, and check who may reach it, above all whether guests may.
                - If nobody vouches for it, switch it off, and search the transactions feed for the requests that have used it.
        tests:
          match:
            - - {event: {_change: {}, _script: {does: {}, newly: {evaluates_text: true}}}, routing: {event_type: agent_tools}}
            - - {event: {_change: {}, _script: {does: {}, newly: {evaluates_text: true}}}, routing: {event_type: portal_widgets}}
            - - {event: {_change: {}, _script: {does: {}, newly: {evaluates_text: true}}}, routing: {event_type: processors}}
            - - {event: {_change: {}, _script: {does: {}, newly: {evaluates_text: true}}}, routing: {event_type: rest_endpoints}}
            - - {event: {_change: {}, _script: {does: {}, newly: {evaluates_text: true}}}, routing: {event_type: triggers}}
          non_match:
            - - {event: {_change: {}, _script: {does: {calls_out: true}, newly: {evaluates_text: true}}}, routing: {event_type: processors}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: Code that a caller or an AI agent can reach, or a job that has no form, newly evaluates text.
    servicenow-delegated-script-changed:
      data:
        detect:
          events: [user_criteria, transform_maps, report_jobs]
          op: and
          rules:
            - op: or
              rules:
                - {op: exists, path: event/_change, not: true}
                - {op: is, path: event/_change/kind, value: added}
                - op: and
                  rules:
                    - {op: is, path: event/_change/kind, value: changed}
                    - op: or
                      rules:
                        - {op: exists, path: event/_change/previous/script}
                        - {op: exists, path: event/_change/previous/condition}
                - op: and
                  rules:
                    - {op: is, path: event/_change/previous/active, value: "false"}
                    - {op: is, path: event/active, value: "true"}
                - op: and
                  rules:
                    - {op: exists, path: event/_change/previous/advanced}
                    - {op: is, path: event/advanced, value: "true"}
                - op: and
                  rules:
                    - {op: exists, path: event/_change/previous/run_script}
                    - {op: is, path: event/run_script, value: "true"}
            - op: or
              rules:
                - op: and
                  rules:
                    - {op: exists, path: event/script, truthy: true}
                    - op: or
                      rules:
                        - {op: exists, path: event/advanced, not: true}
                        - {op: is, path: event/advanced, value: "true"}
                    - op: or
                      rules:
                        - {op: exists, path: event/run_script, not: true}
                        - {op: is, path: event/run_script, value: "true"}
                - {op: exists, path: event/condition, truthy: true}
            - op: or
              rules:
                - {op: exists, path: event/_change/cause/kind, not: true}
                - {op: is, path: event/_change/cause/kind, value: pending, not: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} {{ or ._change.kind "saved" }} the script of {{ or .name .sys_id }} in {{ $.routing.event_type }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 5
            detect_data:
              actor: '{{ with .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "" }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .name .table "" }}{{ end }}'
            metadata:
              id: servicenow-delegated-script-changed
              description: A script is saved or switched on in user criteria, a transform map or a report job, where a lesser role can run code as the system.
              level: high
              tags: [attack.privilege_escalation, attack.t1059.007]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - Catalog and import owners at work.
              triage:
                - Read the script and the condition. They run as the system, so look for anything that touches roles or accounts.
                - Ask the author, by another channel. If they are not an administrator, this is a way to become one.
                - If nobody vouches for it, clear the script, lock the author, and run lc_adapter timeline --user for them.
        tests:
          match:
            - - {event: {_change: {kind: added, previous: {}}, condition: a();, script: ""}, routing: {event_type: report_jobs}}
            - - {event: {_change: {kind: added, previous: {}}, run_script: "true", script: a();}, routing: {event_type: transform_maps}}
            - - {event: {_change: {kind: added, previous: {}}, advanced: "true", script: a();}, routing: {event_type: user_criteria}}
          non_match:
            - - {event: {_change: {kind: added, previous: {}}, condition: "", script: ""}, routing: {event_type: report_jobs}}
            - - {event: {_change: {kind: changed, previous: {run_script: "true"}}, run_script: "false", script: '[lines 1 to 1 as before]'}, routing: {event_type: transform_maps}}
            - - {event: {_change: {kind: changed, previous: {advanced: "true"}}, active: "true", advanced: "false", script: '[lines 1 to 1 as before]'}, routing: {event_type: user_criteria}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'A script is saved or switched on in user criteria, a transform map or a report job, where a lesser role can run code as the system. Unconfirmed: the column names.'
    servicenow-background-script:
      data:
        detect:
          events: [transactions, script_runs]
          op: or
          rules:
            - op: and
              rules:
                - {op: is, path: routing/event_type, value: transactions}
                - {op: starts with, path: event/url, value: /sys.scripts}
                - {op: exists, path: event/_usual/routine, not: true}
            - op: and
              rules:
                - {op: is, path: routing/event_type, value: script_runs}
                - {op: exists, path: event/sys_id}
                - {op: exists, path: event/_usual/routine, not: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ if eq (print $.routing.event_type) "transactions" }}{{ or .sys_created_by "someone" }} at {{ or .remote_ip "" }} opened or ran a background script{{ else }}{{ or .sys_created_by "someone" }} ran a background script{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 5
            detect_data:
              actor: '{{ with .detect.event }}{{ or .sys_created_by "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "transactions" }}{{ or .remote_ip "" }}{{ else }}{{ "" }}{{ end }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table "" }}{{ end }}'
            metadata:
              id: servicenow-background-script
              description: The page for background scripts is requested, or the script history records a run, and that is not routine for the account; once in 10 minutes for each user.
              level: high
              tags: [attack.execution, attack.t1059.007]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - An administrator who mends data.
              triage:
                - Ask the user, by another channel, what they ran and why. The adapter does not collect the script's text.
                - Read it in sys_script_execution_history, if it was recorded, and run lc_adapter timeline --user for its effects.
                - If it was not they, end their sessions and lock the account. Then run lc_adapter assess for what was left behind.
            suppression:
              max_count: 1
              period: 10m
              is_global: false
              keys:
                - servicenow-background-script
                - '{{ .event.sys_created_by }}'
        tests:
          match:
            - - {event: {sys_id: x}, routing: {event_type: script_runs}}
            - - {event: {_usual: {}, sys_id: x, url: /sys.scripts.do}, routing: {event_type: transactions}}
          non_match:
            - - {event: {_usual: {}, sys_id: x, url: /help/sys.scripts.do}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'The page for background scripts is requested, or the script history records a run, and that is not routine for the account; once in 10 minutes for each user. Unconfirmed: the URL, and the history''s columns. Opening the page may look the same as running a script, and a user can choose not to be recorded.'
    servicenow-mid-command:
      data:
        detect:
          event: mid_commands
          op: and
          rules:
            - {op: exists, path: event/_usual/routine, not: true}
            - op: or
              rules:
                - {op: is, path: event/topic, value: Command, case sensitive: false}
                - op: and
                  rules:
                    - {op: is, path: event/agent_correlator, value: ""}
                    - op: or
                      rules:
                        - {op: matches, path: event/topic, re: SSH|shell|WMI, case sensitive: false}
                        - {op: is, path: event/_probe/reads_credentials, value: false}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or .sys_created_by "someone" }} ran {{ or .name .topic }} on {{ or .agent "" }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 7
            detect_data:
              actor: '{{ with .detect.event }}{{ or .sys_created_by "" }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .agent .table "" }}{{ end }}'
            metadata:
              id: servicenow-mid-command
              description: A MID Server is sent a shell command or a probe made by hand, which is not routine for that account; once an hour for each user, server and program.
              level: high
              tags: [attack.execution, attack.lateral_movement, attack.t1072]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - Orchestration and custom probes.
              triage:
                - Open the ecc_queue record for the whole command, which the alert leaves out, and its input record for the output.
                - Ask the user, by another channel. The command ran inside your network, as the MID Server's service account.
                - If nobody vouches for it, lock the user, isolate the MID Server's host, and treat that host as breached.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - servicenow-mid-command
                - '{{ .event.sys_created_by }}'
                - '{{ .event.agent }}'
                - '{{ .event.name }}'
        tests:
          match:
            - - {event: {agent_correlator: "", topic: Command}, routing: {event_type: mid_commands}}
          non_match:
            - - {event: {_probe: {reads_credentials: true}, agent_correlator: "", topic: JavascriptProbe}, routing: {event_type: mid_commands}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: A MID Server is sent a shell command or a probe made by hand, which is not routine for that account; once an hour for each user, server and program.
    servicenow-mid-credential-probe:
      data:
        detect:
          event: mid_commands
          op: and
          rules:
            - {op: exists, path: event/topic, truthy: true}
            - {op: matches, path: event/topic, re: script|Groovy, case sensitive: false}
            - op: or
              rules:
                - {op: exists, path: event/_probe, not: true}
                - {op: is, path: event/_probe/reads_credentials, value: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or .sys_created_by "someone" }} sent {{ or .agent "" }} a script that reads stored credentials{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 9
            detect_data:
              actor: '{{ with .detect.event }}{{ or .sys_created_by "" }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .agent .table "" }}{{ end }}'
            metadata:
              id: servicenow-mid-credential-probe
              description: A MID Server is sent a script that names CredentialsProviderFactory; once an hour for each user and server.
              level: critical
              tags: [attack.credential_access, attack.t1555]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A custom probe that uses stored credentials.
              triage:
                - Open the ecc_queue record and read its script. Its input record shows whether any credentials came back.
                - Ask the user and the Discovery team, by another channel, whether this is a probe of theirs.
                - If it is not, lock the user, and change every credential that this MID Server can use, the most powerful first.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - servicenow-mid-credential-probe
                - '{{ .event.sys_created_by }}'
                - '{{ .event.agent }}'
        tests:
          match:
            - - {event: {topic: GroovyProbe}, routing: {event_type: mid_commands}}
          non_match:
            - - {event: {_probe: {reads_credentials: false}, topic: JavascriptProbe}, routing: {event_type: mid_commands}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'A MID Server is sent a script that names CredentialsProviderFactory; once an hour for each user and server. Unconfirmed: that the account may search payload.'
    servicenow-mid-plugin-changed:
      data:
        detect:
          event: mid_plugins
          op: and
          rules:
            - op: or
              rules:
                - {op: exists, path: event/_change, not: true}
                - {op: is, path: event/_change/kind, value: added}
                - {op: is, path: event/_change/kind, value: changed}
            - op: or
              rules:
                - {op: exists, path: event/_change/cause/kind, not: true}
                - {op: is, path: event/_change/cause/kind, value: pending, not: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} {{ or ._change.kind "saved" }} the MID Server plug-in {{ or .name "" }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 7
            detect_data:
              actor: '{{ with .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "" }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .name .table "" }}{{ end }}'
            metadata:
              id: servicenow-mid-plugin-changed
              description: A JAR file for MID Servers is added or changed.
              level: high
              tags: [attack.persistence, attack.t1072]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A new database driver.
              triage:
                - Download the record's attachment, and compare its hash with the vendor's. Every MID Server loads this file.
                - Ask the author, by another channel. If nobody vouches for it, remove the record and lock the author.
                - If it is hostile, rebuild the MID Servers that have loaded it, and change the credentials that they can use.
        tests:
          match:
            - - {event: {_change: {kind: added}}, routing: {event_type: mid_plugins}}
          non_match:
            - - {event: {_change: {kind: removed}}, routing: {event_type: mid_plugins}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'A JAR file for MID Servers is added or changed. Unconfirmed: the table; a new attachment alone changes no row.'
    servicenow-mass-attachment-download:
      data:
        detect:
          event: attachment_reads
          op: is
          path: event/name
          value: attachment.read
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or .user_name .sys_created_by "someone" }} read 100 attachments in 10 minutes{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 5
            detect_data:
              actor: '{{ with .detect.event }}{{ or .user_name .sys_created_by "" }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table "" }}{{ end }}'
            metadata:
              id: servicenow-mass-attachment-download
              description: One user reads 100 attachments in 10 minutes.
              level: high
              tags: [attack.collection, attack.t1213]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A migration, or pages with many pictures.
              triage:
                - Look at parm1 and parm2 of the account's attachment.read events, which name the files and their tables.
                - Run lc_adapter timeline --user NAME for its addresses and clients, and ask its owner what the files were for.
                - If nobody vouches for it, lock the account, end its sessions, and tell the owners of those tables.
            suppression:
              min_count: 100
              max_count: 100
              period: 10m
              is_global: false
              keys:
                - servicenow-mass-attachment-download
                - '{{ .event.sys_created_by }}'
        tests:
          match:
            - - {event: {name: attachment.read}, routing: {event_type: attachment_reads}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'One user reads 100 attachments in 10 minutes. Unconfirmed: that sys_created_by is the reader.'
    servicenow-large-export:
      data:
        detect:
          events: [transactions, exports]
          op: or
          rules:
            - op: and
              rules:
                - {op: is, path: routing/event_type, value: transactions}
                - {op: matches, path: event/output_length, re: '^[0-9]{8}', case sensitive: true}
                - op: or
                  rules:
                    - op: and
                      rules:
                        - op: or
                          rules:
                            - {op: contains, path: event/url, value: CSV}
                            - {op: contains, path: event/url, value: XLS}
                            - {op: contains, path: event/url, value: XML}
                            - {op: contains, path: event/url, value: JSON}
                            - {op: contains, path: event/url, value: EXCEL}
                            - {op: contains, path: event/url, value: PDF}
                        - {op: matches, path: event/url, re: '[?&](CSV|XLSX?|EXCEL|XML|JSON(v2)?|PDF)([&=]|$)', case sensitive: true}
                    - op: and
                      rules:
                        - {op: starts with, path: event/url, value: /api/now/}
                        - {op: matches, path: event/url, re: '^/api/now/(v[0-9]+/)?table/', case sensitive: true}
                - {op: exists, path: event/_usual/routine, not: true}
            - op: and
              rules:
                - {op: is, path: routing/event_type, value: exports}
                - {op: exists, path: event/_usual/routine, not: true}
                - {op: matches, path: event/parm2, re: 'exportRecordCount\W+([5-9][0-9]{3}|[0-9]{5})|exportByteSize\W+[0-9]{8}', case sensitive: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ if eq (print $.routing.event_type) "transactions" }}{{ or .sys_created_by "someone" }} took a large export{{ if .table }} of {{ .table }}{{ end }}{{ if .remote_ip }} from {{ or .remote_ip "" }}{{ end }}{{ else }}{{ or .user_name .sys_created_by "someone" }} took a large export{{ if .parm1 }} of {{ or .parm1 "" }}{{ end }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 6
            detect_data:
              actor: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "transactions" }}{{ or .sys_created_by "" }}{{ else }}{{ or .user_name .sys_created_by "" }}{{ end }}{{ end }}'
              address: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "transactions" }}{{ or .remote_ip "" }}{{ else }}{{ "" }}{{ end }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "transactions" }}{{ or .table "" }}{{ else }}{{ or .parm1 .table "" }}{{ end }}{{ end }}'
            metadata:
              id: servicenow-large-export
              description: An export or Table API answer has 10 MB, or an export 5,000 records, and is not routine; once in 24 hours for each account and address.
              level: high
              tags: [attack.exfiltration, attack.t1213, attack.t1567]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Reporting, and data warehouses.
              triage:
                - See which table was taken, and run lc_adapter timeline --user NAME to tell whether the address is a usual one.
                - Ask the user, or the integration's owner, what the export was for and where the file is now.
                - If nobody vouches for it, lock the account, revoke its OAuth tokens, and tell the table's owner what has left.
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-much-read
                - '{{ if eq (print $.routing.event_type) "transactions" }}{{ .event.sys_created_by }}{{ else }}{{ or .event.user_name .event.sys_created_by }}{{ end }}'
                - '{{ if eq (print $.routing.event_type) "transactions" }}{{ .event.remote_ip }}{{ else }}{{ .event.parm1 }}{{ end }}'
        tests:
          match:
            - - {event: {parm2: '{"exportByteSize":10000000,"exportRecordCount":40}'}, routing: {event_type: exports}}
            - - {event: {output_length: "10000000", url: '/incident_list.do?CSV'}, routing: {event_type: transactions}}
          non_match:
            - - {event: {parm2: '{"exportByteSize":9999999,"exportRecordCount":4999}'}, routing: {event_type: exports}}
            - - {event: {_usual: {routine: true}, output_length: "10000000", url: /api/now/table/incident}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'An export or Table API answer has 10 MB, or an export 5,000 records, and is not routine; once in 24 hours for each account and address. Unconfirmed: that Security Center is installed to raise its event.'
    servicenow-unusual-reading:
      data:
        detect:
          event: transactions
          op: and
          rules:
            - {op: is, path: event/_usual/reading, value: theft}
            - {op: is, path: event/_usual/of_volume, value: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or .sys_created_by "someone" }} at {{ or .remote_ip "" }} {{ ._usual.read }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 7
            detect_data:
              actor: '{{ with .detect.event }}{{ or .sys_created_by "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or .remote_ip "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table "" }}{{ end }}'
            metadata:
              id: servicenow-unusual-reading
              description: An account reads far more than is usual for it. It shares the limit of large-export.
              level: high
              tags: [attack.collection, attack.t1213]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A new integration.
              triage:
                - Run lc_adapter timeline --user NAME, and compare this address and client with the account's earlier ones.
                - Ask the account's owner, by another channel, whether they have moved or have started a new integration.
                - If not, lock the account, change its password, revoke its OAuth tokens, and list the tables that it has read.
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-much-read
                - '{{ .event.sys_created_by }}'
                - '{{ .event.remote_ip }}'
        tests:
          match:
            - - {event: {_usual: {of_volume: true, reading: theft}}, routing: {event_type: transactions}}
          non_match:
            - - {event: {_usual: {of_volume: true, reading: suspect}}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: An account reads far more than is usual for it. It shares the limit of large-export.
    servicenow-sensitive-reading:
      data:
        detect:
          event: transactions
          op: and
          rules:
            - {op: is, path: event/_usual/reading, value: theft}
            - {op: exists, path: event/_usual/of_volume, not: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or .sys_created_by "someone" }} at {{ or .remote_ip "" }} {{ ._usual.read }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 7
            detect_data:
              actor: '{{ with .detect.event }}{{ or .sys_created_by "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or .remote_ip "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table "" }}{{ end }}'
            metadata:
              id: servicenow-sensitive-reading
              description: An account takes stored credentials or much of a sensitive table, surveys the tables with a tool, or searches for five kinds of secret; once a day for each account and address.
              level: high
              tags: [attack.collection, attack.t1213, attack.t1552]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - An audit, or a new job.
              triage:
                - Run lc_adapter timeline --user NAME, and see which tables it has read, and from where.
                - Ask the account's owner and their manager, by another channel, what work needs that.
                - If none does, lock the account, and rotate each credential that it may have read.
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-sensitive-reading
                - '{{ .event.sys_created_by }}'
                - '{{ .event.remote_ip }}'
        tests:
          match:
            - - {event: {_usual: {reading: theft}}, routing: {event_type: transactions}}
          non_match:
            - - {event: {_usual: {reading: suspect}}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: An account takes stored credentials or much of a sensitive table, surveys the tables with a tool, or searches for five kinds of secret; once a day for each account and address.
    servicenow-suspect-reading:
      data:
        detect:
          event: transactions
          op: is
          path: event/_usual/reading
          value: suspect
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or .sys_created_by "someone" }} at {{ or .remote_ip "" }} {{ ._usual.read }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 4
            detect_data:
              actor: '{{ with .detect.event }}{{ or .sys_created_by "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or .remote_ip "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table "" }}{{ end }}'
            metadata:
              id: servicenow-suspect-reading
              description: 'An account reads what it seldom would: credentials, a marked table, many personal records, attachments or tables, ten times its peak, three kinds of secret, or through the batch API; once a day for each account and address.'
              level: medium
              tags: [attack.collection, attack.t1213]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - An administrator who sets an integration up.
              triage:
                - Compare what was read with the account's work, and see whether its network and client are its usual ones.
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-suspect-reading
                - '{{ .event.sys_created_by }}'
                - '{{ .event.remote_ip }}'
        tests:
          match:
            - - {event: {_usual: {reading: suspect}}, routing: {event_type: transactions}}
          non_match:
            - - {event: {_usual: {}}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'An account reads what it seldom would: credentials, a marked table, many personal records, attachments or tables, ten times its peak, three kinds of secret, or through the batch API; once a day for each account and address.'
    servicenow-odd-reading:
      data:
        detect:
          event: transactions
          op: is
          path: event/_usual/reading
          value: odd
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or .sys_created_by "someone" }} at {{ or .remote_ip "" }} {{ ._usual.read }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 2
            detect_data:
              actor: '{{ with .detect.event }}{{ or .sys_created_by "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or .remote_ip "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table "" }}{{ end }}'
            metadata:
              id: servicenow-odd-reading
              description: An account opens personal records that are not usual for it, opens sensitive ones from a new network or client, or searches for a telling secret; once a day for each account and address.
              level: low
              tags: [attack.collection, attack.t1213]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Someone who has changed jobs, or who travels.
              triage:
                - Compare what was read with the account's work, and see whether its network and client are its usual ones.
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-odd-reading
                - '{{ .event.sys_created_by }}'
                - '{{ .event.remote_ip }}'
        tests:
          match:
            - - {event: {_usual: {reading: odd}}, routing: {event_type: transactions}}
          non_match:
            - - {event: {_usual: {}}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: An account opens personal records that are not usual for it, opens sensitive ones from a new network or client, or searches for a telling secret; once a day for each account and address.
    servicenow-log-tampering:
      data:
        detect:
          event: log_tampering
          op: exists
          path: event/sys_id
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or .sys_updated_by .sys_created_by "someone" }} tried to change a protected log{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 8
            detect_data:
              actor: '{{ with .detect.event }}{{ or .sys_updated_by .sys_created_by "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or .remote_ip .ip_address "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or ._context.target (index . "user.user_name") .user_name .display_value .target_name .name .label .number (index . "kb_knowledge_base.title") .user .table "" }}{{ end }}'
            metadata:
              id: servicenow-log-tampering
              description: Log protection, which is off by default, records an attempt to change a log; once in 10 minutes for each user.
              level: critical
              tags: [attack.defense_evasion, attack.t1070]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A clean-up script.
              triage:
                - Open the alert's link to see which log it was, and whether the change was blocked or only recorded.
                - Run lc_adapter timeline --user NAME for the hours before, as those are what an intruder would want to hide.
                - Unless the platform's owner knows of a clean-up, lock the account, and trust LimaCharlie's copy of that log.
            suppression:
              max_count: 1
              period: 10m
              is_global: false
              keys:
                - servicenow-log-tampering
                - '{{ or .event.sys_updated_by .event.sys_created_by }}'
        tests:
          match:
            - - {event: {sys_id: x}, routing: {event_type: log_tampering}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Log protection, which is off by default, records an attempt to change a log; once in 10 minutes for each user. Unconfirmed: the table''s columns.'
    servicenow-sensitive-deletion:
      data:
        detect:
          event: deletions
          op: and
          rules:
            - op: or
              rules:
                - {op: is, path: event/tablename, value: sys_user}
                - {op: is, path: event/tablename, value: sys_user_group}
                - {op: is, path: event/tablename, value: sys_user_role}
                - {op: is, path: event/tablename, value: sys_security_acl}
                - {op: is, path: event/tablename, value: sys_security_acl_role}
                - {op: is, path: event/tablename, value: sys_properties}
                - {op: is, path: event/tablename, value: oauth_entity}
            - {op: exists, path: event/_usual/routine, not: true}
            - op: or
              rules:
                - {op: exists, path: event/tablename, not: true}
                - {op: is, path: event/tablename, value: sys_user, not: true}
                - {op: exists, path: event/sys_created_by, not: true}
                - {op: is, path: event/sys_created_by, value: system, not: true}
            - op: or
              rules:
                - {op: exists, path: event/_change/cause/kind, not: true}
                - {op: is, path: event/_change/cause/kind, value: pending, not: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or ._context.actor .sys_created_by "someone" }} deleted {{ or .display_value .documentkey "a row" }} from {{ .tablename }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 5
            detect_data:
              actor: '{{ with .detect.event }}{{ or ._context.actor .sys_created_by "" }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or ._access.holder_name .display_value .table "" }}{{ end }}'
            metadata:
              id: servicenow-sensitive-deletion
              description: A user, group, role, ACL, property or OAuth client is deleted, if its table is in glide.ui.audit_deleted_tables.
              level: high
              tags: [attack.impact, attack.t1531, attack.t1070]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Tidying up.
              triage:
                - Open the alert's link, whose payload has the deleted row, and see whether that row was made only recently.
                - Ask the actor for the request behind it, and run lc_adapter timeline --record ID for the row's history.
                - If nobody asked for it, lock the actor, and have an administrator restore the row from Deleted Records.
        tests:
          match:
            - - {event: {sys_created_by: dana, tablename: sys_user}, routing: {event_type: deletions}}
          non_match:
            - - {event: {_usual: {routine: true}, sys_created_by: mid.eu, tablename: sys_user}, routing: {event_type: deletions}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: A user, group, role, ACL, property or OAuth client is deleted, if its table is in glide.ui.audit_deleted_tables.
    servicenow-mass-deletion:
      data:
        detect:
          event: deletions
          op: and
          rules:
            - {op: exists, path: event/tablename}
            - {op: is, path: event/tablename, value: sys_user_has_role, not: true}
            - {op: exists, path: event/_usual/routine, not: true}
            - op: or
              rules:
                - {op: exists, path: event/_change/cause/kind, not: true}
                - {op: is, path: event/_change/cause/kind, value: pending, not: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or ._context.actor .sys_created_by "someone" }} deleted 100 records in an hour, the last from {{ .tablename }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 5
            detect_data:
              actor: '{{ with .detect.event }}{{ or ._context.actor .sys_created_by "" }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or ._access.holder_name .display_value .table "" }}{{ end }}'
            metadata:
              id: servicenow-mass-deletion
              description: One user deletes 100 records in an hour, and that is not routine for the account.
              level: high
              tags: [attack.impact, attack.t1485]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Tidying up, and the cascades that are credited to system.
              triage:
                - Run lc_adapter timeline --user NAME to see which tables lost rows, and whether it is still going on.
                - Ask the actor and the table's owner whether a clean-up was planned.
                - If not, lock the account, cancel its running transactions, and restore the rows from Deleted Records.
            suppression:
              min_count: 100
              max_count: 100
              period: 1h
              is_global: false
              keys:
                - servicenow-mass-deletion
                - '{{ or .event._context.actor .event.sys_created_by }}'
        tests:
          match:
            - - {event: {tablename: cmdb}, routing: {event_type: deletions}}
          non_match:
            - - {event: {_usual: {routine: true}, tablename: discovery_device_history}, routing: {event_type: deletions}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'One user deletes 100 records in an hour, and that is not routine for the account. Unconfirmed: that sys_created_by is who deleted.'
    servicenow-password-guessing:
      data:
        detect:
          event: login_events
          op: and
          rules:
            - {op: is, path: event/name, value: login.failed}
            - {op: exists, path: event/_usual/routine, not: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}10 failed logins as {{ or ._context.actor .parm1 "someone" }}{{ if (and (eq (print .name) "login" "login.failed") .parm2) }}, the last from {{ or (and (eq (print .name) "login" "login.failed") .parm2) "" }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 5
            detect_data:
              actor: '{{ with .detect.event }}{{ or ._context.actor .parm1 "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or (and (eq (print .name) "login" "login.failed") .parm2) "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table "" }}{{ end }}'
            metadata:
              id: servicenow-password-guessing
              description: 10 failed logins for one user from one address, unless it is an integration at its own; once in 24 hours.
              level: high
              tags: [attack.credential_access, attack.t1110.001]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A device or integration with an old password.
              triage:
                - Run lc_adapter timeline --address ADDRESS, and look for a login that succeeded after the failures.
                - Ask the account's owner whether the address is theirs, and whether a device or a job has an old password.
                - If it is a stranger's, block the address. If a login succeeded, end its sessions and change the password.
            suppression:
              min_count: 10
              max_count: 10
              period: 24h
              is_global: false
              keys:
                - servicenow-password-guessing
                - '{{ or .event._usual.name .event.parm1 }}'
                - '{{ .event.parm2 }}'
        tests:
          match:
            - - {event: {name: login.failed}, routing: {event_type: login_events}}
          non_match:
            - - {event: {_usual: {routine: true}, name: login.failed}, routing: {event_type: login_events}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 10 failed logins for one user from one address, unless it is an integration at its own; once in 24 hours.
    servicenow-password-guessing-spread:
      data:
        detect:
          event: login_events
          op: exists
          path: event/_usual/addresses
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}logins as {{ or ._context.actor .parm1 "someone" }} have failed from {{ ._usual.addresses }} addresses today{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 5
            detect_data:
              actor: '{{ with .detect.event }}{{ or ._context.actor .parm1 "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or (and (eq (print .name) "login" "login.failed") .parm2) "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table "" }}{{ end }}'
            metadata:
              id: servicenow-password-guessing-spread
              description: One user's logins fail from eight addresses in a day.
              level: high
              tags: [attack.credential_access, attack.t1110.001]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A phone with an old password, on the move.
              triage:
                - Run lc_adapter timeline --user NAME, and see whether the addresses are one carrier's and whether any got in.
                - Ask the user whether they are travelling with a device that has an old password.
                - If not, change the password and require MFA of the account, as blocking addresses will not stop this.
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-password-guessing-spread
                - '{{ or .event._usual.name .event.parm1 }}'
        tests:
          match:
            - - {event: {_usual: {addresses: 8}}, routing: {event_type: login_events}}
          non_match:
            - - {event: {_usual: {}}, routing: {event_type: login_events}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: One user's logins fail from eight addresses in a day.
    servicenow-password-spraying:
      data:
        detect:
          event: login_events
          op: exists
          path: event/_usual/strangers
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ ._usual.strangers }} names have failed to log in from strange networks today, the last being {{ or ._context.actor .parm1 "someone" }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 6
            detect_data:
              actor: '{{ with .detect.event }}{{ or ._context.actor .parm1 "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or (and (eq (print .name) "login" "login.failed") .parm2) "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table "" }}{{ end }}'
            metadata:
              id: servicenow-password-spraying
              description: Over the whole instance, 25 names fail in a day from networks that are not theirs, and four times as many as ever.
              level: high
              tags: [attack.credential_access, attack.t1110.003]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Single sign-on that is down while many people travel.
              triage:
                - Group the login.failed events of that day by parm2, the address, and by parm1, the name.
                - Ask the identity team whether the directory is down, or whether many passwords have just expired.
                - If strangers are trying names, block their addresses, and change the password of any account that they got into.
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-password-spraying
        tests:
          match:
            - - {event: {_usual: {strangers: 25}}, routing: {event_type: login_events}}
          non_match:
            - - {event: {_usual: {}}, routing: {event_type: login_events}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: Over the whole instance, 25 names fail in a day from networks that are not theirs, and four times as many as ever.
    servicenow-password-spraying-address:
      data:
        detect:
          event: login_events
          op: and
          rules:
            - {op: is, path: event/name, value: login.failed}
            - {op: exists, path: event/_usual/many}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or (and (eq (print .name) "login" "login.failed") .parm2) "" }} has tried {{ ._usual.many }} user names today, the last being {{ or ._context.actor .parm1 "someone" }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 6
            detect_data:
              actor: '{{ with .detect.event }}{{ or ._context.actor .parm1 "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or (and (eq (print .name) "login" "login.failed") .parm2) "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table "" }}{{ end }}'
            metadata:
              id: servicenow-password-spraying-address
              description: An address fails with 15 user names in a day, and with three times as many as do log in from it.
              level: high
              tags: [attack.credential_access, attack.t1110.003]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A new office on its first morning.
              triage:
                - Run lc_adapter timeline --address ADDRESS, and note each account that did log in from there.
                - Ask the network team whether the address is a new office, VPN or proxy of yours.
                - If not, block it, and end the sessions and change the passwords of the accounts that it got into.
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-password-spraying-address
                - '{{ (and (eq (print .event.name) "login" "login.failed") .event.parm2) }}'
        tests:
          match:
            - - {event: {_usual: {many: 15}, name: login.failed}, routing: {event_type: login_events}}
          non_match:
            - - {event: {_usual: {}, name: login.failed}, routing: {event_type: login_events}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'An address fails with 15 user names in a day, and with three times as many as do log in from it. Unconfirmed: that a failed login has its address in parm2.'
    servicenow-sso-failed:
      data:
        detect:
          event: login_events
          op: is
          path: event/name
          value: external.authentication.failed
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}single sign-on failed for {{ or ._context.actor .parm1 "someone" }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 2
            detect_data:
              actor: '{{ with .detect.event }}{{ or ._context.actor .parm1 "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or (and (eq (print .name) "login" "login.failed") .parm2) "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table "" }}{{ end }}'
            metadata:
              id: servicenow-sso-failed
              description: Single sign-on fails; once an hour for each user.
              level: low
              tags: [attack.credential_access, attack.t1110]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A user who has no account yet.
              triage:
                - Read the reason in the event's parm2, and see whether other users are failing too.
                - If many are, ask the identity team whether a certificate has expired or the provider's settings have changed.
                - If the user has left or is locked out, disable them at the identity provider, which still lets them in.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - servicenow-sso-failed
                - '{{ or .event._context.actor .event.parm1 }}'
        tests:
          match:
            - - {event: {name: external.authentication.failed}, routing: {event_type: login_events}}
          non_match:
            - - {event: {name: external.authentication.succeeded}, routing: {event_type: login_events}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Single sign-on fails; once an hour for each user. Unconfirmed: that parm1 is a user and not a session.'
    servicenow-vendor-login:
      data:
        detect:
          event: login_events
          op: and
          rules:
            - {op: is, path: event/name, value: login}
            - {op: ends with, path: event/parm1, value: '@snc', case sensitive: false}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}the vendor''s {{ or ._context.actor .parm1 "someone" }} logged in{{ if (and (eq (print .name) "login" "login.failed") .parm2) }} from {{ or (and (eq (print .name) "login" "login.failed") .parm2) "" }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 5
            detect_data:
              actor: '{{ with .detect.event }}{{ or ._context.actor .parm1 "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or (and (eq (print .name) "login" "login.failed") .parm2) "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table "" }}{{ end }}'
            metadata:
              id: servicenow-vendor-login
              description: A user whose name ends in @snc, as those of ServiceNow's staff do, logs in.
              level: high
              tags: [attack.initial_access, attack.t1199]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Work on a support case that you opened.
              triage:
                - Ask the platform's owner whether a case is open with ServiceNow's support that needs this access.
                - Run lc_adapter timeline --user NAME, and check that what was read and changed fits the case.
                - If there is no case, ask ServiceNow's support who it was, and look in sys_user for a local account of that name.
        tests:
          match:
            - - {event: {name: login, parm1: Al.Wu@SNC}, routing: {event_type: login_events}}
          non_match:
            - - {event: {name: login, parm1: jo@snc.example}, routing: {event_type: login_events}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: A user whose name ends in @snc, as those of ServiceNow's staff do, logs in.
    servicenow-admin-login:
      data:
        detect:
          event: login_events
          op: and
          rules:
            - {op: is, path: event/name, value: login}
            - {op: is, path: event/parm1, value: admin, case sensitive: false}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}the built-in {{ or ._context.actor .parm1 "someone" }} logged in{{ if (and (eq (print .name) "login" "login.failed") .parm2) }} from {{ or (and (eq (print .name) "login" "login.failed") .parm2) "" }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 6
            detect_data:
              actor: '{{ with .detect.event }}{{ or ._context.actor .parm1 "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or (and (eq (print .name) "login" "login.failed") .parm2) "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table "" }}{{ end }}'
            metadata:
              id: servicenow-admin-login
              description: The built-in admin logs in.
              level: high
              tags: [attack.initial_access, attack.t1078.001]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Planned use of the emergency account.
              triage:
                - Ask the platform's owner who has taken the emergency password, and for which incident or change.
                - Run lc_adapter timeline --user admin to see where it came from and what it has changed.
                - If nobody owns up, change the password, end the session, and run lc_adapter assess for what was left behind.
        tests:
          match:
            - - {event: {name: login, parm1: Admin}, routing: {event_type: login_events}}
          non_match:
            - - {event: {name: login.failed, parm1: admin}, routing: {event_type: login_events}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'The built-in admin logs in. Unconfirmed: that every way of logging in raises login.'
    servicenow-new-network:
      data:
        detect:
          events: [transactions, login_events]
          op: or
          rules:
            - op: and
              rules:
                - {op: is, path: routing/event_type, value: transactions}
                - {op: is, path: event/_usual/new_network, value: true}
                - {op: is, path: event/sys_created_by, value: guest, not: true}
            - op: and
              rules:
                - {op: is, path: routing/event_type, value: login_events}
                - {op: is, path: event/_usual/new_network, value: true}
                - {op: is, path: event/name, value: login}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ if eq (print $.routing.event_type) "transactions" }}{{ or .sys_created_by "someone" }} came from a new network, at {{ or .remote_ip "" }}{{ else }}{{ or ._context.actor .parm1 "someone" }} came from a new network, at {{ or (and (eq (print .name) "login" "login.failed") .parm2) "" }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 2
            detect_data:
              actor: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "transactions" }}{{ or .sys_created_by "" }}{{ else }}{{ or ._context.actor .parm1 "" }}{{ end }}{{ end }}'
              address: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "transactions" }}{{ or .remote_ip "" }}{{ else }}{{ or (and (eq (print .name) "login" "login.failed") .parm2) "" }}{{ end }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table "" }}{{ end }}'
            metadata:
              id: servicenow-new-network
              description: An account comes from a network that is neither the company's nor its own; once a day for each address.
              level: low
              tags: [attack.initial_access, attack.t1078.004]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - Everyone who travels, or who uses a phone.
              triage:
                - Ask the account's owner, by another channel, whether the network and the device are theirs.
                - If not, end the account's sessions, change its password, and have the owner's computer checked for malware.
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-new-network
                - '{{ if eq (print $.routing.event_type) "transactions" }}{{ .event.sys_created_by }}{{ else }}{{ or .event._context.actor .event.parm1 }}{{ end }}'
                - '{{ if eq (print $.routing.event_type) "transactions" }}{{ .event.remote_ip }}{{ else }}{{ (and (eq (print .event.name) "login" "login.failed") .event.parm2) }}{{ end }}'
        tests:
          match:
            - - {event: {_usual: {new_network: true}, name: login, sys_created_by: dana}, routing: {event_type: login_events}}
            - - {event: {_usual: {new_network: true}, sys_created_by: dana}, routing: {event_type: transactions}}
          non_match:
            - - {event: {_usual: {}, name: login, sys_created_by: dana}, routing: {event_type: login_events}}
            - - {event: {_usual: {new_network: true}, sys_created_by: guest}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: An account comes from a network that is neither the company's nor its own; once a day for each address.
    servicenow-session-moved:
      data:
        detect:
          event: transactions
          op: is
          path: event/_usual/session
          value: moved
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}the session of {{ or .sys_created_by "someone" }} moved to a new network, at {{ or .remote_ip "" }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 3
            detect_data:
              actor: '{{ with .detect.event }}{{ or .sys_created_by "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or .remote_ip "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table "" }}{{ end }}'
            metadata:
              id: servicenow-session-moved
              description: A session that began on a usual network goes on from a new one; once a day for each address.
              level: medium
              tags: [attack.initial_access, attack.t1078.004]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A laptop that changes networks.
              triage:
                - Ask the account's owner, by another channel, whether the network and the device are theirs.
                - If not, end the account's sessions, change its password, and have the owner's computer checked for malware.
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-session-moved
                - '{{ .event.sys_created_by }}'
                - '{{ .event.remote_ip }}'
        tests:
          match:
            - - {event: {_usual: {session: moved}}, routing: {event_type: transactions}}
          non_match:
            - - {event: {_usual: {}}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: A session that began on a usual network goes on from a new one; once a day for each address.
    servicenow-new-origin:
      data:
        detect:
          event: transactions
          op: and
          rules:
            - {op: is, path: event/_usual/new_network, value: true}
            - op: or
              rules:
                - {op: is, path: event/_usual/new_client, value: true}
                - {op: is, path: event/_usual/session, value: in_two_places}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or .sys_created_by "someone" }} came from a new network, at {{ or .remote_ip "" }}, {{ if ._usual.new_client }}with a new client{{ else }}while the same session was in use elsewhere{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 4
            detect_data:
              actor: '{{ with .detect.event }}{{ or .sys_created_by "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or .remote_ip "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table "" }}{{ end }}'
            metadata:
              id: servicenow-new-origin
              description: An account comes from a new network with another kind of browser or tool, or its session is used there and at its usual network by turns; once a day for each address.
              level: medium
              tags: [attack.initial_access, attack.t1078.004]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A new laptop, away from the office.
              triage:
                - Ask the account's owner, by another channel, whether the network and the device are theirs.
                - If not, end the account's sessions, change its password, and have the owner's computer checked for malware.
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-new-origin
                - '{{ .event.sys_created_by }}'
                - '{{ .event.remote_ip }}'
        tests:
          match:
            - - {event: {_usual: {new_client: true, new_network: true}}, routing: {event_type: transactions}}
          non_match:
            - - {event: {_usual: {new_network: true, session: moved}}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: An account comes from a new network with another kind of browser or tool, or its session is used there and at its usual network by turns; once a day for each address.
    servicenow-machine-moved:
      data:
        detect:
          event: transactions
          op: and
          rules:
            - {op: is, path: event/_usual/machine, value: true}
            - {op: is, path: event/_usual/new_network, value: true}
            - {op: is, path: event/_usual/new_client, value: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}the integration {{ or .sys_created_by "someone" }} came from a new network, at {{ or .remote_ip "" }}, with a new client{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 6
            detect_data:
              actor: '{{ with .detect.event }}{{ or .sys_created_by "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or .remote_ip "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table "" }}{{ end }}'
            metadata:
              id: servicenow-machine-moved
              description: An integration's account comes from a new network with another client; once a day for each address.
              level: high
              tags: [attack.defense_evasion, attack.t1550.001]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A developer who tries an integration's credentials from home.
              triage:
                - Ask the integration's owner whether it has moved, or whether someone is trying its credentials by hand.
                - If not, revoke its tokens and keys, change its password, and see what it has read.
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-machine-moved
                - '{{ .event.sys_created_by }}'
                - '{{ .event.remote_ip }}'
        tests:
          match:
            - - {event: {_usual: {machine: true, new_client: true, new_network: true}}, routing: {event_type: transactions}}
          non_match:
            - - {event: {_usual: {machine: true, new_network: true}}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: An integration's account comes from a new network with another client; once a day for each address.
    servicenow-session-changed-browser:
      data:
        detect:
          event: transactions
          op: is
          path: event/_usual/session
          value: other_client
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}the session of {{ or .sys_created_by "someone" }} went on in another browser, at {{ or .remote_ip "" }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 6
            detect_data:
              actor: '{{ with .detect.event }}{{ or .sys_created_by "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or .remote_ip "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table "" }}{{ end }}'
            metadata:
              id: servicenow-session-changed-browser
              description: A session goes on in another kind of browser or in a tool, as a stolen cookie does; once a day for each.
              level: high
              tags: [attack.lateral_movement, attack.t1550.004, attack.t1539]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A mobile app that opens a web view.
              triage:
                - Run lc_adapter timeline --user NAME, and compare the two browsers, their addresses, and what the second did.
                - Ask the user, by another channel, whether they opened a link from the mobile app.
                - If not, end the account's sessions, change its password, and have the user's computer checked for malware.
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-session-changed-browser
                - '{{ .event.sys_created_by }}'
                - '{{ .event.session }}'
        tests:
          match:
            - - {event: {_usual: {session: other_client}}, routing: {event_type: transactions}}
          non_match:
            - - {event: {_usual: {}}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: A session goes on in another kind of browser or in a tool, as a stolen cookie does; once a day for each.
    servicenow-local-login:
      data:
        detect:
          event: login_history
          op: and
          rules:
            - {op: is, path: event/_usual/local_login, value: true}
            - {op: exists, path: event/_access, not: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or ._context.actor (index . "user.user_name") .user "someone" }} logged in with a local password{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 2
            detect_data:
              actor: '{{ with .detect.event }}{{ or ._context.actor (index . "user.user_name") .user "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or .ip .ip_address "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or ._context.target (index . "user.user_name") .user .table "" }}{{ end }}'
            metadata:
              id: servicenow-local-login
              description: An account logs in with a local password, where it or its company signs on another way.
              level: low
              tags: [attack.initial_access, attack.t1078.004]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - Single sign-on that is down, or a password that has just been reset.
              triage:
                - Ask the account's owner, by another channel, whether the network and the device are theirs.
                - If not, end the account's sessions, change its password, and have the owner's computer checked for malware.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - servicenow-local-login
                - '{{ or .event._context.actor (index .event "user.user_name") .event.user }}'
        tests:
          match:
            - - {event: {_usual: {local_login: true}}, routing: {event_type: login_history}}
          non_match:
            - - {event: {}, routing: {event_type: login_history}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'An account logs in with a local password, where it or its company signs on another way. Unconfirmed: that the instance keeps a history of logins, which takes Identity Center.'
    servicenow-admin-local-login:
      data:
        detect:
          event: login_history
          op: and
          rules:
            - {op: is, path: event/_usual/local_login, value: true}
            - {op: is, path: event/_access/reach, value: admin}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}the administrator {{ or ._context.actor (index . "user.user_name") .user "someone" }} logged in with a local password{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 4
            detect_data:
              actor: '{{ with .detect.event }}{{ or ._context.actor (index . "user.user_name") .user "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or .ip .ip_address "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or ._context.target (index . "user.user_name") .user .table "" }}{{ end }}'
            metadata:
              id: servicenow-admin-local-login
              description: An administrator logs in with a local password, where it or its company signs on another way.
              level: medium
              tags: [attack.initial_access, attack.t1078.004]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - Breaking the glass while single sign-on is down.
              triage:
                - Ask the account's owner, by another channel, whether the network and the device are theirs.
                - If not, end the account's sessions, change its password, and have the owner's computer checked for malware.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - servicenow-admin-local-login
                - '{{ or .event._context.actor (index .event "user.user_name") .event.user }}'
        tests:
          match:
            - - {event: {_access: {reach: admin}, _usual: {local_login: true}}, routing: {event_type: login_history}}
          non_match:
            - - {event: {_usual: {local_login: true}}, routing: {event_type: login_history}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: An administrator logs in with a local password, where it or its company signs on another way.
    servicenow-simple-list-probe:
      data:
        detect:
          event: transactions
          op: and
          rules:
            - {op: is, path: event/sys_created_by, value: guest}
            - {op: matches, path: event/url, re: '^/api/now/(v[0-9]+/)?sp/widget/(widget-(simple|unordered)-list|[0-9a-f]{32}[^?]*\?(.*&)?t=[^&0-9])', case sensitive: false}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}guest at {{ or .remote_ip "" }} read tables through the Simple List widget{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 7
            detect_data:
              actor: '{{ with .detect.event }}{{ or .sys_created_by "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or .remote_ip "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table "" }}{{ end }}'
            metadata:
              id: servicenow-simple-list-probe
              description: A guest calls the Simple List widget directly.
              level: high
              tags: [attack.collection, attack.t1190, attack.t1213]
              references:
                - https://github.com/bsysop/servicenow
              falsepositives:
                - Your own scanner, or another public widget that is called by its sys_id with a parameter t.
              triage:
                - Read the requests from that address. The parameter t names each table, and a large answer means that rows left.
                - Ask whether your own scanner uses that address.
                - If rows left, make the widget private, give the table's ACLs a role, and run lc_adapter assess for other leaks.
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-probe
                - '{{ .event.sys_created_by }}'
                - '{{ .event.remote_ip }}'
        tests:
          match:
            - - {event: {sys_created_by: guest, url: /api/now/sp/widget/widget-simple-list}, routing: {event_type: transactions}}
          non_match:
            - - {event: {sys_created_by: guest, url: '/api/now/sp/widget/5b255672cb03020000f8d856634c9c28?sort=[redacted]'}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: A guest calls the Simple List widget directly.
    servicenow-simple-list-signed-in:
      data:
        detect:
          event: transactions
          op: and
          rules:
            - {op: starts with, path: event/url, value: /api/now/}
            - {op: is, path: event/sys_created_by, value: guest, not: true}
            - {op: matches, path: event/url, re: '^/api/now/(v[0-9]+/)?sp/widget/[^?]*\?(.*&)?t=[^&0-9]', case sensitive: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or .sys_created_by "someone" }} at {{ or .remote_ip "" }} named a table to a portal widget 25 times in an hour{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 6
            detect_data:
              actor: '{{ with .detect.event }}{{ or .sys_created_by "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or .remote_ip "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table "" }}{{ end }}'
            metadata:
              id: servicenow-simple-list-signed-in
              description: A signed-in user calls widgets with a table of their choice, 25 times in an hour.
              level: high
              tags: [attack.collection, attack.t1213]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A portal whose pages do so.
              triage:
                - Read the parameter t in the requests of that account. A page names a few tables, and a probe many.
                - Ask the portal's owner whether any page makes such calls, and the user what they were doing.
                - If it is a probe, lock the account, and review the ACLs of the tables whose answers were large.
            suppression:
              min_count: 25
              max_count: 25
              period: 1h
              is_global: false
              keys:
                - servicenow-simple-list-signed-in
                - '{{ .event.sys_created_by }}'
        tests:
          match:
            - - {event: {sys_created_by: abel, url: '/api/now/sp/widget/widget-simple-list?t=incident'}, routing: {event_type: transactions}}
          non_match:
            - - {event: {sys_created_by: abel, url: '/api/now/sp/widget/widget-simple-list?sort=[redacted]'}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: A signed-in user calls widgets with a table of their choice, 25 times in an hour.
    servicenow-portal-scraping:
      data:
        detect:
          event: transactions
          op: and
          rules:
            - {op: is, path: event/sys_created_by, value: guest}
            - {op: matches, path: event/url, re: '^/(api/sn_km_api/|kb_view|api/now/(v[0-9]+/)?sp/.*[?&](sys_id|sys_kb_id|sysparm_article|number)=)', case sensitive: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}guest at {{ or .remote_ip "" }} made 100 portal or knowledge requests for records{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 6
            detect_data:
              actor: '{{ with .detect.event }}{{ or .sys_created_by "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or .remote_ip "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table "" }}{{ end }}'
            metadata:
              id: servicenow-portal-scraping
              description: Guests of one network read 100 records through portals or knowledge bases; once in 24 hours.
              level: high
              tags: [attack.collection, attack.t1119, attack.t1213]
              references:
                - https://reco.ai/blog/city-forum-campaign-salesforce-servicenow
              falsepositives:
                - A search engine, on a knowledge base that is meant to be public.
              triage:
                - Run lc_adapter timeline --address with the address's /24, and see what was requested and by which client.
                - Ask the knowledge or portal owner whether those records are meant to be public.
                - If not, limit their readers, block the network, and search what was read for passwords and personal data.
            suppression:
              min_count: 100
              max_count: 100
              period: 24h
              is_global: false
              keys:
                - servicenow-portal-scraping
                - '{{ or .event._request.network .event.remote_ip }}'
        tests:
          match:
            - - {event: {sys_created_by: guest, url: '/api/now/sp/page?number=[redacted]'}, routing: {event_type: transactions}}
          non_match:
            - - {event: {sys_created_by: guest, url: '/api/now/sp/page?id=[redacted]&portal_sys_id=[redacted]'}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Guests of one network read 100 records through portals or knowledge bases; once in 24 hours. Unconfirmed: the paths that knowledge scrapers use.'
    servicenow-portal-scraping-spread:
      data:
        detect:
          event: transactions
          op: exists
          path: event/_usual/many
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}guests at {{ ._usual.many }} addresses read far more records than usual, the last at {{ or .remote_ip "" }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 6
            detect_data:
              actor: '{{ with .detect.event }}{{ or .sys_created_by "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or .remote_ip "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table "" }}{{ end }}'
            metadata:
              id: servicenow-portal-scraping-spread
              description: Guests at 20 addresses read 200 records in an hour, and five times their usual peak; once in 24 hours.
              level: high
              tags: [attack.collection, attack.t1213]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A public article that has become popular.
              triage:
                - Look at that hour's requests by guest. Many readers share one article, but a scraper walks through all of them.
                - Ask the knowledge or portal owner whether a mailing or an outage has drawn readers.
                - If not, run lc_adapter assess for what guests can read, and require a login for whatever need not be public.
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-portal-scraping-spread
        tests:
          match:
            - - {event: {_usual: {many: 20}}, routing: {event_type: transactions}}
          non_match:
            - - {event: {_usual: {}}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: Guests at 20 addresses read 200 records in an hour, and five times their usual peak; once in 24 hours.
    servicenow-names-tried-at-password-reset:
      data:
        detect:
          event: transactions
          op: and
          rules:
            - {op: is, path: event/sys_created_by, value: guest}
            - {op: contains, path: event/url, value: pwd_reset.do}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}guest at {{ or .remote_ip "" }} made 200 requests to the password reset page (CVE-2021-45901){{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 5
            detect_data:
              actor: '{{ with .detect.event }}{{ or .sys_created_by "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or .remote_ip "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table "" }}{{ end }}'
            metadata:
              id: servicenow-names-tried-at-password-reset
              description: A guest at one address requests the password reset page 200 times; once in 24 hours.
              level: high
              tags: [attack.reconnaissance, attack.t1589]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A large office on the day that passwords expire.
              triage:
                - Run lc_adapter timeline --address ADDRESS, and see whether logins or failed logins follow the requests.
                - Ask the network team whether the address is an office or a proxy of yours.
                - If not, block it, have CAPTCHA turned on for password resets, and watch for guessing against the names it found.
            suppression:
              min_count: 200
              max_count: 200
              period: 24h
              is_global: false
              keys:
                - servicenow-names-tried-at-password-reset
                - '{{ .event.remote_ip }}'
        tests:
          match:
            - - {event: {sys_created_by: guest, url: /$pwd_reset.do}, routing: {event_type: transactions}}
          non_match:
            - - {event: {sys_created_by: dana, url: /$pwd_reset.do}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: A guest at one address requests the password reset page 200 times; once in 24 hours.
    servicenow-portal-search-scripted:
      data:
        detect:
          event: transactions
          op: and
          rules:
            - {op: is, path: event/sys_created_by, value: guest}
            - {op: matches, path: event/url, re: '^/api/now/(v[0-9]+/)?sp/search', case sensitive: false}
            - {op: exists, path: event/user_agent}
            - {op: starts with, path: event/user_agent, value: Mozilla/, not: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}guest at {{ or .remote_ip "" }} searched the portal with {{ .user_agent }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 6
            detect_data:
              actor: '{{ with .detect.event }}{{ or .sys_created_by "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or .remote_ip "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table "" }}{{ end }}'
            metadata:
              id: servicenow-portal-search-scripted
              description: A guest that is not a browser calls portal search.
              level: high
              tags: [attack.collection, attack.t1119, attack.t1213]
              references:
                - https://reco.ai/blog/city-forum-campaign-salesforce-servicenow
              falsepositives:
                - An availability monitor.
              triage:
                - Run lc_adapter timeline --address ADDRESS. A monitor's answers are all of one size, and a scraper's vary.
                - Ask the portal's owner whether the client is theirs, and which search sources guests may use.
                - If it is a stranger's, block the address, and require a login for each source that holds anything private.
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-probe
                - '{{ .event.sys_created_by }}'
                - '{{ .event.remote_ip }}'
        tests:
          match:
            - - {event: {sys_created_by: guest, url: /api/now/v1/sp/Search, user_agent: bot (like Mozilla/5.0)}, routing: {event_type: transactions}}
          non_match:
            - - {event: {sys_created_by: guest, url: /api/now/sp/search, user_agent: Mozilla/5.0 (Windows NT 10.0; Win64; x64) Chrome/141.0.0.0}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: A guest that is not a browser calls portal search.
    servicenow-portal-search-bulk:
      data:
        detect:
          event: transactions
          op: and
          rules:
            - {op: is, path: event/sys_created_by, value: guest}
            - {op: matches, path: event/url, re: '^/api/now/(v[0-9]+/)?sp/search', case sensitive: false}
            - {op: matches, path: event/output_length, re: '^[0-9]{6,}$', case sensitive: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}guest at {{ or .remote_ip "" }} took 10 large results from portal search{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 6
            detect_data:
              actor: '{{ with .detect.event }}{{ or .sys_created_by "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or .remote_ip "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table "" }}{{ end }}'
            metadata:
              id: servicenow-portal-search-bulk
              description: A guest address gets 10 search results of 100 kB or more in 10 minutes.
              level: high
              tags: [attack.collection, attack.t1119, attack.t1213]
              references:
                - https://reco.ai/blog/city-forum-campaign-salesforce-servicenow
              falsepositives:
                - A public portal with long articles.
              triage:
                - Run lc_adapter timeline --address ADDRESS for how long it has searched, and how much it has taken.
                - Search the portal yourself without signing in, and ask its owner whether all that you find is meant to be public.
                - If not, require a login for those search sources, block the address, and treat what they hold as disclosed.
            suppression:
              min_count: 10
              max_count: 10
              period: 10m
              is_global: false
              keys:
                - servicenow-portal-search-bulk
                - '{{ .event.remote_ip }}'
        tests:
          match:
            - - {event: {output_length: "100000", sys_created_by: guest, url: /api/now/sp/search}, routing: {event_type: transactions}}
          non_match:
            - - {event: {output_length: "99999", sys_created_by: guest, url: /api/now/sp/search}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'A guest address gets 10 search results of 100 kB or more in 10 minutes. Unconfirmed: what size is usual.'
    servicenow-known-attacker-address:
      data:
        detect:
          event: transactions
          op: or
          rules:
            - {op: is, path: event/remote_ip, value: 51.159.98.241}
            - {op: is, path: event/remote_ip, value: 158.220.87.79}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or .sys_created_by "someone" }} at {{ or .remote_ip "" }}, an address from a published campaign, made a request{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 6
            detect_data:
              actor: '{{ with .detect.event }}{{ or .sys_created_by "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or .remote_ip "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table "" }}{{ end }}'
            metadata:
              id: servicenow-known-attacker-address
              description: A request comes from an address named in a published campaign; once in 24 hours for each account and address.
              level: high
              tags: [attack.reconnaissance, attack.t1595]
              references:
                - https://lemma.frame00.com/critical/briefs/046-servicenow-unauthenticated-api
                - https://reco.ai/blog/city-forum-campaign-salesforce-servicenow
              falsepositives:
                - The address has a new owner.
              triage:
                - Run lc_adapter timeline --address ADDRESS, and compare its requests with the campaigns in this rule's references.
                - If the actor is not guest, ask the user whether the address is theirs, and lock the account until they answer.
                - Block the address. If it got large answers or changed anything, run lc_adapter assess for what is open.
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-probe
                - '{{ .event.sys_created_by }}'
                - '{{ .event.remote_ip }}'
        tests:
          match:
            - - {event: {remote_ip: 158.220.87.79}, routing: {event_type: transactions}}
          non_match:
            - - {event: {remote_ip: 158.220.87.80}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: A request comes from an address named in a published campaign; once in 24 hours for each account and address.
    servicenow-jelly-injection:
      data:
        detect:
          event: transactions
          op: or
          rules:
            - {op: exists, path: event/_request/jelly_in}
            - op: and
              rules:
                - {op: contains, path: event/url, value: jvar_page_title}
                - {op: matches, path: event/url, re: 'jvar_page_title=[^&]*(<|%(25)*3C|(\$|%24)(\{|%7B))', case sensitive: false}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or .sys_created_by "someone" }} at {{ or .remote_ip "" }} tried Jelly injection (CVE-2024-4879){{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 8
            detect_data:
              actor: '{{ with .detect.event }}{{ or .sys_created_by "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or .remote_ip "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table "" }}{{ end }}'
            metadata:
              id: servicenow-jelly-injection
              description: A parameter holds Jelly markup, or jvar_page_title any markup.
              level: critical
              tags: [attack.initial_access, attack.t1190]
              references:
                - https://www.cve.org/CVERecord?id=CVE-2024-4879
              falsepositives:
                - 'Scanners try this on patched instances too: the request does not show success.'
              triage:
                - Run lc_adapter timeline --address ADDRESS. A scanner tries once or twice, and goes on only if it has worked.
                - Ask the platform's owner whether the instance has the patch for CVE-2024-4879.
                - If it lacks it, treat the instance as breached, call ServiceNow's support, and run lc_adapter assess.
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-probe
                - '{{ .event.sys_created_by }}'
                - '{{ .event.remote_ip }}'
        tests:
          match:
            - - {event: {url: '/login.do?jvar_page_title=<style>'}, routing: {event_type: transactions}}
          non_match:
            - - {event: {url: '/login.do?jvar_page_title=Costs+in+$&note=[redacted]'}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: A parameter holds Jelly markup, or jvar_page_title any markup.
    servicenow-sandbox-escape:
      data:
        detect:
          event: transactions
          op: or
          rules:
            - {op: exists, path: event/_request/script_in}
            - op: and
              rules:
                - {op: contains, path: event/url, value: sysparm_assessable_type}
                - {op: matches, path: event/url, re: 'sysparm_assessable_type=[^&]*(:|%(25)*3A)', case sensitive: false}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or .sys_created_by "someone" }} at {{ or .remote_ip "" }} tried to escape the script sandbox{{ if ._request.script_in }} through {{ ._request.script_in }}{{ end }} (as in CVE-2026-6875){{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 9
            detect_data:
              actor: '{{ with .detect.event }}{{ or .sys_created_by "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or .remote_ip "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table "" }}{{ end }}'
            metadata:
              id: servicenow-sandbox-escape
              description: A parameter that takes no script begins with javascript:, or sysparm_assessable_type has any prefix.
              level: critical
              tags: [attack.initial_access, attack.t1190]
              references:
                - https://slcyber.io/research/smashing-the-servicenow-sandbox-pre-authentication-rce
              falsepositives:
                - 'Scanners try this on patched instances too: the request does not show success.'
              triage:
                - Run lc_adapter timeline --address ADDRESS, and look for new accounts, grants and scripts in the minutes after.
                - Ask the platform's owner whether the instance has the patch for CVE-2026-6875.
                - If it lacks it, or anything was changed, call ServiceNow's support, block the address, and run lc_adapter assess.
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-probe
                - '{{ .event.sys_created_by }}'
                - '{{ .event.remote_ip }}'
        tests:
          match:
            - - {event: {url: '/assessment_thanks.do?sysparm_assessable_type=js:1'}, routing: {event_type: transactions}}
          non_match:
            - - {event: {url: '/incident.do?sysparm_goto_url=[redacted]&sysparm_referring_url=[redacted]'}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: A parameter that takes no script begins with javascript:, or sysparm_assessable_type has any prefix.
    servicenow-sessions-read:
      data:
        detect:
          event: transactions
          op: is
          path: event/_request/reads_sessions
          value: true
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or .sys_created_by "someone" }} at {{ or .remote_ip "" }} asked a chart for sessions or tokens (CVE-2022-43684){{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 8
            detect_data:
              actor: '{{ with .detect.event }}{{ or .sys_created_by "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or .remote_ip "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table "" }}{{ end }}'
            metadata:
              id: servicenow-sessions-read
              description: A request to a processor names the tables of sessions or tokens.
              level: critical
              tags: [attack.credential_access, attack.t1539]
              references:
                - https://x64.sh/posts/ServiceNow-Insecure-access-control-to-admin
              falsepositives:
                - An administrator who charts sessions.
              triage:
                - Ask the user whether they were building a report on sessions. One who is no administrator has no reason to.
                - Look for sessions of administrators that have moved to this address since, with lc_adapter timeline --address.
                - If it was no report, lock the account, end all sessions, and ask whether the instance has the patch for this CVE.
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-probe
                - '{{ .event.sys_created_by }}'
                - '{{ .event.remote_ip }}'
        tests:
          match:
            - - {event: {_request: {reads_sessions: true}}, routing: {event_type: transactions}}
          non_match:
            - - {event: {}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: A request to a processor names the tables of sessions or tokens.
    servicenow-guest-related-list-edit:
      data:
        detect:
          event: transactions
          op: and
          rules:
            - {op: is, path: event/sys_created_by, value: guest}
            - {op: matches, path: event/url, re: '^/api/now/(v[0-9]+/)?related_list_edit/', case sensitive: false}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}guest at {{ or .remote_ip "" }} called related_list_edit without signing in (KB3067321){{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 8
            detect_data:
              actor: '{{ with .detect.event }}{{ or .sys_created_by "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or .remote_ip "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table "" }}{{ end }}'
            metadata:
              id: servicenow-guest-related-list-edit
              description: A guest calls /api/now/related_list_edit/.
              level: critical
              tags: [attack.initial_access, attack.t1190]
              references:
                - https://lemma.frame00.com/critical/briefs/046-servicenow-unauthenticated-api
              falsepositives:
                - A user whose session has just expired.
              triage:
                - Run lc_adapter timeline --address ADDRESS. If a user was working there just before, their session had expired.
                - Otherwise look for roles and other rows that guest has added, and ask the platform's owner about KB3067321.
                - If any were added, have them removed, call ServiceNow's support, and run lc_adapter assess.
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-probe
                - '{{ .event.sys_created_by }}'
                - '{{ .event.remote_ip }}'
        tests:
          match:
            - - {event: {sys_created_by: guest, url: /api/now/related_list_edit/create}, routing: {event_type: transactions}}
          non_match:
            - - {event: {sys_created_by: dana, url: /api/now/related_list_edit/create}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: A guest calls /api/now/related_list_edit/.
    servicenow-guest-virtual-agent-call:
      data:
        detect:
          event: transactions
          op: and
          rules:
            - {op: is, path: event/sys_created_by, value: guest}
            - {op: matches, path: event/url, re: '^/api/sn_va_as_service/(v[0-9]+/)?bot/integration', case sensitive: false}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}guest at {{ or .remote_ip "" }} called the Virtual Agent API (CVE-2025-12420){{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 6
            detect_data:
              actor: '{{ with .detect.event }}{{ or .sys_created_by "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or .remote_ip "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table "" }}{{ end }}'
            metadata:
              id: servicenow-guest-virtual-agent-call
              description: A guest calls the Virtual Agent API.
              level: high
              tags: [attack.initial_access, attack.t1190]
              references:
                - https://appomni.com/ao-labs/bodysnatcher-agentic-ai-security-vulnerability-in-servicenow
              falsepositives:
                - 'Your own chat bot, if it sends only a token: exclude its addresses.'
              triage:
                - Ask the Virtual Agent's owner whether the address is that of your chat bot.
                - Look in sn_aia_execution_plan for agents that ran just after the call, and for new accounts and grants.
                - If it is a stranger's, change the provider's token, undo what the agents did, and have the API's app upgraded.
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-probe
                - '{{ .event.sys_created_by }}'
                - '{{ .event.remote_ip }}'
        tests:
          match:
            - - {event: {sys_created_by: guest, url: /api/sn_va_as_service/bot/integration}, routing: {event_type: transactions}}
          non_match:
            - - {event: {sys_created_by: mid.eu, url: /api/sn_va_as_service/bot/integration}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'A guest calls the Virtual Agent API. Unconfirmed: that the call is logged as guest.'
    servicenow-count-inference:
      data:
        detect:
          event: transactions
          op: and
          rules:
            - {op: contains, path: event/url, value: sysparm_query=}
            - op: or
              rules:
                - {op: contains, path: event/url, value: STARTSWITH}
                - {op: contains, path: event/url, value: ENDSWITH}
                - op: and
                  rules:
                    - {op: contains, path: event/url, value: _list.do}
                    - {op: contains, path: event/url, value: sysparm_first_row, not: true}
                    - op: or
                      rules:
                        - {op: contains, path: event/url, value: '>'}
                        - {op: contains, path: event/url, value: <}
                        - {op: contains, path: event/url, value: '%3E'}
                        - {op: contains, path: event/url, value: '%3e'}
                        - {op: contains, path: event/url, value: '%3C'}
                        - {op: contains, path: event/url, value: '%3c'}
                        - {op: contains, path: event/url, value: BETWEEN}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or .sys_created_by "someone" }} at {{ or .remote_ip "" }} ran 50 range filters{{ if .table }} on {{ .table }}{{ end }} in 5 minutes (CVE-2025-3648){{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 6
            detect_data:
              actor: '{{ with .detect.event }}{{ or .sys_created_by "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or .remote_ip "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table "" }}{{ end }}'
            metadata:
              id: servicenow-count-inference
              description: One user runs 50 prefix, suffix or range filters on one table in 5 minutes, as when inferring values from row counts.
              level: high
              tags: [attack.collection, attack.t1213]
              references:
                - https://www.cve.org/CVERecord?id=CVE-2025-3648
              falsepositives:
                - An integration that looks records up by prefix.
              triage:
                - Read sysparm_query in the account's requests. It keeps the columns, so see whether one secret column recurs.
                - Ask the user, or the integration's owner, what the lookups are for.
                - If they have no reason, lock the account, treat that column as disclosed, and give it a query_range ACL.
            suppression:
              min_count: 50
              max_count: 50
              period: 5m
              is_global: false
              keys:
                - servicenow-count-inference
                - '{{ .event.sys_created_by }}'
                - '{{ .event.table }}'
        tests:
          match:
            - - {event: {url: '/sys_user_list.do?sysparm_query=u_pin<[redacted]'}, routing: {event_type: transactions}}
          non_match:
            - - {event: {url: '/sys_user_list.do?sysparm_query=u_pin>[redacted]&sysparm_first_row=[redacted]'}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'One user runs 50 prefix, suffix or range filters on one table in 5 minutes, as when inferring values from row counts. Unconfirmed: the trace; where table is empty, all tables count together.'
    servicenow-count-inference-slow:
      data:
        detect:
          event: transactions
          op: and
          rules:
            - {op: contains, path: event/url, value: _list.do}
            - {op: contains, path: event/url, value: STARTSWITH}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or .sys_created_by "someone" }} at {{ or .remote_ip "" }} ran 300 range filters{{ if .table }} on {{ .table }}{{ end }} in 4 hours (CVE-2025-3648){{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 5
            detect_data:
              actor: '{{ with .detect.event }}{{ or .sys_created_by "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or .remote_ip "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table "" }}{{ end }}'
            metadata:
              id: servicenow-count-inference-slow
              description: One user filters one table's list by prefix 300 times in 4 hours.
              level: high
              tags: [attack.collection, attack.t1213]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Someone who looks records up all day.
              triage:
                - Run lc_adapter timeline --user NAME. A person's filters come unevenly and between other work, unlike a script's.
                - See which column sysparm_query names, and ask the user's manager whether the job needs such lookups.
                - If not, lock the account, treat that column as disclosed, and give it a query_range ACL.
            suppression:
              min_count: 300
              max_count: 300
              period: 4h
              is_global: false
              keys:
                - servicenow-count-inference-slow
                - '{{ .event.sys_created_by }}'
                - '{{ .event.table }}'
        tests:
          match:
            - - {event: {url: '/sys_user_list.do?sysparm_query=u_pinSTARTSWITH[redacted]'}, routing: {event_type: transactions}}
          non_match:
            - - {event: {url: '/api/now/table/sys_user?sysparm_query=u_pinSTARTSWITH[redacted]'}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: One user filters one table's list by prefix 300 times in 4 hours.
    servicenow-count-inference-contains:
      data:
        detect:
          event: transactions
          op: and
          rules:
            - {op: contains, path: event/url, value: sysparm_query=}
            - op: or
              rules:
                - {op: contains, path: event/url, value: LIKE}
                - {op: contains, path: event/url, value: CONTAINS}
            - {op: contains, path: event/url, value: _list.do}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or .sys_created_by "someone" }} at {{ or .remote_ip "" }} ran 120 text filters{{ if .table }} on {{ .table }}{{ end }} in 5 minutes (CVE-2025-3648){{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 5
            detect_data:
              actor: '{{ with .detect.event }}{{ or .sys_created_by "" }}{{ end }}'
              address: '{{ with .detect.event }}{{ or .remote_ip "" }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .table "" }}{{ end }}'
            metadata:
              id: servicenow-count-inference-contains
              description: One user runs 120 "contains" filters on one table's list in 5 minutes. People use those more than ranges.
              level: high
              tags: [attack.collection, attack.t1213]
              references:
                - https://www.cve.org/CVERecord?id=CVE-2025-3648
              falsepositives:
                - A browser test suite.
              triage:
                - Run lc_adapter timeline --user NAME for the client, and see which column sysparm_query names.
                - Ask the user, or whoever runs browser tests, whether this was a test.
                - If not, lock the account, treat that column as disclosed, and give it a query_range ACL.
            suppression:
              min_count: 120
              max_count: 120
              period: 5m
              is_global: false
              keys:
                - servicenow-count-inference-contains
                - '{{ .event.sys_created_by }}'
                - '{{ .event.table }}'
        tests:
          match:
            - - {event: {url: '/sys_user_list.do?sysparm_query=u_pinLIKE[redacted]'}, routing: {event_type: transactions}}
          non_match:
            - - {event: {url: '/api/now/table/sys_user?sysparm_query=u_pinLIKE[redacted]'}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'One user runs 120 "contains" filters on one table''s list in 5 minutes. People use those more than ranges. Unconfirmed: the trace.'
    servicenow-privileged-role-granted:
      data:
        detect:
          events: [role_grants, timed_role_grants, group_members, role_audit, group_roles, groups, nested_roles, deletions]
          op: or
          rules:
            - op: and
              rules:
                - op: or
                  rules:
                    - {op: is, path: routing/event_type, value: role_grants}
                    - {op: is, path: routing/event_type, value: timed_role_grants}
                    - {op: is, path: routing/event_type, value: group_members}
                    - {op: is, path: routing/event_type, value: group_roles}
                    - {op: is, path: routing/event_type, value: groups}
                    - {op: is, path: routing/event_type, value: nested_roles}
                - {op: is, path: event/_access/gives, value: admin}
                - {op: exists, path: event/_access/routine, not: true}
                - op: or
                  rules:
                    - {op: exists, path: event/_change/cause/kind, not: true}
                    - {op: is, path: event/_change/cause/kind, value: pending, not: true}
            - op: and
              rules:
                - {op: is, path: routing/event_type, value: role_audit}
                - {op: is, path: event/_access/gives, value: admin}
                - {op: exists, path: event/_access/routine, not: true}
            - op: and
              rules:
                - {op: is, path: routing/event_type, value: deletions}
                - op: or
                  rules:
                    - {op: is, path: event/_access/gives, value: admin}
                    - {op: is, path: event/_access/gives, value: unknown}
                - {op: exists, path: event/_access/routine, not: true}
                - op: or
                  rules:
                    - {op: exists, path: event/_change/cause/kind, not: true}
                    - {op: is, path: event/_change/cause/kind, value: pending, not: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ if eq (print $.routing.event_type) "role_grants" }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "someone" }} granted {{ or ._context.role (index . "role.name") .role "" }} to {{ or ._context.target (index . "user.user_name") .user "" }}{{ with ._access }}{{ if ne (print .path) (print "role " .role) }} ({{ .path }}){{ end }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "timed_role_grants" }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} granted {{ or ._context.role (index . "role.name") .role "" }} to {{ or ._context.target (index . "user.user_name") .user "" }}{{ with ._access }}{{ if ne (print .path) (print "role " .role) }} ({{ .path }}){{ end }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "group_members" }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "someone" }} added {{ or ._context.target (index . "user.user_name") .user "" }} to the group {{ or ._context.group (index . "group.name") .group "" }}, which gives {{ ._access.role }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "role_audit" }}{{ or ._context.actor .sys_created_by .changed_by "someone" }} granted {{ or ._context.role (index . "role.name") .role "" }} to {{ or ._context.target (index . "user.user_name") .user "" }}, says the role audit{{ else if eq (print $.routing.event_type) "group_roles" }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "someone" }} granted {{ or ._context.role (index . "role.name") .role ._access.role }} to the group {{ or ._context.group (index . "group.name") .group "" }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "groups" }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} granted {{ ._access.role }} to the group {{ or .name "" }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "nested_roles" }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "someone" }} put {{ or ._context.role (index . "contains.name") .contains "" }} inside the role {{ or ._context.target (index . "role.name") .role "" }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else }}{{ or ._context.actor .sys_created_by "someone" }} removed a grant of {{ ._access.role }} to {{ or ._access.holder_name "someone" }} that had lasted only minutes{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 8
            detect_data:
              actor: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "role_grants" "group_members" "group_roles" "nested_roles" }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "" }}{{ else if eq (print $.routing.event_type) "timed_role_grants" "groups" }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "" }}{{ else if eq (print $.routing.event_type) "role_audit" }}{{ or ._context.actor .sys_created_by .changed_by "" }}{{ else }}{{ or ._context.actor .sys_created_by "" }}{{ end }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "role_grants" "timed_role_grants" "group_members" "role_audit" }}{{ or ._context.target (index . "user.user_name") .user .table "" }}{{ else if eq (print $.routing.event_type) "group_roles" }}{{ or ._context.target (index . "group.name") .group .table "" }}{{ else if eq (print $.routing.event_type) "groups" }}{{ or .name .table "" }}{{ else if eq (print $.routing.event_type) "nested_roles" }}{{ or ._context.target (index . "role.name") .role .table "" }}{{ else }}{{ or ._access.holder_name .display_value .table "" }}{{ end }}{{ end }}'
            metadata:
              id: servicenow-privileged-role-granted
              description: A user, a group or a role comes to have admin or security_admin, at any depth, and that is not routine. The role audit and the log of deletions show a grant that lasted only minutes. It is one alert in an hour for each.
              level: critical
              tags: [attack.privilege_escalation, attack.t1098.003, attack.t1098.007]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
                - https://appomni.com/ao-labs/bodysnatcher-agentic-ai-security-vulnerability-in-servicenow
              falsepositives:
                - A new administrator.
              triage:
                - Ask the actor, by another channel, whether they made the grant, and for which request.
                - Run lc_adapter timeline for both accounts. If nobody vouches for the grant, take it back and lock both.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - servicenow-new-admin
                - '{{ .event._access.holder }}'
        tests:
          match:
            - - {event: {_access: {gives: admin}}, routing: {event_type: deletions}}
            - - {event: {_access: {gives: admin}}, routing: {event_type: group_members}}
            - - {event: {_access: {gives: admin}}, routing: {event_type: group_roles}}
            - - {event: {_access: {gives: admin}, _change: {}}, routing: {event_type: groups}}
            - - {event: {_access: {gives: admin}}, routing: {event_type: nested_roles}}
            - - {event: {_access: {gives: admin}}, routing: {event_type: role_audit}}
            - - {event: {_access: {gives: admin}}, routing: {event_type: role_grants}}
            - - {event: {_access: {gives: admin}, _change: {}}, routing: {event_type: timed_role_grants}}
          non_match:
            - - {event: {}, routing: {event_type: deletions}}
            - - {event: {_change: {}}, routing: {event_type: group_members}}
            - - {event: {_access: {gives: path}, _change: {}}, routing: {event_type: group_roles}}
            - - {event: {_access: {}, _change: {}}, routing: {event_type: groups}}
            - - {event: {_access: {gives: path}, _change: {}}, routing: {event_type: nested_roles}}
            - - {event: {_access: {gives: admin, routine: true}}, routing: {event_type: role_audit}}
            - - {event: {_access: {gives: path}, _change: {}}, routing: {event_type: role_grants}}
            - - {event: {_access: {}, _change: {}}, routing: {event_type: timed_role_grants}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'A user, a group or a role comes to have admin or security_admin, at any depth, and that is not routine. The role audit and the log of deletions show a grant that lasted only minutes. It is one alert in an hour for each. Unconfirmed: that the account can see grants of security_admin, and the stored value of the role audit''s operation.'
    servicenow-role-revoked:
      data:
        detect:
          events: [role_grants, timed_role_grants, sys_audit]
          op: or
          rules:
            - op: and
              rules:
                - op: or
                  rules:
                    - {op: is, path: routing/event_type, value: role_grants}
                    - {op: is, path: routing/event_type, value: timed_role_grants}
                - {op: is, path: event/_access/reach, value: admin}
                - {op: is, path: event/_change/kind, value: removed}
                - op: or
                  rules:
                    - {op: exists, path: event/_change/cause/kind, not: true}
                    - {op: is, path: event/_change/cause/kind, value: pending, not: true}
            - op: and
              rules:
                - {op: is, path: routing/event_type, value: sys_audit}
                - {op: is, path: event/tablename, value: sys_user_has_role}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ if eq (print $.routing.event_type) "role_grants" "timed_role_grants" }}{{ or ._context.role (index . "role.name") .role "" }} was taken from {{ or ._context.target (index . "user.user_name") .user "" }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else }}{{ or ._context.actor .sys_created_by .user "someone" }} changed or revoked the role grant {{ or .documentkey "of a user" }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 2
            detect_data:
              actor: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "role_grants" }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "" }}{{ else if eq (print $.routing.event_type) "timed_role_grants" }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "" }}{{ else }}{{ or ._context.actor .sys_created_by .user "" }}{{ end }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "role_grants" "timed_role_grants" }}{{ or ._context.target (index . "user.user_name") .user .table "" }}{{ else }}{{ or ._reset.account ._context.target .table "" }}{{ end }}{{ end }}'
            metadata:
              id: servicenow-role-revoked
              description: A user loses a role that gives admin, or the audit shows that any grant has changed or gone.
              level: low
              tags: [attack.persistence, attack.t1098]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Any ordinary revocation.
              triage:
                - Run lc_adapter timeline --record with the grant's id to see whose role it was, and what else the actor did.
                - If no leaver or change of job explains it, ask the actor. Intruders revoke their own grants to tidy up.
        tests:
          match:
            - - {event: {_access: {reach: admin}, _change: {kind: removed}}, routing: {event_type: role_grants}}
            - - {event: {tablename: sys_user_has_role}, routing: {event_type: sys_audit}}
            - - {event: {_access: {reach: admin}, _change: {kind: removed}}, routing: {event_type: timed_role_grants}}
          non_match:
            - - {event: {_access: {reach: equivalent}, _change: {kind: removed}}, routing: {event_type: role_grants}}
            - - {event: {tablename: sys_user}, routing: {event_type: sys_audit}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'A user loses a role that gives admin, or the audit shows that any grant has changed or gone. Unconfirmed: that a revocation is audited as a row of this table.'
    servicenow-script-role-granted:
      data:
        detect:
          events: [role_grants, timed_role_grants, role_audit, group_members, group_roles, groups, deletions, nested_roles]
          op: or
          rules:
            - op: and
              rules:
                - op: or
                  rules:
                    - {op: is, path: routing/event_type, value: role_grants}
                    - {op: is, path: routing/event_type, value: timed_role_grants}
                    - {op: is, path: routing/event_type, value: role_audit}
                    - {op: is, path: routing/event_type, value: group_members}
                    - {op: is, path: routing/event_type, value: group_roles}
                    - {op: is, path: routing/event_type, value: groups}
                    - {op: is, path: routing/event_type, value: deletions}
                - {op: is, path: event/_access/gives, value: path}
                - {op: exists, path: event/_access/routine, not: true}
                - op: or
                  rules:
                    - {op: exists, path: event/user.user_name, not: true}
                    - {op: is, path: event/user.user_name, value: licensing.role.testing, not: true}
                    - {op: exists, path: event/sys_created_by, not: true}
                    - {op: is, path: event/sys_created_by, value: system, not: true}
                - op: or
                  rules:
                    - {op: exists, path: event/_change/cause/kind, not: true}
                    - {op: is, path: event/_change/cause/kind, value: pending, not: true}
            - op: and
              rules:
                - {op: is, path: routing/event_type, value: nested_roles}
                - {op: is, path: event/_access/gives, value: path}
                - {op: exists, path: event/_access/routine, not: true}
                - op: or
                  rules:
                    - {op: exists, path: event/_change/cause/kind, not: true}
                    - {op: is, path: event/_change/cause/kind, value: pending, not: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ if eq (print $.routing.event_type) "role_grants" "group_members" }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "someone" }} granted {{ ._access.role }}, which can lead to admin, to {{ or ._context.target (index . "user.user_name") .user "someone" }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "timed_role_grants" }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} granted {{ ._access.role }}, which can lead to admin, to {{ or ._context.target (index . "user.user_name") .user "someone" }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "role_audit" }}{{ or ._context.actor .sys_created_by .changed_by "someone" }} granted {{ ._access.role }}, which can lead to admin, to {{ or ._context.target (index . "user.user_name") .user "someone" }}{{ else if eq (print $.routing.event_type) "group_roles" }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "someone" }} granted {{ ._access.role }}, which can lead to admin, to {{ or ._context.target (index . "group.name") .group "someone" }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "groups" }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} granted {{ ._access.role }}, which can lead to admin, to {{ or .name "someone" }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "deletions" }}{{ or ._context.actor .sys_created_by "someone" }} granted {{ ._access.role }}, which can lead to admin, to {{ or ._access.holder_name .display_value "someone" }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "someone" }} put {{ or ._context.role (index . "contains.name") .contains "" }}, which can lead to admin, inside the role {{ or ._context.target (index . "role.name") .role "" }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 6
            detect_data:
              actor: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "role_grants" "group_members" "group_roles" "nested_roles" }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "" }}{{ else if eq (print $.routing.event_type) "timed_role_grants" "groups" }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "" }}{{ else if eq (print $.routing.event_type) "role_audit" }}{{ or ._context.actor .sys_created_by .changed_by "" }}{{ else }}{{ or ._context.actor .sys_created_by "" }}{{ end }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "role_grants" "timed_role_grants" "role_audit" "group_members" }}{{ or ._context.target (index . "user.user_name") .user .table "" }}{{ else if eq (print $.routing.event_type) "group_roles" }}{{ or ._context.target (index . "group.name") .group .table "" }}{{ else if eq (print $.routing.event_type) "groups" }}{{ or .name .table "" }}{{ else if eq (print $.routing.event_type) "deletions" }}{{ or ._access.holder_name .display_value .table "" }}{{ else }}{{ or ._context.target (index . "role.name") .role .table "" }}{{ end }}{{ end }}'
            metadata:
              id: servicenow-script-role-granted
              description: A user, group or role gets a path to admin, as docs/assess.md defines one; once an hour for each.
              level: high
              tags: [attack.privilege_escalation, attack.t1098.003]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A new developer or catalog owner.
              triage:
                - Read _access.path in the event for how the role is reached, and ask the actor which request the grant was for.
                - Run lc_adapter timeline --user for the holder, and look for scripts, imports or impersonations since the grant.
                - If nobody vouches for it, take the role back, and review all that the holder has saved since.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - servicenow-script-role-granted
                - '{{ .event._access.holder }}'
        tests:
          match:
            - - {event: {_access: {gives: path}, sys_created_by: dana}, routing: {event_type: deletions}}
            - - {event: {_access: {gives: path}, _change: {}, sys_created_by: dana, user.user_name: mid.eu}, routing: {event_type: group_members}}
            - - {event: {_access: {gives: path}, _change: {}, sys_created_by: dana}, routing: {event_type: group_roles}}
            - - {event: {_access: {gives: path}, _change: {}, sys_created_by: dana}, routing: {event_type: groups}}
            - - {event: {_access: {gives: path}, sys_created_by: dana}, routing: {event_type: nested_roles}}
            - - {event: {_access: {gives: path}, sys_created_by: dana, user.user_name: leaver}, routing: {event_type: role_audit}}
            - - {event: {_access: {gives: path}, sys_created_by: dana, user.user_name: temp}, routing: {event_type: role_grants}}
            - - {event: {_access: {gives: path}, _change: {}, sys_created_by: dana, user.user_name: temp}, routing: {event_type: timed_role_grants}}
          non_match:
            - - {event: {sys_created_by: dana}, routing: {event_type: deletions}}
            - - {event: {_access: {gives: admin}, _change: {}, sys_created_by: dana}, routing: {event_type: nested_roles}}
            - - {event: {_access: {}, sys_created_by: dana, user.user_name: temp}, routing: {event_type: role_audit}}
            - - {event: {_access: {gives: path}, _change: {}, sys_created_by: system, user.user_name: licensing.role.testing}, routing: {event_type: role_grants}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'A user, group or role gets a path to admin, as docs/assess.md defines one; once an hour for each. Unconfirmed: that the list is whole: at least 24 such roles exist, and few are published.'
    servicenow-role-granted-by-guest:
      data:
        detect:
          events: [group_roles, nested_roles, role_grants, timed_role_grants, group_members]
          op: and
          rules:
            - {op: is, path: event/sys_created_by, value: guest}
            - op: or
              rules:
                - {op: exists, path: event/_change, not: true}
                - {op: is, path: event/_change/kind, value: added}
            - op: or
              rules:
                - {op: exists, path: event/role.name, not: true}
                - op: and
                  rules:
                    - {op: is, path: event/role.name, value: snc_internal, not: true}
                    - {op: is, path: event/role.name, value: snc_external, not: true}
            - op: or
              rules:
                - {op: exists, path: event/_change/cause/kind, not: true}
                - {op: is, path: event/_change/cause/kind, value: pending, not: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ if eq (print $.routing.event_type) "group_roles" }}guest gave {{ or ._context.role (index . "role.name") .role ._context.group (index . "group.name") .group "" }} to {{ or ._context.target (index . "group.name") .group "" }} without signing in{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "nested_roles" }}guest gave {{ or ._context.role (index . "contains.name") .contains "" }} to {{ or ._context.target (index . "role.name") .role "" }} without signing in{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "role_grants" "timed_role_grants" }}guest gave {{ or ._context.role (index . "role.name") .role "" }} to {{ or ._context.target (index . "user.user_name") .user "" }} without signing in{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else }}guest gave {{ or ._context.group (index . "group.name") .group "" }} to {{ or ._context.target (index . "user.user_name") .user "" }} without signing in{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 9
            detect_data:
              actor: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "group_roles" "nested_roles" "role_grants" "group_members" }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "" }}{{ else }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "" }}{{ end }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "group_roles" }}{{ or ._context.target (index . "group.name") .group .table "" }}{{ else if eq (print $.routing.event_type) "nested_roles" }}{{ or ._context.target (index . "role.name") .role .table "" }}{{ else }}{{ or ._context.target (index . "user.user_name") .user .table "" }}{{ end }}{{ end }}'
            metadata:
              id: servicenow-role-granted-by-guest
              description: A caller who has not signed in gives anyone a group, or any role but the one that every employee has.
              level: critical
              tags: [attack.privilege_escalation, attack.t1190, attack.t1098.003]
              references:
                - https://lemma.frame00.com/critical/briefs/046-servicenow-unauthenticated-api
              falsepositives:
                - A login script that provisions groups.
              triage:
                - Look for guest's requests at that time, above all to related_list_edit, and note their addresses.
                - Ask the platform team whether a login script gives roles to groups. If none does, the instance has been exploited.
                - Remove the row, check who has gained the role by it, and open an urgent case with ServiceNow about the patch.
        tests:
          match:
            - - {event: {_change: {kind: added}, sys_created_by: guest}, routing: {event_type: group_members}}
            - - {event: {role.name: itil, sys_created_by: guest}, routing: {event_type: group_roles}}
            - - {event: {_change: {kind: added}, role.name: u_viewer, sys_created_by: guest}, routing: {event_type: nested_roles}}
            - - {event: {_change: {kind: added}, role.name: itil, sys_created_by: guest}, routing: {event_type: role_grants}}
          non_match:
            - - {event: {_change: {kind: changed}, role.name: knowledge, sys_created_by: guest}, routing: {event_type: group_roles}}
            - - {event: {_change: {kind: added}, role.name: snc_internal, sys_created_by: guest}, routing: {event_type: role_grants}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'A caller who has not signed in gives anyone a group, or any role but the one that every employee has. Unconfirmed: that the row is credited to guest.'
    servicenow-role-elevated:
      data:
        detect:
          event: privilege_events
          op: and
          rules:
            - {op: is, path: event/name, value: security.elevated_role.enabled}
            - {op: exists, path: event/_usual/routine, not: true}
            - {op: matches, path: event/parm2, re: \b(security_admin|b2d8f7130a0a0baa5bf52498ecaadeb4)\b, case sensitive: false}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or ._context.actor .parm1 "someone" }} elevated to security_admin{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 5
            detect_data:
              actor: '{{ with .detect.event }}{{ or ._context.actor .parm1 "" }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or ._context.target (and (eq (print .name) "impersonation.start" "impersonation.end") .parm2) .table "" }}{{ end }}'
            metadata:
              id: servicenow-role-elevated
              description: A session is elevated to security_admin, and that is not routine for the account.
              level: high
              tags: [attack.privilege_escalation, attack.t1548]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - An administrator who edits ACLs.
              triage:
                - Ask the administrator, by another channel, whether they elevated, and for which change.
                - Run lc_adapter timeline --user NAME, and read the changes to ACLs, roles and properties that follow the elevation.
                - If it was not they, end the account's sessions, reset its password and MFA, and undo those changes.
        tests:
          match:
            - - {event: {name: security.elevated_role.enabled, parm2: security_admin}, routing: {event_type: privilege_events}}
          non_match:
            - - {event: {name: security.elevated_role.enabled, parm2: security_admin_lite}, routing: {event_type: privilege_events}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: A session is elevated to security_admin, and that is not routine for the account.
    servicenow-impersonation:
      data:
        detect:
          event: privilege_events
          op: and
          rules:
            - {op: is, path: event/name, value: impersonation.start}
            - {op: exists, path: event/_access/routine, not: true}
            - op: or
              rules:
                - {op: is, path: event/_access/reach, value: admin}
                - op: and
                  rules:
                    - {op: is, path: event/parm1, value: system, not: true}
                    - op: or
                      rules:
                        - {op: exists, path: event/_access, not: true}
                        - {op: is, path: event/_access/reach, value: likely}
                        - {op: is, path: event/_access/reach, value: equivalent}
                        - {op: is, path: event/_access/machine, value: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or ._context.actor .parm1 "someone" }} impersonated {{ or ._context.target (and (eq (print .name) "impersonation.start" "impersonation.end") .parm2) "" }}{{ if ._access.role }}, who has {{ ._access.role }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 6
            detect_data:
              actor: '{{ with .detect.event }}{{ or ._context.actor .parm1 "" }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or ._context.target (and (eq (print .name) "impersonation.start" "impersonation.end") .parm2) .table "" }}{{ end }}'
            metadata:
              id: servicenow-impersonation
              description: Someone impersonates an account that is nearer to admin than an agent is, is a machine's, or cannot be looked up, and that is not routine.
              level: high
              tags: [attack.privilege_escalation, attack.t1078]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - An administrator who tests as another.
              triage:
                - Ask the actor, by another channel, why they needed this account. _access.actor_reach says what they had before.
                - Run lc_adapter timeline --user for the actor. It shows what they did under the other name.
                - If nobody vouches for it, end the actor's sessions, lock the account, and undo what was done under either name.
        tests:
          match:
            - - {event: {name: impersonation.start, parm1: dana}, routing: {event_type: privilege_events}}
          non_match:
            - - {event: {_access: {machine: true, reach: none}, name: impersonation.start, parm1: system}, routing: {event_type: privilege_events}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: Someone impersonates an account that is nearer to admin than an agent is, is a machine's, or cannot be looked up, and that is not routine.
    servicenow-ordinary-impersonation:
      data:
        detect:
          event: privilege_events
          op: and
          rules:
            - {op: is, path: event/name, value: impersonation.start}
            - op: or
              rules:
                - {op: is, path: event/_access/reach, value: none}
                - {op: is, path: event/_access/reach, value: common}
                - {op: is, path: event/_access/routine, value: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or ._context.actor .parm1 "someone" }} impersonated {{ or ._context.target (and (eq (print .name) "impersonation.start" "impersonation.end") .parm2) "" }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 2
            detect_data:
              actor: '{{ with .detect.event }}{{ or ._context.actor .parm1 "" }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or ._context.target (and (eq (print .name) "impersonation.start" "impersonation.end") .parm2) .table "" }}{{ end }}'
            metadata:
              id: servicenow-ordinary-impersonation
              description: Someone impersonates any other account.
              level: low
              tags: [attack.privilege_escalation, attack.t1134]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A service desk at work.
              triage:
                - Check that the actor's job includes support or testing, and that a ticket names this user.
                - If it does not, run lc_adapter timeline --user for the actor to see what they read or approved under that name.
        tests:
          match:
            - - {event: {_access: {reach: none}, name: impersonation.start}, routing: {event_type: privilege_events}}
          non_match:
            - - {event: {_access: {reach: pending}, name: impersonation.start}, routing: {event_type: privilege_events}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: Someone impersonates any other account.
    servicenow-acl-loosened:
      data:
        detect:
          events: [acl_changes, acl_roles]
          op: and
          rules:
            - op: or
              rules:
                - {op: is, path: event/_change/kind, value: removed}
                - op: and
                  rules:
                    - {op: exists, path: event/_change/previous/script, truthy: true}
                    - {op: is, path: event/script, value: ""}
                - op: and
                  rules:
                    - {op: exists, path: event/_change/previous/condition, truthy: true}
                    - {op: is, path: event/condition, value: ""}
                - op: and
                  rules:
                    - {op: is, path: event/active, value: "false"}
                    - op: or
                      rules:
                        - {op: exists, path: event/_change, not: true}
                        - op: and
                          rules:
                            - {op: is, path: event/_change/kind, value: changed}
                            - {op: exists, path: event/_change/previous/active}
            - op: or
              rules:
                - {op: exists, path: event/_change/cause/kind, not: true}
                - {op: is, path: event/_change/cause/kind, value: pending, not: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ if eq (print $.routing.event_type) "acl_changes" }}{{ if eq (print ._change.kind) "removed" }}someone removed the ACL {{ or .name .sys_id }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ else if eq (print .active) "false" }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} saved the ACL {{ or .name "" }} as inactive{{ else }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} emptied the condition or script of the ACL {{ or .name "" }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else }}{{ if eq (print ._change.kind) "removed" }}someone removed {{ if or ._context.role (index . "sys_user_role.name") .sys_user_role }}the role {{ or ._context.role (index . "sys_user_role.name") .sys_user_role "" }} from {{ end }}the ACL {{ or ._context.target (index . "sys_security_acl.name") .sys_security_acl .sys_id }}{{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ else if eq (print .active) "false" }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} saved the ACL {{ or ._context.target (index . "sys_security_acl.name") .sys_security_acl "" }} as inactive{{ else }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} emptied the condition or script of the ACL {{ or ._context.target (index . "sys_security_acl.name") .sys_security_acl "" }}{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 5
            detect_data:
              actor: '{{ with .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "" }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "acl_changes" }}{{ or .name .table "" }}{{ else }}{{ or ._context.target (index . "sys_security_acl.name") .sys_security_acl .table "" }}{{ end }}{{ end }}'
            metadata:
              id: servicenow-acl-loosened
              description: An ACL is switched off or removed, or loses its script, its condition or a role. Without a watch, one that is added as inactive counts too. Those that one poll finds are one alert.
              level: high
              tags: [attack.defense_evasion, attack.t1222]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - An upgrade, which loads custom query ACLs as inactive.
              triage:
                - See what the ACL guarded, and which broader ACL, of a parent table or of all tables, now decides in its place.
                - Ask the actor for the change request, or the platform's owner whether an upgrade is running.
                - If there is neither, have the ACL made active again, and look at who has read that table since.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - servicenow-acl-loosened
                - '{{ or .event._change.batch.id .event.sys_updated_by }}'
        tests:
          match:
            - - {event: {active: "false"}, routing: {event_type: acl_changes}}
            - - {event: {_change: {kind: removed, previous: {}}}, routing: {event_type: acl_roles}}
          non_match:
            - - {event: {_change: {kind: changed, previous: {condition: active=true, script: '[redacted]'}}, active: "true", condition: active=false, script: answer = isManager();}, routing: {event_type: acl_changes}}
            - - {event: {_change: {kind: added, previous: {}}}, routing: {event_type: acl_roles}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: An ACL is switched off or removed, or loses its script, its condition or a role. Without a watch, one that is added as inactive counts too. Those that one poll finds are one alert.
    servicenow-acl-public:
      data:
        detect:
          events: [acl_roles, acl_changes]
          op: and
          rules:
            - {op: exists, path: event/_acl/query, not: true}
            - {op: exists, path: event/_acl/pending, not: true}
            - op: or
              rules:
                - {op: exists, path: event/_acl/opened}
                - op: and
                  rules:
                    - {op: is, path: event/sys_user_role.name, value: public}
                    - op: or
                      rules:
                        - {op: exists, path: event/_change, not: true}
                        - {op: is, path: event/_change/kind, value: added}
                        - {op: exists, path: event/_change/previous/sys_user_role}
                        - {op: exists, path: event/_change/previous/sys_security_acl}
            - op: or
              rules:
                - {op: exists, path: event/_change/cause/kind, not: true}
                - {op: is, path: event/_change/cause/kind, value: pending, not: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ if eq (print $.routing.event_type) "acl_roles" }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} opened the ACL {{ or ._context.target (index . "sys_security_acl.name") .sys_security_acl "" }} to the public{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} opened the ACL {{ or .name "" }} to the public{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 8
            detect_data:
              actor: '{{ with .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "" }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "acl_roles" }}{{ or ._context.target (index . "sys_security_acl.name") .sys_security_acl .table "" }}{{ else }}{{ or .name .table "" }}{{ end }}{{ end }}'
            metadata:
              id: servicenow-acl-public
              description: The role public is put on an ACL other than a query ACL, or a query ACL that has it gets another operation.
              level: critical
              tags: [attack.defense_evasion, attack.t1222]
              references:
                - https://github.com/bsysop/servicenow
              falsepositives:
                - A page that is meant to be public.
              triage:
                - Open the ACL, and see what it guards and whether a condition, script or attribute still keeps guests out.
                - Ask the actor and the table's owner whether people who have not signed in are meant to have this.
                - If not, have the role public taken off at once, and run lc_adapter timeline --user guest from the time of change.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - servicenow-acl-public
                - '{{ or .event.sys_security_acl .event.sys_id }}'
        tests:
          match:
            - - {event: {_acl: {opened: true}}, routing: {event_type: acl_changes}}
            - - {event: {sys_user_role.name: public}, routing: {event_type: acl_roles}}
          non_match:
            - - {event: {_acl: {query: conditional_table_query_range}, _change: {kind: added, previous: {}}}, routing: {event_type: acl_changes}}
            - - {event: {_acl: {query: conditional_table_query_range}, _change: {kind: added, previous: {}}, sys_user_role.name: public}, routing: {event_type: acl_roles}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: The role public is put on an ACL other than a query ACL, or a query ACL that has it gets another operation.
    servicenow-security-setting-weakened:
      data:
        detect:
          event: security_settings
          op: and
          rules:
            - op: or
              rules:
                - op: and
                  rules:
                    - {op: is, path: event/_change/kind, value: removed}
                    - op: or
                      rules:
                        - {op: is, path: event/name, value: glide.stax.whitelist_enabled}
                        - {op: is, path: event/name, value: glide.knowman.block_access_with_no_user_criteria}
                        - {op: is, path: event/name, value: glide.ui.jelly.js_interpolation.protect}
                        - {op: is, path: event/name, value: glide.ui.jelly.js_interpolation.protect_nested_expressions}
                        - {op: is, path: event/name, value: glide.ui.escape_text}
                        - {op: is, path: event/name, value: glide.soap.require_content_type_xml}
                        - {op: is, path: event/name, value: glide.basicauth.required.api}
                        - {op: is, path: event/name, value: glide.basicauth.required.databrokerrestapiprocessor}
                        - {op: is, path: event/name, value: glide.security.strict.updates}
                        - {op: is, path: event/name, value: glide.authenticate.api.user.reset_password.mandatory}
                        - {op: is, path: event/name, value: glide.role_management.v2.audit_roles}
                        - {op: is, path: event/name, value: glide.sys.audit_inserts}
                        - {op: is, path: event/name, value: glide.audit.track_impersonation}
                        - {op: is, path: event/name, value: com.glide.security.protected_table.enabled}
                        - {op: is, path: event/name, value: glide.oauth.inbound.ropc.grant_type.disabled}
                        - {op: is, path: event/name, value: glide.stax.allow_entity_resolution}
                        - {op: is, path: event/name, value: glide.sandbox.usersession.allow_unsanitized_messages}
                        - {op: is, path: event/name, value: glide.authenticate.multifactor}
                - op: and
                  rules:
                    - {op: exists, path: event/value}
                    - op: or
                      rules:
                        - {op: exists, path: event/_change, not: true}
                        - {op: is, path: event/_change/kind, value: added}
                        - op: and
                          rules:
                            - {op: is, path: event/_change/kind, value: changed}
                            - op: or
                              rules:
                                - {op: exists, path: event/_change/previous/value}
                                - {op: exists, path: event/_change/previous/name}
                    - op: or
                      rules:
                        - op: and
                          rules:
                            - {op: is, path: event/value, value: "true", case sensitive: false, not: true}
                            - op: or
                              rules:
                                - {op: is, path: event/name, value: glide.stax.whitelist_enabled}
                                - {op: is, path: event/name, value: glide.knowman.block_access_with_no_user_criteria}
                                - {op: is, path: event/name, value: glide.ui.jelly.js_interpolation.protect}
                                - {op: is, path: event/name, value: glide.ui.jelly.js_interpolation.protect_nested_expressions}
                                - {op: is, path: event/name, value: glide.ui.escape_text}
                                - {op: is, path: event/name, value: glide.soap.require_content_type_xml}
                                - {op: is, path: event/name, value: glide.basicauth.required.api}
                                - {op: is, path: event/name, value: glide.basicauth.required.databrokerrestapiprocessor}
                                - {op: is, path: event/name, value: glide.security.strict.updates}
                                - {op: is, path: event/name, value: glide.authenticate.api.user.reset_password.mandatory}
                                - {op: is, path: event/name, value: glide.role_management.v2.audit_roles}
                                - {op: is, path: event/name, value: glide.sys.audit_inserts}
                                - {op: is, path: event/name, value: glide.audit.track_impersonation}
                                - {op: is, path: event/name, value: com.glide.security.protected_table.enabled}
                                - {op: is, path: event/name, value: glide.oauth.inbound.ropc.grant_type.disabled}
                                - {op: is, path: event/name, value: glide.authenticate.multifactor}
                                - {op: is, path: event/name, value: glide.authenticate.multifactor.for_integrations}
                                - {op: is, path: event/name, value: glide.authenticate.auth.policy.enabled}
                                - {op: is, path: event/name, value: glide.authenticate.basic_auth.restriction.active}
                                - {op: is, path: event/name, value: glide.authenticate.basic_auth.restriction.enforce}
                                - {op: is, path: event/name, value: glide.identity.security.audit.enabled}
                                - {op: is, path: event/name, value: glide.xml.entity.whitelist.enabled}
                                - {op: is, path: event/name, value: glide.html.escape_script}
                                - {op: is, path: event/name, value: glide.html.sanitize_all_fields}
                                - {op: is, path: event/name, value: glide.ui.rotate_sessions}
                                - {op: is, path: event/name, value: glide.security.use_csrf_token}
                                - {op: is, path: event/name, value: glide.ldap.use.ssl}
                                - {op: is, path: event/name, value: glide.script.secure.ajaxgliderecord}
                                - {op: is, path: event/name, value: glide.basicauth.required.soap}
                                - {op: is, path: event/name, value: com.glide.cs.html.sanitizer.enabled}
                                - {op: is, path: event/name, value: glide.cookies.http_only}
                                - {op: is, path: event/name, value: com.glide.snap.enable_scan}
                        - op: and
                          rules:
                            - {op: is, path: event/value, value: "false", case sensitive: false, not: true}
                            - op: or
                              rules:
                                - {op: is, path: event/name, value: glide.stax.allow_entity_resolution}
                                - {op: is, path: event/name, value: glide.sandbox.usersession.allow_unsanitized_messages}
                                - {op: is, path: event/name, value: sn_aia.enable_usecase_tool_execution_mode_override}
                        - op: and
                          rules:
                            - {op: is, path: event/name, value: glide.sm.default_mode}
                            - {op: is, path: event/value, value: deny, case sensitive: false, not: true}
                        - op: and
                          rules:
                            - {op: is, path: event/name, value: glide.script_processor.admin}
                            - {op: is, path: event/value, value: background_script_admin, case sensitive: false, not: true}
                        - op: and
                          rules:
                            - {op: is, path: event/name, value: com.glide.soap.guest_user}
                            - {op: is, path: event/value, value: soap.guest, case sensitive: false, not: true}
                        - op: and
                          rules:
                            - {op: is, path: event/name, value: glide.ui.audit_deleted_tables}
                            - op: or
                              rules:
                                - {op: matches, path: event/value, re: \bsys_user\b, case sensitive: true, not: true}
                                - {op: matches, path: event/value, re: \bsys_user_group\b, case sensitive: true, not: true}
                                - {op: matches, path: event/value, re: \bsys_user_role\b, case sensitive: true, not: true}
                                - {op: matches, path: event/value, re: \bsys_user_has_role\b, case sensitive: true, not: true}
                                - {op: matches, path: event/value, re: \bsys_user_grmember\b, case sensitive: true, not: true}
                                - {op: matches, path: event/value, re: \bsys_group_has_role\b, case sensitive: true, not: true}
                                - {op: matches, path: event/value, re: \bsys_security_acl_role\b, case sensitive: true, not: true}
            - op: or
              rules:
                - {op: exists, path: event/_change/cause/kind, not: true}
                - {op: is, path: event/_change/cause/kind, value: pending, not: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ if eq (print ._change.kind) "removed" }}the property {{ or .name "" }} was removed or renamed{{ else }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} set {{ or .name "" }} to "{{ .value }}"{{ end }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 8
            detect_data:
              actor: '{{ with .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "" }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .name .table "" }}{{ end }}'
            metadata:
              id: servicenow-security-setting-weakened
              description: A sign-in, audit, AI agent or hardening property gets an insecure value, or is removed where that is one.
              level: critical
              tags: [attack.defense_evasion, attack.t1562.001]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A workaround that an administrator has agreed to.
              triage:
                - Look the property up in ServiceNow's hardening settings, to learn what it protected.
                - Ask the actor, by another channel, why it was changed, who agreed, and until when.
                - If nobody agreed, have the secure value put back, lock the actor, and review the logins and changes since.
        tests:
          match:
            - - {event: {name: glide.cookies.http_only, value: ""}, routing: {event_type: security_settings}}
          non_match:
            - - {event: {_change: {kind: added, previous: {}}, name: glide.ui.audit_deleted_tables, value: 'sys_user,sys_user_group,sys_user_role,sys_user_has_role,sys_user_grmember,sys_group_has_role,sys_security_acl_role'}, routing: {event_type: security_settings}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'A sign-in, audit, AI agent or hardening property gets an insecure value, or is removed where that is one. Unconfirmed: the stored values.'
    servicenow-sensitive-setting-changed:
      data:
        detect:
          events: [security_settings, routing_settings]
          op: or
          rules:
            - op: and
              rules:
                - {op: is, path: routing/event_type, value: security_settings}
                - op: or
                  rules:
                    - op: and
                      rules:
                        - {op: is, path: event/name, value: glide.db.audit.ignore.delete}
                        - {op: exists, path: event/value, truthy: true}
                        - op: or
                          rules:
                            - {op: exists, path: event/_change, not: true}
                            - {op: is, path: event/_change/kind, value: added}
                            - op: and
                              rules:
                                - {op: is, path: event/_change/kind, value: changed}
                                - op: or
                                  rules:
                                    - {op: exists, path: event/_change/previous/value}
                                    - {op: exists, path: event/_change/previous/name}
                    - op: and
                      rules:
                        - op: or
                          rules:
                            - {op: is, path: event/_change/kind, value: added}
                            - op: and
                              rules:
                                - {op: is, path: event/_change/kind, value: changed}
                                - {op: exists, path: event/_change/previous/value}
                        - op: or
                          rules:
                            - op: and
                              rules:
                                - {op: is, path: event/name, value: glide.authenticate.basic_auth.allow_wsao}
                                - {op: is, path: event/value, value: "true", case sensitive: false}
                            - op: and
                              rules:
                                - {op: exists, path: event/value, truthy: true}
                                - op: or
                                  rules:
                                    - {op: is, path: event/name, value: glide.authenticate.basic_auth.allowed_users}
                                    - {op: is, path: event/name, value: glide.authenticate.basic_auth.allowed_roles}
                                    - {op: is, path: event/name, value: glide.authenticate.basic_auth.restriction.enforcement_date}
                - op: or
                  rules:
                    - {op: exists, path: event/_change/cause/kind, not: true}
                    - {op: is, path: event/_change/cause/kind, value: pending, not: true}
            - op: and
              rules:
                - {op: is, path: routing/event_type, value: routing_settings}
                - {op: exists, path: event/value, truthy: true}
                - {op: is, path: event/value, value: "true", case sensitive: false, not: true}
                - op: or
                  rules:
                    - {op: exists, path: event/_change, not: true}
                    - {op: is, path: event/_change/kind, value: added}
                    - op: and
                      rules:
                        - {op: is, path: event/_change/kind, value: changed}
                        - op: or
                          rules:
                            - {op: exists, path: event/_change/previous/value}
                            - {op: exists, path: event/_change/previous/name}
                - op: or
                  rules:
                    - {op: exists, path: event/_change/cause/kind, not: true}
                    - {op: is, path: event/_change/cause/kind, value: pending, not: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} set {{ or .name "" }} to "{{ .value }}"{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 6
            detect_data:
              actor: '{{ with .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "" }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .name .table "" }}{{ end }}'
            metadata:
              id: servicenow-sensitive-setting-changed
              description: 'A property changes whose right value only the site knows: the tables whose deletions go unrecorded, who may still use Basic authentication, or where all mail, links or logins go.'
              level: high
              tags: [attack.defense_evasion, attack.t1562, attack.t1114.003]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - An integration that is exempted on purpose, or a test instance whose mail is redirected.
              triage:
                - Compare the value with the one before, which the event has, and match the change to a change request.
                - If nobody vouches for it, restore the value, and find out what went by the new one meanwhile.
        tests:
          match:
            - - {event: {_change: {kind: added, previous: {}}, name: glide.email.test.user, value: archive@example.net}, routing: {event_type: routing_settings}}
            - - {event: {name: glide.db.audit.ignore.delete, value: u_queue}, routing: {event_type: security_settings}}
          non_match:
            - - {event: {_change: {kind: added, previous: {}}, name: glide.authenticate.multisso.enabled, value: "true"}, routing: {event_type: routing_settings}}
            - - {event: {_change: {kind: changed, previous: {value: itil}}, name: glide.authenticate.basic_auth.allowed_roles, value: ""}, routing: {event_type: security_settings}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'A property changes whose right value only the site knows: the tables whose deletions go unrecorded, who may still use Basic authentication, or where all mail, links or logins go.'
    servicenow-opened-to-guests:
      data:
        detect:
          events: [rest_endpoints, portal_widgets, public_pages, config_versions]
          op: or
          rules:
            - op: and
              rules:
                - {op: is, path: routing/event_type, value: rest_endpoints}
                - {op: is, path: event/requires_authentication, value: "false"}
                - op: or
                  rules:
                    - {op: is, path: event/_change/kind, value: added}
                    - op: and
                      rules:
                        - {op: is, path: event/_change/kind, value: changed}
                        - {op: exists, path: event/_change/previous/requires_authentication}
                    - op: and
                      rules:
                        - {op: is, path: event/_change/previous/active, value: "false"}
                        - {op: is, path: event/active, value: "true"}
                - op: or
                  rules:
                    - {op: exists, path: event/_change/cause/kind, not: true}
                    - {op: is, path: event/_change/cause/kind, value: pending, not: true}
            - op: and
              rules:
                - {op: is, path: routing/event_type, value: portal_widgets}
                - {op: is, path: event/public, value: "true"}
                - op: or
                  rules:
                    - {op: is, path: event/_change/kind, value: added}
                    - op: and
                      rules:
                        - {op: is, path: event/_change/kind, value: changed}
                        - {op: exists, path: event/_change/previous/public}
                - op: or
                  rules:
                    - {op: exists, path: event/_change/cause/kind, not: true}
                    - {op: is, path: event/_change/cause/kind, value: pending, not: true}
            - op: and
              rules:
                - {op: is, path: routing/event_type, value: public_pages}
                - {op: is, path: event/active, value: "true"}
                - op: or
                  rules:
                    - {op: is, path: event/_change/kind, value: added}
                    - {op: is, path: event/_change/kind, value: changed}
                - op: or
                  rules:
                    - {op: exists, path: event/_change/cause/kind, not: true}
                    - {op: is, path: event/_change/cause/kind, value: pending, not: true}
            - op: and
              rules:
                - {op: is, path: routing/event_type, value: config_versions}
                - {op: exists, path: event/_version/opens}
                - op: or
                  rules:
                    - {op: exists, path: event/_change/cause/kind, not: true}
                    - {op: is, path: event/_change/cause/kind, value: pending, not: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ if eq (print $.routing.event_type) "rest_endpoints" }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} opened the REST endpoint {{ or .name "" }} to callers who have not signed in{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "portal_widgets" }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} made the portal widget {{ or .name "" }} public{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "public_pages" }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} opened the page {{ or .page "" }} to guests{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else }}{{ or ._context.actor .sys_created_by "someone" }} {{ or ._change.kind "saved" }} {{ or ._version.name .name .sys_id }} in {{ or ._version.table $.routing.event_type }}, whose column {{ ._version.opens }} opens it to guests{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 7
            detect_data:
              actor: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "rest_endpoints" "portal_widgets" "public_pages" }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "" }}{{ else }}{{ or ._context.actor .sys_created_by "" }}{{ end }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "rest_endpoints" "portal_widgets" }}{{ or .name .table "" }}{{ else if eq (print $.routing.event_type) "public_pages" }}{{ or .page .table "" }}{{ else }}{{ or ._version.name .name .table "" }}{{ end }}{{ end }}'
            metadata:
              id: servicenow-opened-to-guests
              description: A REST endpoint, a widget, a page, a report or any tracked row is newly open to those who have not signed in.
              level: high
              tags: [attack.persistence, attack.t1505]
              references:
                - https://github.com/bsysop/servicenow
                - https://lemma.frame00.com/critical/briefs/046-servicenow-unauthenticated-api
              falsepositives:
                - A page that is meant for the public.
              triage:
                - Open the row, and see what a guest can now read or do through it.
                - Match it to a change request. If there is none, close it again, and look for guests' requests to it.
        tests:
          match:
            - - {event: {_version: {opens: is_published}}, routing: {event_type: config_versions}}
            - - {event: {_change: {kind: added, previous: {}}, public: "true"}, routing: {event_type: portal_widgets}}
            - - {event: {_change: {kind: added, previous: {}}, active: "true"}, routing: {event_type: public_pages}}
            - - {event: {_change: {kind: added, previous: {}}, active: "true", requires_authentication: "false"}, routing: {event_type: rest_endpoints}}
          non_match:
            - - {event: {_version: {}}, routing: {event_type: config_versions}}
            - - {event: {_change: {kind: changed, previous: {public: "true"}}, public: "false"}, routing: {event_type: portal_widgets}}
            - - {event: {_change: {kind: changed, previous: {active: "true"}}, active: "false"}, routing: {event_type: public_pages}}
            - - {event: {_change: {kind: changed, previous: {requires_authentication: "false"}}, active: "true", requires_authentication: "true"}, routing: {event_type: rest_endpoints}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: A REST endpoint, a widget, a page, a report or any tracked row is newly open to those who have not signed in.
    servicenow-table-audit-turned-off:
      data:
        detect:
          event: table_audit
          op: and
          rules:
            - op: or
              rules:
                - op: and
                  rules:
                    - {op: is, path: event/_change/previous/audit, value: "true"}
                    - {op: is, path: event/audit, value: "false"}
                - op: and
                  rules:
                    - {op: contains, path: event/attributes, value: no_audit_delete=true}
                    - {op: exists, path: event/_change/previous/attributes}
                    - {op: contains, path: event/_change/previous/attributes, value: no_audit_delete=true, not: true}
            - op: or
              rules:
                - {op: exists, path: event/_change/cause/kind, not: true}
                - {op: is, path: event/_change/cause/kind, value: pending, not: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} turned off auditing of {{ or .name "" }} in sys_dictionary{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 7
            detect_data:
              actor: '{{ with .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "" }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or .name .table "" }}{{ end }}'
            metadata:
              id: servicenow-table-audit-turned-off
              description: A table's changes or deletions are no longer audited.
              level: high
              tags: [attack.defense_evasion, attack.t1562.008]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Taming a table that floods sys_audit.
              triage:
                - Ask the actor and the table's owner why its changes or deletions should go unrecorded.
                - Run lc_adapter timeline --user NAME, whose requests still show what the actor has done on that table since.
                - If nobody vouches for it, have auditing turned on again, and compare the table with a backup.
        tests:
          match:
            - - {event: {_change: {previous: {audit: "true"}}, attributes: "", audit: "false"}, routing: {event_type: table_audit}}
          non_match:
            - - {event: {_change: {previous: {attributes: no_audit_delete=true}}, attributes: 'no_audit_delete=true,hasLabels=true', audit: "false"}, routing: {event_type: table_audit}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: A table's changes or deletions are no longer audited.
    servicenow-change-undone:
      data:
        detect:
          event: config_versions
          op: and
          rules:
            - {op: exists, path: event/_version/undone}
            - op: or
              rules:
                - {op: exists, path: event/_change/cause/kind, not: true}
                - {op: is, path: event/_change/cause/kind, value: pending, not: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or ._context.actor .sys_created_by "someone" }} undid a change after minutes: {{ ._version.undone.what }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 7
            detect_data:
              actor: '{{ with .detect.event }}{{ or ._context.actor .sys_created_by "" }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or ._version.name .name .table "" }}{{ end }}'
            metadata:
              id: servicenow-change-undone
              description: A version that would alert is replaced within 20 minutes, so a watch may never have seen it.
              level: high
              tags: [attack.defense_evasion, attack.t1562.001]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A mistake that is mended at once.
              triage:
                - Compare the record's last versions in sys_update_version, and note when the brief one began and ended.
                - Run lc_adapter timeline with --from and --to for those minutes, to see who made use of the opening.
                - Ask the actor what they were trying. If the opening was used, lock the account, although the row looks right now.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - servicenow-change-undone
                - '{{ .event._version.undone.what }}'
        tests:
          match:
            - - {event: {_version: {undone: {}}}, routing: {event_type: config_versions}}
          non_match:
            - - {event: {_version: {}}, routing: {event_type: config_versions}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: A version that would alert is replaced within 20 minutes, so a watch may never have seen it.
    servicenow-knowledge-base-opened:
      data:
        detect:
          event: knowledge_readers
          op: and
          rules:
            - op: or
              rules:
                - {op: is, path: event/_change/kind, value: removed}
                - op: and
                  rules:
                    - {op: matches, path: event/user_criteria.name, re: '\b(guests?|any user|anyone|everyone|public)\b', case sensitive: false}
                    - op: or
                      rules:
                        - {op: is, path: event/_change/kind, value: added}
                        - op: and
                          rules:
                            - {op: is, path: event/_change/kind, value: changed}
                            - {op: exists, path: event/_change/previous/user_criteria}
                        - op: and
                          rules:
                            - {op: is, path: event/_change/kind, value: changed}
                            - {op: exists, path: event/_change/previous/kb_knowledge_base}
            - op: or
              rules:
                - {op: exists, path: event/_change/cause/kind, not: true}
                - {op: is, path: event/_change/cause/kind, value: pending, not: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} {{ ._change.kind }} the readers {{ or (index . "user_criteria.name") .user_criteria }} of the knowledge base {{ or (index . "kb_knowledge_base.title") .kb_knowledge_base }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 5
            detect_data:
              actor: '{{ with .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "" }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ or (index . "kb_knowledge_base.title") .table "" }}{{ end }}'
            metadata:
              id: servicenow-knowledge-base-opened
              description: A knowledge base gains guests as readers, or loses a limit on its readers, which opens it if that was the last.
              level: high
              tags: [attack.collection, attack.t1213]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A help centre that is meant to be public, or a change of audience.
              triage:
                - Open the knowledge base without signing in, and see which articles can be read.
                - Ask its owner whether that audience is intended.
                - If not, have its Can Read list put back, and search the articles for passwords and personal data.
        tests:
          match:
            - - {event: {_change: {kind: added, previous: {}}, user_criteria.name: Anyone}, routing: {event_type: knowledge_readers}}
          non_match:
            - - {event: {_change: {kind: changed, previous: {user_criteria: x}}, user_criteria.name: Staff}, routing: {event_type: knowledge_readers}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'A knowledge base gains guests as readers, or loses a limit on its readers, which opens it if that was the last. Unconfirmed: the column names, and the names of the stock criteria.'
    servicenow-trust-changed:
      data:
        detect:
          events: [oauth_clients, api_keys, identity_providers, saml_providers, certificates, directories, directory_servers, address_rules, clone_targets, auth_policies, auth_policy_conditions, auth_policy_criteria, auth_group_filters, auth_filter_groups, login_scripts, group_members]
          op: or
          rules:
            - op: and
              rules:
                - op: or
                  rules:
                    - {op: is, path: routing/event_type, value: oauth_clients}
                    - {op: is, path: routing/event_type, value: api_keys}
                    - {op: is, path: routing/event_type, value: identity_providers}
                    - {op: is, path: routing/event_type, value: saml_providers}
                    - {op: is, path: routing/event_type, value: certificates}
                    - {op: is, path: routing/event_type, value: directories}
                    - {op: is, path: routing/event_type, value: directory_servers}
                    - {op: is, path: routing/event_type, value: address_rules}
                    - {op: is, path: routing/event_type, value: clone_targets}
                    - {op: is, path: routing/event_type, value: auth_policies}
                    - {op: is, path: routing/event_type, value: auth_policy_conditions}
                    - {op: is, path: routing/event_type, value: auth_policy_criteria}
                    - {op: is, path: routing/event_type, value: auth_group_filters}
                    - {op: is, path: routing/event_type, value: auth_filter_groups}
                    - {op: is, path: routing/event_type, value: login_scripts}
                - {op: exists, path: event/sys_id}
                - op: or
                  rules:
                    - {op: exists, path: event/_change/cause/kind, not: true}
                    - {op: is, path: event/_change/cause/kind, value: pending, not: true}
            - op: and
              rules:
                - {op: is, path: routing/event_type, value: group_members}
                - {op: is, path: event/_access/named_by_policy, value: true}
                - op: or
                  rules:
                    - {op: exists, path: event/_change/cause/kind, not: true}
                    - {op: is, path: event/_change/cause/kind, value: pending, not: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ if eq (print $.routing.event_type) "oauth_clients" }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "someone" }} {{ or ._change.kind "saved" }} {{ or .name .sys_id }} in {{ $.routing.event_type }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "api_keys" }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} {{ or ._change.kind "saved" }} {{ or ._context.target (index . "user.user_name") .name .user .sys_id }} in {{ $.routing.event_type }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "identity_providers" "saml_providers" "certificates" "directories" "login_scripts" }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} {{ or ._change.kind "saved" }} {{ or .name .sys_id }} in {{ $.routing.event_type }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "directory_servers" }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} {{ or ._change.kind "saved" }} {{ or .url .sys_id }} in {{ $.routing.event_type }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "address_rules" }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} {{ or ._change.kind "saved" }} {{ or .range_start .sys_id }} in {{ $.routing.event_type }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "clone_targets" }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} {{ or ._change.kind "saved" }} {{ or .instance_name .sys_id }} in {{ $.routing.event_type }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "auth_policies" "auth_policy_conditions" "auth_policy_criteria" "auth_group_filters" "auth_filter_groups" }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} {{ or ._change.kind "saved" }} {{ or ._context.target (index . "user.user_name") .user_name .display_value .target_name .name .label .number (index . "kb_knowledge_base.title") .user .sys_id }} in {{ $.routing.event_type }}{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "someone" }} added {{ or ._context.target (index . "user.user_name") .user "" }} to the group {{ or ._context.group (index . "group.name") .group "" }}, which a policy of authentication names{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 7
            detect_data:
              actor: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "oauth_clients" "group_members" }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "" }}{{ else }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "" }}{{ end }}{{ end }}'
              address: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "oauth_clients" "api_keys" "identity_providers" "saml_providers" "certificates" "directories" "directory_servers" "address_rules" "clone_targets" "login_scripts" "group_members" }}{{ "" }}{{ else }}{{ or .remote_ip .ip_address "" }}{{ end }}{{ end }}'
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "oauth_clients" "identity_providers" "saml_providers" "certificates" "directories" "login_scripts" }}{{ or .name .table "" }}{{ else if eq (print $.routing.event_type) "api_keys" }}{{ or ._context.target (index . "user.user_name") .name .user .table "" }}{{ else if eq (print $.routing.event_type) "directory_servers" }}{{ or .url .table "" }}{{ else if eq (print $.routing.event_type) "address_rules" }}{{ or .range_start .table "" }}{{ else if eq (print $.routing.event_type) "clone_targets" }}{{ or .instance_name .table "" }}{{ else if eq (print $.routing.event_type) "auth_policies" "auth_policy_conditions" "auth_policy_criteria" "auth_group_filters" "auth_filter_groups" }}{{ or ._context.target (index . "user.user_name") .user_name .display_value .target_name .name .label .number (index . "kb_knowledge_base.title") .user .table "" }}{{ else }}{{ or ._context.target (index . "user.user_name") .user .table "" }}{{ end }}{{ end }}'
            metadata:
              id: servicenow-trust-changed
              description: An identity provider, certificate, directory, OAuth client, API key, login script, policy of authentication, address rule or clone target is added, changed or removed, or an account joins a group that such a policy names.
              level: high
              tags: [attack.persistence, attack.t1556, attack.t1484.002]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A certificate that is renewed, or a new integration.
              triage:
                - Match the change to a change request, and ask its author by another channel. The event has the earlier values.
                - If nobody vouches for it, undo it, and list the logins and tokens that it may have let in since.
        tests:
          match:
            - - {event: {_change: {}, sys_id: x}, routing: {event_type: api_keys}}
            - - {event: {_change: {}, sys_id: x}, routing: {event_type: auth_policy_conditions}}
            - - {event: {_change: {}, sys_id: x}, routing: {event_type: certificates}}
            - - {event: {_change: {}, sys_id: x}, routing: {event_type: clone_targets}}
            - - {event: {_change: {}, sys_id: x}, routing: {event_type: directory_servers}}
            - - {event: {_access: {named_by_policy: true}, _change: {}, sys_id: x}, routing: {event_type: group_members}}
            - - {event: {_change: {}, sys_id: x}, routing: {event_type: login_scripts}}
            - - {event: {sys_id: x}, routing: {event_type: oauth_clients}}
            - - {event: {_change: {}, sys_id: x}, routing: {event_type: saml_providers}}
          non_match:
            - - {event: {_change: {}, sys_id: x}, routing: {event_type: group_members}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'An identity provider, certificate, directory, OAuth client, API key, login script, policy of authentication, address rule or clone target is added, changed or removed, or an account joins a group that such a policy names. Unconfirmed: many of the tables'' columns.'
    servicenow-new-destination:
      data:
        detect:
          events: [config_versions, report_mailings, connections, mail_accounts, saml_providers, directories, directory_servers, outbound_requests]
          op: or
          rules:
            - op: and
              rules:
                - op: or
                  rules:
                    - {op: is, path: routing/event_type, value: config_versions}
                    - {op: is, path: routing/event_type, value: report_mailings}
                    - {op: is, path: routing/event_type, value: connections}
                    - {op: is, path: routing/event_type, value: mail_accounts}
                    - {op: is, path: routing/event_type, value: saml_providers}
                    - {op: is, path: routing/event_type, value: directories}
                    - {op: is, path: routing/event_type, value: directory_servers}
                - {op: is, path: event/_destination/sure, value: true}
                - op: or
                  rules:
                    - {op: exists, path: event/_change/cause/kind, not: true}
                    - {op: is, path: event/_change/cause/kind, value: pending, not: true}
            - op: and
              rules:
                - {op: is, path: routing/event_type, value: outbound_requests}
                - {op: is, path: event/_destination/sure, value: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ if eq (print $.routing.event_type) "config_versions" }}{{ or ._context.actor .sys_created_by "someone" }} {{ or ._change.kind "saved" }} {{ or ._version.name .name .sys_id }} in {{ or ._version.table $.routing.event_type }}, which sends to {{ ._destination.host }}, a new destination{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "report_mailings" "connections" "mail_accounts" "saml_providers" "directories" }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} {{ or ._change.kind "saved" }} {{ or .name .sys_id }} in {{ or ._version.table $.routing.event_type }}, which sends to {{ ._destination.host }}, a new destination{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else if eq (print $.routing.event_type) "directory_servers" }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }} {{ or ._change.kind "saved" }} {{ or .url .sys_id }} in {{ or ._version.table $.routing.event_type }}, which sends to {{ ._destination.host }}, a new destination{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else }}the instance called {{ ._destination.host }}, a new destination{{ if .source_table }}, from {{ .source_table }}{{ end }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 6
            detect_data:
              actor: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "config_versions" }}{{ or ._context.actor .sys_created_by "" }}{{ else if eq (print $.routing.event_type) "report_mailings" "connections" "mail_accounts" "saml_providers" "directories" "directory_servers" }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "" }}{{ else }}{{ or .sys_created_by "" }}{{ end }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "config_versions" }}{{ or ._version.name .name .table "" }}{{ else if eq (print $.routing.event_type) "report_mailings" "connections" "mail_accounts" "saml_providers" "directories" }}{{ or .name .table "" }}{{ else if eq (print $.routing.event_type) "directory_servers" }}{{ or .url .table "" }}{{ else }}{{ or .hostname .table "" }}{{ end }}{{ end }}'
            metadata:
              id: servicenow-new-destination
              description: Configuration or code is set to send to a domain that the instance has never named, or the instance calls one; once a day for each host.
              level: high
              tags: [attack.exfiltration, attack.t1567, attack.t1114.003]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A new integration.
              triage:
                - Find out whose the host is, and whether a contract or a change request covers sending it data.
                - If not, switch the row off, and count the calls in sys_outbound_http_log or the mails in sys_email.
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-new-destination
                - '{{ .event._destination.host }}'
        tests:
          match:
            - - {event: {_destination: {sure: true}}, routing: {event_type: config_versions}}
            - - {event: {_destination: {sure: true}}, routing: {event_type: outbound_requests}}
            - - {event: {_change: {}, _destination: {sure: true}}, routing: {event_type: report_mailings}}
          non_match:
            - - {event: {}, routing: {event_type: config_versions}}
            - - {event: {}, routing: {event_type: outbound_requests}}
            - - {event: {_change: {}}, routing: {event_type: report_mailings}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Configuration or code is set to send to a domain that the instance has never named, or the instance calls one; once a day for each host. Unconfirmed: the columns of the outbound log.'
    servicenow-destination-named:
      data:
        detect:
          events: [config_versions, new_users]
          op: or
          rules:
            - op: and
              rules:
                - {op: is, path: routing/event_type, value: config_versions}
                - {op: exists, path: event/_destination/host}
                - {op: exists, path: event/_destination/sure, not: true}
                - op: or
                  rules:
                    - {op: exists, path: event/_change/cause/kind, not: true}
                    - {op: is, path: event/_change/cause/kind, value: pending, not: true}
            - op: and
              rules:
                - {op: is, path: routing/event_type, value: new_users}
                - {op: exists, path: event/_destination/host}
                - {op: exists, path: event/_usual/routine, not: true}
                - op: or
                  rules:
                    - {op: exists, path: event/sys_updated_by, not: true}
                    - {op: is, path: event/sys_updated_by, value: guest, not: true}
                - op: or
                  rules:
                    - {op: exists, path: event/_change/cause/kind, not: true}
                    - {op: is, path: event/_change/cause/kind, value: pending, not: true}
        respond:
          - action: report
            name: 'ServiceNow: {{ with or .event .detect.event }}{{ if eq (print $.routing.event_type) "config_versions" }}{{ or ._context.actor .sys_created_by "someone" }} {{ or ._change.kind "saved" }} {{ or ._version.name .name .sys_id }} in {{ or ._version.table $.routing.event_type }}, which names {{ ._destination.host }} for the first time{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ else }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "someone" }} gave {{ or .user_name "" }} a mail address at {{ ._destination.host }}, a new destination{{ if ._change.cause.release }}{{ if ._change.cause.name }}, in the release {{ ._change.cause.name }}{{ end }}{{ end }}{{ end }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}'
            priority: 3
            detect_data:
              actor: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "config_versions" }}{{ or ._context.actor .sys_created_by "" }}{{ else }}{{ or ._context.actor (and (not ._change) (.sys_created_by)) "" }}{{ end }}{{ end }}'
              address: ""
              link: '{{ with .detect.event }}{{ or ._link "" }}{{ end }}'
              target: '{{ with .detect.event }}{{ if eq (print $.routing.event_type) "config_versions" }}{{ or ._version.name .name .table "" }}{{ else }}{{ or .user_name .table "" }}{{ end }}{{ end }}'
            metadata:
              id: servicenow-destination-named
              description: A saved row names a new domain in what may be no more than a link, or in an account's mail address; once a day for each host.
              level: medium
              tags: [attack.exfiltration, attack.t1567]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A link to a supplier's site.
              triage:
                - Open the row, and see whether it links to the host or sends something there.
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-destination-named
                - '{{ .event._destination.host }}'
        tests:
          match:
            - - {event: {_destination: {host: shop.example.net}}, routing: {event_type: config_versions}}
            - - {event: {_change: {}, _destination: {host: example.net}, sys_updated_by: dana}, routing: {event_type: new_users}}
          non_match:
            - - {event: {}, routing: {event_type: config_versions}}
            - - {event: {_change: {}, sys_updated_by: dana}, routing: {event_type: new_users}}
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: A saved row names a new domain in what may be no more than a link, or in an account's mail address; once a day for each host.
    servicenow-acl-changed:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Retired: see servicenow-configuration-changed.'
    servicenow-acl-disabled:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Retired: see servicenow-acl-loosened.'
    servicenow-acl-removed:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Retired: see servicenow-acl-loosened.'
    servicenow-admin-group-joined:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Retired: see servicenow-privileged-role-granted.'
    servicenow-auth-policy-changed:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Retired: see servicenow-trust-changed.'
    servicenow-background-script-recorded:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Retired: see servicenow-background-script.'
    servicenow-basic-auth-exemption-changed:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Retired: see servicenow-sensitive-setting-changed.'
    servicenow-bulk-change:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Retired: see servicenow-backdated-row.'
    servicenow-deletion-audit-exemption-changed:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Retired: see servicenow-sensitive-setting-changed.'
    servicenow-login-script-changed:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Retired: see servicenow-trust-changed.'
    servicenow-machine-account-opened:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Retired: see servicenow-account-opened.'
    servicenow-oauth-client-created:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Retired: see servicenow-trust-changed.'
    servicenow-page-public:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Retired: see servicenow-opened-to-guests.'
    servicenow-privileged-group-role:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Retired: see servicenow-privileged-role-granted.'
    servicenow-privileged-nested-role:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Retired: see servicenow-privileged-role-granted.'
    servicenow-privileged-role-audited:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Retired: see servicenow-privileged-role-granted.'
    servicenow-privileged-role-came-and-went:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Retired: see servicenow-privileged-role-granted.'
    servicenow-privileged-role-revoked:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Retired: see servicenow-role-revoked.'
    servicenow-release-5:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: Retired.
    servicenow-release-6:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: Retired.
    servicenow-release-7:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: Retired.
    servicenow-release-8:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: Retired.
    servicenow-release-9:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: Retired.
    servicenow-repeated-export:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Retired: see servicenow-suspect-reading.'
    servicenow-rest-endpoint-public:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Retired: see servicenow-opened-to-guests.'
    servicenow-role-change:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Retired: see servicenow-role-revoked.'
    servicenow-rows-appeared:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Retired: see servicenow-rows-vanished.'
    servicenow-scheduled-job-added:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Retired: see servicenow-configuration-changed.'
    servicenow-script-changed:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Retired: see servicenow-configuration-changed.'
    servicenow-script-changes-accounts:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Retired: see servicenow-script-dangerous.'
    servicenow-script-hides-its-work:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Retired: see servicenow-script-dangerous.'
    servicenow-script-role-nested:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Retired: see servicenow-script-role-granted.'
    servicenow-script-runs-remote-code:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Retired: see servicenow-script-dangerous.'
    servicenow-security-setting-changed:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Retired: see servicenow-configuration-changed.'
    servicenow-security-setting-removed:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Retired: see servicenow-security-setting-weakened.'
    servicenow-session-seen:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Retired: see servicenow-session-moved.'
    servicenow-user-mfa-disabled:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Retired: see servicenow-account-opened.'
    servicenow-user-unlocked:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Retired: see servicenow-account-reset.'
    servicenow-widget-public:
      data:
        detect:
          event: retired
          op: exists
          path: event
        respond:
          - action: report
            name: __retired
      usr_mtd:
        enabled: false
        expiry: 0
        tags: [servicenow]
        comment: 'Retired: see servicenow-opened-to-guests.'
