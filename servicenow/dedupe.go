package servicenow

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
)

// window is what a tail remembers of the time from its floor onwards: the
// versions that it has shipped, and how many rows the instance had there.
//
// The versions decide what ships. The counts are only hints of where to look,
// so a wrong one costs a listing and never a record.
type window struct {
	seconds []second      // those with rows, in order
	hidden  []reader.Span // rows that were counted but not shown
}

// maxSorted bounds the cost of inserting into a second's sorted digests.
const maxSorted = 4096

type second struct {
	at       int64
	rows     int                 // visible when the second was last read
	digests  []uint64            // sorted; eight bytes a version is all that a busy feed can afford
	overflow map[uint64]struct{} // the digests beyond maxSorted
}

func (s *second) has(digest uint64) bool {
	_, isSorted := slices.BinarySearch(s.digests, digest)
	_, isOver := s.overflow[digest]
	return isSorted || isOver
}

func (w *window) search(at int64) (int, bool) {
	if last := len(w.seconds) - 1; last >= 0 && w.seconds[last].at == at {
		return last, true
	}
	return slices.BinarySearchFunc(w.seconds, at, func(s second, at int64) int { return cmp.Compare(s.at, at) })
}

// second returns a second, which it adds if need be.
func (w *window) second(at int64) *second {
	i, found := w.search(at)
	if found {
		return &w.seconds[i]
	}
	if i > 0 && i == len(w.seconds) { // The second before is complete, bar late rows, so it needs no spare room.
		done := &w.seconds[i-1]
		if cap(done.digests) > len(done.digests)+len(done.digests)/8+8 {
			done.digests = slices.Clone(done.digests)
		}
	}
	w.seconds = slices.Insert(w.seconds, i, second{at: at})
	return &w.seconds[i]
}

func (w *window) between(times when.Range) []second {
	i, _ := w.search(times.From)
	j, _ := w.search(times.To)
	return w.seconds[i:max(i, j)]
}

// onwards is the range from a second to the end of time.
func onwards(from int64) when.Range { return when.Range{From: from, To: math.MaxInt64} }

// add notes a version, and reports whether it is new.
func (w *window) add(v state.Version) bool {
	s := w.second(v.At)
	i, isSorted := slices.BinarySearch(s.digests, v.Digest)
	_, isOver := s.overflow[v.Digest]
	switch {
	case isSorted || isOver:
		return false
	case len(s.digests) < maxSorted:
		s.digests = slices.Insert(s.digests, i, v.Digest)
	case s.overflow == nil:
		s.overflow = map[uint64]struct{}{v.Digest: {}}
	default:
		s.overflow[v.Digest] = struct{}{}
	}
	return true
}

func (w *window) has(v state.Version) bool {
	i, found := w.search(v.At)
	return found && w.seconds[i].has(v.Digest)
}

func (w *window) remove(v state.Version) {
	s := w.second(v.At)
	delete(s.overflow, v.Digest)
	if i, found := slices.BinarySearch(s.digests, v.Digest); found {
		s.digests = slices.Delete(s.digests, i, i+1)
	}
}

// forget drops all that lies before floor.
func (w *window) forget(floor int64) {
	i, _ := w.search(floor)
	clear(w.seconds[:i])
	w.seconds = w.seconds[i:]
	w.hidden = slices.DeleteFunc(w.hidden, func(h reader.Span) bool { return h.To <= floor })
}

// versions returns those that were shipped in a range, in order of time.
func (w *window) versions(times when.Range) (all []state.Version) {
	for _, s := range w.between(times) {
		for _, digest := range slices.AppendSeq(slices.Clip(s.digests), maps.Keys(s.overflow)) {
			all = append(all, state.Version{At: s.at, Digest: digest})
		}
	}
	return all
}

// shipped returns the number of versions in a range.
func (w *window) shipped(times when.Range) (n int) {
	for _, s := range w.between(times) {
		n += len(s.digests) + len(s.overflow)
	}
	return n
}

// expect returns what the instance's count of a range should be.
func (w *window) expect(times when.Range) (n int) {
	for _, s := range w.between(times) {
		n += s.rows
	}
	return n + w.withheld(times)
}

// withheld returns the hidden rows of the spans that reach into a range.
func (w *window) withheld(times when.Range) (n int) {
	for _, h := range w.hidden {
		if h.Overlaps(times) {
			n += h.Rows
		}
	}
	return n
}

// tally adds to the visible rows of a second.
func (w *window) tally(at int64, rows int) { w.second(at).rows += rows }

// untally clears the counts of visible rows in a range that is to be listed anew.
func (w *window) untally(times when.Range) {
	seconds := w.between(times)
	for i := range seconds {
		seconds[i].rows = 0
	}
}

// guessTallies takes what was shipped for what the instance will count.
func (w *window) guessTallies(times when.Range) {
	seconds := w.between(times)
	for i, s := range seconds {
		seconds[i].rows = len(s.digests) + len(s.overflow)
	}
}

// rehide replaces what is known of the hidden rows in a range. A span that
// reaches out of the range keeps those of its rows that were not found inside.
func (w *window) rehide(times when.Range, found []reader.Span) {
	unplaced := reader.RowsIn(found)
	for i := range w.hidden {
		h := &w.hidden[i]
		if h.From >= times.From && h.To <= times.To {
			unplaced -= h.Rows
			h.Rows = 0
		}
	}
	for i := range w.hidden {
		h := &w.hidden[i]
		if h.Rows == 0 || !h.Overlaps(times) {
			continue
		}
		moved := min(h.Rows, max(0, unplaced))
		h.Rows -= moved
		unplaced -= moved
		if h.To > times.To {
			h.From = times.To
		} else {
			h.To = times.From
		}
	}
	w.hidden = slices.DeleteFunc(append(w.hidden, found...), func(h reader.Span) bool { return h.Rows == 0 })
}

// middle returns a second that splits a range's rows about evenly, and at which
// both halves' counts are known; or false if there is none.
func (w *window) middle(times when.Range) (int64, bool) {
	at := times.From + times.Width()/2
	if seconds := w.between(times); len(seconds) > 1 {
		at = seconds[len(seconds)/2].at
	}
	for _, h := range w.hidden {
		if h.From >= at || at >= h.To {
			continue
		}
		at = h.From
		if at <= times.From {
			at = h.To
		}
	}
	return at, times.From < at && at < times.To
}
