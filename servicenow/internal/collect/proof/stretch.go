package proof

import (
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
)

// stretch is the shortest time of which the instance's count is known: one
// minute, or a whole receipt if that has hidden rows, which are not kept by minute.
type stretch struct {
	minutes []Minute
	hidden  int
}

// receipt is the From of the receipt to which the stretch belongs.
func (s stretch) receipt() int64 { return s.minutes[0].Receipt }

func (s stretch) end() int64 { return s.minutes[len(s.minutes)-1].To }

// stretches follow on from each other.
type stretches []stretch

// stretchesOf returns the runs of time in a range that receipts cover without a break.
func stretchesOf(receipts []state.Receipt, times when.Range) (runs []stretches) {
	for _, r := range receipts {
		own := stretchesOfReceipt(r, times)
		if len(own) == 0 {
			continue
		}
		last := len(runs) - 1
		if last >= 0 && runs[last].times().To == own.times().From {
			runs[last] = append(runs[last], own...)
		} else {
			runs = append(runs, own)
		}
	}
	return runs
}

// stretchesOfReceipt returns a receipt's minutes in a range, or all of it as one stretch if it has hidden rows.
func stretchesOfReceipt(r state.Receipt, times when.Range) (own stretches) {
	minutes := MinutesOf(r)
	if r.Hidden > 0 {
		return stretches{{minutes: minutes, hidden: r.Hidden}}
	}
	for i, m := range minutes {
		if m.Overlaps(times) {
			own = append(own, stretch{minutes: minutes[i : i+1]})
		}
	}
	return own
}

func (s stretches) times() when.Range {
	return when.Range{From: s[0].minutes[0].From, To: s[len(s)-1].end()}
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

// first returns as many of the first stretches as stay within both limits, and at least one.
func (s stretches) first(maxSeconds int64, maxRows int) stretches {
	rows := s[:1].expected()
	for n := 1; n < len(s); n++ {
		rows += s[n : n+1].expected()
		if rows > maxRows || s[:n+1].times().Width() > maxSeconds {
			return s[:n]
		}
	}
	return s
}

// after returns the stretches that end after a second.
func (s stretches) after(second int64) stretches {
	for len(s) > 0 && s[0].end() <= second {
		s = s[1:]
	}
	return s
}

func (s stretches) isOneReceipt() bool { return s[0].receipt() == s[len(s)-1].receipt() }

// middleReceipt returns the place, near the middle, at which a receipt begins. There must be several.
func (s stretches) middleReceipt() int {
	var starts []int
	for i := 1; i < len(s); i++ {
		if s[i].receipt() != s[i-1].receipt() {
			starts = append(starts, i)
		}
	}
	return starts[len(starts)/2]
}

// split cuts the stretches at a second, if that lies inside them, and else in the middle.
func (s stretches) split(at int64) (older, newer stretches) {
	cut := len(s) - len(s.after(at))
	if cut == 0 || cut == len(s) {
		cut = len(s) / 2
	}
	return s[:cut], s[cut:]
}
