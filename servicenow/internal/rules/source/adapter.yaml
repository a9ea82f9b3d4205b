# What the adapter itself finds: that the past has changed, or that the other rules may be blind.

- id: backdated-row
  summary: >-
    A row other than an inactive ACL appears with times in the past, and no release lists it. Those that one poll
    finds are one alert.
  priority: 8
  title: >-
    {@a row} was planted in {$feed}, dated {sys_created_on} and credited to {sys_created_by|"nobody"}[, but made at
    {_change.made}]{@with others}
  feeds: [$watches]
  when:
    - was added
    - is back-dated
    - is no revert
    # An upgrade loads many inactive ACLs with their roles. They allow nothing until they are changed.
    - unless: {$feed: acl_changes, active: 'false'}
    - unless: {sys_security_acl.active: 'false'}
  limit: {period: 1h, per: [$feed, _change.batch.id|sys_id]}
  triage: [TODO]
  false_positives: An XML import, which keeps the times of its source.
  attack: [defense_evasion, t1070.006]
  references: [red team]

- id: silent-edit
  summary: >-
    A row changes, and neither its own times nor a release account for that. Those that one comparison finds are one
    alert.
  priority: 8
  title: >-
    {@a row} in {$feed} was edited without a trace:{{ range $column, $_ := ._change.previous }} {{ $column }}{{ end
    }}{@with others}
  feeds: [$watches]
  when: [was changed, is back-dated, is no revert]
  limit: {period: 1h, per: [$feed, _change.batch.id|sys_id]}
  triage: [TODO]
  false_positives: An XML import, or a script that turns the system fields off.
  attack: [defense_evasion, t1070.006]
  references: [red team]

- id: release
  summary: An update set, patch, upgrade or application has landed, and no rule would alert on anything in it.
  priority: 3
  title: '{@applied a release}, with {changes} watched changes'
  feeds: [servicenow_adapter_release]
  when: {priority: 0, kind|not: bulk}
  triage: [TODO]
  false_positives: Every release.
  attack: [persistence, t1505]
  references: [vendor]

- id: release-N
  summary: A release whose worst change, if made by hand, would alert at priority N.
  priority_from: priority
  title: >-
    {@applied a release}, in which {worst}{{ with .concerns }}{{ if ne (len .) 1 }}, the worst of {{ len . }}
    concerns{{ end }}{{ end }}
  feeds: [servicenow_adapter_release]
  when: {kind|not: bulk}
  triage: [TODO]
  false_positives: A release that is meant to do so.
  attack: [persistence, t1505]
  references: [vendor]

- id: bulk-change
  summary: >-
    Watches find 20 unexplained changes together, or some in four tables. All that come within minutes of each other
    are one alert, which names the worst.
  priority: 8
  title: >-
    {changes} rows were planted or edited without a trace, as after a clone[; among them, {worst}]. The first are{{
    range .names }} {{ . }};{{ end }}
  feeds: [servicenow_adapter_release]
  when: {kind: bulk}
  triage: [TODO]
  false_positives: A clone, a restore or a large XML import.
  attack: [defense_evasion, t1070.006]
  references: [vendor]

- id: rows-vanished
  summary: Log rows that were delivered are no longer on the instance.
  priority: 8
  title: '{@rows} vanished from {table}, between {from} and {to}'
  feeds: [servicenow_adapter_mismatch]
  when: {reason: rows_vanished}
  triage: [TODO]
  false_positives: A clone or restore, or a record deleted with its audit rows.
  attack: [defense_evasion, t1070]
  references: [red team]

- id: rows-appeared
  summary: Log rows appear in a time that was already collected.
  priority: 7
  title: '{@rows} appeared in the past of {table}, between {from} and {to}'
  feeds: [servicenow_adapter_mismatch]
  when: {reason: rows_appeared}
  triage: [TODO]
  false_positives: An import, a restore, or wider access for the account.
  attack: [defense_evasion, t1070.006]
  references: [red team]

