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

const (
	// failedPollsAllowed in a row, without progress, end a run that has an end,
	// and make any other unready.
	failedPollsAllowed = 3
	longestRetry       = 5 * time.Minute  // after a failed poll, however rare the schedule
	longestRest        = 30 * time.Minute // after requests that the instance cancelled
)

var errPollTimeout = errors.New("the poll ran into poll_timeout; it keeps its progress")

// feed collects one table. Only its own goroutine touches it while it runs,
// apart from the ledger and the vitals, which have locks.
type feed struct {
	Feed
	config       *Config
	key          state.Key
	absentTables *sync.Map // of all the adapter's feeds, so that each is one warning
	optional     bool      // it comes from a preset, and the instance may lack its table
	reader       *reader
	ledger       *ledger
	clock        *clock
	ahead        chan struct{}
	meters       feedMeters
	log          *slog.Logger
	vitals       vitals

	at       mark // how far it has read; the ledger knows how far that is acknowledged
	reported mark // in its last status event; the heartbeat's goroutine owns it
	seen     window
	resume   *bookmark // where a poll stopped part-way through a slice

	snapshotAt time.Time           // when the snapshot that is under way began
	taken      map[uint64]struct{} // what it has shipped, if it is sorted
	paged      bool                // it has taken more than one page
	leftovers  []*parcel           // of the snapshot of a replaced config

	owing      bool      // a poll that was due has not got to its end
	began      time.Time // on the host
	until      int64     // where the run ends; 0 if it does not
	calibrated bool      // its start and end are on the instance's clock
	nextProbe  int64
	nextSweep  int64
	nextSample int64
	rotatedTo  int64 // a gap before this has been reported, or was never promised
	strain     int   // polls that were too heavy since a page last came whole
	dropped    int   // records that were too large
	pages      int   // since it started
	said       map[string]time.Time
}

// bookmark is the rest of a slice, and the horizon when its first part was read.
type bookmark struct {
	slice
	horizon int64
}

// run polls until ctx ends, the run is complete, or the adapter must stop.
func (f *feed) run(ctx context.Context) error {
	next, _ := parseSchedule(f.Schedule, f.PollInterval) // Validate has parsed it.
	wait := time.Until(f.vitals.read().restsUntil)       // A snapshot may have inherited one.
	if f.Schedule != "" && !f.config.bounded() && !f.owing {
		wait = time.Until(next(time.Now()))
		f.log.Info("waiting for the schedule", "first_poll", time.Now().Add(wait).UTC().Round(time.Second))
	}
	for ; len(f.leftovers) > 0; f.leftovers = f.leftovers[1:] {
		if err := f.ledger.send(ctx, f.leftovers[0]); err != nil {
			return sinkError(ctx, err)
		}
	}
	for {
		f.vitals.rest(wait)
		if err := when.Sleep(ctx, wait); err != nil {
			return err
		}
		pages := f.pages
		complete, err := f.pollInTime(ctx)
		f.owing = !complete || err != nil
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case errors.Is(err, adapter.ErrCredentials), errors.Is(err, errSink):
			return err
		case f.optional && is(err, noTable):
			f.vitals.setAbsent()
			if _, said := f.absentTables.LoadOrStore(f.Table, true); !said {
				f.log.Warn("this instance has no such table, so the preset goes without it", "table", f.Table)
			}
			if wait = time.Hour; f.config.bounded() {
				return nil
			}
		case err != nil:
			if wait, err = f.afterFailure(err, f.pages > pages, time.Until(next(time.Now()))); err != nil {
				return err
			}
		default:
			f.afterSuccess()
			if wait = 0; !complete {
				continue
			}
			if f.config.bounded() && (f.Snapshot || f.at.Head >= f.until) {
				if f.config.Latest != "" && f.at.Checkpoint < f.until {
					f.log.Warn("the range ends within checkpoint_lag of now, so rows may yet appear in it; to be sure, collect its end again later",
						"from", when.Format(f.at.Checkpoint))
				}
				return nil
			}
			if wait = time.Until(next(time.Now())); f.until != 0 {
				wait = min(wait, time.Unix(f.until, 0).Sub(f.clock.now()))
			}
		}
	}
}

func (f *feed) pollInTime(ctx context.Context) (complete bool, err error) {
	if limit := f.config.PollTimeout; limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, errPollTimeout)
		defer cancel()
	}
	if f.Snapshot {
		return true, f.snapshot(ctx)
	}
	return f.poll(ctx)
}

func (f *feed) afterSuccess() {
	f.strain, f.optional = 0, false
	f.meters.lastSuccess.SetToCurrentTime()
	if since := f.vitals.succeed(); !since.IsZero() {
		delete(f.said, "poll failed")
		f.log.Info("feed recovered", "after", time.Since(since).Round(time.Second))
	}
}

// afterFailure reports a failed poll, and returns the wait before the next, or
// the error with which a run that has an end gives up.
func (f *feed) afterFailure(err error, progressed bool, scheduled time.Duration) (time.Duration, error) {
	if fix := remedy(err, f.Feed); fix != "" {
		err = fmt.Errorf("read %s: %w: %s", f.Table, err, fix)
	} else {
		err = fmt.Errorf("read %s: %w", f.Table, err)
	}
	refused := is(err, forbidden, noTable, unauthorized, expired) || errors.Is(err, errColumn)
	failures, changed := f.vitals.fail(err, refused, progressed)
	f.meters.failedPolls.Inc()
	if f.due("poll failed", 10*time.Minute) || changed {
		f.log.Error("poll failed; the feed keeps its place", "error", err, "failures", failures)
	}

	allowed, wait := failedPollsAllowed, min(scheduled, longestRetry)
	switch {
	case tooHeavy(err):
		f.strain++
		allowed += 14 // Halving takes that many to get from the largest page to one row.
		wait = min(f.config.RetryBaseDelay<<min(f.strain-1, 20), longestRest)
	case refused:
		wait = min(scheduled, time.Hour)
	case f.config.bounded():
		wait = f.reader.client.retry.delay(failures)
	}
	if f.config.bounded() && (refused || failures >= allowed || errors.Is(err, errPollTimeout)) {
		return 0, err
	}
	return wait, nil
}

// due reports whether it is time to say a recurring thing again.
func (f *feed) due(topic string, every time.Duration) bool {
	if last, ok := f.said[topic]; ok && time.Since(last) < every {
		return false
	}
	f.said[topic] = time.Now()
	return true
}

// newScan prepares to read, one request at a time if the instance is straining.
func (f *feed) newScan(sel selection, maxPages int) *scan {
	s := &scan{reader: f.reader, sel: sel, maxPages: maxPages, width: f.config.MaxConcurrentRequests, ahead: f.ahead}
	if f.strain > 1 {
		s.width = 1
	}
	return s
}
