# All that is known of each table, in one entry. The type Table, in table.go, explains the keys.
# The presets, the rules, setup, assess, hunt and timeline all learn of a table from here.
#
# A feed's name is the event type of its records. Every feed is in preset=security_full.
#
# Queries. != is false of an empty column, so each is followed by ^OR…ISEMPTY.
#
# Secrets. A feed lists its columns wherever the table has one that can hold a
# secret. The instance leaves out a listed column that it lacks.

# ---- Audit trails ----

- name: sys_audit
  why: the old and new values of audited columns
  tier: 1
  rows_are: audits
  is_core: true
  log: {read_role: audit_viewer, is_hunted: true}
  signature: [tablename, fieldname]
  essential_columns: [tablename, fieldname, documentkey, oldvalue, newvalue, user]
  sources: [tablename, fieldname]
  # With glide.audit.track_impersonation, user has the id of whoever really acted.
  references: {user: sys_user}
  names_or_ids: [user]
  activity: {actor: [user, sys_created_by], target: [], role: [], group: [], address: []}
  feeds:
    # The query keeps the known secret columns on the instance. It does not use
    # NOT IN, which needs query_range on some releases. The redaction catches a
    # customer's own secret columns, code, and whatever an ignored query lets through.
    - name: sys_audit
      in_security: true
      query: "tablename!=sys_properties^ORtablenameISEMPTY^fieldname!=user_password^ORfieldnameISEMPTY\
        ^fieldname!=client_secret^ORfieldnameISEMPTY^fieldname!=password^ORfieldnameISEMPTY\
        ^fieldname!=basic_auth_password^ORfieldnameISEMPTY^fieldname!=jdbc_password^ORfieldnameISEMPTY\
        ^fieldname!=scp_password^ORfieldnameISEMPTY^fieldname!=last_password^ORfieldnameISEMPTY\
        ^fieldname!=key_store_password^ORfieldnameISEMPTY^fieldname!=signing_secret^ORfieldnameISEMPTY\
        ^fieldname!=registration_secret^ORfieldnameISEMPTY^fieldname!=provider_token^ORfieldnameISEMPTY\
        ^fieldname!=user_token^ORfieldnameISEMPTY^fieldname!=secure_data^ORfieldnameISEMPTY\
        ^fieldname!=ssh_private_key^ORfieldnameISEMPTY^fieldname!=ssh_passphrase^ORfieldnameISEMPTY\
        ^fieldname!=authentication_key^ORfieldnameISEMPTY^fieldname!=privacy_key^ORfieldnameISEMPTY"
      redact:
        - field: oldvalue
          if_field: fieldname
          if_pattern: &secret_column 'passw|pwd|(^|_)(pw|pass)$|passphrase|secret|token|secure_data|payload|script$|(^|_)script_|condition$|(private|api|access|authentication|privacy)_?key'
        - {field: newvalue, if_field: fieldname, if_pattern: *secret_column}
        - {field: oldvalue, if_field: tablename, if_pattern: '^sys_properties$'}
        - {field: newvalue, if_field: tablename, if_pattern: '^sys_properties$'}
    # The rows that sys_audit leaves out, without their values.
    - name: secret_changes
      in_security: true
      query: "tablename=sys_properties^ORfieldnameINuser_password,client_secret,password,\
        basic_auth_password,jdbc_password,scp_password,last_password,key_store_password,signing_secret,\
        registration_secret,provider_token,user_token,secure_data,ssh_private_key,ssh_passphrase,\
        authentication_key,privacy_key"
      columns: [tablename, fieldname, documentkey, user]

- name: sys_audit_role
  why: each role that is granted or revoked
  tier: 1
  log: {is_hunted: true}
  signature: [operation, role, user]
  references: {changed_by: sys_user}
  names_or_ids: [changed_by]
  confers: {holder: user, held: role}
  activity: {actor: [changed_by, sys_updated_by, sys_created_by], group: [granted_by_group]}
  feeds:
    # The only trace of a role that is granted and revoked between two polls.
    - name: role_audit
      in_security: true
      columns: [operation, user, user.user_name, role, role.name, changed_by, granted_by_group]

- name: sys_security_table_level_audit
  why: changes to accounts, groups, roles and ACLs
  tier: 2
  rows_are: echoes
  log: {drops_old_rows: true, read_role: identity_access_audit_viewer}
  feeds:
    # The columns of this table and the next are unconfirmed, so all are read.
    # Either may record a column's values, under one of the usual names.
    - name: identity_audit
      urgency: low
      in_security: true
      redact: &recorded_values
        - {field: oldvalue}
        - {field: newvalue}
        - {field: old_value}
        - {field: new_value}
        - {field: payload}

