# Who gains privilege. See docs/detections.md.
#
# A watch's event has _change, and an event of preset=security has neither that nor _context.
# A rule on a feed that both presets have takes either form.
#
# Privileged roles are matched by id too, because security_admin's name is invisible without
# elevation: admin is 2831a114..., security_admin b2d8f713... and impersonator bca873d3....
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
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ or ._context.actor .sys_created_by "someone" }} changed or
              revoked the role grant {{ or .documentkey "of a user" }}{{ end }}
            priority: 2
            metadata:
              id: servicenow-role-change
              description: A role is revoked. Grants show here only if glide.sys.audit_inserts is true.
              level: low
              tags: [attack.persistence, attack.t1098]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Any ordinary revocation.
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
          A role is revoked. Grants show here only if glide.sys.audit_inserts is true. Unconfirmed: that a
          revocation is audited as a row of this table.

    servicenow-privileged-role-granted:
      data:
        detect:
          events: [role_grants, timed_role_grants]
          op: and
          rules:
            - &privileged_role
              op: or
              rules:
                - {op: matches, path: event/role.name, re: '^(admin|security_admin|impersonator)$', case sensitive: false}
                - {op: matches, path: event/role, re: '^(2831a114c611228501d4ea6c309d626d|b2d8f7130a0a0baa5bf52498ecaadeb4|bca873d30a000704013944bd9a5e03a4)$', case sensitive: true}
            # The row is new, or now links something else.
            - &new_link
              op: or
              rules:
                - {op: exists, path: event/_change, not: true}
                - {op: is, path: event/_change/kind, value: added}
                - {op: is, path: event/_change/returned, value: true}
                - op: and
                  rules:
                    - {op: is, path: event/_change/kind, value: changed}
                    - op: or
                      rules:
                        - {op: is, path: event/_change/previous/active, value: 'false'}
                        - {op: exists, path: event/_change/previous/end_time}
                        - {op: exists, path: event/_change/previous/user}
                        - {op: exists, path: event/_change/previous/group}
                        - {op: exists, path: event/_change/previous/role}
                        - {op: exists, path: event/_change/previous/contains}
                        - {op: exists, path: event/_change/previous/state}
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              granted {{ or ._context.role (index . "role.name") .role }} to
              {{ or ._context.target (index . "user.user_name") .user }}{{ end }}
            priority: 8
            metadata:
              id: servicenow-privileged-role-granted
              description: A user gets admin, security_admin or impersonator.
              level: critical
              tags: [attack.privilege_escalation, attack.t1098.003]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
                - https://appomni.com/ao-labs/bodysnatcher-agentic-ai-security-vulnerability-in-servicenow
              falsepositives:
                - A new administrator.
        tests:
          match:
            - - {event: {role.name: admin}, routing: {event_type: role_grants}}
            - - event: {role: b2d8f7130a0a0baa5bf52498ecaadeb4, role.name: '', _change: {kind: added}}
                routing: {event_type: role_grants}
            - - {event: {role: bca873d30a000704013944bd9a5e03a4}, routing: {event_type: role_grants}}
            - - event: {role.name: admin, _change: {kind: changed, previous: {user: u1}}}
                routing: {event_type: role_grants}
          non_match:
            - - {event: {role.name: itil}, routing: {event_type: role_grants}}
            - - {event: {role.name: admin, _change: {kind: removed}}, routing: {event_type: role_grants}}
            - - event: {role.name: admin, _change: {kind: changed, previous: {sys_mod_count: '0'}}}
                routing: {event_type: role_grants}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          A user gets admin, security_admin or impersonator. Unconfirmed: that the account can see grants of
          security_admin.

    servicenow-privileged-role-revoked:
      data:
        detect:
          event: role_grants
          op: and
          rules:
            - *privileged_role
            - {op: is, path: event/_change/kind, value: removed}
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ or ._context.role (index . "role.name") .role }} was taken
              from {{ or ._context.target (index . "user.user_name") .user }}{{ end }}
            priority: 4
            metadata:
              id: servicenow-privileged-role-revoked
              description: A user loses one of those roles.
              level: medium
              tags: [attack.impact, attack.t1531]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - An administrator who changes jobs.
        tests:
          match:
            - - {event: {role.name: admin, _change: {kind: removed}}, routing: {event_type: role_grants}}
          non_match:
            - - {event: {role.name: admin, _change: {kind: added}}, routing: {event_type: role_grants}}
            - - {event: {role.name: itil, _change: {kind: removed}}, routing: {event_type: role_grants}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A user loses one of those roles.

    servicenow-privileged-role-audited:
      data:
        detect:
          event: role_audit
          op: and
          rules:
            - *privileged_role
            - {op: is, path: event/operation, value: added, case sensitive: false}
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ or ._context.actor .sys_created_by .changed_by "someone" }}
              granted {{ or ._context.role (index . "role.name") .role }} to
              {{ or ._context.target (index . "user.user_name") .user }}, says the role audit{{ end }}
            priority: 7
            metadata:
              id: servicenow-privileged-role-audited
              description: >-
                The role audit records a grant of one of those roles, even one taken back between two polls.
              level: high
              tags: [attack.privilege_escalation, attack.t1098.003]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A new administrator.
        tests:
          match:
            - - {event: {operation: Added, role: b2d8f7130a0a0baa5bf52498ecaadeb4}, routing: {event_type: role_audit}}
            - - {event: {operation: added, role.name: admin}, routing: {event_type: role_audit}}
          non_match:
            - - {event: {operation: Added, role.name: itil}, routing: {event_type: role_audit}}
            - - {event: {operation: Removed, role.name: admin}, routing: {event_type: role_audit}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          The role audit records a grant of one of those roles, even one taken back between two polls. Unconfirmed:
          the stored value of operation.

    servicenow-privileged-group-role:
      data:
        detect:
          event: group_roles
          op: and
          rules:
            - *privileged_role
            - *new_link
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              granted {{ or ._context.role (index . "role.name") .role }} to the group
              {{ or ._context.group (index . "group.name") .group }}{{ end }}
            priority: 8
            metadata:
              id: servicenow-privileged-group-role
              description: A group gets one of those roles.
              level: critical
              tags: [attack.privilege_escalation, attack.t1098.003]
              references:
                - https://lemma.frame00.com/critical/briefs/046-servicenow-unauthenticated-api
              falsepositives:
                - A new group of administrators.
        tests:
          match:
            - - {event: {role.name: impersonator}, routing: {event_type: group_roles}}
            - - event: {role: b2d8f7130a0a0baa5bf52498ecaadeb4, _change: {kind: added}}
                routing: {event_type: group_roles}
          non_match:
            - - {event: {role.name: itil}, routing: {event_type: group_roles}}
            - - event: {role: '2831a114c611228501d4ea6c309d626d', _change: {kind: removed}}
                routing: {event_type: group_roles}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A group gets one of those roles.

    servicenow-privileged-nested-role:
      data:
        detect:
          event: nested_roles
          op: and
          rules:
            - op: or
              rules:
                - {op: matches, path: event/contains.name, re: '^(admin|security_admin|impersonator)$', case sensitive: false}
                - {op: matches, path: event/contains, re: '^(2831a114c611228501d4ea6c309d626d|b2d8f7130a0a0baa5bf52498ecaadeb4|bca873d30a000704013944bd9a5e03a4)$', case sensitive: true}
            - *new_link
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              put {{ or (index . "contains.name") ._context.role .contains }} inside the role
              {{ or (index . "role.name") ._context.target .role }}{{ end }}
            priority: 9
            metadata:
              id: servicenow-privileged-nested-role
              description: A role is made to contain one of those roles.
              level: critical
              tags: [attack.privilege_escalation, attack.t1098.003]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A plug-in that installs such a role.
        tests:
          match:
            - - {event: {contains.name: admin}, routing: {event_type: nested_roles}}
            - - event: {contains: b2d8f7130a0a0baa5bf52498ecaadeb4, _change: {kind: added}}
                routing: {event_type: nested_roles}
          non_match:
            - - {event: {role.name: admin, contains.name: itil}, routing: {event_type: nested_roles}}
            - - event: {contains: '2831a114c611228501d4ea6c309d626d', _change: {kind: removed}}
                routing: {event_type: nested_roles}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A role is made to contain one of those roles.

    servicenow-script-role-granted:
      data:
        detect:
          events: [role_grants, timed_role_grants, group_roles]
          op: and
          rules:
            - op: or
              rules:
                - {op: matches, path: event/role.name, re: '^(action_designer|flow_designer|(business_rule|script_include|script_fix|ui_action|background_script|user_criteria|catalog|import|user|oauth)_admin)$', case sensitive: false}
                - {op: is, path: event/role, value: '88a98433d7112100f20bc8170e61033e'}
                # Common roles contain this one, so only a direct grant counts.
                - op: and
                  rules:
                    - {op: is, path: event/role.name, value: sn_cmdb_editor}
                    - op: or
                      rules:
                        - {op: is, path: event/inherited, value: 'false'}
                        - {op: exists, path: event/group}
            - *new_link
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              granted {{ or ._context.role (index . "role.name") .role }}, which can lead to admin, to
              {{ or (index . "user.user_name") (index . "group.name") ._context.target .user .group }}{{ end }}
            priority: 6
            metadata:
              id: servicenow-script-role-granted
              description: >-
                A user or group gets a role that can write server scripts or manage accounts, such as
                business_rule_admin or catalog_admin; once an hour for each.
              level: high
              tags: [attack.privilege_escalation, attack.t1098.003]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A new developer or catalog owner.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys: [servicenow-script-role-granted, '{{ or .event.user .event.group .event.sys_id }}']
        tests:
          match:
            - - {event: {role.name: action_designer}, routing: {event_type: role_grants}}
            - - event: {role.name: sn_cmdb_editor, inherited: 'false', _change: {kind: added}}
                routing: {event_type: role_grants}
            - - {event: {role.name: import_admin, _change: {kind: added}}, routing: {event_type: group_roles}}
          non_match:
            - - {event: {role.name: knowledge_admin}, routing: {event_type: role_grants}}
            - - event: {role.name: sn_cmdb_editor, inherited: 'true', _change: {kind: added}}
                routing: {event_type: role_grants}
            - - {event: {role.name: catalog_admin, _change: {kind: removed}}, routing: {event_type: role_grants}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          A user or group gets a role that can write server scripts or manage accounts, such as business_rule_admin
          or catalog_admin; once an hour for each. Unconfirmed: that the list is whole: at least 24 such roles
          exist, and few are published.

    servicenow-script-role-nested:
      data:
        detect:
          event: nested_roles
          op: and
          rules:
            - {op: matches, path: event/contains.name, re: '^(action_designer|flow_designer|(business_rule|script_include|script_fix|ui_action|background_script|user_criteria|catalog|import|user|oauth)_admin)$', case sensitive: false}
            - *new_link
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              put {{ or (index . "contains.name") ._context.role .contains }}, which can lead to admin, inside the
              role {{ or (index . "role.name") ._context.target .role }}{{ end }}
            priority: 6
            metadata:
              id: servicenow-script-role-nested
              description: A role is made to contain such a role; once an hour for each outer role.
              level: high
              tags: [attack.privilege_escalation, attack.t1098.003]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A plug-in that installs its roles.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys: [servicenow-script-role-nested, '{{ or .event.role .event.sys_id }}']
        tests:
          match:
            - - {event: {contains.name: business_rule_admin, _change: {kind: added}}, routing: {event_type: nested_roles}}
          non_match:
            - - event: {role.name: business_rule_admin, contains.name: itil, _change: {kind: added}}
                routing: {event_type: nested_roles}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A role is made to contain such a role; once an hour for each outer role.

    servicenow-role-granted-by-guest:
      data:
        detect:
          events: [group_roles, nested_roles]
          op: and
          rules:
            - {op: is, path: event/sys_created_by, value: guest}
            - op: or
              rules:
                - {op: exists, path: event/_change, not: true}
                - {op: is, path: event/_change/kind, value: added}
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}guest gave
              {{ or (index . "contains.name") (index . "role.name") ._context.role .role }} to
              {{ or (index . "group.name") .group (index . "role.name") .role }} without signing in{{ end }}
            priority: 9
            metadata:
              id: servicenow-role-granted-by-guest
              description: A caller who has not signed in adds any role to a group or role.
              level: critical
              tags: [attack.privilege_escalation, attack.t1190, attack.t1098.003]
              references:
                - https://lemma.frame00.com/critical/briefs/046-servicenow-unauthenticated-api
              falsepositives:
                - A login script that provisions groups.
        tests:
          match:
            - - event: {sys_created_by: guest, role.name: itil, _change: {kind: added}}
                routing: {event_type: group_roles}
          non_match:
            - - {event: {sys_created_by: jo, _change: {kind: added}}, routing: {event_type: group_roles}}
            - - {event: {sys_created_by: guest, _change: {kind: removed}}, routing: {event_type: group_roles}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          A caller who has not signed in adds any role to a group or role. Unconfirmed: that the row is credited to
          guest.

    servicenow-admin-group-joined:
      data:
        detect:
          event: group_members
          op: and
          rules:
            - {op: contains, path: event/group.name, value: admin, case sensitive: false}
            - *new_link
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              added {{ or ._context.target (index . "user.user_name") .user }} to the group
              {{ or ._context.group (index . "group.name") .group }}{{ end }}
            priority: 4
            metadata:
              id: servicenow-admin-group-joined
              description: >-
                A user joins a group with "admin" in its name. Put your own privileged groups in its place.
              level: medium
              tags: [attack.privilege_escalation, attack.t1098.007]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - An assignment group such as Database Admins.
        tests:
          match:
            - - {event: {group.name: Platform Admins}, routing: {event_type: group_members}}
          non_match:
            - - {event: {group.name: Service Desk, user.user_name: admin}, routing: {event_type: group_members}}
            - - {event: {group.name: Platform Admins, _change: {kind: removed}}, routing: {event_type: group_members}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A user joins a group with "admin" in its name. Put your own privileged groups in its place.

    servicenow-role-elevated:
      data:
        detect:
          event: privilege_events
          op: and
          rules:
            - {op: is, path: event/name, value: security.elevated_role.enabled}
            - {op: matches, path: event/parm2, re: '\b(security_admin|b2d8f7130a0a0baa5bf52498ecaadeb4)\b', case sensitive: false}
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ .parm1 }} elevated to security_admin{{ with ._context.ip }}
              from {{ . }}{{ end }}{{ end }}
            priority: 5
            metadata:
              id: servicenow-role-elevated
              description: A session is elevated to security_admin.
              level: high
              tags: [attack.privilege_escalation, attack.t1548]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - An administrator who edits ACLs.
        tests:
          match:
            - - event: {name: security.elevated_role.enabled, parm2: security_admin}
                routing: {event_type: privilege_events}
          non_match:
            - - event: {name: security.elevated_role.disabled, parm2: security_admin}
                routing: {event_type: privilege_events}
            - - {event: {name: security.elevated_role.enabled, parm2: u_payroll}, routing: {event_type: privilege_events}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A session is elevated to security_admin.

    servicenow-impersonation:
      data:
        detect:
          event: privilege_events
          op: is
          path: event/name
          value: impersonation.start
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ .parm1 }} impersonated {{ .parm2 }}{{ with ._context.ip }}
              from {{ . }}{{ end }}{{ end }}
            priority: 6
            metadata:
              id: servicenow-impersonation
              description: One user starts to impersonate another.
              level: high
              tags: [attack.privilege_escalation, attack.t1078]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - Support staff who reproduce a fault, and automated tests.
        tests:
          match:
            - - {event: {name: impersonation.start, parm1: jo, parm2: sam}, routing: {event_type: privilege_events}}
          non_match:
            - - {event: {name: impersonation.end, parm1: jo, parm2: sam}, routing: {event_type: privilege_events}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: One user starts to impersonate another.
