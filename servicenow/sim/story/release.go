package story

import (
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"
)

// payloadOf spells a row as a version or an update holds it.
func payloadOf(table string, columns row) string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(columns)) {
		fmt.Fprintf(&text, "<%s>%s</%[1]s>", name, html.EscapeString(columns[name]))
	}
	return fmt.Sprintf(`<record_update table=%q><%[1]s action="INSERT_OR_UPDATE">%s</%[1]s></record_update>`,
		table, text.String())
}

// commit lands an update set of one row, which keeps the dates and the author of its source.
func (v visit) commit(set, table, name string, columns row) {
	columns = with(columns, row{"name": name})
	v.add("sys_update_set", set, row{"name": set, "remote_sys_id": id("remote " + set)})
	v.add("sys_update_xml", set+name, row{
		"name":       table + "_" + id(name),
		"update_set": id(set),
		"action":     "INSERT_OR_UPDATE",
		"payload":    payloadOf(table, columns),
	})
	v.company.as("dev.kim", "").on(v.at.AddDate(0, -1, 0)).add(table, name, columns)
}

// saveVersion records a save by hand, as the platform does for tracked tables.
func (v visit) saveVersion(table, name string, columns row) {
	file := table + "_" + id(name)
	for _, version := range v.company.Rows("sys_update_version") {
		if version["name"] == file {
			v.company.EditSilently("sys_update_version", version["sys_id"], row{"state": "previous"})
		}
	}
	v.record("sys_update_version", row{
		"name":    file,
		"state":   "current",
		"payload": payloadOf(table, with(columns, row{"name": name})),
	})
}