- name: protected_table_log
  why: attempts to change a log
  tier: 2
  log: {drops_old_rows: true}
  rotates: true
  feeds:
    - name: log_tampering
      in_security: true
      redact: *recorded_values

- name: sys_audit_delete
  why: who deleted what, and grants that lasted only minutes
  tier: 2
  rows_are: deletions
  log: {is_hunted: true}
  signature: [tablename, documentkey]
  sources: [tablename]
  secret_column: {name: payload, holds: "the whole deleted row, secrets included"}
  feeds:
    # Without payload, which is the whole deleted row.
    - name: deletions
      in_security: true
      columns: [tablename, documentkey, display_value]

- name: sys_update_xml
  why: who changed configuration, and what an update set has brought
  tier: 2
  rows_are: echoes
  is_core: true
  sources: [type]
  feeds:
    # Who changed the kinds of configuration that have no watch below, such as UI
    # actions and processors. Without payload, which is the whole new row.
    # The query leaves out the updates that were only retrieved. They change nothing
    # here, and bear another instance's dates. A commit copies them into a local set.
    - name: config_changes
      urgency: low
      query: update_setISNOTEMPTY^ORremote_update_setISEMPTY
      timestamp_field: sys_updated_on
      columns: [name, type, target_name, action]

- name: sys_update_version
  why: changes that were undone within minutes, and code in tables that have no watch
  tier: 2
  rows_are: versions
  is_core: true
  # A version's state changes when the next one is saved.
  changing_columns: [state]
  feeds:
    # Each save of tracked configuration. The adapter parses the payload, which never ships.
    - name: config_versions
      columns: [name, state, source, source_table, reverted_from, payload]
      page_size: 100
      redact: [{field: payload}]

# ---- Logs ----

- name: sysevent
  why: logins, elevation, impersonation, downloads and exports
  tier: 1
  rows_are: events
  is_core: true
  log: {is_hunted: true}
  rotates: true
  keeps_days: 6
  signature: [name, parm1]
  sources: [name]
  # The table is also a work queue.
  changing_columns: [state, processed, process_on, processing_duration, claimed_by, queue]
  feeds:
    # No feed on sysevent reads uri, which is the request's whole URL.
    # For single sign-on, parm2 can be a URL and parm1 a session id.
    - name: login_events
      urgency: urgent
      in_security: true
      events: [login, login.failed, external.authentication.succeeded, external.authentication.failed]
      columns: &event_columns [name, parm1, parm2, user_name, table, instance]
      redact:
        - {field: parm2, url: true, if_field: name, if_pattern: '^external\.authentication\.succeeded$'}
        - {field: parm1, pattern: '^[0-9A-Fa-f]{32}$', if_field: name, if_pattern: '^external\.authentication\.failed$'}
    - name: privilege_events
      urgency: urgent
      in_security: true
      events: [security.elevated_role.enabled, security.elevated_role.disabled, impersonation.start, impersonation.end]
      columns: *event_columns
    - name: attachment_reads
      in_security: true
      events: [attachment.read]
      columns: *event_columns
    # A list export runs in the background, so the request log does not show its
    # size. Security Center's event has the table in parm1 and the size in parm2.
    - name: exports
      urgency: low
      events: [sn_vsc.sc_security_export]
      columns: *event_columns

