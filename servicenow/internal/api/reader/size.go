package reader

import (
	"sync"
	"sync/atomic"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/limit"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
)

const (
	day     = 24 * 60 * 60
	forever = 200 * 365 * day

	// usualMinReach is as short as a range gets after a failure or two, which may be chance.
	usualMinReach = 60
	growAfter     = 8 // pages in a row that came whole
	strainedAfter = 3 // pages in a row that were too heavy
)

// sizer decides how much a reader asks for at once. Rows and range shrink
// together, because the time of a request goes either on checking each row's
// ACLs or, without an index, on the range itself.
type sizer struct {
	maxRows int
	rows    *limit.Limit
	reach   *limit.Limit // the longest range, in seconds
	isHeld  atomic.Bool

	mu       sync.Mutex
	fit      int // how many records like the last ones fit in a page's memory
	failures int // pages in a row that were too heavy
}

func newSizer(rows int, reach int64) *sizer {
	return &sizer{
		maxRows: rows, fit: rows,
		rows:  limit.New(limit.Policy{Min: 1, Max: int64(rows), GrowthPercent: 25, Streak: growAfter}),
		reach: limit.New(limit.Policy{Min: 1, Max: reach, GrowthPercent: 100, Streak: growAfter}),
	}
}

// limits returns the most rows and seconds for one request.
func (s *sizer) limits(records bool) (rows int, reach int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	rows = int(s.rows.Size())
	if records {
		rows = min(rows, s.fit)
	}
	return rows, s.reach.Size()
}

// isStrained reports whether the instance had better get one request at a time.
func (s *sizer) isStrained() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.failures >= strainedAfter
}

// isWide reports whether one record fills a page's memory, so that none may be read ahead.
func (s *sizer) isWide() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.fit == 1 && s.maxRows > 1
}

// shrinkRows follows a request for some rows that was too heavy.
func (s *sizer) shrinkRows(rows int, failure tableapi.Failure) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if failure.Total > 0 && s.failures > 0 {
		// One failure on a page of few rows may be chance, and sizes grow back slowly.
		rows = min(rows, failure.Total)
	}
	if failure.Kind == tableapi.Oversized {
		rows = min(rows, 2*failure.Rows) // Each try costs a huge download, so go straight to the rows that fitted.
	}
	s.rows.Fail(int64(rows))
	s.failures++
}

// shrinkReach follows a request over the given seconds that was too heavy.
func (s *sizer) shrinkReach(seconds int64) {
	if !s.isStrained() {
		seconds = max(seconds, 2*usualMinReach)
	}
	s.reach.Fail(seconds)
}

// grow follows any request that came whole, with so many rows from so many seconds.
func (s *sizer) grow(rows int, seconds int64) {
	isHeld := s.isHeld.Load()
	if !isHeld || 2*int64(rows) >= s.rows.Size() {
		s.rows.Succeed(0)
	}
	if !isHeld || 2*seconds >= s.reach.Size() {
		s.reach.Succeed(0)
	}
}

// HoldSizes is for while work that was too heavy waits for its next try. Sizes then grow only
// after requests that come near them, or small ones in between would undo what the failure taught.
func (r *Reader) HoldSizes(isHeld bool) { r.sizer.isHeld.Store(isHeld) }

// relax follows a page that came whole.
func (s *sizer) relax() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failures = 0
}

// weigh follows a page of records. One wide row among narrow ones says little,
// so only a page that comes near its memory limit lowers the number of rows. Wide
// rows come in runs, so a page of narrow ones at most doubles it.
func (s *sizer) weigh(rows, bytes int) {
	const aim = tableapi.PageBytes / 2
	s.mu.Lock()
	defer s.mu.Unlock()
	fit := max(1, int(aim*int64(rows)/int64(bytes+1)))
	if bytes > aim || fit > s.fit {
		s.fit = min(fit, 2*s.fit, s.maxRows)
	}
}
