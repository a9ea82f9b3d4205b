package servicenow

import "math"

// pace decides how many seconds to cut from a range so that they hold about a
// page. Real tables come in bursts and long silences, so it learns from the
// count of each slice.
type pace struct {
	width int64
	left  int   // the most rows that the range can still hold
	known int64 // the end of the furthest slice that it has learnt from

	steady    bool // the last slice was well filled, so several like it may be read at once
	exploring bool // it was not, and the next is being read
	bursty    bool // some slice was well filled
	// silent means that such a burst has just ended. The next is likely to be as
	// dense, so it pays to send a scout to where that begins.
	silent bool
}

// firstPace knows nothing yet. A day is cheap to count, and enough to learn from.
func firstPace() *pace { return &pace{width: day, left: math.MaxInt} }

// paceAfter goes by the density of the page that a slice overflowed.
func paceAfter(p piece, offset int) *pace {
	next := &pace{width: day, left: max(0, p.total-offset-len(p.rows))}
	if n := len(p.rows); n > 0 && next.left > 0 {
		next.steady, next.bursty, next.width = true, true, widthFor(p.rows[n-1].At-p.rows[0].At+1, n+p.hidden, p.limit)
	}
	return next
}

// widthFor leaves room in the page, because a slice that overflows costs another
// request; but a narrow one rounds up, if that fits, rather than go half empty.
func widthFor(seconds int64, rows, limit int) int64 {
	width := max(1, seconds*int64(limit-limit/10)/int64(rows))
	if (width+1)*int64(rows) <= seconds*int64(limit) {
		width++
	}
	return width
}

// cut returns where the next slice of a range ends, and whether it is only to
// be scouted for its first row.
func (p *pace) cut(from, to int64, limit int, reach int64) (end int64, scout bool) {
	width := p.width
	if scout = p.silent && p.left > limit; scout || p.left <= limit {
		width = to - from
	}
	p.exploring, p.silent = !p.steady, false
	return min(to, from+min(width, reach)), scout
}

// learn takes in the count of a slice. Empty ones come back first, so it
// believes the furthest rather than the latest.
func (p *pace) learn(s slice, rows, limit int) {
	const growth = 8
	filled := rows*growth >= limit
	if p.left, p.bursty = p.left-rows, p.bursty || filled; s.to <= p.known {
		return
	}
	p.known, p.exploring = s.to, false
	switch {
	case filled:
		p.steady, p.silent, p.width = true, false, widthFor(s.to-s.from, rows, limit)
	case rows == 0 && p.bursty:
		p.steady, p.silent = false, true
	default:
		p.steady, p.silent, p.width = false, false, growth*(s.to-s.from)
	}
}

// scouted returns the pace for what a scout found in a slice, and starts afresh
// for the range beyond it.
func (p *pace) scouted(s slice) *pace {
	burst := &pace{width: p.width, left: p.left, steady: true}
	*p = pace{width: s.to - s.from, left: p.left, known: max(p.known, s.to)}
	return burst
}
