package coverage

import (
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

// ExpectedColumns returns those that each row of a feed should come with.
// It leaves out dot-walks, which an empty reference may keep out of a row.
func ExpectedColumns(f *plan.Feed) []string {
	if len(f.Fields) == 0 {
		return catalog.TableNamed(f.Table).EssentialColumns
	}
	return slices.DeleteFunc(slices.Clone(f.Fields), func(column string) bool { return strings.Contains(column, ".") })
}

// UnreadColumns returns those of the ExpectedColumns that a feed's rows have come without.
func UnreadColumns(f *plan.Feed, has func(column string) bool) (unread []string) {
	for _, column := range ExpectedColumns(f) {
		if !has(column) && !HasStandIn(f, column, has) {
			unread = append(unread, column)
		}
	}
	return unread
}

// HasStandIn reports whether a preset asks for a column under several names, of which the rows have another.
func HasStandIn(f *plan.Feed, column string, has func(column string) bool) bool {
	names := catalog.TableNamed(f.Table).Activity.Address
	return f.HasPresetFields && slices.Contains(names, column) && slices.ContainsFunc(names, has)
}
