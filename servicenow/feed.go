package servicenow

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/servicenow/internal/outlet"
	"github.com/uspadapters/usp-adapters/servicenow/internal/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/watch"
)

const (
	// failedPollsAllowed in a row, without progress, end a run that has an end,
	// and make any other unready.
	failedPollsAllowed = 3
	// halvingsAllowed more are granted to requests that were too heavy: it takes
	// that many to get from the largest page to one row.
	halvingsAllowed = 14

	longestRetry = 5 * time.Minute  // after a failed poll, however rare the schedule
	longestRest  = 30 * time.Minute // after requests that the instance cancelled
)

var errPollTimeout = errors.New("the poll ran into poll_timeout; it keeps its progress")

// kind is one way of collecting a table: a tail, a snapshot or a watch.
type kind interface {
	// poll makes one pass. It ships what is new, and then looks back at what may
	// have changed behind that, unless mayLookBack is false. Its error is that
	// of looking forward.
	poll(ctx context.Context, mayLookBack bool) (pollResult, error)
}

// pollResult is what a poll has achieved. It holds even if the poll failed.
type pollResult struct {
	madeProgress bool // it got a page further
	foundRows    bool
	hasMore      bool // it stopped at a cap, and is to go on at once

	lookBackErr error
	lookedBack  bool // looking back got further

	// In a run that has an end: whether the feed has reached it, or else how far off it is.
	isAtEnd bool
	endsIn  time.Duration
}

// feed runs one kind of feed: it schedules the polls, and decides what to do
// when they fail. Only its own goroutine touches it while it runs, apart from
// the outlet's ledger and the status, which have locks.
type feed struct {
	settings Feed
	config   *Config
	key      state.Key
	kind     kind
	outlet   *outlet.Outlet
	log      *slog.Logger
	status   feedStatus

	isOptional   bool      // it comes from a preset, and its table has never been read
	absentTables *sync.Map // of all the adapter's feeds, so that each is one warning

	pollIncomplete bool          // a poll that was due has not got to its end
	caughtUp       chan struct{} // closed when a poll has first got to its end

	forward, backward backoff
	lookBackAt        time.Time // when looking back may be tried again
	lookBackErr       error     // why it is still owed
	throttle          when.Throttle
}

// backoff counts the failures of one task since it last made progress.
type backoff struct{ failures, tooHeavy int }

// fail returns how long to wait before the next try, given the wait until the
// next scheduled one, and whether a run that has an end should give up.
func (b *backoff) fail(c *Config, err error, madeProgress bool, scheduled time.Duration) (wait time.Duration, givesUp bool) {
	if madeProgress {
		*b = backoff{}
	}
	b.failures++
	allowed, wait := failedPollsAllowed, min(scheduled, longestRetry)
	switch {
	case tableapi.TooHeavy(err):
		allowed += halvingsAllowed
		wait = min(c.RetryBaseDelay<<min(b.tooHeavy, 20), longestRest)
		b.tooHeavy++
	case needsPerson(err):
		allowed, wait = 1, min(scheduled, time.Hour)
	case errors.Is(err, errPollTimeout):
		allowed = 1
	case c.bounded() && tableapi.FailureIn(err).Status == http.StatusGatewayTimeout: // The reader asks for less after this too.
		allowed, wait = allowed+halvingsAllowed, c.retryPolicy().Delay(b.failures)
	case c.bounded():
		wait = c.retryPolicy().Delay(b.failures)
	}
	return wait, c.bounded() && b.failures >= allowed
}

func needsPerson(err error) bool {
	return reader.IsRefusal(err) || errors.Is(err, watch.ErrTooManyRows)
}

// stopsAdapter reports whether no feed can go on after an error.
func stopsAdapter(err error) bool {
	return errors.Is(err, ErrCredentials) || errors.Is(err, delivery.ErrSink)
}

