package servicenow

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
)

// stateKey names a feed's state. A preview's does not depend on settings that
// a preview can do without.
func (c *Config) stateKey(feed string) state.Key {
	root, _ := c.root() // Validate has parsed it.
	key := state.Key{Host: root.Host + root.Path, Feed: feed}
	if c.Output != outputStdout {
		key.OID, key.Sensor = strings.ToLower(c.ClientOptions.Identity.OID), c.ClientOptions.SensorSeedKey
	}
	return key
}

// identity is the part of a position that says what it is a position in.
func (f *feed) identity() state.Position {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%s\x00%t", strings.Join(f.reader.filter.branches, "^NQ"), f.IDField, f.QueryNoDomain))
	return state.Position{Table: f.Table, TimeField: f.TimestampField, Filter: fmt.Sprintf("%x", sum[:8])}
}

// accepts refuses a position that was kept for some other table or column.
func (f *feed) accepts(saved state.Position) error {
	if saved.Reset || saved.Table == f.Table && saved.TimeField == f.TimestampField {
		return nil
	}
	fix := "give the feed a new name"
	if dir := f.config.StateDir; dir != "" {
		narrow := ""
		if f.config.Output == outputStdout {
			narrow = " output=stdout"
		}
		fix = fmt.Sprintf("stop the adapter and run: lc_adapter state reset %q %q%s; or %s", dir, f.Name, narrow, fix)
	}
	return adapter.Mark(adapter.ErrConfig, fmt.Errorf("feed %q has a position in %s by %s, but now reads %s by %s: to start afresh, %s",
		f.Name, saved.Table, saved.TimeField, f.Table, f.TimestampField, fix))
}

// begin gives the feed its position: the saved one if there is one, with the
// versions in f.seen, or else the start that the config asks for.
func (f *feed) begin(saved *state.Position, began time.Time) {
	f.began = began
	identity := f.identity()
	switch {
	case saved == nil:
		earliest, _ := f.config.earliest() // Validate has parsed it.
		start := earliest.At(began).Unix()
		f.at.Position = state.Position{Start: start, Floor: start, Checkpoint: start, Head: start, HostClock: earliest.Relative()}
		f.log.Info("starting afresh, with no saved position", "from", when.Format(start))
		f.rotatedTo = began.Unix() - seconds(retention[f.Table]) + day // What was gone before it started is no gap.
	case saved.Reset:
		f.at.Position = *saved // It stays as it is until the clock shows where the feed starts.
		identity = *saved
	default:
		f.at.Position = *saved
		f.log.Info("resuming from saved state, which overrides backfill and earliest", "position", when.Format(saved.Head))
		if saved.Filter != identity.Filter {
			f.log.Warn("the feed's query, id_field or domains have changed; it keeps its position, and history is not re-read "+
				"before applies_from (lc_adapter state set does that); a new id_field repeats the records since then",
				"applies_from", when.Format(saved.Floor))
		}
		// What was shipped is the best guess at what the instance will count.
		shipped := f.seen.between(saved.Floor, saved.Head)
		f.seen.untally(saved.Head, forever)
		for i := range shipped {
			shipped[i].rows = len(shipped[i].digests)
		}
	}
	f.at.Table, f.at.TimeField, f.at.Filter = identity.Table, identity.TimeField, identity.Filter
	f.reported = f.at
	f.ledger.move(f.at)
}

// calibrate moves the times that were chosen by the host's clock to the
// instance's. The start is fixed by when the process began, however late the
// first answer comes.
func (f *feed) calibrate(ctx context.Context) error {
	skew := f.clock.skew()
	at := &f.at.Position
	switch {
	case at.Reset:
		earliest, _ := f.config.earliest()
		identity := f.identity()
		*at = at.StartingAt(earliest.At(f.began.Add(skew)).Unix(), state.ReasonReset)
		at.Table, at.TimeField, at.Filter = identity.Table, identity.TimeField, identity.Filter
		f.rotatedTo = f.began.Unix() - seconds(retention[f.Table]) + day
	case at.HostClock:
		start := at.Start + int64(skew/time.Second)
		at.Start, at.Floor, at.Checkpoint, at.Head, at.HostClock = start, start, start, start, false
	}
	f.ledger.move(f.at)
	f.calibrated = true
	if skew.Abs() > time.Minute {
		f.log.Warn("the instance's clock differs from this host's; the feed goes by the instance's", "instance_ahead_by", when.Short(skew))
	}

	if f.config.Latest != "" {
		latest, _ := when.ParseMoment(f.config.Latest)
		f.until = latest.At(f.began.Add(skew)).Unix()
	} else if f.config.Once {
		// The clock runs up to a second late, and the second in which the run began counts.
		f.until = f.clock.now().Add(-time.Since(f.began)).Unix() + 2
	}
	f.vitals.setRange(at.Head, f.until)
	if wait := time.Unix(f.until, 0).Sub(f.clock.now()); wait <= 2*time.Second {
		return when.Sleep(ctx, wait)
	}
	return nil
}
