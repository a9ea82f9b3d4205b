# Changes to ACLs, security properties and what the public can reach.

- id: acl-changed
  summary: An ACL, or a role on one, is added, changed or removed; once in 10 minutes for each author.
  priority: 3
  title: '{actor} {_change.kind|"changed"} the ACL {target}'
  feeds: [acl_changes, acl_roles]
  when: is any row
  limit: {period: 10m, per: [actor]}
  triage: [TODO]
  false_positives: Development, and upgrades.
  attack: [defense_evasion, t1222]
  references: [vendor]

- id: acl-disabled
  summary: An ACL is switched off; once a poll for each author. Without a watch, also when one is added as inactive.
  priority: 5
  title: '{actor} saved the ACL {target} as inactive'
  feeds: [acl_changes]
  when:
    - active: 'false'
    # One that is added as inactive, as an upgrade's are, takes no protection away.
    - any:
        - is a plain row
        - [was changed, _change.previous.active|exists: true]
  limit: {period: 1h, per: [_change.batch.id|sys_updated_by]}
  triage: [TODO]
  false_positives: An upgrade, which loads custom query ACLs as inactive.
  attack: [defense_evasion, t1222]
  references: [vendor]

- id: acl-loosened
  summary: An ACL's script or condition is emptied; once a poll for each author.
  priority: 5
  title: '{actor} emptied the condition or script of the ACL {target}'
  feeds: [acl_changes]
  when:
    any:
      - {_change.previous.script|filled: true, script: ''}
      - {_change.previous.condition|filled: true, condition: ''}
  limit: {period: 10m, per: [_change.batch.id|sys_updated_by]}
  triage: [TODO]
  false_positives: Development, and upgrades.
  attack: [defense_evasion, t1222]
  references: [simple list]

- id: acl-removed
  summary: An ACL, or a role on one, is removed. Those that one poll finds are one alert.
  priority: 5
  title: someone removed [the role {role} from ]the ACL {target|sys_id}{@with others}
  feeds: [acl_changes, acl_roles]
  when: was removed
  limit: {period: 10m, per: [_change.batch.id|sys_id]}
  triage: [TODO]
  false_positives: Development, and upgrades.
  attack: [defense_evasion, t1222]
  references: [simple list]

- id: acl-public
  summary: >-
    The role public is put on an ACL other than a query ACL, or a query ACL that has it gets another operation.
  priority: 8
  title: '{actor} opened the ACL {target} to the public'
  feeds: [acl_roles, acl_changes]
  when:
    # On a query ACL, public opens nothing.
    - _acl.query|exists: false
    - _acl.pending|exists: false
    - any:
        - _acl.opened|exists: true
        - - sys_user_role.name: public
          - any:
              - may be new
              - _change.previous.sys_user_role|exists: true
              - _change.previous.sys_security_acl|exists: true
  limit: {period: 1h, per: [sys_security_acl|sys_id]}
  triage: [TODO]
  false_positives: A page that is meant to be public.
  attack: [defense_evasion, t1222]
  references: [simple list]

- id: security-setting-changed
  summary: A watched property is created, changed or removed.
  priority: 3
  title: '{actor} {_change.kind|"changed"} the property {target}'
  feeds: [security_settings]
  when: is any row
  triage: [TODO]
  false_positives: Hardening, and upgrades.
  unconfirmed: that the account may read each property.
  attack: [defense_evasion, t1562]
  references: [vendor]

- id: security-setting-weakened
  summary: A sign-in, audit, AI agent or hardening property is saved with an insecure value.
  priority: 8
  title: '{actor} set {target} to "{value}"'
  feeds: [security_settings]
  when:
    - value|exists: true
    - has a new value
    - any:
        - - value|not|anycase: 'true'
          - any:
              - must exist as true
              - name:
                  - glide.authenticate.multifactor
                  - glide.authenticate.multifactor.for_integrations
                  - glide.authenticate.auth.policy.enabled
                  - glide.authenticate.basic_auth.restriction.active
                  - glide.authenticate.basic_auth.restriction.enforce
                  - glide.identity.security.audit.enabled
                  - glide.xml.entity.whitelist.enabled
                  - glide.html.escape_script
                  - glide.html.sanitize_all_fields
                  - glide.ui.rotate_sessions
                  - glide.security.use_csrf_token
                  - glide.ldap.use.ssl
                  - glide.script.secure.ajaxgliderecord
                  - glide.basicauth.required.soap
                  - com.glide.cs.html.sanitizer.enabled
                  - glide.cookies.http_only
                  - com.glide.snap.enable_scan
        - - value|not|anycase: 'false'
          - any: [must exist as false, name: sn_aia.enable_usecase_tool_execution_mode_override]
        - {name: glide.sm.default_mode, value|not|anycase: deny}
        - {name: glide.script_processor.admin, value|not|anycase: background_script_admin}
        - {name: com.glide.soap.guest_user, value|not|anycase: soap.guest}
        # The list lacks one of the tables that it has by default.
        - - name: glide.ui.audit_deleted_tables
          - any:
              - value|not|matches: '\bsys_user\b'
              - value|not|matches: '\bsys_user_group\b'
              - value|not|matches: '\bsys_user_role\b'
              - value|not|matches: '\bsys_user_has_role\b'
              - value|not|matches: '\bsys_user_grmember\b'
              - value|not|matches: '\bsys_group_has_role\b'
              - value|not|matches: '\bsys_security_acl_role\b'
  triage: [TODO]
  false_positives: A workaround that an administrator has agreed to.
  unconfirmed: the stored values.
  attack: [defense_evasion, t1562.001]
  references: [vendor]

