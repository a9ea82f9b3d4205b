# Signing in. See docs/detections.md.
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
            name: ServiceNow password guessing
            suppression:
              min_count: 10
              max_count: 10
              period: '10m'
              is_global: false
              keys: [servicenow-password-guessing, '{{ .event.parm1 }}']
        tests:
          match:
            - - {event: {name: login.failed, parm1: jo}, routing: {event_type: login_events}}
          non_match:
            - - {event: {name: login, parm1: jo}, routing: {event_type: login_events}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          10 failed logins for one user name in 10 minutes.
          Needs the feed login_events.
          Unconfirmed: how LimaCharlie counts events.

    servicenow-password-spraying:
      data:
        detect:
          event: login_events
          op: is
          path: event/name
          value: login.failed
          with events:
            event: login_events
            op: is
            path: event/name
            value: login.failed
            count: 30
            within: 300
        respond:
          - action: report
            name: ServiceNow burst of failed logins
            suppression:
              max_count: 1
              period: '10m'
              is_global: false
              keys: [servicenow-password-spraying]
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          30 failed logins in 5 minutes, whatever the user names. It is stateful, so it can carry no tests.
          Needs the feed login_events.
          Unconfirmed: how LimaCharlie counts events.

    servicenow-sso-failed:
      data:
        detect:
          event: login_events
          op: is
          path: event/name
          value: external.authentication.failed
        respond:
          - action: report
            name: ServiceNow single sign-on failed
            suppression:
              max_count: 1
              period: '1h'
              is_global: false
              keys: [servicenow-sso-failed, '{{ .event.parm1 }}']
        tests:
          match:
            - - {event: {name: external.authentication.failed, parm1: jo}, routing: {event_type: login_events}}
          non_match:
            - - {event: {name: external.authentication.succeeded, parm1: jo}, routing: {event_type: login_events}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          Single sign-on fails; once an hour for each user.
          Needs the feed login_events.
          Unconfirmed: how LimaCharlie counts events; parm1 may be a session, not a user.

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
            name: ServiceNow vendor staff login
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
        comment: >-
          A user whose name ends in @snc, as those of ServiceNow's staff do, logs in.
          Needs the feed login_events.
          Unconfirmed: that such a login raises login.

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
            name: ServiceNow built-in admin login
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
        comment: >-
          The built-in admin logs in.
          Needs the feed login_events.
          Unconfirmed: that every way of logging in raises login.
