package watch

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/kind"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/access"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

// watcher is the kind of feed that ships what differs from the rows that it
// remembers. A Watch does the comparing; this decides when.
type watcher struct {
	options         Options
	pollInterval    time.Duration
	compareInterval time.Duration
	owesComparison  bool // whatever the interval says, as in a run with once=true
	lastCompared    prometheus.Gauge

	wasRead     bool   // in an earlier run
	watch       *Watch // nil until the first poll
	polledAt    time.Time
	owesRecount bool
	isStepping  bool // the last poll stopped between two steps of a comparison
}

// New returns the feed of a watch.
func New(p kind.Parts) (kind.Kind, error) {
	f := p.Feed
	options := Options{
		Source: p.Session.Source, Spec: f.Spec, Masking: p.Outlet.Stage.Masking, Outlet: p.Outlet, Store: p.Store, Key: f.Key, Began: p.Began,
		Identity: f.Identity, Memory: f.Memory, Lag: p.Session.CheckpointLag, Lateness: p.Session.CheckpointLag + *p.Session.LateWindow,
		VitalValues: func(ctx context.Context) ([]string, error) {
			graph := p.Enricher.Access.Graph(ctx)
			if graph.IsPartial || graph.IsOwed {
				return nil, errors.New("not all roles and groups could be read")
			}
			return graph.Leading(access.Group, catalog.Likely), nil
		},
	}
	if f.IsPreset {
		options.Enricher = p.Enricher
	}
	p.Outlet.Stage.Masking = transform.Masking{} // The watch masks a row before it stores it.
	asTail, errTail := p.Store.Load(f.Key, func(state.Version) {})
	if asTail != nil && asTail.Table == f.Table && asTail.TableRead && !asTail.Reset {
		options.ShipSince = asTail.Head // The feed was a tail, and leaves no gap by becoming a watch.
	}
	saved, errWatch := p.Store.Watch(f.Key)
	return &watcher{
		options: options, pollInterval: f.Settings.PollInterval, compareInterval: f.Settings.CompareInterval,
		owesComparison: p.Session.Once, lastCompared: p.Metrics.LastRecheck(f.Name), wasRead: saved != nil && saved.Polled != 0,
	}, errors.Join(errTail, errWatch)
}

func (w *watcher) HasReadTable() bool    { return w.wasRead || w.options.ShipSince != 0 }
func (*watcher) HandOver(*state.Store)   {} // It records each change as it finds it.
func (*watcher) TakeOver(kind.Kind) bool { return false }
func (*watcher) HowToResume() string     { return "the next run will find what this one did not" }

func (w *watcher) Poll(ctx context.Context, mayLookBack bool) (result kind.Result, err error) {
	if err := w.open(); err != nil {
		return result, err
	}
	changes := w.watch.Changes()
	defer func() { result.FoundRows = w.watch.Changes() > changes }()

	if !w.isStepping || time.Since(w.polledAt) >= w.pollInterval {
		steps := w.watch.steps
		if err := w.watch.Poll(ctx); err != nil {
			return kind.Result{MadeProgress: w.watch.Changes() > changes || w.watch.steps > steps}, err
		}
		w.polledAt, w.owesRecount = time.Now(), true
	}
	w.isStepping = false
	if !mayLookBack {
		return result, nil
	}
	if w.owesRecount {
		if err := w.watch.Recount(ctx); err != nil {
			return kind.Result{LookBackErr: err, LookedBack: w.watch.Changes() > changes}, nil
		}
		w.owesRecount = false
	}
	if !w.owesComparison && !w.watch.OwesComparison(w.compareInterval) {
		return kind.Result{IsAtEnd: true}, nil
	}

	wasLearnt := w.watch.IsLearnt()
	if err := w.watch.Compare(ctx); err != nil {
		return kind.Result{LookBackErr: err}, nil
	}
	if w.isStepping = w.watch.IsComparing() || !w.watch.IsLearnt(); w.isStepping {
		return kind.Result{LookedBack: true, HasMore: true}, nil
	}
	w.owesComparison = false
	w.lastCompared.SetToCurrentTime()
	return kind.Result{LookedBack: true, HasMore: !wasLearnt, IsAtEnd: wasLearnt}, nil // A count just after learning finds the rows that are hidden.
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
