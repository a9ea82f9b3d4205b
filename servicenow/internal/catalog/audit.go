package catalog

import (
	"slices"
	"strings"
)

// AuditSetting is a system property that decides whether something is logged at all.
type AuditSetting struct {
	Property string
	Default  string
	// Tables are the logs that miss something without it.
	Tables []string
	// Unseen says what a value leaves out of the logs, or "" if nothing.
	Unseen func(value string) string
	// Fix is for the adapter's operator.
	Fix string
	// Advice is for the instance's administrator, and follows the property's name.
	// It is empty if there is nothing to turn on.
	Advice string
	// RechecksCover is the table whose rechecks make up for it, if there is one.
	RechecksCover string
}

const defaultAuditedDeletes = "sys_user, sys_user_group, sys_user_role, sys_user_has_role, sys_user_grmember, " +
	"sys_group_has_role, sys_security_acl_role"

// AuditSettings are all that are known.
var AuditSettings = []AuditSetting{{
	Property: "glide.role_management.v2.audit_roles",
	Default:  "false",
	Tables:   []string{"sys_audit_role"},
	Unseen:   unlessTrue("sys_audit_role stays empty under Role Management V2"),
	Fix:      "create the property and set it to true",
	Advice:   " = true. Create it if need be: without it, sys_audit_role stays empty under Role Management V2.",
}, {
	Property: "glide.audit.track_impersonation",
	Default:  "false",
	Tables:   []string{"sys_audit"},
	Unseen:   unlessTrue("changes made while impersonating are credited to the impersonated user"),
	Fix:      "set it to true",
	Advice: " = true. It is off by default, " +
		"and changes made while impersonating are then credited to the impersonated user.",
}, {
	Property: "glide.identity.security.audit.enabled",
	Default:  "true",
	Tables:   []string{"sys_security_table_level_audit"},
	Unseen:   unlessTrue("changes to users, groups, roles and ACLs are not audited"),
	Fix:      "set it to true",
	Advice:   " = true, which is the default.",
}, {
	Property: "com.glide.security.protected_table.enabled",
	Default:  "false",
	Tables:   []string{"protected_table_log"},
	Unseen:   unlessTrue("tampering with log tables is not recorded"),
	Fix:      "turn on log protection",
	Advice: " = true, so that tampering with logs is recorded. " +
		"Log protection can also block such changes, so review its rules first.",
}, {
	Property: "glide.ui.audit_deleted_tables",
	Default:  defaultAuditedDeletes,
	Tables:   []string{"sys_audit", "sys_audit_delete"},
	Unseen:   unauditedDeletes,
	Fix:      "add them to it, and keep the tables that it lists by default",
	Advice: ": add sys_security_acl and sys_properties, and keep what it lists. " +
		"If it is unset, start from its default: " + defaultAuditedDeletes + ". " +
		"A deleted property's value is then kept in sys_audit_delete.",
}, {
	Property: "glide.sys.audit_inserts",
	Default:  "false",
	Tables:   []string{"sys_audit"},
	Unseen:   unlessTrue("sys_audit gets no rows for inserts, role grants among them"),
	Fix:      "collect the tables whose inserts matter, as the presets do for role grants, or set it to true",
	Advice:   " = true is optional. It also audits inserts, and makes sys_audit grow faster.",
}, {
	Property:      "glide.db.audit.ignore.delete",
	Default:       "sys_audit",
	Unseen:        ignoredDeletes,
	Fix:           "collect sys_audit with a state_dir, so that rechecks report it",
	RechecksCover: "sys_audit",
}}

// unlessTrue returns the Unseen of a switch, which leaves something out unless it is on.
func unlessTrue(unseen string) func(string) string {
	return func(value string) string {
		if strings.EqualFold(strings.TrimSpace(value), "true") {
			return ""
		}
		return unseen
	}
}

// listsTable reports whether a list of tables, with commas or spaces between, has one.
func listsTable(list, table string) bool {
	tables := strings.Fields(strings.ReplaceAll(list, ",", " "))
	return slices.Contains(tables, table)
}

// unauditedDeletes names the tables whose deletions matter most, and that a list of audited ones lacks.
func unauditedDeletes(audited string) string {
	var lacking []string
	for _, table := range []string{Grants, "sys_security_acl", "sys_properties"} {
		if !listsTable(audited, table) {
			lacking = append(lacking, table)
		}
	}
	if len(lacking) == 0 {
		return ""
	}
	return "deletes of " + strings.Join(lacking, " and ") + " are not audited"
}

// ignoredDeletes says so if the audit trail itself is among the tables whose deletions are ignored.
func ignoredDeletes(ignored string) string {
	if listsTable(ignored, "sys_audit") {
		return "deleting sys_audit rows is not itself audited"
	}
	return ""
}
