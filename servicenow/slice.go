package servicenow

import "slices"

// slice is a part of a feed's rows, in order of time and id.
type slice struct {
	from, to int64 // Unix seconds, half-open

	// A slice may also start part-way, in which case it cannot be cut. Seeking
	// by id is safe from deletes, which shift offsets; an offset is only for
	// getting past a page that shows no row to seek from.
	after  string // an id in the one second that the slice covers
	offset int
	total  int // the instance's count when the offset was chosen
}

func (s slice) partial() bool { return s.after != "" || s.offset > 0 }

// piece is the first part of a slice, read, and the slices that remain of it.
type piece struct {
	*page
	from, to  int64 // every row from the slice's start up to this second has been read
	rest      []slice
	limit     int
	hidden    int  // rows that ACLs withheld; an estimate unless rest is empty
	oversized bool // the one row is too large to read, and has only its id and time
}

// divide works out what remains of a slice after its first page. ACLs apply
// after the limit, so the number of rows in a page says nothing about that.
func (r *reader) divide(p *piece, s slice) {
	if fall := s.total - p.total; s.offset > 0 && p.total != unknown && fall > 0 {
		// Rows were deleted, perhaps ahead of the offset, which would then be too far.
		s.offset, s.total = max(0, s.offset-fall), p.total
		p.rows, p.rest = p.rows[:0], []slice{s}
		return
	}
	step := p.limit
	if p.nextAt > s.offset { // The instance may have a lower limit of its own.
		step = min(step, p.nextAt-s.offset)
	}
	more := p.next || p.trimmed || p.total > s.offset+step
	if p.received > 0 && (p.total == unknown || r.noLink.Load() && p.total > s.offset+p.received) {
		more = true // Nothing shows that this page is the last.
	}
	if p.total != unknown {
		p.hidden = max(0, min(step, p.total-s.offset)-p.received)
	}
	if !p.trimmed {
		p.hidden += p.received - len(p.rows) // those with no readable column
	}
	if !more {
		return
	}

	if keep, rest := r.seek(p.page, s); rest != nil {
		p.rows, p.rest = p.rows[:keep], rest
		return
	}
	if p.trimmed {
		step = len(p.rows)
	}
	s.offset, s.total = s.offset+step, p.total
	p.rest = []slice{s}
}

// seek picks the point in a page from which to go on, and returns how many rows
// lie before it and the slices after it; or no slices if there is no such point.
func (r *reader) seek(p *page, s slice) (keep int, rest []slice) {
	n := len(p.rows)
	if n == 0 || r.sorted() {
		return 0, nil
	}
	last := p.rows[n-1].At
	first := slices.IndexFunc(p.rows, func(r row) bool { return r.At == last })
	// Reading a few rows twice is cheaper than a request for the rest of their second.
	if first == 0 || (n-first)*10 > n {
		for i := n - 1; i >= first; i-- {
			if id := p.id(p.rows[i]); safeID.Match(id) && (p.rows[i].hasTime || r.feed.Snapshot) {
				rest = []slice{{from: last, to: last + 1, after: string(id)}}
				if last+1 < s.to {
					rest = append(rest, slice{from: last + 1, to: s.to})
				}
				return i + 1, rest
			}
		}
	}
	if last > s.from {
		return first, []slice{{from: last, to: s.to}}
	}
	return 0, nil
}
