package payload

import (
	"cmp"
	"regexp"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// NameOf returns the usual name under which versions, updates and upgrades list a row.
func NameOf(class, id string) string { return class + "_" + id }

// NameOfRow returns the name under which a row is listed: the one that it gives itself, or else its DerivedName.
func NameOfRow(table, id string, columns map[string]string) string {
	return cmp.Or(columns[catalog.UpdateName], DerivedName(table, id, columns))
}

// DerivedName returns the name that the platform would give a row.
// A row of the dictionary is named for its table and column, and any other for its class and id.
func DerivedName(table, id string, columns map[string]string) string {
	if table == catalog.Dictionary && columns["name"] != "" {
		return table + "_" + columns["name"] + "_" + cmp.Or(columns["element"], "null")
	}
	return NameOf(cmp.Or(columns[catalog.ClassName], table), id)
}

var usualName = regexp.MustCompile(`^([a-z0-9_]+)_([0-9a-f]{32})$`)

// Named returns the class and the id in a name that NameOf has made.
// Both are empty for a name of another kind, such as a dictionary row's.
func Named(text string) (class, id string) {
	if parts := usualName.FindStringSubmatch(text); parts != nil {
		return parts[1], parts[2]
	}
	return "", ""
}
