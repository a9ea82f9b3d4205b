package instance

import (
	"cmp"
	"iter"
	"slices"
)

// span is the positions in a table from lo up to, but not including, hi.
type span struct{ lo, hi int }

// spans is a set of positions: sorted, disjoint and none empty.
type spans []span

// union makes a set of any spans.
func union(all ...span) spans {
	var set spans
	for _, s := range slices.SortedFunc(slices.Values(all), func(a, b span) int { return cmp.Compare(a.lo, b.lo) }) {
		last := len(set) - 1
		switch {
		case s.lo >= s.hi:
		case last >= 0 && s.lo <= set[last].hi:
			set[last].hi = max(set[last].hi, s.hi)
		default:
			set = append(set, s)
		}
	}
	return set
}

func (set spans) intersect(other spans) spans {
	var both []span
	for _, a := range set {
		for _, b := range other {
			if s := (span{max(a.lo, b.lo), min(a.hi, b.hi)}); s.lo < s.hi {
				both = append(both, s)
			}
		}
	}
	return both
}

// complement is the positions below n that are not in the set.
func (set spans) complement(n int) spans {
	var gaps []span
	lo := 0
	for _, s := range set {
		gaps, lo = append(gaps, span{lo, s.lo}), s.hi
	}
	return union(append(gaps, span{lo, n})...)
}

func (set spans) size() int {
	n := 0
	for _, s := range set {
		n += s.hi - s.lo
	}
	return n
}

func (set spans) contains(i int) bool {
	return slices.ContainsFunc(set, func(s span) bool { return s.lo <= i && i < s.hi })
}

func (set spans) positions(descending bool) iter.Seq[int] {
	return func(yield func(int) bool) {
		for k := range set {
			s, first, step := set[k], set[k].lo, 1
			if descending {
				s = set[len(set)-1-k]
				first, step = s.hi-1, -1
			}
			for i := first; s.lo <= i && i < s.hi; i += step {
				if !yield(i) {
					return
				}
			}
		}
	}
}
