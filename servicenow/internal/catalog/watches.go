package catalog

import (
	"slices"
	"strings"
)

const (
	// ManyRows are those above which a watch looks hardest at the rows that matter, if its table has such.
	ManyRows = 200_000
	// MostWatchedRows are those above which a watch only follows the timestamps.
	MostWatchedRows = 1_000_000
)

// Focus is the rows of a large table that a watch still remembers. The zero value is for a table that has none.
type Focus struct {
	Rows    string // in words
	derived string // a column that is true of the other rows
	column  string // unless this one has one of the values
	values  []string
}

// FocusOf returns that of a table.
func FocusOf(table string) Focus {
	if table != "sys_user_has_role" {
		return Focus{}
	}
	return Focus{"the direct grants, and all of admin, security_admin and impersonator", "inherited", "role", []string{AdminID, SecurityAdminID, ImpersonatorID}}
}

// Columns are those that Has reads.
func (f Focus) Columns() []string { return strings.Fields(f.derived + " " + f.column) }

// Has reports whether a row meets the Condition.
func (f Focus) Has(row map[string]string) bool {
	return row[f.derived] != "true" || slices.Contains(f.values, row[f.column])
}

// Condition selects the rows. It is empty for a table without a focus.
func (f Focus) Condition() string {
	if f.derived == "" {
		return ""
	}
	return f.derived + "!=true^OR" + f.derived + "ISEMPTY^OR" + f.column + "IN" + strings.Join(f.values, ",")
}

// VitalColumn returns the column of a table that names a group, where a row matters most if that leads to admin.
func VitalColumn(table string) string {
	return map[string]string{"sys_user_grmember": "group"}[table]
}

// HidesInactiveRows reports whether a stock query rule may keep a table's inactive rows from the collector.
func HidesInactiveRows(table string) bool { return table == "sys_user" || table == "sys_user_group" }

// CanMakeChange reports whether a watch compares a column. A dot-walked one follows
// another row, and the dates and authors move with each upgrade and each login.
func CanMakeChange(column string) bool {
	return !strings.Contains(column, ".") && !slices.Contains([]string{CreatedOn, CreatedBy, UpdatedOn, UpdatedBy, ModCount}, column)
}

// SwitchesCodeOn reports whether a row's scripts run only while a column is true.
func SwitchesCodeOn(column string) bool {
	return column == "active" || column == "advanced" || column == "run_script"
}

// TravelsInReleases reports whether an update set or an upgrade can carry a table's rows. None carries accounts, or what they hold.
func TravelsInReleases(table string) bool {
	return !slices.Contains([]string{"sys_user", "sys_user_has_role", "sys_user_has_role_time_limited", "sys_user_grmember"}, table)
}
