package servicenow

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/servicenow/internal/inspect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/metrics"
	"github.com/uspadapters/usp-adapters/servicenow/internal/outlet"
	"github.com/uspadapters/usp-adapters/servicenow/internal/proof"
	"github.com/uspadapters/usp-adapters/servicenow/internal/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
	"github.com/uspadapters/usp-adapters/servicenow/internal/watch"
)

// open prepares a collector, which is to take over from previous if that is not nil.
func open(ctx context.Context, written Config, previous *collector) (*collector, error) {
	began := time.Now()
	resolved, err := written.resolved(ctx)
	if err != nil {
		return nil, err
	}
	config := resolved.expanded()
	c := &collector{
		config: &config, advice: resolved.advice(), log: config.logger().With("adapter", config.Name), metrics: metrics.New(),
		began: began, previous: previous, lineage: newLineage(), rejections: delivery.NewRejections(),
		running: make(chan struct{}), done: make(chan struct{}),
	}
	if previous != nil {
		c.lineage = previous.lineage
	}
	if c.clientOptions, err = config.clientOptions(written); err != nil {
		return nil, err
	}
	c.clientOptions.Budget, c.clientOptions.Observer, c.clientOptions.Log = c.lineage.budget, c.metrics, c.log
	c.client = tableapi.New(c.clientOptions)

	if written.stateHome != "" && config.keepsStateFile() {
		c.fallBackToMemoryIfNeeded()
	}
	if err := c.openStore(); err != nil {
		return nil, err
	}
	findings := inspect.Preflight(ctx, c.describe(), c.store, inspect.ForStart)
	if err := inspect.Refusal(findings); err != nil {
		return nil, errors.Join(err, c.closeStore())
	}
	for _, f := range findings {
		c.log.Warn(f.Sentence())
	}
	c.reading, c.stopReading = context.WithCancelCause(context.Background())
	c.draining, c.stopDraining = context.WithCancel(context.Background())
	return c, nil
}

// fallBackToMemoryIfNeeded gives up a default state folder that cannot be written.
func (c *collector) fallBackToMemoryIfNeeded() {
	err := state.CanHoldFiles(c.config.StateDir)
	if err != nil && !state.IsFull(err) { // A full disk may get room again, and the store waits for that.
		c.stateErr, c.config.StateDir = err, ""
	}
}

// buildFeeds gives each feed its kind and its position. The previous collector has stopped.
func (c *collector) buildFeeds(sink Sink) error {
	source := reader.NewSource(c.client, c.config.MaxConcurrentRequests)
	source.OnUnprovenEnd = c.reportUnprovenEnd
	directory := transform.NewDirectory(source, c.config.QueryNoDomain, c.log)
	absentTables := &sync.Map{}
	for _, settings := range c.config.activeFeeds() {
		_, isPreset := c.config.presetFeed(settings)
		f := &feed{
			settings: settings, config: c.config, key: c.config.stateKey(settings.Name), log: c.log.With("feed", settings.Name),
			isOptional: isPreset, absentTables: absentTables, caughtUp: make(chan struct{}),
		}
		stage, _ := settings.transforms() // Validate has compiled them.
		if *settings.Context {
			stage.Directory = directory
		}
		var err error
		switch {
		case settings.Snapshot:
			f.outlet = c.newOutlet(f, sink, stage, nil)
			f.kind = &snapshot{reader: source.Reader(settings.spec()), outlet: f.outlet}
		case settings.Watch:
			err = c.buildWatch(f, sink, stage, source)
		default:
			err = c.buildTail(f, sink, stage, source)
		}
		if err != nil {
			return adapter.Mark(ErrConfig, err)
		}
		if old := c.previous.namesake(f.key); old != nil && !c.config.bounded() {
			f.takeOver(old)
		}
		c.feeds = append(c.feeds, f)
	}
	return nil
}

// newOutlet returns an outlet whose ledger records its progress in store, unless that is nil.
func (c *collector) newOutlet(f *feed, sink Sink, stage transform.Stage, store *state.Store) *outlet.Outlet {
	meters := c.metrics.Feed(f.settings.Name, delivery.GapReasons, delivery.MismatchReasons)
	ledger := delivery.NewLedger(delivery.Options{Sink: sink, Store: store, Key: f.key, OnAck: func(n int) { meters.Acked.Add(float64(n)) }})
	c.rejections.Watch(f.settings.Name, ledger)
	keepLosses := func(...state.Loss) {}
	if c.config.keepsStateFile() && f.settings.canBeRechecked() {
		keepLosses = func(losses ...state.Loss) { c.store.Amend(f.key, nil, losses) }
	}
	return &outlet.Outlet{
		KeepLosses: keepLosses,
		Adapter:    c.config.Name, Feed: f.settings.Name, Table: f.settings.Table,
		Ledger: ledger, Stage: stage, Clock: c.client.Clock(), Metrics: meters, Log: f.log,
	}
}

