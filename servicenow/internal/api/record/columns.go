package record

import (
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/tinylib/msgp/msgp"
)

// Columns yields the name and the MessagePack value of each column of a record
// that this package made. Both point into the record.
func Columns(record []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		if msgp.NextType(record) != msgp.MapType {
			return
		}
		n, rest, _ := msgp.ReadMapHeaderBytes(record)
		for range n {
			var name, value []byte
			if end := shortTextEnd(rest); end > 0 {
				name, value = rest[1:end], rest[end:]
			} else {
				name, value = cutText(rest)
			}
			if end := shortTextEnd(value); end > 0 {
				rest = value[end:]
			} else if _, rest = cutText(value); len(rest) == len(value) {
				rest, _ = msgp.Skip(value)
			}
			if !yield(name, value[:len(value)-len(rest)]) {
				return
			}
		}
	}
}

// Find returns the value of a column, or nil. What is no map has none.
func Find(record []byte, column string) []byte {
	for name, value := range Columns(record) {
		if string(name) == column {
			return value
		}
	}
	return nil
}

// shortTextEnd is 0 unless b begins with a string of under 32 bytes. Unlike cutText, it is small enough to be inlined.
func shortTextEnd(b []byte) int {
	if len(b) > 0 && b[0]&0xe0 == fixstr {
		return 1 + int(b[0]&0x1f)
	}
	return 0
}

// The first bytes of MessagePack's two short kinds of string.
const fixstr, str8 = 0xa0, 0xd9

// cutText returns the string with which b begins and what follows it, or all of b
// if it begins with something else. Nearly every value is a short string.
func cutText(b []byte) (text, rest []byte) {
	switch {
	case len(b) > 0 && b[0]&0xe0 == fixstr:
		end := 1 + int(b[0]&0x1f)
		return b[1:end], b[end:]
	case len(b) > 1 && b[0] == str8:
		end := 2 + int(b[1])
		return b[2:end], b[end:]
	}
	if msgp.NextType(b) != msgp.StrType { // The library's error would cost an allocation.
		return nil, b
	}
	text, rest, err := msgp.ReadStringZC(b)
	if err != nil {
		return nil, b
	}
	return text, rest
}

// Text returns the raw text of a column's MessagePack value, which is inside a
// map if display values were asked for.
func Text(value []byte) []byte {
	if text, rest := cutText(value); len(rest) < len(value) {
		return text
	}
	switch msgp.NextType(value) {
	case msgp.MapType:
		return Text(msgp.Locate("value", value))
	case msgp.IntType, msgp.UintType:
		n, _, _ := msgp.ReadIntfBytes(value)
		return fmt.Append(nil, n)
	default:
		return nil
	}
}

// PlainText returns a value's text, unless it is something other than a string.
func PlainText(value []byte) (text []byte, isText bool) {
	text, rest := cutText(value)
	return text, len(rest) < len(value)
}

// Texts returns the raw text of each column of a record.
func Texts(record []byte) map[string]string {
	texts := map[string]string{}
	for name, value := range Columns(record) {
		texts[string(name)] = string(Text(value))
	}
	return texts
}

// Builder appends a record to a buffer, one column at a time.
type Builder struct {
	buffer  []byte
	start   int
	columns int
}

// Build starts a record at the end of buffer.
func Build(buffer []byte) Builder { return Builder{buffer: append(buffer, 0), start: len(buffer)} }

// Add appends a column whose value is MessagePack.
func (b *Builder) Add(name, value []byte) {
	b.buffer = append(msgp.AppendStringFromBytes(b.buffer, name), value...)
	b.columns++
}

// AddText appends a column whose value is text.
func (b *Builder) AddText(name string, text []byte) {
	b.buffer = msgp.AppendStringFromBytes(msgp.AppendString(b.buffer, name), text)
	b.columns++
}

// Finish returns the buffer with the whole record at its end.
func (b *Builder) Finish() []byte {
	return setHeader(b.buffer, b.start, b.columns, msgp.AppendMapHeader)
}

// Time returns that in a column's text, or the zero time if it holds none.
func Time(text string) time.Time {
	// The library has a quick way for RFC 3339, and for no other layout.
	if date, clock, _ := strings.Cut(text, " "); len(date) == len(time.DateOnly) && len(clock) == len(time.TimeOnly) {
		if at, err := time.Parse(time.RFC3339, date+"T"+clock+"Z"); err == nil {
			return at
		}
	}
	at, _ := time.Parse(time.DateTime, text)
	return at
}
