package servicenow

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
)

// saveInterval leaves the disk the rest of the second within which an ack is to be durable.
const saveInterval = 400 * time.Millisecond

// saver keeps the acknowledged progress of an adapter's feeds in the state file.
type saver struct {
	store   *state.Store
	feeds   []*feed
	log     *slog.Logger
	changed chan struct{}

	mu       sync.Mutex
	err      error // of the last save
	saidFull time.Time
}

// openSaver claims the feeds' state, and refuses what they cannot go on from.
// The feeds of previous, which may be nil, are about to stop.
func openSaver(c *Config, feeds []*feed, previous *collector, log *slog.Logger) (*saver, error) {
	store, err := state.Open(state.File(c.StateDir, c.Output == outputStdout))
	if errors.Is(err, state.ErrInUse) {
		return nil, err
	} else if err != nil {
		return nil, adapter.Mark(adapter.ErrConfig, fmt.Errorf("state_dir: %w", err))
	}
	s := &saver{store: store, feeds: feeds, log: log, changed: make(chan struct{}, 1)}
	for _, f := range c.Feeds {
		if !f.enabled() {
			store.Park(c.stateKey(f.Name))
		}
	}
	entries, err := store.Entries()
	for _, f := range feeds {
		f.ledger.changed = s.wake
		others := store.Claim(f.key)
		if previous.feed(f.key) != nil {
			others--
		}
		if others > 0 {
			err = errors.Join(err, adapter.Mark(adapter.ErrConfig, fmt.Errorf(
				"two adapters have a feed named %q with the same instance, oid and sensor_seed_key, and would share its position: rename one", f.Name)))
		}
		for _, entry := range entries {
			if entry.Key == f.key {
				err = errors.Join(err, f.accepts(entry.Position))
			}
		}
	}
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func (s *saver) warnOfOrphans() {
	orphans, _ := s.store.Orphans() // Loading the feeds has read the file.
	for _, o := range orphans {
		s.log.Warn("a saved position belongs to no feed; if a feed was renamed, or its instance, oid or sensor_seed_key changed, it has started afresh: "+
			"use lc_adapter state set to move it back, and state reset to drop this position",
			"saved_feed", o.Key.Feed, "instance", o.Key.Host, "sensor_seed_key", o.Key.Sensor, "position", when.Format(o.Position.Head))
	}
}

func (s *saver) wake() {
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

func (s *saver) run(ctx context.Context) {
	for when.Sleep(ctx, saveInterval) == nil {
		select {
		case <-s.changed:
			_ = s.save() // It has logged the error, and tries again.
		case <-ctx.Done():
		}
	}
}

func (s *saver) save() error {
	var updates []state.Update
	var from []*feed
	for _, f := range s.feeds {
		if u, dirty := f.ledger.takeUnsaved(f.key); dirty {
			updates, from = append(updates, u), append(from, f)
		}
	}
	if len(updates) == 0 {
		return nil
	}
	err := s.store.Save(updates...)
	if err != nil {
		for i, f := range from {
			f.ledger.giveBack(updates[i])
		}
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil && s.err != nil {
		s.log.Info("progress is being saved again")
	} else if err != nil && (s.err == nil || time.Since(s.saidFull) >= time.Minute) {
		s.saidFull = time.Now()
		s.log.Error("PROGRESS IS NOT BEING SAVED: shipping goes on, but a restart would repeat records, and a feed that was never saved would start afresh; free space in state_dir", "error", err)
	}
	s.err = err
	return err
}

func (s *saver) lastError() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

func (s *saver) close() error {
	for _, f := range s.feeds {
		s.store.Release(f.key)
	}
	return s.store.Close()
}
