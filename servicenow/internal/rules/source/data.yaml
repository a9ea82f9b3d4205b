# Taking or destroying records and logs.

- id: mass-attachment-download
  summary: One user reads 100 attachments in 10 minutes.
  priority: 5
  title: '{actor} read 100 attachments in 10 minutes'
  feeds: [attachment_reads]
  when: {did: read an attachment}
  limit: {count: 100, period: 10m, per: [sys_created_by]}
  triage:
    - Look at parm1 and parm2 of the account's attachment.read events, which name the files and their tables.
    - Run lc_adapter timeline --user NAME for its addresses and clients, and ask its owner what the files were for.
    - If nobody vouches for it, lock the account, end its sessions, and tell the owners of those tables.
  false_positives: A migration, or pages with many pictures.
  unconfirmed: that sys_created_by is the reader.
  attack: [collection, t1213]
  references: [vendor]
  tests:
    - name: 100 reads in just under 10 minutes
      preset: security
      steps:
        - {stop: true}
        - {event: attachment.read, row: {parm1: scan$n.pdf, parm2: incident}, times: 100, apart: 6s}
      reports: [dana read 100 attachments in 10 minutes]
    - name: one read too few, another user's read, and slower reading
      preset: security
      steps:
        - {stop: true}
        - {event: attachment.read, row: {parm1: scan$n.pdf, parm2: incident}, times: 99}
        - {event: attachment.read, by: sam, row: {parm1: scan$n.pdf, parm2: incident}, times: 100, apart: 7s}
      reports: []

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
  triage:
    - See which table was taken, and run lc_adapter timeline --user NAME to tell whether the address is a usual one.
    - Ask the user, or the integration's owner, what the export was for and where the file is now.
    - If nobody vouches for it, lock the account, revoke its OAuth tokens, and tell the table's owner what has left.
  false_positives: Reporting, and data warehouses.
  unconfirmed: that Security Center is installed to raise its event.
  attack: [exfiltration, t1213, t1567]
  references: [vendor]
  tests:
    - name: 10 MB in each format, and through the Table API
      steps:
        - {request: '/incident_list.do?CSV', by: abel, row: &ten_mb {table: incident, output_length: '10000000'}}
        - {request: '/incident_list.do?XLS', by: beth, row: *ten_mb}
        - {request: '/incident_list.do?sysparm_view=ess&XLSX', by: chen, row: *ten_mb}
        - {request: '/incident_list.do?EXCEL&sysparm_view=ess', by: devi, row: *ten_mb}
        - {request: '/incident_list.do?XML', by: emil, row: *ten_mb}
        - {request: '/incident.do?JSONv2', by: fay, row: *ten_mb}
        - {request: '/incident_list.do?PDF', by: gus, row: *ten_mb}
        - {request: /api/now/table/incident, by: hana, row: *ten_mb}
        - {request: /api/now/v2/table/incident, by: sam, row: {output_length: '100000000'}}
      reports:
        - abel took a large export of incident from 203.0.113.7
        - beth took a large export *
        - chen took a large export *
        - devi took a large export *
        - emil took a large export *
        - fay took a large export *
        - gus took a large export *
        - hana took a large export *
        - sam took a large export from 203.0.113.7
    - name: Security Center's event, by records or by bytes, once for each table
      steps:
        - event: sn_vsc.sc_security_export
          row: {parm1: incident, parm2: '{"exportByteSize":900000,"exportRecordCount":5000}'}
          times: 2
        - event: sn_vsc.sc_security_export
          row: {parm1: sys_user, parm2: '{"exportByteSize":900000,"exportRecordCount":10000}'}
        - event: sn_vsc.sc_security_export
          row: {parm1: problem, parm2: '{"exportByteSize":10000000,"exportRecordCount":40}'}
      reports:
        - dana took a large export of incident
        - dana took a large export of sys_user
        - dana took a large export of problem
    - name: just too small, or no export
      steps:
        - {request: '/incident_list.do?CSV', row: {output_length: '9999999'}}
        - {request: '/incident_list.do?XMLish=1', row: *ten_mb}
        - {request: /sys_attachment.do, row: *ten_mb}
        - event: sn_vsc.sc_security_export
          row: {parm1: incident, parm2: '{"exportByteSize":9999999,"exportRecordCount":4999}'}
      reports: []
    - name: once in 24 hours for each account and address
      steps:
        - {stop: true}
        - {request: '/incident_list.do?CSV', by: abel, row: *ten_mb, times: 2, apart: 23h59m}
        - {request: '/incident_list.do?CSV', by: beth, row: *ten_mb, times: 2, apart: 24h}
        - request: '/incident_list.do?CSV'
          by: chen
          row: {remote_ip: 192.0.2.$n, output_length: '10000000'}
          times: 2
      reports: [abel took *, beth took *, beth took *, chen * from 192.0.2.1, chen * from 192.0.2.2]
    - name: a person's export is routine after three days with one of 1 MB
      steps:
        - {stop: true}
        - request: '/incident_list.do?CSV'
          by: abel
          row: &one_mb {table: incident, output_length: '1000000'}
          times: 3
          apart: 24h
        - {request: '/incident_list.do?CSV', by: beth, row: *one_mb, times: 2, apart: 24h}
        - request: '/incident_list.do?CSV'
          by: chen
          row: {table: incident, output_length: '999999'}
          times: 3
          apart: 24h
        - {request: '/incident_list.do?CSV', by: devi, row: *one_mb, times: 3, apart: 1h}
        - {request: '/incident_list.do?CSV', by: abel, row: *ten_mb}
        - {request: '/incident_list.do?CSV', by: beth, row: *ten_mb}
        - {request: '/incident_list.do?CSV', by: chen, row: *ten_mb}
        - {request: '/incident_list.do?CSV', by: devi, row: *ten_mb}
      reports: [beth took *, chen took *, devi took *]
    - name: a machine's export is routine from its second time, also after a restart
      given:
        - {add: sys_user, row: {user_name: warehouse, active: 'true', internal_integration_user: 'true'}}
      steps:
        - {request: /api/now/table/incident, by: mid.eu, row: *ten_mb}
        - {request: /api/now/table/incident, by: warehouse, row: *one_mb}
        - {wait: 6m}
        - {stop: true}
        - {wait: 25h}
        - {request: /api/now/table/incident, by: mid.eu, row: *ten_mb}
        - {request: /api/now/table/incident, by: warehouse, row: *ten_mb}
      reports: [mid.eu took a large export of incident from 203.0.113.7]
    - name: while accounts cannot be looked up, one is a machine if it was when last seen
      given:
        - {add: sys_user, name: etl, row: {user_name: etl, active: 'true', web_service_access_only: 'true'}}
      steps:
        - {request: /api/now/table/incident, by: mid.eu, row: *one_mb}
        - {request: /api/now/table/incident, by: etl, row: *one_mb, apart: 6m}
        - {stop: true}
        - {change: sys_user, name: etl, row: {web_service_access_only: 'false'}}
        - {request: /api/now/table/incident, by: etl, row: *one_mb}
        - {start: true, apart: 6m}
        - {stop: true}
        - {fail: sys_user}
        - {request: /api/now/table/incident, by: mid.eu, row: *ten_mb}
        - {request: /api/now/table/incident, by: etl, row: *ten_mb}
      reports: [etl took a large export of incident from 203.0.113.7]
    - name: a routine holds for one table, network and client
      steps:
        - {request: /api/now/table/incident, by: mid.eu, row: *one_mb, apart: 1s}
        - request: /api/now/table/incident
          by: mid.eu
          row: {table: incident, output_length: '10000000', remote_ip: 203.0.113.250, user_agent: Mozilla/6.0}
        - request: /api/now/table/incident
          by: mid.eu
          row: {table: incident, output_length: '10000000', remote_ip: 203.0.112.7}
        - request: /api/now/table/incident
          by: mid.eu
          row: {table: incident, output_length: '10000000', remote_ip: 203.0.113.8, user_agent: curl/8.11}
        - {request: /api/now/table/sys_user, by: mid.eu, row: {table: sys_user, output_length: '10000000'}}
      reports:
        - mid.eu * of incident from 203.0.112.7
        - mid.eu * of incident from 203.0.113.8
        - mid.eu * of sys_user from 203.0.113.7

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
  triage:
    - Run lc_adapter timeline --user NAME, and compare this address and client with the account's earlier ones.
    - Ask the account's owner, by another channel, whether they have moved or have started a new integration.
    - If not, lock the account, change its password, revoke its OAuth tokens, and list the tables that it has read.
  false_positives: A new integration.
  attack: [collection, t1213]
  references: [vendor]
  tests:
    - name: 50 MB in 20 pages, from a new network or with a new client
      steps:
        - {request: /navpage.do, by: abel, row: &at_the_office {remote_ip: 203.0.112.7}}
        - {request: /navpage.do, by: beth, row: {user_agent: okhttp/4.12}}
        - {request: /navpage.do, by: chen, row: {remote_ip: '2001:db8:0:1::7'}}
        - {request: /navpage.do, by: devi, row: *at_the_office, apart: 1s}
        - {request: /incident_list.do, by: abel, row: &a_big_page {output_length: '2500000'}, times: 21}
        - {request: /sys_attachment.do, by: beth, row: *a_big_page, times: 20}
        - request: /api/now/attachment/$n/file
          by: chen
          row: {output_length: '2500000', remote_ip: '2001:db8:1:1::7'}
          times: 20
        - {request: /incident_list.do, by: devi, row: {output_length: '3000000'}, times: 19}
        - {request: /incident_list.do, by: devi, row: {output_length: '10000'}}
      reports:
        - 'abel at 203.0.113.7 has read 50 MB in an hour, from a new network'
        - 'beth at 203.0.113.7 has read 50 MB in an hour, with a new client'
        - 'chen at 2001:db8:1:1::7 has read 50 MB in an hour, from a new network'
        - 'devi at 203.0.113.7 has read 57 MB in an hour, from a new network'
    - name: each way to read records counts
      steps:
        - {request: /navpage.do, row: *at_the_office, apart: 1s}
        - {request: /api/now/v1/stats/incident, row: *a_big_page, times: 2}
        - {request: /api/now/graphql, row: *a_big_page, times: 2}
        - {request: /api/sn_km_api/knowledge/articles, row: *a_big_page, times: 2}
        - {request: '/incident.do?SOAP', row: *a_big_page, times: 2}
        - {request: '/incident.do?JSONv2', row: *a_big_page, times: 3}
        - {request: '/incident.do?XML', row: *a_big_page, times: 3}
        - {request: '/incident.do?CSV', row: *a_big_page, times: 3}
        - {request: '/incident.do?XLSX', row: *a_big_page, times: 3}
      reports: [dana at 203.0.113.7 has read 50 MB *]
    - name: from a new network, too little, too few pages, no records, or over two hours
      steps:
        - {stop: true}
        - {request: /navpage.do, by: user$n, row: *at_the_office, times: 4, apart: 1s}
        - {request: /incident_list.do, by: user1, row: {output_length: '2499000'}, times: 20}
        - {request: /incident_list.do, by: user2, row: {output_length: '3000000'}, times: 19}
        - {request: /incident_list.do, by: user2, row: {output_length: '9999'}}
        - {request: /navpage.do, by: user3, row: *a_big_page, times: 20}
        - {request: /incident_list.do, by: user4, row: *a_big_page, times: 20, apart: 4m}
      reports: []
    - name: an account's first network and browser are not new, and guests have none
      steps:
        - {request: /navpage.do, by: abel, row: {remote_ip: 203.0.113.250, user_agent: Mozilla/4.0}}
        - {request: /navpage.do, by: beth, row: {remote_ip: '2001:db8:0:ffff::7'}}
        - {request: /navpage.do, by: guest, row: *at_the_office, apart: 1s}
        - {request: /incident_list.do, by: abel, row: *a_big_page, times: 20}
        - request: /incident_list.do
          by: beth
          row: {output_length: '2500000', remote_ip: '2001:db8:0:1::7'}
          times: 20
        - {request: /incident_list.do, by: chen, row: {output_length: '2500000', user_agent: ''}, times: 20}
        - {request: /sys_attachment.do, by: guest, row: *a_big_page, times: 20}
      reports: []
    - name: a login tells which network is usual
      steps:
        - {event: login, row: {parm1: Dana, parm2: 203.0.112.7}}
        - {wait: 2m}
        - {request: /incident_list.do, row: *a_big_page, times: 20}
      reports: ['dana at 203.0.113.7 has read 50 MB in an hour, from a new network']
    - name: a network is new for a day
      steps:
        - {stop: true}
        - {request: /navpage.do, by: user$n, row: *at_the_office, times: 2, apart: 1s}
        - {request: /navpage.do, by: user$n, times: 2}
        - {wait: 23h}
        - {request: /incident_list.do, by: user1, row: *a_big_page, times: 20}
        - {wait: 1h}
        - {request: /incident_list.do, by: user2, row: *a_big_page, times: 20}
      reports: ['user1 at 203.0.113.7 has read 50 MB in an hour, from a new network']
    - name: a person's script is a new client until its third day, and a machine's is not
      steps:
        - {stop: true}
        - {request: /api/now/table/incident, by: abel, row: {user_agent: curl/8.11}, times: 2, apart: 24h}
        - {request: /api/now/table/incident, by: beth, row: {user_agent: curl/8.11}, apart: 24h}
        - request: /api/now/table/incident
          by: abel
          row: &by_curl {user_agent: curl/8.11, output_length: '500000'}
          times: 100
        - {request: /api/now/table/incident, by: beth, row: *by_curl, times: 100}
        - {request: /api/now/table/incident, by: mid.eu, row: *by_curl, times: 100}
      reports: ['beth at 203.0.113.7 has read 50 MB in an hour, with a new client']
    - name: 500 small pages of the Table API, but not 499, nor of lists
      steps:
        - {request: /navpage.do, by: user$n, row: *at_the_office, times: 3, apart: 1s}
        - {request: /api/now/table/sys_user, by: user1, times: 500}
        - {request: /api/now/table/sys_user, by: user2, times: 499}
        - {request: /sys_user_list.do, by: user3, row: {output_length: '10000'}, times: 500}
      reports: ['user1 at 203.0.113.7 has read 1 MB in an hour, from a new network']
    - name: a machine's routine export from a new network
      steps:
        - {request: /navpage.do, by: mid.eu, row: *at_the_office, apart: 1s}
        - {request: /api/now/table/incident, by: mid.eu, row: *a_big_page, times: 20}
      reports: []
    - name: 1 GB from anywhere, unless it is a machine's first day
      steps:
        - {request: /sys_attachment.do, by: abel, row: &one_gb {output_length: '1000000000'}}
        - {request: /sys_attachment.do, by: beth, row: {output_length: '999999000'}}
        - {request: /sys_attachment.do, by: mid.eu, row: *one_gb}
      reports: [abel at 203.0.113.7 has read 1000 MB in an hour]
    - name: 1 GB must be more than ten times the peak, which fades
      steps:
        - {stop: true}
        - {request: /sys_attachment.do, by: abel, row: {output_length: '100000000'}}
        - {request: /sys_attachment.do, by: mid.eu, row: {output_length: '99999000'}}
        - {request: /sys_attachment.do, by: user1, row: {output_length: '103000000'}}
        - {request: /sys_attachment.do, by: user2, row: {output_length: '104000000'}, apart: 1h}
        - {request: /sys_attachment.do, by: abel, row: *a_big_page, apart: 24h}
        - {request: /sys_attachment.do, by: abel, row: *one_gb}
        - {request: /sys_attachment.do, by: mid.eu, row: *one_gb}
        - {request: /sys_attachment.do, by: user$n, row: *a_big_page, times: 2}
        - {wait: 24h}
        - {request: /sys_attachment.do, by: user$n, row: *one_gb, times: 2}
      reports: [mid.eu at 203.0.113.7 has read 1000 MB in an hour, user1 at 203.0.113.7 has read 1000 MB in an hour]
    - name: once in 24 hours for each account and address, and not after a large export
      steps:
        - {stop: true}
        - request: /sys_attachment.do
          by: abel
          row: {output_length: '1000000000', remote_ip: 192.0.2.$n}
          times: 2
          apart: 1s
        - {request: '/incident_list.do?CSV', by: user$n, row: *ten_mb, times: 2}
        - {wait: 23h59m}
        - {request: /sys_attachment.do, by: user1, row: *one_gb, apart: 1m}
        - {request: /sys_attachment.do, by: user2, row: *one_gb}
      reports: [abel at 192.0.2.1 has read 1000 MB *, abel at 192.0.2.2 has read 2000 MB *, user2 at 203.0.113.7 *]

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
  triage:
    - Run lc_adapter timeline --user NAME to see whether one table was taken in slices, or many tables in turn.
    - Ask the user, or the integration's owner, which report or load needed the exports.
    - If there is none, lock the account, and tell the owners of those tables what has left.
  false_positives: Reporting, and data warehouses.
  attack: [exfiltration, t1213, t1030]
  references: [vendor]
  tests:
    - name: 20 exports, large reads or events in just under 10 minutes
      steps:
        - {stop: true}
        - {request: '/incident_list.do?CSV', by: abel, times: 20, apart: 31s}
        - {request: /api/now/table/incident, by: beth, row: *one_mb, times: 20}
        - event: sn_vsc.sc_security_export
          by: chen
          row: {parm1: incident, parm2: '{"exportByteSize":9000,"exportRecordCount":40}'}
          times: 20
      reports:
        - abel made 20 exports in 10 minutes from 203.0.113.7
        - beth made 20 exports in 10 minutes from 203.0.113.7
        - chen made 20 exports in 10 minutes
    - name: too few, too slow, too small, no exports, or routine
      steps:
        - {stop: true}
        - {request: '/incident_list.do?CSV', by: abel, times: 19}
        - {request: '/incident_list.do?CSV', by: abel, row: {remote_ip: 203.0.113.8}}
        - {request: '/incident_list.do?CSV', by: beth, times: 20, apart: 32s}
        - {request: /api/now/table/incident, by: chen, row: {output_length: '999999'}, times: 20}
        - {request: /incident_list.do, by: devi, row: *one_mb, times: 20}
        - {request: /api/now/table/incident, by: mid.eu, row: *one_mb, times: 21}
      reports: []