- name: syslog_transaction
  why: each request, with its address and its size
  tier: 1
  rows_are: requests
  is_core: true
  log: {is_hunted: true}
  rotates: true
  keeps_days: 49
  signature: [url, remote_ip]
  secret_column: {name: url, holds: "posted fields, passwords and tokens"}
  activity: {actor: [sys_created_by], target: [], role: [], group: []}
  feeds:
    # The request log. The first branch drops background jobs, and the chatter of
    # an open browser tab. Anyone can put that chatter's text into a URL, so the
    # second branch keeps what the rules read, whatever else the URL holds. The
    # instance compares the URL as it was sent, so only the test for guest holds
    # against escapes such as %5F. The third keeps the batch API, where a tool calls it
    # or the answer is large. The last keeps the requests that another client makes with
    # the adapter's own account.
    - name: transactions
      query: "sys_created_by!=$username^ORsys_created_byISEMPTY^urlSTARTSWITH/\
        ^urlNOT LIKE/api/now/ui/^urlNOT LIKE/amb/^urlNOT LIKE/xmlhttp.do^urlNOT LIKE/angular.do\
        ^urlNOT LIKE/api/now/uxf/^urlNOT LIKE/api/now/v1/batch^urlNOT LIKE/scripts/^urlNOT LIKE/styles/\
        ^urlNOT LIKE/images/^urlNOT LIKE/ecc_queue.do?SOAP\
        ^NQsys_created_by!=$username^ORsys_created_byISEMPTY^urlSTARTSWITH/\
        ^sys_created_by=guest^ORurlLIKE_list.do^ORurlSTARTSWITH/sys.scripts^ORurlSTARTSWITH/api/now/table/\
        ^ORurlSTARTSWITH/api/now/stats/^ORurlSTARTSWITH/api/sn_va_as_service/^ORurlLIKEjvar_page_title\
        ^ORurlLIKEsysparm_assessable_type^ORurlLIKEChartDataProcessor\
        ^NQsys_created_by!=$username^ORsys_created_byISEMPTY^urlSTARTSWITH/api/now/v1/batch\
        ^user_agentNOT LIKEMozilla/^ORuser_agentISEMPTY^ORoutput_length>99999\
        ^NQsys_created_by=$username^user_agentNOT LIKElc_adapter^ORuser_agentISEMPTY"
      columns: [type, url, table, remote_ip, user_agent, session, output_length]
      # A filter on url took 11 seconds over a day of a small instance's log.
      recheck_window: 6h
      redact:
        # For a saved form, url holds every posted field and the anti-forgery
        # token. The values that are kept carry published exploits. To a widget t
        # is a table, and elsewhere it may be a token. sys_id tells which record was read.
        - field: url
          url: true
          keep_parameters: [t, jvar_page_title, sysparm_assessable_type, sysparm_limit, sys_id, sysparm_processor]
          query_parameters: [sysparm_query]
          if_field: url
          if_pattern: &widget_call '^/api/now/(v[0-9]+/)?sp/widget/'
        - field: url
          url: true
          keep_parameters: [jvar_page_title, sysparm_assessable_type, sysparm_limit, sys_id, sysparm_processor]
          query_parameters: [sysparm_query]
          if_field: url
          unless_pattern: *widget_call
        # The last 8 of an id's 32 characters tell sessions apart, and resume none.
        - {field: session, pattern: '^.{9,24}'}

- name: sys_user_login_history
  why: how each login was made, and logins that an intruder later removes
  tier: 2
  rows_are: echoes
  log: {read_role: user_login_history_viewer, is_hunted: true}
  keeps_days: 30
  activity: {actor: [user], address: [ip, ip_address]}
  feeds:
    # An intruder who cleans up removes rows from these two, which a recheck
    # reports. The window is short because the instance purges them itself.
    - name: login_history
      urgency: low
      columns: [user, user.user_name, login_status, authentication_method_used, ip, ip_address]
      recheck_window: 72h

- name: sys_script_execution_history
  why: who ran a background script
  tier: 2
  rows_are: script runs
  log: {is_hunted: true}
  keeps_days: 7
  feeds:
    # Background scripts, masked like any other, and without their output.
    - name: script_runs
      columns: [script]
      page_size: 100
      redact: [{field: script, script: true}]
      recheck_window: 72h

- name: ecc_queue
  why: commands that are sent to MID Servers
  rows_are: commands
  rotates: true
  keeps_days: 6
  signature: [agent, topic]
  sources: [topic]
  activity: {target: [agent]}
  feeds:
    # Commands for MID Servers, probes that decrypt credentials, and probes made by
    # hand: Discovery and the integrations fill in agent_correlator. The instance searches
    # the payload, which is never read. That search is too costly to repeat in a recheck.
    - name: mid_commands
      query: "queue=output^agentSTARTSWITHmid.server.^topic=Command^ORpayloadLIKECredentialsProviderFactory\
        ^NQqueue=output^agentSTARTSWITHmid.server.^agent_correlatorISEMPTY^sys_created_by!=system^ORsys_created_byISEMPTY\
        ^topicINSSHCommand,SSHCommandLong,Powershell,PowerShell,WMIRunner,JavascriptProbe"
      columns: [agent, topic, name, queue, agent_correlator]
      recheck_window: 0s
      redact:
        # name is the command line, whose variables and arguments can hold a password.
        # The program stays, unless more than one plain variable is set ahead of it.
        - field: name
          pattern: '(?s)^(\w+=(?P<secret>[\w.,:/@%+=!\[\]-]*) +)?([A-Za-z]:\\)?[\w./\\-]*(?P<secret>.*)'
          if_field: topic
          if_pattern: '(?i)command|shell|wmi'

