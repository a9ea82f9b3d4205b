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
	"github.com/uspadapters/usp-adapters/servicenow/internal/clock"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/servicenow/internal/outlet"
	"github.com/uspadapters/usp-adapters/servicenow/internal/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/record"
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

	payload := record.Build(nil)
	for name, value := range record.Columns(row) {
		if w.isWanted(name) {
			payload.Add(name, value)
		}
	}
	payload.Add([]byte(transform.ChangeKey), description.Finish())
	return usp.Event{Type: w.Outlet.Feed, Time: at, Payload: payload.Finish()}
}

// commit is events, and the rows to remember anew once those have acks.
type commit struct {
	events  []usp.Event
	notices []delivery.Notice // in place of events
	rows    []state.WatchedRow
	gained  [bucketCount]int
}

func (c *commit) remember(key string, old, now *memory) {
	row := state.WatchedRow{ID: key}
	if now != nil {
		row.Value = now.encode()
		c.gained[bucketOf(key)]++
	}
	if old != nil {
		c.gained[bucketOf(key)]--
	}
	c.rows = append(c.rows, row)
}

// commit sends the events and waits for their acks. The remembered rows change only then.
func (w *Watch) commit(ctx context.Context, c *commit) (err error) {
	if len(c.rows) == 0 {
		return nil
	}
	update := w.update(c.rows)
	batch := delivery.Batch{Events: c.events, Release: func() { w.Store.RecordWatch(update) }}
	switch {
	case len(c.events) > 0:
		err = w.Outlet.Send(ctx, batch)
	case len(c.notices) > 0:
		err = w.Outlet.Report(ctx, batch, c.notices...)
	default:
		batch.Release()
	}
	if err != nil {
		return err
	}
	w.changes += len(c.events)
	for bucket, n := range c.gained {
		w.remembered[bucket] += n
	}
	return w.settle(ctx)
}

// recall returns what is remembered under each key, or nil.
func (w *Watch) recall(keys []string) ([]*memory, error) {
	values, err := w.Store.WatchedRows(w.Key, keys)
	memories := make([]*memory, len(values))
	for i, value := range values {
		memories[i] = decodeMemory(value)
	}
	return memories, err
}

// keyedRows returns the rows of a piece that can be remembered, and their keys.
func keyedRows(p reader.Piece) (rows []record.Row, keys []string) {
	const longestID = 512
	taken := map[string]bool{}
	for _, row := range slices.Concat(p.Rows, p.Moved) {
		key := keyOf(string(p.ID(row)))
		if key != "" && len(key) <= longestID && !taken[key] {
			taken[key] = true
			rows, keys = append(rows, row), append(keys, key)
		}
	}
	return rows, keys
}

// apply holds a piece of records against what is remembered, ships the changes,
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
	shown := shownRows{w, map[buckets]bool{}}
	for i, old := range memories {
		raw := p.Record(rows[i])
		own, row := timesOf(raw), w.Redactor.Redact(w.Credentials.Mask(raw))
		columns, previous := w.compareRow(row, raw, old)
		now := &memory{stamp: own.stamp, columns: columns}
		if old == nil || !bytes.Equal(old.encode(), now.encode()) {
			c.remember(keys[i], old, now)
		}

		var found change
		switch {
		case !w.saved.Learned:
			found = w.changeWhileLearning(own, old)
		case old == nil:
			found = change{kind: added, isBackdated: !w.accountsForAdding(own)}
			if found.isBackdated {
				wasHidden, err := shown.mayInclude(ctx, keys[i])
				if err != nil {
					return err
				}
				found.isBackdated = !wasHidden
			}
		case previous != nil:
			found = change{kind: changed, previous: previous, isBackdated: !w.accountsForChange(own, old)}
		}
		if found.kind != "" {
			c.events = append(c.events, w.event(row, found, w.timeOf(found, own)))
		}
	}
	if total := w.rememberedIn(allBuckets); total > MaxRows {
		return tooMany(total)
	}
	return w.commit(ctx, &c)
}

// changeWhileLearning is nothing, unless the feed had a place before and the row is newer.
func (w *Watch) changeWhileLearning(own times, old *memory) change {
	switch since := w.saved.Polled; {
	case since == 0 || old != nil || max(own.created, own.updated) < since:
		return change{}
	case own.created >= since:
		return change{kind: added}
	default:
		return change{kind: changed}
	}
}

// isFresh reports whether a time lies between the last poll and now, give or take late rows and clocks.
func (w *Watch) isFresh(at int64) bool {
	_, latest := w.Source.Clock().Bounds()
	tolerance := when.Seconds(clock.Tolerance)
	return w.saved.Polled-when.Seconds(w.Lateness)-tolerance <= at && at <= latest+2*tolerance
}

// accountsForAdding reports whether a row's times explain that it is new to the watch.
func (w *Watch) accountsForAdding(own times) bool {
	filter := w.Spec.Filter
	isWalked := func(column string) bool { return strings.Contains(column, ".") }
	switch {
	case filter.IsScripted() || len(filter.Relative())+len(filter.Opaque()) > 0 || slices.ContainsFunc(filter.Columns(), isWalked):
		return true // A row can come to match such a filter without being touched.
	case filter.String() != "" && own.updated != 0: // An update may have made it match.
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
	return own.stamp != old.stamp && (old.isHidden || w.isFresh(own.updated))
}

// timeOf returns the time of an event: the row's own if that can be believed.
func (w *Watch) timeOf(c change, own times) time.Time {
	if at := cmp.Or(own.updated, own.created); !c.isBackdated && w.saved.Polled != 0 && w.isFresh(at) {
		return time.Unix(at, 0)
	}
	return w.Source.Clock().Now()
}
