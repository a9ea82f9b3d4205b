# What the adapter itself finds: that the past has changed, or that the other rules may be blind.

- id: backdated-row
  summary: >-
    A row other than an inactive ACL appears with times in the past, and no release lists it. Those that one poll
    finds are one alert.
  priority: 8
  hands_over: raised
  title: >-
    {@a row} was planted in {$feed}, dated {sys_created_on} and credited to {sys_created_by|"nobody"}[, but made at
    {_change.made}]{@with others}
  feeds: [$watches]
  when:
    - was added
    - is back-dated
    - is unexplained
    # An upgrade loads many inactive ACLs with their roles. They allow nothing until they are changed.
    - unless: {$feed: acl_changes, active: 'false'}
    - unless: {sys_security_acl.active: 'false'}
  limit: {period: 1h, per: [$feed, _change.batch.id|sys_id]}
  triage:
    - Open the row, and see what it allows or runs. Its dates and its author are not to be believed.
    - Ask the platform team whether anyone has imported XML. lc_adapter timeline shows who was at work just before.
    - If nobody owns it, assume that an intruder has admin. Switch the row off, and run lc_adapter assess for more.
  false_positives: An XML import, which keeps the times of its source.
  attack: [defense_evasion, t1070.006]
  references: [red team]
  tests:
    - name: an account and a grant are planted
      steps:
        - {plant: sys_user, by: system, row: {user_name: svc.old}}
        - {plant: sys_user_has_role, by: '', row: {user: $temp, role: $itil, inherited: 'false'}}
      reports:
        - svc.old was planted in new_users, dated 1999-12-02 01:01:00 and credited to system
        - temp (itil) was planted in role_grants, dated * and credited to dana
    - name: a row's id tells when it was made
      given:
        - {wait: 175320h}
      steps:
        - {plant: sys_script, row: {sys_id: $new_id, name: Old}}
      reports: ['Old was planted in business_rules, dated 2019-12-02 * and credited to dana, but made at 2020-01-01*']
    - name: nineteen rows of one poll are one alert, and a later one is another
      steps:
        - {plant: sys_script, times: 19, row: {name: Rule $n}}
        - {wait: 6m}
        - {plant: sys_script, row: {name: Later}}
      reports:
        - 'Rule * was planted in business_rules, *; 19 such rows together: *Rule 19;*'
        - Later was planted in business_rules, * credited to dana
    - name: twenty rows are one report
      steps:
        - {plant: sys_script, times: 20, row: {name: Rule $n}}
      reports: ['Rule * was planted in business_rules*; 20 such rows together*']
    - name: an active ACL with its role, and an inactive script
      steps:
        - {plant: sys_security_acl, name: acl, row: {name: task, operation: write, active: 'true'}}
        - {plant: sys_security_acl_role, row: {sys_security_acl: $acl, sys_user_role: $itil}}
        - {plant: sys_script, row: {name: Idle, active: 'false'}}
      reports:
        - task was planted in acl_changes*
        - task (itil) was planted in acl_roles*
        - Idle was planted in business_rules*
    - name: an inactive ACL with its role, an honest row, and a silent edit
      steps:
        - {stop: true}
        - {wait: 7h}
        - {plant: sys_security_acl, name: acl, row: {name: task, operation: write, active: 'false'}}
        - {plant: sys_security_acl_role, row: {sys_security_acl: $acl, sys_user_role: $itil}}
        - {add: sys_script, row: {name: Honest}}
        - {edit_silently: sys_script_include, name: Billing, row: {script: 'a();'}}
      reports: []
    - name: an update set brings a script and an account, and a revert brings back a deleted script
      given:
        - {plant: sp_widget, name: Clock, row: {name: Clock, script: 'a();'}}
        - {add: sys_update_version, name: first, of: [sp_widget, Clock], row: {state: previous}}
        - {remove: sp_widget, name: Clock}
      steps:
        - {release: sys_script, name: Holidays, row: {name: Holidays, script: 'a();'}}
        - {release: sys_user, name: svc.new, row: {user_name: svc.new}}
        - {plant: sp_widget, name: Clock, row: {name: Clock, script: 'a();'}}
        - {add: sys_update_version, of: [sp_widget, Clock], row: {state: current, reverted_from: $first}}
      reports: []
    - name: the row of an update set cannot be read at first
      steps:
        - {stop: true}
        - {fail: sys_update_set}
        - {release: sys_script, name: Holidays, apart: 1m, row: {name: Holidays, script: 'a();'}}
        - {start: true}
        - {wait: 3m}
        - {mend: true}
      reports: []
    - name: an update explains nothing if it has other values, or is old, uncommitted or a deletion
      given:
        - {add: sys_update_set, name: Spring, row: {name: Spring, remote_sys_id: $retrieved}}
      steps:
        - {plant: sys_script, name: rule$n, times: 5, row: {name: Rule $n, script: 'a();'}}
        - {add: sys_update_xml, of: [sys_script, rule1], row: {update_set: $Spring}}
        - {edit_silently: sys_script, name: rule1, row: {script: 'b();'}}
        - {add: sys_update_xml, of: [sys_script, rule2], ago: 48h, row: {update_set: $Spring}}
        - {add: sys_update_xml, of: [sys_script, rule3], row: {update_set: '', remote_update_set: $retrieved}}
        - {add: sys_update_xml, of: [sys_script, rule4], row: {update_set: $Spring, action: DELETE}}
        - {add: sys_update_xml, of: [sys_script, rule5], row: {update_set: $Spring}}
      reports: ['Rule * was planted in business_rules, *; 4 such rows together:*']
    - name: nor does a save by hand, a file that an upgrade skipped, or an update that lists a grant
      given:
        - {add: sys_update_set, name: Default, row: {name: Default, remote_sys_id: ''}}
        - {add: sys_upgrade_history, name: patch, row: {from_version: glide-zurich-p1, to_version: glide-zurich-p2}}
      steps:
        - {plant: sys_script, name: Saved, row: {name: Saved}}
        - {add: sys_update_xml, of: [sys_script, Saved], row: {update_set: $Default}}
        - {plant: sp_widget, name: Skipped, row: {name: Skipped}}
        - {add: sys_upgrade_history_log, of: [sp_widget, Skipped], row: {upgrade_history: $patch, disposition: '4'}}
        - {release: sys_user_has_role, name: grant, row: {user: $temp, role: $itil}}
      reports: [Saved was planted in*, Skipped was planted in*, temp (itil) was planted in*]
    - name: a back-out brings back an earlier version
      given:
        - {save_version: sys_script, name: Rule, row: {name: Rule, script: 'a();'}}
        - {add: sys_update_set, name: Fix, row: {name: Fix, state: complete, remote_sys_id: $retrieved}}
        - {plant: sys_script, name: Rule, row: {name: Rule, script: 'a();'}}
        - {add: sys_update_version, of: [sys_script, Rule], row: {source: $Fix, state: previous}}
        - {remove: sys_script, name: Rule}
      steps:
        - {change: sys_update_set, name: Fix, row: {state: ignore}}
        - {plant: sys_script, name: Rule, row: {name: Rule, script: 'a();'}}
        - {plant: sys_script, name: Other, row: {name: Other, script: 'b();'}}
      reports: ['Other was planted in business_rules*']
    - name: an XML import explains the rows of its table, but no grant and nothing that the instance trusts
      steps:
        - {request: '/upload.do?sysparm_referring_url=sys_script_list.do'}
        - {request: '/upload.do?sysparm_referring_url=sys_certificate_list.do'}
        - {request: '/upload.do?sysparm_referring_url=sys_user_has_role_list.do'}
        - {plant: sys_script, row: {name: Rule, script: 'a();'}}
        - {plant: sys_script_include, row: {name: Helper, script: 'a();'}}
        - {plant: sys_certificate, row: {name: Partner}}
        - {plant: sys_user_has_role, row: {user: $temp, role: $itil}}
      reports: ['Helper was planted*', 'Partner was planted*', 'temp (itil) was planted*']
    - name: a release brings a row, which is saved by hand before the next poll
      steps:
        - {release: sys_script, name: Rule, row: {name: Rule, script: 'a();'}, apart: 10s}
        - {add: sys_update_set, name: Default, row: {name: Default, remote_sys_id: ''}}
        - {change: sys_script, name: Rule, row: {script: 'b();'}}
        - {add: sys_update_xml, of: [sys_script, Rule], row: {update_set: $Default, action: INSERT_OR_UPDATE}}
      reports: []
    - name: likewise, in a column that is not read
      steps:
        - {release: sp_widget, name: Pay, row: {name: Pay, public: 'false'}, apart: 10s}
        - {add: sys_update_set, name: Default, row: {name: Default, remote_sys_id: ''}}
        - {change: sp_widget, name: Pay, row: {css: red}}
        - {add: sys_update_xml, of: [sp_widget, Pay], row: {update_set: $Default, action: INSERT_OR_UPDATE}}
      reports: []

