package servicenow

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
)

// rejections gathers the cloud's reports that it has dropped an event.
type rejections struct {
	noted    chan struct{}
	reported time.Time // when the last gap event was sent

	mu     sync.Mutex
	count  int
	reason string
}

func (r *rejections) note(reason string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.count, r.reason = r.count+1, reason
	select {
	case r.noted <- struct{}{}:
	default:
	}
}

func (r *rejections) take() (count int, reason string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	count, r.count = r.count, 0
	return count, r.reason
}

// reportRejections sends at most one gap event a minute for what the cloud has dropped.
func (in *instance) reportRejections(ctx context.Context) {
	for {
		select {
		case <-in.rejections.noted:
		case <-ctx.Done():
			return
		}
		if in.reportRejected() && when.Sleep(ctx, rejectionInterval) != nil {
			return
		}
	}
}

// reportRejected blames every feed that has had records on their way since the
// last report, because the cloud does not say which one it dropped. If none has,
// it was one of the adapter's own events, and reporting that would feed on itself.
func (in *instance) reportRejected() bool {
	count, reason := in.rejections.take()
	if count == 0 {
		return false
	}
	var names []string
	var times span
	for _, f := range in.feeds {
		unacked, _ := f.ledger.unacked()
		if lastAck := f.ledger.lastAck(); unacked > 0 || lastAck.After(in.rejections.reported) && time.Since(lastAck) < 2*rejectionInterval {
			names, times = append(names, f.Name), times.union(f.vitals.read().lately())
			f.meters.gaps.WithLabelValues(reasonRejected).Inc()
		}
	}
	if names == nil {
		return false
	}
	in.rejections.reported = time.Now()
	g := gap{
		Adapter: in.config.Name, Feed: strings.Join(names, ","), From: when.Format(times.from), To: when.Format(times.to),
		Reason: reasonRejected, Detail: fmt.Sprintf("LimaCharlie dropped events without saying which: %.200s", reason), Count: count,
	}
	return g.send(in.draining, in.notices, in.log.With("feed", g.Feed), in.client.clock.now(), nil) == nil
}
