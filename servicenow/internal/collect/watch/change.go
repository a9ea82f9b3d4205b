package watch

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/clock"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/payload"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/sysid"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/outlet"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/cause"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
	"github.com/uspadapters/usp-adapters/usp"
)

// The kinds of change.
const (
	added   = "added"
	changed = "changed"
	removed = "removed"
)

// change is the _change of an event.
type change struct {
	kind        string
	previous    []byte // a MessagePack map, or nil for an empty one
	isBackdated bool
	// hasReturned is for a row that is not new, and that the watch did not have just before.
	// It was removed or hidden, or had not been learnt.
	hasReturned bool
	made        time.Time // when a backdated row was really made, if its id tells
}

// withQuestion returns an event with what is needed to find its cause, if the feed's changes get causes. raw is nil for a removal.
// An explanation must be newer than the last comparison, and than the row's last change.
func (w *Watch) withQuestion(event usp.Event, c change, id string, old *memory, raw []byte) usp.Event {
	if w.Enricher == nil {
		return event
	}
	question := cause.Change{
		Table:       w.Spec.Table,
		ID:          id,
		Since:       cmp.Or(w.saved.Compared, w.saved.Horizon) - when.Seconds(w.Lateness),
		IsRemoval:   raw == nil,
		IsBackdated: c.isBackdated,
	}
	if old != nil {
		question.Since = max(question.Since, old.since)
	}
	if question.IsRemoval {
		question.Name = payload.NameOfRow(w.Spec.Table, id, old.texts())
	} else {
		question = w.Enricher.Causes.Describe(question, record.Texts(raw))
	}
	event.Payload = enrich.WithQuestion(event.Payload, question)
	return event
}

// event returns the feed's columns of a row, with _change.
func (w *Watch) event(row []byte, c change, at time.Time) usp.Event {
	if c.previous == nil {
		c.previous = msgp.AppendMapHeader(nil, 0)
	}
	description := record.Build(nil)
	description.AddText("kind", []byte(c.kind))
	description.Add([]byte("previous"), c.previous)
	description.Add([]byte("backdated"), msgp.AppendBool(nil, c.isBackdated))
	if c.hasReturned {
		description.Add([]byte("returned"), msgp.AppendBool(nil, true))
	}
	if !c.made.IsZero() {
		description.AddText("made", []byte(when.Format(c.made.Unix())))
	}

	shipped := record.Build(nil)
	for name, value := range record.Columns(row) {
		if w.isWanted(string(name)) || string(name) == transform.ScriptKey || string(name) == transform.SecretsKey {
			shipped.Add(name, value)
		}
	}
	shipped.Add([]byte(transform.ChangeKey), description.Finish())
	return usp.Event{Type: w.Outlet.Feed, Time: at, Payload: shipped.Finish()}
}

// keyedRows returns the rows of a piece that can be remembered, and their keys.
func keyedRows(p reader.Piece) (rows []record.Row, keys []string) {
	const longestID = 512
	taken := map[string]bool{}
	for _, row := range slices.Concat(p.Rows, p.Moved) {
		key := keyOf(string(p.ID(row)))
		if key >= bucketStarts[0] && len(key) <= longestID && !taken[key] {
			taken[key] = true
			rows, keys = append(rows, row), append(keys, key)
		}
	}
	return rows, keys
}

// apply holds a piece of whole records against what is remembered, ships the changes,
// and releases the page.
func (w *Watch) apply(ctx context.Context, p reader.Piece) error {
	if p.Oversized && len(p.Rows) > 0 {
		w.tooLarge[keyOf(string(p.ID(p.Rows[0])))] = true
		return w.Outlet.Ship(ctx, outlet.Shipment{Piece: p, Rows: p.Rows, Time: w.Source.Clock().Now()})
	}
	defer p.Release()
	rows, keys := keyedRows(p)
	memories, err := w.recall(keys)
	if err != nil {
		return err
	}
	var c commit
	var failures []transform.Failure
	shown := shownRows{w, map[buckets]bool{}}
	for i, old := range memories {
		raw, key := p.Record(rows[i]), keys[i]
		own, r := timesOf(raw), w.read(raw, old)
		now := &memory{stamp: own.stamp, cells: r.cells}
		if active := now.cell("active"); active != nil && string(record.Text(active.value)) == "false" {
			w.saved.SeesInactive = true
		}
		if w.saved.Scope != state.AllRows && !w.isInScope(record.Texts(raw)) {
			now.status, now.since = outOfScope, w.Source.Clock().Now().Unix()
		}

		var found change
		switch {
		case old != nil:
			found = w.changeOfKnown(own, old, r)
		case now.status == outOfScope || !w.knows(key):
			found = w.changeByTimes(own)
		default:
			if found, err = w.changeOfNew(ctx, key, own, shown); err != nil {
				return err
			}
		}
		if found.kind != "" {
			if r.maskingErr != nil {
				failures = append(failures, transform.Failure{Event: len(c.events), IsOfMasking: true, Err: r.maskingErr})
			}
			event := w.event(r.shipped, found, w.timeOf(found, own))
			c.events = append(c.events, w.withQuestion(event, found, key, old, raw))
			now.since, w.hasHonestChange = w.Source.Clock().Now().Unix(), w.hasHonestChange || !found.isBackdated
		} else if old != nil && now.status == old.status {
			now.since = old.since
		}
		if old == nil || !bytes.Equal(old.encode(key), now.encode(key)) {
			c.remember(key, old, now)
		}
	}
	if err := w.Outlet.ReportFailures(ctx, c.events, failures); err != nil {
		return err
	}
	return w.commit(ctx, &c)
}

