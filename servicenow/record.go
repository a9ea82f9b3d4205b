package servicenow

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tinylib/msgp/msgp"
)

// view is which columns a request asks for, and how its rows are read.
type view struct {
	fields        string // all of them, if empty
	displayValues bool

	timeField, idField string
	countField         string // tells apart two changes of a record within a second
	dropCount          bool   // the user did not ask for that column
	constants          []constant
}

// transcoder turns JSON rows straight into MessagePack, and picks out each
// one's id and time on the way.
type transcoder struct {
	decoder *jsontext.Decoder
	view    *view
	page    *page

	unquoted, count []byte
	lastStamp       []byte // rows come in order, so most repeat the one before
	lastTime        int64
}

// row appends the object at the decoder to the page. It leaves out an empty
// one, which is all that field ACLs may leave of a row.
func (t *transcoder) row() error {
	p, v := t.page, t.view
	if _, err := t.decoder.ReadToken(); err != nil {
		return err
	}
	r := row{start: len(p.data), idStart: len(p.ids)}
	b, columns := append(p.data, 0), 0
	t.count = t.count[:0]
	for t.decoder.PeekKind() != '}' {
		pair := len(b)
		quoted, err := t.decoder.ReadValue()
		if err != nil {
			return err
		}
		text := t.unquote(quoted)
		b = msgp.AppendStringFromBytes(b, text)
		name, value := b[len(b)-len(text):], len(b)
		if b, err = t.value(b); err != nil {
			return err
		}
		columns++
		switch {
		case len(name) == 0:
		case string(name) == v.idField:
			p.ids = append(p.ids[:r.idStart], rawText(b[value:])...)
		case string(name) == v.timeField:
			stamp := rawText(b[value:])
			r.At, r.hasTime = t.parseTime(stamp)
			r.emptyTime = len(stamp) == 0
		case string(name) == v.countField:
			if t.count = append(t.count[:0], rawText(b[value:])...); v.dropCount {
				b, columns = b[:pair], columns-1
			}
		}
	}
	if _, err := t.decoder.ReadToken(); err != nil || columns == 0 {
		return err
	}
	b = setHeader(b, r.start, columns, msgp.AppendMapHeader)
	p.data = addConstants(b, r.start, v.constants)
	r.end, r.idEnd = len(p.data), len(p.ids)

	// Saved state holds these digests, so the recipe is part of its format.
	identity := append(append(append(t.unquoted[:0], p.id(r)...), 0), t.count...)
	if t.unquoted = identity; !r.hasID() {
		identity = p.record(r)
	}
	sum := sha256.Sum256(identity)
	r.Digest = binary.BigEndian.Uint64(sum[:])
	p.rows = append(p.rows, r)
	return nil
}

// value appends the JSON value at the decoder.
func (t *transcoder) value(b []byte) ([]byte, error) {
	kind := t.decoder.PeekKind()
	if kind == '{' || kind == '[' {
		return t.collection(b, kind)
	}
	text, err := t.decoder.ReadValue()
	switch {
	case err != nil:
		return b, err
	case kind == '"':
		return msgp.AppendStringFromBytes(b, t.unquote(text)), nil
	case kind == '0':
		return appendNumber(b, string(text)), nil
	case kind == 'n':
		return msgp.AppendNil(b), nil
	}
	return msgp.AppendBool(b, kind == 't'), nil
}

func (t *transcoder) collection(b []byte, kind jsontext.Kind) ([]byte, error) {
	start, n := len(b), 0
	b = append(b, 0)
	_, err := t.decoder.ReadToken()
	for ; err == nil && t.decoder.PeekKind() != '}' && t.decoder.PeekKind() != ']'; n++ {
		b, err = t.value(b)
	}
	if err == nil {
		_, err = t.decoder.ReadToken()
	}
	if kind == '{' {
		return setHeader(b, start, n/2, msgp.AppendMapHeader), err
	}
	return setHeader(b, start, n, msgp.AppendArrayHeader), err
}

// unquote returns a JSON string's text, which is valid until the next read.
func (t *transcoder) unquote(quoted []byte) []byte {
	if text := quoted[1 : len(quoted)-1]; bytes.IndexByte(text, '\\') < 0 && utf8.Valid(text) {
		return text
	}
	t.unquoted, _ = jsontext.AppendUnquote(t.unquoted[:0], quoted) // The error reports that U+FFFD was put in.
	return t.unquoted
}

func (t *transcoder) parseTime(text []byte) (int64, bool) {
	if len(text) == 0 || !bytes.Equal(text, t.lastStamp) {
		at, err := time.Parse(time.DateTime, string(text))
		if err != nil {
			return 0, false
		}
		t.lastStamp, t.lastTime = append(t.lastStamp[:0], text...), at.Unix()
	}
	return t.lastTime, true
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

// rawText returns the text of a column's MessagePack value, which is inside a
// map if display values were asked for.
func rawText(value []byte) []byte {
	switch msgp.NextType(value) {
	case msgp.StrType:
		text, _, _ := msgp.ReadStringZC(value)
		return text
	case msgp.MapType:
		return rawText(msgp.Locate("value", value))
	case msgp.IntType, msgp.UintType:
		n, _, _ := msgp.ReadIntfBytes(value)
		return fmt.Append(nil, n)
	default:
		return nil
	}
}

// pack encodes a value as if it had come from the instance as JSON.
func pack(value any) ([]byte, error) {
	text, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	t := transcoder{decoder: jsontext.NewDecoder(bytes.NewReader(text))}
	return t.value(nil)
}
