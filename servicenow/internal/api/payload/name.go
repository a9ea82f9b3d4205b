package payload

import (
	"cmp"
	"regexp"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// NameOf returns the usual name under which versions, updates and upgrades list a row.
func NameOf(class, id string) string { return class + "_" + id }

// NameOfRow returns the name under which they list a row that has these columns.
func NameOfRow(table, id string, columns map[string]string) string {
	return cmp.Or(columns[catalog.UpdateName], DerivedName(table, id, columns))
}

// DerivedName is NameOfRow without the column in which the row gives its name itself.
func DerivedName(table, id string, columns map[string]string) string {
	if table == catalog.Dictionary && columns["name"] != "" {
		return table + "_" + columns["name"] + "_" + cmp.Or(columns["element"], "null")
	}
	return NameOf(cmp.Or(columns[catalog.ClassName], table), id)
}

var name = regexp.MustCompile(`^([a-z0-9_]+)_([0-9a-f]{32})$`)

// Named undoes NameOf. Both parts are empty for a name of another kind, such as a dictionary row's.
func Named(text string) (class, id string) {
	if parts := name.FindStringSubmatch(text); parts != nil {
		return parts[1], parts[2]
	}
	return "", ""
}
