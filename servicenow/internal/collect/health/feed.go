package health

import (
	"cmp"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/coverage"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

// Feed is what other goroutines may know about a running feed. Set the exported fields before the first call.
type Feed struct {
	Name, Table string
	TimeField   string // empty for a feed that has no position in time
	Ledger      *delivery.Ledger
	Log         *slog.Logger

	mu    sync.Mutex
	state feedState
}

// FailedPollsAllowed is how many polls in a row must fail without progress to make a feed unready.
const FailedPollsAllowed = 3

type feedState struct {
	err           error // of the last poll
	failures      int   // polls in a row that failed without progress
	failingSince  time.Time
	succeededAt   time.Time // zero until some poll has
	isAbsent      bool      // the instance lacks the table, and that is allowed
	recheckErr    error     // of the last recheck
	unreadColumns []string  // that its rows should come with, and do not

	restsUntil time.Time
	run        when.Range // of a tail, once the instance's clock is known; To is 0 if the run has no end

	older, newer lagSample
	gaining      []lagSample // the latest samples, as far back as it has been gaining
	losing       int         // samples in a row in which it was far behind and not gaining
}

// paceSamples is how many samples a feed's pace is measured over. It evens out the pages of a slow instance.
const paceSamples = 15

func (s *feedState) addSample(sample lagSample) {
	if sample.lag >= s.older.lag {
		s.gaining = nil
	}
	dropped := max(0, len(s.gaining)-paceSamples)
	s.gaining = append(slices.Clone(s.gaining[dropped:]), sample)
	s.older = cmp.Or(s.newer, sample)
	s.newer = sample
}

// timeToGain estimates how long the feed needs to make up the time that is left, at its recent pace.
// lag is its lag now. Call it only while the feed is gaining.
func (s *feedState) timeToGain(left, lag time.Duration) time.Duration {
	since := s.older
	if len(s.gaining) > 0 && s.gaining[0].lag > since.lag {
		since = s.gaining[0]
	}
	share := float64(left) / float64(since.lag-lag)
	elapsed := time.Since(since.taken)
	needed := time.Duration(share * float64(elapsed))
	return max(time.Second, needed.Round(time.Second))
}

// lagSample is how far behind a tail was at some moment.
type lagSample struct {
	taken time.Time
	lag   time.Duration
}

func (f *Feed) read() feedState {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.state
}

func (f *Feed) change(apply func(*feedState)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	apply(&f.state)
}

// HasPosition reports whether the feed has a place in time, and so can be behind.
func (f *Feed) HasPosition() bool { return f.TimeField != "" && !f.IsAbsent() }

// IsAbsent reports whether the instance lacks the table, where that is allowed.
func (f *Feed) IsAbsent() bool { return f.read().isAbsent }

// IsFailing reports whether the last poll failed.
func (f *Feed) IsFailing() bool { return f.read().err != nil }

// RestLeft is the time until the next poll is due.
func (f *Feed) RestLeft() time.Duration { return time.Until(f.read().restsUntil) }

// Rest notes that the feed waits for its next poll.
func (f *Feed) Rest(d time.Duration) {
	f.change(func(s *feedState) { s.restsUntil = time.Now().Add(d) })
}

// SetRange notes what the run is to read, and the instance's time now. To is 0 if the run has no end.
func (f *Feed) SetRange(run when.Range, now time.Time) {
	f.change(func(s *feedState) { s.run = run })
	f.sampleLag(now)
}

// SetAbsent notes that a poll found no such table.
func (f *Feed) SetAbsent() {
	f.change(func(s *feedState) {
		s.isAbsent = true
		s.err = nil
		s.failures = 0
	})
}

// SetRecheckError notes the outcome of a recheck.
func (f *Feed) SetRecheckError(err error) { f.change(func(s *feedState) { s.recheckErr = err }) }

// SetUnreadColumns notes those that its rows should come with, and do not.
func (f *Feed) SetUnreadColumns(columns []string) {
	f.change(func(s *feedState) { s.unreadColumns = columns })
}

// Succeed notes that a poll succeeded. It returns when polls began to fail, or zero if they were not failing.
func (f *Feed) Succeed() (since time.Time) {
	f.change(func(s *feedState) {
		since = s.failingSince
		s.succeededAt = time.Now()
		s.isAbsent = false
		s.err = nil
		s.failures = 0
		s.failingSince = time.Time{}
	})
	return since
}

// Fail notes that a poll failed. It reports whether this failure is of another sort than the one before.
func (f *Feed) Fail(err error, failures int) (isNewSort bool) {
	f.change(func(s *feedState) {
		if s.failingSince.IsZero() {
			s.failingSince = time.Now()
		}
		this := tableapi.FailureIn(err)
		last := tableapi.FailureIn(s.err)
		refusalChanged := reader.IsRefusal(err) != reader.IsRefusal(s.err)
		isNewSort = this.Kind != last.Kind || this.Status != last.Status || refusalChanged
		s.err = err
		s.failures = failures
		s.isAbsent = false
	})
	return isNewSort
}

// lag is how far the acknowledged position is behind the instance's time.
func (f *Feed) lag(now time.Time) time.Duration {
	return max(0, now.Sub(time.Unix(f.Ledger.Position().Head, 0))).Truncate(time.Second)
}

func (f *Feed) sampleLag(now time.Time) {
	sample := lagSample{taken: time.Now(), lag: f.lag(now)}
	f.change(func(s *feedState) { s.addSample(sample) })
}

// ColumnObserver returns a function to be given a row of the feed now and then. It notes the columns that none has had.
func (f *Feed) ColumnObserver(planned *plan.Feed) func(row []byte) {
	seen := map[string]bool{}
	expected := coverage.ExpectedColumns(planned)
	return func(row []byte) {
		f.change(func(s *feedState) {
			if hasAll := len(seen) > 0 && len(s.unreadColumns) == 0; hasAll {
				return
			}
			for _, column := range expected {
				seen[column] = seen[column] || len(msgp.Locate(column, row)) > 0
			}
			s.unreadColumns = coverage.UnreadColumns(planned, func(column string) bool { return seen[column] })
		})
	}
}
