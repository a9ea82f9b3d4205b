package servicenow

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/health"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/kind"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/metrics"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/outlet"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/snapshot"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/watch"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/check"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

// kinds is the table that a new kind of feed adds a row to.
var kinds = map[string]func(kind.Parts) (kind.Kind, error){
	"tail":     newTail,
	"snapshot": snapshot.New,
	"watch":    watch.New,
}

// open prepares a collector, which is to take over from previous if that is not nil.
func open(ctx context.Context, written settings.Config, stateHome string, previous *collector) (*collector, error) {
	began := time.Now()
	p, err := plan.Resolve(ctx, written, plan.Options{StateHome: stateHome})
	if err != nil {
		return nil, err
	}
	c := &collector{
		log: p.Log(), metrics: metrics.New(), began: began, previous: previous, shared: newSharedState(),
		rejections: delivery.NewRejections(), running: make(chan struct{}), done: make(chan struct{}),
	}
	if previous != nil {
		c.shared = previous.shared
	}
	if c.Session, err = p.Connect(plan.Use{IsService: true, Budget: c.shared.budget, Observer: c.metrics}); err != nil {
		return nil, err
	}
	if p.HasDefaultStateDir() && p.StateFile != "" {
		c.fallBackToMemoryIfNeeded()
	}
	if c.exceptions, err = check.Exceptions(p); err != nil {
		return nil, err
	}
	if err := c.openStore(); err != nil {
		return nil, err
	}
	warnings, err := check.BeforeStart(p, c.store)
	if err != nil {
		return nil, errors.Join(err, c.closeStore())
	}
	for _, warning := range warnings {
		c.log.Warn(warning.Sentence())
	}
	c.reading, c.stopReading = context.WithCancelCause(context.Background())
	c.draining, c.stopDraining = context.WithCancel(context.Background())
	return c, nil
}

// fallBackToMemoryIfNeeded gives up a default state folder that cannot be written.
func (c *collector) fallBackToMemoryIfNeeded() {
	err := state.CanHoldFiles(c.StateDir)
	if err != nil && !state.IsFull(err) { // A full disk may get room again, and the store waits for that.
		c.stateErr, c.StateFile = err, ""
	}
}

// buildFeeds gives each feed its kind and its position. The previous collector has stopped.
func (c *collector) buildFeeds(sink Sink) error {
	c.Source.OnUnprovenEnd = c.reportUnprovenEnd
	c.monitor = &health.Monitor{Adapter: c.Name, Clock: c.Client.Clock(), Budget: c.shared.budget, Cloud: c.cloud}
	absentTables := &sync.Map{}
	var err error
	if c.enricher, err = enrich.New(c.Plan, c.Source, c.store); err != nil {
		return adapter.Mark(ErrConfig, err)
	}
	c.enricher.OnGap = c.countGap
	c.monitor.Enricher = c.enricher
	c.monitor.HasPreset = c.Preset != ""
	c.monitor.Tier = c.Tier
	if err := c.openCasework(); err != nil {
		return adapter.Mark(ErrConfig, err)
	}
	if c.casework != nil {
		c.enricher.Site = c.casework.judge
	}
	former := c.reopenFormerStore()
	if former != nil {
		defer former.Close()
	}
	for _, planned := range c.Feeds {
		f := &feed{
			Feed:         planned,
			plan:         c.Plan,
			log:          c.log.With("feed", planned.Name),
			absentTables: absentTables,
			caughtUp:     make(chan struct{}),
		}
		stage := planned.Transforms
		stage.Scripts.Key = plan.DigestKey(c.store)
		if planned.HasContext {
			stage.Directory = c.enricher.Directory
		}
		f.outlet = c.newOutlet(f, sink, stage, planned.FollowsTime())
		f.status = &health.Feed{Name: f.Name, Table: f.Table, TimeField: f.TimeField, Ledger: f.outlet.Ledger, Log: f.log}
		f.outlet.Observe = f.status.ColumnObserver(planned) // A watch ships in another way, and goes by its saved rows.
		parts := kind.Parts{
			Session:     c.Session,
			Feed:        planned,
			Outlet:      f.outlet,
			Status:      f.status,
			Metrics:     c.metrics,
			Enricher:    c.enricher,
			Began:       c.began,
			Store:       c.store,
			FormerStore: former,
		}
		if f.kind, err = kinds[planned.Kind.Name()](parts); err != nil {
			return adapter.Mark(ErrConfig, err)
		}
		f.isOptional = planned.IsPreset && !f.kind.HasReadTable()
		if c.StateFile != "" && planned.RecheckWindow > 0 {
			if f.rechecks, err = newRechecks(f, parts, c.newOutlet(f, sink, stage, false)); err != nil {
				return adapter.Mark(ErrConfig, err)
			}
		}
		if old := c.previous.feedByKey(f.Key); old != nil && !c.HasEnd() {
			f.takeOver(old)
		}
		c.feeds, c.monitor.Feeds = append(c.feeds, f), append(c.monitor.Feeds, f.status)
	}
	return nil
}

// newOutlet returns one with a ledger of its own, which may keep the feed's position in the state file.
func (c *collector) newOutlet(f *feed, sink Sink, stage transform.Stage, keepsPosition bool) *outlet.Outlet {
	meters := c.metrics.Feed(f.Name, delivery.GapReasons, delivery.MismatchReasons)
	countAcks := func(n int) { meters.Acked.Add(float64(n)) }
	options := delivery.Options{Sink: sink, Key: f.Key, OnAck: countAcks, OnSend: c.judgeEvents}
	if keepsPosition && c.StateFile != "" {
		options.Store = c.store
	}
	ledger := delivery.NewLedger(options)
	c.rejections.Watch(f.Name, ledger)
	keepLosses := func(...state.Loss) {}
	if c.StateFile != "" && f.HasFixedPast() {
		keepLosses = func(losses ...state.Loss) { c.store.Amend(f.Key, nil, losses) }
	}
	return &outlet.Outlet{
		Annotate:   c.enricher.AnnotatorOf(f.Feed),
		Adapter:    c.Name,
		Feed:       f.Name,
		Table:      f.Table,
		Ledger:     ledger,
		Stage:      stage,
		Clock:      c.Client.Clock(),
		Metrics:    meters,
		Log:        f.log,
		KeepLosses: keepLosses,
	}
}
