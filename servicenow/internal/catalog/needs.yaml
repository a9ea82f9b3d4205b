# What the rules in rules/ need of the feeds, by name. "lc_adapter volume" prints the
# warning of the first entry that fits beside a source that it offers to drop. An
# entry without a column fits every source of its feeds.
- feeds: [transactions]
  column: sys_created_by
  values: [guest]
  warning: the built-in rules find exploits and scraping from outside in these rows
- feeds: [transactions]
  warning: the built-in rules would no longer see this account's exports, scripts or stolen sessions

- feeds: [login_events]
  column: name
  values: [login.failed, external.authentication.failed]
  warning: the built-in rules find password guessing and failed sign-ons in these rows
- feeds: [login_events]
  warning: the built-in rules find logins of admin and of ServiceNow's staff in these rows

- feeds: [privilege_events]
  column: name
  values: [security.elevated_role.enabled, impersonation.start]
  warning: the built-in rules find elevation and impersonation in these rows

- feeds: [sys_audit]
  column: tablename
  values: [sys_user, sys_user_has_role]
  warning: the built-in rules find unlocked accounts and revoked roles among this table's changes

- feeds: [deletions]
  warning: the built-in rules find mass and sensitive deletions in these rows

- feeds: [login_history]
  warning: a recheck could no longer tell the built-in rules that these logins were removed

- feeds: [role_audit, log_tampering, attachment_reads, exports, script_runs, mid_commands, oauth_clients, config_versions]
  warning: the built-in rules read these rows

- feeds: [new_users, role_grants, timed_role_grants, groups, group_members, group_roles, nested_roles, acl_changes, acl_roles,
    knowledge_readers, security_settings, auth_policies, auth_policy_conditions, auth_policy_criteria,
    auth_group_filters, auth_filter_groups, business_rules, script_includes, scheduled_jobs, rest_endpoints,
    portal_widgets, login_scripts, user_criteria, transform_maps, report_jobs, mid_plugins,
    triggers, processors, agent_tools, public_pages, table_audit]
  warning: the built-in rules read these rows, and an intruder can credit a row to any user
