// Package payload takes the XML in which the platform keeps a version of a row, or a
// deleted one, and gives its columns. They can hold secrets, so nothing here may ship as it is.
package payload

import (
	"encoding/xml"
	"strings"
)

// A text past any of these limits holds no row.
// They are far above what a table has, and they bound the parser's memory.
const (
	maxColumns    = 10_000
	maxDepth      = 100
	maxAttributes = 500_000 // counted as equals signs, so code counts too
)

// Row is the first row of a payload.
type Row struct {
	Table     string
	IsDeleted bool
	Columns   map[string]string
}

// Parse returns the first row of a payload. It reports false for a text that holds no row.
func Parse(text string) (Row, bool) {
	if strings.Count(text, "=") > maxAttributes {
		return Row{}, false
	}
	decoder := xml.NewDecoder(strings.NewReader(text))
	start, ok := nextElement(decoder)
	isWrapper := start.Name.Local == "record_update" || start.Name.Local == "unload"
	if isWrapper {
		start, ok = nextElement(decoder)
	}
	if !ok {
		return Row{}, false
	}

	row := Row{Table: start.Name.Local}
	for _, attribute := range start.Attr {
		if attribute.Name.Local == "action" {
			row.IsDeleted = attribute.Value == "DELETE"
		}
	}
	row.Columns, ok = readColumns(decoder)
	if !ok {
		return Row{}, false
	}
	return row, len(row.Columns) > 0
}

// nextElement returns the next element that starts. It reports false if one ends first.
func nextElement(decoder *xml.Decoder) (xml.StartElement, bool) {
	for {
		token, err := decoder.Token()
		if _, isEnd := token.(xml.EndElement); isEnd || err != nil {
			return xml.StartElement{}, false
		}
		if start, isStart := token.(xml.StartElement); isStart {
			return start, true
		}
	}
}

// readColumns returns the text of each child of the element that has just started.
func readColumns(decoder *xml.Decoder) (columns map[string]string, ok bool) {
	const ( // the depths
		inRow    = 0
		inColumn = 1
	)
	columns = map[string]string{}
	var value []byte
	depth := inRow
	for depth <= maxDepth && len(columns) <= maxColumns {
		token, err := decoder.Token()
		if err != nil {
			return nil, false
		}
		switch token := token.(type) {
		case xml.StartElement:
			depth++
		case xml.CharData:
			if depth == inColumn {
				value = append(value, token...)
			}
		case xml.EndElement:
			if depth == inRow {
				return columns, true
			}
			if depth == inColumn {
				columns[token.Name.Local] = string(value)
				value = value[:0]
			}
			depth--
		}
	}
	return nil, false
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Plain returns a value as a payload would give it back, so that the two can be compared.
// XML does not keep the ends of lines.
func Plain(value string) string {
	return strings.TrimSpace(lineEnds.Replace(value))
}
