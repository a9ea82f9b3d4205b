// Package record takes the JSON objects of a page, and gives them as
// MessagePack records, each with its id, its time and the digest of its version.
package record

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/internal/state"
)

// Layout names the columns that tell a row's version. Any of them may be empty.
type Layout struct {
	IDField, TimeField string
	CountField         string // tells apart two changes of a record within a second
	DropCount          bool   // the user did not ask for that column, so it does not ship
}

// Row is where one record lies in its Set.
type Row struct {
	state.Version
	HasTime   bool
	EmptyTime bool // it has the column, with no value
	// Moved means that the row was updated while its page was served, so its
	// time does not tell its place in the page.
	Moved bool

	start, end     int // in the records
	idStart, idEnd int // in the ids
}

// HasID reports whether the row came with an id.
func (r Row) HasID() bool { return r.idEnd > r.idStart }

// HasKey reports whether the row came with both an id and a time.
func (r Row) HasKey() bool { return r.HasTime && r.HasID() }

// Set is the rows of one page, in buffers that can be used again.
type Set struct {
	Rows []Row

	records, ids []byte
	json         transcoder
	count        []byte
	identity     []byte
	lastStamp    []byte // rows come in order, so most repeat the one before
	lastTime     int64
}

// Record returns a row's MessagePack, which is valid until Reset.
func (s *Set) Record(r Row) []byte { return s.records[r.start:r.end:r.end] }

// ID returns a row's id, which is valid until Reset.
func (s *Set) ID(r Row) []byte { return s.ids[r.idStart:r.idEnd] }

// Size is the bytes that the records take.
func (s *Set) Size() int { return len(s.records) }

// Capacity is the bytes that the set holds on to after a Reset.
func (s *Set) Capacity() int { return cap(s.records) }

// Reset empties the set and keeps its buffers.
func (s *Set) Reset() { *s = Set{Rows: s.Rows[:0], records: s.records[:0], ids: s.ids[:0]} }

// Add appends an object that jsontext has found valid. It leaves out an empty
// one, which is all that field ACLs may leave of a row.
func (s *Set) Add(object jsontext.Value, layout *Layout) {
	r := Row{start: len(s.records), idStart: len(s.ids)}
	b := append(s.records, 0) // Room for the map's header.
	columns := 0
	s.count = s.count[:0]
	s.json.reset(object)
	for s.json.Enter(); s.json.More(); columns++ {
		pairStart := len(b)
		text := s.json.text()
		b = msgp.AppendStringFromBytes(b, text)
		valueStart := len(b)
		name := b[valueStart-len(text):]
		b = s.json.value(b)
		switch {
		case len(name) == 0:
		case string(name) == layout.IDField:
			s.ids = append(s.ids[:r.idStart], Text(b[valueStart:])...)
		case string(name) == layout.TimeField:
			stamp := Text(b[valueStart:])
			r.At, r.HasTime = s.parseTime(stamp)
			r.EmptyTime = len(stamp) == 0
		case string(name) == layout.CountField:
			s.count = append(s.count[:0], Text(b[valueStart:])...)
			if layout.DropCount {
				b = b[:pairStart]
				columns--
			}
		}
	}
	if columns == 0 {
		return
	}
	s.records = setHeader(b, r.start, columns, msgp.AppendMapHeader)
	r.end, r.idEnd = len(s.records), len(s.ids)
	r.Digest = s.digest(r)
	s.Rows = append(s.Rows, r)
}

// digest tells a row's version from the others of its second. Saved state holds
// digests, so the recipe is part of its format.
func (s *Set) digest(r Row) uint64 {
	identity := s.Record(r)
	if r.HasID() {
		s.identity = append(s.identity[:0], s.ID(r)...)
		s.identity = append(s.identity, 0)
		s.identity = append(s.identity, s.count...)
		identity = s.identity
	}
	sum := sha256.Sum256(identity)
	return binary.BigEndian.Uint64(sum[:])
}

func (s *Set) parseTime(text []byte) (int64, bool) {
	if len(text) == 0 || !bytes.Equal(text, s.lastStamp) {
		at, err := time.Parse(time.DateTime, string(text))
		if err != nil {
			return 0, false
		}
		s.lastStamp = append(s.lastStamp[:0], text...)
		s.lastTime = at.Unix()
	}
	return s.lastTime, true
}
