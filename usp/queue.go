package usp

import (
	"cmp"
	"fmt"
	"sync"
	"time"
)

const (
	// chunkBytes is about how much goes out in one system call.
	chunkBytes = 256 << 10

	// The window counts messages, but the cloud throttles bytes, and hangs up
	// on a client whose data keeps arriving after a backoff. So the bytes in
	// flight start small, grow by what is acknowledged while the limit is in
	// use, and stay small for calmPeriod after a backoff.
	leastFlight, mostFlight = 8 << 10, 4 << 20
	calmPeriod              = time.Minute
)

// batch is what is left of one call of Ship: its events that lack an ack.
type batch struct {
	events []Event
	acked  func(n int)
}

// queue holds the events that lack an ack, and decides which may be sent.
// Sequence numbers obey first <= next <= end.
type queue struct {
	maxBytes, maxEvents int
	sendable, roomy     signal

	mu          sync.Mutex
	batches     []batch
	bytes       int
	first, end  uint64 // the queue holds first up to, but not including, end
	next        uint64 // the first that this connection has not sent
	highest     uint64 // the highest that any connection has sent
	window      uint64
	flight      int // bytes from first up to next
	flightLimit int
	pausedUntil time.Time
	pausedTotal time.Duration
}

// signal wakes one waiter, now or when it next waits.
type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

func newQueue(o BufferOptions) *queue {
	return &queue{
		maxBytes: cmp.Or(o.MaxBytes, 16<<20), maxEvents: cmp.Or(o.BufferCapacity, 100_000),
		sendable: make(signal, 1), roomy: make(signal, 1),
		first: 1, next: 1, end: 1,
	}
}

// add takes the whole batch, unless the queue is already at a limit.
func (q *queue) add(b batch) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.bytes >= q.maxBytes || int(q.end-q.first) >= q.maxEvents {
		return false
	}
	for i := range b.events {
		q.bytes += len(b.events[i].Payload)
	}
	q.batches = append(q.batches, b)
	q.end += uint64(len(b.events))
	q.sendable.raise()
	return true
}

// rewind prepares for a new connection, which replays all that lacks an ack.
func (q *queue) rewind() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.next, q.window, q.flight, q.flightLimit = q.first, 1, 0, leastFlight
}

// chunk is a run of encoded messages.
type chunk struct {
	data []byte
	ends []int // where each message ends in data
}

// take refills c with the messages that may be sent now. It encodes under the
// lock, because an ack hands a payload back to its owner.
//
// The cloud acks promptly only when asked, and each ack costs it a call. So
// the messages that ask are those at every half window, the last of a batch,
// and the last of the chunk, after which there may be a pause.
func (q *queue) take(c *chunk) {
	q.mu.Lock()
	defer q.mu.Unlock()
	c.data, c.ends = c.data[:0], c.ends[:0]
	hasRoom := func() bool { return q.next-q.first < q.window && q.flight < min(q.flightLimit, q.maxBytes) }
	if !hasRoom() || time.Now().Before(q.pausedUntil) {
		return
	}
	skip := int(q.next - q.first)
	for _, b := range q.batches {
		for i := skip; i < len(b.events); i++ {
			event, seq := &b.events[i], q.next
			q.next, q.highest = seq+1, max(q.highest, seq)
			q.flight += len(event.Payload)
			last := !hasRoom() || len(c.data)+len(event.Payload) >= chunkBytes
			c.data = event.appendMessage(c.data, seq, last || i == len(b.events)-1 || seq%max(1, q.window/2) == 0)
			c.ends = append(c.ends, len(c.data))
			if last {
				return
			}
		}
		skip = max(0, skip-len(b.events))
	}
}

// ack releases the events up to and including seq, and tells their owners. It
// ignores a number that is stale or was never sent.
func (q *queue) ack(seq uint64) {
	for _, b := range q.release(seq) {
		b.acked(len(b.events))
	}
}

func (q *queue) release(seq uint64) (released []batch) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if seq < q.first || seq > q.highest {
		return nil
	}
	flight := q.flight
	for q.first <= seq {
		b := &q.batches[0]
		n := min(len(b.events), int(seq-q.first+1))
		for i := range n {
			q.bytes -= len(b.events[i].Payload)
			if q.first < q.next {
				q.flight -= len(b.events[i].Payload)
			}
			q.first++
		}
		released = append(released, batch{b.events[:n], b.acked})
		if b.events = b.events[n:]; len(b.events) == 0 {
			*b, q.batches = batch{}, q.batches[1:]
		}
	}
	q.next = max(q.next, q.first)
	if time.Since(q.pausedUntil) > calmPeriod && 2*flight >= q.flightLimit {
		q.flightLimit = min(q.flightLimit+flight-q.flight, mostFlight)
	}
	q.sendable.raise()
	q.roomy.raise()
	return released
}

func (q *queue) resize(window uint64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.window = window
	q.sendable.raise()
}

// pause stops data for d, across reconnects, and returns the total of all pauses.
func (q *queue) pause(d time.Duration) time.Duration {
	q.mu.Lock()
	defer q.mu.Unlock()
	if added := d - max(0, time.Until(q.pausedUntil)); added > 0 {
		q.pausedUntil = time.Now().Add(d)
		q.pausedTotal += added
	}
	q.flightLimit = leastFlight
	q.sendable.raise()
	return q.pausedTotal
}

// describeOldest names the first event that lacks an ack, in case it is why the cloud hangs up.
func (q *queue) describeOldest() string {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.batches) == 0 {
		return "nothing"
	}
	e := q.batches[0].events[0]
	return fmt.Sprintf("a %s event of %s, %d bytes", e.Type, e.Time.UTC().Format(time.RFC3339), len(e.Payload))
}

// gauge is a reading of the queue.
type gauge struct {
	first       uint64
	inFlight    bool
	pausedUntil time.Time
	pausedTotal time.Duration
}

func (q *queue) gauge() gauge {
	q.mu.Lock()
	defer q.mu.Unlock()
	return gauge{q.first, q.next > q.first, q.pausedUntil, q.pausedTotal}
}
