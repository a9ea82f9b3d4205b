# Signing in, and the accounts that can. See docs/detections.md.
#
# A watch's event has _change, and an event of preset=security has neither that nor _context.
# A rule on a feed that both presets have takes either form.
version: 3
hives:
  dr-general:
    servicenow-password-guessing:
      data:
        detect:
          event: login_events
          op: is
          path: event/name
          value: login.failed
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}10 failed logins as {{ .parm1 }}{{ with .parm2 }}, the last from
              {{ . }}{{ end }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 5
            detect_data: &responder
              actor: '{{ with or .detect.detect.event .detect.event }}{{ or ._context.actor .by (and (not ._change) (or .sys_updated_by .sys_created_by)) "" }}{{ end }}'
              target: '{{ with or .detect.detect.event .detect.event }}{{ or ._access.holder_name ._version.name ._context.target .table .name "" }}{{ end }}'
              # Only the address of the request that did the deed.
              address: '{{ with or .detect.detect.event .detect.event }}{{ or .remote_ip (and (eq (print .name) "login" "login.failed") .parm2) "" }}{{ end }}'
              link: '{{ with or .detect.detect.event .detect.event }}{{ or ._link "" }}{{ end }}'
            metadata:
              id: servicenow-password-guessing
              description: 10 failed logins for one user from one address; once in 24 hours, so a stale password is one alert.
              level: high
              tags: [attack.credential_access, attack.t1110.001]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A device or integration with an old password.
            suppression:
              min_count: 10
              max_count: 10
              period: 24h
              is_global: false
              keys:
                - servicenow-password-guessing
                - '{{ or .event._usual.name .event.parm1 }}'
                - '{{ .event.parm2 }}'
        tests:
          match:
            - - {event: {name: login.failed, parm1: jo}, routing: {event_type: login_events}}
          non_match:
            - - {event: {name: login, parm1: jo}, routing: {event_type: login_events}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: 10 failed logins for one user from one address; once in 24 hours, so a stale password is one alert.

    servicenow-password-guessing-spread:
      data:
        detect:
          event: login_events
          op: exists
          path: event/_usual/addresses
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}logins as {{ .parm1 }} have failed from
              {{ or ._usual.addresses "many" }} addresses today{{ with or ._instance .adapter }} (on
              {{ . }}){{ end }}{{ end }}
            priority: 5
            detect_data: *responder
            metadata:
              id: servicenow-password-guessing-spread
              description: >-
                One user's logins fail from eight addresses in a day.
              level: high
              tags: [attack.credential_access, attack.t1110.001]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A phone with an old password, on the move.
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-password-guessing-spread
                - '{{ or .event._usual.name .event.parm1 }}'
        tests:
          match:
            - - event: {_usual: {addresses: 8}}
                routing: {event_type: login_events}
          non_match:
            - - event: {name: login.failed}
                routing: {event_type: login_events}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          One user's logins fail from eight addresses in a day.

    servicenow-password-spraying:
      data:
        detect:
          event: login_events
          op: is
          path: event/name
          value: login.failed
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}30 failed logins in 5 minutes, the last as
              {{ .parm1 }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 4
            detect_data: *responder
            metadata:
              id: servicenow-password-spraying
              description: '30 failed logins in 5 minutes, whatever the user names.'
              level: medium
              tags: [attack.credential_access, attack.t1110.003]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A large organization at the start of its day.
            suppression:
              min_count: 30
              max_count: 30
              period: 5m
              is_global: false
              keys: [servicenow-password-spraying]
        tests:
          match:
            - - {event: {name: login.failed, parm1: jo}, routing: {event_type: login_events}}
          non_match:
            - - {event: {name: login, parm1: jo}, routing: {event_type: login_events}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: '30 failed logins in 5 minutes, whatever the user names.'

    servicenow-password-spraying-address:
      data:
        detect:
          event: login_events
          op: and
          rules:
            - {op: is, path: event/name, value: login.failed}
            - {op: exists, path: event/_usual/many}
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ .parm2 }} has tried {{ or ._usual.many "many" }} user names
              today, the last being {{ .parm1 }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 6
            detect_data: *responder
            metadata:
              id: servicenow-password-spraying-address
              description: An address fails with 15 user names in a day, and with three times as many as do log in from it.
              level: high
              tags: [attack.credential_access, attack.t1110.003]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A new office on its first morning.
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-password-spraying-address
                - '{{ .event.parm2 }}'
        tests:
          match:
            - - event: {name: login.failed, _usual: {many: 15}}
                routing: {event_type: login_events}
          non_match:
            - - event: {name: login.failed}
                routing: {event_type: login_events}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          An address fails with 15 user names in a day, and with three times as many as do log in from it. Unconfirmed: that a
          failed login has its address in parm2.

    servicenow-sso-failed:
      data:
        detect:
          event: login_events
          op: is
          path: event/name
          value: external.authentication.failed
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}single sign-on failed for {{ .parm1 }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 2
            detect_data: *responder
            metadata:
              id: servicenow-sso-failed
              description: Single sign-on fails; once an hour for each user.
              level: low
              tags: [attack.credential_access, attack.t1110]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A user who has no account yet.
            suppression:
              max_count: 1
              period: 1h
              is_global: false
              keys: [servicenow-sso-failed, '{{ .event.parm1 }}']
        tests:
          match:
            - - {event: {name: external.authentication.failed}, routing: {event_type: login_events}}
          non_match:
            - - {event: {name: external.authentication.succeeded}, routing: {event_type: login_events}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          Single sign-on fails; once an hour for each user. Unconfirmed: that parm1 is a user and not a session.

    servicenow-vendor-login:
      data:
        detect:
          event: login_events
          op: and
          rules:
            - {op: is, path: event/name, value: login}
            - {op: ends with, path: event/parm1, value: '@snc', case sensitive: false}
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}the vendor's {{ .parm1 }} logged in{{ with .parm2 }} from
              {{ . }}{{ end }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 5
            detect_data: *responder
            metadata:
              id: servicenow-vendor-login
              description: A user whose name ends in @snc, as those of ServiceNow's staff do, logs in.
              level: high
              tags: [attack.initial_access, attack.t1199]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Work on a support case that you opened.
        tests:
          match:
            - - {event: {name: login, parm1: 'pat.lee@snc'}, routing: {event_type: login_events}}
          non_match:
            - - {event: {name: login, parm1: 'pat@snc.example.com'}, routing: {event_type: login_events}}
            - - {event: {name: login.failed, parm1: 'pat.lee@snc'}, routing: {event_type: login_events}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A user whose name ends in @snc, as those of ServiceNow's staff do, logs in.

    servicenow-admin-login:
      data:
        detect:
          event: login_events
          op: and
          rules:
            - {op: is, path: event/name, value: login}
            - {op: is, path: event/parm1, value: admin, case sensitive: false}
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}the built-in {{ .parm1 }} logged in{{ with .parm2 }} from
              {{ . }}{{ end }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 6
            detect_data: *responder
            metadata:
              id: servicenow-admin-login
              description: The built-in admin logs in.
              level: high
              tags: [attack.initial_access, attack.t1078.001]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Planned use of the emergency account.
        tests:
          match:
            - - {event: {name: login, parm1: admin}, routing: {event_type: login_events}}
            - - {event: {name: login, parm1: Admin}, routing: {event_type: login_events}}
          non_match:
            - - {event: {name: login, parm1: admin.jo}, routing: {event_type: login_events}}
            - - {event: {name: login.failed, parm1: admin}, routing: {event_type: login_events}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: 'The built-in admin logs in. Unconfirmed: that every way of logging in raises login.'

    servicenow-user-created:
      data:
        detect:
          event: new_users
          op: and
          rules:
            - {op: exists, path: event/sys_id}
            - op: or
              rules:
                - {op: is, path: event/_change/kind, value: added}
                # Over a past range, security_full also ships the accounts that were only edited.
                - op: and
                  rules:
                    - {op: exists, path: event/_change, not: true}
                    - op: or
                      rules:
                        - {op: exists, path: event/sys_mod_count, not: true}
                        - {op: is, path: event/sys_mod_count, value: '0'}
            # The changes of a release are judged together, as one event.
            - &not_of_a_release {op: exists, path: event/_change/cause/release, not: true}
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              created the user {{ .user_name }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 2
            detect_data: *responder
            metadata:
              id: servicenow-user-created
              description: An account is created. Exclude your provisioning account by sys_created_by.
              level: low
              tags: [attack.persistence, attack.t1136.003]
              references:
                - https://appomni.com/ao-labs/bodysnatcher-agentic-ai-security-vulnerability-in-servicenow
              falsepositives:
                - Any new colleague.
        tests:
          match:
            - - {event: {sys_id: u1}, routing: {event_type: new_users}}
            - - {event: {sys_id: u1, _change: {kind: added}}, routing: {event_type: new_users}}
          non_match:
            - - event: {sys_id: u1, _change: {kind: changed, previous: {sys_mod_count: '0'}}}
                routing: {event_type: new_users}
            - - {event: {sys_id: u1, _change: {kind: removed}}, routing: {event_type: new_users}}
            - - {event: {sys_id: u1, sys_mod_count: '3'}, routing: {event_type: new_users}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: An account is created. Exclude your provisioning account by sys_created_by.

    servicenow-user-unlocked:
      data:
        detect:
          events: [new_users, sys_audit]
          op: and
          rules:
            - op: or
              rules:
                - op: and
                  rules:
                    - {op: is, path: event/_change/previous/locked_out, value: 'true'}
                    - {op: is, path: event/locked_out, value: 'false'}
                - op: and
                  rules:
                    - {op: is, path: event/_change/previous/active, value: 'false'}
                    - {op: is, path: event/active, value: 'true'}
                # sys_user is not audited unless an administrator turns that on.
                - op: and
                  rules:
                    - {op: is, path: event/tablename, value: sys_user}
                    - {op: is, path: event/fieldname, value: locked_out}
                    - {op: matches, path: event/newvalue, re: '^(0|false)$', case sensitive: false}
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              unlocked or revived the user {{ or .user_name ._context.target .documentkey }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 4
            detect_data: *responder
            metadata:
              id: servicenow-user-unlocked
              description: >-
                An account is unlocked or made active again. Without a watch on users, this needs sys_user to be
                audited.
              level: medium
              tags: [attack.persistence, attack.t1098]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - The service desk, or the job that ends a lockout.
        tests:
          match:
            - - event: {locked_out: 'false', _change: {kind: changed, previous: {locked_out: 'true'}}}
                routing: {event_type: new_users}
            - - event: {active: 'true', _change: {kind: changed, previous: {active: 'false'}}}
                routing: {event_type: new_users}
            - - {event: {tablename: sys_user, fieldname: locked_out, newvalue: '0'}, routing: {event_type: sys_audit}}
          non_match:
            - - event: {locked_out: 'true', _change: {kind: changed, previous: {locked_out: 'false'}}}
                routing: {event_type: new_users}
            - - {event: {locked_out: 'false', _change: {kind: added}}, routing: {event_type: new_users}}
            - - {event: {tablename: sys_user, fieldname: locked_out, newvalue: '1'}, routing: {event_type: sys_audit}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          An account is unlocked or made active again. Without a watch on users, this needs sys_user to be audited.
          Unconfirmed: how the audit writes a boolean.

    servicenow-machine-account-opened:
      data:
        detect:
          event: new_users
          op: and
          rules:
            - {op: is, path: event/_change/previous/web_service_access_only, value: 'true'}
            - {op: is, path: event/web_service_access_only, value: 'false'}
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              let the machine account {{ .user_name }} log in as a person{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 7
            detect_data: *responder
            metadata:
              id: servicenow-machine-account-opened
              description: '"Web service access only" is cleared on an account, such as a MID Server''s.'
              level: high
              tags: [attack.persistence, attack.t1078.004, attack.t1098]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - An administrator who debugs an integration.
        tests:
          match:
            - - event: {web_service_access_only: 'false', _change: {kind: changed, previous: {web_service_access_only: 'true'}}}
                routing: {event_type: new_users}
          non_match:
            - - {event: {web_service_access_only: 'false', _change: {kind: added}}, routing: {event_type: new_users}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: '"Web service access only" is cleared on an account, such as a MID Server''s.'

    servicenow-user-mfa-disabled:
      data:
        detect:
          event: new_users
          op: and
          rules:
            - {op: is, path: event/_change/previous/enable_multifactor_authn, value: 'true'}
            - {op: is, path: event/enable_multifactor_authn, value: 'false'}
            # A password reset by authenticator sets the flag and clears it again.
            - {op: matches, path: event/sys_updated_by, re: '^(guest|system)$', case sensitive: true, not: true}
            - *not_of_a_release
        respond:
          - action: report
            name: >-
              ServiceNow:
              {{ with or .event .detect.event }}{{ or ._context.actor (and (not ._change) (or .sys_updated_by .sys_created_by)) "someone" }}
              turned off MFA for {{ .user_name }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 5
            detect_data: *responder
            metadata:
              id: servicenow-user-mfa-disabled
              description: Multi-factor authentication is turned off for an account.
              level: high
              tags: [attack.defense_evasion, attack.t1556.006]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A user who has lost a phone.
        tests:
          match:
            - - event: {enable_multifactor_authn: 'false', _change: {kind: changed, previous: {enable_multifactor_authn: 'true'}}}
                routing: {event_type: new_users}
          non_match:
            - - {event: {enable_multifactor_authn: 'false', _change: {kind: added}}, routing: {event_type: new_users}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: Multi-factor authentication is turned off for an account.

    servicenow-oauth-client-created:
      data:
        detect:
          event: oauth_clients
          op: exists
          path: event/sys_id
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ or ._context.actor .sys_created_by "someone" }} registered the
              OAuth client {{ .name }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 5
            detect_data: *responder
            metadata:
              id: servicenow-oauth-client-created
              description: An OAuth client or provider is registered.
              level: high
              tags: [attack.persistence, attack.t1098.001]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A new integration.
        tests:
          match:
            - - {event: {sys_id: c1}, routing: {event_type: oauth_clients}}
          non_match:
            - - {event: {name: sync}, routing: {event_type: oauth_clients}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: An OAuth client or provider is registered.

    servicenow-auth-policy-changed:
      data:
        detect:
          events: [auth_policies, auth_policy_conditions, auth_policy_criteria, auth_group_filters,
            auth_filter_groups]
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
              {{ or ._change.kind "saved" }} {{ or .name .label ._context.target .sys_id }} in
              {{ $.routing.event_type }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 7
            detect_data: *responder
            metadata:
              id: servicenow-auth-policy-changed
              description: >-
                An adaptive authentication policy, or one of its conditions or criteria, is added, changed or
                removed.
              level: high
              tags: [attack.defense_evasion, attack.t1556.009]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - Planned work on sign-in, or an upgrade.
        tests:
          match:
            - - {event: {sys_id: r1, _change: {kind: added}}, routing: {event_type: auth_policies}}
            - - {event: {sys_id: r1, _change: {kind: removed}}, routing: {event_type: auth_policy_criteria}}
          non_match:
            - - {event: {name: x}, routing: {event_type: auth_policies}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          An adaptive authentication policy, or one of its conditions or criteria, is added, changed or removed.
          Unconfirmed: the tables' columns.
