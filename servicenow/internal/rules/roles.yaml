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
              revoked the role grant {{ or .documentkey "of a user" }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 2
            detect_data: &responder
              actor: '{{ with or .detect.detect.event .detect.event }}{{ or ._context.actor .by (and (not ._change) (or .sys_updated_by .sys_created_by)) "" }}{{ end }}'
              target: '{{ with or .detect.detect.event .detect.event }}{{ or ._access.holder_name ._version.name ._context.target .table .name "" }}{{ end }}'
              # Only the address of the request that did the deed.
              address: '{{ with or .detect.detect.event .detect.event }}{{ or .remote_ip (and (eq (print .name) "login" "login.failed") .parm2) "" }}{{ end }}'
              link: '{{ with or .detect.detect.event .detect.event }}{{ or ._link "" }}{{ end }}'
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
            - op: is
              path: event/_access/gives
              value: admin
            # The changes of a release are judged together, as one event.
            - &not_of_a_release {op: exists, path: event/_change/cause/release, not: true}
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              granted {{ or ._context.role (index . "role.name") .role }} to
              {{ or ._context.target (index . "user.user_name") .user }}{{ with ._access }}{{ if ne (print .path) (print "role " .role) }}
              ({{ .path }}){{ end }}{{ end }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 8
            detect_data: *responder
            metadata:
              id: servicenow-privileged-role-granted
              description: >-
                A user gets admin or security_admin, or a role that contains one. One new administrator is one alert in an
                hour, whichever rule sees it first.
              level: critical
              tags: [attack.privilege_escalation, attack.t1098.003]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
                - https://appomni.com/ao-labs/bodysnatcher-agentic-ai-security-vulnerability-in-servicenow
              falsepositives:
                - A new administrator.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - servicenow-new-admin
                - '{{ .event._access.holder }}'
        tests:
          match:
            - - event: {_access: {gives: admin}}
                routing: {event_type: role_grants}
          non_match:
            - - event: {_access: {gives: path}}
                routing: {event_type: role_grants}
            - - event: {_access: {reach: admin}}
                routing: {event_type: role_grants}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          A user gets admin or security_admin, or a role that contains one. One new administrator is one alert in an hour,
          whichever rule sees it first. Unconfirmed: that the account can see grants of security_admin.

    servicenow-privileged-role-revoked:
      data:
        detect:
          events: [role_grants, timed_role_grants]
          op: and
          rules:
            - {op: is, path: event/_access/reach, value: admin}
            - {op: is, path: event/_change/kind, value: removed}
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ or ._context.role (index . "role.name") .role }} was taken
              from {{ or ._context.target (index . "user.user_name") .user }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 4
            detect_data: *responder
            metadata:
              id: servicenow-privileged-role-revoked
              description: A user loses a role that gives admin.
              level: medium
              tags: [attack.impact, attack.t1531]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - An administrator who changes jobs.
        tests:
          match:
            - - event: {_access: {reach: admin}, _change: {kind: removed}}
                routing: {event_type: role_grants}
          non_match:
            - - event: {_access: {reach: admin}, _change: {kind: added}}
                routing: {event_type: role_grants}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A user loses a role that gives admin.

    servicenow-privileged-role-audited:
      data:
        detect:
          events: [role_audit]
          op: is
          path: event/_access/gives
          value: admin
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ or ._context.actor .sys_created_by .changed_by "someone" }}
              granted {{ or ._context.role (index . "role.name") .role }} to
              {{ or ._context.target (index . "user.user_name") .user }}, says the role audit{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 7
            detect_data: *responder
            metadata:
              id: servicenow-privileged-role-audited
              description: The role audit records such a grant, even one that was taken back between two polls.
              level: high
              tags: [attack.privilege_escalation, attack.t1098.003]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A new administrator.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - servicenow-new-admin
                - '{{ .event._access.holder }}'
        tests:
          match:
            - - event: {_access: {gives: admin}}
                routing: {event_type: role_audit}
          non_match:
            - - event: {_access: {gives: path}}
                routing: {event_type: role_audit}
            - - event: {_access: {reach: admin}}
                routing: {event_type: role_audit}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          The role audit records such a grant, even one that was taken back between two polls. Unconfirmed: the stored value
          of operation.

    servicenow-privileged-role-came-and-went:
      data:
        detect:
          events: [deletions]
          op: and
          rules:
            - op: matches
              path: event/_access/gives
              re: ^(admin|unknown)$
              case sensitive: true
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ or ._context.actor .sys_created_by "someone" }} removed a grant
              of {{ or ._access.role "admin" }} to {{ or ._access.holder_name "someone" }} that had lasted only
              minutes{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 8
            detect_data: *responder
            metadata:
              id: servicenow-privileged-role-came-and-went
              description: A deleted grant, membership or nested role gave admin or cannot be read, and lived under 20 minutes. It needs no role audit.
              level: critical
              tags: [attack.privilege_escalation, attack.t1098.003]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A grant that was made by mistake.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - servicenow-new-admin
                - '{{ .event._access.holder }}'
        tests:
          match:
            - - event: {_access: {gives: admin}}
                routing: {event_type: deletions}
            - - event: {_access: {gives: unknown}}
                routing: {event_type: deletions}
          non_match:
            - - event: {_access: {gives: path}}
                routing: {event_type: deletions}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A deleted grant, membership or nested role gave admin or cannot be read, and lived under 20 minutes. It needs no role audit.

    servicenow-privileged-group-role:
      data:
        detect:
          events: [group_roles, groups]
          op: and
          rules:
            - op: is
              path: event/_access/gives
              value: admin
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              granted {{ or ._context.role (index . "role.name") ._access.role "admin" }} to the group
              {{ or ._context.group (index . "group.name") .name .group }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 8
            detect_data: *responder
            metadata:
              id: servicenow-privileged-group-role
              description: A group comes to give admin, by a role or a parent.
              level: critical
              tags: [attack.privilege_escalation, attack.t1098.003]
              references:
                - https://lemma.frame00.com/critical/briefs/046-servicenow-unauthenticated-api
              falsepositives:
                - A new group of administrators.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - servicenow-new-admin
                - '{{ .event._access.holder }}'
        tests:
          match:
            - - event: {_access: {gives: admin}}
                routing: {event_type: group_roles}
          non_match:
            - - event: {_access: {gives: path}}
                routing: {event_type: group_roles}
            - - event: {_access: {reach: admin}}
                routing: {event_type: group_roles}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A group comes to give admin, by a role or a parent.

    servicenow-privileged-nested-role:
      data:
        detect:
          events: [nested_roles]
          op: and
          rules:
            - op: is
              path: event/_access/gives
              value: admin
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              put {{ or (index . "contains.name") ._context.role .contains }} inside the role
              {{ or (index . "role.name") ._context.target .role }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 9
            detect_data: *responder
            metadata:
              id: servicenow-privileged-nested-role
              description: A role comes to contain admin, at any depth.
              level: critical
              tags: [attack.privilege_escalation, attack.t1098.003]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A plug-in that installs such a role.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - servicenow-new-admin
                - '{{ .event._access.holder }}'
        tests:
          match:
            - - event: {_access: {gives: admin}}
                routing: {event_type: nested_roles}
          non_match:
            - - event: {_access: {gives: path}}
                routing: {event_type: nested_roles}
            - - event: {_access: {reach: admin}}
                routing: {event_type: nested_roles}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A role comes to contain admin, at any depth.

    servicenow-script-role-granted:
      data:
        detect:
          events: [role_grants, timed_role_grants, role_audit, group_members, group_roles, groups, deletions]
          op: and
          rules:
            - {op: is, path: event/_access/gives, value: path}
            # The platform's nightly licence check gives its test user one role after another.
            - op: or
              rules:
                - {op: exists, path: event/user.user_name, not: true}
                - {op: is, path: event/user.user_name, value: licensing.role.testing, not: true}
                - {op: is, path: event/sys_created_by, value: system, not: true}
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              granted {{ or ._access.role "a role" }}, which can lead to admin, to
              {{ or ._access.holder_name (index . "user.user_name") (index . "group.name") ._context.target .user .group }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 6
            detect_data: *responder
            metadata:
              id: servicenow-script-role-granted
              description: A user or group gets a path to admin, as docs/assess.md defines one; once an hour for each.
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
              keys:
                - servicenow-script-role-granted
                - '{{ .event._access.holder }}'
        tests:
          match:
            - - event: {_access: {gives: path}}
                routing: {event_type: role_grants}
            - - event: {_access: {gives: path}, user.user_name: licensing.role.testing, sys_created_by: jo}
                routing: {event_type: role_grants}
          non_match:
            - - event: {_access: {gives: admin}}
                routing: {event_type: role_grants}
            - - event: {_access: {gives: path}, user.user_name: licensing.role.testing, sys_created_by: system}
                routing: {event_type: role_grants}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          A user or group gets a path to admin, as docs/assess.md defines one; once an hour for each. Unconfirmed: that the
          list is whole: at least 24 such roles exist, and few are published.

    servicenow-script-role-nested:
      data:
        detect:
          events: [nested_roles]
          op: and
          rules:
            - op: is
              path: event/_access/gives
              value: path
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              put {{ or (index . "contains.name") ._context.role .contains }}, which can lead to admin, inside the
              role {{ or (index . "role.name") ._context.target .role }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 6
            detect_data: *responder
            metadata:
              id: servicenow-script-role-nested
              description: A role comes to contain one that has a path to admin; once an hour for each.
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
            - - event: {_access: {gives: path}}
                routing: {event_type: nested_roles}
          non_match:
            - - event: {_access: {gives: admin}}
                routing: {event_type: nested_roles}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A role comes to contain one that has a path to admin; once an hour for each.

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
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}guest gave
              {{ or (index . "contains.name") (index . "role.name") ._context.role .role }} to
              {{ or (index . "group.name") .group (index . "role.name") .role }} without signing in{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 9
            detect_data: *responder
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
          events: [group_members]
          op: and
          rules:
            - op: is
              path: event/_access/gives
              value: admin
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              added {{ or ._context.target (index . "user.user_name") .user }} to the group
              {{ or ._context.group (index . "group.name") .group }}, which gives {{ or ._access.role "admin" }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 8
            detect_data: *responder
            metadata:
              id: servicenow-admin-group-joined
              description: A user joins a group that gives admin, whatever its name.
              level: critical
              tags: [attack.privilege_escalation, attack.t1098.007]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A new administrator.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - servicenow-new-admin
                - '{{ .event._access.holder }}'
        tests:
          match:
            - - event: {_access: {gives: admin}}
                routing: {event_type: group_members}
          non_match:
            - - event: {_access: {gives: path}}
                routing: {event_type: group_members}
            - - event: {_access: {reach: admin}}
                routing: {event_type: group_members}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A user joins a group that gives admin, whatever its name.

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
              ServiceNow: {{ with or .event .detect.event }}{{ .parm1 }} elevated to security_admin{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 5
            detect_data: *responder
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
          op: and
          rules:
            - {op: is, path: event/name, value: impersonation.start}
            - op: or
              rules:
                - {op: is, path: event/_access/reach, value: admin}
                # ServiceNow's own monitoring impersonates as system.
                - op: and
                  rules:
                    - {op: is, path: event/parm1, value: system, not: true}
                    - op: or
                      rules:
                        - {op: exists, path: event/_access, not: true}
                        - {op: exists, path: event/_access/role}
                        - {op: is, path: event/_access/machine, value: true}
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ .parm1 }} impersonated {{ .parm2 }}{{ with ._access.role }},
              who has {{ . }}{{ end }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 6
            detect_data: *responder
            metadata:
              id: servicenow-impersonation
              description: >-
                Someone impersonates an account that has a path to admin, is a machine's, or cannot be looked up.
              level: high
              tags: [attack.privilege_escalation, attack.t1078]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - An administrator who tests as another.
        tests:
          match:
            - - event: {name: impersonation.start, parm1: jo}
                routing: {event_type: privilege_events}
            - - event: {name: impersonation.start, parm1: jo, _access: {reach: likely, role: user_admin}}
                routing: {event_type: privilege_events}
            - - event: {name: impersonation.start, parm1: system, _access: {reach: admin}}
                routing: {event_type: privilege_events}
          non_match:
            - - event: {name: impersonation.start, parm1: jo, _access: {reach: none}}
                routing: {event_type: privilege_events}
            - - event: {name: impersonation.start, parm1: system}
                routing: {event_type: privilege_events}
            - - event: {name: impersonation.end, parm1: jo}
                routing: {event_type: privilege_events}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          Someone impersonates an account that has a path to admin, is a machine's, or cannot be looked up.

    servicenow-ordinary-impersonation:
      data:
        detect:
          event: privilege_events
          op: and
          rules:
            - {op: is, path: event/name, value: impersonation.start}
            - {op: is, path: event/_access/reach, value: none}
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ .parm1 }} impersonated {{ .parm2 }}, who has no path to
              admin{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 2
            detect_data: *responder
            metadata:
              id: servicenow-ordinary-impersonation
              description: Someone impersonates any other account.
              level: low
              tags: [attack.privilege_escalation, attack.t1134]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A service desk at work.
        tests:
          match:
            - - event: {name: impersonation.start, parm1: jo, _access: {reach: none}}
                routing: {event_type: privilege_events}
          non_match:
            - - event: {name: impersonation.start, parm1: jo}
                routing: {event_type: privilege_events}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: Someone impersonates any other account.
