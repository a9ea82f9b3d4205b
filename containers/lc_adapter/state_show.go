package main

import (
	"errors"
	"fmt"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/uspadapters/usp-adapters/internal/printable"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
)

// savedFeed is one row of state show.
type savedFeed struct {
	state.Key
	Table         string `json:"table"`
	TimeField     string `json:"timestamp_field"`
	Position      string `json:"position"`
	Checkpoint    string `json:"checkpoint"`
	BehindSeconds int64  `json:"behind_seconds"`
	Saved         string `json:"saved"`
	WatchedRows   *int   `json:"watched_rows,omitempty"` // nil unless it is a watch, whose position is its last poll

	position state.Position
	file     string
}

// savedFeeds returns the tails, and then the watches, that have a place and fit the choice.
func savedFeeds(store *state.Store, c choice) (feeds []savedFeed, err error) {
	tails, errTails := store.Entries()
	for _, tail := range tails {
		at := tail.Position
		if !c.matches(tail.Key) || at.Reset {
			continue
		}
		feeds = append(feeds, savedFeed{
			Key:           tail.Key,
			Table:         at.Table,
			TimeField:     at.TimeField,
			Position:      when.Format(at.Head),
			Checkpoint:    when.Format(at.Checkpoint),
			BehindSeconds: secondsSince(at.Head),
			Saved:         when.Format(tail.Saved.Unix()),
			position:      at,
		})
	}

	watches, errWatches := store.Watches()
	for _, entry := range watches {
		if !c.matches(entry.Key) || !entry.Watch.Learned {
			continue
		}
		// A feed that has changed its kind is saved as both. The one that ran last is the one in use.
		asTail := slices.IndexFunc(feeds, func(f savedFeed) bool { return f.Key == entry.Key })
		if asTail >= 0 {
			if feeds[asTail].position.Head > entry.Watch.Polled {
				continue
			}
			feeds = slices.Delete(feeds, asTail, asTail+1)
		}
		polled := when.Format(entry.Watch.Polled)
		feeds = append(feeds, savedFeed{
			Key:           entry.Key,
			Table:         entry.Watch.Table,
			Position:      polled,
			Checkpoint:    polled,
			BehindSeconds: secondsSince(entry.Watch.Polled),
			Saved:         polled,
			WatchedRows:   &entry.Rows,
		})
	}
	return feeds, errors.Join(errTails, errWatches)
}

func secondsSince(second int64) int64 { return max(0, time.Now().Unix()-second) }

// chosenFeeds returns the feeds that fit a choice. It reads copies of the files, so it works beside running adapters.
func chosenFeeds(c choice) (all []savedFeed, err error) {
	for _, file := range c.files {
		store, err := state.OpenCopy(file)
		if err != nil {
			return nil, err
		}
		feeds, err := savedFeeds(store, c)
		if err := errors.Join(err, store.Close()); err != nil {
			return nil, err
		}
		for _, f := range feeds {
			f.file = file
			all = append(all, f)
		}
	}
	return all, nil
}

func (p *program) showState(c choice, asJSON bool) error {
	feeds, err := chosenFeeds(c)
	if err != nil {
		return err
	}
	if asJSON {
		return p.PrintJSON(feeds)
	}
	table := tabwriter.NewWriter(p.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "FEED\tTABLE\tPOSITION\tBEHIND\tINSTANCE\tSENSOR_SEED_KEY\tOID")
	for _, f := range feeds {
		if f.WatchedRows != nil {
			f.Table += fmt.Sprintf(" (watching %d rows)", *f.WatchedRows)
		}
		behind := when.Short(time.Duration(f.BehindSeconds) * time.Second)
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n",
			f.Feed, f.Table, f.Position, behind, f.Host, printable.Line(f.Sensor), f.OID)
	}
	return table.Flush()
}
