package servicenow

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/secret"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/usp"
)

// resolved returns a valid config with its references replaced by their values.
func (c Config) resolved(ctx context.Context) (Config, error) {
	if err := c.Validate(); err != nil {
		return c, adapter.Mark(ErrConfig, err)
	}
	client := c.ClientOptions
	if !c.usesCloud() { // So a preview needs no access to an installation key that it will not use.
		c.ClientOptions = usp.Options{Identity: usp.Identity{OID: client.Identity.OID}, SensorSeedKey: client.SensorSeedKey}
	}
	c, err := secret.Resolve(ctx, c, organization(client))
	if err != nil {
		return c, err
	}
	return c, adapter.Mark(ErrConfig, c.Validate())
}

// organization says where the hive secrets of a config with these options are kept.
func organization(o usp.Options) secret.Organization {
	return secret.Organization{OID: o.Identity.OID, ProxyURL: o.Proxy.URL, ProxyUsername: o.Proxy.Username, ProxyPassword: string(o.Proxy.Password)}
}

// open prepares a collector, which is to take over from previous if that is not nil.
func open(ctx context.Context, written Config, previous *collector) (*collector, error) {
	began := time.Now()
	resolved, err := written.resolved(ctx)
	if err != nil {
		return nil, err
	}
	c := resolved.expanded()
	log := c.logger().With("adapter", c.Name)
	for _, p := range resolved.advice() {
		log.Warn(p.String())
	}
	client, err := newClient(written, c, log)
	if err != nil {
		return nil, adapter.Mark(ErrConfig, err)
	}

	co := &collector{
		config: &c, log: log, client: client, began: began, previous: previous,
		notices: &ledger{}, rejections: &rejections{noted: make(chan struct{}, 1)}, done: make(chan struct{}),
	}
	co.reading, co.stopReading = context.WithCancelCause(context.Background())
	co.draining, co.stopDraining = context.WithCancel(context.Background())
	ahead := make(chan struct{}, 3*c.MaxConcurrentRequests)
	absentTables := &sync.Map{}
	for _, spec := range c.Feeds {
		if !spec.enabled() {
			continue
		}
		f := &feed{
			Feed: spec, config: &c, key: c.stateKey(spec.Name), optional: c.isPreset(spec), absentTables: absentTables,
			reader: newReader(client, spec), clock: client.clock, ahead: ahead,
			meters: client.meters.feed(spec.Name), log: log.With("feed", spec.Name), said: map[string]time.Time{},
		}
		f.ledger = &ledger{onAck: func(n int) { f.meters.acked.Add(float64(n)) }}
		co.feeds = append(co.feeds, f)
	}

	// A past range neither reads nor moves the live feeds' state.
	if positioned := co.positioned(); c.StateDir != "" && c.Latest == "" && len(positioned) > 0 {
		co.saver, err = openSaver(&c, positioned, previous, log)
	} else {
		for _, f := range positioned {
			if old := previous.feed(f.key); old != nil && c.Latest == "" {
				err = errors.Join(err, f.accepts(old.ledger.position().Position))
			}
		}
	}
	if err != nil {
		return nil, err
	}
	return co, nil
}

// positioned returns the feeds that follow a time column.
func (co *collector) positioned() []*feed {
	return slices.DeleteFunc(slices.Clone(co.feeds), func(f *feed) bool { return f.Snapshot })
}

// restore gives each feed its position, and saves those that are new before anything ships.
func (co *collector) restore() error {
	for _, f := range co.positioned() {
		var saved *state.Position
		if old := co.previous.feed(f.key); co.saver != nil {
			var err error
			if saved, err = co.saver.store.Load(f.key, func(v state.Version) { f.seen.add(v) }); err != nil {
				return adapter.Mark(ErrConfig, err)
			}
		} else if old != nil && co.config.Latest == "" {
			saved, f.seen = old.bequeath()
		}
		f.begin(saved, co.began)
	}
	for _, f := range co.feeds {
		if old := co.previous.namesake(f.key); old != nil && !co.config.bounded() {
			f.takeOver(old)
		}
	}
	co.previous = nil
	if co.saver != nil {
		co.saver.warnOfOrphans()
		_ = co.saver.save() // A full disk stops nothing, and save has said so.
	}
	return nil
}

func cloudError(err error) error {
	switch {
	case errors.Is(err, usp.ErrIdentity), errors.Is(err, usp.ErrProxyLogin):
		return adapter.Mark(ErrCredentials, err)
	case errors.Is(err, usp.ErrOptions):
		return adapter.Mark(ErrConfig, err)
	}
	return err
}