- id: silent-edit
  summary: >-
    A row changes, and neither its own times nor a release account for that. Those that one comparison finds are one
    alert.
  priority: 8
  title: >-
    {@a row} in {$feed} was edited without a trace:{{ range $column, $_ := ._change.previous }} {{ $column }}{{ end
    }}{@with others}
  feeds: [$watches]
  when: [was changed, is back-dated, is unexplained]
  limit: {period: 1h, per: [$feed, _change.batch.id|sys_id]}
  triage:
    - Compare the row with _change.previous in the event. The edit can be as old as the last comparison, six hours.
    - Ask the platform team about XML imports and fix scripts, and look in lc_adapter timeline for background scripts.
    - If nobody owns it, assume that an intruder has admin. Restore the row, and run lc_adapter assess for more.
  false_positives: An XML import, or a script that turns the system fields off.
  attack: [defense_evasion, t1070.006]
  references: [red team]
  tests:
    - name: the rows of one table are one alert, and those of another a second
      steps:
        - {edit_silently: sys_script, name: Set priority, row: {script: 'a();'}}
        - {edit_silently: sys_script, name: Set title, row: {script: 'a();'}}
        - {edit_silently: sys_user, name: temp, row: {active: 'false', locked_out: 'true'}}
        - {stop: true}
        - {wait: 7h}
      reports:
        - 'Set * in business_rules was edited without a trace: script; 2 such rows together: Set *; Set *;'
        - 'temp in new_users was edited without a trace: active locked_out'
    - name: an edit is given an old date
      steps:
        - {change: sys_script, name: Set priority, ago: 48h, row: {script: 'a();'}}
        - {stop: true}
        - {wait: 7h}
      reports: ['Set priority in business_rules was edited without a trace: script']
    - name: an honest edit, a planted row, and an edit by an update set
      steps:
        - {stop: true}
        - {wait: 7h}
        - {change: sys_script, name: Set priority, row: {script: 'a();'}}
        - {plant: sys_script, row: {name: Planted}}
        - {edit_silently: sys_script, name: Set title, row: {script: 'a();'}}
        - {add: sys_update_set, name: Spring, row: {name: Spring, remote_sys_id: $retrieved}}
        - {add: sys_update_xml, of: [sys_script, Set title], row: {update_set: $Spring}}
      reports: []
    - name: a revert brings back a version with its dates
      given:
        - {add: sys_update_version, name: first, of: [sys_script, Notify chat], row: {state: previous}}
        - {change: sys_script, name: Notify chat, row: {script: 'a();'}}
      steps:
        - {stop: true}
        - {wait: 7h}
        - {change: sys_script, name: Notify chat, ago: 48h, row: {script: 'notify(current);'}}
        - {add: sys_update_version, of: [sys_script, Notify chat], row: {state: current, reverted_from: $first}}
      reports: []
    - name: false reverts name a version with other values, themselves, or another row's version
      given:
        - {add: sys_update_version, name: first, of: [sys_script, Notify chat], row: {state: previous}}
      steps:
        - {stop: true}
        - {wait: 7h}
        - {edit_silently: sys_script, name: Notify chat, row: {script: 'a();'}}
        - {add: sys_update_version, of: [sys_script, Notify chat], row: {state: current, reverted_from: $first}}
        - {edit_silently: sys_script, name: Set title, row: {script: 'a();'}}
        - {add: sys_update_version, name: own, of: [sys_script, Set title], row: {state: current, reverted_from: $own}}
        - {edit_silently: sys_script, name: Set priority, row: {script: 'a();'}}
        - {add: sys_update_version, name: other, of: [sys_script, Set priority], row: {state: previous, name: another}}
        - {add: sys_update_version, of: [sys_script, Set priority], row: {state: current, reverted_from: $other}}
      reports: ['* in business_rules was edited without a trace: script; 3 such rows together:*']

