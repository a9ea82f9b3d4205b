# Taking or destroying records and logs.

- id: mass-attachment-download
  summary: One user reads 100 attachments in 10 minutes.
  priority: 5
  title: '{actor} read 100 attachments in 10 minutes'
  feeds: [attachment_reads]
  when: {did: read an attachment}
  limit: {count: 100, period: 10m, per: [sys_created_by]}
  triage: [TODO]
  false_positives: A migration, or pages with many pictures.
  unconfirmed: that sys_created_by is the reader.
  attack: [collection, t1213]
  references: [vendor]

- id: large-export
  summary: >-
    An export or Table API answer has 10 MB, or an export 5,000 records, and is not routine; once in 24 hours for
    each account and address.
  priority: 6
  title: '{actor} took a large export[ of {table}][ from {address}]'
  feeds: [transactions]
  when:
    - output_length|matches: '^[0-9]{8}'
    - did: [export, call the Table API]
    - is not routine
  also:
    # A list's export runs in the background, so only Security Center's event has its size.
    - feeds: [exports]
      title: '{actor} took a large export[ of {target}]'
      when:
        parm2|matches: 'exportRecordCount\W+([5-9][0-9]{3}|[0-9]{5})|exportByteSize\W+[0-9]{8}'
  limit: {period: 24h, shared_as: much-read, per: [actor, address|target]}
  triage: [TODO]
  false_positives: Reporting, and data warehouses.
  unconfirmed: that Security Center is installed to raise its event.
  attack: [exfiltration, t1213, t1567]
  references: [vendor]

- id: unusual-reading
  summary: >-
    An account reads 50 MB or 500 pages of records in an hour from a new network or client, or 1 GB and ten times
    its usual peak. It shares the limit of large-export.
  priority: 7
  title: >-
    {actor} at {address} has read {_usual.unusual_megabytes} MB in an hour{{ if ._usual.new_network }}, from a new
    network{{ end }}{{ if ._usual.new_client }}, with a new client{{ end }}
  feeds: [transactions]
  when: {_usual.unusual_megabytes|exists: true}
  limit: {period: 24h, shared_as: much-read, per: [actor, address]}
  triage: [TODO]
  false_positives: A new integration.
  attack: [collection, t1213]
  references: [vendor]

- id: repeated-export
  summary: One user at one address makes 20 exports, or Table API reads of 1 MB or more, in 10 minutes.
  priority: 4
  title: '{actor} made 20 exports in 10 minutes[ from {address}]'
  feeds: [transactions]
  when:
    - any:
        - did: export
        - [output_length|matches: '^[0-9]{7}', did: call the Table API]
    - is not routine
  also:
    - feeds: [exports]
      when: {did: export}
  limit: {count: 20, period: 10m, per: [actor, address]}
  triage: [TODO]
  false_positives: Reporting, and data warehouses.
  attack: [exfiltration, t1213, t1030]
  references: [vendor]

- id: log-tampering
  summary: >-
    Log protection, which is off by default, records an attempt to change a log; once in 10 minutes for each user.
  priority: 8
  title: '{actor} tried to change a protected log'
  feeds: [log_tampering]
  when: is any row
  limit: {period: 10m, per: [actor]}
  triage: [TODO]
  false_positives: A clean-up script.
  unconfirmed: the table's columns.
  attack: [defense_evasion, t1070]
  references: [red team]

- id: sensitive-deletion
  summary: >-
    A user, group, role, ACL, property or OAuth client is deleted, if its table is in glide.ui.audit_deleted_tables.
  priority: 5
  title: '{actor} deleted {display_value|documentkey|"a row"} from {tablename}'
  feeds: [deletions]
  when:
    - tablename:
        [sys_user, sys_user_group, sys_user_role, sys_security_acl, sys_security_acl_role, sys_properties, oauth_entity]
    - is not routine
    - unless: {tablename: sys_user, sys_created_by: system}
  triage: [TODO]
  false_positives: Tidying up.
  attack: [impact, t1531, t1070]
  references: [vendor]

- id: mass-deletion
  summary: One user deletes 100 records in an hour, and that is not routine for the account.
  priority: 5
  title: '{actor} deleted 100 records in an hour, the last from {tablename}'
  feeds: [deletions]
  when:
    - tablename|exists: true
    # One revocation deletes a row for each inherited role.
    - tablename|not: sys_user_has_role
    - is not routine
  limit: {count: 100, period: 1h, per: [actor]}
  triage: [TODO]
  false_positives: Tidying up, and the cascades that are credited to system.
  unconfirmed: that sys_created_by is who deleted.
  attack: [impact, t1485]
  references: [vendor]
