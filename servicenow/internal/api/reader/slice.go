package reader

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
)

// Slice is a part of a table's rows, in order of time and id.
type Slice struct {
	when.Range

	// A slice may also start part-way, in which case it cannot be cut. Seeking
	// by id is safe from deletes, which shift offsets; an offset is only for
	// getting past a page that shows no row to seek from.
	after      string // an id in the one second that the slice covers
	first      string // likewise, but the slice includes it
	offset     int
	total      int // the instance's count when the offset was chosen
	slack      int // how far the offset reaches back into the page before, against deletes
	passed     passedRows
	emptyLimit int // of the page at its offset, if that showed no row and had no count

	mayOverlap  bool // its offset is a guess on the low side
	likelyEmpty bool // nothing but the want of a count says that it has rows
	inOnePage   bool // its ids have no order, so it cannot be paged
}

// Whole returns the slices for all of a range: one, or none if it is empty.
func Whole(times when.Range) []Slice {
	if times.IsEmpty() {
		return nil
	}
	return []Slice{{Range: times}}
}

// StartsPartWay reports whether some of the slice's range has been read already.
func (s Slice) StartsPartWay() bool {
	return s.after != "" || s.first != "" || s.offset > 0 || s.emptyLimit > 0
}

func (s Slice) canBeCut() bool { return !s.StartsPartWay() && !s.likelyEmpty && !s.inOnePage }

// divide works out what remains of a slice after its first page. ACLs apply
// after the limit, so the number of rows in a page says nothing about that.
func (r *Reader) divide(p *Piece, s Slice, sel Selection) error {
	s.passed.dropLater()
	total := r.believedTotal(p.Page)
	step := p.limit              // the rows that the page has covered, hidden ones included
	if p.NextOffset > s.offset { // The instance may have a lower limit of its own.
		step = min(step, p.NextOffset-s.offset)
	}
	if instead := s.insteadOfShiftedPage(p, sel, total, step); instead != nil {
		p.Rows, p.Rest = p.Rows[:0], instead
		return nil
	}
	p.countHidden(s.offset, step)

	hasMore := p.HasNext || p.Trimmed || p.Total > s.offset+step
	isFull := max(p.Total, p.Received) >= p.limit // A count that covers only the page would look the same.
	mayBeCapped := r.mayBeCapped(p, s)
	switch {
	case s.inOnePage:
		hasNothingNew := total == Unknown && p.Received <= s.passed.own // Only a cap explains that.
		if hasMore || p.Received >= p.limit || mayBeCapped || hasNothingNew {
			return fmt.Errorf("the ids of %s have no usable order, as in a database view, "+
				"and more rows share a second than one page can hold, so %w: "+
				"set id_field to a stored column that is unique, such as inc_sys_id", r.spec.Table, ErrColumn)
		}
	case hasMore || mayBeCapped || (isFull && total == Unknown):
		if mayBeCapped && !p.Trimmed {
			var isProven bool
			step, isProven = r.stepOver(p.Total, step)
			s.mayOverlap, p.unproven = true, !isProven
		}
		r.readOn(p, s, sel, step, false)
	case total == Unknown || (total == p.limit && !r.isLastPage(p)):
		r.readOn(p, s, sel, step, true)
	}
	p.Rows = slices.DeleteFunc(p.Rows, s.passed.has)
	if len(p.Rest) > 0 && p.Rest[0].offset > 0 && !sel.Sorted {
		p.Rest[0].passed = s.passed.with(p.Rows)
	}
	return nil
}

func (p *Piece) countHidden(offset, step int) {
	if p.Total != Unknown {
		p.hidden = max(0, min(step, p.Total-offset)-p.Received)
	}
	if !p.Trimmed {
		p.hidden += p.Received - len(p.Rows) - len(p.Moved) // those with no readable column
	}
}

// mayBeCapped reports whether a page that is short of its count may have met a
// lower limit of the instance's own, rather than hidden rows. Only a Link would
// say so, and a gateway may drop that.
func (r *Reader) mayBeCapped(p *Piece, s Slice) bool {
	return !p.HasNext && !r.isLastPage(p) && p.Total-s.offset > r.ends.minCap()
}

// insteadOfShiftedPage returns what to read in place of a page whose offset may
// have passed over rows, or nil if the page follows on from the one before.
func (s Slice) insteadOfShiftedPage(p *Piece, sel Selection, total, step int) []Slice {
	if s.offset == 0 || sel.Sorted {
		return nil
	}
	repeatsRows := slices.ContainsFunc(p.Rows, func(row record.Row) bool { return row.HasID() && s.passed.has(row) })
	firstSecond := rowsAt(p.Rows, s.From)
	deleted := s.total - total
	switch {
	case !idsAscend(p.Page, firstSecond) && (repeatsRows || total == Unknown || total != s.total):
		return s.withFirstSecondInOnePage() // Without an order, any change may have dealt the rows anew.
	case total != Unknown && deleted > s.slack:
		return []Slice{s.steppedBack(deleted, step)}
	case repeatsRows && s.slack == 0 && !s.mayOverlap && p.Total == s.total:
		return s.withFirstSecondInOnePage() // Nothing has shifted them, so the page has left out others.
	}
	return nil
}

