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
	behind := func(second int64) int64 { return max(0, time.Now().Unix()-second) }
	tails, errTails := store.Entries()
	for _, e := range tails {
		if at := e.Position; c.matches(e.Key) && !at.Reset {
			feeds = append(feeds, savedFeed{
				Key: e.Key, Table: at.Table, TimeField: at.TimeField, Position: when.Format(at.Head), Checkpoint: when.Format(at.Checkpoint),
				BehindSeconds: behind(at.Head), Saved: when.Format(e.Saved.Unix()), position: at,
			})
		}
	}
	watches, errWatches := store.Watches()
	for _, e := range watches {
		if !c.matches(e.Key) || !e.Watch.Learned {
			continue
		}
		// A feed that has become a watch keeps the position that it had as a tail, and no longer uses it.
		feeds = slices.DeleteFunc(feeds, func(f savedFeed) bool { return f.Key == e.Key && f.position.Head <= e.Watch.Polled })
		if !slices.ContainsFunc(feeds, func(f savedFeed) bool { return f.Key == e.Key }) {
			polled := when.Format(e.Watch.Polled)
			feeds = append(feeds, savedFeed{
				Key: e.Key, Table: e.Watch.Table, Position: polled, Checkpoint: polled,
				BehindSeconds: behind(e.Watch.Polled), Saved: polled, WatchedRows: &e.Rows,
			})
		}
	}
	return feeds, errors.Join(errTails, errWatches)
}

// chosenFeeds reads copies of the files, so that it works beside running adapters.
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
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", f.Feed, f.Table, f.Position, when.Short(time.Duration(f.BehindSeconds)*time.Second), f.Host, printable.Line(f.Sensor), f.OID)
	}
	return table.Flush()
}
