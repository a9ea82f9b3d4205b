# Signing in, sessions, and the accounts that can have them.

- id: password-guessing
  summary: 10 failed logins for one user from one address; once in 24 hours, so a stale password is one alert.
  priority: 5
  title: 10 failed logins as {actor}[, the last from {address}]
  feeds: [login_events]
  when: {did: fail to log in}
  limit: {count: 10, period: 24h, per: [_usual.name|parm1, parm2]}
  triage:
    - Run lc_adapter timeline --address ADDRESS, and look for a login that succeeded after the failures.
    - Ask the account's owner whether the address is theirs, and whether a device or a job has an old password.
    - If it is a stranger's, block the address. If a login succeeded, end its sessions and change the password.
  false_positives: A device or integration with an old password.
  attack: [credential_access, t1110.001]
  references: [vendor]
  tests:
    - name: 10 failures in just under a day, however the name is typed, are one alert
      preset: security
      steps:
        - {stop: true}
        - {event: login.failed, by: guest, row: {parm1: SAM, parm2: 203.0.113.7}, times: 4, apart: 2h39m}
        - {event: login.failed, by: guest, row: {parm1: Sam, parm2: 203.0.113.7}, times: 5, apart: 2h39m}
        - {event: login.failed, by: guest, row: {parm1: sam, parm2: 203.0.113.7}}
        - {event: login.failed, by: guest, row: {parm1: dana}, times: 20}
      reports: ['10 failed logins as sam, the last from 203.0.113.7', 10 failed logins as dana]
    - name: nine failures beside others, slower failures, and logins that succeed
      preset: security
      steps:
        - {stop: true}
        - {event: login.failed, by: guest, row: {parm1: sam, parm2: 203.0.113.7}, times: 9}
        - {event: login.failed, by: guest, row: {parm1: sam, parm2: 203.0.113.8}}
        - {event: login, by: sam, row: {parm1: sam, parm2: 203.0.113.7}}
        - {event: login.failed, by: guest, row: {parm1: dana, parm2: 203.0.113.7}, times: 10, apart: 2h40m}
      reports: []
    - name: a name that may be a password is masked, unless an account has it
      preset: security
      given:
        - {add: sys_user, row: {user_name: 'Svc#Sync2024', active: 'true'}}
      steps:
        - {event: login, row: {parm1: 'Ldap#User77', parm2: 192.0.2.7}}
        - {wait: 2m}
        - {event: login.failed, by: guest, row: {parm1: 'Summer#2024', parm2: 203.0.113.1}, times: 5}
        - {event: login.failed, by: guest, row: {parm1: 'SUMMER#2024', parm2: 203.0.113.1}, times: 5}
        - {event: login.failed, by: guest, row: {parm1: 'SVC#Sync2024', parm2: 203.0.113.2}, times: 5, apart: 1s}
        - {event: login.failed, by: guest, row: {parm1: 'Svc#Sync2024', parm2: 203.0.113.2}, times: 5}
        - {event: login.failed, by: guest, row: {parm1: 'Ldap#User77', parm2: 203.0.113.3}, times: 10}
      reports:
        - '10 failed logins as [redacted:*], the last from 203.0.113.1'
        - '10 failed logins as Svc#Sync2024, the last from 203.0.113.2'
        - '10 failed logins as Ldap#User77, the last from 203.0.113.3'

