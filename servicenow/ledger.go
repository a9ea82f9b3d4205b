package servicenow

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/usp"
)

// maxParcels is how many batches a feed may have waiting for acks. It bounds
// memory, and the share of the sink's queue that a backlog can take.
const maxParcels = 2

// mark is a feed's position with its totals since the adapter started, which
// let an auditor compare a range of time with the table.
type mark struct {
	state.Position
	settled  int // records shipped with a time before the checkpoint, late ones aside
	withheld int // rows that ACLs hid
	late     int // records that appeared behind the checkpoint
}

// parcel is one batch of events in the sink's hands.
type parcel struct {
	events   []usp.Event
	versions []state.Version // of the events, if they are records to remember
	page     *page           // where they lie, if they are records
	times    span            // of those records
	acked    int
	then     mark // the feed's place once this and all before it have acks
}

// ledger is the one way to the sink. It turns acks into progress: the position
// that it reports, and that gets saved, never passes a record without an ack.
type ledger struct {
	sink    Sink
	onAck   func(records int)
	changed func() // there is something to save; nil if nothing is ever saved

	mu      sync.Mutex
	parcels []*parcel
	latest  mark // where the feed has read to
	acked   mark
	ackedAt time.Time // of the last record
	// The times of the records acknowledged in this stretch and in the one before.
	recent, earlier span
	stretchBegan    time.Time

	unsaved []state.Version
	dirty   bool
	lighter chan struct{} // closed when a parcel leaves
}

// send hands a parcel to the sink, once there is room. If it fails, none of the
// events was taken.
func (l *ledger) send(ctx context.Context, p *parcel) error {
	if err := l.await(ctx, maxParcels-1); err != nil {
		return err
	}
	l.mu.Lock()
	p.then = l.latest
	l.parcels = append(l.parcels, p)
	l.mu.Unlock()

	err := l.sink.Ship(ctx, p.events, func(n int) { l.ack(p, n) })
	if err != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.parcels = slices.DeleteFunc(l.parcels, func(other *parcel) bool { return other == p })
	}
	return err
}

// move notes that the feed has sent all that comes before a new position.
func (l *ledger) move(to mark) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.latest = to
	if n := len(l.parcels); n > 0 {
		l.parcels[n-1].then = to
	} else {
		l.settle(to)
	}
}

func (l *ledger) ack(p *parcel, n int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if n = min(n, len(p.events)-p.acked); n <= 0 {
		return
	}
	if l.changed != nil && p.versions != nil {
		l.unsaved = append(l.unsaved, p.versions[p.acked:p.acked+n]...)
	}
	if p.acked += n; p.page != nil {
		if l.ackedAt = time.Now(); l.ackedAt.Sub(l.stretchBegan) > rejectionDelay {
			l.earlier, l.recent, l.stretchBegan = l.recent, span{}, l.ackedAt
		}
		l.recent = l.recent.union(span{p.times.from, p.times.to, n})
		l.onAck(n)
	}
	reached := l.acked
	for len(l.parcels) > 0 && l.parcels[0].acked == len(l.parcels[0].events) {
		done := l.parcels[0]
		if reached, l.parcels = done.then, slices.Delete(l.parcels, 0, 1); done.page != nil {
			done.page.release()
		}
		if l.lighter != nil {
			close(l.lighter)
			l.lighter = nil
		}
	}
	l.settle(reached)
}

func (l *ledger) settle(at mark) {
	l.acked = at
	if l.changed == nil {
		return
	}
	// In a backlog nearly every version is behind the floor before it is saved.
	old := slices.IndexFunc(l.unsaved, func(v state.Version) bool { return v.At >= at.Floor })
	if old < 0 {
		old = len(l.unsaved)
	}
	l.unsaved, l.dirty = slices.Delete(l.unsaved, 0, old), true
	l.changed()
}

// await returns once at most the given number of parcels lack acks.
func (l *ledger) await(ctx context.Context, most int) error {
	for {
		l.mu.Lock()
		if len(l.parcels) <= most {
			l.mu.Unlock()
			return nil
		}
		if l.lighter == nil {
			l.lighter = make(chan struct{})
		}
		lighter := l.lighter
		l.mu.Unlock()
		select {
		case <-lighter:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// position returns the feed's place as far as acks bear it out.
func (l *ledger) position() mark {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.acked
}

func (l *ledger) lastAck() time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.ackedAt
}

// inDoubt returns the times of the records that the cloud may just have dropped:
// those that lack an ack, and those that got one lately if that was after since.
func (l *ledger) inDoubt(since time.Time) (times span) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, p := range l.parcels {
		times = times.union(p.times)
	}
	if (times.rows > 0 || l.ackedAt.After(since)) && time.Since(l.ackedAt) < rejectionDelay {
		times = times.union(l.recent).union(l.earlier)
	}
	return times
}

// leftovers returns what a stopped feed's sink did not acknowledge, to be sent anew.
func (l *ledger) leftovers() (rest []*parcel) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, p := range l.parcels {
		if p.acked < len(p.events) {
			rest = append(rest, &parcel{events: p.events[p.acked:], page: p.page, times: p.times})
		}
	}
	return rest
}

// unacked returns the number of events that lack an ack, and the versions among them.
func (l *ledger) unacked() (events int, versions []state.Version) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, p := range l.parcels {
		if events += len(p.events) - p.acked; p.versions != nil {
			versions = append(versions, p.versions[p.acked:]...)
		}
	}
	return events, versions
}

// takeUnsaved returns what has changed since the last call, if anything has.
func (l *ledger) takeUnsaved(key state.Key) (state.Update, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	seen := slices.DeleteFunc(l.unsaved, func(v state.Version) bool { return v.At < l.acked.Floor })
	dirty := l.dirty
	l.unsaved, l.dirty = nil, false
	return state.Update{Key: key, Position: l.acked.Position, Seen: seen}, dirty
}

// giveBack undoes takeUnsaved after a save that failed.
func (l *ledger) giveBack(u state.Update) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.unsaved, l.dirty = append(u.Seen, l.unsaved...), true
	l.changed()
}
