package imported

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tinylib/msgp/msgp"
	"golang.org/x/text/unicode/norm"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/sysid"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/hunt/export"
)

// nameColumns are what a reference column's display value stands for, by the column.
// They cover the references by which rows give access.
var nameColumns = sync.OnceValue(func() map[string]string {
	columns := map[string]string{}
	for _, table := range catalog.Tables() {
		references := slices.Concat(table.Activity.Target, table.Activity.Role)
		if table.HoldsGrants() {
			references = append(references, table.Confers.Holder, table.Confers.Held)
		}
		for _, column := range references {
			if name := catalog.TableNamed(table.Referenced(column)).NameColumn; name != "" {
				columns[column] = name
			}
		}
	}
	return columns
})

// appendWithRawValues appends a row, with its values as the instance stores them. It undoes display_value=all,
// reference links, and a user's zone and formats. A reference's name goes beside it.
func appendWithRawValues(buffer, row []byte, id string, times calendar) []byte {
	plain := record.Build(buffer)
	isNamed := map[string]bool{} // Searching the row again for each of many like columns would take long.
	for name, value := range record.Columns(row) {
		raw, shown := partsOf(name, value)
		switch {
		case string(name) == "output_length" && !isDigits(raw):
			raw = msgp.AppendString(nil, wholeNumber(string(record.Text(raw))))
		case slices.Contains(export.TimeColumns, msgp.UnsafeString(name)):
			raw = storedTime(raw, id, times)
		}
		plain.Add(name, raw)

		if nameColumns()[string(name)] == "" || isNamed[string(name)] {
			continue
		}
		isNamed[string(name)] = true
		if ofSplunk := msgp.Locate("dv_"+string(name), row); len(ofSplunk) > 0 {
			shown = ofSplunk
		}
		walked := string(name) + "." + nameColumns()[string(name)]
		isName := len(shown) > 0 && !sysid.HasShape(record.Text(shown))
		if isName && len(msgp.Locate(walked, row)) == 0 {
			plain.Add([]byte(walked), shown)
		}
	}
	return plain.Finish()
}

func isDigits(value []byte) bool {
	text, isText := record.PlainText(value)
	return isText && !bytes.ContainsFunc(text, func(c rune) bool { return c < '0' || c > '9' })
}

// partsOf returns a column's raw value, and the one that a user is shown. A list gives one value for both.
func partsOf(name, value []byte) (raw, shown []byte) {
	if msgp.NextType(value) != msgp.MapType || bytes.HasPrefix(name, []byte("_")) {
		return value, value
	}
	raw = msgp.Locate("value", value)
	shown = msgp.Locate("display_value", value)
	switch {
	case len(raw) > 0:
		return raw, shown
	case len(shown) > 0:
		return shown, shown
	}
	return value, shown
}

// storedTime returns a time in UTC, as the instance writes it. It leaves alone what is no time.
func storedTime(value []byte, id string, times calendar) []byte {
	s, isTime := parseStamp(msgp.UnsafeString(record.Text(value)))
	if !isTime || (s.isStored && times.zone == time.UTC) {
		return value
	}
	at := times.timeOf(s, sysid.Time(id))
	if at.IsZero() {
		return value
	}
	return msgp.AppendString(nil, at.Format(time.DateTime))
}

var withoutSeparators = strings.NewReplacer(",", "", ".", "", " ", "", "'", "", "’", "")

// wholeNumber returns a number as plain digits. Lists and spreadsheets show one as 52,000,000 or 5.2E+07.
func wholeNumber(text string) string {
	text = norm.NFKC.String(text) // for wide digits and odd spaces
	if strings.ContainsAny(text, "eE") {
		if n, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64); err == nil {
			return strconv.FormatFloat(n, 'f', 0, 64)
		}
	}
	// A group of thousands has three digits, so anything else after the last mark is a fraction.
	mark := strings.LastIndexAny(text, ".,")
	if mark >= 0 && len(text)-mark-1 < len("000") {
		text = text[:mark]
	}
	return withoutSeparators.Replace(text)
}