- id: security-setting-removed
  summary: The MFA property, or one that is insecure when absent, is removed.
  priority: 7
  title: the property {target} was removed or renamed
  feeds: [security_settings]
  when:
    - was removed
    - any: [must exist as true, must exist as false, name: glide.authenticate.multifactor]
  triage: [TODO]
  false_positives: A clone from an instance that lacks it.
  attack: [defense_evasion, t1562.001]
  references: [vendor]

- id: deletion-audit-exemption-changed
  summary: The list of tables whose deletions are not audited changes. A rule cannot tell longer from shorter.
  priority: 6
  title: '{actor} set the tables whose deletions go unrecorded to "{value}"'
  feeds: [security_settings]
  when:
    - name: glide.db.audit.ignore.delete
    - value|filled: true
    - has a new value
  fires_on_any_save: true
  triage: [TODO]
  false_positives: A table that is taken off the list, or a busy one that is put on it.
  attack: [defense_evasion, t1562.001]
  references: [vendor]

- id: basic-auth-exemption-changed
  summary: The users or roles that may still use Basic authentication change, or the date from which it is refused.
  priority: 6
  title: '{actor} set {target} to "{value}"'
  feeds: [security_settings]
  when:
    - any:
        - was added
        - [was changed, _change.previous.value|exists: true]
    - any:
        - {name: glide.authenticate.basic_auth.allow_wsao, value|anycase: 'true'}
        - value|filled: true
          name:
            - glide.authenticate.basic_auth.allowed_users
            - glide.authenticate.basic_auth.allowed_roles
            - glide.authenticate.basic_auth.restriction.enforcement_date
  fires_on_any_save: true
  triage: [TODO]
  false_positives: An integration that cannot use OAuth yet.
  attack: [defense_evasion, t1556]
  references: [vendor]

- id: rest-endpoint-public
  summary: A scripted REST endpoint stops requiring authentication, or is added without.
  priority: 7
  title: '{actor} opened the REST endpoint {target} to callers who have not signed in'
  feeds: [rest_endpoints]
  when:
    - requires_authentication: 'false'
    - any:
        - was added
        - [was changed, _change.previous.requires_authentication|exists: true]
        - was switched on
  triage: [TODO]
  false_positives: A webhook that checks a signature of its own.
  attack: [persistence, t1505.003]
  references: [related lists]

- id: widget-public
  summary: A portal widget is made public; once a poll for each author.
  priority: 6
  title: '{actor} made the portal widget {target} public'
  feeds: [portal_widgets]
  when:
    - public: 'true'
    - any:
        - was added
        - [was changed, _change.previous.public|exists: true]
  limit: {period: 10m, per: [_change.batch.id|sys_updated_by]}
  triage: [TODO]
  false_positives: A widget for the login page, or an upgrade.
  attack: [collection, t1213]
  references: [simple list]

- id: page-public
  summary: A page or processor is made public.
  priority: 6
  title: '{actor} opened the page {target} to guests'
  feeds: [public_pages]
  when:
    - active: 'true'
    - any: [was added, was changed]
  triage: [TODO]
  false_positives: A new page for signing in.
  attack: [initial_access, t1190]
  references: [vendor]

- id: table-audit-turned-off
  summary: A table's changes or deletions are no longer audited.
  priority: 7
  title: '{actor} turned off auditing of {target} in sys_dictionary'
  feeds: [table_audit]
  when:
    any:
      - {_change.previous.audit: 'true', audit: 'false'}
      - - attributes|contains: no_audit_delete=true
        - _change.previous.attributes|exists: true
        - _change.previous.attributes|not|contains: no_audit_delete=true
  triage: [TODO]
  false_positives: Taming a table that floods sys_audit.
  attack: [defense_evasion, t1562.008]
  references: [vendor]

- id: change-undone
  summary: A version that would alert is replaced within 20 minutes, so a watch may never have seen it.
  priority: 7
  title: '{actor} undid a change after minutes: {_version.undone.what}'
  feeds: [config_versions]
  when: {_version.undone|exists: true}
  limit: {period: 1h, per: [_version.undone.what]}
  triage: [TODO]
  false_positives: A mistake that is mended at once.
  attack: [defense_evasion, t1562.001]
  references: [vendor]

- id: knowledge-base-opened
  summary: >-
    A knowledge base gains guests as readers, or loses a limit on its readers, which opens it if that was the last.
  priority: 5
  title: >-
    {actor} {_change.kind} the readers {user_criteria.name|user_criteria} of the knowledge base
    {target|kb_knowledge_base}
  feeds: [knowledge_readers]
  when:
    any:
      - was removed
      - - user_criteria.name|matches|anycase: '\b(guests?|any user|anyone|everyone|public)\b'
        - any:
            - was added
            - [was changed, _change.previous.user_criteria|exists: true]
            - [was changed, _change.previous.kb_knowledge_base|exists: true]
  triage: [TODO]
  false_positives: A help centre that is meant to be public, or a change of audience.
  unconfirmed: the column names, and the names of the stock criteria.
  attack: [collection, t1213]
  references: [vendor]