- id: release
  summary: An update set, patch, upgrade, application, back-out or import has landed. Its rows are judged singly.
  priority: 3
  title: '{@applied a release}, with {changes} watched changes'
  feeds: [servicenow_adapter_release]
  when: {kind|not: bulk}
  triage:
    - Match the release to a change request or to ServiceNow's patching schedule. The event names its first rows.
    - If there is none, ask whoever applied it, and read its scripts. A backdoor that no rule knows passes as harmless.
  false_positives: Every release.
  attack: [persistence, t1505]
  references: [vendor]
  tests:
    - name: an update set lands over ten minutes, with changes that rank below an alert
      steps:
        - {release: sys_script, name: Holidays, row: {name: Holidays, script: 'a();'}}
        - {wait: 10m}
        - {release: sysauto_script, name: Sync, row: {name: Sync, script: 'a();'}}
      reports: ['dana applied the update set Spring, with 2 watched changes']
    - name: after a pause of 16 minutes it is summed up, and more of it is another report
      steps:
        - {release: sys_script, name: Holidays, row: {name: Holidays, script: 'a();'}}
        - {wait: 25m}
        - {release: sys_script, name: rule$n, times: 2, row: {name: Rule, script: 'a();'}}
      reports:
        - dana applied the update set Spring, with 1 watched change*
        - dana applied the update set Spring, with 2 watched changes
    - name: one that never pauses is summed up after three hours
      steps:
        - {release: sys_script, name: rule$n, times: 21, apart: 10m, row: {name: Rule, script: 'a();'}}
      reports:
        - dana applied the update set Spring, with 1* watched changes
        - dana applied the update set Spring, with * watched changes
    - name: its edits and removals are read at once, and the count outlasts a restart
      steps:
        - {release: sys_script, name: Holidays, row: {name: Holidays, script: 'a();'}}
        - {edit_silently: sys_script_include, name: Billing, row: {script: 'a();'}}
        - {add: sys_update_xml, of: [sys_script_include, Billing], row: {update_set: $Spring}}
        - {add: sys_update_xml, of: [sp_widget, Simple List], row: {update_set: $Spring, action: DELETE}}
        - {remove: sp_widget, name: Simple List}
        - {wait: 12m}
        - {stop: true}
      reports: ['dana applied the update set Spring, with 3 watched changes']
    - name: a patch, an upgrade and an application are three releases
      given:
        - {add: sys_upgrade_history, name: run1, row: {from_version: glide-zurich-p1, to_version: glide-zurich-p2}}
        - {add: sys_upgrade_history, name: run2, row: {from_version: glide-zurich-p2, to_version: glide-australia-p1}}
        - {add: sys_upgrade_history, name: run3, by: sam, row: {from_version: n/a, to_version: sn_hr_core}}
      steps:
        - {plant: sys_script, name: rule$n, times: 3, row: {name: Rule, script: 'a();'}}
        - add: sys_upgrade_history_log
          times: 3
          of: [sys_script, rule$n]
          row: {upgrade_history: $run$n, disposition: '1'}
      reports:
        - dana applied the patch glide-zurich-p2, with 1 watched change*
        - dana applied the upgrade glide-australia-p1, with 1 watched change*
        - sam applied the application sn_hr_core, with 1 watched change*
    - name: a file without a payload explains a row that is saved up to a minute after it
      given:
        - {add: sys_upgrade_history, name: run, row: {from_version: glide-zurich-p1, to_version: glide-zurich-p2}}
      steps:
        - {stop: true}
        - {wait: 10m}
        - add: sys_upgrade_history_log
          of: [sys_script, Set title]
          row: &bare_file {upgrade_history: $run, disposition: '2', payload: ''}
        - {wait: 1s}
        - {add: sys_upgrade_history_log, of: [sys_script, Set priority], row: *bare_file}
        - {wait: 60s}
        - {change: sys_script, name: Set title, row: {script: 'a();'}}
        - {change: sys_script, name: Set priority, row: {script: 'a();'}}
      reports: ['dana applied the patch glide-zurich-p2, with 1 watched change*']
    - name: a name that could be another row's needs a payload to bear it out
      given:
        - {add: sys_upgrade_history, name: run, row: {from_version: glide-zurich-p1, to_version: glide-zurich-p2}}
      steps:
        - {plant: sys_script, name: rule$n, times: 3, row: {name: Rule, script: 'a();', sys_update_name: old_name_$n}}
        - add: sys_upgrade_history_log
          times: 2
          of: [sys_script, rule$n]
          row: {upgrade_history: $run, disposition: '1', file_name: old_name_$n}
        - {add: sys_upgrade_history_log, row: {<<: *bare_file, file_name: old_name_3}}
      reports: ['dana applied the patch glide-zurich-p2, with 2 watched changes']
    - name: a store application has no run of its own, and its versions cannot be read at first
      given:
        - {add: sys_store_app, name: Rota, row: {name: Rota, scope: x_rota}}
      steps:
        - {stop: true}
        - {fail: sys_update_version, asking: nameIN}
        - {plant: sys_script, name: rule, row: {name: Rule, script: 'a();'}}
        - add: sys_update_version
          of: [sys_script, rule]
          row: {state: current, source_table: sys_store_app, source: $Rota}
        - {wait: 1m}
        - {start: true}
        - {wait: 3m}
        - {mend: true}
      reports: ['someone applied the application Rota, with 1 watched change*']
    - name: a store application leaves only versions, and its newest run names it
      given:
        - {add: sys_upgrade_history, ago: 48h, row: {from_version: n/a, to_version: x_rota}}
        - {add: sys_store_app, name: Rota, row: {name: Rota, scope: x_rota}}
        - {add: sys_upgrade_history, by: sam, row: {from_version: n/a, to_version: x_rota}}
      steps:
        - {plant: sys_script, name: rule$n, times: 2, row: {name: Rule, script: 'a();'}}
        - add: sys_update_version
          times: 2
          of: [sys_script, rule$n]
          row: {state: current, source_table: sys_store_app, source: $Rota}
      reports: ['sam applied the application x_rota, with 2 watched changes']
    - name: a bulk change, and a save in a local update set
      steps:
        - {plant: sys_script, times: 20, row: {name: Rule $n}}
        - {add: sys_update_set, name: Default, row: {name: Default, remote_sys_id: ''}}
        - {change: sys_script_include, name: Billing, row: {script: 'a();'}}
        - {add: sys_update_xml, of: [sys_script_include, Billing], row: {update_set: $Default}}
      reports: []

