package report

import (
	"cmp"
	"slices"
	"time"
)

// Axis is marks in some lanes, along an axis of time. Only a page shows it. The longest pauses are cut out,
// as a burst of minutes would otherwise be one dot among days.
type Axis struct {
	Lanes  []string
	Marks  []Mark // in order of time
	Legend []Cell
}

// Mark is one of an Axis.
type Mark struct {
	Lane int
	Time time.Time
	Tone Tone
	Text string
	// Anchor is that of a Card.
	Anchor string
}

func (a Axis) isEmpty() bool { return len(a.Marks) == 0 }

const (
	maxStretches = 4
	// shortestCut is the shortest pause that is cut out.
	shortestCut = 15 * time.Minute
	// slotsOnAxis is how many marks of one tone a lane has room for. Those in one slot are drawn as one.
	slotsOnAxis = 60
)

type axisLayout struct {
	Legend    []Cell
	Stretches []stretch
	Lanes     []lane
}

type stretch struct {
	From, To string
	// Width is in proportion to the others'.
	Width int
}

type lane struct {
	Title string
	// Dots are by stretch.
	Dots [][]dot
}

type dot struct {
	Mark
	X    float64 // in hundredths of its stretch
	More int
}

func (a Axis) layout() axisLayout {
	parts := cutAtPauses(a.Marks)
	l := axisLayout{Legend: a.Legend}
	for _, title := range a.Lanes {
		l.Lanes = append(l.Lanes, lane{Title: title, Dots: make([][]dot, len(parts))})
	}
	whole := 0
	for _, marks := range parts {
		s := stretchOf(marks)
		l.Stretches = append(l.Stretches, s)
		whole += s.Width
	}
	for i, marks := range parts {
		from, to := marks[0].Time, marks[len(marks)-1].Time
		slots := float64(slotsOnAxis * l.Stretches[i].Width / whole)
		for _, mark := range marks {
			share := 0.5
			if to.After(from) {
				share = float64(int(slots*float64(mark.Time.Sub(from))/float64(to.Sub(from)))) / slots
			}
			dots := &l.Lanes[mark.Lane].Dots[i]
			*dots = withDot(*dots, dot{Mark: mark, X: 100 * share})
		}
	}
	return l
}

func withDot(dots []dot, fresh dot) []dot {
	i := slices.IndexFunc(dots, func(d dot) bool { return d.X == fresh.X && d.Tone == fresh.Tone })
	if i < 0 {
		return append(dots, fresh)
	}
	dots[i].More++
	return dots
}

func cutAtPauses(marks []Mark) (parts [][]Mark) {
	pauseBefore := func(i int) time.Duration { return marks[i].Time.Sub(marks[i-1].Time) }
	var cuts []int
	for i := 1; i < len(marks); i++ {
		if pauseBefore(i) >= shortestCut {
			cuts = append(cuts, i)
		}
	}
	slices.SortStableFunc(cuts, func(a, b int) int { return cmp.Compare(pauseBefore(b), pauseBefore(a)) })
	cuts = cuts[:min(len(cuts), maxStretches-1)]
	slices.Sort(cuts)

	start := 0
	for _, end := range append(cuts, len(marks)) {
		parts = append(parts, marks[start:end])
		start = end
	}
	return parts
}

// stretchOf gives more room to one that has more marks.
func stretchOf(marks []Mark) stretch {
	const withDay = "2 Jan 15:04:05"
	const marksPerWidth, widest = 8, 4
	from, to := marks[0].Time, marks[len(marks)-1].Time
	s := stretch{From: from.Format(withDay), Width: min(1+len(marks)/marksPerWidth, widest)}
	switch {
	case to.Format(time.DateOnly) != from.Format(time.DateOnly):
		s.To = to.Format(withDay)
	case to.After(from):
		s.To = to.Format(time.TimeOnly)
	}
	return s
}
