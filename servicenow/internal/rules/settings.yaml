# Changes to ACLs, security properties and what the public can reach. See docs/detections.md.
#
# A watch's event has _change, and an event of preset=security has neither that nor _context.
# A rule on a feed that both presets have takes either form.
version: 3
hives:
  dr-general:
    servicenow-acl-changed:
      data:
        detect:
          events: [acl_changes, acl_roles]
          op: and
          rules:
            - op: exists
              path: event/sys_id
            # The changes of a release are judged together, as one event.
            - &not_of_a_release {op: exists, path: event/_change/cause/release, not: true}
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              {{ or ._change.kind "changed" }} the ACL
              {{ or .name (index . "sys_security_acl.name") .sys_security_acl }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 3
            detect_data: &responder
              actor: '{{ with or .detect.detect.event .detect.event }}{{ or ._context.actor .by (and (not ._change) (or .sys_updated_by .sys_created_by)) "" }}{{ end }}'
              target: '{{ with or .detect.detect.event .detect.event }}{{ or ._access.holder_name ._version.name ._context.target .table .name "" }}{{ end }}'
              # Only the address of the request that did the deed.
              address: '{{ with or .detect.detect.event .detect.event }}{{ or .remote_ip (and (eq (print .name) "login" "login.failed") .parm2) "" }}{{ end }}'
              link: '{{ with or .detect.detect.event .detect.event }}{{ or ._link "" }}{{ end }}'
            metadata:
              id: servicenow-acl-changed
              description: An ACL, or a role on one, is added, changed or removed; once in 10 minutes for each author.
              level: medium
              tags: [attack.defense_evasion, attack.t1222]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Development, and upgrades.
            suppression:
              max_count: 1
              period: 10m
              is_global: false
              keys:
                - servicenow-acl-changed
                # On a row that was removed or silently edited, sys_updated_by is an earlier editor.
                - &author '{{ with .event }}{{ or ._context.actor (and (not ._change) .sys_updated_by) "someone" }}{{ end }}'
        tests:
          match:
            - - {event: {sys_id: a1}, routing: {event_type: acl_changes}}
            - - {event: {sys_id: a2}, routing: {event_type: acl_roles}}
          non_match:
            - - {event: {name: incident}, routing: {event_type: acl_changes}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: An ACL, or a role on one, is added, changed or removed; once in 10 minutes for each author.

    servicenow-acl-disabled:
      data:
        detect:
          event: acl_changes
          op: and
          rules:
            - {op: is, path: event/active, value: 'false'}
            # One that is added as inactive, as an upgrade's are, takes no protection away.
            - op: or
              rules:
                - {op: exists, path: event/_change, not: true}
                - op: and
                  rules:
                    - {op: is, path: event/_change/kind, value: changed}
                    - {op: exists, path: event/_change/previous/active}
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              saved the ACL {{ .name }} as inactive{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 5
            detect_data: *responder
            metadata:
              id: servicenow-acl-disabled
              description: An ACL is switched off; once a poll for each author. Without a watch, also when one is added as inactive.
              level: high
              tags: [attack.defense_evasion, attack.t1222]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - An upgrade, which loads custom query ACLs as inactive.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - servicenow-acl-disabled
                - '{{ with .event }}{{ or ._change.batch.id .sys_updated_by }}{{ end }}'
        tests:
          match:
            - - {event: {active: 'false'}, routing: {event_type: acl_changes}}
            - - event: {active: 'false', _change: {kind: changed, previous: {active: 'true'}}}
                routing: {event_type: acl_changes}
          non_match:
            - - {event: {active: 'true'}, routing: {event_type: acl_changes}}
            - - event: {active: 'false', _change: {kind: changed, previous: {sys_mod_count: '0'}}}
                routing: {event_type: acl_changes}
            - - {event: {active: 'false', _change: {kind: removed}}, routing: {event_type: acl_changes}}
            - - {event: {active: 'false', _change: {kind: added}}, routing: {event_type: acl_changes}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: An ACL is switched off; once a poll for each author. Without a watch, also when one is added as inactive.

    servicenow-acl-loosened:
      data:
        detect:
          event: acl_changes
          op: and
          rules:
            - op: or
              rules:
                - op: and
                  rules:
                    - {op: exists, path: event/_change/previous/script, truthy: true}
                    - {op: is, path: event/script, value: ''}
                - op: and
                  rules:
                    - {op: exists, path: event/_change/previous/condition, truthy: true}
                    - {op: is, path: event/condition, value: ''}
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              emptied the condition or script of the ACL {{ .name }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 5
            detect_data: *responder
            metadata:
              id: servicenow-acl-loosened
              description: >-
                An ACL's script or condition is emptied; once a poll for each author.
              level: high
              tags: [attack.defense_evasion, attack.t1222]
              references:
                - https://github.com/bsysop/servicenow
              falsepositives:
                - Development, and upgrades.
            suppression:
              max_count: 1
              period: 10m
              is_global: false
              keys:
                - servicenow-acl-loosened
                - '{{ with .event }}{{ or ._change.batch.id .sys_updated_by }}{{ end }}'
        tests:
          match:
            - - event: {script: '', _change: {kind: changed, previous: {script: 'answer = isOwner();'}}}
                routing: {event_type: acl_changes}
          non_match:
            - - event: {script: 'answer = isOwner();', _change: {kind: changed, previous: {script: ''}}}
                routing: {event_type: acl_changes}
            - - {event: {script: '', _change: {kind: added}}, routing: {event_type: acl_changes}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          An ACL's script or condition is emptied; once a poll for each author.

    servicenow-acl-removed:
      data:
        detect:
          events: [acl_changes, acl_roles]
          op: and
          rules:
            - op: is
              path: event/_change/kind
              value: removed
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}someone removed {{ if .sys_security_acl }}the role
              {{ or (index . "sys_user_role.name") .sys_user_role }} from {{ end }}the ACL
              {{ or .name (index . "sys_security_acl.name") .sys_security_acl .sys_id }}{{ with ._change.batch }}{{ if ne (print .count) "1" }};
              {{ .count }} such rows together:{{ range .names }} {{ . }};{{ end }}{{ end }}{{ end }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 5
            detect_data: *responder
            metadata:
              id: servicenow-acl-removed
              description: An ACL, or a role on one, is removed. Those that one poll finds are one alert.
              level: high
              tags: [attack.defense_evasion, attack.t1222]
              references:
                - https://github.com/bsysop/servicenow
              falsepositives:
                - Development, and upgrades.
            suppression:
              max_count: 1
              period: 10m
              is_global: false
              keys:
                - servicenow-acl-removed
                - '{{ with .event }}{{ or ._change.batch.id .sys_id }}{{ end }}'
        tests:
          match:
            - - {event: {_change: {kind: removed}}, routing: {event_type: acl_changes}}
            - - {event: {_change: {kind: removed}}, routing: {event_type: acl_roles}}
          non_match:
            - - {event: {_change: {kind: added}}, routing: {event_type: acl_roles}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: An ACL, or a role on one, is removed. Those that one poll finds are one alert.

    servicenow-acl-public:
      data:
        detect:
          events: [acl_roles, acl_changes]
          op: and
          rules:
            # On a query ACL, public opens nothing.
            - {op: exists, path: event/_acl/query, not: true}
            - {op: exists, path: event/_acl/pending, not: true}
            - op: or
              rules:
                - {op: exists, path: event/_acl/opened}
                - op: and
                  rules:
                    - {op: is, path: event/sys_user_role.name, value: public}
                    - op: or
                      rules:
                        - {op: exists, path: event/_change, not: true}
                        - {op: is, path: event/_change/kind, value: added}
                        - {op: exists, path: event/_change/previous/sys_user_role}
                        - {op: exists, path: event/_change/previous/sys_security_acl}
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              opened the ACL {{ or .name (index . "sys_security_acl.name") .sys_security_acl }} to the
              public{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 8
            detect_data: *responder
            metadata:
              id: servicenow-acl-public
              description: The role public is put on an ACL other than a query ACL, or a query ACL that has it gets another operation.
              level: critical
              tags: [attack.defense_evasion, attack.t1222]
              references:
                - https://github.com/bsysop/servicenow
              falsepositives:
                - A page that is meant to be public.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - servicenow-acl-public
                - '{{ or .event.sys_security_acl .event.sys_id }}'
        tests:
          match:
            - - {event: {sys_user_role.name: public}, routing: {event_type: acl_roles}}
            - - {event: {_acl: {opened: true}}, routing: {event_type: acl_changes}}
          non_match:
            - - {event: {sys_user_role.name: public, _acl: {query: query_range}}, routing: {event_type: acl_roles}}
            - - {event: {sys_user_role.name: itil}, routing: {event_type: acl_roles}}
            - - {event: {sys_user_role.name: public, _change: {kind: removed}}, routing: {event_type: acl_roles}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: The role public is put on an ACL other than a query ACL, or a query ACL that has it gets another operation.

    servicenow-security-setting-changed:
      data:
        detect:
          event: security_settings
          op: and
          rules:
            - op: exists
              path: event/sys_id
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              {{ or ._change.kind "changed" }} the property {{ .name }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 3
            detect_data: *responder
            metadata:
              id: servicenow-security-setting-changed
              description: A watched property is created, changed or removed.
              level: medium
              tags: [attack.defense_evasion, attack.t1562]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Hardening, and upgrades.
        tests:
          match:
            - - {event: {sys_id: p1}, routing: {event_type: security_settings}}
          non_match:
            - - {event: {name: glide.sm.default_mode}, routing: {event_type: security_settings}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          A watched property is created, changed or removed. Unconfirmed: that the account may read each property.

    servicenow-security-setting-weakened:
      data:
        detect:
          event: security_settings
          op: and
          rules:
            - {op: exists, path: event/value}
            - &new_value
              op: or
              rules:
                - {op: exists, path: event/_change, not: true}
                - {op: is, path: event/_change/kind, value: added}
                - op: and
                  rules:
                    - {op: is, path: event/_change/kind, value: changed}
                    - op: or
                      rules:
                        - {op: exists, path: event/_change/previous/value}
                        - {op: exists, path: event/_change/previous/name}
            - op: or
              rules:
                # Secure when true.
                - op: and
                  rules:
                    - {op: is, path: event/value, value: 'true', case sensitive: false, not: true}
                    - op: or
                      rules:
                        # Insecure when absent, too.
                        - &must_exist_as_true
                          op: or
                          rules:
                            - {op: is, path: event/name, value: glide.stax.whitelist_enabled}
                            - {op: is, path: event/name, value: glide.knowman.block_access_with_no_user_criteria}
                            - {op: is, path: event/name, value: glide.ui.jelly.js_interpolation.protect}
                            - {op: is, path: event/name, value: glide.ui.jelly.js_interpolation.protect_nested_expressions}
                            - {op: is, path: event/name, value: glide.ui.escape_text}
                            - {op: is, path: event/name, value: glide.soap.require_content_type_xml}
                            - {op: is, path: event/name, value: glide.basicauth.required.api}
                            - {op: is, path: event/name, value: glide.basicauth.required.databrokerrestapiprocessor}
                            - {op: is, path: event/name, value: glide.security.strict.updates}
                            - {op: is, path: event/name, value: glide.authenticate.api.user.reset_password.mandatory}
                            - {op: is, path: event/name, value: glide.role_management.v2.audit_roles}
                            - {op: is, path: event/name, value: glide.sys.audit_inserts}
                            - {op: is, path: event/name, value: glide.audit.track_impersonation}
                            - {op: is, path: event/name, value: com.glide.security.protected_table.enabled}
                            - {op: is, path: event/name, value: glide.oauth.inbound.ropc.grant_type.disabled}
                        - {op: is, path: event/name, value: glide.authenticate.multifactor}
                        - {op: is, path: event/name, value: glide.authenticate.multifactor.for_integrations}
                        - {op: is, path: event/name, value: glide.authenticate.auth.policy.enabled}
                        - {op: is, path: event/name, value: glide.authenticate.basic_auth.restriction.active}
                        - {op: is, path: event/name, value: glide.authenticate.basic_auth.restriction.enforce}
                        - {op: is, path: event/name, value: glide.identity.security.audit.enabled}
                        - {op: is, path: event/name, value: glide.xml.entity.whitelist.enabled}
                        - {op: is, path: event/name, value: glide.html.escape_script}
                        - {op: is, path: event/name, value: glide.html.sanitize_all_fields}
                        - {op: is, path: event/name, value: glide.ui.rotate_sessions}
                        - {op: is, path: event/name, value: glide.security.use_csrf_token}
                        - {op: is, path: event/name, value: glide.ldap.use.ssl}
                        - {op: is, path: event/name, value: glide.script.secure.ajaxgliderecord}
                        - {op: is, path: event/name, value: glide.basicauth.required.soap}
                        - {op: is, path: event/name, value: com.glide.cs.html.sanitizer.enabled}
                        - {op: is, path: event/name, value: glide.cookies.http_only}
                        - {op: is, path: event/name, value: com.glide.snap.enable_scan}
                # Secure when false.
                - op: and
                  rules:
                    - {op: is, path: event/value, value: 'false', case sensitive: false, not: true}
                    - op: or
                      rules:
                        # Insecure when absent, too.
                        - &must_exist_as_false
                          op: or
                          rules:
                            - {op: is, path: event/name, value: glide.stax.allow_entity_resolution}
                            - {op: is, path: event/name, value: glide.sandbox.usersession.allow_unsanitized_messages}
                        - {op: is, path: event/name, value: sn_aia.enable_usecase_tool_execution_mode_override}
                - op: and
                  rules:
                    - {op: is, path: event/name, value: glide.sm.default_mode}
                    - {op: is, path: event/value, value: deny, case sensitive: false, not: true}
                - op: and
                  rules:
                    - {op: is, path: event/name, value: glide.script_processor.admin}
                    - {op: is, path: event/value, value: background_script_admin, case sensitive: false, not: true}
                - op: and
                  rules:
                    - {op: is, path: event/name, value: com.glide.soap.guest_user}
                    - {op: is, path: event/value, value: soap.guest, case sensitive: false, not: true}
                - op: and
                  rules:
                    - {op: is, path: event/name, value: glide.ui.audit_deleted_tables}
                    # It lacks one of the tables that it has by default.
                    - op: or
                      rules:
                        - {op: matches, path: event/value, re: '\bsys_user\b', case sensitive: true, not: true}
                        - {op: matches, path: event/value, re: '\bsys_user_group\b', case sensitive: true, not: true}
                        - {op: matches, path: event/value, re: '\bsys_user_role\b', case sensitive: true, not: true}
                        - {op: matches, path: event/value, re: '\bsys_user_has_role\b', case sensitive: true, not: true}
                        - {op: matches, path: event/value, re: '\bsys_user_grmember\b', case sensitive: true, not: true}
                        - {op: matches, path: event/value, re: '\bsys_group_has_role\b', case sensitive: true, not: true}
                        - {op: matches, path: event/value, re: '\bsys_security_acl_role\b', case sensitive: true, not: true}
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              set {{ .name }} to "{{ .value }}"{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 8
            detect_data: *responder
            metadata:
              id: servicenow-security-setting-weakened
              description: A sign-in, audit, AI agent or hardening property is saved with an insecure value.
              level: critical
              tags: [attack.defense_evasion, attack.t1562.001]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A workaround that an administrator has agreed to.
        tests:
          match:
            - - {event: {name: glide.authenticate.multifactor, value: 'false'}, routing: {event_type: security_settings}}
            - - {event: {name: glide.identity.security.audit.enabled, value: ''}, routing: {event_type: security_settings}}
            - - event: {name: glide.stax.allow_entity_resolution, value: 'true', _change: {kind: added}}
                routing: {event_type: security_settings}
            - - event: {name: glide.sm.default_mode, value: allow, _change: {kind: changed, previous: {value: deny}}}
                routing: {event_type: security_settings}
            - - {event: {name: glide.script_processor.admin, value: itil}, routing: {event_type: security_settings}}
            - - event: {name: glide.ui.audit_deleted_tables, value: 'sys_user,sys_user_has_role'}
                routing: {event_type: security_settings}
          non_match:
            - - {event: {name: glide.authenticate.multifactor, value: 'true'}, routing: {event_type: security_settings}}
            - - {event: {name: glide.authenticate.multifactor}, routing: {event_type: security_settings}}
            - - event: {name: glide.ldap.use.ssl, value: 'false', _change: {kind: changed, previous: {sys_mod_count: '0'}}}
                routing: {event_type: security_settings}
            - - {event: {name: glide.sm.default_mode, value: deny}, routing: {event_type: security_settings}}
            - - event: {name: glide.ui.audit_deleted_tables, value: 'sys_user,sys_user_group,sys_user_role,sys_user_has_role,sys_user_grmember,sys_group_has_role,sys_security_acl_role,sys_script'}
                routing: {event_type: security_settings}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          A sign-in, audit, AI agent or hardening property is saved with an insecure value. Unconfirmed: the stored
          values.

    servicenow-security-setting-removed:
      data:
        detect:
          event: security_settings
          op: and
          rules:
            - {op: is, path: event/_change/kind, value: removed}
            - op: or
              rules:
                - *must_exist_as_true
                - *must_exist_as_false
                - {op: is, path: event/name, value: glide.authenticate.multifactor}
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}the property {{ .name }} was removed or renamed{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 7
            detect_data: *responder
            metadata:
              id: servicenow-security-setting-removed
              description: The MFA property, or one that is insecure when absent, is removed.
              level: high
              tags: [attack.defense_evasion, attack.t1562.001]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A clone from an instance that lacks it.
        tests:
          match:
            - - {event: {name: glide.ui.escape_text, _change: {kind: removed}}, routing: {event_type: security_settings}}
          non_match:
            - - event: {name: glide.cookies.http_only, _change: {kind: removed}}
                routing: {event_type: security_settings}
            - - {event: {name: glide.ui.escape_text, _change: {kind: added}}, routing: {event_type: security_settings}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: The MFA property, or one that is insecure when absent, is removed.

    servicenow-deletion-audit-exemption-changed:
      data:
        detect:
          event: security_settings
          op: and
          rules:
            - {op: is, path: event/name, value: glide.db.audit.ignore.delete}
            - {op: exists, path: event/value, truthy: true}
            - *new_value
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              set the tables whose deletions go unrecorded to "{{ .value }}"{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 6
            detect_data: *responder
            metadata:
              id: servicenow-deletion-audit-exemption-changed
              description: The list of tables whose deletions are not audited changes.
              level: high
              tags: [attack.defense_evasion, attack.t1562.001]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A table that is taken off the list, or a busy one that is put on it.
        tests:
          match:
            - - event: {name: glide.db.audit.ignore.delete, value: 'sys_audit,incident', _change: {kind: changed, previous: {value: sys_audit}}}
                routing: {event_type: security_settings}
            - - {event: {name: glide.db.audit.ignore.delete, value: incident}, routing: {event_type: security_settings}}
          non_match:
            - - event: {name: glide.db.audit.ignore.delete, value: sys_audit, _change: {kind: changed, previous: {sys_mod_count: '0'}}}
                routing: {event_type: security_settings}
            - - event: {name: glide.db.audit.ignore.delete, value: '', _change: {kind: changed, previous: {value: sys_audit}}}
                routing: {event_type: security_settings}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: The list of tables whose deletions are not audited changes. A rule cannot tell longer from shorter.

    servicenow-basic-auth-exemption-changed:
      data:
        detect:
          event: security_settings
          op: and
          rules:
            - op: or
              rules:
                - {op: is, path: event/_change/kind, value: added}
                - op: and
                  rules:
                    - {op: is, path: event/_change/kind, value: changed}
                    - {op: exists, path: event/_change/previous/value}
            - op: or
              rules:
                - op: and
                  rules:
                    - {op: is, path: event/name, value: glide.authenticate.basic_auth.allow_wsao}
                    - {op: is, path: event/value, value: 'true', case sensitive: false}
                - op: and
                  rules:
                    - {op: exists, path: event/value, truthy: true}
                    - op: or
                      rules:
                        - {op: is, path: event/name, value: glide.authenticate.basic_auth.allowed_users}
                        - {op: is, path: event/name, value: glide.authenticate.basic_auth.allowed_roles}
                        - {op: is, path: event/name, value: glide.authenticate.basic_auth.restriction.enforcement_date}
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              set {{ .name }} to "{{ .value }}"{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 6
            detect_data: *responder
            metadata:
              id: servicenow-basic-auth-exemption-changed
              description: >-
                The users or roles that may still use Basic authentication change, or the date from which it is
                refused.
              level: high
              tags: [attack.defense_evasion, attack.t1556]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - An integration that cannot use OAuth yet.
        tests:
          match:
            - - event: {name: glide.authenticate.basic_auth.allowed_users, value: 'svc.a,jo', _change: {kind: changed, previous: {value: svc.a}}}
                routing: {event_type: security_settings}
            - - event: {name: glide.authenticate.basic_auth.allow_wsao, value: 'true', _change: {kind: added}}
                routing: {event_type: security_settings}
          non_match:
            - - event: {name: glide.authenticate.basic_auth.allow_wsao, value: 'false', _change: {kind: added}}
                routing: {event_type: security_settings}
            - - event: {name: glide.authenticate.basic_auth.allowed_users, value: '', _change: {kind: changed, previous: {value: jo}}}
                routing: {event_type: security_settings}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: The users or roles that may still use Basic authentication change, or the date from which it is refused.

    servicenow-rest-endpoint-public:
      data:
        detect:
          event: rest_endpoints
          op: and
          rules:
            - {op: is, path: event/requires_authentication, value: 'false'}
            - op: or
              rules:
                - {op: is, path: event/_change/kind, value: added}
                - op: and
                  rules:
                    - {op: is, path: event/_change/kind, value: changed}
                    - {op: exists, path: event/_change/previous/requires_authentication}
                - op: and
                  rules:
                    - {op: is, path: event/_change/previous/active, value: 'false'}
                    - {op: is, path: event/active, value: 'true'}
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              opened the REST endpoint {{ .name }} to callers who have not signed in{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 7
            detect_data: *responder
            metadata:
              id: servicenow-rest-endpoint-public
              description: A scripted REST endpoint stops requiring authentication, or is added without.
              level: high
              tags: [attack.persistence, attack.t1505.003]
              references:
                - https://lemma.frame00.com/critical/briefs/046-servicenow-unauthenticated-api
              falsepositives:
                - A webhook that checks a signature of its own.
        tests:
          match:
            - - event: {requires_authentication: 'false', _change: {kind: changed, previous: {requires_authentication: 'true'}}}
                routing: {event_type: rest_endpoints}
            - - {event: {requires_authentication: 'false', _change: {kind: added}}, routing: {event_type: rest_endpoints}}
          non_match:
            - - {event: {requires_authentication: 'true', _change: {kind: added}}, routing: {event_type: rest_endpoints}}
            - - event: {requires_authentication: 'false', _change: {kind: changed, previous: {sys_mod_count: '0'}}}
                routing: {event_type: rest_endpoints}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A scripted REST endpoint stops requiring authentication, or is added without.

    servicenow-widget-public:
      data:
        detect:
          event: portal_widgets
          op: and
          rules:
            - {op: is, path: event/public, value: 'true'}
            - op: or
              rules:
                - {op: is, path: event/_change/kind, value: added}
                - op: and
                  rules:
                    - {op: is, path: event/_change/kind, value: changed}
                    - {op: exists, path: event/_change/previous/public}
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              made the portal widget {{ .name }} public{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 6
            detect_data: *responder
            metadata:
              id: servicenow-widget-public
              description: A portal widget is made public; once a poll for each author.
              level: high
              tags: [attack.collection, attack.t1213]
              references:
                - https://github.com/bsysop/servicenow
              falsepositives:
                - A widget for the login page, or an upgrade.
            suppression:
              max_count: 1
              period: 10m
              is_global: false
              keys:
                - servicenow-widget-public
                - '{{ with .event }}{{ or ._change.batch.id .sys_updated_by }}{{ end }}'
        tests:
          match:
            - - event: {public: 'true', _change: {kind: changed, previous: {public: 'false'}}}
                routing: {event_type: portal_widgets}
          non_match:
            - - event: {public: 'true', _change: {kind: changed, previous: {sys_mod_count: '0'}}}
                routing: {event_type: portal_widgets}
            - - {event: {public: 'false', _change: {kind: added}}, routing: {event_type: portal_widgets}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A portal widget is made public; once a poll for each author.

    servicenow-page-public:
      data:
        detect:
          event: public_pages
          op: and
          rules:
            - {op: is, path: event/active, value: 'true'}
            - {op: exists, path: event/_change}
            - {op: is, path: event/_change/kind, value: removed, not: true}
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              opened the page {{ .page }} to guests{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 6
            detect_data: *responder
            metadata:
              id: servicenow-page-public
              description: A page or processor is made public.
              level: high
              tags: [attack.initial_access, attack.t1190]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A new page for signing in.
        tests:
          match:
            - - event: {active: 'true', _change: {kind: added}}
                routing: {event_type: public_pages}
          non_match:
            - - event: {active: 'false', _change: {kind: changed}}
                routing: {event_type: public_pages}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A page or processor is made public.

    servicenow-table-audit-turned-off:
      data:
        detect:
          event: table_audit
          op: and
          rules:
            - op: or
              rules:
                - op: and
                  rules:
                    - {op: is, path: event/_change/previous/audit, value: 'true'}
                    - {op: is, path: event/audit, value: 'false'}
                - op: and
                  rules:
                    - {op: contains, path: event/attributes, value: no_audit_delete=true}
                    - {op: exists, path: event/_change/previous/attributes}
                    - {op: contains, path: event/_change/previous/attributes, value: no_audit_delete=true, not: true}
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              turned off auditing of {{ .name }} in sys_dictionary{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 7
            detect_data: *responder
            metadata:
              id: servicenow-table-audit-turned-off
              description: >-
                A table's changes or deletions are no longer audited.
              level: high
              tags: [attack.defense_evasion, attack.t1562.008]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Taming a table that floods sys_audit.
        tests:
          match:
            - - event: {audit: 'false', _change: {previous: {audit: 'true'}}}
                routing: {event_type: table_audit}
            - - event: {attributes: no_audit_delete=true, _change: {previous: {attributes: ''}}}
                routing: {event_type: table_audit}
          non_match:
            - - event: {audit: 'false', _change: {kind: added}}
                routing: {event_type: table_audit}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          A table's changes or deletions are no longer audited.

    servicenow-change-undone:
      data:
        detect:
          event: config_versions
          op: and
          rules:
            - op: exists
              path: event/_version/undone
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ or ._context.actor .sys_created_by "someone" }} undid a change
              after minutes: {{ or ._version.undone.what "one that would alert" }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 7
            detect_data: *responder
            metadata:
              id: servicenow-change-undone
              description: A version that would alert is replaced within 20 minutes, so a watch may never have seen it.
              level: high
              tags: [attack.defense_evasion, attack.t1562.001]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A mistake that is mended at once.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys:
                - servicenow-change-undone
                - '{{ .event._version.undone.what }}'
        tests:
          match:
            - - event: {_version: {undone: {what: a}}}
                routing: {event_type: config_versions}
          non_match:
            - - event: {_version: {table: a}}
                routing: {event_type: config_versions}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A version that would alert is replaced within 20 minutes, so a watch may never have seen it.

    servicenow-knowledge-base-opened:
      data:
        detect:
          event: knowledge_readers
          op: and
          rules:
            - op: or
              rules:
                - {op: is, path: event/_change/kind, value: removed}
                - op: and
                  rules:
                    - {op: matches, path: event/user_criteria.name, re: '\b(guests?|any user|anyone|everyone|public)\b', case sensitive: false}
                    - op: or
                      rules:
                        - {op: is, path: event/_change/kind, value: added}
                        - op: and
                          rules:
                            - {op: is, path: event/_change/kind, value: changed}
                            - op: or
                              rules:
                                - {op: exists, path: event/_change/previous/user_criteria}
                                - {op: exists, path: event/_change/previous/kb_knowledge_base}
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              {{ ._change.kind }} the readers {{ or (index . "user_criteria.name") .user_criteria }} of the
              knowledge base {{ or (index . "kb_knowledge_base.title") .kb_knowledge_base }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 5
            detect_data: *responder
            metadata:
              id: servicenow-knowledge-base-opened
              description: >-
                A knowledge base gains guests as readers, or loses a limit on its readers, which opens it if that
                was the last.
              level: high
              tags: [attack.collection, attack.t1213]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A help centre that is meant to be public, or a change of audience.
        tests:
          match:
            - - {event: {user_criteria.name: Guest User, _change: {kind: added}}, routing: {event_type: knowledge_readers}}
            - - {event: {user_criteria.name: Staff, _change: {kind: removed}}, routing: {event_type: knowledge_readers}}
          non_match:
            - - {event: {user_criteria.name: Staff, _change: {kind: added}}, routing: {event_type: knowledge_readers}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          A knowledge base gains guests as readers, or loses a limit on its readers, which opens it if that was the
          last. Unconfirmed: the column names, and the names of the stock criteria.
