package record

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tinylib/msgp/msgp"
)

// transcoder turns one JSON value into MessagePack. It takes only what jsontext
// has found valid, so it checks nothing. Asking jsontext for a whole row and
// walking that is much cheaper than asking it for each name and value.
type transcoder struct {
	rest     []byte
	validUTF bool
	escape   int // how far from the end the next backslash is, or 0 if none is left
	unquoted []byte
}

func (t *transcoder) reset(value jsontext.Value) {
	t.rest, t.validUTF = value, utf8.Valid(value)
	t.findEscape()
}

func (t *transcoder) findEscape() {
	t.escape = 0
	if i := bytes.IndexByte(t.rest, '\\'); i >= 0 {
		t.escape = len(t.rest) - i
	}
}

// peek returns the first byte of the next token.
func (t *transcoder) peek() byte {
	for t.rest[0] <= ' ' || t.rest[0] == ',' || t.rest[0] == ':' {
		t.rest = t.rest[1:]
	}
	return t.rest[0]
}

// enter steps into an object or an array.
func (t *transcoder) enter() { t.rest = t.rest[1:] }

// more reports whether the object or array goes on, and steps out of it if not.
func (t *transcoder) more() bool {
	if c := t.peek(); c != '}' && c != ']' {
		return true
	}
	t.rest = t.rest[1:]
	return false
}

// value appends the next value.
func (t *transcoder) value(b []byte) []byte {
	switch t.peek() {
	case '"':
		return msgp.AppendStringFromBytes(b, t.text())
	case '{':
		return t.collection(b, 2, msgp.AppendMapHeader)
	case '[':
		return t.collection(b, 1, msgp.AppendArrayHeader)
	}
	end := bytes.IndexAny(t.rest, ",]} \t\r\n")
	if end < 0 {
		end = len(t.rest)
	}
	word := string(t.rest[:end])
	t.rest = t.rest[end:]
	switch word {
	case "null":
		return msgp.AppendNil(b)
	case "true", "false":
		return msgp.AppendBool(b, word == "true")
	}
	return appendNumber(b, word)
}

func (t *transcoder) collection(b []byte, valuesPerEntry int, appendHeader func([]byte, uint32) []byte) []byte {
	start, n := len(b), 0
	b = append(b, 0)
	for t.enter(); t.more(); n++ {
		b = t.value(b)
	}
	return setHeader(b, start, n/valuesPerEntry, appendHeader)
}

// text reads the string that peek has found. The result is valid until the next call.
func (t *transcoder) text() []byte {
	quoted := t.rest
	end := 1 + bytes.IndexByte(quoted[1:], '"')
	if t.escape < len(quoted)-end && (t.validUTF || utf8.Valid(quoted[1:end])) {
		t.rest = quoted[end+1:]
		return quoted[1:end]
	}
	for isEscaped(quoted[:end]) {
		end += 1 + bytes.IndexByte(quoted[end+1:], '"')
	}
	t.rest = quoted[end+1:]
	if t.escape > len(t.rest) {
		t.findEscape()
	}
	t.unquoted, _ = jsontext.AppendUnquote(t.unquoted[:0], quoted[:end+1]) // The error reports that U+FFFD was put in.
	return t.unquoted
}

// isEscaped reports whether a backslash applies to the byte that follows text.
func isEscaped(text []byte) bool {
	return (len(text)-len(bytes.TrimRight(text, `\`)))%2 == 1
}

// setHeader replaces the one byte that was left at start for a header.
func setHeader(b []byte, start, n int, appendHeader func([]byte, uint32) []byte) []byte {
	end := len(b)
	b = appendHeader(b, uint32(n))
	var header [5]byte
	size := copy(header[:], b[end:])
	return slices.Replace(b[:end], start, start+1, header[:size]...)
}

// appendNumber gives a number the type and width that the vendor's adapter
// does. What that adapter cannot convert, and drops, becomes a float.
func appendNumber(b []byte, text string) []byte {
	const uint64Tag, int64Tag = 0xcf, 0xd3
	if n, err := strconv.ParseUint(text, 10, 64); err == nil {
		return binary.BigEndian.AppendUint64(append(b, uint64Tag), n)
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return binary.BigEndian.AppendUint64(append(b, int64Tag), uint64(n))
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil {
		return msgp.AppendFloat64(b, f)
	}
	return msgp.AppendString(b, text) // No float can hold it.
}

// Pack encodes a value as if it had come from the instance as JSON.
func Pack(value any) ([]byte, error) {
	text, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	var t transcoder
	t.reset(text)
	return t.value(nil), nil
}