- name: sys_outbound_http_log
  why: the hosts that the instance calls
  rows_are: calls
  log: {drops_old_rows: true}
  rotates: true
  destinations: [hostname]
  activity: {target: [hostname]}
  feeds:
    # Without the URL, the headers and the bodies, which can hold secrets. The columns are unconfirmed.
    - name: outbound_requests
      urgency: low
      columns: [hostname, method, source_table]
      recheck_window: 0s

# ---- Who may do what ----

- name: sys_user
  why: accounts that are made, revived, reset or opened up
  tier: 1
  noun: account
  classes: [access]
  is_core: true
  signature: [user_name, locked_out]
  name_column: user_name
  referenced_by: [user, manager, run_as, assigned_to, caller_id, opened_by]
  secret_column: {name: user_password, holds: password hashes}
  destinations: [email]
  hides_inactive_rows: true
  stays_out_of_releases: true
  feeds:
    - name: new_users
      in_security: true
      follows_in_security: sys_created_on
      is_watch: true
      columns: [user_name, active, locked_out, web_service_access_only, internal_integration_user,
        enable_multifactor_authn, password_needs_reset, email, mobile_phone]
      # That a number has changed is all that matters.
      redact: [{field: mobile_phone, pattern: '.+'}]

- name: user_multifactor_auth
  keeps: the secrets of second factors
  why: second factors that are reset
  classes: [second_factor]
  stays_out_of_releases: true
  is_often_absent: true
  feeds:
    - name: second_factors
      urgency: low
      is_watch: true
      columns: [user, user.user_name, is_validated]

- name: sys_user_public_credential
  why: security keys and passkeys that are added or removed
  classes: [second_factor]
  stays_out_of_releases: true
  is_often_absent: true
  feeds:
    - name: passkeys
      urgency: low
      is_watch: true
      columns: [user, user.user_name, active]

- name: sys_user_has_role
  why: roles that are granted to accounts
  tier: 1
  noun: grant
  classes: [access]
  is_core: true
  signature: [user, role]
  confers: {holder: user, held: role, inherited: inherited}
  stays_out_of_releases: true
  feeds:
    - name: role_grants
      urgency: urgent
      in_security: true
      follows_in_security: sys_created_on
      is_watch: true
      columns: [user, user.user_name, role, role.name, inherited, state]

- name: sys_user_has_role_time_limited
  why: roles that are granted for a time
  tier: 1
  noun: time-limited grant
  signature: [user, role, end_time]
  confers: {holder: user, held: role, until: end_time}
  stays_out_of_releases: true
  is_often_absent: true
  feeds:
    # These grants do not show among a user's roles. Of the columns, only user is confirmed.
    - name: timed_role_grants
      urgency: urgent
      is_watch: true
      columns: [user, user.user_name, role, role.name, active, start_time, end_time]

- name: sys_user_group
  why: groups that come to give a role through a parent
  tier: 1
  noun: group
  classes: [access]
  is_core: true
  name_column: name
  referenced_by: [group, granted_by_group, assignment_group]
  references: {parent: sys_user_group}
  confers: {holder: sys_id, held: parent}
  activity: {group: [name]}
  hides_inactive_rows: true
  is_matched_by_name: true
  feeds:
    - name: groups
      is_watch: true
      columns: [name, active, parent, parent.name, manager, manager.user_name]

- name: sys_user_grmember
  why: accounts that join groups
  tier: 1
  noun: membership
  classes: [access]
  is_core: true
  confers: {holder: user, held: group}
  stays_out_of_releases: true
  feeds:
    - name: group_members
      in_security: true
      follows_in_security: sys_created_on
      is_watch: true
      columns: [user, user.user_name, group, group.name]

- name: sys_group_has_role
  why: roles that are granted to groups
  tier: 1
  noun: group's role
  classes: [access]
  is_core: true
  signature: [group, role]
  confers: {holder: group, held: role}
  activity: {target: [group]}
  feeds:
    - name: group_roles
      in_security: true
      follows_in_security: sys_created_on
      is_watch: true
      columns: [group, group.name, role, role.name]

- name: sys_user_role_contains
  why: roles that are put inside other roles
  tier: 1
  noun: nested role
  classes: [access]
  is_core: true
  signature: [role, contains]
  references: {contains: sys_user_role}
  confers: {holder: role, held: contains}
  activity: {target: [role], role: [contains]}
  feeds:
    - name: nested_roles
      in_security: true
      follows_in_security: sys_created_on
      is_watch: true
      columns: [role, role.name, contains, contains.name]