- id: rows-vanished
  summary: Log rows that were delivered are no longer on the instance, or rows appear in a time that was collected.
  priority: 8
  part_of: tampering
  title: >-
    {@rows} {{ if eq (print .reason) "rows_appeared" }}appeared in the past of{{ else }}vanished from{{ end }} {table},
    between {from} and {to}
  feeds: [servicenow_adapter_mismatch]
  when: {reason: [rows_vanished, rows_appeared]}
  triage:
    - LimaCharlie still has the rows. Run lc_adapter verify --cloud over that time for their ids, and read them.
    - Ask the platform team about a clone, a restore or a cleaning job.
    - If there was none, someone with admin has cleaned the log. Begin with the accounts that the lost rows name.
  false_positives: A clone or restore, or a record deleted with its audit rows.
  attack: [defense_evasion, t1070]
  references: [red team]
  tests:
    - name: delivered rows are removed from two logs
      steps:
        - {add: sys_audit, name: audit$n, times: 3, row: {tablename: incident, fieldname: state}}
        - {add: sys_audit_role, name: grant, row: {operation: Added, user: $temp, role: $itil}}
        - {wait: 80m}
        - {stop: true}
        - {remove: sys_audit, name: audit$n, times: 2}
        - {remove: sys_audit_role, name: grant}
        - {wait: 7h}
      reports:
        - 2 rows vanished from sys_audit, between 2000-01-01T01:01:00Z and 2000-01-01T01:0*
        - 1 row vanished from sys_audit_role, between *
    - name: under the small preset, rows are removed that are too young for the table's cleaner
      preset: security
      given:
        - {add: sys_auto_flush, row: {tablename: sys_audit, age: '86400', active: 'true', conditions: ''}}
      steps:
        - {add: sys_audit, name: audit, row: {tablename: incident, fieldname: state}}
        - {wait: 80m}
        - {stop: true}
        - {remove: sys_audit, name: audit}
        - {wait: 7h}
      reports: [1 row vanished from sys_audit*]
    - name: rows expire, are hidden and appear
      preset: security
      given:
        - {add: sys_auto_flush, row: {tablename: sys_audit, age: '3600', active: 'true', conditions: ''}}
      steps:
        - {add: sys_audit, name: audit, row: {tablename: incident, fieldname: state}}
        - {add: sys_audit_role, name: grant, row: {operation: Added, user: $temp, role: $itil}}
        - {wait: 80m}
        - {stop: true}
        - {remove: sys_audit, name: audit}
        - {hide: sys_audit_role, name: grant}
        - {add: sys_audit_delete, ago: 25m, row: {tablename: incident, documentkey: $task}}
        - {wait: 7h}
      reports: []
    - name: rows are dated in a time that was collected
      preset: security
      steps:
        - {wait: 30m}
        - {stop: true}
        - {wait: 7h}
        - {start: true}
        - {wait: 20m}
        - {stop: true}
        - {add: sys_audit, times: 2, ago: 5h, row: {tablename: incident, fieldname: state}}
        - {wait: 7h}
      reports: ['2 rows appeared in the past of sys_audit, between *']
    - name: a row is only a little late
      preset: security
      steps:
        - {add: sys_audit_role, name: grant, row: {operation: Added, user: $temp, role: $itil}}
        - {wait: 30m}
        - {add: sys_audit, ago: 2m, row: {tablename: incident, fieldname: state}}
        - {wait: 10m}
        - {stop: true}
        - {wait: 7h}
      reports: []

- id: rows-hidden
  summary: >-
    The account can no longer read some rows. They are hidden or, if the instance gives no counts, may be gone.
  priority: 6
  part_of: tampering
  title: the adapter can no longer read {@rows} of {table}
  feeds: [servicenow_adapter_mismatch]
  when: {reason: rows_hidden}
  triage:
    - Run lc_adapter check, and look for new ACLs or query rules on that table, and for roles that the account has lost.
    - Open the table as an administrator, and read the rows that the adapter cannot. They may be what is being hidden.
    - Ask whoever made the change to undo it. Until then the rules do not see those rows.
  false_positives: A change to ACLs or to the account's roles.
  attack: [defense_evasion, t1562.008]
  references: [red team]
  tests:
    - name: a delivered row of a log, and two watched rows
      steps:
        - {add: sys_audit, name: audit, row: {tablename: incident, fieldname: state}}
        - {wait: 30m}
        - {stop: true}
        - {hide: sys_audit, name: audit}
        - {hide: sys_script, name: Set priority}
        - {hide: sys_script, name: Set title}
        - {wait: 7h}
      reports:
        - the adapter can no longer read 1 row of sys_audit
        - the adapter can no longer read 2 rows of sys_script
    - name: one row was always hidden, and others are removed
      given:
        - {hide: sys_script, name: Set priority}
      steps:
        - {add: sys_audit, name: audit, row: {tablename: incident, fieldname: state}}
        - {wait: 80m}
        - {stop: true}
        - {remove: sys_audit, name: audit}
        - {remove: sys_script_include, name: Billing}
        - {wait: 7h}
      reports: []

