package servicenow

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"time"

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

// recorder turns JSON rows into a page's records, and picks out each one's id
// and time on the way.
type recorder struct {
	view *view
	page *page
	json transcoder

	count, identity []byte
	lastStamp       []byte // rows come in order, so most repeat the one before
	lastTime        int64
}

// add appends an object to the page. It leaves out an empty one, which is all
// that field ACLs may leave of a row.
func (c *recorder) add(object jsontext.Value) {
	p, v := c.page, c.view
	r := row{start: len(p.data), idStart: len(p.ids)}
	b, columns := append(p.data, 0), 0
	c.count = c.count[:0]
	c.json.reset(object)
	for c.json.enter(); c.json.more(); columns++ {
		pair, text := len(b), c.json.text()
		b = msgp.AppendStringFromBytes(b, text)
		name, value := b[len(b)-len(text):], len(b)
		b = c.json.value(b)
		switch {
		case len(name) == 0:
		case string(name) == v.idField:
			p.ids = append(p.ids[:r.idStart], rawText(b[value:])...)
		case string(name) == v.timeField:
			stamp := rawText(b[value:])
			r.At, r.hasTime = c.parseTime(stamp)
			r.emptyTime = len(stamp) == 0
		case string(name) == v.countField:
			if c.count = append(c.count[:0], rawText(b[value:])...); v.dropCount {
				b, columns = b[:pair], columns-1
			}
		}
	}
	if columns == 0 {
		return
	}
	b = setHeader(b, r.start, columns, msgp.AppendMapHeader)
	p.data = addConstants(b, r.start, v.constants)
	r.end, r.idEnd = len(p.data), len(p.ids)
	r.Digest = c.digest(r)
	p.rows = append(p.rows, r)
}

// digest tells a row's version from the others of its second. Saved state holds
// digests, so the recipe is part of its format.
func (c *recorder) digest(r row) uint64 {
	identity := c.page.record(r)
	if r.hasID() {
		c.identity = append(append(append(c.identity[:0], c.page.id(r)...), 0), c.count...)
		identity = c.identity
	}
	sum := sha256.Sum256(identity)
	return binary.BigEndian.Uint64(sum[:])
}

func (c *recorder) parseTime(text []byte) (int64, bool) {
	if len(text) == 0 || !bytes.Equal(text, c.lastStamp) {
		at, err := time.Parse(time.DateTime, string(text))
		if err != nil {
			return 0, false
		}
		c.lastStamp, c.lastTime = append(c.lastStamp[:0], text...), at.Unix()
	}
	return c.lastTime, true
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
