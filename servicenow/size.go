package servicenow

import (
	"errors"
	"sync"
)

const (
	day     = 24 * 60 * 60
	forever = 200 * 365 * day

	leastReach = 60
	growAfter  = 8 // pages in a row that came whole
)

// sizer decides how much a feed asks for at once. Rows and range shrink
// together, because the time of a request goes either on checking each row's
// ACLs or, without an index, on the range itself.
type sizer struct {
	mostRows  int
	mostReach int64

	mu     sync.Mutex
	rows   int
	reach  int64 // the longest range, in seconds
	fit    int   // how many records like the last ones fit in a page's memory
	streak int
}

func newSizer(f Feed) *sizer {
	reach := int64(forever)
	if mayRotate(f.Table) {
		reach = day
	}
	return &sizer{mostRows: f.PageSize, mostReach: reach, rows: f.PageSize, reach: reach, fit: f.PageSize}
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

// shrinkRows follows a request for limit rows that was too heavy. It goes by
// that request, so several that fail together halve the size only once.
func (s *sizer) shrinkRows(limit int, err error) {
	f, _ := errors.AsType[*failure](err)
	if f.total > 0 {
		limit = min(limit, f.total)
	}
	half := limit / 2
	if f.kind == oversized {
		half = min(half, f.rows) // Each try costs a huge download, so go straight to the rows that fitted.
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rows, s.streak = max(1, min(s.rows, half)), 0
}

// shrinkReach follows a request over the given seconds that was too heavy.
func (s *sizer) shrinkReach(seconds int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reach, s.streak = max(leastReach, min(s.reach, seconds/2)), 0
}

// grow follows any request that came whole.
func (s *sizer) grow() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.streak++; s.streak == growAfter {
		s.rows, s.reach, s.streak = min(s.mostRows, s.rows+s.rows/4+1), min(s.mostReach, 2*s.reach), 0
	}
}

// weigh follows a page of records. One wide row among narrow ones says little,
// so only a page that comes near its memory limit lowers the number of rows. Wide
// rows come in runs, so a page of narrow ones at most doubles it.
func (s *sizer) weigh(p *page) {
	const aim = pageBytes / 2
	s.mu.Lock()
	defer s.mu.Unlock()
	if fit := max(1, int(aim*int64(len(p.rows))/int64(len(p.data)+1))); len(p.data) > aim || fit > s.fit {
		s.fit = min(fit, 2*s.fit, s.mostRows)
	}
}

// restore follows the passing of the record that made pages too large.
func (s *sizer) restore() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rows = s.mostRows
}