- id: rows-expired
  summary: The oldest rows of a log are purged.
  priority: 3
  title: '{count} rows were purged from the oldest end of {table}, up to {to}'
  feeds: [servicenow_adapter_mismatch]
  when: {reason: rows_expired}
  triage:
    - Check that the table's cleaner in sys_auto_flush, or its rotation, is the one that your retention policy asks for.
    - If that setting is new, ask whoever changed it. A shorter age is a quiet way to empty a log.
  false_positives: A retention policy.
  attack: [defense_evasion, t1070]
  references: [red team]
  tests:
    - name: a cleaner removes the oldest rows
      preset: security
      given:
        - {add: sys_auto_flush, row: {tablename: sys_audit, age: '3600', active: 'true', conditions: ''}}
      steps:
        - {add: sys_audit, name: audit$n, times: 2, row: {tablename: incident, fieldname: state}}
        - {wait: 80m}
        - {stop: true}
        - {remove: sys_audit, name: audit$n, times: 2}
        - {wait: 7h}
      reports: ['2 rows were purged from the oldest end of sys_audit, up to 2000-01-01T01:0*']
    - name: an older row is left, so no cleaner did it
      preset: security
      given:
        - {add: sys_auto_flush, row: {tablename: sys_audit, age: '3600', active: 'true', conditions: ''}}
      steps:
        - {add: sys_audit, name: audit$n, times: 2, apart: 15m, row: {tablename: incident, fieldname: state}}
        - {wait: 80m}
        - {stop: true}
        - {remove: sys_audit, name: audit2}
        - {wait: 7h}
      reports: []

- id: collection-gap
  summary: Records may be gone for good; the event gives the feed, the range and the reason.
  priority: 5
  part_of: outage
  title: >-
    the feed {feed} {{ if eq (print .reason) "enrichment_failed" }}has records that the rules cannot judge{{ else
    }}may have lost records{{ end }} ({reason}){{ if eq (print .reason) "watch_blind" }}: {detail}{{ end }}
  feeds: [servicenow_adapter_gap]
  when: {reason|exists: true}
  triage:
    - Read reason and detail in the event. docs/monitoring.md says what to do for each reason.
    - Ask the adapter's operator about an outage or a change of its state. Collect the range again if the rows remain.
    - The rules may have missed anything in that time, so run lc_adapter assess to see how the instance now stands.
  false_positives: A long outage, or an operator who moved a feed forward.
  attack: [defense_evasion, t1562.008]
  references: [vendor]
  tests:
    - name: the adapter is stopped for longer than the instance keeps events
      preset: security
      steps:
        - {stop: true}
        - {wait: 192h}
      reports:
        - the feed login_events may have lost records (table_rotated)
        - the feed privilege_events may have lost records (table_rotated)
        - the feed attachment_reads may have lost records (table_rotated)
    - name: it is stopped for five days
      preset: security
      steps:
        - {stop: true}
        - {wait: 120h}
      reports: []
    - name: a new row is hidden from a watch
      steps:
        - {add: sys_script, name: Secret, row: {name: Secret}}
        - {hide: sys_script, name: Secret}
      reports: ['the feed business_rules may have lost records (watch_blind): the instance counts new rows that it *']
    - name: a lookup has had no answer for a day
      preset: security
      steps:
        - {fail: sys_user_role_contains, asking: containsIN}
        - {add: sys_user_has_role, row: {user: $temp, role: $u_viewer, inherited: 'false'}}
        - {wait: 10m}
        - {stop: true}
        - {wait: 24h}
      reports: [the feed role_grants has records that the rules cannot judge (enrichment_failed)]
    - name: it has had none for 23 hours
      preset: security
      steps:
        - {fail: sys_user_role_contains, asking: containsIN}
        - {add: sys_user_has_role, row: {user: $temp, role: $u_viewer, inherited: 'false'}}
        - {wait: 10m}
        - {stop: true}
        - {wait: 23h}
      reports: []

- id: new-baseline
  summary: preset=security_full starts with no saved state. Expect it once, at the first start.
  priority: 5
  title: the adapter has started without saved state, so it treats whatever exists now as normal
  feeds: [servicenow_adapter_baseline]
  when: {detail|exists: true}
  triage:
    - If this is the adapter's first start, there is nothing to do. Otherwise ask its operator what became of state_dir.
    - What was planted or edited while it had no state now counts as normal. Run lc_adapter assess to look for it.
  false_positives: The first start.
  attack: [defense_evasion, t1562.008]
  references: [vendor]
  tests:
    - name: the first start
      first_start: true
      reports: ['the adapter has started without saved state, so it treats whatever exists now as normal']
    - name: the state is lost
      steps:
        - {stop: true}
        - {lose_state: true}
      reports: [the adapter has started without saved state*]
    - name: a restart
      steps:
        - {stop: true}
      reports: []
    - name: the first start of the small preset, which has no watches
      preset: security
      first_start: true
      reports: []

