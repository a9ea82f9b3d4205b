package enrich

import (
	"bytes"
	"slices"
	"time"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/cause"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
	"github.com/uspadapters/usp-adapters/usp"
)

// The keys that this package adds to a record.
const (
	accessKey    = "_access"
	aclKey       = "_acl"
	collectorKey = "_collector"
	linkKey      = "_link"
	requestKey   = "_request"
	usualKey     = "_usual"
	versionKey   = "_version"
	probeKey     = "_probe"
	verdictKey   = "_verdict"
)

// Keys are those that a feed's record can have.
var Keys = []string{accessKey, aclKey, collectorKey, linkKey, requestKey, usualKey, versionKey, probeKey, transform.AccountKey, transform.SecretsKey}

// row is an event whose record can be read and added to.
type row struct {
	*usp.Event
	isNoted  bool          // something has been added
	withheld []string      // the columns that the user redacts
	question *cause.Change // of a watch's event

	// mayWait means that the event can be judged again, so that what is unknown for now need raise no alert.
	mayWait bool
	// isOwed means that an outage has kept back an answer that its verdict needs.
	isOwed     bool
	hasShipped bool // it is being judged again, so its record is masked
	isGathered bool // it has been counted in a release or a batch
}

// textsOf returns one column of each row.
func textsOf(rows []*row, column string) []string {
	texts := make([]string, len(rows))
	for i, r := range rows {
		texts[i] = r.text(column)
	}
	return texts
}

func latestTime(rows []*row) (latest time.Time) {
	for _, r := range rows {
		if r.Time.After(latest) {
			latest = r.Time
		}
	}
	return latest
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

func (r *row) isInForce() bool { return r.kind() != "removed" && r.text("active") != "false" }

// set takes a value that has a JSON form. One that is all zero is left out.
func (r *row) set(key string, value any) {
	if packed, _ := record.Pack(value); !bytes.Equal(packed, msgp.AppendMapHeader(nil, 0)) {
		r.Payload, r.isNoted = record.With(r.Payload, key, packed), true
	}
}

// setInChange sets a key of the record's _change.
func (r *row) setInChange(key string, value any) { r.setIn(transform.ChangeKey, key, value) }

// setIn sets a key of one of the maps that the adapter adds.
func (r *row) setIn(outer, key string, value any) {
	packed, _ := record.Pack(value)
	r.Payload = record.With(r.Payload, outer, record.With(r.value(outer), key, packed))
}

func (r *row) remove(keys ...string) { r.Payload = record.Without(r.Payload, keys...) }
