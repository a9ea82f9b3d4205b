// Package payload takes the XML in which the platform keeps a version of a row, or a
// deleted one, and gives its columns. They can hold secrets, so nothing here may ship as it is.
package payload

import (
	"encoding/xml"
	"regexp"
	"strings"
)

// Row is the first row of a payload.
type Row struct {
	Table     string
	IsDeleted bool
	Columns   map[string]string
}

type element struct {
	XMLName  xml.Name
	Action   string    `xml:"action,attr"`
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

// Parse reports false for a text that holds no row.
func Parse(text string) (Row, bool) {
	var e element
	if xml.Unmarshal([]byte(text), &e) != nil {
		return Row{}, false
	}
	if isWrapper := e.XMLName.Local == "record_update" || e.XMLName.Local == "unload"; isWrapper && len(e.Children) > 0 {
		e = e.Children[0]
	}
	row := Row{Table: e.XMLName.Local, IsDeleted: e.Action == "DELETE", Columns: map[string]string{}}
	for _, column := range e.Children {
		row.Columns[column.XMLName.Local] = column.Text
	}
	return row, len(row.Columns) > 0
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Plain returns a value as a payload would give it back, so that the two can be compared. XML does not keep the ends of lines.
func Plain(value string) string {
	return strings.TrimSpace(lineEnds.Replace(value))
}

// NameOf returns the name under which versions, updates and upgrades list a row.
func NameOf(table, id string) string { return table + "_" + id }

var name = regexp.MustCompile(`^([a-z0-9_]+)_([0-9a-f]{32})$`)

// Named undoes NameOf. Both parts are empty for a name of another kind, such as a dictionary row's.
func Named(text string) (table, id string) {
	if parts := name.FindStringSubmatch(text); parts != nil {
		return parts[1], parts[2]
	}
	return "", ""
}