- id: password-guessing-spread
  summary: One user's logins fail from eight addresses in a day.
  priority: 5
  title: logins as {actor} have failed from {_usual.addresses} addresses today
  feeds: [login_events]
  when: {_usual.addresses|exists: true}
  limit: {period: 24h, per: [_usual.name|parm1]}
  triage:
    - Run lc_adapter timeline --user NAME, and see whether the addresses are one carrier's and whether any got in.
    - Ask the user whether they are travelling with a device that has an old password.
    - If not, change the password and require MFA of the account, as blocking addresses will not stop this.
  false_positives: A phone with an old password, on the move.
  attack: [credential_access, t1110.001]
  references: [vendor]
  tests:
    - name: eight addresses in a day, however the name is typed, are one alert
      preset: security
      steps:
        - {stop: true}
        - {event: login.failed, by: guest, row: {parm1: dana, parm2: 192.0.2.$n}, times: 8, apart: 1s}
        - {event: login.failed, by: guest, row: {parm1: Sam, parm2: 192.0.2.$n}, times: 4, apart: 1h}
        - {event: login.failed, by: guest, row: {parm1: sam, parm2: 203.0.113.$n}, times: 4, apart: 4h}
        - {event: login.failed, by: guest, row: {parm1: SAM, parm2: 198.51.100.7}}
        - {event: login.failed, by: guest, row: {parm1: dana, parm2: 198.51.100.7}}
      reports: [logins as dana have failed from 8 addresses today, logins as sam have failed from 8 addresses today]
    - name: the same addresses count again on the next day
      preset: security
      steps:
        - {stop: true}
        - {event: login.failed, by: guest, row: {parm1: sam, parm2: 192.0.2.$n}, times: 8}
        - {wait: 24h}
        - {event: login.failed, by: guest, row: {parm1: sam, parm2: 192.0.2.$n}, times: 8}
      reports: [logins as sam have failed from 8 addresses today, logins as sam have failed from 8 addresses today]
    - name: seven addresses twice, a failure without one, and an eighth on the next day
      preset: security
      steps:
        - {stop: true}
        - {event: login.failed, by: guest, row: {parm1: sam, parm2: 192.0.2.$n}, times: 7, apart: 10m}
        - {event: login.failed, by: guest, row: {parm1: sam, parm2: 192.0.2.$n}, times: 7}
        - {event: login.failed, by: guest, row: {parm1: sam}}
        - {event: login.failed, by: guest, row: {parm1: dana, parm2: 192.0.2.8}, apart: 23h}
        - {event: login.failed, by: guest, row: {parm1: sam, parm2: 192.0.2.8}}
      reports: []

- id: password-spraying
  summary: 30 failed logins in 5 minutes, whatever the user names.
  priority: 4
  title: 30 failed logins in 5 minutes, the last as {actor}
  feeds: [login_events]
  when: {did: fail to log in}
  limit: {count: 30, period: 5m}
  triage:
    - Group the login.failed events of those minutes by parm2, the address, and by parm1, the name.
    - Ask the identity team whether the directory is down, or whether many passwords have just expired.
    - If strangers are trying names, block their addresses, and change the password of any account that they got into.
  false_positives: A large organization at the start of its day.
  attack: [credential_access, t1110.003]
  references: [vendor]
  tests:
    - name: 30 failures in just under 5 minutes
      preset: security
      steps:
        - {stop: true}
        - {event: login.failed, by: guest, row: {parm1: user$n, parm2: 192.0.2.$n}, times: 30, apart: 10s}
      reports: ['30 failed logins in 5 minutes, the last as user30']
    - name: slower failures, and 29 with a login
      preset: security
      steps:
        - {stop: true}
        - {event: login.failed, by: guest, row: {parm1: user$n, parm2: 192.0.2.$n}, times: 30, apart: 11s}
        - {wait: 1h}
        - {event: login.failed, by: guest, row: {parm1: user$n, parm2: 192.0.2.$n}, times: 29}
        - {event: login, row: {parm1: dana, parm2: 192.0.2.3}}
      reports: []

