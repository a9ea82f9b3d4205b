package when

import "time"

// Range is the Unix seconds from From up to, but not including, To.
type Range struct {
	From int64 `json:"from"`
	To   int64 `json:"to"`
}

// Second returns the range that holds only the given second.
func Second(at int64) Range { return Range{From: at, To: at + 1} }

// Seconds returns d in whole seconds, rounded up.
func Seconds(d time.Duration) int64 { return int64((d + time.Second - 1) / time.Second) }

// IsEmpty reports whether the range holds no second.
func (r Range) IsEmpty() bool { return r.To <= r.From }

// Width is the number of seconds in the range.
func (r Range) Width() int64 { return max(0, r.To-r.From) }

// Contains reports whether a second lies in the range.
func (r Range) Contains(at int64) bool { return r.From <= at && at < r.To }

// Intersect returns the part that two ranges share, which may be empty.
func (r Range) Intersect(other Range) Range {
	return Range{From: max(r.From, other.From), To: min(r.To, other.To)}
}

// Overlaps reports whether two ranges share a second.
func (r Range) Overlaps(other Range) bool { return !r.Intersect(other).IsEmpty() }

// Union returns the shortest range that holds both. An empty one adds nothing.
func (r Range) Union(other Range) Range {
	switch {
	case r.IsEmpty():
		return other
	case other.IsEmpty():
		return r
	}
	return Range{From: min(r.From, other.From), To: max(r.To, other.To)}
}

// Span is the time from From up to To, which it leaves out. An end that is zero is open.
type Span struct{ From, To time.Time }

// Has reports whether a time lies in it.
func (s Span) Has(at time.Time) bool { return !at.Before(s.From) && (s.To.IsZero() || at.Before(s.To)) }