- name: sys_security_acl
  why: who may read and write each table
  tier: 2
  noun: ACL
  classes: [access]
  is_core: true
  is_tracked: true
  name_column: name
  referenced_by: [sys_security_acl]
  scripts: [script]
  feeds:
    # A script is read whole, because a silent edit shows nowhere else. An ACL's
    # condition is an encoded query, of which only a part can be code.
    - name: acl_changes
      in_security: true
      follows_in_security: sys_updated_on
      is_watch: true
      columns: [name, operation, type, active, admin_overrides, decision_type, security_attribute,
        security_attribute.name, condition]
      redact:
        - {field: condition, pattern: '(?is)javascript:(?P<secret>.*)'}

- name: sys_security_acl_role
  why: the roles that each ACL asks for
  tier: 2
  noun: ACL's role
  classes: [access]
  is_core: true
  signature: [sys_security_acl, sys_user_role]
  activity: {target: [sys_security_acl], role: [sys_user_role]}
  feeds:
    - name: acl_roles
      in_security: true
      follows_in_security: sys_updated_on
      is_watch: true
      columns: [sys_security_acl, sys_security_acl.name, sys_security_acl.active, sys_security_acl.operation,
        sys_user_role, sys_user_role.name]

- name: kb_uc_can_read_mtom
  why: who may read each knowledge base
  feeds:
    - name: knowledge_readers
      urgency: low
      is_watch: true
      columns: [kb_knowledge_base, kb_knowledge_base.title, user_criteria, user_criteria.name]

# ---- Settings ----

- name: sys_properties
  keeps: the passwords and keys in properties
  why: settings of sign-in, auditing and hardening
  tier: 2
  rows_are: properties
  is_core: true
  is_matched_by_name: true
  feeds:
    # Other properties can hold secrets, so the query names each one. In order:
    # sign-in and auditing, the Basic restriction, AI agents, and the 25 hardening
    # settings that ServiceNow scores highest. The rules have their secure
    # values. Should the instance ignore the query, only switches, dates and the
    # few listed values get past the redaction.
    - name: security_settings
      in_security: true
      follows_in_security: sys_updated_on
      is_watch: true
      query: "nameINglide.authenticate.multifactor,glide.authenticate.multifactor.for_integrations,\
        glide.authenticate.auth.policy.enabled,glide.oauth.inbound.ropc.grant_type.disabled,glide.sm.default_mode,\
        glide.identity.security.audit.enabled,com.glide.security.protected_table.enabled,\
        glide.ui.audit_deleted_tables,glide.db.audit.ignore.delete,glide.role_management.v2.audit_roles,\
        glide.sys.audit_inserts,glide.audit.track_impersonation,\
        glide.authenticate.basic_auth.restriction.active,glide.authenticate.basic_auth.restriction.enforce,\
        glide.authenticate.basic_auth.restriction.enforcement_date,glide.authenticate.basic_auth.allowed_users,\
        glide.authenticate.basic_auth.allowed_roles,glide.authenticate.basic_auth.allow_wsao,\
        sn_aia.enable_usecase_tool_execution_mode_override,\
        glide.xml.entity.whitelist.enabled,glide.stax.whitelist_enabled,\
        glide.knowman.block_access_with_no_user_criteria,glide.stax.allow_entity_resolution,\
        glide.ui.jelly.js_interpolation.protect,glide.ui.jelly.js_interpolation.protect_nested_expressions,\
        glide.html.escape_script,glide.ui.escape_text,glide.html.sanitize_all_fields,glide.script_processor.admin,\
        glide.ui.rotate_sessions,glide.soap.require_content_type_xml,glide.basicauth.required.api,\
        glide.basicauth.required.databrokerrestapiprocessor,glide.sandbox.usersession.allow_unsanitized_messages,\
        glide.security.use_csrf_token,glide.security.strict.updates,glide.ldap.use.ssl,\
        glide.script.secure.ajaxgliderecord,glide.authenticate.api.user.reset_password.mandatory,\
        com.glide.soap.guest_user,glide.basicauth.required.soap,com.glide.cs.html.sanitizer.enabled,\
        glide.cookies.http_only,com.glide.snap.enable_scan"
      columns: [name, value]
      # One request compares them all.
      compare_interval: 1h
      redact:
        # Anything but a switch: six characters or more, or not beginning as true and false do.
        - field: value
          pattern: '(?is)^(.{6,}|[^tf].*)$'
          if_field: name
          unless_pattern: '^(glide\.authenticate\.basic_auth\..*|glide\.sm\.default_mode|glide\.ui\.audit_deleted_tables|glide\.db\.audit\.ignore\.delete|glide\.script_processor\.admin|com\.glide\.soap\.guest_user)$'
    # These decide where mail and logins go. A watch whose query changes has to learn anew, so they have their own.
    - name: routing_settings
      urgency: low
      is_watch: true
      query: "nameINglide.email.test.user,glide.email.override.url,glide.authenticate.sso.redirect.idp,\
        glide.authenticate.multisso.enabled,glide.sso.acr.enabled"
      columns: [name, value]
      redact:
        - field: value
          if_field: name
          unless_pattern: '^glide\.(email\.(test\.user|override\.url)|authenticate\.(sso\.redirect\.idp|multisso\.enabled)|sso\.acr\.enabled)$'

