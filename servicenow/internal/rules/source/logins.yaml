# Signing in, sessions, and the accounts that can have them.

- id: password-guessing
  summary: 10 failed logins for one user from one address; once in 24 hours, so a stale password is one alert.
  priority: 5
  title: 10 failed logins as {actor}[, the last from {address}]
  feeds: [login_events]
  when: {did: fail to log in}
  limit: {count: 10, period: 24h, per: [_usual.name|parm1, parm2]}
  triage: [TODO]
  false_positives: A device or integration with an old password.
  attack: [credential_access, t1110.001]
  references: [vendor]

- id: password-guessing-spread
  summary: One user's logins fail from eight addresses in a day.
  priority: 5
  title: logins as {actor} have failed from {_usual.addresses} addresses today
  feeds: [login_events]
  when: {_usual.addresses|exists: true}
  limit: {period: 24h, per: [_usual.name|parm1]}
  triage: [TODO]
  false_positives: A phone with an old password, on the move.
  attack: [credential_access, t1110.001]
  references: [vendor]

- id: password-spraying
  summary: 30 failed logins in 5 minutes, whatever the user names.
  priority: 4
  title: 30 failed logins in 5 minutes, the last as {actor}
  feeds: [login_events]
  when: {did: fail to log in}
  limit: {count: 30, period: 5m}
  triage: [TODO]
  false_positives: A large organization at the start of its day.
  attack: [credential_access, t1110.003]
  references: [vendor]

- id: password-spraying-address
  summary: An address fails with 15 user names in a day, and with three times as many as do log in from it.
  priority: 6
  title: '{address} has tried {_usual.many} user names today, the last being {actor}'
  feeds: [login_events]
  when: {did: fail to log in, _usual.many|exists: true}
  limit: {period: 24h, per: [address]}
  triage: [TODO]
  false_positives: A new office on its first morning.
  unconfirmed: that a failed login has its address in parm2.
  attack: [credential_access, t1110.003]
  references: [vendor]

- id: sso-failed
  summary: Single sign-on fails; once an hour for each user.
  priority: 2
  title: single sign-on failed for {actor}
  feeds: [login_events]
  when: {did: fail to sign on}
  limit: {period: 1h, per: [actor]}
  triage: [TODO]
  false_positives: A user who has no account yet.
  unconfirmed: that parm1 is a user and not a session.
  attack: [credential_access, t1110]
  references: [vendor]

- id: vendor-login
  summary: A user whose name ends in @snc, as those of ServiceNow's staff do, logs in.
  priority: 5
  title: the vendor's {actor} logged in[ from {address}]
  feeds: [login_events]
  when: {did: log in, actor|ends|anycase: '@snc'}
  triage: [TODO]
  false_positives: Work on a support case that you opened.
  attack: [initial_access, t1199]
  references: [vendor]

- id: admin-login
  summary: The built-in admin logs in.
  priority: 6
  title: the built-in {actor} logged in[ from {address}]
  feeds: [login_events]
  when: {did: log in, actor|anycase: admin}
  triage: [TODO]
  false_positives: Planned use of the emergency account.
  unconfirmed: that every way of logging in raises login.
  attack: [initial_access, t1078.001]
  references: [vendor]

- id: session-seen
  summary: >-
    Reports nothing itself: it passes each new address and browser of a session to session-moved and
    session-changed-browser.
  feeds: [transactions]
  when:
    - session|filled: true
    - session|not: '[redacted]'
    - actor|not: guest
  relays:
    session-address: {period: 168h, per: [actor, session, address]}
    # A template cannot take the version out, but an update leaves the platform and the length.
    session-browser:
      period: 168h
      per: [actor, session, '{{ with .event.user_agent }}{{ printf "%.24s %d" . (len .) }}{{ end }}']

