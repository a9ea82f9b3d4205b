package proof

import (
	"slices"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
)

// stretch is the shortest time of which the instance's count is known: one
// minute, or a whole receipt if that has hidden rows, which are not kept by minute.
type stretch struct {
	minutes []Minute
	hidden  int
}

// stretches follow on from each other.
type stretches []stretch

// stretchesOf returns the runs of time in a range that receipts cover without a break.
func stretchesOf(receipts []state.Receipt, times when.Range) (runs []stretches) {
	for _, r := range receipts {
		var own stretches
		minutes := MinutesOf(r)
		if r.Hidden > 0 {
			own = stretches{{minutes, r.Hidden}}
		}
		for i := 0; i < len(minutes) && r.Hidden == 0; i++ {
			if minutes[i].Overlaps(times) {
				own = append(own, stretch{minutes: minutes[i : i+1]})
			}
		}
		switch last := len(runs) - 1; {
		case len(own) == 0:
		case last >= 0 && runs[last].times().To == own.times().From:
			runs[last] = append(runs[last], own...)
		default:
			runs = append(runs, own)
		}
	}
	return runs
}

func (s stretches) times() when.Range {
	last := s[len(s)-1].minutes
	return when.Range{From: s[0].minutes[0].From, To: last[len(last)-1].To}
}

func (s stretches) minutes() (all []Minute) {
	for _, one := range s {
		all = append(all, one.minutes...)
	}
	return all
}

// delivered is the rows in the receipts.
func (s stretches) delivered() (rows int) {
	for _, one := range s {
		for _, m := range one.minutes {
			rows += m.Delivered.Rows
		}
	}
	return rows
}

func (s stretches) hidden() (rows int) {
	for _, one := range s {
		rows += one.hidden
	}
	return rows
}

// expected is what the instance should count.
func (s stretches) expected() int { return s.delivered() + s.hidden() }

// first returns as many stretches as stay within the limits, and at least one.
func (s stretches) first(seconds int64, rows int) stretches {
	n := 1
	for rows -= s[:1].expected(); n < len(s); n++ {
		rows -= s[n : n+1].expected()
		if rows < 0 || s[:n+1].times().Width() > seconds {
			break
		}
	}
	return s[:n]
}

func (s stretches) isOneReceipt() bool {
	return s[0].minutes[0].Receipt == s[len(s)-1].minutes[0].Receipt
}

// middleReceipt returns the place, near the middle, at which a receipt begins. There must be several.
func (s stretches) middleReceipt() int {
	var starts []int
	for i := 1; i < len(s); i++ {
		if !s[i-1 : i+1].isOneReceipt() {
			starts = append(starts, i)
		}
	}
	return starts[len(starts)/2]
}

// split cuts at a second, if that lies inside, and else in the middle.
func (s stretches) split(at int64) (older, newer stretches) {
	i := slices.IndexFunc(s, func(one stretch) bool { return one.minutes[len(one.minutes)-1].To > at })
	if i <= 0 {
		i = len(s) / 2
	}
	return s[:i], s[i:]
}