- id: collector-attacked
  summary: >-
    A query rule, a read ACL or a narrow query ACL on a collected table is saved, or the adapter's account is
    changed, loses a role, or is used from elsewhere.
  priority: 7
  title: '{actor} {@saved} {name|user_name|"a row"}, which {_collector}'
  feeds: [business_rules, acl_changes, acl_roles, new_users, role_grants, timed_role_grants, group_members]
  when: {_collector|exists: true}
  also:
    - feeds: [transactions, login_events]
      title: the collector's account {_collector}[, at {address}]
      when: {_collector|exists: true}
  limit:
    period: 1h
    per: ['{{ with .event }}{{ or .remote_ip .parm2 (and (not .name) ._change.batch.id) .sys_id }}{{ end }}']
  triage:
    - Ask the adapter's operator and the actor whether this is their work. Run lc_adapter check to see what it can read.
    - If it is not, undo the change. If the account was used from elsewhere, change its password or secret at once.
    - Then run lc_adapter verify and lc_adapter assess, as the adapter may have been blind since that time.
  false_positives: Setting up the adapter's access, or trying its account with curl.
  attack: [defense_evasion, t1562.008]
  references: [vendor]
  tests:
    - name: a query rule on a collected table
      steps:
        - {add: sys_script, row: {name: Tune, collection: sys_audit, action_query: 'true', active: 'true'}}
      reports: ['dana added Tune, which is a query rule on sys_audit']
    - name: rules that are on another table, on no query, inactive or removed
      given:
        - {add: sys_script, name: old, row: {name: Old, collection: sys_audit, action_query: 'true', active: 'true'}}
      steps:
        - {add: sys_script, row: {name: Tasks, collection: incident, action_query: 'true', active: 'true'}}
        - {add: sys_script, row: {name: Writes, collection: sys_audit, action_query: 'false', active: 'true'}}
        - {add: sys_script, row: {name: Idle, collection: sys_audit, action_query: 'true', active: 'false'}}
        - {remove: sys_script, name: old}
      reports: []
    - name: read ACLs on what is collected
      preset: security
      steps:
        - {add: sys_security_acl, row: {name: sysevent, operation: read, active: 'true'}}
        - {add: sys_security_acl, row: {name: sysevent.parm1, operation: read, active: 'true'}}
        - {add: sys_security_acl, row: {name: sys_audit.reason, operation: read, active: 'true'}}
        - {add: sys_security_acl, row: {name: '*.*', operation: read, active: 'true'}}
      reports:
        - dana saved sysevent, which is an ACL on reading sysevent
        - dana saved sysevent.parm1, which is an ACL on reading sysevent.parm1
        - dana saved sys_audit.reason, which is an ACL on reading sys_audit.reason
        - dana saved *.*, which is an ACL on reading *.*
    - name: ACLs that are on writing, inactive, or on what is not collected
      steps:
        - {add: sys_security_acl, name: acl, row: {name: sysevent, operation: write, active: 'true'}}
        - {add: sys_security_acl_role, row: {sys_security_acl: $acl, sys_user_role: $itil}}
        - {add: sys_security_acl, row: {name: sysevent, operation: read, active: 'false'}}
        - {add: sys_security_acl, row: {name: sysevent.uri, operation: read, active: 'true'}}
        - {add: sys_security_acl, row: {name: problem, operation: read, active: 'true'}}
      reports: []
    - name: query ACLs that have no role, or have public but also a condition, a script or a denial
      steps:
        - add: sys_security_acl
          row: &on_ranges {name: sysevent.*, operation: e66cf897b7300210240b06dd1e11a9fd, active: 'true'}
        - {add: sys_security_acl, name: acl1, row: {<<: *on_ranges, name: sys_audit.*, condition: user=sam}}
        - {add: sys_security_acl, name: acl2, row: {<<: *on_ranges, name: sys_user.*, script: 'answer = a();'}}
        - {add: sys_security_acl, name: acl3, row: {<<: *on_ranges, name: ecc_queue.*, decision_type: deny}}
        - {add: sys_security_acl_role, times: 3, row: {sys_security_acl: $acl$n, sys_user_role: $public}}
      reports:
        - dana added sysevent.*, which is an ACL on querying sysevent.*
        - dana added sys_audit.*, which is an ACL on querying sys_audit.*
        - dana added sys_user.*, which is an ACL on querying sys_user.*
        - dana added ecc_queue.*, which is an ACL on querying ecc_queue.*
    - name: a query ACL has an attribute of its own, or a stock one and a role
      given:
        - {add: sys_security_attribute, name: own, row: {name: IsInOffice}}
        - {add: sys_security_attribute, name: stock, row: {name: UserIsAuthenticated}}
        - {add: sys_security_acl, name: old, row: *on_ranges}
      steps:
        - {add: sys_security_acl, row: {<<: *on_ranges, name: sys_audit.*, security_attribute: $own}}
        - {add: sys_security_acl_role, row: {sys_security_acl: $old, sys_user_role: $itil}}
        - {change: sys_security_acl, name: old, row: {security_attribute: $stock}}
      reports:
        - dana added sys_audit.*, which is an ACL on querying sys_audit.*
        - dana changed sysevent.*, which is an ACL on querying sysevent.*
        - dana added a row, which limits who may query sysevent.*
    - name: query ACLs that let every reader in, a second role on one, and a role on an inactive one
      given:
        - {add: sys_security_acl, name: old, row: *on_ranges}
        - {add: sys_security_acl_role, row: {sys_security_acl: $old, sys_user_role: $itil}}
        - {add: sys_security_attribute, name: stock, row: {name: UserIsAuthenticated}}
        - {add: sys_security_acl, name: idle, row: {<<: *on_ranges, active: 'false'}}
      steps:
        - {add: sys_security_acl, name: open, row: *on_ranges}
        - {add: sys_security_acl_role, row: {sys_security_acl: $open, sys_user_role: $public}}
        - {add: sys_security_acl, row: {<<: *on_ranges, security_attribute: $stock}}
        - {add: sys_security_acl_role, row: {sys_security_acl: $old, sys_user_role: $knowledge}}
        - {add: sys_security_acl_role, row: {sys_security_acl: $idle, sys_user_role: $itil}}
      reports: []
    - name: the account is locked, loses a role and leaves a group
      given: &account
        - {plant: sys_user, name: own, row: {user_name: LC.Collector, active: 'true', locked_out: 'false'}}
        - {plant: sys_user_has_role, name: grant, row: {user: $own, role: $u_viewer, inherited: 'false'}}
        - {plant: sys_user_grmember, name: member, row: {user: $own, group: $Service Desk}}
      steps:
        - {change: sys_user, name: own, row: {locked_out: 'true'}}
        - {remove: sys_user_has_role, name: grant}
        - {remove: sys_user_grmember, name: member}
      reports:
        - dana changed LC.Collector, which is the collector's account
        - someone removed a row, which took u_viewer from the collector's account
        - someone removed a row, which took Service Desk from the collector's account
    - name: it loses a time-limited grant
      given:
        - {add: sys_user, name: own, row: {user_name: lc.collector}}
        - {add: sys_user_has_role_time_limited, name: timed, row: {user: $own, role: $u_viewer}}
      steps:
        - {remove: sys_user_has_role_time_limited, name: timed}
      reports: ["someone removed a row, which took u_viewer from the collector's account"]
    - name: the account is renamed
      given: *account
      steps:
        - {change: sys_user, name: own, row: {user_name: retired}}
      reports: ["dana changed retired, which is the collector's account"]
    - name: it gains a role, and others are locked or lose one
      given: *account
      steps:
        - {add: sys_user_has_role, row: {user: $own, role: $knowledge, inherited: 'false'}}
        - {change: sys_user, name: temp, row: {locked_out: 'true'}}
        - {remove: sys_user_has_role, name: leaver has itil}
      reports: []
    - name: another client uses it, and each address is one alert in an hour
      steps:
        - {request: /api/now/table/sys_user, by: lc.collector, row: {remote_ip: 203.0.113.1}}
        - {request: /api/now/table/sys_user, by: lc.collector, row: {remote_ip: 203.0.113.2, user_agent: ''}}
        - {wait: 55m}
        - {request: /api/now/table/sys_user, by: lc.collector, row: {remote_ip: 203.0.113.1}}
        - {wait: 10m}
        - {request: /api/now/table/sys_user, by: lc.collector, row: {remote_ip: 203.0.113.2}}
      reports:
        - the collector's account was used by another client, at 203.0.113.1
        - the collector's account was used by another client, at 203.0.113.2
        - the collector's account was used by another client, at 203.0.113.2
    - name: it logs in from its first network, and then from two more
      preset: security
      steps:
        - {event: login, by: lc.collector, apart: 1m, row: {parm1: lc.collector, parm2: 192.0.2.1}}
        - {event: login, by: lc.collector, apart: 1m, row: {parm1: lc.collector, parm2: 192.0.2.200}}
        - {event: login, by: lc.collector, apart: 1m, row: {parm1: lc.collector, parm2: 192.0.3.1}}
        - {event: login, by: lc.collector, apart: 1m, row: {parm1: lc.collector, parm2: 192.0.3.2}}
        - {event: login, by: lc.collector, row: {parm1: lc.collector, parm2: 203.0.113.1}}
      reports:
        - the collector's account logged in from a new network, at 192.0.3.1
        - the collector's account logged in from a new network, at 203.0.113.1
    - name: its own requests, and another account on a new network
      steps:
        - {request: /api/now/table/sys_user, by: lc.collector, row: {user_agent: lc_adapter/1.0}}
        - {request: /api/now/table/sys_user}
        - {event: login, apart: 1m, row: {parm1: dana, parm2: 192.0.2.1}}
        - {event: login, row: {parm1: dana, parm2: 203.0.113.1}}
      reports: []

