package servicenow

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/limit"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/health"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/kind"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/outlet"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

const (
	longestRetry = 5 * time.Minute  // after a failed poll, however rare the schedule
	longestRest  = 30 * time.Minute // after requests that the instance cancelled
)

var errPollTimeout = errors.New("the poll ran into poll_timeout; it keeps its progress")

// feed runs one kind of feed: it schedules the polls, and decides what to do
// when they fail. Only its own goroutine touches it while it runs, apart from
// the outlet's ledger and the status, which have locks.
type feed struct {
	*plan.Feed
	plan     *plan.Plan
	kind     kind.Kind
	outlet   *outlet.Outlet
	log      *slog.Logger
	status   *health.Feed
	rechecks *rechecks // nil if it has none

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
func (b *backoff) fail(
	p *plan.Plan, err error, madeProgress bool, scheduled time.Duration,
) (wait time.Duration, givesUp bool) {
	if madeProgress {
		*b = backoff{}
	}
	b.failures++
	allowed, wait := health.FailedPollsAllowed, min(scheduled, longestRetry)
	switch {
	case tableapi.TooHeavy(err):
		allowed += limit.MaxHalvings
		wait = min(p.RetryBaseDelay<<min(b.tooHeavy, 20), longestRest)
		b.tooHeavy++
	case reader.IsRefusal(err):
		allowed, wait = 1, min(scheduled, time.Hour)
	case errors.Is(err, errPollTimeout):
		allowed = 1
	case p.HasEnd() && tableapi.FailureIn(err).Status == http.StatusGatewayTimeout:
		// The reader asks for less after this too.
		allowed, wait = allowed+limit.MaxHalvings, p.RetryPolicy().Delay(b.failures)
	case p.HasEnd():
		wait = p.RetryPolicy().Delay(b.failures)
	}
	return wait, p.HasEnd() && b.failures >= allowed
}

// stopsAdapter reports whether no feed can go on after an error.
func stopsAdapter(err error) bool {
	return errors.Is(err, ErrCredentials) || errors.Is(err, delivery.ErrSink)
}

// run polls until ctx ends, the run is complete, or the adapter must stop.
func (f *feed) run(ctx context.Context) error {
	wait := f.status.RestLeft() // A snapshot may have inherited one.
	if f.Settings.Schedule != "" && !f.plan.HasEnd() && !f.pollIncomplete {
		wait = f.untilNextPoll(true)
		f.log.Info("waiting for the schedule", "first_poll", time.Now().Add(wait).UTC().Round(time.Second))
	}
	for {
		f.status.Rest(wait)
		if err := when.Sleep(ctx, wait); err != nil {
			return err
		}
		mayLookBack := !time.Now().Before(f.lookBackAt)
		result, err := f.pollInTime(ctx, mayLookBack)
		f.pollIncomplete = result.HasMore || err != nil
		var isDone bool
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case stopsAdapter(err) || stopsAdapter(result.LookBackErr):
			return errors.Join(err, result.LookBackErr)
		case f.isOptional && tableapi.Is(err, tableapi.NoTable):
			f.noteAbsence()
			wait, isDone, err = time.Hour, f.plan.HasEnd(), nil
		case err != nil:
			wait, err = f.afterFailure(&f.forward, err, result.MadeProgress)
		default:
			wait, isDone, err = f.afterPoll(result, mayLookBack)
		}
		if isDone || err != nil {
			return err
		}
	}
}

func (f *feed) pollInTime(ctx context.Context, mayLookBack bool) (kind.Result, error) {
	if timeout := f.plan.PollTimeout; timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, timeout, errPollTimeout)
		defer cancel()
	}
	return f.kind.Poll(ctx, mayLookBack)
}

// untilNextPoll goes by the schedule or the interval. A feed that is idle may slow down.
func (f *feed) untilNextPoll(isBusy bool) time.Duration {
	next := f.Idle
	if isBusy {
		next = f.Busy
	}
	return time.Until(next(time.Now()))
}

func (f *feed) noteAbsence() {
	f.status.SetAbsent()
	if _, isSaid := f.absentTables.LoadOrStore(f.Table, true); !isSaid {
		f.log.Warn("this instance has no such table, so the preset goes without it", "table", f.Table)
	}
}

// afterPoll follows a poll that has shipped what is new. The feed has not
// recovered while it still owes a look back.
func (f *feed) afterPoll(result kind.Result, mayLookBack bool) (wait time.Duration, isDone bool, err error) {
	f.forward, f.isOptional = backoff{}, false
	if result.LookBackErr != nil {
		rest, err := f.afterFailure(&f.backward, result.LookBackErr, result.LookedBack)
		if err != nil {
			return 0, false, err
		}
		f.lookBackAt, f.lookBackErr = time.Now().Add(rest), result.LookBackErr
	} else if mayLookBack && !result.HasMore {
		f.backward, f.lookBackErr = backoff{}, nil
	} else if result.LookedBack {
		f.backward = backoff{}
	}
	if f.lookBackErr == nil {
		f.noteSuccess()
	}
	if result.HasMore {
		return 0, false, nil
	}

	f.noteCaughtUp()
	wait = f.untilNextPoll(result.FoundRows)
	switch {
	case f.lookBackErr != nil:
		wait = min(wait, time.Until(f.lookBackAt))
	case f.plan.HasEnd():
		wait, isDone = min(wait, result.EndsIn), result.IsAtEnd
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
	if since := f.status.Succeed(); !since.IsZero() {
		f.throttle.Forget("poll failed")
		f.log.Info("feed recovered", "after", time.Since(since).Round(time.Second))
	}
}

// afterFailure reports a failed poll, and returns the wait before the next try,
// or the error with which a run that has an end gives up.
func (f *feed) afterFailure(b *backoff, err error, madeProgress bool) (time.Duration, error) {
	err = f.Explain(err)
	wait, givesUp := b.fail(f.plan, err, madeProgress, f.untilNextPoll(true))
	isNewSort := f.status.Fail(err, max(f.forward.failures, f.backward.failures))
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