- id: password-spraying-address
  summary: An address fails with 15 user names in a day, and with three times as many as do log in from it.
  priority: 6
  title: '{address} has tried {_usual.many} user names today, the last being {actor}'
  feeds: [login_events]
  when: {did: fail to log in, _usual.many|exists: true}
  limit: {period: 24h, per: [address]}
  triage:
    - Run lc_adapter timeline --address ADDRESS, and note each account that did log in from there.
    - Ask the network team whether the address is a new office, VPN or proxy of yours.
    - If not, block it, and end the sessions and change the passwords of the accounts that it got into.
  false_positives: A new office on its first morning.
  unconfirmed: that a failed login has its address in parm2.
  attack: [credential_access, t1110.003]
  references: [vendor]
  tests:
    - name: 15 names in a day are one alert for each address and day
      preset: security
      steps:
        - {stop: true}
        - {event: login.failed, by: guest, row: {parm1: user$n, parm2: 203.0.113.7}, times: 16, apart: 1s}
        - {event: login.failed, by: guest, row: {parm1: user$n, parm2: 203.0.113.8}, times: 15, apart: 90m}
        - {wait: 2h}
        - {event: login.failed, by: guest, row: {parm1: user$n, parm2: 203.0.113.7}, times: 15, apart: 1s}
      reports:
        - '203.0.113.7 has tried 15 user names today, the last being user15'
        - '203.0.113.7 has tried 15 user names today, the last being user15'
        - '203.0.113.8 has tried 15 user names today, the last being user15'
    - name: 14 names in two cases, a 15th on the next day, and failures without an address
      preset: security
      steps:
        - {stop: true}
        - {event: login.failed, by: guest, row: {parm1: user$n}, times: 15}
        - {event: login.failed, by: guest, row: {parm1: user$n, parm2: 203.0.113.7}, times: 14}
        - {event: login.failed, by: guest, row: {parm1: USER$n, parm2: 203.0.113.7}, times: 14}
        - {wait: 23h}
        - {event: login.failed, by: guest, row: {parm1: sam, parm2: 203.0.113.7}}
      reports: []
    - name: an office needs three times as many names as log in from it, today or before
      preset: security
      steps:
        - {stop: true}
        - {event: login, row: {parm1: user$n, parm2: 192.0.2.1}, times: 7}
        - {wait: 24h}
        - {event: login, row: {parm1: user1, parm2: 192.0.2.1}}
        - {event: login, row: {parm1: user$n, parm2: 192.0.2.2}, times: 6, apart: 1h}
        - {event: login, row: {parm1: user1, parm2: 192.0.2.2}, times: 3, apart: 1h}
        - {event: login.failed, by: guest, row: {parm1: name$n, parm2: 192.0.2.1}, times: 22, apart: 1s}
        - {event: login.failed, by: guest, row: {parm1: name$n, parm2: 192.0.2.2}, times: 22, apart: 1s}
      reports:
        - '192.0.2.1 has tried 21 user names today, the last being name21'
        - '192.0.2.2 has tried 18 user names today, the last being name18'

- id: sso-failed
  summary: Single sign-on fails; once an hour for each user.
  priority: 2
  title: single sign-on failed for {actor}
  feeds: [login_events]
  when: {did: fail to sign on}
  limit: {period: 1h, per: [actor]}
  triage:
    - Read the reason in the event's parm2, and see whether other users are failing too.
    - If many are, ask the identity team whether a certificate has expired or the provider's settings have changed.
    - If the user has left or is locked out, disable them at the identity provider, which still lets them in.
  false_positives: A user who has no account yet.
  unconfirmed: that parm1 is a user and not a session.
  attack: [credential_access, t1110]
  references: [vendor]
  tests:
    - name: once an hour for each user
      preset: security
      steps:
        - {stop: true}
        - {event: external.authentication.failed, by: guest, row: {parm1: sam, parm2: User not found}}
        - {event: external.authentication.failed, by: guest, row: {parm1: dana}, times: 2, apart: 59m}
        - {event: external.authentication.failed, by: guest, row: {parm1: temp}, times: 2, apart: 1h}
      reports:
        - single sign-on failed for sam
        - single sign-on failed for dana
        - single sign-on failed for temp
        - single sign-on failed for temp
    - name: a sign-on that succeeds, and a wrong password
      preset: security
      steps:
        - {event: external.authentication.succeeded, row: {parm1: dana, parm2: /navpage.do}}
        - {event: login.failed, by: guest, row: {parm1: dana, parm2: 203.0.113.7}}
      reports: []

