package catalog

import "slices"

// UpdateName is the column that holds the name under which versions, updates and upgrades list a row.
const UpdateName = "sys_update_name"

// The dispositions in an upgrade's log that mean that a file was applied: in the first pass,
// in the second, to a base application, or by a revert to the stock version. All others mean that it was skipped.
var (
	writingDispositions  = []string{"1", "2", "101", "102", "201", "202", "5", "105"}
	deletingDispositions = []string{"3", "103", "203"}
	skippingDispositions = []string{"4", "9", "10", "11", "12", "104"}
)

// WasApplied reports whether an upgrade added, updated or deleted a file with this disposition.
func WasApplied(disposition string) bool {
	return slices.Contains(writingDispositions, disposition) || WasDeleted(disposition)
}

// IsKnownDisposition reports whether the vendor's own scripts name a disposition.
func IsKnownDisposition(disposition string) bool {
	return WasApplied(disposition) || slices.Contains(skippingDispositions, disposition)
}

// WasDeleted reports whether an upgrade deleted a file with this disposition.
func WasDeleted(disposition string) bool {
	return slices.Contains(deletingDispositions, disposition)
}

// ClassName is the column that holds a row's own table, which may extend the one that was read.
const ClassName = "sys_class_name"

// Dictionary is the table of tables and columns. Its updates are named for those, and not for their rows' ids.
const Dictionary = "sys_dictionary"

// WasNeverLoaded reports whether a version in this state was only recorded, as for a file that an install has skipped.
func WasNeverLoaded(state string) bool { return state == "history" }
