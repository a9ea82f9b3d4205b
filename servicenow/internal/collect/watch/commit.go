package watch

import (
	"context"
	"time"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/usp"
)

// commit is events, and the rows to remember anew with them.
type commit struct {
	events []usp.Event
	rows   []state.WatchedRow
	gained [bucketCount]int
}

// remember replaces a row's memory. Either may be nil.
func (c *commit) remember(key string, old, now *memory) {
	put := func(m *memory, value []byte, gain int) {
		if m.status.isAside() {
			c.rows = append(c.rows, state.WatchedRow{ID: asideKey(key), Value: value})
		} else {
			c.rows = append(c.rows, state.WatchedRow{ID: key, Value: value})
			c.gained[bucketOf(key)] += gain
		}
	}
	if old != nil {
		put(old, nil, -1)
	}
	if now != nil {
		put(now, now.encode(key), +1)
	}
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
		if memories[i] = decodeMemory(values[2*i], key); memories[i] == nil {
			memories[i] = decodeMemory(values[2*i+1], key)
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

// commit saves the events in the outbox together with the rows, so a kill loses neither an event nor the
// knowledge that LimaCharlie may have it. They wait there for the others of their poll or comparison.
func (w *Watch) commit(ctx context.Context, c *commit) error {
	const mostEvents, mostBytes = 500, 4 << 20
	if w.isOutboxSent || w.outboxed >= mostEvents || len(w.outbox) >= mostBytes {
		if err := w.sendOwed(ctx); err != nil {
			return err
		}
	}
	for _, event := range c.events {
		w.outbox = msgp.AppendBytes(msgp.AppendInt64(w.outbox, event.Time.UnixMilli()), event.Payload)
	}
	if w.outboxed += len(c.events); len(c.events) > 0 {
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
	var notices []delivery.Notice
	for _, blind := range w.saved.Untold[w.told:] {
		blind.To = max(blind.From, w.Source.Clock().Now().Unix()) + 1
		notices = append(notices, delivery.Notice{Type: delivery.GapEvent, Reason: delivery.WatchBlind, Times: blind.Range, Detail: blind.Reason})
	}
	if len(notices) > 0 {
		if err := w.Outlet.Report(ctx, delivery.Batch{}, notices...); err != nil {
			return err
		}
		w.told += len(notices)
	}
	if err := w.Outlet.Ledger.AwaitAcks(ctx); err != nil || !w.isOutboxSent && w.told == 0 {
		return err
	}
	w.saved.Untold, w.told, w.outbox, w.outboxed, w.isOutboxSent = nil, 0, nil, 0, false
	w.record()
	return nil
}

func (w *Watch) sendOutbox(ctx context.Context) error {
	var events []usp.Event
	for outbox := w.outbox; len(outbox) > 0; {
		millis, rest, _ := msgp.ReadInt64Bytes(outbox)
		event := usp.Event{Type: w.Outlet.Feed, Time: time.UnixMilli(millis)}
		event.Payload, outbox, _ = msgp.ReadBytesZC(rest)
		events = append(events, event)
	}
	// A stop may end the wait for the acks, which then still empty the outbox.
	emptied := state.WatchUpdate{Key: w.Key, KeepsPlace: true, Rows: []state.WatchedRow{{ID: outboxKey}}}
	if err := w.Outlet.Send(ctx, delivery.Batch{Events: events, Release: func() { w.Store.RecordWatch(emptied) }}); err != nil {
		return err
	}
	w.changes += len(events)
	return nil
}
