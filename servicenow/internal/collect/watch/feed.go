package watch

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/coverage"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/health"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/kind"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/upgrade"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/access"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

// watcher is the kind of feed that ships what differs from the rows that it
// remembers. A Watch does the comparing; this decides when.
type watcher struct {
	options         Options
	pollInterval    time.Duration
	compareInterval time.Duration
	phase           time.Duration
	takesTurns      bool
	owesComparison  bool // whatever the interval says, as in a run with once=true
	lastCompared    prometheus.Gauge
	status          *health.Feed
	planned         *plan.Feed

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
		Source:      p.Session.Source,
		Spec:        f.Spec,
		Masking:     p.Outlet.Stage.Masking,
		Outlet:      p.Outlet,
		Store:       p.Store,
		Key:         f.Key,
		Identity:    f.Identity,
		Form:        f.Form,
		Upgrade:     upgrade.WatchOf(f),
		Lag:         p.Session.CheckpointLag,
		Lateness:    p.Session.CheckpointLag + *p.Session.LateWindow,
		Began:       p.Began,
		ManyRows:    catalog.ManyRows,
		MaxRows:     catalog.MaxWatchedRows,
		VitalValues: func(ctx context.Context) ([]string, error) { return adminGroups(ctx, p.Enricher) },
	}
	if f.IsPreset {
		options.Enricher = p.Enricher
		options.TakeHints = func(ctx context.Context) []string { return p.Enricher.TakeHints(ctx, f.Table) }
	}
	p.Outlet.Stage.Masking = transform.Masking{} // The watch masks a row itself, before it stores it.

	// A feed that was a tail leaves no gap by becoming a watch.
	asTail, errTail := p.Store.Load(f.Key, func(state.Version) {})
	if asTail != nil && asTail.Table == f.Table && asTail.TableRead && !asTail.Reset {
		options.ShipSince = asTail.Head
	}

	saved, errWatch := p.Store.Watch(f.Key)
	w := &watcher{
		options:         options,
		pollInterval:    f.Settings.PollInterval,
		compareInterval: f.Settings.CompareInterval,
		owesComparison:  p.Session.Once,
		lastCompared:    p.Metrics.LastRecheck(f.Name),
		status:          p.Status,
		planned:         f,
		wasRead:         saved != nil && saved.Polled != 0,
	}
	w.phase, w.takesTurns = p.Session.ComparisonPhase(f)
	return w, errors.Join(errTail, errWatch)
}

// adminGroups returns the ids of the groups whose members get admin, or can get it.
func adminGroups(ctx context.Context, enricher *enrich.Enricher) ([]string, error) {
	graph := enricher.Access.Graph(ctx)
	if graph.IsPartial || graph.IsOwed {
		return nil, errors.New("not all roles and groups could be read")
	}
	return graph.Leading(access.Group, catalog.Likely), nil
}

func (w *watcher) HasReadTable() bool    { return w.wasRead || w.options.ShipSince != 0 }
func (*watcher) HandOver(*state.Store)   {} // It records each change as it finds it.
func (*watcher) TakeOver(kind.Kind) bool { return false }
func (*watcher) HowToResume() string     { return "the next run will find what this one did not" }

// Poll follows the timestamps, then looks into the count, and then takes one step of a comparison if that is due.
func (w *watcher) Poll(ctx context.Context, mayLookBack bool) (result kind.Result, err error) {
	if err := w.open(); err != nil {
		return result, err
	}
	changes, steps := w.watch.Changes(), w.watch.steps
	hasShipped := func() bool { return w.watch.Changes() > changes }
	defer func() { result.FoundRows = hasShipped() }()

	// The steps of a comparison follow at once on each other, and need not each begin with a poll.
	if !w.isStepping || time.Since(w.polledAt) >= w.pollInterval {
		if err := w.watch.Poll(ctx); err != nil {
			return kind.Result{MadeProgress: hasShipped() || w.watch.steps > steps}, err
		}
		w.polledAt = time.Now()
		w.owesRecount = true
	}
	w.isStepping = false
	if !mayLookBack {
		return result, nil
	}

	if w.owesRecount {
		if err := w.watch.Recount(ctx); err != nil {
			return kind.Result{LookBackErr: err, LookedBack: hasShipped()}, nil
		}
		w.owesRecount = false
	}
	isItsTurn := w.takesTurns && w.watch.HasMissedTurn(w.compareInterval, w.phase)
	if w.owesComparison || isItsTurn || w.watch.OwesComparison(w.compareInterval) {
		return w.compare(ctx), nil
	}
	return kind.Result{IsAtEnd: true}, nil
}

// compare takes one step of a comparison.
func (w *watcher) compare(ctx context.Context) kind.Result {
	wasLearnt := w.watch.IsLearnt()
	if err := w.watch.Compare(ctx); err != nil {
		return kind.Result{LookBackErr: err}
	}
	w.isStepping = w.watch.IsComparing() || !w.watch.IsLearnt()
	if w.isStepping {
		return kind.Result{LookedBack: true, HasMore: true}
	}

	w.owesComparison = false
	w.lastCompared.SetToCurrentTime()
	w.noteUnreadColumns()
	if !wasLearnt { // One more poll is due, as a count just after learning finds the rows that are hidden.
		return kind.Result{LookedBack: true, HasMore: true}
	}
	return kind.Result{LookedBack: true, IsAtEnd: true}
}

// open reads what was remembered, unless it has done so already.
func (w *watcher) open() error {
	if w.watch != nil {
		return nil
	}
	opened, err := Open(w.options)
	if err != nil {
		return err
	}
	w.watch = opened
	w.noteUnreadColumns()
	return nil
}

func (w *watcher) noteUnreadColumns() {
	if has, err := w.watch.rememberedColumns(); has != nil && err == nil { // A poll reports a store that cannot be read.
		w.status.SetUnreadColumns(coverage.UnreadColumns(w.planned, has))
	}
}
