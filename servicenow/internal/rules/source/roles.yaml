# Who gains privilege.

- id: role-change
  summary: A role is revoked. Grants show here only if glide.sys.audit_inserts is true.
  priority: 2
  title: '{actor} changed or revoked the role grant {documentkey|"of a user"}'
  feeds: [sys_audit]
  when: {tablename: sys_user_has_role}
  triage: [TODO]
  false_positives: Any ordinary revocation.
  unconfirmed: that a revocation is audited as a row of this table.
  attack: [persistence, t1098]
  references: [vendor]

- id: privileged-role-granted
  summary: >-
    A user gets admin or security_admin: by a grant, by a role that contains one, or by joining a group. The role
    audit and the log of deletions show a grant that lasted only minutes. One new administrator is one alert in an
    hour.
  priority: 8
  title: >-
    {actor} granted {role} to {target}{{ with ._access }}{{ if ne (print .path) (print "role " .role) }} ({{ .path
    }}){{ end }}{{ end }}
  feeds: [role_grants, timed_role_grants]
  when: gives admin
  also:
    - feeds: [group_members]
      title: '{actor} added {target} to the group {group}, which gives {_access.role}'
      when: gives admin
    - feeds: [role_audit]
      title: '{actor} granted {role} to {target}, says the role audit'
      when: gives admin
    # A grant whose deleted row cannot be read may have given anything.
    - feeds: [deletions]
      title: >-
        {actor} removed a grant of {_access.role} to {_access.holder_name|"someone"} that had lasted only minutes
      when: {_access.gives: [admin, unknown]}
  limit: {period: 1h, shared_as: new-admin, per: [_access.holder]}
  triage:
    - Ask the actor, by another channel, whether they made the grant, and for which request.
    - Run lc_adapter timeline for both accounts. If nobody vouches for the grant, take it back and lock both.
  false_positives: A new administrator.
  unconfirmed: >-
    that the account can see grants of security_admin, and the stored value of the role audit's operation.
  attack: [privilege_escalation, t1098.003, t1098.007]
  references: [red team, bodysnatcher]
  tests:
    - name: a direct grant
      steps:
        - {add: sys_user_has_role, row: {user: $temp, role: $admin, inherited: 'false'}}
      reports: [dana granted admin to temp]
    - name: a grant of an ordinary role
      steps:
        - {add: sys_user_has_role, row: {user: $temp, role: $itil, inherited: 'false'}}
      reports: []
    - name: a group that gives admin is joined, under the small preset
      preset: security
      given:
        - {add: sys_group_has_role, row: {group: $Database Admins, role: $admin}}
      steps:
        - {add: sys_user_grmember, row: {user: $temp, group: $Database Admins}}
      reports: ['dana added temp to the group Database Admins, which gives admin']

- id: privileged-role-revoked
  summary: A user loses a role that gives admin.
  priority: 4
  title: '{role} was taken from {target}'
  feeds: [role_grants, timed_role_grants]
  when: [_access.reach: admin, was removed]
  triage: [TODO]
  false_positives: An administrator who changes jobs.
  attack: [impact, t1531]
  references: [red team]

- id: privileged-group-role
  summary: A group comes to give admin, by a role or a parent.
  priority: 8
  title: '{actor} granted {role|_access.role} to the group {group}'
  feeds: [group_roles, groups]
  when: gives admin
  limit: {period: 1h, shared_as: new-admin, per: [_access.holder]}
  triage: [TODO]
  false_positives: A new group of administrators.
  attack: [privilege_escalation, t1098.003]
  references: [related lists]

- id: privileged-nested-role
  summary: A role comes to contain admin, at any depth.
  priority: 9
  title: '{actor} put {role} inside the role {target}'
  feeds: [nested_roles]
  when: gives admin
  limit: {period: 1h, shared_as: new-admin, per: [_access.holder]}
  triage: [TODO]
  false_positives: A plug-in that installs such a role.
  attack: [privilege_escalation, t1098.003]
  references: [red team]

- id: script-role-granted
  summary: A user or group gets a path to admin, as docs/assess.md defines one; once an hour for each.
  priority: 6
  title: '{actor} granted {_access.role}, which can lead to admin, to {target|"someone"}'
  feeds: [role_grants, timed_role_grants, role_audit, group_members, group_roles, groups, deletions]
  when:
    - gives a path to admin
    # The platform's nightly licence check gives its test user one role after another.
    - unless: {user.user_name: licensing.role.testing, sys_created_by: system}
  limit: {period: 1h, per: [_access.holder]}
  triage: [TODO]
  false_positives: A new developer or catalog owner.
  unconfirmed: 'that the list is whole: at least 24 such roles exist, and few are published.'
  attack: [privilege_escalation, t1098.003]
  references: [red team]

- id: script-role-nested
  summary: A role comes to contain one that has a path to admin; once an hour for each.
  priority: 6
  title: '{actor} put {role}, which can lead to admin, inside the role {target}'
  feeds: [nested_roles]
  when: gives a path to admin
  limit: {period: 1h, per: [_access.holder]}
  triage: [TODO]
  false_positives: A plug-in that installs its roles.
  attack: [privilege_escalation, t1098.003]
  references: [red team]

- id: role-granted-by-guest
  summary: A caller who has not signed in adds any role to a group or role.
  priority: 9
  title: guest gave {role} to {target} without signing in
  feeds: [group_roles, nested_roles]
  when: [sys_created_by: guest, may be new]
  triage: [TODO]
  false_positives: A login script that provisions groups.
  unconfirmed: that the row is credited to guest.
  attack: [privilege_escalation, t1190, t1098.003]
  references: [related lists]

- id: role-elevated
  summary: A session is elevated to security_admin.
  priority: 5
  title: '{actor} elevated to security_admin'
  feeds: [privilege_events]
  when:
    - did: elevate
    # The role's name is invisible without elevation, so its id counts too.
    - parm2|matches|anycase: '\b(security_admin|b2d8f7130a0a0baa5bf52498ecaadeb4)\b'
  triage: [TODO]
  false_positives: An administrator who edits ACLs.
  attack: [privilege_escalation, t1548]
  references: [vendor]

- id: impersonation
  summary: Someone impersonates an account that has a path to admin, is a machine's, or cannot be looked up.
  priority: 6
  title: '{actor} impersonated {target}[, who has {_access.role}]'
  feeds: [privilege_events]
  when:
    - did: impersonate
    - any:
        - _access.reach: admin
        # ServiceNow's own monitoring impersonates as system.
        - - parm1|not: system
          - any: [_access|exists: false, _access.role|exists: true, _access.machine: true]
  triage: [TODO]
  false_positives: An administrator who tests as another.
  attack: [privilege_escalation, t1078]
  references: [red team]

- id: ordinary-impersonation
  summary: Someone impersonates any other account.
  priority: 2
  title: '{actor} impersonated {target}, who has no path to admin'
  feeds: [privilege_events]
  when: {did: impersonate, _access.reach: none}
  triage: [TODO]
  false_positives: A service desk at work.
  attack: [privilege_escalation, t1134]
  references: [vendor]
