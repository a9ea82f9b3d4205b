package servicenow

import (
	"context"
	"errors"
	"fmt"
	"reflect"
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
	c, err := secret.Resolve(ctx, c, client)
	if err != nil {
		return c, err
	}
	return c, adapter.Mark(ErrConfig, c.Validate())
}

// open prepares an instance, which is to take over from previous if that is not nil.
func open(ctx context.Context, written Config, previous *instance) (*instance, error) {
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

	in := &instance{
		config: &c, log: log, client: client, began: began, previous: previous,
		notices: &ledger{}, rejections: &rejections{noted: make(chan struct{}, 1)}, done: make(chan struct{}),
	}
	in.reading, in.stopReading = context.WithCancelCause(context.Background())
	in.draining, in.stopDraining = context.WithCancel(context.Background())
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
		in.feeds = append(in.feeds, f)
	}

	// A past range neither reads nor moves the live feeds' state.
	if positioned := in.positioned(); c.StateDir != "" && c.Latest == "" && len(positioned) > 0 {
		in.saver, err = openSaver(&c, positioned, previous, log)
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
	return in, nil
}

// positioned returns the feeds that follow a time column.
func (in *instance) positioned() []*feed {
	return slices.DeleteFunc(slices.Clone(in.feeds), func(f *feed) bool { return f.Snapshot })
}

// feed returns the feed whose position has the given key, or nil. So does a nil instance.
func (in *instance) feed(key state.Key) *feed {
	if in == nil || in.config.Latest != "" {
		return nil
	}
	for _, f := range in.feeds {
		if f.key == key && !f.Snapshot {
			return f
		}
	}
	return nil
}

// twin returns the feed that has the same key and settings, or nil. So does a nil instance.
func (in *instance) twin(f *feed) *feed {
	if in != nil {
		for _, other := range in.feeds {
			if other.key == f.key && reflect.DeepEqual(other.Feed, f.Feed) {
				return other
			}
		}
	}
	return nil
}

// restore gives each feed its position, and saves those that are new before anything ships.
func (in *instance) restore() error {
	for _, f := range in.positioned() {
		var saved *state.Position
		if old := in.previous.feed(f.key); in.saver != nil {
			var err error
			if saved, err = in.saver.store.Load(f.key, func(v state.Version) { f.seen.add(v) }); err != nil {
				return adapter.Mark(ErrConfig, err)
			}
		} else if old != nil && in.config.Latest == "" {
			saved, f.seen = old.bequeath()
		}
		f.begin(saved, in.began)
	}
	for _, f := range in.feeds {
		if old := in.previous.twin(f); old != nil && f.Snapshot && !in.config.bounded() {
			f.inheritSnapshot(old)
		}
	}
	in.previous = nil
	if in.saver != nil {
		in.saver.warnOfOrphans()
		_ = in.saver.save() // A full disk stops nothing, and save has said so.
	}
	return nil
}

// Verify proves that both ends accept the instance, and that each new or
// changed feed names a table and columns that exist.
func (in *instance) Verify(ctx context.Context) error {
	if in.config.usesCloud() {
		if err := usp.Verify(ctx, in.config.ClientOptions); err != nil {
			return cloudError(err)
		}
	}
	var refusal error
	admitted := false
	for _, f := range in.feeds {
		unchanged := in.previous.twin(f) != nil
		if admitted && unchanged {
			continue
		}
		sample, err := f.reader.peek(ctx, f.reader.keys.fields)
		switch {
		case is(err, forbidden), is(err, noTable) && (f.optional || unchanged): // It may be waiting for a grant.
			refusal = err
			continue
		case err != nil && !is(err, noTable):
			return err
		case err != nil:
		case len(sample.rows) > 0 && !sample.has(f.IDField):
			err = f.reader.lacks("id_field", f.IDField)
		case len(sample.rows) > 0 && !f.Snapshot && !sample.has(f.TimestampField):
			err = f.reader.lacks("timestamp_field", f.TimestampField)
		}
		if admitted = true; err != nil && !unchanged {
			return adapter.Mark(ErrConfig, fmt.Errorf("feed %q: %w", f.Name, err))
		}
	}
	if !admitted {
		return adapter.Mark(ErrConfig, fmt.Errorf("no feed can be read: %w", refusal))
	}
	return nil
}

func cloudError(err error) error {
	switch {
	case errors.Is(err, usp.ErrIdentity):
		return adapter.Mark(ErrCredentials, err)
	case errors.Is(err, usp.ErrOptions):
		return adapter.Mark(ErrConfig, err)
	}
	return err
}