# ---- Whom the instance trusts ----

- name: oauth_entity
  keeps: the secrets of OAuth clients
  why: OAuth clients and providers
  noun: OAuth client
  classes: [trust]
  feeds:
    # Without client_secret.
    - name: oauth_clients
      in_security: true
      follows_in_security: sys_created_on
      is_watch: true
      columns: [name, client_id, type, active, redirect_url, default_grant_type]
      redact: [{field: redirect_url, pattern: '[?#](?P<secret>.+)'}]

- name: api_key
  keeps: API keys
  why: API keys, and whose they are
  classes: [trust]
  activity: {target: [user, name]}
  feeds:
    # Without token.
    - name: api_keys
      urgency: low
      is_watch: true
      columns: [name, active, user, user.user_name, auth_scope, expires]

- name: sso_properties
  why: identity providers of any kind
  classes: [trust]
  subclasses: [digest_properties, oidc_identity_provider]
  feeds:
    - name: identity_providers
      urgency: low
      is_watch: true
      columns: [name, active]

- name: saml2_update1_properties
  why: where each SAML provider is, and how it is believed
  classes: [trust]
  destinations: [idp_authnrequest_url]
  feeds:
    # The columns are unconfirmed.
    - name: saml_providers
      urgency: low
      is_watch: true
      columns: [name, active, idp, idp_authnrequest_url, user_field, x509_certificate, auto_provision]

- name: sys_certificate
  keeps: private keys, and the passwords of key stores
  why: the certificates that the instance believes
  classes: [trust]
  feeds:
    # Someone may have pasted a key into pem_certificate, so only that it has changed ships.
    - name: certificates
      urgency: low
      is_watch: true
      columns: [name, active, type, subject, issuer, serial_number, pem_certificate]
      redact: [{field: pem_certificate}]

- name: ldap_server_config
  keeps: the passwords of directories
  why: the directories that check passwords
  classes: [trust]
  destinations: [server_url]
  feeds:
    - name: directories
      urgency: low
      is_watch: true
      columns: [name, active, server_url]

- name: ldap_server_url
  why: the servers of directories that check passwords
  classes: [trust]
  destinations: [url]
  activity: {target: [url]}
  feeds:
    - name: directory_servers
      urgency: low
      is_watch: true
      columns: [url, active, server]

- name: ip_access
  why: the addresses that may reach the instance
  classes: [trust]
  activity: {target: [range_start]}
  feeds:
    # Of the columns, only active is confirmed.
    - name: address_rules
      urgency: low
      is_watch: true
      columns: [type, active, direction, range_start, range_end]

- name: instance
  keeps: the passwords of clone targets
  why: the instances to which a clone may copy everything
  classes: [trust]
  activity: {target: [instance_name]}
  feeds:
    - name: clone_targets
      urgency: low
      is_watch: true
      columns: [instance_name, instance_url, production]

- name: sys_authentication_policy
  why: the policies of adaptive authentication
  classes: [trust]
  feeds:
    # Adaptive authentication. These tables hold no secrets, and their columns are
    # unconfirmed, so all are read.
    - name: auth_policies
      urgency: low
      is_watch: true

- name: sys_auth_policy_condition
  why: the conditions of authentication policies
  classes: [trust]
  feeds:
    - name: auth_policy_conditions
      urgency: low
      is_watch: true

- name: sys_authentication_policy_criteria_m2m
  why: the criteria of authentication policies
  classes: [trust]
  feeds:
    - name: auth_policy_criteria
      urgency: low
      is_watch: true

- name: sys_group_filter_criteria
  why: the criteria of authentication policies that name groups
  classes: [trust]
  feeds:
    - name: auth_group_filters
      urgency: low
      is_watch: true

- name: sys_auth_policy_criteria_group
  why: the groups that authentication policies name
  classes: [trust]
  feeds:
    - name: auth_filter_groups
      urgency: low
      is_watch: true

# ---- Where data is sent ----

- name: sysauto_report
  why: to whom reports are mailed
  classes: [egress]
  destinations: [address_list]
  feeds:
    - name: report_mailings
      urgency: low
      is_watch: true
      columns: [name, active, report, address_list]