- id: vendor-login
  summary: A user whose name ends in @snc, as those of ServiceNow's staff do, logs in.
  priority: 5
  title: the vendor's {actor} logged in[ from {address}]
  feeds: [login_events]
  when: {did: log in, actor|ends|anycase: '@snc'}
  triage:
    - Ask the platform's owner whether a case is open with ServiceNow's support that needs this access.
    - Run lc_adapter timeline --user NAME, and check that what was read and changed fits the case.
    - If there is no case, ask ServiceNow's support who it was, and look in sys_user for a local account of that name.
  false_positives: Work on a support case that you opened.
  attack: [initial_access, t1199]
  references: [vendor]
  tests:
    - name: the vendor's staff log in
      preset: security
      steps:
        - {event: login, by: jo.lee@snc, row: {parm1: jo.lee@snc, parm2: 203.0.113.7}}
        - {event: login, by: Al.Wu@SNC, row: {parm1: Al.Wu@SNC}}
      reports: [the vendor's jo.lee@snc logged in from 203.0.113.7, the vendor's Al.Wu@SNC logged in]
    - name: a failure, and names that are only alike
      preset: security
      steps:
        - {event: login.failed, by: guest, row: {parm1: jo.lee@snc, parm2: 203.0.113.7}}
        - {event: login, by: jo@snc.example, row: {parm1: jo@snc.example, parm2: 203.0.113.7}}
        - {event: login, by: svc.snc, row: {parm1: svc.snc, parm2: 203.0.113.7}}
      reports: []

- id: admin-login
  summary: The built-in admin logs in.
  priority: 6
  title: the built-in {actor} logged in[ from {address}]
  feeds: [login_events]
  when: {did: log in, actor|anycase: admin}
  triage:
    - Ask the platform's owner who has taken the emergency password, and for which incident or change.
    - Run lc_adapter timeline --user admin to see where it came from and what it has changed.
    - If nobody owns up, change the password, end the session, and run lc_adapter assess for what was left behind.
  false_positives: Planned use of the emergency account.
  unconfirmed: that every way of logging in raises login.
  attack: [initial_access, t1078.001]
  references: [vendor]
  tests:
    - name: admin logs in, however the name is typed
      preset: security
      steps:
        - {event: login, by: admin, row: {parm1: admin, parm2: 203.0.113.7}}
        - {event: login, by: admin, row: {parm1: Admin}}
      reports: [the built-in admin logged in from 203.0.113.7, the built-in Admin logged in]
    - name: a failure, and names that are only alike
      preset: security
      steps:
        - {event: login.failed, by: guest, row: {parm1: admin, parm2: 203.0.113.7}}
        - {event: login, by: admin.sam, row: {parm1: admin.sam, parm2: 203.0.113.7}}
        - {event: login, by: sam.admin, row: {parm1: sam.admin, parm2: 203.0.113.7}}
      reports: []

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
  tests:
    - name: a session that moves is left to the rules that follow
      steps:
        - {request: /navpage.do, row: {session: $cookie, remote_ip: 192.0.2.$n}, times: 2}
        - {request: /login.do, by: guest, row: {session: $visit}}
      reports: []

- id: session-moved
  summary: One session is used from a second address within a day.
  priority: 4
  title: the session of {actor} moved to {address}
  feeds: [transactions]
  follows: session-address
  limit: {count: 2, period: 24h, per: [actor, session]}
  triage:
    - Run lc_adapter timeline --user NAME. A session that is used from both addresses by turns has been copied.
    - Ask the user whether they changed networks or switched a VPN on at that time.
    - If not, end the account's sessions, and have the user's computer checked for malware that steals cookies.
  false_positives: A laptop that changes networks, or a pool of proxies.
  unconfirmed: >-
    where a rule on detections finds the event, so its templates try each place; it carries no tests for that
    reason.
  attack: [lateral_movement, t1550.004]
  references: [red team]
  tests:
    - name: a second address within a day is one alert for each session
      steps:
        - {stop: true}
        - {request: /navpage.do, row: {session: $first, remote_ip: 192.0.2.$n}, times: 3, apart: 1s}
        - {request: /navpage.do, row: {session: $second, remote_ip: 192.0.2.$n}, times: 2, apart: 23h59m}
      reports: [the session of dana moved to 192.0.2.2, the session of dana moved to 192.0.2.2]
    - name: a new session, a guest, no session, another user, or a move after a day
      steps:
        - {stop: true}
        - {request: /navpage.do, by: abel, row: {session: $login$n, remote_ip: 192.0.2.$n}, times: 2}
        - {request: /login.do, by: guest, row: {session: $visit, remote_ip: 192.0.2.$n}, times: 2}
        - {request: /navpage.do, by: beth, row: {session: '', remote_ip: 192.0.2.$n}, times: 2}
        - {request: /navpage.do, by: devi, row: {session: SHORTSESSION$n, remote_ip: 192.0.2.$n}, times: 2}
        - {request: /navpage.do, by: user$n, row: {session: $impersonation, remote_ip: 192.0.2.$n}, times: 2}
        - {request: /navpage.do, by: chen, row: {session: $slow, remote_ip: 192.0.2.$n}, times: 2, apart: 24h}
      reports: []
    - name: a session that stays at one address for days, and then moves
      steps:
        - {stop: true}
        - {request: /navpage.do, row: {session: $long}, times: 12, apart: 13h}
        - {request: /navpage.do, row: {session: $long, remote_ip: 192.0.2.1}}
      reports: []

