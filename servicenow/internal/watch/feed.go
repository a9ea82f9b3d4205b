package watch

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/servicenow/internal/kind"
)

// watcher is the kind of feed that ships what differs from the rows that it
// remembers. A Watch does the comparing; this decides when.
type watcher struct {
	options         Options
	pollInterval    time.Duration
	compareInterval time.Duration
	owesComparison  bool // whatever the interval says, as in a run with once=true
	lastCompared    prometheus.Gauge

	wasLearnt  bool   // in an earlier run
	watch      *Watch // nil until the first poll
	polledAt   time.Time
	isStepping bool // the last poll stopped between two steps of a comparison
}

// New returns the feed of a watch.
func New(p kind.Parts) (kind.Kind, error) {
	f, stage := p.Feed, &p.Outlet.Stage
	options := Options{
		Source: p.Session.Source, Spec: f.Spec, Redactor: stage.Redactor, Credentials: stage.Credentials, Outlet: p.Outlet, Store: p.Store, Key: f.Key,
		Identity: f.Identity, Lag: p.Session.CheckpointLag, Lateness: p.Session.CheckpointLag + *p.Session.LateWindow,
	}
	stage.Redactor, stage.Credentials = nil, nil // The watch redacts before it compares.
	asTail, errTail := p.Store.Load(f.Key, func(state.Version) {})
	if asTail != nil && asTail.Table == f.Table && asTail.TableRead && !asTail.Reset {
		options.ShipSince = asTail.Head // The feed was a tail, and leaves no gap by becoming a watch.
	}
	saved, errWatch := p.Store.Watch(f.Key)
	return &watcher{
		options: options, pollInterval: f.Settings.PollInterval, compareInterval: f.Settings.CompareInterval,
		owesComparison: p.Session.Once, lastCompared: p.Metrics.LastRecheck(f.Name), wasLearnt: saved != nil && saved.Learned,
	}, errors.Join(errTail, errWatch)
}

func (w *watcher) HasReadTable() bool    { return w.wasLearnt || w.options.ShipSince != 0 }
func (*watcher) HandOver(*state.Store)   {} // It records each change as that gets its ack.
func (*watcher) TakeOver(kind.Kind) bool { return false }
func (*watcher) HowToResume() string     { return "the next run will find what this one did not" }

func (w *watcher) Poll(ctx context.Context, mayLookBack bool) (result kind.Result, err error) {
	if err := w.open(); err != nil {
		return result, err
	}
	changes := w.watch.Changes()
	defer func() { result.FoundRows = w.watch.Changes() > changes }()

	if !w.watch.IsLearnt() {
		err := w.watch.Compare(ctx)
		w.owesComparison = false
		if err != nil || w.watch.IsComparing() {
			return kind.Result{MadeProgress: err == nil, HasMore: err == nil}, err
		}
		w.lastCompared.SetToCurrentTime()
	}
	if !w.isStepping || time.Since(w.polledAt) >= w.pollInterval {
		if err := w.watch.Poll(ctx); err != nil {
			return kind.Result{MadeProgress: w.watch.Changes() > changes}, err
		}
		w.polledAt = time.Now()
	}

	w.isStepping = false
	isDue := w.owesComparison || w.watch.IsComparing() || w.watch.SinceComparison() >= w.compareInterval
	if !isDue || !mayLookBack {
		return kind.Result{IsAtEnd: !isDue}, nil
	}
	if err := w.watch.Compare(ctx); err != nil {
		return kind.Result{LookBackErr: err}, nil
	}
	w.isStepping = w.watch.IsComparing()
	if !w.isStepping {
		w.owesComparison = false
		w.lastCompared.SetToCurrentTime()
	}
	return kind.Result{LookedBack: true, HasMore: w.isStepping, IsAtEnd: !w.isStepping}, nil
}

// open reads what was remembered.
func (w *watcher) open() (err error) {
	if w.watch != nil {
		return nil
	}
	opened, err := Open(w.options)
	if err == nil {
		w.watch = opened
	}
	return err
}
