# Changes to ACLs, security properties, accounts and OAuth clients. See docs/detections.md.
version: 3
hives:
  dr-general:
    servicenow-acl-changed:
      data:
        detect:
          events: [acl_changes, acl_roles]
          op: exists
          path: event/sys_id
        respond:
          - action: report
            name: ServiceNow ACL changed
            suppression:
              max_count: 1
              period: '10m'
              is_global: false
              keys: [servicenow-acl-changed, '{{ .event.sys_updated_by }}']
        tests:
          match:
            - - {event: {sys_id: a1, name: incident}, routing: {event_type: acl_changes}}
            - - {event: {sys_id: a2, sys_user_role.name: itil}, routing: {event_type: acl_roles}}
          non_match:
            - - {event: {name: incident}, routing: {event_type: acl_changes}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          An ACL, or a role on one, is added or changed; once in 10 minutes for each author.
          Needs the feeds acl_changes and acl_roles.
          Unconfirmed: how LimaCharlie counts events.

    servicenow-acl-disabled:
      data:
        detect:
          event: acl_changes
          op: is
          path: event/active
          value: 'false'
        respond:
          - action: report
            name: ServiceNow ACL inactive
        tests:
          match:
            - - {event: {name: incident, active: 'false'}, routing: {event_type: acl_changes}}
          non_match:
            - - {event: {name: incident, active: 'true'}, routing: {event_type: acl_changes}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          An ACL is saved as inactive, whether or not it was active before.
          Needs the feed acl_changes.
          Unconfirmed: the column names.

    servicenow-acl-public:
      data:
        detect:
          event: acl_roles
          op: is
          path: event/sys_user_role.name
          value: public
        respond:
          - action: report
            name: ServiceNow ACL opened to the public
        tests:
          match:
            - - {event: {sys_user_role.name: public}, routing: {event_type: acl_roles}}
          non_match:
            - - {event: {sys_user_role.name: itil}, routing: {event_type: acl_roles}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          The role public is put on an ACL.
          Needs the feed acl_roles.
          Unconfirmed: the column names; that a path can name a key with a dot in it.

    servicenow-security-setting-changed:
      data:
        detect:
          event: security_settings
          op: exists
          path: event/sys_id
        respond:
          - action: report
            name: ServiceNow security setting changed
        tests:
          match:
            - - {event: {sys_id: p1, name: glide.db.audit.ignore.delete, value: 'sys_audit,sys_user'}, routing: {event_type: security_settings}}
          non_match:
            - - {event: {name: glide.db.audit.ignore.delete}, routing: {event_type: security_settings}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          A watched property is created or changed.
          Needs the feed security_settings.
          Unconfirmed: that the account may read each property.

    servicenow-security-setting-weakened:
      data:
        detect:
          event: security_settings
          op: or
          rules:
            - op: and
              rules:
                - {op: is, path: event/value, value: 'true', case sensitive: false, not: true}
                - {op: exists, path: event/value}
                - op: or
                  rules:
                    - {op: is, path: event/name, value: glide.authenticate.multifactor}
                    - {op: is, path: event/name, value: glide.authenticate.basic_auth.restriction.enforce}
                    - {op: is, path: event/name, value: glide.identity.security.audit.enabled}
                    - {op: is, path: event/name, value: com.glide.security.protected_table.enabled}
                    - {op: is, path: event/name, value: glide.role_management.v2.audit_roles}
                    - {op: is, path: event/name, value: glide.sys.audit_inserts}
                    - {op: is, path: event/name, value: glide.audit.track_impersonation}
            - op: and
              rules:
                - {op: is, path: event/name, value: glide.sm.default_mode}
                - {op: is, path: event/value, value: allow, case sensitive: false}
            - op: and
              rules:
                - {op: is, path: event/name, value: glide.ui.audit_deleted_tables}
                - {op: exists, path: event/value}
                - {op: matches, path: event/value, re: '\bsys_user_has_role\b', not: true}
        respond:
          - action: report
            name: ServiceNow security setting weakened
        tests:
          match:
            - - {event: {name: glide.authenticate.multifactor, value: 'false'}, routing: {event_type: security_settings}}
            - - {event: {name: glide.identity.security.audit.enabled, value: ''}, routing: {event_type: security_settings}}
            - - {event: {name: glide.sm.default_mode, value: allow}, routing: {event_type: security_settings}}
            - - {event: {name: glide.ui.audit_deleted_tables, value: 'sys_user,sys_user_group'}, routing: {event_type: security_settings}}
          non_match:
            - - {event: {name: glide.authenticate.multifactor, value: 'true'}, routing: {event_type: security_settings}}
            - - {event: {name: glide.authenticate.multifactor}, routing: {event_type: security_settings}}
            - - {event: {name: glide.sm.default_mode, value: deny}, routing: {event_type: security_settings}}
            - - {event: {name: glide.ui.audit_deleted_tables, value: 'sys_user,sys_user_has_role'}, routing: {event_type: security_settings}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          A sign-in or audit switch is saved as off, access defaults to allow, or role revocations stop being
          audited.
          Needs the feed security_settings.
          Unconfirmed: the stored values.

    servicenow-user-created:
      data:
        detect:
          event: new_users
          op: exists
          path: event/sys_id
        respond:
          - action: report
            name: ServiceNow user created
        tests:
          match:
            - - {event: {sys_id: u1, user_name: jo}, routing: {event_type: new_users}}
          non_match:
            - - {event: {user_name: jo}, routing: {event_type: new_users}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          An account is created. Exclude your provisioning account by sys_created_by.
          Needs the feed new_users.
          Unconfirmed: the column names.

    servicenow-user-unlocked:
      data:
        detect:
          event: sys_audit
          op: and
          rules:
            - {op: is, path: event/tablename, value: sys_user}
            - {op: is, path: event/fieldname, value: locked_out}
            - {op: matches, path: event/newvalue, re: '^(0|false)$'}
        respond:
          - action: report
            name: ServiceNow user unlocked
        tests:
          match:
            - - {event: {tablename: sys_user, fieldname: locked_out, newvalue: '0'}, routing: {event_type: sys_audit}}
            - - {event: {tablename: sys_user, fieldname: locked_out, newvalue: 'false'}, routing: {event_type: sys_audit}}
          non_match:
            - - {event: {tablename: sys_user, fieldname: locked_out, newvalue: '1'}, routing: {event_type: sys_audit}}
            - - {event: {tablename: sys_user, fieldname: active, newvalue: '0'}, routing: {event_type: sys_audit}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          locked_out is cleared on an account.
          Needs the feed sys_audit.
          Unconfirmed: that sys_user is audited; how the audit writes a boolean.

    servicenow-oauth-client-created:
      data:
        detect:
          event: oauth_clients
          op: exists
          path: event/sys_id
        respond:
          - action: report
            name: ServiceNow OAuth client created
        tests:
          match:
            - - {event: {sys_id: c1, name: sync}, routing: {event_type: oauth_clients}}
          non_match:
            - - {event: {name: sync}, routing: {event_type: oauth_clients}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          An OAuth client or provider is registered.
          Needs the feed oauth_clients.
          Unconfirmed: the column names.