- id: session-changed-browser
  summary: One session is used from a second kind of browser within a day, as a stolen cookie is.
  priority: 6
  title: the session of {actor} went on in another browser, at {address}
  feeds: [transactions]
  follows: session-browser
  limit: {count: 2, period: 24h, per: [actor, session]}
  triage:
    - Run lc_adapter timeline --user NAME, and compare the two browsers, their addresses, and what the second did.
    - Ask the user, by another channel, whether they updated their browser or opened a link from the mobile app.
    - If not, end the account's sessions, change its password, and have the user's computer checked for malware.
  false_positives: An update that makes a browser's version longer, or a mobile app that opens a web view.
  unconfirmed: >-
    where a rule on detections finds the event, so its templates try each place; it carries no tests for that
    reason.
  attack: [lateral_movement, t1550.004, t1539]
  references: [red team]
  tests:
    - name: another platform, or another browser on the same, within a day
      steps:
        - {stop: true}
        - {request: /navpage.do, row: {session: $first}}
        - {request: /navpage.do, row: {session: $second}, apart: 1s}
        - request: /navpage.do
          row: {session: $first, user_agent: 'Mozilla/5.0 (Windows NT 10.0; Win64; x64) Firefox/143.0'}
        - {request: /navpage.do, row: {session: $first, user_agent: curl/8.11}, apart: 23h59m}
        - request: /navpage.do
          row:
            session: $second
            remote_ip: 192.0.2.7
            user_agent: 'Mozilla/5.0 (X11; Ubuntu; Linux i686 x64) Chrome/141.0.0.0'
      reports:
        - 'the session of dana went on in another browser, at 203.0.113.7'
        - 'the session of dana went on in another browser, at 192.0.2.7'
    - name: an update, a move, a new session, a guest, another user, or a change after a day
      steps:
        - {stop: true}
        - request: /navpage.do
          by: abel
          row: {session: $updated, user_agent: 'Mozilla/5.0 (Windows NT 10.0; Win64; x64) Chrome/14$n.0.0.0'}
          times: 2
        - {request: /navpage.do, by: beth, row: {session: $moved, remote_ip: 192.0.2.$n}, times: 2}
        - {request: /navpage.do, by: chen, row: {session: $login$n, user_agent: client$n/1.0}, times: 2}
        - {request: /login.do, by: guest, row: {session: $visit, user_agent: client$n/1.0}, times: 2}
        - {request: /navpage.do, by: user$n, row: {session: $impersonation, user_agent: client$n/1.0}, times: 2}
        - {request: /navpage.do, by: devi, row: {session: $slow, user_agent: client$n/1.0}, times: 2, apart: 24h}
      reports: []
    - name: a session that keeps its browser for days, and then changes it
      steps:
        - {stop: true}
        - {request: /navpage.do, row: {session: $long}, times: 12, apart: 13h}
        - {request: /navpage.do, row: {session: $long, user_agent: curl/8.11}}
      reports: []

