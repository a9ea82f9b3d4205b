# Code that is planted or run, on the instance and on MID Servers.

- id: script-changed
  summary: A script is added, changed or removed; once in 10 minutes for each author.
  priority: 2
  title: '{@saved the code}'
  feeds: [$code]
  except: [acl_changes]
  when: is any row
  limit: {period: 10m, per: [actor]}
  triage: [TODO]
  false_positives: All development.
  attack: [persistence, t1505]
  references: [red team]

- id: script-changes-accounts
  summary: Code newly grants a role, adds a member to a group, unlocks an account or sets a password.
  priority: 7
  title: '{@saved the code}, whose code grants roles or resets accounts'
  feeds: [$code, config_versions]
  when:
    any:
      - _script.newly.grants_roles: true
      - _script.newly.changes_accounts: true
  triage: [TODO]
  false_positives: A new provisioning script.
  attack: [persistence, t1098, t1505]
  references: [red team]

- id: script-runs-remote-code
  summary: Code newly both makes an outbound request and evaluates text.
  priority: 8
  title: '{@saved the code}, whose code fetches text and runs it'
  feeds: [$code, config_versions]
  when:
    - _script.does.calls_out: true
    - _script.does.evaluates_text: true
    - any:
        - _script.newly.calls_out: true
        - _script.newly.evaluates_text: true
  triage: [TODO]
  false_positives: An old integration that parses JSON with eval.
  attack: [execution, t1059.007, t1053, t1105]
  references: [red team]

- id: script-hides-its-work
  summary: Code newly names the adapter's account, erases logs, forges dates, or does not parse.
  priority: 6
  title: '{@saved the code}, whose code {_script.danger|"hides its work"}'
  feeds: [$code, config_versions]
  when:
    any:
      - _script.newly.names_collector: true
      - _script.newly.erases_logs: true
      - _script.newly.forges_dates: true
      - {_script.newly.does_not_parse: true, $feed|not: triggers}
  triage: [TODO]
  false_positives: A migration that keeps old dates, or syntax that only Rhino knows.
  attack: [defense_evasion, t1070]
  references: [red team]

- id: script-runs-input
  summary: Code that a caller or an AI agent can reach, or a job that has no form, newly evaluates text.
  priority: 6
  title: '{@saved the code}, whose code runs text as code'
  feeds: [$unattended]
  when:
    - _script.newly.evaluates_text: true
    - _script.does.calls_out|exists: false
  triage: [TODO]
  false_positives: Old code that parses JSON with eval.
  attack: [persistence, t1505.003]
  references: [vendor]

- id: scheduled-job-added
  summary: A scheduled script is added, or runs as another user.
  priority: 4
  title: '{actor} {_change.kind} the scheduled job {target}'
  feeds: [scheduled_jobs]
  when:
    any:
      - was added
      - [was changed, _change.previous.run_as|exists: true]
  triage: [TODO]
  false_positives: Development, and one-off jobs that applications create.
  attack: [persistence, t1053]
  references: [red team]

- id: login-script-changed
  summary: An installation exit, which sees each password, is added, changed or removed.
  priority: 8
  title: '{actor} {@saved} the login script {target}'
  feeds: [login_scripts]
  when: is any row
  fires_on_any_save: true
  triage: [TODO]
  false_positives: Setting up single sign-on, or an upgrade.
  attack: [credential_access, t1556]
  references: [vendor]

- id: delegated-script-changed
  summary: >-
    A script is saved or switched on in user criteria, a transform map or a report job, where a lesser role can run
    code as the system.
  priority: 5
  title: '{actor} {@saved} the script of {target|sys_id} in {$feed}'
  feeds: [$delegated]
  when:
    # The code is new, edited or switched on.
    - any:
        - may be new
        - [was changed, any: [_change.previous.script|exists: true, _change.previous.condition|exists: true]]
        - was switched on
        - {_change.previous.advanced|exists: true, advanced: 'true'}
        - {_change.previous.run_script|exists: true, run_script: 'true'}
    - any:
        # A form fills in a sample script, which runs only if its box is ticked.
        - - script|filled: true
          - any: [advanced|exists: false, advanced: 'true']
          - any: [run_script|exists: false, run_script: 'true']
        - condition|filled: true
  fires_on_any_save: true
  triage: [TODO]
  false_positives: Catalog and import owners at work.
  unconfirmed: the column names.
  attack: [privilege_escalation, t1059.007]
  references: [red team]

- id: background-script
  summary: >-
    The page for background scripts is requested, or the script history records a run; once in 10 minutes for each
    user.
  priority: 5
  title: '{actor} at {address} opened or ran a background script'
  feeds: [transactions]
  when: {did: open background scripts}
  also:
    - feeds: [script_runs]
      title: '{actor} ran a background script'
      when: is any row
  limit: {period: 10m, per: [actor]}
  triage: [TODO]
  false_positives: An administrator who mends data.
  unconfirmed: >-
    the URL, and the history's columns. Opening the page may look the same as running a script, and a user can
    choose not to be recorded.
  attack: [execution, t1059.007]
  references: [vendor]

- id: mid-command
  summary: >-
    A MID Server is sent a shell command or a probe made by hand, which is not routine for that account; once an
    hour for each user, server and program.
  priority: 7
  title: '{actor} ran {name|topic} on {target}'
  feeds: [mid_commands]
  when:
    - is not routine
    - any:
        - topic|anycase: Command
        # A probe that no job has asked for was made by hand.
        - - agent_correlator: ''
          - any: [topic|matches|anycase: 'SSH|shell|WMI', _probe.reads_credentials: false]
  limit: {period: 1h, per: [actor, target, name]}
  triage: [TODO]
  false_positives: Orchestration and custom probes.
  attack: [execution, lateral_movement, t1072]
  references: [red team]

- id: mid-credential-probe
  summary: >-
    A MID Server is sent a script that names CredentialsProviderFactory; once an hour for each user and server.
  priority: 9
  title: '{actor} sent {target} a script that reads stored credentials'
  feeds: [mid_commands]
  when:
    - topic|filled: true
    - topic|matches|anycase: 'script|Groovy'
    # The feed ships a script if its payload names CredentialsProviderFactory, or else says that it does not.
    - any: [_probe|exists: false, _probe.reads_credentials: true]
  limit: {period: 1h, per: [actor, target]}
  triage: [TODO]
  false_positives: A custom probe that uses stored credentials.
  unconfirmed: that the account may search payload.
  attack: [credential_access, t1555]
  references: [red team]

- id: mid-plugin-changed
  summary: A JAR file for MID Servers is added or changed.
  priority: 7
  title: '{actor} {@saved} the MID Server plug-in {target}'
  feeds: [mid_plugins]
  when:
    any: [may be new, was changed]
  fires_on_any_save: true
  triage: [TODO]
  false_positives: A new database driver.
  unconfirmed: the table; a new attachment alone changes no row.
  attack: [persistence, t1072]
  references: [red team]
