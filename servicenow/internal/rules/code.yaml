# Code that is planted or run, on the instance and on MID Servers. See docs/detections.md.
# These feeds are those of preset=security_full. Over a past range a watch ships the rows that
# were last saved in it, without _change.
version: 3
hives:
  dr-general:
    servicenow-script-changed:
      data:
        detect:
          events: [business_rules, script_includes, scheduled_jobs, rest_endpoints, portal_widgets, login_scripts,
            user_criteria, transform_maps, report_jobs, triggers, processors, agent_tools]
          op: and
          rules:
            - op: exists
              path: event/sys_id
            # The changes of a release are judged together, as one event.
            - &not_of_a_release {op: exists, path: event/_change/cause/release, not: true}
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              {{ or ._change.kind "saved" }} {{ or .name .label ._context.target .sys_id }} in
              {{ $.routing.event_type }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 2
            detect_data: &responder
              actor: '{{ with or .detect.detect.event .detect.event }}{{ or ._context.actor .by (and (not ._change) (or .sys_updated_by .sys_created_by)) "" }}{{ end }}'
              target: '{{ with or .detect.detect.event .detect.event }}{{ or ._access.holder_name ._version.name ._context.target .table .name "" }}{{ end }}'
              # Only the address of the request that did the deed.
              address: '{{ with or .detect.detect.event .detect.event }}{{ or .remote_ip (and (eq (print .name) "login" "login.failed") .parm2) "" }}{{ end }}'
              link: '{{ with or .detect.detect.event .detect.event }}{{ or ._link "" }}{{ end }}'
            metadata:
              id: servicenow-script-changed
              description: A script is added, changed or removed; once in 10 minutes for each author.
              level: low
              tags: [attack.persistence, attack.t1505]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - All development.
            suppression:
              max_count: 1
              period: 10m
              is_global: false
              keys:
                - servicenow-script-changed
                # On a row that was removed or silently edited, sys_updated_by is an earlier editor.
                - '{{ with .event }}{{ or ._context.actor (and (not ._change) .sys_updated_by) "someone" }}{{ end }}'
        tests:
          match:
            - - {event: {sys_id: r1, _change: {kind: added}}, routing: {event_type: business_rules}}
            - - {event: {sys_id: r1, _change: {kind: removed}}, routing: {event_type: scheduled_jobs}}
          non_match:
            - - {event: {name: x}, routing: {event_type: business_rules}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A script is added, changed or removed; once in 10 minutes for each author.

    servicenow-script-changes-accounts:
      data:
        detect:
          events: [business_rules, script_includes, scheduled_jobs, rest_endpoints, portal_widgets, login_scripts,
            user_criteria, transform_maps, report_jobs, acl_changes, triggers, processors, agent_tools, config_versions]
          op: and
          rules:
            - op: or
              rules:
                - {op: is, path: event/_script/newly/grants_roles, value: true}
                - {op: is, path: event/_script/newly/changes_accounts, value: true}
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              {{ or ._change.kind "saved" }} {{ or ._version.name .name .label ._context.target .sys_id }} in
              {{ or ._version.table $.routing.event_type }}, whose code grants roles or resets accounts{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 7
            detect_data: *responder
            metadata:
              id: servicenow-script-changes-accounts
              description: Code newly grants a role, adds a member to a group, unlocks an account or sets a password.
              level: high
              tags: [attack.persistence, attack.t1098, attack.t1505]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A new provisioning script.
        tests:
          match:
            - - {event: {_script: {newly: {grants_roles: true}}}, routing: {event_type: business_rules}}
            - - {event: {_script: {newly: {changes_accounts: true}}}, routing: {event_type: rest_endpoints}}
          non_match:
            - - {event: {_script: {does: {grants_roles: true}, newly: {}}}, routing: {event_type: business_rules}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: Code newly grants a role, adds a member to a group, unlocks an account or sets a password.

    servicenow-script-runs-remote-code:
      data:
        detect:
          events: [business_rules, script_includes, scheduled_jobs, rest_endpoints, portal_widgets, login_scripts,
            user_criteria, transform_maps, report_jobs, acl_changes, triggers, processors, agent_tools, config_versions]
          op: and
          rules:
            - {op: is, path: event/_script/does/calls_out, value: true}
            - {op: is, path: event/_script/does/evaluates_text, value: true}
            - op: or
              rules:
                - {op: is, path: event/_script/newly/calls_out, value: true}
                - {op: is, path: event/_script/newly/evaluates_text, value: true}
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              {{ or ._change.kind "saved" }} {{ or ._version.name .name .label ._context.target .sys_id }} in
              {{ or ._version.table $.routing.event_type }}, whose code fetches text and runs it{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 8
            detect_data: *responder
            metadata:
              id: servicenow-script-runs-remote-code
              description: Code newly both makes an outbound request and evaluates text.
              level: critical
              tags: [attack.execution, attack.t1059.007, attack.t1053, attack.t1105]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - An old integration that parses JSON with eval.
        tests:
          match:
            - - event: {_script: {does: {calls_out: true, evaluates_text: true}, newly: {calls_out: true}}}
                routing: {event_type: scheduled_jobs}
          non_match:
            - - event: {_script: {does: {calls_out: true, evaluates_text: true}, newly: {}}}
                routing: {event_type: business_rules}
            - - {event: {_script: {does: {calls_out: true}, newly: {calls_out: true}}}, routing: {event_type: business_rules}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: Code newly both makes an outbound request and evaluates text.

    servicenow-script-hides-its-work:
      data:
        detect:
          events: [business_rules, script_includes, scheduled_jobs, rest_endpoints, portal_widgets, login_scripts,
            user_criteria, transform_maps, report_jobs, acl_changes, triggers, processors, agent_tools, config_versions]
          op: and
          rules:
            - op: or
              rules:
                - {op: is, path: event/_script/newly/names_collector, value: true}
                - {op: is, path: event/_script/newly/erases_logs, value: true}
                - {op: is, path: event/_script/newly/forges_dates, value: true}
                - op: and
                  rules:
                    - {op: is, path: event/_script/newly/does_not_parse, value: true}
                    - {op: is, path: routing/event_type, value: triggers, not: true}
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              {{ or ._change.kind "saved" }} {{ or ._version.name .name .label ._context.target .sys_id }} in
              {{ or ._version.table $.routing.event_type }}, whose code {{ or ._script.danger "hides its work" }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 6
            detect_data: *responder
            metadata:
              id: servicenow-script-hides-its-work
              description: >-
                Code newly names the adapter's account, erases logs, forges dates, or does not parse.
              level: high
              tags: [attack.defense_evasion, attack.t1070]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A migration that keeps old dates, or syntax that only Rhino knows.
        tests:
          match:
            - - event: {_script: {newly: {erases_logs: true}}}
                routing: {event_type: business_rules}
            - - event: {_script: {newly: {does_not_parse: true}}}
                routing: {event_type: business_rules}
          non_match:
            - - event: {_script: {does: {does_not_parse: true}, newly: {}}}
                routing: {event_type: business_rules}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          Code newly names the adapter's account, erases logs, forges dates, or does not parse.

    servicenow-script-runs-input:
      data:
        detect:
          events: [rest_endpoints, portal_widgets, processors, agent_tools, triggers]
          op: and
          rules:
            - {op: is, path: event/_script/newly/evaluates_text, value: true}
            - {op: exists, path: event/_script/does/calls_out, not: true}
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              {{ or ._change.kind "saved" }} {{ or ._version.name .name .label ._context.target .sys_id }} in
              {{ or ._version.table $.routing.event_type }}, whose code runs text as code{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 6
            detect_data: *responder
            metadata:
              id: servicenow-script-runs-input
              description: Code that a caller or an AI agent can reach, or a job that has no form, newly evaluates text.
              level: high
              tags: [attack.persistence, attack.t1505.003]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Old code that parses JSON with eval.
        tests:
          match:
            - - event: {_script: {newly: {evaluates_text: true}}}
                routing: {event_type: processors}
          non_match:
            - - event: {_script: {does: {evaluates_text: true}, newly: {}}}
                routing: {event_type: processors}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: Code that a caller or an AI agent can reach, or a job that has no form, newly evaluates text.

    servicenow-scheduled-job-added:
      data:
        detect:
          event: scheduled_jobs
          op: and
          rules:
            - op: or
              rules:
                - {op: is, path: event/_change/kind, value: added}
                - op: and
                  rules:
                    - {op: is, path: event/_change/kind, value: changed}
                    - {op: exists, path: event/_change/previous/run_as}
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              {{ ._change.kind }} the scheduled job {{ .name }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 4
            detect_data: *responder
            metadata:
              id: servicenow-scheduled-job-added
              description: A scheduled script is added, or runs as another user.
              level: medium
              tags: [attack.persistence, attack.t1053]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - Development, and one-off jobs that applications create.
        tests:
          match:
            - - {event: {_change: {kind: added}}, routing: {event_type: scheduled_jobs}}
          non_match:
            - - {event: {_change: {kind: changed, previous: {sys_mod_count: '0'}}}, routing: {event_type: scheduled_jobs}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A scheduled script is added, or runs as another user.

    servicenow-login-script-changed:
      data:
        detect:
          event: login_scripts
          op: and
          rules:
            - op: exists
              path: event/sys_id
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              {{ or ._change.kind "saved" }} the login script {{ .name }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 8
            detect_data: *responder
            metadata:
              id: servicenow-login-script-changed
              description: An installation exit, which sees each password, is added, changed or removed.
              level: critical
              tags: [attack.credential_access, attack.t1556]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Setting up single sign-on, or an upgrade.
        tests:
          match:
            - - {event: {sys_id: r1, _change: {kind: added}}, routing: {event_type: login_scripts}}
            - - {event: {sys_id: r1, _change: {kind: removed}}, routing: {event_type: login_scripts}}
          non_match:
            - - {event: {name: x}, routing: {event_type: login_scripts}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: An installation exit, which sees each password, is added, changed or removed.

    servicenow-delegated-script-changed:
      data:
        detect:
          events: [user_criteria, transform_maps, report_jobs]
          op: and
          rules:
            # The code is new, edited or switched on.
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
                        - {op: exists, path: event/_change/previous/operation_script}
                        - {op: exists, path: event/_change/previous/condition}
                - op: and
                  rules:
                    - {op: is, path: event/_change/previous/active, value: 'false'}
                    - {op: is, path: event/active, value: 'true'}
                - op: and
                  rules:
                    - {op: exists, path: event/_change/previous/advanced}
                    - {op: is, path: event/advanced, value: 'true'}
                - op: and
                  rules:
                    - {op: exists, path: event/_change/previous/run_script}
                    - {op: is, path: event/run_script, value: 'true'}
            - op: or
              rules:
                # A form fills in a sample script, which runs only if its box is ticked.
                - op: and
                  rules:
                    - {op: exists, path: event/script, truthy: true}
                    - op: or
                      rules:
                        - {op: exists, path: event/advanced, not: true}
                        - {op: is, path: event/advanced, value: 'true'}
                    - op: or
                      rules:
                        - {op: exists, path: event/run_script, not: true}
                        - {op: is, path: event/run_script, value: 'true'}
                - {op: exists, path: event/condition, truthy: true}
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              {{ or ._change.kind "saved" }} the script of {{ or .name .label ._context.target .sys_id }} in
              {{ $.routing.event_type }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 5
            detect_data: *responder
            metadata:
              id: servicenow-delegated-script-changed
              description: >-
                A script is saved or switched on in user criteria, a transform map or a report job, where a lesser role can run
                code as the system.
              level: high
              tags: [attack.privilege_escalation, attack.t1059.007]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - Catalog and import owners at work.
        tests:
          match:
            - - event: {advanced: 'true', script: 'answer = a();', _change: {kind: added}}
                routing: {event_type: user_criteria}
            - - {event: {condition: 'a();', _change: {kind: added}}, routing: {event_type: report_jobs}}
            - - event: {advanced: 'true', script: 'a();', _change: {kind: changed, previous: {advanced: 'false'}}}
                routing: {event_type: user_criteria}
            - - event: {run_script: 'true', script: 'a();', _change: {kind: changed, previous: {run_script: 'false'}}}
                routing: {event_type: transform_maps}
          non_match:
            - - event: {advanced: 'false', script: 'a();', _change: {kind: changed, previous: {advanced: 'true'}}}
                routing: {event_type: user_criteria}
            - - event: {advanced: 'false', script: // sample, _change: {kind: added}}
                routing: {event_type: user_criteria}
            - - {event: {script: '', _change: {kind: added}}, routing: {event_type: user_criteria}}
            - - event: {script: 'a();', _change: {kind: changed, previous: {sys_mod_count: '0'}}}
                routing: {event_type: user_criteria}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          A script is saved or switched on in user criteria, a transform map or a report job, where a lesser role can run code as
          the system. Unconfirmed: the column names.

    servicenow-background-script-recorded:
      data:
        detect:
          event: script_runs
          op: exists
          path: event/sys_id
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ or ._context.actor .sys_created_by "someone" }} ran a
              background script{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 5
            detect_data: *responder
            metadata:
              id: servicenow-background-script-recorded
              description: The script history records a run; once in 10 minutes for each user.
              level: high
              tags: [attack.execution, attack.t1059.007]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - An administrator who mends data.
            suppression:
              max_count: 1
              period: 10m
              is_global: false
              keys:
                - servicenow-background-script
                - '{{ .event.sys_created_by }}'
        tests:
          match:
            - - {event: {sys_id: r1}, routing: {event_type: script_runs}}
          non_match:
            - - {event: {name: x}, routing: {event_type: script_runs}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          The script history records a run; once in 10 minutes for each user. Unconfirmed: the table's columns; a
          user can choose not to be recorded.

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
                # A probe that no job has asked for was made by hand.
                - op: and
                  rules:
                    - {op: is, path: event/agent_correlator, value: ''}
                    - op: or
                      rules:
                        - {op: matches, path: event/topic, re: 'SSH|shell|WMI', case sensitive: false}
                        - {op: is, path: event/_probe/reads_credentials, value: false}
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ or ._context.actor .sys_created_by "someone" }} ran
              {{ or .name .topic }} on {{ .agent }}{{ with or ._instance .adapter }} (on {{ . }}){{ end }}{{ end }}
            priority: 7
            detect_data: *responder
            metadata:
              id: servicenow-mid-command
              description: >-
                A MID Server is sent a shell command or a probe made by hand, which is not routine for that account; once an
                hour for each user, server and program.
              level: high
              tags: [attack.execution, attack.lateral_movement, attack.t1072]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - Orchestration and custom probes.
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
            - - event: {topic: Command}
                routing: {event_type: mid_commands}
            - - event: {topic: SSHCommand, agent_correlator: ''}
                routing: {event_type: mid_commands}
          non_match:
            - - event: {topic: JavascriptProbe}
                routing: {event_type: mid_commands}
            - - event: {topic: Command, _usual: {routine: true}}
                routing: {event_type: mid_commands}
            - - event: {topic: SSHCommand, agent_correlator: a1}
                routing: {event_type: mid_commands}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          A MID Server is sent a shell command or a probe made by hand, which is not routine for that account; once an hour
          for each user, server and program.

    servicenow-mid-credential-probe:
      data:
        detect:
          event: mid_commands
          op: and
          rules:
            - {op: exists, path: event/topic, truthy: true}
            # The feed ships a script if its payload names CredentialsProviderFactory, or else says that it does not.
            - {op: matches, path: event/topic, re: 'script|Groovy', case sensitive: false}
            - op: or
              rules:
                - {op: exists, path: event/_probe, not: true}
                - {op: is, path: event/_probe/reads_credentials, value: true}
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ or ._context.actor .sys_created_by "someone" }} sent
              {{ .agent }} a script that reads stored credentials{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 9
            detect_data: *responder
            metadata:
              id: servicenow-mid-credential-probe
              description: >-
                A MID Server is sent a script that names CredentialsProviderFactory; once an hour for each user and
                server.
              level: critical
              tags: [attack.credential_access, attack.t1555]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A custom probe that uses stored credentials.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys: [servicenow-mid-credential-probe, '{{ .event.sys_created_by }}', '{{ .event.agent }}']
        tests:
          match:
            - - {event: {topic: JavascriptProbe}, routing: {event_type: mid_commands}}
          non_match:
            - - {event: {topic: Command}, routing: {event_type: mid_commands}}
            - - {event: {topic: HeartbeatProbe}, routing: {event_type: mid_commands}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          A MID Server is sent a script that names CredentialsProviderFactory; once an hour for each user and
          server. Unconfirmed: that the account may search payload.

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
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              {{ or ._change.kind "saved" }} the MID Server plug-in {{ .name }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 7
            detect_data: *responder
            metadata:
              id: servicenow-mid-plugin-changed
              description: A JAR file for MID Servers is added or changed.
              level: high
              tags: [attack.persistence, attack.t1072]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A new database driver.
        tests:
          match:
            - - {event: {_change: {kind: added}}, routing: {event_type: mid_plugins}}
          non_match:
            - - {event: {_change: {kind: removed}}, routing: {event_type: mid_plugins}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          A JAR file for MID Servers is added or changed. Unconfirmed: the table; a new attachment alone changes no
          row.
