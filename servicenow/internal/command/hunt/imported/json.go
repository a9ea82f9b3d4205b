package imported

import (
	"bytes"
	"slices"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/internal/jsonscan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/hunt/export"
)

// appendRecord appends a record's JSON. Enrichment copies some values, and masking can make a text of many tiny
// secrets far longer. If that takes a record past the limit for one, its huge values are cut short.
func appendRecord(text, row []byte) ([]byte, error) {
	const longestKept = 1 << 20
	if len(row) > export.MaxItem {
		return appendJSON(text, row, longestKept)
	}
	return appendJSON(slices.Grow(text, len(row)), row, len(row))
}

// appendJSON appends a row as JSON, with each text cut to at most longest bytes. It writes texts itself, because
// the library writes each < and & as six bytes, which a large script or URL cannot afford.
func appendJSON(text, row []byte, longest int) ([]byte, error) {
	start := len(text)
	text = append(text, '{')
	for name, value := range record.Columns(row) {
		if len(text) > start+1 {
			text = append(text, ',')
		}
		text = jsonscan.AppendQuoted(text, msgp.UnsafeString(name))
		text = append(text, ':')

		var err error
		if plain, isText := record.PlainText(value); isText {
			text = jsonscan.AppendQuoted(text, msgp.UnsafeString(plain[:min(len(plain), longest)]))
		} else if msgp.NextType(value) == msgp.MapType {
			text, err = appendJSON(text, value, longest)
		} else {
			out := bytes.NewBuffer(text)
			_, err = msgp.UnmarshalAsJSON(out, value)
			text = out.Bytes()
		}
		if err != nil {
			return nil, err
		}
	}
	return append(text, '}'), nil
}
