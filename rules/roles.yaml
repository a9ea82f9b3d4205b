# Who gains privilege. See docs/detections.md.
#
# 2831a114c611228501d4ea6c309d626d is the sys_id of the role admin. It matches even where the
# account may not read the names of roles.
version: 3
hives:
  dr-general:
    servicenow-role-change:
      data:
        detect:
          event: sys_audit
          op: is
          path: event/tablename
          value: sys_user_has_role
        respond:
          - action: report
            name: ServiceNow user role change
        tests:
          match:
            - - {event: {tablename: sys_user_has_role}, routing: {event_type: sys_audit}}
          non_match:
            - - {event: {tablename: incident}, routing: {event_type: sys_audit}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          A role is revoked. Grants show here only if glide.sys.audit_inserts is true.
          Needs the feed sys_audit.
          Unconfirmed: that a revocation is audited as a row of this table.

    servicenow-privileged-role-granted:
      data:
        detect:
          event: role_grants
          op: or
          rules:
            - {op: matches, path: event/role.name, re: '^(admin|security_admin|impersonator)$'}
            - {op: is, path: event/role, value: '2831a114c611228501d4ea6c309d626d'}
        respond:
          - action: report
            name: ServiceNow privileged role granted
        tests:
          match:
            - - {event: {role.name: security_admin}, routing: {event_type: role_grants}}
            - - {event: {role.name: impersonator}, routing: {event_type: role_grants}}
            - - {event: {role: '2831a114c611228501d4ea6c309d626d'}, routing: {event_type: role_grants}}
          non_match:
            - - {event: {role: '0123456789abcdef0123456789abcdef', role.name: catalog_admin}, routing: {event_type: role_grants}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          A user gets admin, security_admin or impersonator.
          Needs the feed role_grants.
          Unconfirmed: that a path can name a key with a dot in it; the id of admin.

    servicenow-privileged-role-audited:
      data:
        detect:
          event: role_audit
          op: and
          rules:
            - {op: is, path: event/operation, value: added, case sensitive: false}
            - op: or
              rules:
                - {op: matches, path: event/role.name, re: '^(admin|security_admin|impersonator)$'}
                - {op: is, path: event/role, value: '2831a114c611228501d4ea6c309d626d'}
        respond:
          - action: report
            name: ServiceNow privileged role grant audited
        tests:
          match:
            - - {event: {operation: Added, role.name: security_admin}, routing: {event_type: role_audit}}
            - - {event: {operation: Added, role.name: impersonator}, routing: {event_type: role_audit}}
            - - {event: {operation: Added, role: '2831a114c611228501d4ea6c309d626d'}, routing: {event_type: role_audit}}
            - - {event: {operation: added, role.name: admin}, routing: {event_type: role_audit}}
          non_match:
            - - {event: {operation: Added, role: '0123456789abcdef0123456789abcdef', role.name: catalog_admin}, routing: {event_type: role_audit}}
            - - {event: {operation: Removed, role.name: admin}, routing: {event_type: role_audit}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          The role audit records a grant of admin, security_admin or impersonator, even one taken back between
          two polls.
          Needs the feed role_audit.
          Unconfirmed: the column names; the stored value of operation; that a path can name a key with a dot
          in it; the id of admin.

    servicenow-privileged-group-role:
      data:
        detect:
          event: group_roles
          op: or
          rules:
            - {op: matches, path: event/role.name, re: '^(admin|security_admin|impersonator)$'}
            - {op: is, path: event/role, value: '2831a114c611228501d4ea6c309d626d'}
        respond:
          - action: report
            name: ServiceNow privileged role granted to a group
        tests:
          match:
            - - {event: {role.name: security_admin}, routing: {event_type: group_roles}}
            - - {event: {role.name: impersonator}, routing: {event_type: group_roles}}
            - - {event: {role: '2831a114c611228501d4ea6c309d626d'}, routing: {event_type: group_roles}}
          non_match:
            - - {event: {role: '0123456789abcdef0123456789abcdef', role.name: catalog_admin}, routing: {event_type: group_roles}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          A group gets admin, security_admin or impersonator.
          Needs the feed group_roles.
          Unconfirmed: the column names; that a path can name a key with a dot in it.

    servicenow-privileged-nested-role:
      data:
        detect:
          event: nested_roles
          op: or
          rules:
            - {op: matches, path: event/contains.name, re: '^(admin|security_admin|impersonator)$'}
            - {op: is, path: event/contains, value: '2831a114c611228501d4ea6c309d626d'}
        respond:
          - action: report
            name: ServiceNow privileged role nested in another
        tests:
          match:
            - - {event: {contains.name: security_admin}, routing: {event_type: nested_roles}}
            - - {event: {contains.name: impersonator}, routing: {event_type: nested_roles}}
            - - {event: {contains: '2831a114c611228501d4ea6c309d626d'}, routing: {event_type: nested_roles}}
          non_match:
            - - {event: {contains: '0123456789abcdef0123456789abcdef', contains.name: catalog_admin}, routing: {event_type: nested_roles}}
            - - {event: {role.name: admin, contains.name: itil}, routing: {event_type: nested_roles}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          A role is made to contain admin, security_admin or impersonator.
          Needs the feed nested_roles.
          Unconfirmed: the column names; that a path can name a key with a dot in it.

    servicenow-admin-group-joined:
      data:
        detect:
          event: group_members
          op: contains
          path: event/group.name
          value: admin
          case sensitive: false
        respond:
          - action: report
            name: ServiceNow user added to an admin group
        tests:
          match:
            - - {event: {group.name: Platform Admins}, routing: {event_type: group_members}}
          non_match:
            - - {event: {group.name: Service Desk, user.user_name: admin}, routing: {event_type: group_members}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          A user joins a group with "admin" in its name. Put your own privileged groups in its place.
          Needs the feed group_members.
          Unconfirmed: the column names; that a path can name a key with a dot in it.

    servicenow-role-elevated:
      data:
        detect:
          event: privilege_events
          op: and
          rules:
            - {op: is, path: event/name, value: security.elevated_role.enabled}
            - {op: is, path: event/parm2, value: security_admin}
        respond:
          - action: report
            name: ServiceNow elevation to security_admin
        tests:
          match:
            - - {event: {name: security.elevated_role.enabled, parm1: jo, parm2: security_admin}, routing: {event_type: privilege_events}}
          non_match:
            - - {event: {name: security.elevated_role.disabled, parm1: jo, parm2: security_admin}, routing: {event_type: privilege_events}}
            - - {event: {name: security.elevated_role.enabled, parm1: jo, parm2: u_payroll}, routing: {event_type: privilege_events}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          A session is elevated to security_admin.
          Needs the feed privilege_events.
          Unconfirmed: the event's name; that parm2 is the role.

    servicenow-impersonation:
      data:
        detect:
          event: privilege_events
          op: is
          path: event/name
          value: impersonation.start
        respond:
          - action: report
            name: ServiceNow impersonation started
        tests:
          match:
            - - {event: {name: impersonation.start, parm1: jo, parm2: sam}, routing: {event_type: privilege_events}}
          non_match:
            - - {event: {name: impersonation.end, parm1: jo, parm2: sam}, routing: {event_type: privilege_events}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          One user starts to impersonate another.
          Needs the feed privilege_events.
          Unconfirmed: the event's name; which of parm1 and parm2 is the actor.