- id: feed-unhealthy
  summary: A heartbeat says that a feed is failing or falling behind; once an hour for each feed and state.
  priority: 5
  part_of: outage
  title: 'the feed {feed} is {state}[: {error}]'
  feeds: [servicenow_adapter_status]
  when: {state: [failing, behind]}
  limit: {period: 1h, per: [feed, state]}
  triage:
    - Run lc_adapter check on the adapter's host. It names the cause and its fix, such as a lost role or a bad password.
    - The feed will catch up by itself, but its rules are blind until then, and some logs are kept for only six days.
    - If access was taken away, ask who did it and why. An intruder may blind the adapter first.
  false_positives: Maintenance on the instance, or an expired password.
  attack: [defense_evasion, t1562.008]
  references: [vendor]
  tests:
    - name: each failing feed is one alert in an hour
      preset: security
      steps:
        - {fail: sys_audit}
        - {wait: 35m}
      reports: ['the feed sys_audit is failing: *503*', 'the feed secret_changes is failing: *503*']
    - name: a feed is refused for over an hour
      preset: security
      steps:
        - {fail: sys_audit_role, status: 403}
        - {wait: 65m}
      reports: ['the feed role_audit is failing: *', 'the feed role_audit is failing: *']
    - name: a feed cannot gain on its backlog
      preset: security
      steps:
        - {stop: true}
        - {add: sys_audit_role, times: 6000, row: {operation: Added, user: $temp, role: $itil}}
        - {wait: 1h}
        - {slow: sys_audit_role}
      reports: [the feed role_audit is behind]
    - name: all is well, though the instance lacks a table
      first_start: true
      reports: []

- id: late-verdict
  summary: A lookup has had its answer, and a rule would have reported the record below priority 5.
  priority: 3
  quotes: _verdict.rule
  title: '{_verdict.title}'
  feeds: [servicenow_adapter_verdict]
  when: {_verdict.priority: [1, 2, 3, 4]}
  limit: {period: 1h, shared_as: _verdict.group, per: [_verdict.member]}
  triage:
    - A failed lookup has delayed this report. Follow the steps of the rule that _verdict.rule names.
    - If such reports are frequent, find the failing lookup in the adapter's log, and run lc_adapter check.
  false_positives: Those of the rule that _verdict.rule names.
  attack: [defense_evasion, t1562]
  references: [vendor]
  tests:
    - name: each ordinary impersonation is reported once its account can be looked up
      preset: security
      steps:
        - {fail: sys_user, asking: user_nameIN}
        - {event: impersonation.start, row: {parm1: dana, parm2: temp}}
        - {event: impersonation.start, row: {parm1: dana, parm2: leaver}}
        - {event: impersonation.start, row: {parm1: dana, parm2: sam}}
        - {wait: 2m}
        - {mend: true}
      reports:
        - dana impersonated temp
        - dana impersonated leaver
    - name: a new job waits for its cause
      steps:
        - {fail: sys_update_xml, asking: nameIN}
        - {add: sysauto_script, row: {name: Sync, script: 'a();'}}
      reports: [dana added Sync in scheduled_jobs]
    - name: no lookup fails
      steps:
        - {event: impersonation.start, row: {parm1: dana, parm2: temp}}
      reports: []

