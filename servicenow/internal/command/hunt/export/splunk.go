package export

import (
	"cmp"
	"errors"
	"net/url"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/detect"
)

// splunkRawStart begins each event of Splunk's add-on for ServiceNow. The instance's address follows.
const splunkRawStart = `endpoint="`

// unwrapSplunk takes one result of a search, or one event for Splunk's collector.
func (r *unwrapper) unwrapSplunk(o detect.Object, e detect.Event) {
	if table, isOfAddOn := strings.CutPrefix(o.Text("sourcetype"), "snow:"); isOfAddOn {
		e.Type = table
	}
	raw := cmp.Or(o.Text("_raw"), o.Text("event"))
	e.Adapter = cmp.Or(endpointOf(raw), hostOf(o.Text("endpoint")), hostOf(o.Text("source")), e.Adapter)

	if r.isFromSplunk { // It is inside another already.
		r.unwrapPlain(o, e)
		return
	}
	r.isFromSplunk = true
	defer func() { r.isFromSplunk = false }()

	var inner detect.Object
	var err error
	if strings.HasPrefix(raw, "{") {
		inner, err = r.parser.ParseAnother([]byte(raw))
	} else if columns, _ := columnsOfRaw(raw); !columns.isEmpty() {
		inner, err = columns.parse(&r.parser)
	} else {
		r.unwrapPlain(o, e)
		return
	}
	if err != nil {
		r.skip(Unusable{Cause: err})
		return
	}
	r.unwrap(inner, e)
}

// takeSplunkLine takes a line of an export of raw events.
func (r *unwrapper) takeSplunkLine(line string) {
	columns, isWhole := columnsOfRaw(line)
	if !isWhole {
		r.skip(Unusable{Cause: errors.New("it is only a part of an event: export the search as JSON or CSV")})
		return
	}
	record, err := columns.parse(&r.parser)
	if err != nil {
		r.skipUnparsed(err)
		return
	}
	r.visit(record, detect.Event{Adapter: endpointOf(line)})
}

// columnsOfRaw reads name="value",name="value", and reports whether that was all of the text.
//
// The add-on drops the quotes in a value and escapes nothing, so a backslash is only a backslash. Other senders
// escape quotes, and that reading is taken only if it fits the whole text and the add-on's does not.
func columnsOfRaw(raw string) (columns *rowBuilder, isWhole bool) {
	columns, isWhole = readPairs(raw, cutPlain)
	if isWhole {
		return columns, true
	}
	if escaped, isWhole := readPairs(raw, cutEscaped); isWhole {
		return escaped, true
	}
	return columns, false
}

// readPairs passes over whatever is not a pair. cutValue is given the text after an opening quote.
func readPairs(
	raw string, cutValue func(string) (value, rest string, isClosed bool),
) (columns *rowBuilder, isWhole bool) {
	columns = &rowBuilder{}
	isWhole = true
	for {
		before, after, isFound := strings.Cut(raw, `="`)
		if !isFound {
			return columns, isWhole && strings.Trim(raw, ", \r\n") == ""
		}
		gap := strings.TrimRightFunc(before, isInName)
		name := before[len(gap):]
		value, rest, isClosed := cutValue(after)
		if !isClosed {
			return columns, false
		}
		isSeparated := gap != "" || columns.isEmpty()
		isWhole = isWhole && name != "" && isSeparated && strings.Trim(gap, ", \r\n") == ""
		if name != "" {
			columns.add(name, value)
		}
		raw = rest
	}
}

// isInName reports whether a character can be part of a column's name.
func isInName(c rune) bool {
	isDigit := '0' <= c && c <= '9'
	isLetter := ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z')
	return isDigit || isLetter || c == '_' || c == '.'
}

func cutPlain(text string) (value, rest string, isClosed bool) { return strings.Cut(text, `"`) }

var unescaper = strings.NewReplacer(`\"`, `"`, `\\`, `\`)

func cutEscaped(text string) (value, rest string, isClosed bool) {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return unescaper.Replace(text[:i]), text[i+1:], true
		}
	}
	return "", "", false
}

// endpointOf returns the host that a raw event names first, or "".
func endpointOf(raw string) string {
	after, isNamed := strings.CutPrefix(raw, splunkRawStart)
	if !isNamed {
		return ""
	}
	address, _, _ := cutPlain(after)
	return hostOf(address)
}

func hostOf(text string) string {
	if address, err := url.Parse(text); err == nil && address.Scheme == "https" {
		return address.Host
	}
	return ""
}
