package export

import (
	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/jsonscan"
)

// rowBuilder builds the JSON of a record, one column at a time. The zero value is ready for use.
type rowBuilder struct {
	members   []byte
	isTooLong bool
}

func (b *rowBuilder) reset() { *b = rowBuilder{members: b.members[:0]} }

func (b *rowBuilder) isEmpty() bool { return len(b.members) == 0 && !b.isTooLong }

// add adds a column whose value is text.
func (b *rowBuilder) add(name, value string) {
	b.addName(name)
	b.addText(value)
}

// addRow adds a column whose value is an object.
func (b *rowBuilder) addRow(name string, value *rowBuilder) {
	b.addName(name)
	b.members = append(b.members, value.finish()...)
	b.isTooLong = b.isTooLong || value.isTooLong || len(b.members) > MaxItem
}

func (b *rowBuilder) addName(name string) {
	if len(b.members) == 0 {
		b.members = append(b.members, '{')
	} else {
		b.members = append(b.members, ',')
	}
	b.addText(name)
	b.members = append(b.members, ':')
}

func (b *rowBuilder) addText(text string) {
	b.isTooLong = b.isTooLong || len(b.members)+quotedLength(text) > MaxItem
	if !b.isTooLong {
		b.members = jsonscan.AppendQuoted(b.members, text)
	}
}

// quotedLength returns about how long a text is in JSON, where a control character takes six bytes.
func quotedLength(text string) int {
	length := len(text)
	if length < bufferSize {
		return length
	}
	for i := range len(text) {
		if c := text[i]; c < ' ' && c != '\n' && c != '\r' && c != '\t' {
			length += len(`\u0000`) - 1
		}
	}
	return length
}

func (b *rowBuilder) finish() []byte {
	if len(b.members) == 0 {
		return []byte("{}")
	}
	b.members = append(b.members, '}')
	return b.members
}

// parse finishes the row. The object is good until the row is reset.
func (b *rowBuilder) parse(parser *detect.Parser) (detect.Object, error) {
	if b.isTooLong {
		return detect.Object{}, errTooLong
	}
	return parser.ParseValid(b.finish())
}
