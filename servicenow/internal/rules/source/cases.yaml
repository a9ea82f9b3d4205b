# What LimaCharlie runs by default. The adapter runs all other rules itself, and joins their findings.

- id: case-N
  summary: The adapter has opened a case of priority N, or such a case has grown.
  priority_from: priority
  title: '{title}'
  feeds: [servicenow_adapter_case]
  triage:
    - Run the command in detect_data, with your config. It gives the story, and what to contain, undo and rotate.
    - Follow triage in detect_data, which has the steps for the worst signal.
    - Ask the accounts' owners, by another channel, whether the acts and the addresses are theirs.
    - If not, end the sessions, lock the accounts and revoke their tokens and keys, in that order.
    - If the act is honest and will be done again, add an exception to the adapter's file.
  false_positives: A rare and honest act, such as a new administrator or a new integration.
  attack: [initial_access, t1078.004]
  references: [red team]
  tests:
    - name: a background script
      priority: 5
      steps:
        - {request: /sys.scripts.do}
      reports: [dana at 203.0.113.7 opened or ran a background script]
    - name: the built-in admin
      priority: 6
      steps:
        - {event: login, row: {parm1: admin, parm2: 192.0.2.9}}
      reports: [the built-in admin logged in from 192.0.2.9]
    - name: a backdoor in a release is reported once
      priority: 7
      steps:
        - {release: sys_script, name: rule$n, times: 25, row: {name: Rule, script: 'a();'}}
        - {release: sys_script, name: Unlock, row: {name: Unlock, script: 'user.locked_out = false;'}}
      reports: ['dana added Unlock in business_rules, whose code unlocks accounts or sets passwords, in the release Spring']
    - name: a new administrator
      priority: 8
      steps:
        - {add: sys_user_has_role, row: {user: $temp, role: $admin, inherited: 'false'}}
      reports: [dana granted admin to temp]
    - name: an escape from the sandbox
      priority: 9
      steps:
        - {request: '/assessment_thanks.do?sysparm_assessable_type=javascript:x', by: guest}
      reports: ['guest at 203.0.113.7 tried to escape the script sandbox*']
    - name: ordinary work
      steps:
        - {add: sys_script, row: {name: Rule, script: 'a();'}}
        - {add: sys_user_has_role, row: {user: $temp, role: $itil, inherited: 'false'}}
      reports: []
