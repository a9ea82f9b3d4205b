package enrich

import (
	"bytes"
	"slices"
	"time"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/cause"
	"github.com/uspadapters/usp-adapters/usp"
)

// row is an event whose record can be read and added to. Each step wraps it in a type of its own.
type row struct {
	*usp.Event
	// withheld are the columns that the user redacts.
	withheld []string
	// question is set for a watch's event.
	question *cause.Change

	// isNoted means that something has been added.
	isNoted bool
	// mayWait means that the event can be judged again, so what is unknown for now need raise no alert.
	mayWait bool
	// isOwed means that an outage has kept back an answer that its verdict needs.
	isOwed bool
	// hasShipped means that it is being judged again, so its record is masked.
	hasShipped bool
	// isGathered means that it has been counted in a release or a batch.
	isGathered bool
}

// owe notes that the row lacks an answer, if that is so.
func (r *row) owe(isOwed bool) { r.isOwed = r.isOwed || isOwed }

func (r *row) packed() activity.Packed { return r.Payload }

// text returns a column's, or that at a path of keys.
func (r *row) text(path ...string) string { return r.packed().Note(path...) }

func (r *row) has(path ...string) bool { return len(r.packed().Value(path...)) > 0 }

// shown is text for what is to ship: nothing may bring back a value that the user redacts.
func (r *row) shown(column string) string {
	if slices.Contains(r.withheld, column) {
		return ""
	}
	return r.text(column)
}

func (r *row) id() string     { return r.text(catalog.ID) }
func (r *row) author() string { return r.text(catalog.CreatedBy) }

// kind is what a watch has found of the row, or "" for a plain one.
func (r *row) kind() activity.ChangeKind { return activity.ChangeKindOf(r.packed()) }

// mayBeNew is true of a row that a watch has found added, and of a plain one.
func (r *row) mayBeNew() bool { return r.kind() == "" || r.kind() == activity.Added }

func (r *row) isBackdated() bool { return activity.IsBackdated(r.packed()) }

// hasChanged reports whether a watch has found a column to differ.
func (r *row) hasChanged(column string) bool { return r.has(activity.ChangeKey, "previous", column) }

// previous returns the value that a column had, if it has changed.
func (r *row) previous(column string) string { return r.text(activity.ChangeKey, "previous", column) }

// isInForce reports whether the row still exists, and is not switched off.
func (r *row) isInForce() bool { return r.kind() != activity.Removed && r.text("active") != "false" }

var emptyMap = msgp.AppendMapHeader(nil, 0)

// set adds a key, whose value has a JSON form. A struct that is all zero is left out.
func (r *row) set(key string, value any) {
	packed, _ := record.Pack(value)
	if bytes.Equal(packed, emptyMap) {
		return
	}
	r.Payload = record.With(r.Payload, key, packed)
	r.isNoted = true
}

// setIn sets a key within one that the adapter adds.
func (r *row) setIn(outer, key string, value any) {
	packed, _ := record.Pack(value)
	r.Payload = record.With(r.Payload, outer, record.With(r.packed().Value(outer), key, packed))
}

func (r *row) setInChange(key string, value any) { r.setIn(activity.ChangeKey, key, value) }

func (r *row) remove(keys ...string) { r.Payload = record.Without(r.Payload, keys...) }

// typed is a row, or a type that wraps one.
type typed interface{ base() *row }

func (r *row) base() *row { return r }

// textsOf returns one column of each row.
func textsOf[T typed](rows []T, column string) []string {
	texts := make([]string, len(rows))
	for i, r := range rows {
		texts[i] = r.base().text(column)
	}
	return texts
}

func latestTime[T typed](rows []T) (latest time.Time) {
	for _, r := range rows {
		latest = when.Later(r.base().Time, latest)
	}
	return latest
}
