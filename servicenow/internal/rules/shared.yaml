# What several rules share. docs/maintainers/writing-rules.md explains the syntax.

# A rule names one of these as an item of its "when".
#
# A watch's event has _change. That of preset=security, or of a past range, is only the row as it
# now stands. A condition on a feed that both presets have must take either form.
conditions:
  is any row:
    sys_id|exists: true
  is a plain row:
    _change|exists: false
  was added:
    _change.kind: added
  was changed:
    _change.kind: changed
  was removed:
    _change.kind: removed
  may be new:
    any: [is a plain row, was added]
  was switched on:
    _change.previous.active: 'false'
    active: 'true'
  is back-dated:
    _change.backdated: true
  # A release and a revert both bring old dates. A bulk change is only many that nothing explains.
  is unexplained:
    - unless: {_change.cause.kind: revert}
    - any: [_change.cause.release|exists: false, _change.cause.kind: bulk]
  is not routine:
    _usual.routine|exists: false
  gives admin:
    _access.gives: admin
    _access.routine|exists: false
  gives a path to admin:
    _access.gives: path
    _access.routine|exists: false
  # The platform gives one of these to each account, at its first login.
  is no role of all:
    unless: {role.name: [snc_internal, snc_external]}
  has a new value:
    any:
      - may be new
      - [was changed, any: [_change.previous.value|exists: true, _change.previous.name|exists: true]]
  searches the portal:
    url|matches|anycase: '^/api/now/(v[0-9]+/)?sp/search'

  # The properties that are insecure without a row, by their secure value.
  must exist as true:
    name:
      - glide.stax.whitelist_enabled
      - glide.knowman.block_access_with_no_user_criteria
      - glide.ui.jelly.js_interpolation.protect
      - glide.ui.jelly.js_interpolation.protect_nested_expressions
      - glide.ui.escape_text
      - glide.soap.require_content_type_xml
      - glide.basicauth.required.api
      - glide.basicauth.required.databrokerrestapiprocessor
      - glide.security.strict.updates
      - glide.authenticate.api.user.reset_password.mandatory
      - glide.role_management.v2.audit_roles
      - glide.sys.audit_inserts
      - glide.audit.track_impersonation
      - com.glide.security.protected_table.enabled
      - glide.oauth.inbound.ropc.grant_type.disabled
  must exist as false:
    name:
      - glide.stax.allow_entity_resolution
      - glide.sandbox.usersession.allow_unsanitized_messages

# A title has one of these as {@name}.
phrases:
  saved: '{_change.kind|"saved"}'
  saved the code: '{actor} {@saved} {target|sys_id} in {_version.table|$feed}'
  a row: '{target|group|sys_id}[ ({role})]'
  with others: >-
    {{ with ._change.batch }}{{ if ne (print .count) "1" }}; {{ .count }} such rows
    together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}
  rows: '{count} row{{ if ne (print .count) "1" }}s{{ end }}'
  applied a release: >-
    {actor} applied the {{ if eq (print .kind) "update_set" }}update set{{ else if eq (print .kind) "back_out"
    }}back-out of{{ else }}{{ .kind }}{{ end }}[ {name}]

references:
  bodysnatcher: https://appomni.com/ao-labs/bodysnatcher-agentic-ai-security-vulnerability-in-servicenow
  chart sessions: https://x64.sh/posts/ServiceNow-Insecure-access-control-to-admin
  city forum: https://reco.ai/blog/city-forum-campaign-salesforce-servicenow
  count inference: https://www.cve.org/CVERecord?id=CVE-2025-3648
  jelly: https://www.cve.org/CVERecord?id=CVE-2024-4879
  red team: https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
  related lists: https://lemma.frame00.com/critical/briefs/046-servicenow-unauthenticated-api
  sandbox: https://slcyber.io/research/smashing-the-servicenow-sandbox-pre-authentication-rce
  simple list: https://github.com/bsysop/servicenow
  vendor: https://github.com/ServiceNow/ServiceNowDocs

# The rules of earlier releases, each with the one that now reports its act. A push switches them off.
# An exception that names one holds for its successor, and only in the old rule's feeds if those are given.
retired:
  acl-changed: {now: configuration-changed, in: [acl_changes, acl_roles]}
  acl-disabled: {now: acl-loosened, in: [acl_changes]}
  acl-removed: {now: acl-loosened}
  auth-policy-changed:
    now: trust-changed
    in: [auth_policies, auth_policy_conditions, auth_policy_criteria, auth_group_filters, auth_filter_groups]
  basic-auth-exemption-changed: {now: sensitive-setting-changed, in: [security_settings]}
  bulk-change: {now: backdated-row}
  deletion-audit-exemption-changed: {now: sensitive-setting-changed, in: [security_settings]}
  login-script-changed: {now: trust-changed, in: [login_scripts]}
  machine-account-opened: {now: account-opened}
  oauth-client-created: {now: trust-changed, in: [oauth_clients]}
  page-public: {now: opened-to-guests, in: [public_pages]}
  privileged-group-role: {now: privileged-role-granted, in: [group_roles, groups]}
  privileged-nested-role: {now: privileged-role-granted, in: [nested_roles]}
  privileged-role-revoked: {now: role-revoked, in: [role_grants, timed_role_grants]}
  release-5: {}
  release-6: {}
  release-7: {}
  release-8: {}
  release-9: {}
  repeated-export: {now: suspect-reading}
  rest-endpoint-public: {now: opened-to-guests, in: [rest_endpoints]}
  role-change: {now: role-revoked, in: [sys_audit]}
  rows-appeared: {now: rows-vanished}
  scheduled-job-added: {now: configuration-changed, in: [scheduled_jobs]}
  script-changed: {now: configuration-changed}
  script-changes-accounts: {now: script-dangerous}
  script-hides-its-work: {now: script-dangerous}
  script-role-nested: {now: script-role-granted, in: [nested_roles]}
  script-runs-remote-code: {now: script-dangerous}
  security-setting-changed: {now: configuration-changed, in: [security_settings]}
  security-setting-removed: {now: security-setting-weakened}
  session-seen: {now: session-moved}
  user-mfa-disabled: {now: account-opened}
  user-unlocked: {now: account-reset, in: [new_users, sys_audit]}
  widget-public: {now: opened-to-guests, in: [portal_widgets]}

# A push switches these off too, but an exception must name their successors.
withdrawn:
  admin-group-joined: privileged-role-granted
  background-script-recorded: background-script
  privileged-role-audited: privileged-role-granted
  privileged-role-came-and-went: privileged-role-granted