- id: log-tampering
  summary: >-
    Log protection, which is off by default, records an attempt to change a log; once in 10 minutes for each user.
  priority: 8
  title: '{actor} tried to change a protected log'
  feeds: [log_tampering]
  when: is any row
  limit: {period: 10m, per: [actor]}
  triage:
    - Open the alert's link to see which log it was, and whether the change was blocked or only recorded.
    - Run lc_adapter timeline --user NAME for the hours before, as those are what an intruder would want to hide.
    - Unless the platform's owner knows of a clean-up, lock the account, and trust LimaCharlie's copy of that log.
  false_positives: A clean-up script.
  unconfirmed: the table's columns.
  attack: [defense_evasion, t1070]
  references: [red team]
  tests:
    - name: once in 10 minutes for each user
      preset: security
      given:
        - {add: protected_table_log, ago: 720h}
      steps:
        - {stop: true}
        - {add: protected_table_log, by: sam}
        - {add: protected_table_log, by: dana, times: 2, apart: 9m59s}
        - {add: protected_table_log, by: temp, times: 2, apart: 10m}
      reports:
        - sam tried to change a protected log
        - dana tried to change a protected log
        - temp tried to change a protected log
        - temp tried to change a protected log
    - name: an old attempt, and a change to another table
      preset: security
      given:
        - {add: protected_table_log, ago: 720h}
      steps:
        - {add: sys_audit, row: {tablename: incident, fieldname: state, oldvalue: '1', newvalue: '2', user: dana}}
      reports: []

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
  triage:
    - Open the alert's link, whose payload has the deleted row, and see whether that row was made only recently.
    - Ask the actor for the request behind it, and run lc_adapter timeline --record ID for the row's history.
    - If nobody asked for it, lock the actor, and have an administrator restore the row from Deleted Records.
  false_positives: Tidying up.
  attack: [impact, t1531, t1070]
  references: [vendor]
  tests:
    - name: a row of each table
      preset: security
      steps:
        - {add: sys_audit_delete, row: {tablename: sys_user, documentkey: $leaver, display_value: Lee Leaver}}
        - add: sys_audit_delete
          row: {tablename: sys_user_group, documentkey: $group, display_value: Auditors}
          by: system
        - {add: sys_audit_delete, row: {tablename: sys_user_role, documentkey: $role, display_value: u_auditor}}
        - {add: sys_audit_delete, row: {tablename: sys_security_acl, documentkey: $acl, display_value: problem}}
        - add: sys_audit_delete
          row: {tablename: sys_security_acl_role, documentkey: 0a1b2c3d4e5f60718293a4b5c6d7e8f9}
        - {add: sys_audit_delete, row: {tablename: sys_properties, documentkey: $property, display_value: u.mode}}
        - {add: sys_audit_delete, row: {tablename: oauth_entity, documentkey: $client, display_value: Payroll}}
      reports:
        - dana deleted Lee Leaver from sys_user
        - system deleted Auditors from sys_user_group
        - dana deleted u_auditor from sys_user_role
        - dana deleted problem from sys_security_acl
        - dana deleted 0a1b2c3d4e5f60718293a4b5c6d7e8f9 from sys_security_acl_role
        - dana deleted u.mode from sys_properties
        - dana deleted Payroll from oauth_entity
    - name: an ordinary record, and an account that the platform removes
      preset: security
      steps:
        - {add: sys_audit_delete, row: {tablename: incident, documentkey: $ticket, display_value: INC0010001}}
        - {add: sys_audit_delete, row: {tablename: sys_user, documentkey: $tester}, by: system}
      reports: []
    - name: routine after three days for a person, and two for a machine, in that table only
      preset: security
      steps:
        - {stop: true}
        - {add: sys_audit_delete, row: {tablename: sys_user, display_value: day $n}, times: 4, apart: 24h}
        - {add: sys_audit_delete, row: {tablename: sys_user, display_value: day $n}, times: 3, apart: 24h, by: mid.eu}
        - {add: sys_audit_delete, row: {tablename: sys_user_group, display_value: Auditors}}
      reports:
        - dana deleted day 1 from sys_user
        - dana deleted day 2 from sys_user
        - dana deleted day 3 from sys_user
        - mid.eu deleted day 1 from sys_user
        - mid.eu deleted day 2 from sys_user
        - dana deleted Auditors from sys_user_group
    - name: a deletion that an update set lists is left to the release
      steps:
        - {add: sys_update_set, name: Spring, row: {name: Spring, remote_sys_id: $retrieved}}
        - add: sys_update_xml
          row: {name: sys_security_acl_0a1b2c3d4e5f60718293a4b5c6d7e8f9, update_set: $Spring, action: DELETE}
        - {stop: true}
        - {wait: 50m}
        - add: sys_audit_delete
          row: {tablename: sys_security_acl, documentkey: 0a1b2c3d4e5f60718293a4b5c6d7e8f9, display_value: listed}
        - {add: sys_audit_delete, row: {tablename: sys_security_acl, documentkey: $other, display_value: unlisted}}
      reports: [dana deleted unlisted from sys_security_acl]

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
  triage:
    - Run lc_adapter timeline --user NAME to see which tables lost rows, and whether it is still going on.
    - Ask the actor and the table's owner whether a clean-up was planned.
    - If not, lock the account, cancel its running transactions, and restore the rows from Deleted Records.
  false_positives: Tidying up, and the cascades that are credited to system.
  unconfirmed: that sys_created_by is who deleted.
  attack: [impact, t1485]
  references: [vendor]
  tests:
    - name: 100 deletions in just under an hour
      preset: security
      steps:
        - {stop: true}
        - {add: sys_audit_delete, row: {tablename: problem}, times: 50, apart: 36s}
        - {add: sys_audit_delete, row: &an_incident {tablename: incident}, times: 50, apart: 36s}
      reports: ['dana deleted 100 records in an hour, the last from incident']
    - name: too few, too slow, or the grants of one revocation
      preset: security
      steps:
        - {stop: true}
        - {add: sys_audit_delete, by: abel, row: *an_incident, times: 99}
        - {add: sys_audit_delete, by: beth, row: *an_incident, times: 100, apart: 37s}
        - {add: sys_audit_delete, by: chen, row: {tablename: sys_user_has_role}, times: 100}
      reports: []
    - name: the platform's cleaners, and Discovery tidying the parts of machines
      preset: security
      steps:
        - {add: sys_audit_delete, by: system, row: {tablename: syslog_email}, times: 100}
        - {add: sys_audit_delete, by: mid.eu, row: {tablename: cmdb_ci_network_adapter}, times: 100}
        - {add: sys_audit_delete, by: mid.eu, row: {tablename: discovery_device_history}, times: 100}
      reports: []
    - name: system deletes memberships, a person parts, and a machine anything but parts
      preset: security
      steps:
        - {add: sys_audit_delete, by: system, row: {tablename: sys_user_grmember}, times: 100}
        - {add: sys_audit_delete, by: dana, row: {tablename: cmdb_ci_network_adapter}, times: 100}
        - {add: sys_audit_delete, by: mid.eu, row: {tablename: cmdb}}
        - {add: sys_audit_delete, by: mid.eu, row: {tablename: cmdb_ci}}
        - {add: sys_audit_delete, by: mid.eu, row: {tablename: cmdb_ci_linux_server}}
        - {add: sys_audit_delete, by: mid.eu, row: {tablename: cmdb_ci_computer}}
        - {add: sys_audit_delete, by: mid.eu, row: {tablename: cmdb_ci_service}}
        - {add: sys_audit_delete, by: mid.eu, row: {tablename: cmdb_ci_database}}
        - {add: sys_audit_delete, by: mid.eu, row: {tablename: cmdb_ci_netgear}}
        - {add: sys_audit_delete, by: mid.eu, row: *an_incident, times: 93}
      reports: [system deleted 100 records *, dana deleted 100 records *, mid.eu deleted 100 records *]
    - name: a habit covers 1,000 deletions in an hour, and no more
      preset: security
      steps:
        - {stop: true}
        - {add: sys_audit_delete, by: abel, row: *an_incident, times: 3, apart: 24h}
        - {add: sys_audit_delete, by: beth, row: *an_incident, times: 3, apart: 24h}
        - {add: sys_audit_delete, by: abel, row: *an_incident, times: 1100}
        - {add: sys_audit_delete, by: beth, row: *an_incident, times: 1099}
      reports: ['abel deleted 100 records in an hour, the last from incident']
    - name: a habit covers ten times its peak
      preset: security
      steps:
        - {stop: true}
        - {add: sys_audit_delete, row: *an_incident, times: 3, apart: 24h}
        - {add: sys_audit_delete, row: *an_incident, times: 110}
        - {wait: 24h}
        - {add: sys_audit_delete, row: *an_incident, times: 1199}
      reports: []
