package servicenow

import (
	"cmp"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/state"
)

// window is what a feed remembers of the time from its floor onwards: the
// versions that it has shipped, and how many rows the instance had there.
//
// The versions decide what ships. The counts are only hints of where to look,
// so a wrong one costs a listing and never a record.
type window struct {
	seconds []second // those with rows, in order
	hidden  []span   // rows that were counted but not shown
}

type second struct {
	at      int64
	rows    int      // visible when the second was last read
	digests []uint64 // sorted; eight bytes a version is all that a busy feed can afford
}

func (w *window) search(at int64) (int, bool) {
	if last := len(w.seconds) - 1; last >= 0 && w.seconds[last].at == at {
		return last, true
	}
	return slices.BinarySearchFunc(w.seconds, at, func(s second, at int64) int { return cmp.Compare(s.at, at) })
}

func (w *window) second(at int64) *second {
	i, found := w.search(at)
	if !found {
		if i > 0 && i == len(w.seconds) { // The second before is complete, bar late rows.
			if done := &w.seconds[i-1]; cap(done.digests) > len(done.digests)+len(done.digests)/8+8 {
				done.digests = slices.Clone(done.digests)
			}
		}
		w.seconds = slices.Insert(w.seconds, i, second{at: at})
	}
	return &w.seconds[i]
}

func (w *window) between(from, to int64) []second {
	i, _ := w.search(from)
	j, _ := w.search(to)
	return w.seconds[i:max(i, j)]
}

// add notes a version, and reports whether it is new.
func (w *window) add(v state.Version) bool {
	s := w.second(v.At)
	i, found := slices.BinarySearch(s.digests, v.Digest)
	if !found {
		s.digests = slices.Insert(s.digests, i, v.Digest)
	}
	return !found
}

func (w *window) has(v state.Version) bool {
	i, found := w.search(v.At)
	if found {
		_, found = slices.BinarySearch(w.seconds[i].digests, v.Digest)
	}
	return found
}

func (w *window) remove(v state.Version) {
	s := w.second(v.At)
	if i, found := slices.BinarySearch(s.digests, v.Digest); found {
		s.digests = slices.Delete(s.digests, i, i+1)
	}
}

// forget drops all that lies before floor.
func (w *window) forget(floor int64) {
	i, _ := w.search(floor)
	clear(w.seconds[:i])
	w.seconds = w.seconds[i:]
	w.hidden = slices.DeleteFunc(w.hidden, func(h span) bool { return h.to <= floor })
}

// shipped returns the number of versions in a range.
func (w *window) shipped(from, to int64) (n int) {
	for _, s := range w.between(from, to) {
		n += len(s.digests)
	}
	return n
}

// expect returns what the instance's count of a range should be.
func (w *window) expect(from, to int64) (n int) {
	for _, s := range w.between(from, to) {
		n += s.rows
	}
	return n + w.withheld(from, to)
}

// withheld returns the hidden rows of the spans that reach into a range.
func (w *window) withheld(from, to int64) (n int) {
	for _, h := range w.hidden {
		if max(h.from, from) < min(h.to, to) {
			n += h.rows
		}
	}
	return n
}

// tally counts one visible row.
func (w *window) tally(at int64) { w.second(at).rows++ }

// untally clears the counts of visible rows in a range that is to be listed anew.
func (w *window) untally(from, to int64) {
	seconds := w.between(from, to)
	for i := range seconds {
		seconds[i].rows = 0
	}
}

// rehide replaces what is known of the hidden rows in a range. A span that
// reaches out of the range keeps those of its rows that were not found inside.
func (w *window) rehide(from, to int64, found []span) {
	inside := 0
	for _, h := range found {
		inside += h.rows
	}
	for i := range w.hidden {
		if h := &w.hidden[i]; h.from >= from && h.to <= to {
			inside, h.rows = inside-h.rows, 0
		}
	}
	for i := range w.hidden {
		if h := &w.hidden[i]; h.rows > 0 && h.from < to && h.to > from {
			moved := min(h.rows, max(0, inside))
			if h.rows, inside = h.rows-moved, inside-moved; h.to > to {
				h.from = to
			} else {
				h.to = from
			}
		}
	}
	w.hidden = slices.DeleteFunc(append(w.hidden, found...), func(h span) bool { return h.rows == 0 })
}

// middle returns a second that splits a range's rows about evenly, and at which
// both halves' counts are known; or false if there is none.
func (w *window) middle(from, to int64) (int64, bool) {
	at := from + (to-from)/2
	if seconds := w.between(from, to); len(seconds) > 1 {
		at = seconds[len(seconds)/2].at
	}
	for _, h := range w.hidden {
		if h.from < at && at < h.to {
			if at = h.from; at <= from {
				at = h.to
			}
		}
	}
	return at, from < at && at < to
}
