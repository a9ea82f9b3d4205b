package reader

import (
	"math"

	"github.com/uspadapters/usp-adapters/internal/when"
)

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
	// dense, so it pays to ask where that begins.
	silent bool
}

// stoppedPace is the width of the slices at which a scan stopped, somewhere in a range.
type stoppedPace struct {
	near  when.Range
	width int64
}

// paceFor returns the pace with which to begin. Knowing nothing, it takes a day,
// which is enough to learn from. But a backlog is read in many polls, and each
// would have the instance count the rest of that day again.
func (r *Reader) paceFor(todo []Slice) *pace {
	if stopped := r.stopped.Load(); stopped != nil && len(todo) > 0 && stopped.near.Contains(todo[0].From) {
		return &pace{width: stopped.width, left: math.MaxInt, steady: true, bursty: true}
	}
	return &pace{width: day, left: math.MaxInt}
}

// paceAfter goes by the density of the page that a slice overflowed.
func paceAfter(p Piece, offset int) *pace {
	next := &pace{width: day, left: max(0, p.Total-offset-len(p.Rows))}
	if n := len(p.Rows); n > 0 && next.left > 0 {
		next.steady, next.bursty = true, true
		next.width = widthFor(p.Rows[n-1].At-p.Rows[0].At+1, n+p.hidden, p.limit)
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

// cut returns where the next slice of a range ends, and whether only its first
// row is to be found.
func (p *pace) cut(r when.Range, limit int, reach int64) (end int64, firstRowOnly bool) {
	firstRowOnly = p.silent && p.left > limit
	width := p.width
	if firstRowOnly || p.left <= limit {
		width = r.Width()
	}
	p.exploring, p.silent = !p.steady, false
	return min(r.To, r.From+min(width, reach)), firstRowOnly
}

// learn takes in the count of a slice. Empty ones come back first, so it
// believes the furthest rather than the latest.
func (p *pace) learn(r when.Range, rows, limit int) {
	const growth = 8
	filled := rows*growth >= limit
	p.left -= rows
	p.bursty = p.bursty || filled
	if r.To <= p.known {
		return
	}
	p.known, p.exploring = r.To, false
	switch {
	case filled:
		p.steady, p.silent = true, false
		p.width = widthFor(r.Width(), rows, limit)
	case rows == 0 && p.bursty:
		p.steady, p.silent = false, true
	default:
		p.steady, p.silent = false, false
		p.width = growth * r.Width()
	}
}

// foundFirstRow returns the pace for the burst that begins in a range, and
// starts afresh for the time beyond it.
func (p *pace) foundFirstRow(r when.Range) *pace {
	burst := &pace{width: p.width, left: p.left, steady: true}
	*p = pace{width: r.Width(), left: p.left, known: max(p.known, r.To)}
	return burst
}
