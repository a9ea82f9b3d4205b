package catalog

import (
	"net/url"
	"slices"
	"strings"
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

// CanChange reports whether a column of a log table can differ from what it was at the insert.
func CanChange(table, column string) bool {
	followsAnotherRow := strings.Contains(column, ".")
	movesWithEachSave := column == UpdatedOn || column == UpdatedBy || column == ModCount
	return followsAnotherRow || movesWithEachSave || slices.Contains(TableNamed(table).ChangingColumns, column)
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

// IsJournal reports whether a column is a stock journal, whose raw value is always empty.
func IsJournal(column string) bool {
	return slices.Contains([]string{"work_notes", "comments", "comments_and_work_notes", "approval_history"}, column)
}

// Link returns the address of a row's form on the instance at root.
func Link(root, table, id string) string {
	return strings.TrimSuffix(root, "/") + "/" + table + ".do?sys_id=" + url.QueryEscape(id)
}
