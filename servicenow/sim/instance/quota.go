package instance

import (
	"slices"
	"time"
)

// Quota says which requests are too heavy for the instance. Such a request
// holds an API thread for the 60 s of the time quota and then fails, however
// small its page. The zero value lets all requests through.
type Quota struct {
	// Width is the widest range of sys_created_on or sys_updated_on that the
	// instance can search; zero for any. A range with no start begins at the
	// table's oldest row, and none reaches past the present. A query that names
	// its rows by sys_id, or by a range of them, has no width.
	Width time.Duration
	// Rows is the most rows that a query may match; zero for any number.
	Rows int
	// CountsOnly spares requests that send sysparm_no_count=true.
	CountsOnly bool
	// Failure is how the request fails; nil for Cancelled500.
	Failure Fault
	// AtOnce fails without the wait, for tests on real time.
	AtOnce bool
}

func (q Quota) exceededBy(s *search, request *Request) bool {
	if q.CountsOnly && !request.Counts() {
		return false
	}
	return q.Width > 0 && s.width(request.Time) > q.Width || q.Rows > 0 && s.count() > q.Rows
}

func (q Quota) fail(answer *reply) {
	if q.Failure == nil {
		Cancelled500(answer)
	} else {
		q.Failure(answer)
	}
}

// width is that of the widest branch of the query.
func (s *search) width(now time.Time) time.Duration {
	if s.size == 0 {
		return 0
	}
	oldest := parseStamp(s.table.value(0, createdColumn))
	var widest time.Duration
	for _, b := range s.branches {
		widest = max(widest, b.width(oldest, now))
	}
	return widest
}

func (b branch) width(oldest, now time.Time) time.Duration {
	var starts []time.Time
	ends := []time.Time{now}
	for _, c := range b {
		t := c[0]
		switch {
		case len(c) > 1: // Alternatives bound nothing.
		case t.column == idColumn && slices.Contains([]string{"=", "IN", ">=", "<"}, t.operator):
			return 0
		case t.column != createdColumn && t.column != updatedColumn:
		case t.operator == "=":
			return 0
		case t.operator == ">" || t.operator == ">=":
			starts = append(starts, parseStamp(t.operand))
		case t.operator == "<" || t.operator == "<=":
			ends = append(ends, parseStamp(t.operand))
		}
	}
	start := oldest
	if len(starts) > 0 {
		start = slices.MaxFunc(starts, time.Time.Compare)
	}
	return slices.MinFunc(ends, time.Time.Compare).Sub(start)
}

// parseStamp undoes Stamp. An empty value gives the zero time.
func parseStamp(stamp string) time.Time {
	t, _ := time.Parse(time.DateTime, stamp)
	return t
}
