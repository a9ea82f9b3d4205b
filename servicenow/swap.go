package servicenow

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/inspect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/tableapi"
)

// lineage is what outlives a swap: all the collectors that replace one another share it.
type lineage struct {
	budget *tableapi.Budget

	mu     sync.Mutex
	stores map[string]*state.Store // by file, or under "" the one in memory
	claims map[state.Key]int
	latest *state.Store // of the last collector that ran with one
}

func newLineage() *lineage {
	return &lineage{budget: tableapi.NewBudget(), stores: map[string]*state.Store{"": state.InMemory()}, claims: map[state.Key]int{}}
}

// openStore claims the feeds' positions. A past range has no store.
func (c *collector) openStore() (err error) {
	if c.config.Latest != "" {
		return nil
	}
	path := ""
	if c.config.keepsStateFile() {
		path = state.File(c.config.StateDir, c.config.Output == outputStdout)
	}
	l := c.lineage
	l.mu.Lock()
	if known := l.stores[path]; known != nil {
		c.store, err = known.Reopen()
	} else {
		c.store, err = state.Open(path)
	}
	if err == nil {
		l.stores[path] = c.store
		err = c.claimPositions()
	}
	l.mu.Unlock()
	switch {
	case err == nil, errors.Is(err, state.ErrInUse):
		return err
	case c.store == nil:
		return adapter.Mark(ErrConfig, fmt.Errorf("state_dir: %w", err))
	}
	return errors.Join(adapter.Mark(ErrConfig, err), c.closeStore())
}

// claimPositions refuses a position that an adapter of another lineage holds.
func (c *collector) claimPositions() (err error) {
	for _, f := range c.config.Feeds {
		key := c.config.stateKey(f.Name)
		if !f.enabled() || f.Snapshot {
			c.store.Park(key)
			continue
		}
		c.claimed = append(c.claimed, key)
		others := c.store.Claim(key) - c.lineage.claims[key]
		c.lineage.claims[key]++
		if others > 0 {
			err = errors.Join(err, fmt.Errorf("two adapters have a feed named %q with the same instance, oid and sensor_seed_key, and would share its position: rename one", f.Name))
		}
	}
	return err
}

func (c *collector) closeStore() error {
	if c.store == nil {
		return nil
	}
	c.lineage.mu.Lock()
	defer c.lineage.mu.Unlock()
	for _, key := range c.claimed {
		c.store.Release(key)
		c.lineage.claims[key]--
	}
	return c.store.Close()
}

// loadPosition returns a tail's saved position, or nil, and fills its window. If a
// swap has changed state_dir, the position comes along from the store before.
func (c *collector) loadPosition(key state.Key, t *tail) (*state.Position, error) {
	if c.store == nil {
		return nil, nil
	}
	remember := func(v state.Version) { t.seen.add(v) }
	if former := c.lineage.latest; former != nil && former != c.store {
		if former, err := former.Reopen(); err == nil { // One that has gone has nothing to bring along.
			defer former.Close()
			saved, err := former.Load(key, remember)
			if err != nil {
				return nil, err
			}
			if saved != nil && saved.Table == t.start.identity.Table && saved.TimeField == t.start.identity.TimeField {
				saved.ReceiptsFrom = 0
				c.store.Record(state.Update{Key: key, Position: *saved, Seen: t.seen.versions(onwards(0)), Replace: true})
				return saved, nil
			}
			t.seen = window{}
		}
	}
	return c.store.Load(key, remember)
}

// handOverPositions leaves with a store that has no file what the stopped tails had acks for.
func (c *collector) handOverPositions() {
	for _, f := range c.feeds {
		if t, ok := f.kind.(*tail); ok && c.store != nil && !c.store.HasFile() {
			t.handOver(c.store, f.key)
		}
	}
}

func (c *collector) warnOfOrphans() {
	orphans, _ := c.store.Orphans() // Loading the feeds has read the file.
	for _, o := range orphans {
		c.log.Warn("a saved position belongs to no feed; if a feed was renamed, or its instance, oid or sensor_seed_key changed, it has started afresh: "+
			"use lc_adapter state set to move it back, and state reset to drop this position",
			"saved_feed", o.Key.Feed, "instance", o.Key.Host, "sensor_seed_key", o.Key.Sensor, "position", when.Format(o.Position.Head))
	}
}

// namesake returns the feed with the given key, or nil. So does a nil collector.
func (c *collector) namesake(key state.Key) *feed {
	if c == nil {
		return nil
	}
	for _, f := range c.runningFeeds() {
		if f.key == key {
			return f
		}
	}
	return nil
}

// Verify is the trial before a swap. It has a client of its own, which tries one
// login only: failed logins of both collectors count towards one lockout.
func (c *collector) Verify(ctx context.Context) error {
	options := c.clientOptions
	options.Login.OneTry, options.Observer = true, nil
	a := c.describe()
	a.Client = tableapi.New(options)
	a.Source = reader.NewSource(a.Client, 1)
	for i, settings := range c.config.activeFeeds() {
		if old := c.previous.namesake(a.Feeds[i].Key); old != nil {
			a.Feeds[i].IsUnchanged = reflect.DeepEqual(old.settings, settings)
			a.Feeds[i].WasFailing = old.status.read().err != nil
		}
	}
	err := inspect.Refusal(inspect.Preflight(ctx, a, c.store, inspect.ForSwap))
	if a.Client.LoginRefused() && c.previous != nil {
		c.previous.client.CountFailedLogin()
	}
	return err
}

// takeOver finishes at once, whatever the schedule, what the same feed of a
// replaced config left undone. An unchanged snapshot goes on where it stopped,
// so that the swap does not ship the table again.
func (f *feed) takeOver(old *feed) {
	unacked := old.outlet.Ledger.Unacked()
	f.pollIncomplete = old.pollIncomplete || len(unacked) > 0
	successor, isSnapshot := f.kind.(*snapshot)
	predecessor, wasSnapshot := old.kind.(*snapshot)
	if !isSnapshot || !wasSnapshot || !reflect.DeepEqual(old.settings, f.settings) {
		return
	}
	successor.run = predecessor.run
	successor.run.leftovers = append(unacked, predecessor.run.leftovers...)
	if !f.pollIncomplete {
		f.status.rest(time.Until(old.status.read().restsUntil))
	}
}