- id: rows-hidden
  summary: >-
    The account can no longer read some rows. They are hidden or, if the instance gives no counts, may be gone.
  priority: 6
  title: the adapter can no longer read {@rows} of {table}
  feeds: [servicenow_adapter_mismatch]
  when: {reason: rows_hidden}
  triage: [TODO]
  false_positives: A change to ACLs or to the account's roles.
  attack: [defense_evasion, t1562.008]
  references: [red team]

- id: rows-expired
  summary: The oldest rows of a log are purged.
  priority: 3
  title: '{count} rows were purged from the oldest end of {table}, up to {to}'
  feeds: [servicenow_adapter_mismatch]
  when: {reason: rows_expired}
  triage: [TODO]
  false_positives: A retention policy.
  attack: [defense_evasion, t1070]
  references: [red team]

- id: collection-gap
  summary: Records may be gone for good; the event gives the feed, the range and the reason.
  priority: 5
  title: >-
    the feed {feed} {{ if eq (print .reason) "enrichment_failed" }}has records that the rules cannot judge{{ else
    }}may have lost records{{ end }} ({reason}){{ if eq (print .reason) "watch_blind" }}: {detail}{{ end }}
  feeds: [servicenow_adapter_gap]
  when: {reason|exists: true}
  triage: [TODO]
  false_positives: A long outage, or an operator who moved a feed forward.
  attack: [defense_evasion, t1562.008]
  references: [vendor]

- id: new-baseline
  summary: preset=security_full starts with no saved state. Expect it once, at the first start.
  priority: 5
  title: the adapter has started without saved state, so its watches take what they find for true
  feeds: [servicenow_adapter_baseline]
  when: {detail|exists: true}
  triage: [TODO]
  false_positives: The first start.
  attack: [defense_evasion, t1562.008]
  references: [vendor]

- id: collector-attacked
  summary: >-
    A query rule, a read ACL or a narrow query ACL on a collected table is saved, or the adapter's account is
    changed, loses a role, or is used from elsewhere.
  priority: 7
  title: '{actor} {@saved} {name|user_name|"a row"}, which {_collector}'
  feeds: [business_rules, acl_changes, acl_roles, new_users, role_grants, group_members]
  when: {_collector|exists: true}
  also:
    - feeds: [transactions, login_events]
      title: the collector's account {_collector}[, at {address}]
      when: {_collector|exists: true}
  limit:
    period: 1h
    per: ['{{ with .event }}{{ or .remote_ip .parm2 (and (not .name) ._change.batch.id) .sys_id }}{{ end }}']
  triage: [TODO]
  false_positives: Setting up the adapter's access, or trying its account with curl.
  attack: [defense_evasion, t1562.008]
  references: [vendor]

- id: feed-unhealthy
  summary: A heartbeat says that a feed is failing or falling behind; once an hour for each feed and state.
  priority: 5
  title: 'the feed {feed} is {state}[: {error}]'
  feeds: [servicenow_adapter_status]
  when: {state: [failing, behind]}
  limit: {period: 1h, per: [feed, state]}
  triage: [TODO]
  false_positives: Maintenance on the instance, or an expired password.
  attack: [defense_evasion, t1562.008]
  references: [vendor]

- id: late-verdict
  summary: A lookup has had its answer, and a rule would have reported the record below priority 5.
  priority: 3
  title: '{_verdict.title}'
  feeds: [servicenow_adapter_verdict]
  when: {_verdict.priority: [1, 2, 3, 4]}
  limit: {period: 1h, shared_as: _verdict.group, per: [_verdict.member]}
  triage: [TODO]
  false_positives: Those of the rule that _verdict.rule names.
  attack: [defense_evasion, t1562]
  references: [vendor]

- id: late-verdict-N
  summary: A lookup has had its answer, and a rule would have reported the record at priority N.
  priority_from: _verdict.priority
  title: '{_verdict.title}'
  feeds: [servicenow_adapter_verdict]
  limit: {period: 1h, shared_as: _verdict.group, per: [_verdict.member]}
  triage: [TODO]
  false_positives: Those of the rule that _verdict.rule names.
  attack: [defense_evasion, t1562]
  references: [vendor]
