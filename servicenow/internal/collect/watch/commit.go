package watch

import (
	"context"
	"time"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/usp"
)

// The outbox is sent early once it holds this much.
const (
	maxOutboxEvents = 500
	maxOutboxBytes  = 4 << 20
)

// commit is events, and the rows to remember anew with them.
type commit struct {
	events []usp.Event
	rows   []state.WatchedRow
	gained [bucketCount]int // by how many rows each bucket grows
}

// remember replaces a row's memory. old is nil for a new row, and now is nil for one to forget.
func (c *commit) remember(key string, old, now *memory) {
	if old != nil {
		c.put(key, old.status, nil, -1)
	}
	if now != nil {
		c.put(key, now.status, now.encode(key), +1)
	}
}

func (c *commit) put(key string, s status, value []byte, gain int) {
	if s.isAside() {
		c.rows = append(c.rows, state.WatchedRow{ID: asideKey(key), Value: value})
		return
	}
	c.rows = append(c.rows, state.WatchedRow{ID: key, Value: value})
	c.gained[bucketOf(key)] += gain
}

// recall returns what is remembered under each key, or nil.
func (w *Watch) recall(keys []string) ([]*memory, error) {
	both := make([]string, 0, 2*len(keys))
	for _, key := range keys {
		both = append(both, key, asideKey(key))
	}
	values, err := w.Store.WatchedRows(w.Key, both)
	if err != nil {
		return nil, err
	}
	memories := make([]*memory, len(keys))
	for i, key := range keys {
		counted, aside := values[2*i], values[2*i+1]
		if counted != nil {
			memories[i] = decodeMemory(counted, key)
		} else if aside != nil {
			memories[i] = decodeMemory(aside, key)
		}
	}
	return memories, nil
}

// keep saves a commit's rows.
func (w *Watch) keep(c *commit) {
	for bucket, n := range c.gained {
		w.remembered[bucket] += n
	}
	w.record(c.rows...)
	if len(c.rows) > 0 {
		w.save()
	}
}

// commit saves the events in the outbox, in one save with the rows. So a kill loses neither an event, nor the
// knowledge that LimaCharlie may have it. The events wait there for the others of their poll or comparison.
func (w *Watch) commit(ctx context.Context, c *commit) error {
	isFull := w.outboxed >= maxOutboxEvents || len(w.outbox) >= maxOutboxBytes
	if isFull || w.isOutboxSent {
		if err := w.sendOwed(ctx); err != nil {
			return err
		}
	}
	for _, event := range c.events {
		w.outbox = msgp.AppendInt64(w.outbox, event.Time.UnixMilli())
		w.outbox = msgp.AppendBytes(w.outbox, event.Payload)
	}
	w.outboxed += len(c.events)
	if len(c.events) > 0 {
		c.rows = append(c.rows, state.WatchedRow{ID: outboxKey, Value: w.outbox})
	}
	w.keep(c)
	return nil
}

// sendOwed sends the outbox and the news of any blindness, and returns once they have acks.
func (w *Watch) sendOwed(ctx context.Context) error {
	if len(w.outbox) > 0 && !w.isOutboxSent {
		if err := w.sendOutbox(ctx); err != nil {
			return err
		}
		w.isOutboxSent = true
	}
	if err := w.sendBlindness(ctx); err != nil {
		return err
	}
	if err := w.Outlet.Ledger.AwaitAcks(ctx); err != nil {
		return err
	}
	if w.isOutboxSent || w.told > 0 {
		w.saved.Untold, w.told = nil, 0
		w.outbox, w.outboxed, w.isOutboxSent = nil, 0, false
		w.record()
	}
	return nil
}

// sendBlindness sends a gap event for each blind time that has not had one.
func (w *Watch) sendBlindness(ctx context.Context) error {
	var notices []delivery.Notice
	for _, blind := range w.saved.Untold[w.told:] {
		notices = append(notices, delivery.Notice{
			Type:   catalog.GapEvent,
			Reason: delivery.WatchBlind,
			Times:  when.Range{From: blind.From, To: max(blind.From, w.now().Unix()) + 1},
			Detail: blind.Reason,
		})
	}
	if len(notices) == 0 {
		return nil
	}
	if err := w.Outlet.Report(ctx, delivery.Batch{}, notices...); err != nil {
		return err
	}
	w.told += len(notices)
	return nil
}

func (w *Watch) sendOutbox(ctx context.Context) error {
	var events []usp.Event
	for rest := w.outbox; len(rest) > 0; {
		var millis int64
		var payload []byte
		millis, rest, _ = msgp.ReadInt64Bytes(rest)
		payload, rest, _ = msgp.ReadBytesZC(rest)
		events = append(events, usp.Event{Type: w.Outlet.Feed, Time: time.UnixMilli(millis), Payload: payload})
	}
	// The acks empty the stored outbox themselves, as a stop may end the wait for them.
	emptyOutbox := func() {
		w.Store.RecordWatch(state.WatchUpdate{Key: w.Key, KeepsPlace: true, Rows: []state.WatchedRow{{ID: outboxKey}}})
	}
	if err := w.Outlet.Send(ctx, delivery.Batch{Events: events, Release: emptyOutbox}); err != nil {
		return err
	}
	w.changes += len(events)
	return nil
}
