package delivery

import (
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
)

// rejectionDelay is how long after its ack the cloud may report that it has dropped a record.
const rejectionDelay = 2 * time.Minute

// recentAcks is the times of the records that were acknowledged in this stretch
// of rejectionDelay and in the one before.
type recentAcks struct {
	last            time.Time
	stretchBegan    time.Time
	current, before when.Range
}

func (r *recentAcks) note(times when.Range) {
	r.last = time.Now()
	if r.last.Sub(r.stretchBegan) > rejectionDelay {
		r.before, r.current, r.stretchBegan = r.current, when.Range{}, r.last
	}
	r.current = r.current.Union(times)
}

// inDoubt returns the times of the records that the cloud may just have dropped:
// those that lack an ack, and those that got one lately if that was after since.
func (l *Ledger) inDoubt(since time.Time) (times when.Range) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, e := range l.inFlight {
		times = times.Union(e.times)
	}
	wasBusy := !times.IsEmpty() || l.recent.last.After(since)
	if wasBusy && time.Since(l.recent.last) < rejectionDelay {
		times = times.Union(l.recent.current).Union(l.recent.before)
	}
	return times
}

// Rejections gathers the cloud's reports that it has dropped an event, which do
// not say which one. It is safe for concurrent use.
type Rejections struct {
	noted chan struct{}

	mu      sync.Mutex
	ledgers []feedLedger
	pending Rejected
	taken   time.Time // when Take last returned any
}

type feedLedger struct {
	feed   string
	ledger *Ledger
}

// Rejected is what one gap event is to say.
type Rejected struct {
	Count  int
	Reason string          // the cloud's latest
	Feeds  map[string]bool // that may have lost a record
	Times  when.Range      // of the records in doubt
}

// NewRejections returns one that suspects no feed yet.
func NewRejections() *Rejections { return &Rejections{noted: make(chan struct{}, 1)} }

// Watch adds a ledger through which a feed's records go.
func (r *Rejections) Watch(feed string, ledger *Ledger) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ledgers = append(r.ledgers, feedLedger{feed, ledger})
}

// Note blames every feed that has had records on their way since the last Take.
// If none has, the event was one of the adapter's own, and reporting that would feed on itself.
func (r *Rejections) Note(reason string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pending.Feeds == nil {
		r.pending.Feeds = map[string]bool{}
	}
	for _, l := range r.ledgers {
		if times := l.ledger.inDoubt(r.taken); !times.IsEmpty() {
			r.pending.Feeds[l.feed] = true
			r.pending.Times = r.pending.Times.Union(times)
		}
	}
	if len(r.pending.Feeds) == 0 {
		return
	}
	r.pending.Count++
	r.pending.Reason = reason
	select {
	case r.noted <- struct{}{}:
	default:
	}
}

// Noted is ready when there may be something to take.
func (r *Rejections) Noted() <-chan struct{} { return r.noted }

// Take returns what has been noted since the last call.
func (r *Rejections) Take() Rejected {
	r.mu.Lock()
	defer r.mu.Unlock()
	taken := r.pending
	r.pending = Rejected{}
	if taken.Count > 0 {
		r.taken = time.Now()
	}
	return taken
}
