package record

import (
	"fmt"
	"iter"

	"github.com/tinylib/msgp/msgp"
)

// Columns yields the name and the MessagePack value of each column of a record
// that this package made. Both point into the record.
func Columns(record []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		n, rest, _ := msgp.ReadMapHeaderBytes(record)
		for range n {
			name, value, _ := msgp.ReadStringZC(rest)
			var err error
			if _, rest, err = msgp.ReadStringZC(value); err != nil { // Nearly every value is text, and this is quicker than Skip.
				rest, _ = msgp.Skip(value)
			}
			if !yield(name, value[:len(value)-len(rest)]) {
				return
			}
		}
	}
}

// Text returns the raw text of a column's MessagePack value, which is inside a
// map if display values were asked for.
func Text(value []byte) []byte {
	switch msgp.NextType(value) {
	case msgp.StrType:
		text, _, _ := msgp.ReadStringZC(value)
		return text
	case msgp.MapType:
		return Text(msgp.Locate("value", value))
	case msgp.IntType, msgp.UintType:
		n, _, _ := msgp.ReadIntfBytes(value)
		return fmt.Append(nil, n)
	default:
		return nil
	}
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
