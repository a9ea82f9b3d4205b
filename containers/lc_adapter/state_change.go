package main

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
)

// setState moves a feed to the time that a text gives.
func (p *program) setState(c choice, feed, text string) error {
	moment, err := when.ParseMoment(text)
	if err != nil {
		return adapter.Mark(adapter.ErrConfig, err)
	}
	to := moment.At(time.Now()).Unix()
	if to > time.Now().Unix() {
		return host.Usagef("%s is in the future, so the feed would pass over records that do not exist yet; "+
			"a time without a zone is UTC", when.Format(to))
	}
	return p.changeState(c, feed, func(store *state.Store, f savedFeed) (string, error) {
		if f.WatchedRows != nil {
			return "", host.Usagef("feed %q is a watch, which remembers rows and has no position to move: "+
				"state reset makes it learn its table anew", feed)
		}
		store.Record(state.Update{Key: f.Key, Position: f.position.StartingAt(to, state.ReasonSet)})
		return "is now at " + when.Format(to) + ": " + effectOfMove(f, to), nil
	})
}

// effectOfMove says what becomes of the records between a feed's position and another second.
func effectOfMove(f savedFeed, to int64) string {
	switch {
	case to > f.position.Head:
		return fmt.Sprintf("records from %s up to %s will be skipped, as will late rows before them, "+
			"and the next run reports a gap", f.Position, when.Format(to))
	case to < f.position.Head:
		return fmt.Sprintf("records from %s up to %s will be sent again", when.Format(to), f.Position)
	}
	return "nothing will be skipped or sent again"
}

// resetState forgets a feed's position, or the rows that a watch remembers.
func (p *program) resetState(c choice, feed string) error {
	return p.changeState(c, feed, func(store *state.Store, f savedFeed) (string, error) {
		if f.WatchedRows != nil {
			return resetWatch(store, f)
		}
		return resetTail(store, f), nil
	})
}

func resetTail(store *state.Store, f savedFeed) (effect string) {
	position := f.position
	position.Reset = true
	store.Record(state.Update{Key: f.Key, Position: position})
	return fmt.Sprintf("is reset, and will start from backfill or earliest: "+
		"if that is before %s, the records between will be sent again; "+
		"if it is after, they will be skipped, and the next run reports a gap", f.Position)
}

// resetWatch makes a watch learn its table anew. It keeps the time of its last poll, to ship what was updated since.
func resetWatch(store *state.Store, f savedFeed) (effect string, err error) {
	saved, err := store.Watch(f.Key)
	if err != nil {
		return "", err
	}
	const reason = "an operator reset it, so a row that was planted, removed or silently edited " +
		"before it learnt the table anew is treated as normal"
	store.RecordWatch(state.WatchUpdate{Key: f.Key, Watch: saved.Relearning(reason), Replace: true})
	return fmt.Sprintf("has forgotten its %d rows, and will learn its table anew: rows updated since %s will ship, "+
		"and one that was removed or edited in silence meanwhile will go unseen", *f.WatchedRows, f.Position), nil
}

// stateChange changes what is saved of a feed, and says what effect that will have.
type stateChange func(*state.Store, savedFeed) (effect string, err error)

// changeState applies a change to the one feed that is meant.
func (p *program) changeState(c choice, name string, change stateChange) (err error) {
	feeds, err := chosenFeeds(c)
	if err != nil {
		return err
	}
	feed, err := onlyFeedNamed(name, feeds)
	if err != nil {
		return err
	}
	store, err := state.Open(feed.file)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	store.LogTo(slog.New(slog.NewTextHandler(p.Stderr, nil)))
	// The adapter may have saved once more before it let go of the file.
	if feeds, err = savedFeeds(store, c); err != nil {
		return err
	}
	if feed, err = onlyFeedNamed(name, feeds); err != nil {
		return err
	}
	effect, err := change(store, feed)
	if err != nil {
		return err
	}
	if err := store.Flush(); err != nil {
		return err
	}
	fmt.Fprintf(p.Stdout, "feed %q %s\n", name, effect)
	return nil
}

// onlyFeedNamed returns the feed that has a name. It fails if none or several do.
func onlyFeedNamed(name string, feeds []savedFeed) (savedFeed, error) {
	var names []string
	for _, f := range feeds {
		names = append(names, f.Feed)
	}
	feeds = slices.DeleteFunc(feeds, func(f savedFeed) bool { return f.Feed != name })
	switch {
	case len(feeds) == 0:
		return savedFeed{}, host.Usagef("no feed named %q has a saved position (those that have: %q); "+
			"a new feed starts from earliest", name, names)
	case len(feeds) > 1:
		return savedFeed{}, host.Usagef("%d feeds are named %q: "+
			"pick one with instance=, oid= or sensor_seed_key=, as state show lists them", len(feeds), name)
	}
	return feeds[0], nil
}