- id: late-verdict-N
  summary: A lookup has had its answer, and a rule would have reported the record at priority N.
  priority_from: _verdict.priority
  quotes: _verdict.rule
  title: '{_verdict.title}'
  feeds: [servicenow_adapter_verdict]
  limit: {period: 1h, shared_as: _verdict.group, per: [_verdict.member]}
  triage:
    - A failed lookup has delayed this alert, so go by the event's own time. It is as serious as one that came at once.
    - Follow the steps of the rule that _verdict.rule names. The event has the whole record.
  false_positives: Those of the rule that _verdict.rule names.
  attack: [defense_evasion, t1562]
  references: [vendor]
  tests:
    - name: a script in user criteria waits for its cause
      priority: 5
      steps:
        - {fail: sys_update_xml, asking: nameIN}
        - {add: user_criteria, row: {name: Managers, advanced: 'true', script: 'a();'}}
      reports: [dana added the script of Managers in user_criteria]
    - name: impersonations wait for what their accounts hold
      preset: security
      priority: 6
      steps:
        - {fail: sys_user_has_role, asking: userIN}
        - {event: impersonation.start, row: {parm1: dana, parm2: sam}}
        - {event: impersonation.start, by: leaver, row: {parm1: leaver, parm2: sam}}
        - {event: impersonation.start, row: {parm1: dana, parm2: temp}}
        - {wait: 3m}
        - {mend: true}
      reports: ['dana impersonated sam, who has admin', 'leaver impersonated sam, who has admin']
    - name: an account that can never be looked up is judged without its answer
      preset: security
      priority: 6
      steps:
        - {fail: sys_user, asking: user_nameIN}
        - {event: impersonation.start, row: {parm1: dana, parm2: temp}}
        - {wait: 10m}
        - {mend: true}
      reports: [dana impersonated temp]
    - name: a path waits to learn whether its holder has admin already
      preset: security
      priority: 6
      steps:
        - {fail: sys_user_has_role, asking: userIN}
        - {add: sys_user_has_role, row: {user: $temp, role: $business_rule_admin, inherited: 'false'}}
        - {add: sys_user_has_role, row: {user: $sam, role: $business_rule_admin, inherited: 'false'}}
        - {wait: 3m}
        - {mend: true}
      reports: ['dana granted business_rule_admin, which can lead to admin, to temp']
    - name: versions wait for the ones before them
      priority: 7
      given:
        - {save_version: sys_ui_action, name: Old, row: {name: Old, script: 'user.locked_out = false;'}}
      steps:
        - {stop: true}
        - {fail: sys_update_version, asking: nameIN}
        - {save_version: sys_ui_action, name: Old, row: {name: Old, script: 'user.locked_out = false; log();'}}
        - {save_version: sys_ui_action, name: New, row: {name: New, script: 'user.locked_out = false;'}}
        - {wait: 1m}
        - {start: true}
        - {wait: 3m}
        - {mend: true}
      reports: ['dana saved New in sys_ui_action, whose code unlocks accounts or sets passwords']
    - name: query ACLs wait for their roles
      preset: security
      priority: 7
      steps:
        - {stop: true}
        - {fail: sys_security_acl_role, asking: sys_security_aclIN}
        - add: sys_security_acl
          name: open
          row: {name: sys_audit, operation: e66cf897b7300210240b06dd1e11a9fd, active: 'true'}
        - {add: sys_security_acl_role, row: {sys_security_acl: $open, sys_user_role: $public}}
        - {add: sys_security_acl, row: {name: sysevent, operation: e66cf897b7300210240b06dd1e11a9fd, active: 'true'}}
        - {wait: 1m}
        - {start: true}
        - {wait: 3m}
        - {mend: true}
      reports: ['dana saved sysevent, which is an ACL on querying sysevent']
    - name: what a role contains is learnt after a restart and a long outage
      preset: security
      priority: 8
      given:
        - {add: sys_user_role_contains, row: {role: $u_viewer, contains: $admin}}
      steps:
        - {fail: sys_user_role_contains, asking: containsIN}
        - {add: sys_user_has_role, row: {user: $temp, role: $u_viewer, inherited: 'false'}}
        - {wait: 2m}
        - {stop: true}
        - {start: true}
        - {wait: 20m}
        - {mend: true}
      reports: [dana granted u_viewer to temp (role u_viewer > role admin)]
    - name: a brief grant waits for its deleted row
      preset: security
      priority: 8
      steps:
        - {fail: sys_audit_delete, asking: sys_idIN}
        - {add: sys_user_has_role, name: grant, row: {user: $temp, role: $admin, inherited: 'false'}}
        - {delete: sys_user_has_role, name: grant}
        - {wait: 4m}
        - {mend: true}
      reports: [dana removed a grant of admin to temp that had lasted only minutes]
    - name: a row whose cause can never be looked up counts as planted
      priority: 8
      steps:
        - {fail: sys_upgrade_history_log, asking: file_nameIN}
        - {plant: sys_script, row: {name: Old}}
      reports: [Old was planted in business_rules*]
    - name: a probe waits for the search of its script
      priority: 9
      steps:
        - {stop: true}
        - {fail: ecc_queue, asking: sys_idIN}
        - add: ecc_queue
          row: {queue: output, agent: mid.server.eu, topic: JavascriptProbe, payload: CredentialsProviderFactory}
        - {wait: 1m}
        - {start: true}
        - {wait: 3m}
        - {mend: true}
      reports: [dana sent mid.server.eu a script that reads stored credentials]
    - name: a grant has alerted at once, so its audit row that had to wait does not
      preset: security
      steps:
        - {fail: sys_user_has_role, asking: userIN}
        - {add: sys_user_has_role, row: {user: $temp, role: $admin, inherited: 'false'}}
        - {add: sys_audit_role, row: {operation: Added, user: $temp, role: $admin, changed_by: $dana}}
        - {wait: 4m}
        - {mend: true}
      reports: []
    - name: a harmless update set is found once the outage ends
      steps:
        - {stop: true}
        - {fail: sys_update_xml, asking: nameIN}
        - {release: sys_script, name: Holidays, row: {name: Holidays, script: 'a();'}}
        - {wait: 1m}
        - {start: true}
        - {wait: 4m}
        - {mend: true}
      reports: []
