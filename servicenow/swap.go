package servicenow

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/check"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

// sharedState is what outlives a swap: all the collectors that replace one another share it.
type sharedState struct {
	budget *tableapi.Budget
	owner  *state.Owner

	mu     sync.Mutex
	stores map[string]*state.Store // by file, or under "" the one in memory
	latest *state.Store            // of the last collector that ran with one
}

func newSharedState() *sharedState {
	return &sharedState{
		budget: tableapi.NewBudget(),
		owner:  new(state.Owner),
		stores: map[string]*state.Store{"": state.InMemory()},
	}
}

// openStore returns the store of a file, with what an earlier collector could not save in it.
func (s *sharedState) openStore(file string) (store *state.Store, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := s.stores[file]; known != nil {
		store, err = known.Reopen()
	} else {
		store, err = state.Open(file)
	}
	if err == nil {
		s.stores[file] = store
	}
	return store, err
}

// openStore claims the feeds' positions. A past range has no store.
func (c *collector) openStore() (err error) {
	if c.IsPastRange() {
		return nil
	}
	c.store, err = c.shared.openStore(c.StateFile)
	if errors.Is(err, state.ErrInUse) {
		return err
	} else if err != nil {
		return adapter.Mark(ErrConfig, fmt.Errorf("state_dir: %w", err))
	}
	c.store.LogTo(c.log)
	for _, key := range c.Parked {
		c.store.Park(key)
	}
	for _, f := range c.Feeds {
		switch {
		case !f.Kind.KeepsState():
		case c.store.Claim(f.Key, c.shared.owner):
			c.claimed = append(c.claimed, f.Key)
		default:
			err = errors.Join(err, fmt.Errorf("two adapters have a feed named %q with the same instance, "+
				"oid and sensor_seed_key, and would share its position: rename one", f.Name))
		}
	}
	if err != nil {
		return errors.Join(adapter.Mark(ErrConfig, err), c.closeStore())
	}
	return nil
}

func (c *collector) closeStore() error {
	if c.store == nil {
		return nil
	}
	for _, key := range c.claimed {
		c.store.Release(key)
	}
	return c.store.Close()
}

// reopenFormerStore returns the store from before a swap that has changed state_dir, or nil.
func (c *collector) reopenFormerStore() *state.Store {
	if c.store == nil || c.shared.latest == nil || c.shared.latest == c.store {
		return nil
	}
	former, _ := c.shared.latest.Reopen() // One that has gone has nothing to bring along.
	return former
}

// handOverPositions leaves with a store that has no file what the stopped feeds had acks for.
func (c *collector) handOverPositions() {
	for _, f := range c.feeds {
		if c.store != nil && !c.store.HasFile() {
			f.kind.HandOver(c.store)
		}
	}
}

func (c *collector) warnOfOrphans() {
	orphans, _ := c.store.Orphans() // Loading the feeds has read the file.
	for _, o := range orphans {
		c.log.Warn("a saved position belongs to no feed; if a feed was renamed, "+
			"or its instance, oid or sensor_seed_key changed, it has started afresh: "+
			"use lc_adapter state set to move it back, and state reset to drop this position",
			"saved_feed", o.Key.Feed, "instance", o.Key.Host, "sensor_seed_key", o.Key.Sensor,
			"position", when.Format(o.Position.Head))
	}
}

// feedByKey returns the feed with the given key, or nil. So does a nil collector.
func (c *collector) feedByKey(key state.Key) *feed {
	if c == nil {
		return nil
	}
	for _, f := range c.runningFeeds() {
		if f.Key == key {
			return f
		}
	}
	return nil
}

// Verify is the trial before a swap. It has a client of its own, which tries one
// login only: failed logins of both collectors count towards one lockout.
func (c *collector) Verify(ctx context.Context) error {
	trial, err := c.Connect(plan.Use{Budget: c.shared.budget})
	if err != nil {
		return err
	}
	defer trial.Close()
	running := map[*plan.Feed]check.RunningFeed{}
	for _, f := range c.Feeds {
		if old := c.previous.feedByKey(f.Key); old != nil {
			running[f] = check.RunningFeed{IsUnchanged: old.isSameAs(f), IsFailing: old.status.IsFailing()}
		}
	}
	err = check.BeforeSwap(ctx, trial, c.store, running)
	if trial.Client.LoginRefused() && c.previous != nil {
		c.previous.Client.CountFailedLogin()
	}
	return err
}

func (f *feed) isSameAs(other *plan.Feed) bool {
	return reflect.DeepEqual(f.Settings, other.Settings) &&
		(f.Transforms.Credentials == nil) == (other.Transforms.Credentials == nil)
}

// takeOver finishes at once, whatever the schedule, what the same feed of a replaced config left undone.
func (f *feed) takeOver(old *feed) {
	f.pollIncomplete = old.pollIncomplete || old.outlet.Ledger.CountUnacked() > 0
	if old.isSameAs(f.Feed) && f.kind.TakeOver(old.kind) && !f.pollIncomplete {
		f.status.Rest(old.status.RestLeft())
	}
}