- id: user-created
  summary: An account is created. Exclude your provisioning account by sys_created_by.
  priority: 2
  title: '{actor} created the user {target}'
  feeds: [new_users]
  when:
    - is any row
    - any:
        - was added
        # preset=security ships only new accounts, and no _context.
        - [is a plain row, _context|exists: false]
        # Over a past range, security_full also ships the accounts that were only edited.
        - [is a plain row, any: [sys_mod_count|exists: false, sys_mod_count: '0']]
  triage:
    - Check that the actor is your provisioning, or someone who makes accounts. Single sign-on and mail show as guest.
    - Run lc_adapter timeline --record NAME to see whether the account was given roles straight away.
    - If no joiner or integration explains it, lock the account, and find out what else its creator did.
  false_positives: Any new colleague.
  attack: [persistence, t1136.003]
  references: [bodysnatcher]
  tests:
    - name: an account is added, and another edited
      steps:
        - {add: sys_user, row: {user_name: nora, active: 'true'}}
        - {change: sys_user, name: temp, row: {locked_out: 'true'}}
      reports: [dana created the user nora]
    - name: the same, under the small preset
      preset: security
      steps:
        - {add: sys_user, name: nora, row: {user_name: nora, active: 'true'}}
        - {change: sys_user, name: nora, by: system, row: {locked_out: 'false'}}
        - {change: sys_user, name: temp, row: {locked_out: 'true'}}
      reports: [dana created the user nora]
    - name: an account is removed
      steps:
        - {remove: sys_user, name: temp}
      reports: []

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
  triage:
    - Find out why the account was locked or inactive. One of a leaver should stay so.
    - Ask the actor for the ticket, and how they made sure who was asking.
    - If there is none, lock the account again, and run lc_adapter timeline --user NAME for what it has done since.
  false_positives: The service desk, or the job that ends a lockout.
  unconfirmed: how the audit writes a boolean.
  attack: [persistence, t1098]
  references: [red team]
  tests:
    - name: an account is unlocked, and another revived
      given:
        - {change: sys_user, name: temp, row: {locked_out: 'true'}}
        - {change: sys_user, name: leaver, row: {active: 'false'}}
      steps:
        - {change: sys_user, name: temp, row: {locked_out: 'false'}}
        - {change: sys_user, name: leaver, row: {active: 'true'}}
      reports: [dana unlocked or revived the user temp, dana unlocked or revived the user leaver]
    - name: the audit tells of it, under the small preset
      preset: security
      steps:
        - add: sys_audit
          row: {tablename: sys_user, documentkey: $temp, fieldname: locked_out, newvalue: '0', user: dana}
        - add: sys_audit
          row: {tablename: sys_user, documentkey: $temp, fieldname: locked_out, newvalue: 'False', user: sam}
          by: sam
      reports: [dana unlocked or revived the user *, sam unlocked or revived the user *]
    - name: accounts are locked, retired and added, and other columns audited
      steps:
        - {change: sys_user, name: temp, row: {locked_out: 'true'}}
        - {change: sys_user, name: leaver, row: {active: 'false'}}
        - {add: sys_user, row: {user_name: nora, active: 'true', locked_out: 'false'}}
        - {add: sys_audit, row: {tablename: sys_user, fieldname: locked_out, newvalue: '1', user: dana}}
        - {add: sys_audit, row: {tablename: sys_user, fieldname: active, newvalue: '0', user: dana}}
        - {add: sys_audit, row: {tablename: u_badge, fieldname: locked_out, newvalue: '0', user: dana}}
      reports: []

- id: machine-account-opened
  summary: '"Web service access only" is cleared on an account, such as a MID Server''s.'
  priority: 7
  title: '{actor} let the machine account {target} log in as a person'
  feeds: [new_users]
  when: {_change.previous.web_service_access_only: 'true', web_service_access_only: 'false'}
  triage:
    - Ask the actor and the integration's owner why the account needs to log in through a browser.
    - Run lc_adapter timeline --user NAME for the machine account, and look for logins and new addresses.
    - If nobody vouches for it, tick Web service access only again, change the password, and lock the actor.
  false_positives: An administrator who debugs an integration.
  attack: [persistence, t1078.004, t1098]
  references: [red team]
  tests:
    - name: the flag is cleared
      steps:
        - {change: sys_user, name: mid.eu, row: {web_service_access_only: 'false'}}
      reports: [dana let the machine account mid.eu log in as a person]
    - name: the flag is set, or left as it was
      steps:
        - {change: sys_user, name: temp, row: {web_service_access_only: 'true'}}
        - {change: sys_user, name: mid.eu, row: {locked_out: 'true'}}
        - {change: sys_user, name: leaver, row: {locked_out: 'true'}}
      reports: []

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
  triage:
    - Call the user on a number that you already have, and ask whether they wanted MFA turned off.
    - Ask the actor how they made sure who was asking, and run lc_adapter timeline --user NAME for logins since.
    - If the user did not ask, turn MFA on again, end the account's sessions, and change its password.
  false_positives: A user who has lost a phone.
  attack: [defense_evasion, t1556.006]
  references: [vendor]
  tests:
    - name: a person turns it off
      given:
        - {change: sys_user, name: sam, row: &with_mfa {enable_multifactor_authn: 'true'}}
      steps:
        - {change: sys_user, name: sam, row: &without_mfa {enable_multifactor_authn: 'false'}}
      reports: [dana turned off MFA for sam]
    - name: a password reset clears it, or it is turned on, or it was off already
      given:
        - {change: sys_user, name: abel, row: *with_mfa}
        - {change: sys_user, name: beth, row: *with_mfa}
        - {change: sys_user, name: chen, row: *without_mfa}
        - {change: sys_user, name: devi, row: *without_mfa}
      steps:
        - {change: sys_user, name: abel, row: *without_mfa, by: guest}
        - {change: sys_user, name: beth, row: *without_mfa, by: system}
        - {change: sys_user, name: chen, row: *with_mfa}
        - {change: sys_user, name: devi, row: {locked_out: 'true'}}
      reports: []

