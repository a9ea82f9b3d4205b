// Package table takes the name of a ServiceNow table or column, and gives what
// is known of it without asking an instance.
package table

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
)

// The columns that the platform keeps for nearly every table.
const (
	ID        = "sys_id"
	CreatedOn = "sys_created_on"
	CreatedBy = "sys_created_by"
	UpdatedOn = "sys_updated_on"
	UpdatedBy = "sys_updated_by"
	ModCount  = "sys_mod_count"
)

// retention is one shard less than the rotation, because one is always being emptied.
var retention = map[string]time.Duration{
	"sysevent":           6 * when.Day,
	"syslog":             49 * when.Day,
	"syslog_transaction": 49 * when.Day,
}

// Retention is how long a rotated table can be counted on to keep a row, unless
// an administrator has changed it. It is 0 where that is not known.
func Retention(name string) time.Duration { return retention[name] }

// MayRotate reports whether a table is, or may be, split into shards by time.
// A query on one that spans more than a day reads a union of shards.
func MayRotate(name string) bool {
	return slices.Contains([]string{"sysevent", "sys_outbound_http_log", "protected_table_log"}, name) || strings.HasPrefix(name, "syslog")
}

// DropsOldRows reports whether the platform is known to remove a table's oldest
// rows, after a time that is not known.
func DropsOldRows(name string) bool {
	return MayRotate(name) && Retention(name) == 0 || name == "sys_security_table_level_audit"
}

var logs = []string{
	"sys_audit", "sys_audit_delete", "sys_audit_role", "sys_security_table_level_audit", "sys_user_login_history",
	"sys_user_impersonation_history", "sys_user_role_history", "sys_script_execution_history", "sys_flow_log",
}

// IsLog reports whether a table's rows should never change or go, except by age.
func IsLog(name string) bool { return MayRotate(name) || slices.Contains(logs, name) }

// CanChange reports whether a column of a log table can differ from what it was
// at the insert. A dot-walked one follows another row, and sysevent is also a
// work queue.
func CanChange(name, column string) bool {
	queueColumns := []string{"state", "processed", "process_on", "processing_duration", "claimed_by", "queue"}
	return strings.Contains(column, ".") ||
		slices.Contains([]string{UpdatedOn, UpdatedBy, ModCount}, column) ||
		name == "sysevent" && slices.Contains(queueColumns, column)
}

// IsUpdateTime reports whether a column moves with each change of its row. A
// database view gives its columns a prefix, as in inc_sys_updated_on.
func IsUpdateTime(column string) bool { return strings.HasSuffix(column, UpdatedOn) }

// ModCountBeside returns the column that counts the changes which a time column dates.
func ModCountBeside(timeColumn string) string {
	if prefix, ok := strings.CutSuffix(timeColumn, UpdatedOn); ok {
		return prefix + ModCount
	}
	return ModCount
}

var readRoles = map[string]string{
	"sys_audit":                      "audit_viewer",
	"syslog":                         "syslog_viewer",
	"sys_security_table_level_audit": "identity_access_audit_viewer",
	"sys_user_login_history":         "user_login_history_viewer",
	"sys_user_impersonation_history": "user_impersonation_history_viewer",
}

// ReadRole is the role that some releases provide for reading a table, or "".
func ReadRole(name string) string { return readRoles[name] }

// IsJournal reports whether a column is a stock journal, whose raw value is always empty.
func IsJournal(column string) bool {
	return slices.Contains([]string{"work_notes", "comments", "comments_and_work_notes", "approval_history"}, column)
}

// references are the stock reference columns, by name or by table and name,
// and the tables that they lead to.
var references = map[string]string{
	"user": "sys_user", "manager": "sys_user", "run_as": "sys_user", "assigned_to": "sys_user", "caller_id": "sys_user", "opened_by": "sys_user",
	"role": "sys_user_role", "sys_user_role": "sys_user_role", "sys_user_role_contains.contains": "sys_user_role",
	"group": "sys_user_group", "granted_by_group": "sys_user_group", "assignment_group": "sys_user_group", "sys_user_group.parent": "sys_user_group",
	"sys_security_acl": "sys_security_acl", "kb_knowledge_base": "kb_knowledge_base", "user_criteria": "user_criteria",
}

// Referenced returns the table that a reference column leads to, or "" if that is not known.
func Referenced(name, column string) string {
	return cmp.Or(references[name+"."+column], references[column])
}

var sourceColumns = map[string][]string{
	"sys_audit":         {"tablename", "fieldname"},
	"sys_audit_delete":  {"tablename"},
	"sys_journal_field": {"name", "element"},
	"sysevent":          {"name"},
	"syslog":            {"source"},
	"sys_update_xml":    {"type"},
	"ecc_queue":         {"topic"},
}

// SourceColumns returns the columns that tell what has made a log's row, if the
// table has such. They hold names from the instance's configuration, never secrets.
func SourceColumns(name string) []string { return sourceColumns[name] }