- id: session-moved
  summary: One session is used from a second address within a day.
  priority: 4
  title: the session of {actor} moved to {address}
  feeds: [transactions]
  follows: session-address
  limit: {count: 2, period: 24h, per: [actor, session]}
  triage: [TODO]
  false_positives: A laptop that changes networks, or a pool of proxies.
  unconfirmed: >-
    where a rule on detections finds the event, so its templates try each place; it carries no tests for that
    reason.
  attack: [lateral_movement, t1550.004]
  references: [red team]

- id: session-changed-browser
  summary: One session is used from a second kind of browser within a day, as a stolen cookie is.
  priority: 6
  title: the session of {actor} went on in another browser, at {address}
  feeds: [transactions]
  follows: session-browser
  limit: {count: 2, period: 24h, per: [actor, session]}
  triage: [TODO]
  false_positives: An update that makes a browser's version longer, or a mobile app that opens a web view.
  unconfirmed: >-
    where a rule on detections finds the event, so its templates try each place; it carries no tests for that
    reason.
  attack: [lateral_movement, t1550.004, t1539]
  references: [red team]

- id: user-created
  summary: An account is created. Exclude your provisioning account by sys_created_by.
  priority: 2
  title: '{actor} created the user {target}'
  feeds: [new_users]
  when:
    - is any row
    - any:
        - was added
        # Over a past range, security_full also ships the accounts that were only edited.
        - [is a plain row, any: [sys_mod_count|exists: false, sys_mod_count: '0']]
  triage: [TODO]
  false_positives: Any new colleague.
  attack: [persistence, t1136.003]
  references: [bodysnatcher]

- id: user-unlocked
  summary: An account is unlocked or made active again. Without a watch on users, this needs sys_user to be audited.
  priority: 4
  title: '{actor} unlocked or revived the user {target|documentkey}'
  feeds: [new_users]
  when:
    any:
      - {_change.previous.locked_out: 'true', locked_out: 'false'}
      - was switched on
  also:
    # sys_user is not audited unless an administrator turns that on.
    - feeds: [sys_audit]
      when: {tablename: sys_user, fieldname: locked_out, newvalue|anycase: ['0', 'false']}
  triage: [TODO]
  false_positives: The service desk, or the job that ends a lockout.
  unconfirmed: how the audit writes a boolean.
  attack: [persistence, t1098]
  references: [red team]

- id: machine-account-opened
  summary: '"Web service access only" is cleared on an account, such as a MID Server''s.'
  priority: 7
  title: '{actor} let the machine account {target} log in as a person'
  feeds: [new_users]
  when: {_change.previous.web_service_access_only: 'true', web_service_access_only: 'false'}
  triage: [TODO]
  false_positives: An administrator who debugs an integration.
  attack: [persistence, t1078.004, t1098]
  references: [red team]

- id: user-mfa-disabled
  summary: Multi-factor authentication is turned off for an account.
  priority: 5
  title: '{actor} turned off MFA for {target}'
  feeds: [new_users]
  when:
    - _change.previous.enable_multifactor_authn: 'true'
    - enable_multifactor_authn: 'false'
    # A password reset by authenticator sets the flag and clears it again.
    - sys_updated_by|not: [guest, system]
  triage: [TODO]
  false_positives: A user who has lost a phone.
  attack: [defense_evasion, t1556.006]
  references: [vendor]

- id: oauth-client-created
  summary: An OAuth client or provider is registered.
  priority: 5
  title: '{actor} registered the OAuth client {target}'
  feeds: [oauth_clients]
  when: is any row
  triage: [TODO]
  false_positives: A new integration.
  attack: [persistence, t1098.001]
  references: [vendor]

- id: auth-policy-changed
  summary: An adaptive authentication policy, or one of its conditions or criteria, is added, changed or removed.
  priority: 7
  title: '{actor} {@saved} {target|sys_id} in {$feed}'
  feeds: [$trust]
  when: is any row
  fires_on_any_save: true
  triage: [TODO]
  false_positives: Planned work on sign-in, or an upgrade.
  unconfirmed: the tables' columns.
  attack: [defense_evasion, t1556.009]
  references: [red team]
