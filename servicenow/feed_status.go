package servicenow

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/tableapi"
)

// feedStatus is what other goroutines may know about a running feed.
type feedStatus struct {
	mu sync.Mutex
	feedState
}

type feedState struct {
	err          error // of the last poll
	failures     int   // polls in a row that failed without progress
	failingSince time.Time
	hasPolled    bool  // some poll has succeeded
	isAbsent     bool  // the instance lacks the table, and that is allowed
	recheckErr   error // of the last recheck

	restsUntil time.Time
	run        when.Range // of a tail, once the instance's clock is known; To is 0 if the run has no end

	older, newer lagSample
	gaining      []lagSample // the latest samples, as far back as it has been gaining
	losing       int         // samples in a row in which it was far behind and not gaining
}

// paceSamples are enough to even out the pages and sweeps of a slow instance.
const paceSamples = 15

func (s *feedState) addSample(sample lagSample) {
	if sample.lag >= s.older.lag {
		s.gaining = nil
	}
	s.gaining = append(slices.Clone(s.gaining[max(0, len(s.gaining)-paceSamples):]), sample)
	s.older, s.newer = cmp.Or(s.newer, sample), sample
}

// timeToGain is how long the feed will take to gain some time at its recent pace,
// given its lag now. It must be gaining.
func (s *feedState) timeToGain(left, lag time.Duration) time.Duration {
	since := s.older
	if len(s.gaining) > 0 && s.gaining[0].lag > since.lag {
		since = s.gaining[0]
	}
	share := float64(left) / float64(since.lag-lag)
	return max(time.Second, time.Duration(share*float64(time.Since(since.taken))).Round(time.Second))
}

// lagSample is how far behind a tail was at some moment.
type lagSample struct {
	taken time.Time
	lag   time.Duration
}

func (s *feedStatus) read() feedState {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.feedState
}

func (s *feedStatus) change(apply func(*feedState)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	apply(&s.feedState)
}

func (s *feedStatus) rest(d time.Duration) {
	s.change(func(f *feedState) { f.restsUntil = time.Now().Add(d) })
}

func (s *feedStatus) setAbsent() {
	s.change(func(f *feedState) { f.isAbsent, f.err, f.failures = true, nil, 0 })
}

// succeed returns since when polls had been failing, if they had.
func (s *feedStatus) succeed() (since time.Time) {
	s.change(func(f *feedState) {
		since = f.failingSince
		f.hasPolled, f.isAbsent = true, false
		f.err, f.failures, f.failingSince = nil, 0, time.Time{}
	})
	return since
}

// fail reports whether this failure is of another sort than the one before.
func (s *feedStatus) fail(err error, failures int) (isNewSort bool) {
	s.change(func(f *feedState) {
		if f.failingSince.IsZero() {
			f.failingSince = time.Now()
		}
		this, last := tableapi.FailureIn(err), tableapi.FailureIn(f.err)
		isNewSort = this.Kind != last.Kind || this.Status != last.Status || needsPerson(err) != needsPerson(f.err)
		f.err, f.failures, f.isAbsent = err, failures, false
	})
	return isNewSort
}