func (w *Watch) changeOfKnown(own times, old *memory, r reading) (c change) {
	if old.status == gone {
		c = change{kind: changed, hasReturned: true}
	}
	switch {
	case r.differing != nil:
		c.kind, c.previous, c.isBackdated = changed, w.asShipped(old, r.differing), !w.accountsForChange(own, old)
	case r.hasNewColumn && own.stamp != old.stamp && w.isFresh(own.updated): // That may be the column that was edited.
		c.kind = changed
	}
	return c
}

// changeByTimes is for a row of which the watch could not have known. It is none unless the row's times are recent.
func (w *Watch) changeByTimes(own times) change {
	isRecent := func(at int64) bool { return at >= w.saved.Horizon && w.isFresh(at) }
	switch {
	case isRecent(own.created):
		return change{kind: added}
	case isRecent(own.updated):
		return change{kind: changed, hasReturned: true}
	}
	return change{}
}

// changeOfNew is for a row that the watch would remember if it had been there, and readable.
func (w *Watch) changeOfNew(ctx context.Context, key string, own times, shown shownRows) (change, error) {
	// Of random ids, only one in many thousands says a time since the last comparison.
	isNewID := sysid.Time(key).Unix() >= w.saved.Compared-when.Seconds(w.Lateness) && own.created != 0 && sysid.IsYounger(key, time.Unix(own.created, 0), w.Source.Clock().Now())
	switch {
	case w.accountsForAdding(own):
		return change{kind: added}, nil
	case catalog.TableNamed(w.Spec.Table).HidesInactiveRows && !w.saved.SeesInactive && w.isFresh(own.updated) && !strings.HasSuffix(own.stamp, " 0") && !isNewID:
		return change{kind: changed, hasReturned: true}, nil // It has been switched on.
	}
	wasHidden, err := shown.mayInclude(ctx, key)
	found := change{kind: added, isBackdated: !wasHidden}
	if isNewID {
		found.isBackdated, found.made = true, sysid.Time(key)
	}
	return found, err
}

// isFresh reports whether a time lies between the last look back and now, give or take clocks.
func (w *Watch) isFresh(at int64) bool {
	_, latest := w.Source.Clock().Bounds()
	tolerance := when.Seconds(clock.Tolerance)
	return w.lateFrom()-tolerance <= at && at <= latest+2*tolerance
}

// accountsForAdding reports whether a row's times explain that it is new to the watch.
func (w *Watch) accountsForAdding(own times) bool {
	filter := w.Spec.Filter
	isWalked := func(column string) bool { return strings.Contains(column, ".") }
	switch {
	case filter.IsScripted() || len(filter.Relative())+len(filter.Opaque()) > 0 || slices.ContainsFunc(filter.Columns(), isWalked):
		return true // A row can come to match such a filter without being touched.
	case (filter.String() != "" || w.saved.Scope != state.AllRows) && own.updated != 0: // An update may have made it match.
		return w.isFresh(own.updated)
	}
	return (own.created == 0 || w.isFresh(own.created)) && (own.updated == 0 || w.isFresh(own.updated))
}

// accountsForChange reports whether a row's times explain that it has changed.
// One that has no time of update claims nothing, unless that was wiped.
func (w *Watch) accountsForChange(own times, old *memory) bool {
	if own.updated == 0 {
		return !own.isBlanked || !stampHasTime(old.stamp)
	}
	return own.stamp != old.stamp && (old.status != present || w.isFresh(own.updated))
}

// timeOf returns the time of an event: the row's own if that can be believed.
func (w *Watch) timeOf(c change, own times) time.Time {
	if at := cmp.Or(own.updated, own.created); !c.isBackdated && w.isFresh(at) {
		return time.Unix(at, 0)
	}
	return w.Source.Clock().Now()
}
