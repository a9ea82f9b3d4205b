package servicenow

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
)

const (
	rejectionInterval = time.Minute     // between gap events
	rejectionDelay    = 2 * time.Minute // how long after its ack a record may be reported dropped
)

// rejections gathers the cloud's reports that it has dropped an event.
type rejections struct {
	noted chan struct{}

	mu       sync.Mutex
	pending  rejected
	reported time.Time // when the last gap event was made
}

// rejected is what one gap event is to say.
type rejected struct {
	count    int
	reason   string
	suspects map[*feed]span
}

// noteRejection blames every feed that has had records on their way since the
// last gap event, because the cloud does not say which one it dropped. If none has,
// it was one of the adapter's own events, and reporting that would feed on itself.
func (co *collector) noteRejection(reason string) {
	r := co.rejections
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pending.suspects == nil {
		r.pending.suspects = map[*feed]span{}
	}
	for _, f := range co.feeds {
		if times := f.ledger.inDoubt(r.reported); times.rows > 0 {
			r.pending.suspects[f] = times.union(r.pending.suspects[f])
		}
	}
	if len(r.pending.suspects) > 0 {
		r.pending.count, r.pending.reason = r.pending.count+1, reason
		select {
		case r.noted <- struct{}{}:
		default:
		}
	}
}

func (r *rejections) take() (taken rejected) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if taken, r.pending = r.pending, taken; taken.count > 0 {
		r.reported = time.Now()
	}
	return taken
}

// reportRejections sends at most one gap event a minute for what the cloud has dropped.
func (co *collector) reportRejections(ctx context.Context) {
	for {
		select {
		case <-co.rejections.noted:
		case <-ctx.Done():
			return
		}
		if co.reportRejected() && when.Sleep(ctx, rejectionInterval) != nil {
			return
		}
	}
}

func (co *collector) reportRejected() bool {
	r := co.rejections.take()
	if r.count == 0 {
		return false
	}
	var names []string
	var times span
	for _, f := range co.feeds {
		if suspect, ok := r.suspects[f]; ok {
			names, times = append(names, f.Name), times.union(suspect)
			f.meters.gaps.WithLabelValues(reasonRejected).Inc()
		}
	}
	g := gap{
		Adapter: co.config.Name, Feed: strings.Join(names, ","), From: when.Format(times.from), To: when.Format(times.to),
		Reason: reasonRejected, Detail: fmt.Sprintf("LimaCharlie dropped events without saying which: %.200s", r.reason), Count: r.count,
	}
	return g.send(co.draining, co.notices, co.log.With("feed", g.Feed), co.client.clock.now(), nil) == nil
}
