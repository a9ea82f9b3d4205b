package record

import (
	"encoding/binary"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/internal/jsonscan"
)

// transcoder turns one JSON value into MessagePack. It takes only what jsontext has found valid.
type transcoder struct {
	jsonscan.Scanner
	source   []byte
	validUTF bool
	unquoted []byte
}

func (t *transcoder) reset(value jsontext.Value) {
	t.Reset(value)
	t.source, t.validUTF = value, utf8.Valid(value)
}

// value appends the next value.
func (t *transcoder) value(b []byte) []byte {
	switch t.Peek() {
	case '"':
		return msgp.AppendStringFromBytes(b, t.text())
	case '{':
		return t.collection(b, 2, msgp.AppendMapHeader)
	case '[':
		return t.collection(b, 1, msgp.AppendArrayHeader)
	}
	start, end := t.Word()
	word := string(t.source[start:end])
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
	for t.Enter(); t.More(); n++ {
		b = t.value(b)
	}
	return setHeader(b, start, n/valuesPerEntry, appendHeader)
}

// text reads the string that Peek has found. The result is valid until the next call.
func (t *transcoder) text() []byte {
	start, end, hasEscapes := t.Quoted()
	plain := t.source[start+1 : end-1]
	if !hasEscapes && (t.validUTF || utf8.Valid(plain)) {
		return plain
	}
	t.unquoted, _ = jsontext.AppendUnquote(t.unquoted[:0], t.source[start:end]) // The error reports that U+FFFD was put in.
	return t.unquoted
}

// setHeader replaces the one byte that was left at start for a header.
func setHeader(b []byte, start, n int, appendHeader func([]byte, uint32) []byte) []byte {
	const mostInOneByte = 15
	if n <= mostInOneByte {
		appendHeader(b[:start], uint32(n))
		return b
	}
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
	return AppendValue(nil, text), nil
}

// AppendValue appends as MessagePack a value that jsontext has found valid.
func AppendValue(b []byte, value jsontext.Value) []byte {
	var t transcoder
	t.reset(value)
	return t.value(b)
}
