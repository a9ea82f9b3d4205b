package reader

import (
	"sync"

	"github.com/uspadapters/usp-adapters/servicenow/internal/tableapi"
)

const (
	day     = 24 * 60 * 60
	forever = 200 * 365 * day

	// usualLeastReach is as short as a range gets after a failure or two, which may be chance.
	usualLeastReach = 60
	growAfter       = 8 // pages in a row that came whole
	strainedAfter   = 3 // pages in a row that were too heavy
)

// sizer decides how much a reader asks for at once. Rows and range shrink
// together, because the time of a request goes either on checking each row's
// ACLs or, without an index, on the range itself.
type sizer struct {
	mostRows  int
	mostReach int64

	mu       sync.Mutex
	rows     int
	reach    int64 // the longest range, in seconds
	fit      int   // how many records like the last ones fit in a page's memory
	streak   int   // requests that came whole
	failures int   // pages in a row that were too heavy
}

func newSizer(rows int, reach int64) *sizer {
	return &sizer{mostRows: rows, mostReach: reach, rows: rows, reach: reach, fit: rows}
}

// limits returns the most rows and seconds for one request.
func (s *sizer) limits(records bool) (rows int, reach int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if records {
		return min(s.rows, s.fit), s.reach
	}
	return s.rows, s.reach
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
	return s.fit == 1 && s.mostRows > 1
}

// shrinkRows follows a request for limit rows that was too heavy. It goes by
// that request, so several that fail together halve the size only once.
func (s *sizer) shrinkRows(limit int, failure tableapi.Failure) {
	if failure.Total > 0 {
		limit = min(limit, failure.Total)
	}
	half := limit / 2
	if failure.Kind == tableapi.Oversized {
		half = min(half, failure.Rows) // Each try costs a huge download, so go straight to the rows that fitted.
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rows = max(1, min(s.rows, half))
	s.streak = 0
	s.failures++
}

// shrinkReach follows a request over the given seconds that was too heavy.
func (s *sizer) shrinkReach(seconds int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	least := min(s.reach, usualLeastReach)
	if s.failures >= strainedAfter {
		least = 1
	}
	s.reach = max(least, min(s.reach, seconds/2))
	s.streak = 0
}

// grow follows any request that came whole.
func (s *sizer) grow() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.streak++
	if s.streak == growAfter {
		s.rows = min(s.mostRows, s.rows+s.rows/4+1)
		s.reach = min(s.mostReach, 2*s.reach)
		s.streak = 0
	}
}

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
		s.fit = min(fit, 2*s.fit, s.mostRows)
	}
}

// restore follows the passing of the record that made pages too large.
func (s *sizer) restore() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rows = s.mostRows
}
