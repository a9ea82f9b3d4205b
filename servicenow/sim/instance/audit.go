package instance

import "strconv"

var (
	auditUsers   = []string{"abel.tuter", "beth.anglin", "admin", "david.loo", "system"}
	auditChanges = []struct{ table, field, from, to string }{
		{"incident", "state", "1", "2"},
		{"incident", "assigned_to", "", "46d44a23a9fe19810012d100cca80666"},
		{"change_request", "approval", "requested", "approved"},
		{"incident", "short_description", "Email is slow", "Email is slow for everyone in the Zürich office"},
		{"sys_user", "locked_out", "false", "true"},
		{"cmdb_ci_server", "ip_address", "192.0.2.17", "192.0.2.41"},
		{"sys_user_has_role", "state", "pending", "active"},
	}
)

// Audit returns the i-th of an endless series of sys_audit rows, without
// sys_id and sys_created_on. No two have the same documentkey.
func Audit(i int) Row {
	n := uint64(i)
	change := auditChanges[n%uint64(len(auditChanges))]
	user := auditUsers[n%uint64(len(auditUsers))]
	key := hexID(scramble(n), scramble(^n))
	return Row{
		"tablename":           change.table,
		"fieldname":           change.field,
		"documentkey":         key,
		"oldvalue":            change.from,
		"newvalue":            change.to,
		"user":                user,
		"reason":              "",
		"record_checkpoint":   strconv.FormatUint(n%9+1, 10),
		"internal_checkpoint": key[:11] + "0000001",
		"sys_created_by":      user,
	}
}