// steppedBack returns the slice to read in place of one whose offset may have
// become too far, because rows ahead of it were deleted.
func (s Slice) steppedBack(deleted, step int) Slice {
	slack := min(2*deleted, step/2)
	s.offset = max(0, s.offset-(deleted-s.slack)-slack)
	s.total -= deleted
	s.slack = slack
	return s
}

func (s Slice) withFirstSecondInOnePage() []Slice {
	first := Slice{Range: when.Second(s.From), after: s.after, first: s.first, passed: s.passed, inOnePage: true}
	return append([]Slice{first}, Whole(when.Range{From: first.To, To: s.To})...)
}

// readOn sets the slices that follow a page: from one of its rows if it can, or else from an offset.
func (r *Reader) readOn(p *Piece, s Slice, sel Selection, step int, likelyEmpty bool) {
	if !sel.Sorted {
		keep, rest := r.seek(p, s, likelyEmpty)
		if rest != nil {
			p.Rows, p.Rest, p.unproven = p.Rows[:keep], rest, false
			return
		}
	}
	// An offset needs a count, to show how many rows the page has covered and that no delete has shifted them.
	lacksCount := (likelyEmpty && p.Total <= 0) || (!likelyEmpty && r.believedTotal(p.Page) == Unknown)
	if p.Received == 0 && lacksCount {
		s.total, s.likelyEmpty, s.emptyLimit = p.Total, true, step
		p.Rest, p.unproven = []Slice{s}, false
		return
	}
	if p.Trimmed {
		step = len(p.Rows)
	} else if likelyEmpty && p.Received > 0 { // The instance may have a lower limit, and not say so.
		step, s.mayOverlap = p.Received, true
	} else if likelyEmpty && p.Total > 0 { // So may a count that covers only the page.
		step = min(step, p.Total)
	}
	s.offset += max(1, step-min(s.slack, step/2))
	s.total, s.likelyEmpty = p.Total, likelyEmpty
	p.Rest = []Slice{s}
}

// seek picks the point in a page from which to go on, and returns how many rows
// lie before it and the slices after it; or no slices if there is no such point.
func (r *Reader) seek(p *Piece, s Slice, likelyEmpty bool) (keep int, rest []Slice) {
	rows := p.Rows
	if len(rows) == 0 {
		return 0, nil
	}
	// Rows that were updated just now may have come from anywhere in the page.
	if first := firstOfLastSecond(rows); first > 0 && r.timeCanChange() && r.isRecent(rows[first].At) {
		rows, likelyEmpty = rows[:first], false
	}
	first := firstOfLastSecond(rows)
	last := rows[first].At
	// Reading a few rows twice is cheaper than a request for the rest of their second.
	isWorthSeeking := first == 0 || (len(rows)-first)*10 > len(rows) || likelyEmpty
	if isWorthSeeking && idsAscend(p.Page, rows[first:]) {
		for i := len(rows) - 1; i >= first; i-- {
			if r.canSeekTo(p.Page, rows[i]) {
				rest = []Slice{
					{
						Range:       when.Second(last),
						after:       string(p.ID(rows[i])),
						likelyEmpty: likelyEmpty && i == len(rows)-1,
					},
				}
				if last+1 < s.To {
					rest = append(rest, Slice{Range: when.Range{From: last + 1, To: s.To}, likelyEmpty: likelyEmpty})
				}
				return i + 1, rest
			}
		}
	}
	if last > s.From {
		return first, Whole(when.Range{From: last, To: s.To})
	}
	return 0, nil
}

// canSeekTo reports whether a query can name a row's place.
func (r *Reader) canSeekTo(page *tableapi.Page, row record.Row) bool {
	return query.IsSafe(string(page.ID(row))) && (row.HasTime || !r.hasTime())
}

func rowsAt(rows []record.Row, second int64) []record.Row {
	return slices.DeleteFunc(slices.Clone(rows), func(row record.Row) bool { return row.At != second })
}

func firstOfLastSecond(rows []record.Row) int {
	last := rows[len(rows)-1].At
	return slices.IndexFunc(rows, func(row record.Row) bool { return row.At == last })
}

// idsAscend reports whether the instance seems to have ordered rows by id. The ids
// of a database view are made up, and no condition on them can be trusted.
func idsAscend(p *tableapi.Page, rows []record.Row) bool {
	var before []byte
	for _, row := range rows {
		id := p.ID(row)
		if bytes.HasPrefix(id, []byte("__ENC__")) {
			return false
		}
		if len(id) == 0 {
			continue
		}
		if bytes.Compare(id, before) < 0 && bytes.Compare(bytes.ToLower(id), bytes.ToLower(before)) < 0 {
			return false
		}
		before = id
	}
	return true
}