// run polls until ctx ends, the run is complete, or the adapter must stop.
func (f *feed) run(ctx context.Context) error {
	wait := time.Until(f.status.read().restsUntil) // A snapshot may have inherited one.
	if f.settings.Schedule != "" && !f.config.bounded() && !f.pollIncomplete {
		wait = f.untilNextPoll(true)
		f.log.Info("waiting for the schedule", "first_poll", time.Now().Add(wait).UTC().Round(time.Second))
	}
	for {
		f.status.rest(wait)
		if err := when.Sleep(ctx, wait); err != nil {
			return err
		}
		mayLookBack := !time.Now().Before(f.lookBackAt)
		result, err := f.pollInTime(ctx, mayLookBack)
		f.pollIncomplete = result.hasMore || err != nil
		var isDone bool
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case stopsAdapter(err) || stopsAdapter(result.lookBackErr):
			return errors.Join(err, result.lookBackErr)
		case f.isOptional && tableapi.Is(err, tableapi.NoTable):
			f.noteAbsence()
			wait, isDone, err = time.Hour, f.config.bounded(), nil
		case err != nil:
			wait, err = f.afterFailure(&f.forward, err, result.madeProgress)
		default:
			wait, isDone, err = f.afterPoll(result, mayLookBack)
		}
		if isDone || err != nil {
			return err
		}
	}
}

func (f *feed) pollInTime(ctx context.Context, mayLookBack bool) (pollResult, error) {
	if limit := f.config.PollTimeout; limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, errPollTimeout)
		defer cancel()
	}
	return f.kind.poll(ctx, mayLookBack)
}

// untilNextPoll goes by the schedule or the interval. A feed that is quiet may slow down.
func (f *feed) untilNextPoll(isBusy bool) time.Duration {
	interval := f.settings.PollInterval
	if !isBusy {
		interval = max(interval, f.settings.IdleInterval)
	}
	next, _ := when.ParseSchedule(f.settings.Schedule, interval) // Validate has parsed it.
	return time.Until(next(time.Now()))
}

func (f *feed) noteAbsence() {
	f.status.setAbsent()
	if _, isSaid := f.absentTables.LoadOrStore(f.settings.Table, true); !isSaid {
		f.log.Warn("this instance has no such table, so the preset goes without it", "table", f.settings.Table)
	}
}

// afterPoll follows a poll that has shipped what is new. The feed has not
// recovered while it still owes a look back.
func (f *feed) afterPoll(result pollResult, mayLookBack bool) (wait time.Duration, isDone bool, err error) {
	f.forward, f.isOptional = backoff{}, false
	if result.lookBackErr != nil {
		rest, err := f.afterFailure(&f.backward, result.lookBackErr, result.lookedBack)
		if err != nil {
			return 0, false, err
		}
		f.lookBackAt, f.lookBackErr = time.Now().Add(rest), result.lookBackErr
	} else if mayLookBack && !result.hasMore {
		f.backward, f.lookBackErr = backoff{}, nil
	} else if result.lookedBack {
		f.backward = backoff{}
	}
	if f.lookBackErr == nil {
		f.noteSuccess()
	}
	if result.hasMore {
		return 0, false, nil
	}

	f.noteCaughtUp()
	wait = f.untilNextPoll(result.foundRows)
	switch {
	case f.lookBackErr != nil:
		wait = min(wait, time.Until(f.lookBackAt))
	case f.config.bounded():
		wait, isDone = min(wait, result.endsIn), result.isAtEnd
	}
	return wait, isDone, nil
}

func (f *feed) noteCaughtUp() {
	select {
	case <-f.caughtUp:
	default:
		close(f.caughtUp)
	}
}

func (f *feed) noteSuccess() {
	f.outlet.Metrics.LastSuccess.SetToCurrentTime()
	if since := f.status.succeed(); !since.IsZero() {
		f.throttle.Forget("poll failed")
		f.log.Info("feed recovered", "after", time.Since(since).Round(time.Second))
	}
}

// afterFailure reports a failed poll, and returns the wait before the next try,
// or the error with which a run that has an end gives up.
func (f *feed) afterFailure(b *backoff, err error, madeProgress bool) (time.Duration, error) {
	err = f.settings.spec().Explain(err)
	wait, givesUp := b.fail(f.config, err, madeProgress, f.untilNextPoll(true))
	isNewSort := f.status.fail(err, b.failures)
	f.outlet.Metrics.FailedPolls.Inc()
	if f.throttle.Allow("poll failed", 10*time.Minute) || isNewSort {
		message := "poll failed; the feed keeps its place"
		if b == &f.backward {
			message = "poll failed while looking back; new rows still ship, and the feed keeps its place"
		}
		f.log.Error(message, "error", err, "failures", b.failures)
	}
	if givesUp {
		return 0, err
	}
	return wait, nil
}