- id: oauth-client-created
  summary: An OAuth client or provider is registered.
  priority: 5
  title: '{actor} registered the OAuth client {target}'
  feeds: [oauth_clients]
  when: is any row
  triage:
    - Open the alert's link, and read the client's redirect URL, the lifespans of its tokens, and any user it acts as.
    - Ask the actor which integration it is for, and who has approved that.
    - If nobody has, deactivate the client, and revoke its tokens under System OAuth, Manage Tokens.
  false_positives: A new integration.
  attack: [persistence, t1098.001]
  references: [vendor]
  tests:
    - name: a client is registered
      preset: security
      steps:
        - {add: oauth_entity, row: {name: Payroll, client_id: $payroll, type: client, active: 'true'}}
      reports: [dana registered the OAuth client Payroll]
    - name: an old client is edited
      preset: security
      given:
        - {add: oauth_entity, name: payroll, row: {name: Payroll, type: client, active: 'true'}, ago: 720h}
      steps:
        - {change: oauth_entity, name: payroll, row: {active: 'false'}}
      reports: []

- id: auth-policy-changed
  summary: An adaptive authentication policy, or one of its conditions or criteria, is added, changed or removed.
  priority: 7
  title: '{actor} {@saved} {target|sys_id} in {$feed}'
  feeds: [$trust]
  when: is any row
  fires_on_any_save: true
  triage:
    - Compare the row with its earlier values in the event, and work out who can now log in, from where, without MFA.
    - Ask the actor and the identity team for the change request.
    - If there is none, put the policy back, lock the actor, and review the logins since the change.
  false_positives: Planned work on sign-in, or an upgrade.
  unconfirmed: the tables' columns.
  attack: [defense_evasion, t1556.009]
  references: [red team]
  tests:
    - name: a row of each table is added or changed
      steps:
        - {add: sys_authentication_policy, row: {name: Allow all, active: 'true'}}
        - {change: sys_auth_policy_condition, name: Trusted networks, row: {condition: office=false}}
        - {add: sys_authentication_policy_criteria_m2m, row: {policy: $policy, sys_auth_filter_criteria: $exempt}}
        - {add: sys_group_filter_criteria, name: exempt, row: {name: Exempt from MFA}}
        - add: sys_auth_policy_criteria_group
          row: {sys_group_filter_criteria: $exempt, sys_user_group: $Service Desk}
      reports:
        - dana added Allow all in auth_policies
        - dana changed Trusted networks in auth_policy_conditions
        - dana added * in auth_policy_criteria
        - dana added Exempt from MFA in auth_group_filters
        - dana added * in auth_filter_groups
    - name: a condition is removed
      steps:
        - {remove: sys_auth_policy_condition, name: Trusted networks}
      reports: [someone removed Trusted networks in auth_policy_conditions]
    - name: a policy that an update set brings is left to the release
      steps:
        - {release: sys_authentication_policy, name: policy, row: {name: Allow all, active: 'true'}}
      reports: []
