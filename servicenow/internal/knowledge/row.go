package knowledge

import (
	"bytes"
	"slices"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/servicenow/internal/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
	"github.com/uspadapters/usp-adapters/usp"
)

// The keys that this package adds to a record.
const (
	accessKey    = "_access"
	collectorKey = "_collector"
	linkKey      = "_link"
	requestKey   = "_request"
	usualKey     = "_usual"
	versionKey   = "_version"
	probeKey     = "_probe"
)

// Keys are all of them.
var Keys = []string{accessKey, collectorKey, linkKey, requestKey, usualKey, versionKey, probeKey}

// row is an event whose record can be read and added to.
type row struct {
	*usp.Event
	isNoted  bool     // something has been added
	withheld []string // the columns that the user redacts
}

// value returns the MessagePack at a path of keys, or nil.
func (r *row) value(path ...string) []byte {
	value := r.Payload
	for _, key := range path {
		if msgp.NextType(value) != msgp.MapType {
			return nil
		}
		value = msgp.Locate(key, value)
	}
	return value
}

func (r *row) has(path ...string) bool { return len(r.value(path...)) > 0 }

func (r *row) text(path ...string) string {
	if value := r.value(path...); len(value) > 0 {
		return string(record.Text(value))
	}
	return ""
}

// shown is text for what is to ship: nothing may bring back a value that the user redacts.
func (r *row) shown(column string) string {
	if slices.Contains(r.withheld, column) {
		return ""
	}
	return r.text(column)
}

func (r *row) isTrue(path ...string) bool {
	is, _, _ := msgp.ReadBoolBytes(r.value(path...))
	return is
}

func (r *row) kind() string { return r.text(transform.ChangeKey, "kind") }

// set takes a value that has a JSON form. One that is all zero is left out.
func (r *row) set(key string, value any) {
	if packed, _ := record.Pack(value); !bytes.Equal(packed, msgp.AppendMapHeader(nil, 0)) {
		r.Payload, r.isNoted = with(r.Payload, key, packed), true
	}
}

// setInChange sets a key of the record's _change.
func (r *row) setInChange(key string, value any) {
	packed, _ := record.Pack(value)
	r.Payload = with(r.Payload, transform.ChangeKey, with(r.value(transform.ChangeKey), key, packed))
}

// with returns a copy of a map, which may be nil, in which a key has a value.
func with(columns []byte, key string, value []byte) []byte {
	built := record.Build(make([]byte, 0, len(columns)+len(key)+len(value)+8))
	if len(columns) > 0 {
		for name, old := range record.Columns(columns) {
			if string(name) != key {
				built.Add(name, old)
			}
		}
	}
	built.Add([]byte(key), value)
	return built.Finish()
}