- name: scheduled_data_export
  why: exports that run on a schedule
  classes: [egress]
  family: [sys_export_*]
  feeds:
    - name: scheduled_exports
      urgency: low
      is_watch: true
      columns: [name, active]

- name: http_connection
  why: the addresses that integrations call
  classes: [egress]
  destinations: [connection_url]
  feeds:
    - name: connections
      urgency: low
      is_watch: true
      columns: [name, active, connection_url]
      redact: [{field: connection_url, pattern: '^(?:\w+://[^/?#]+|[^/?#]*[^/?#:])[/?#](?P<secret>.+)'}]

- name: sys_email_account
  keeps: the passwords of mail accounts
  why: the servers through which mail goes
  classes: [egress]
  destinations: [server]
  feeds:
    - name: mail_accounts
      urgency: low
      is_watch: true
      columns: [name, active, type, server]

# Saves of these are tracked, so their versions tell of them.
- name: sys_rest_message
  why: the hosts that outbound REST messages already name
  keeps: the passwords of outbound REST calls
  classes: [egress]
  family: [sys_soap_message*, sys_hub_*, sys_data_source, sysevent_in_email_action]
  destinations: [rest_endpoint]

- name: sys_rest_message_fn
  why: the hosts that outbound REST methods already name
  classes: [egress]
  destinations: [rest_endpoint]

- name: sysevent_email_action
  why: the addresses that notifications already go to
  classes: [egress]
  destinations: [recipient_users]

# ---- What is worth stealing ----

- name: discovery_credentials
  classes: [credentials]
  family: ['*_credentials', oauth_credential, oauth_oidc_external_token, sys_user_token, sys_user_session,
    sys_auth_profile_basic, jwt_keystore_aliases, clone_token]

- name: sn_hr_core_case
  classes: [personal]
  family: [sn_hr_core_case_*, sn_hr_core_profile, sn_hr_core_task, sn_hr_core_contact, sn_hr_core_beneficiary,
    sn_hr_core_direct_deposit, sn_hr_er_*, sn_hr_le_case, sn_hr_ef_*, customer_contact, csm_consumer, sys_email]

# ---- Code ----

- name: sys_script
  why: code that runs when a row is read or written
  tier: 2
  noun: business rule
  is_core: true
  is_tracked: true
  signature: [collection, when, script]
  scripts: [script, condition]
  feeds:
    - name: business_rules
      is_watch: true
      columns: [name, collection, when, action_query, active]
      page_size: 250

- name: sys_script_include
  why: code that other scripts call
  tier: 2
  noun: script include
  is_core: true
  is_tracked: true
  signature: [client_callable, script]
  scripts: [script]
  feeds:
    - name: script_includes
      is_watch: true
      columns: [name, active, client_callable, access]
      page_size: 100

- name: sys_installation_exit
  why: code that runs at each login
  tier: 2
  noun: login script
  classes: [trust]
  is_tracked: true
  scripts: [script]
  feeds:
    # These run at each login, and see the password.
    - name: login_scripts
      is_watch: true
      columns: [name, active, overrides]
      compare_interval: 1h

- name: sysauto_script
  why: code that runs on a schedule
  tier: 2
  noun: scheduled job
  is_core: true
  scripts: [script, condition]
  feeds:
    - name: scheduled_jobs
      is_watch: true
      columns: [name, active, run_type, run_as, run_as.user_name]
      page_size: 250

- name: sys_ws_operation
  why: code that a REST call runs
  tier: 2
  noun: REST endpoint
  classes: [unattended]
  is_tracked: true
  signature: [operation_script]
  scripts: [operation_script]
  feeds:
    - name: rest_endpoints
      is_watch: true
      columns: [name, active, http_method, operation_uri, requires_authentication, requires_acl_authorization]
      page_size: 250

- name: sp_widget
  why: code that a portal runs, and who may call it
  tier: 2
  noun: widget
  classes: [unattended]
  is_tracked: true
  subclasses: [sp_header_footer]
  scripts: [script]
  feeds:
    - name: portal_widgets
      is_watch: true
      columns: [name, id, public, roles]
      page_size: 100

- name: user_criteria
  why: code that decides who may see an item
  tier: 2
  noun: user criteria
  classes: [delegated]
  is_tracked: true
  needs_proof_of_stock: true
  referenced_by: [user_criteria]
  scripts: [script]
  feeds:
    - name: user_criteria
      is_watch: true
      columns: [name, active, advanced]

