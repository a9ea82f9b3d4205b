package judge

import (
	"maps"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
)

// Limiter applies the rules' limits to findings that come in order of time. The zero value is ready for use.
type Limiter struct {
	quietUntil map[string]time.Time // by series
	prunedAt   time.Time
}

// Allows reports whether a finding is the first of its series in a period. One that has no series always is.
func (l *Limiter) Allows(series string, period time.Duration, at time.Time) bool {
	if series == "" {
		return true
	}
	if l.quietUntil == nil {
		l.quietUntil = map[string]time.Time{}
	}
	if at.Sub(l.prunedAt) >= when.Day {
		l.prunedAt = at
		maps.DeleteFunc(l.quietUntil, func(_ string, until time.Time) bool { return until.Before(at) })
	}
	if at.Before(l.quietUntil[series]) {
		return false
	}
	l.quietUntil[series] = at.Add(period)
	return true
}