func (c *collector) buildTail(f *feed, sink Sink, stage transform.Stage, source *reader.Source) error {
	config, settings, spec := c.config, f.settings, f.settings.spec()
	var file *state.Store
	if config.keepsStateFile() {
		file = c.store
	}
	f.outlet = c.newOutlet(f, sink, stage, file)
	t := &tail{
		tailSettings: tailSettings{
			lag: config.CheckpointLag, lateWindow: *config.LateWindow, maxPages: *settings.MaxPages,
			lookBackTime: max(time.Second, min(settings.PollInterval, time.Minute)),
		},
		reader: source.Reader(spec), outlet: f.outlet,
		probe: tailProbe{arbiter: source.Arbiter(spec), hasSoundColumns: f.isOptional && settings.hasPlatformKeys()},
		start: tailStart{
			began: c.began, hasEarliest: config.Earliest != "" || config.Latest != "", isOnce: config.Once,
			identity:      state.Position{Table: settings.Table, TimeField: settings.TimestampField, Filter: settings.identity()},
			keepsReceipts: file != nil && settings.canBeRechecked(),
			onRange:       func(run when.Range) { f.status.change(func(s *feedState) { s.run = run }); c.sampleLag(f) },
		},
	}
	f.kind = t
	t.start.earliest, _ = config.earliest() // Validate has parsed both.
	if config.Latest != "" {
		latest, _ := when.ParseMoment(config.Latest)
		t.start.latest = &latest
	}
	if file != nil && settings.recheckWindow() > 0 {
		t.reportsLosses = true
		r := &rechecks{feed: f, outlet: c.newOutlet(f, sink, stage, nil), lastFinished: c.metrics.LastRecheck(settings.Name)}
		for _, form := range slices.CompactFunc([]Feed{config.asReleased(settings), settings}, func(a, b Feed) bool { return a.Query == b.Query }) {
			r.recheckers = append(r.recheckers, &proof.Rechecker{
				Reader: source.Reader(form.spec()), Outlet: r.outlet, Store: file, Key: f.key, Filter: form.identity(), Window: settings.recheckWindow(),
			})
		}
		c.rechecks = append(c.rechecks, r)
	}

	saved, err := c.loadPosition(f.key, t)
	if err != nil {
		return err
	}
	t.begin(saved)
	f.isOptional = f.isOptional && !t.at.TableRead
	if c.store != nil && file == nil { // So that the next config's preflight sees what the position is in.
		c.store.Record(state.Update{Key: f.key, Position: t.at.Position, Replace: true})
	}
	return nil
}

func (c *collector) buildWatch(f *feed, sink Sink, stage transform.Stage, source *reader.Source) error {
	redactor, credentials := stage.Redactor, stage.Credentials
	stage.Redactor, stage.Credentials = nil, nil // The watch redacts before it compares.
	f.outlet = c.newOutlet(f, sink, stage, nil)
	options := watch.Options{
		Source: source, Spec: f.settings.spec(), Redactor: redactor, Credentials: credentials, Outlet: f.outlet, Store: c.store, Key: f.key,
		Identity: f.settings.identity(), Lag: c.config.CheckpointLag, Lateness: c.config.CheckpointLag + *c.config.LateWindow,
	}
	asTail, errTail := c.store.Load(f.key, func(state.Version) {})
	if asTail != nil && asTail.Table == f.settings.Table && asTail.TableRead && !asTail.Reset {
		options.ShipSince = asTail.Head // The feed was a tail, and leaves no gap by becoming a watch.
	}
	saved, errWatch := c.store.Watch(f.key)
	f.isOptional = f.isOptional && options.ShipSince == 0 && (saved == nil || !saved.Learned)
	f.kind = &watcher{
		options: options, pollInterval: f.settings.PollInterval, compareInterval: f.settings.CompareInterval,
		owesComparison: c.config.Once, lastCompared: c.metrics.LastRecheck(f.settings.Name),
	}
	return errors.Join(errTail, errWatch)
}
