package usp

import (
	"cmp"
	"iter"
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
	minFlight  = 8 << 10
	maxFlight  = 4 << 20
	calmPeriod = time.Minute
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
	sendable, hasSpace  signal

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
	lone        uint64 // the latest event that this connection sent alone
	oversize    oversize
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
		sendable: make(signal, 1), hasSpace: make(signal, 1),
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
	q.next = q.first
	q.window = 1
	q.flight = 0
	q.flightLimit = minFlight
	q.lone = 0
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
// and those after which there may be a pause: the last of the chunk, and the
// last before an event that must travel alone.
func (q *queue) take(c *chunk) {
	q.mu.Lock()
	defer q.mu.Unlock()
	c.data, c.ends = c.data[:0], c.ends[:0]
	if !q.maySendMore() || time.Now().Before(q.pausedUntil) {
		return
	}
	for seq, event := range q.eventsFrom(q.next) {
		alone := q.oversize.travelsAlone(seq, len(event.Payload))
		if alone && seq != q.first {
			return
		}
		q.next = seq + 1
		q.highest = max(q.highest, seq)
		q.flight += len(event.Payload)
		if alone {
			q.lone = seq
		}
		endsChunk := !q.maySendMore() || len(c.data)+len(event.Payload) >= chunkBytes
		c.data = event.appendMessage(c.data, seq, endsChunk || q.asksForAck(seq, event))
		c.ends = append(c.ends, len(c.data))
		if endsChunk {
			return
		}
	}
}

// maySendMore reports whether another message may join those in flight.
func (q *queue) maySendMore() bool {
	return q.next-q.first < q.window && q.flight < min(q.flightLimit, q.maxBytes) && q.lone < q.first
}

func (q *queue) asksForAck(seq uint64, event queued) bool {
	nextWaits := event.following != nil && q.oversize.travelsAlone(seq+1, len(event.following.Payload))
	return event.following == nil || nextWaits || seq%max(1, q.window/2) == 0
}

// queued is an event in the queue.
type queued struct {
	*Event
	following *Event // in the same batch, or nil
}

// eventsFrom yields the events from a sequence number on, with their numbers.
// The caller holds the lock.
func (q *queue) eventsFrom(start uint64) iter.Seq2[uint64, queued] {
	return func(yield func(uint64, queued) bool) {
		seq := start
		skip := int(start - q.first)
		for _, b := range q.batches {
			for i := skip; i < len(b.events); i++ {
				event := queued{Event: &b.events[i]}
				if i+1 < len(b.events) {
					event.following = &b.events[i+1]
				}
				if !yield(seq, event) {
					return
				}
				seq++
			}
			skip = max(0, skip-len(b.events))
		}
	}
}

// release removes the events up to and including seq, and returns them for
// their owners to be told. It ignores a number that is stale or was never sent.
func (q *queue) release(seq uint64) (released []batch) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if seq < q.first || seq > q.highest {
		return nil
	}
	flightBefore := q.flight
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
		b.events = b.events[n:]
		if len(b.events) == 0 {
			*b = batch{} // Let its payloads be collected.
			q.batches = q.batches[1:]
		}
	}
	q.next = max(q.next, q.first)
	limitInUse := 2*flightBefore >= q.flightLimit
	if limitInUse && time.Since(q.pausedUntil) > calmPeriod {
		ackedBytes := flightBefore - q.flight
		q.flightLimit = min(q.flightLimit+ackedBytes, maxFlight)
	}
	q.sendable.raise()
	q.hasSpace.raise()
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
	q.flightLimit = minFlight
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
	return q.batches[0].events[0].describe()
}

// snapshot is the state of the queue at one moment.
type snapshot struct {
	first       uint64
	inFlight    bool
	pausedUntil time.Time
	pausedTotal time.Duration
}

func (q *queue) snapshot() snapshot {
	q.mu.Lock()
	defer q.mu.Unlock()
	return snapshot{q.first, q.next > q.first, q.pausedUntil, q.pausedTotal}
}
