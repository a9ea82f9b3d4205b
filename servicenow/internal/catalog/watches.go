package catalog

import (
	"slices"
	"strings"
)

const (
	// ManyRows is the size of table above which a watch looks hardest at the rows that matter, if it can tell them.
	ManyRows = 200_000
	// MaxWatchedRows is the size of table above which a watch only follows the timestamps.
	MaxWatchedRows = 1_000_000
)

// Focus is the rows of a large table that a watch still remembers. The zero value is for a table that has none.
type Focus struct {
	Rows    string // in words
	derived string // a row is left out if this column is true,
	column  string // unless this column has one of the values
	values  []string
}

// FocusOf returns a table's focus. Only a table that lists inherited grants has one.
func FocusOf(table string) Focus {
	confers := TableNamed(table).Confers
	if confers == nil || confers.Inherited == "" {
		return Focus{}
	}
	return Focus{
		Rows:    "the direct grants, and all of admin, security_admin and impersonator",
		derived: confers.Inherited,
		column:  confers.Held,
		values:  []string{AdminID, SecurityAdminID, ImpersonatorID},
	}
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

// VitalColumn returns the column that names the group, in a table of memberships. Any other table has none.
// A row matters most if that group leads to admin.
func VitalColumn(name string) string {
	table := TableNamed(name)
	if table.HoldsGrants() && table.Referenced(table.Confers.Held) == Groups {
		return table.Confers.Held
	}
	return ""
}

// CanMakeChange reports whether a watch compares a column. A dot-walked one follows
// another row, and the dates and authors move with each upgrade and each login.
func CanMakeChange(column string) bool {
	if strings.Contains(column, ".") {
		return false
	}
	return !slices.Contains([]string{CreatedOn, CreatedBy, UpdatedOn, UpdatedBy, ModCount}, column)
}

// SwitchesCodeOn reports whether a row's scripts run only while a column is true.
func SwitchesCodeOn(column string) bool {
	return column == "active" || column == "advanced" || column == "run_script"
}

// TravelsInReleases reports whether an update set or an upgrade can carry a table's rows.
func TravelsInReleases(table string) bool { return !TableNamed(table).StaysOutOfReleases }
