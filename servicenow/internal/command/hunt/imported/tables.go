package imported

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/hunt/export"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

// signature is some columns that only one table has all of.
type signature struct {
	table   string
	columns []string
}

func signatureOf(table string, columns ...string) signature {
	return signature{table: table, columns: columns}
}

// The first that fits counts.
var signatures = []signature{
	signatureOf("sysevent", "name", "parm1"),
	signatureOf("sys_audit", "tablename", "fieldname"),
	signatureOf("sys_audit_delete", "tablename", "documentkey"),
	signatureOf("syslog_transaction", "url", "remote_ip"),
	signatureOf("ecc_queue", "agent", "topic"),
	signatureOf("sys_audit_role", "operation", "role", "user"),
	signatureOf("sys_user_role_contains", "role", "contains"),
	signatureOf("sys_user_has_role_time_limited", "user", "role", "end_time"),
	signatureOf("sys_user_has_role", "user", "role"),
	signatureOf("sys_group_has_role", "group", "role"),
	signatureOf("sys_security_acl_role", "sys_security_acl", "sys_user_role"),
	signatureOf("sys_script", "collection", "when", "script"),
	signatureOf("sys_script_include", "client_callable", "script"),
	signatureOf("sys_ws_operation", "operation_script"),
	signatureOf("sys_user", "user_name", "locked_out"),
}

func (s signature) fits(o detect.Object) bool {
	return !slices.ContainsFunc(s.columns, func(column string) bool { return !o.Has(column) })
}

// tableOf believes the table that the user has named, unless the columns are plainly another's.
func tableOf(o detect.Object, named string) (string, error) {
	fitting := slices.IndexFunc(signatures, func(s signature) bool { return s.fits(o) })
	isWrong := slices.ContainsFunc(signatures, func(s signature) bool { return s.table == named && !s.fits(o) })
	switch {
	case fitting >= 0 && isWrong:
		cause := fmt.Errorf("its columns are those of %s, not of %s: leave out --table", signatures[fitting].table, named)
		return "", export.Unusable{Cause: cause}
	case fitting >= 0:
		return cmp.Or(named, signatures[fitting].table), nil
	}
	if table := cmp.Or(named, textOf(o, "sys_class_name")); table != "" {
		return table, nil
	}

	cause := errors.New("nothing says which table it holds: name it with --table")
	if o.Has(catalog.CreatedOn) || o.Has(catalog.UpdatedOn) {
		return "", export.Unusable{Cause: cause}
	}
	return "", export.NoRow{Cause: cause}
}

// presetTables is what the preset knows of tables. Each map also takes the names of their feeds.
type presetTables struct {
	table  map[string]string
	isRead map[string]bool
	isLog  map[string]bool // its rows tell of the time at which they were made
}

func tablesOf(p *plan.Plan) presetTables {
	t := presetTables{table: map[string]string{}, isRead: map[string]bool{}, isLog: map[string]bool{}}
	for _, f := range p.Feeds {
		t.table[f.Name], t.table[f.Table] = f.Table, f.Table
		t.isRead[f.Name], t.isRead[f.Table] = true, true
		if f.Settings.TimestampField != catalog.UpdatedOn && !f.Settings.Watch {
			t.isLog[f.Name], t.isLog[f.Table] = true, true
		}
	}
	return t
}

// timeColumnOf returns the column that has the time of what a row tells of.
func (t presetTables) timeColumnOf(table string, o detect.Object) string {
	isOfCreation := t.isLog[table] || isDeedOfCreator(table, o)
	if textOf(o, catalog.UpdatedOn) == "" || (isOfCreation && textOf(o, catalog.CreatedOn) != "") {
		return catalog.CreatedOn
	}
	return catalog.UpdatedOn
}

// isDeedOfCreator reports whether a row is a grant that says who made it, whoever has saved it since.
func isDeedOfCreator(table string, o detect.Object) bool {
	return slices.Contains(catalog.GrantTables, table) && o.Has(catalog.CreatedOn) && o.Has(catalog.CreatedBy)
}
