package e2e

import (
	"context"
	"sync"
	"time"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/usp"
)

// durableWithin is how soon after its ack an event must be in the state file.
const durableWithin = time.Second

// moment is where in an event's way a kill falls.
type moment string

const (
	unaimed    moment = "between two steps"
	beforeSend moment = "before the cloud has it"
	beforeAck  moment = "before its ack"
	afterAck   moment = "before its save"
)

// tap stands between one run of the adapter and the USP client. It notes what was
// sent and when that got its ack, and it can cut the run off at any moment.
type tap struct {
	client *usp.Client
	log    *sendLog // whose lock guards the rest

	sends  []*send
	aim    moment
	hit    chan struct{}
	isDead bool
}

// sendLog is every event that any run has handed over.
type sendLog struct {
	mu    sync.Mutex
	sends []*send
}

type send struct {
	eventType  string
	record     map[string]any
	acked      time.Time
	batchAcked *time.Time
	wasUnsaved bool // when its run ended
}

func newSendLog() *sendLog { return &sendLog{} }

func newTap(w *world, log *sendLog) *tap {
	client, err := usp.Open(w.config.ClientOptions, usp.Hooks{Logger: w.config.Logger})
	expect.NoError(w, err)
	t := &tap{client: client, log: log, hit: make(chan struct{})}
	w.Cleanup(t.close)
	return t
}

func (t *tap) close() { t.client.Close() }

// reach notes that some event has come to a moment. The caller holds the lock.
func (t *tap) reach(m moment) {
	if t.aim == m && !t.isDead {
		t.isDead = true
		close(t.hit)
	}
}

func (t *tap) Ship(ctx context.Context, events []usp.Event, acked func(int)) error {
	t.log.mu.Lock()
	t.reach(beforeSend)
	if t.isDead {
		t.log.mu.Unlock()
		return nil
	}
	unacked, batchAcked := make([]*send, len(events)), new(time.Time)
	for i, e := range events {
		record, _, _ := msgp.ReadMapStrIntfBytes(e.Payload, nil) // The cloud objects to one that is unreadable.
		unacked[i] = &send{eventType: e.Type, record: record, batchAcked: batchAcked}
	}
	t.sends, t.log.sends = append(t.sends, unacked...), append(t.log.sends, unacked...)
	t.log.mu.Unlock()

	return t.client.Ship(ctx, events, func(n int) {
		t.log.mu.Lock()
		t.reach(beforeAck)
		wasAlive := !t.isDead
		for ; wasAlive && n > 0 && len(unacked) > 0; n, unacked = n-1, unacked[1:] {
			unacked[0].acked = time.Now()
			defer acked(1)
		}
		if wasAlive && len(unacked) == 0 {
			*batchAcked = time.Now()
		}
		t.reach(afterAck)
		t.log.mu.Unlock()
	})
}

// await returns when some event has come to a moment, which cuts the run off, or else after a few polls.
func (t *tap) await(aim moment) {
	if aim == unaimed {
		return
	}
	t.log.mu.Lock()
	t.aim = aim
	t.log.mu.Unlock()
	select {
	case <-t.hit:
	case <-time.After(3 * time.Minute):
	}
}

// die ends the run. What got its ack within the grace may not have been saved.
func (t *tap) die(grace time.Duration) {
	t.log.mu.Lock()
	defer t.log.mu.Unlock()
	t.isDead = true
	for _, s := range t.sends {
		acked := s.acked
		if s.eventType != "t" { // Only a tail saves a batch in parts.
			acked = *s.batchAcked
		}
		s.wasUnsaved = acked.IsZero() || time.Since(acked) < grace
	}
}

// sendCount is the sends of one thing, and how many of them were unsaved when their run ended.
type sendCount struct {
	records []map[string]any
	unsaved int
}

func (l *sendLog) tally(eventType string, keyOf func(record map[string]any) string) map[string]sendCount {
	counts := map[string]sendCount{}
	for _, s := range l.sends {
		if s.eventType != eventType {
			continue
		}
		count := counts[keyOf(s.record)]
		count.records = append(count.records, s.record)
		if s.wasUnsaved {
			count.unsaved++
		}
		counts[keyOf(s.record)] = count
	}
	return counts
}
