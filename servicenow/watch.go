package servicenow

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/uspadapters/usp-adapters/servicenow/internal/watch"
)

// watcher is the kind of feed that ships what differs from the rows that it
// remembers. Package watch does the comparing; this decides when.
type watcher struct {
	options         watch.Options
	pollInterval    time.Duration
	compareInterval time.Duration
	owesComparison  bool // whatever the interval says, as in a run with once=true
	lastCompared    prometheus.Gauge

	watch      *watch.Watch // nil until the first poll
	polledAt   time.Time
	isStepping bool // the last poll stopped between two steps of a comparison
}

func (w *watcher) poll(ctx context.Context, mayLookBack bool) (result pollResult, err error) {
	if err := w.open(); err != nil {
		return result, err
	}
	changes := w.watch.Changes()
	defer func() { result.foundRows = w.watch.Changes() > changes }()

	if !w.watch.IsLearnt() {
		err := w.watch.Compare(ctx)
		w.owesComparison = false
		if err != nil || w.watch.IsComparing() {
			return pollResult{madeProgress: err == nil, hasMore: err == nil}, err
		}
		w.lastCompared.SetToCurrentTime()
	}
	if !w.isStepping || time.Since(w.polledAt) >= w.pollInterval {
		if err := w.watch.Poll(ctx); err != nil {
			return pollResult{madeProgress: w.watch.Changes() > changes}, err
		}
		w.polledAt = time.Now()
	}

	w.isStepping = false
	isDue := w.owesComparison || w.watch.IsComparing() || w.watch.SinceComparison() >= w.compareInterval
	if !isDue || !mayLookBack {
		return pollResult{isAtEnd: !isDue}, nil
	}
	if err := w.watch.Compare(ctx); err != nil {
		return pollResult{lookBackErr: err}, nil
	}
	w.isStepping = w.watch.IsComparing()
	if !w.isStepping {
		w.owesComparison = false
		w.lastCompared.SetToCurrentTime()
	}
	return pollResult{lookedBack: true, hasMore: w.isStepping, isAtEnd: !w.isStepping}, nil
}

// open reads what was remembered.
func (w *watcher) open() (err error) {
	if w.watch != nil {
		return nil
	}
	opened, err := watch.Open(w.options)
	if err == nil {
		w.watch = opened
	}
	return err
}