- name: sys_transform_map
  why: code that runs during an import
  tier: 2
  noun: transform map
  classes: [delegated]
  is_tracked: true
  scripts: [script]
  feeds:
    - name: transform_maps
      urgency: low
      is_watch: true
      columns: [name, active, source_table, target_table, run_script]

- name: sysauto_ms_report_builder
  why: code that a scheduled report runs
  tier: 2
  noun: report job
  classes: [delegated]
  scripts: [script, condition]
  feeds:
    - name: report_jobs
      urgency: low
      is_watch: true
      columns: [name, active, run_as, run_as.user_name]

- name: ecc_agent_jar
  why: Java code that every MID Server loads
  noun: JAR file for MID Servers
  feeds:
    - name: mid_plugins
      urgency: low
      is_watch: true
      columns: [name, active, version]

- name: sys_trigger
  why: code that the scheduler runs without any job
  tier: 2
  noun: trigger
  classes: [unattended]
  is_core: true
  scripts: [script]
  feeds:
    # Jobs that run without any row in sysauto_script. Those of SLAs come and go by the thousand.
    - name: triggers
      is_watch: true
      query: scriptISNOTEMPTY^document!=task_sla^ORdocumentISEMPTY
      columns: [name]

- name: sys_processor
  why: code that a URL runs
  tier: 2
  noun: processor
  classes: [unattended]
  is_tracked: true
  scripts: [script]
  feeds:
    - name: processors
      urgency: low
      is_watch: true
      columns: [name, active, path]

- name: sn_aia_tool
  why: code that AI agents may run
  tier: 2
  noun: AI agent's tool
  classes: [unattended]
  scripts: [script]
  feeds:
    # What AI agents may run. The columns are unconfirmed.
    - name: agent_tools
      urgency: low
      is_watch: true
      columns: [name, active, type]

# ---- Exposure and auditing ----

- name: sys_public
  why: pages that guests may open
  tier: 2
  activity: {target: [page]}
  feeds:
    - name: public_pages
      urgency: low
      is_watch: true
      columns: [page, active]

- name: sys_dictionary
  why: whether each table is audited
  tier: 2
  is_matched_by_name: true
  feeds:
    # Each table's own row in the dictionary, which says whether it is audited.
    - name: table_audit
      urgency: low
      is_watch: true
      query: internal_type=collection
      columns: [name, audit, attributes]

# ---- Tables that are only looked up ----

- name: sys_audit_identity
  why: who really made a change, while impersonating
  tier: 1
  is_often_absent: true

- name: sys_update_set
  why: which update set has brought a change
  tier: 2

- name: sys_remote_update_set
  why: update sets that are backed out
  tier: 2

- name: sys_upgrade_history
  why: which upgrade, patch or installation has brought a change
  tier: 2

- name: sys_upgrade_history_log
  why: the rows that each upgrade has changed
  tier: 2

- name: sys_store_app
  why: which store application has brought a change
  tier: 2

- name: sys_table_rotation
  why: when your own rotations empty a log
  tier: 2

- name: sys_auto_flush
  why: when your own table cleaners empty a log
  tier: 2

- name: sys_db_object
  why: which tables are closed to web services
  tier: 2

- name: sys_security_attribute
  why: the names of ACLs' security attributes
  tier: 2
  referenced_by: [security_attribute]

- name: kb_knowledge_base
  why: the titles of knowledge bases
  referenced_by: [kb_knowledge_base]

- name: sys_user_role
  why: the names of roles
  tier: 1
  noun: role
  classes: [access]
  is_core: true
  name_column: name
  referenced_by: [role, sys_user_role]
  activity: {role: [name]}
  is_matched_by_name: true

# ---- Tables that no preset reads ----

- name: sysevent_script_action
  noun: script action
  is_tracked: true
  scripts: [script]

- name: sys_ui_action
  noun: UI action
  is_tracked: true
  scripts: [script]

- name: syslog
  log: {read_role: syslog_viewer}
  rotates: true
  keeps_days: 49
  sources: [source]

- name: sys_flow_log
  log: {drops_old_rows: true}
  rotates: true

- name: sys_user_impersonation_history
  log: {read_role: user_impersonation_history_viewer}

- name: sys_user_role_history
  log: {}

- name: ecc_event
  rotates: true
  keeps_days: 6

- name: sys_journal_field
  classes: [personal]
  sources: [name, element]

- name: ecc_agent_property
  keeps: the passwords and keys in MID Servers' properties
  rows_are: properties

- name: sys_user_preference
  rows_are: properties

- name: sys_rest_message_headers
  keeps: the tokens in headers of outbound calls
  rows_are: headers

- name: sys_rest_message_fn_headers
  keeps: the tokens in headers of outbound calls
  rows_are: headers
