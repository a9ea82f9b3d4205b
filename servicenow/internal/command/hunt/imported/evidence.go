package imported

import (
	"fmt"
	"slices"
	"time"
)

// farthestZone is how far the clocks of two zones can differ.
const farthestZone = 26 * time.Hour

// isBeyondChance reports whether enough of a file's ids say a time near their rows'. An id of another kind
// says a random time, and in a large file a few of those come near.
func isBeyondChance(near, ids int) bool {
	const minShare = 10 // one in so many
	return near > 0 && near*minShare >= ids
}

// UnclearTimes is the error for a file whose times could be misread. Its text names the flag that settles it.
type UnclearTimes struct{ error }

func unclearf(format string, args ...any) error {
	return UnclearTimes{error: fmt.Errorf(format, args...)}
}

// orderEvidence is what a file's rows show of the order of day and month.
type orderEvidence struct {
	ruledOutBy         [YearFirst + 1]string // for each order, a date that it cannot read
	idsFor             [YearFirst + 1]int    // how many ids bear out that order
	ids                int                   // of rows whose dates have several readings
	ambiguous          string                // a date that has several usual readings
	hasSeveralReadings bool                  // some date has, in any orders
	isYearFirstUsual   bool                  // for some date that has several readings
}

// observe takes a time, and what its row's id says of it, which may be zero.
func (e *orderEvidence) observe(text string, s stamp, made time.Time) {
	for _, order := range dateOrders {
		if s.readings[order].IsZero() && e.ruledOutBy[order] == "" {
			e.ruledOutBy[order] = quoted(text)
		}
	}
	if !s.isAmbiguous(dateOrders) {
		return
	}
	e.isYearFirstUsual = e.isYearFirstUsual || !s.isYearFirstRare
	if e.ambiguous == "" && s.isAmbiguous(s.usualOrders()) {
		e.ambiguous = quoted(text)
	}
	e.hasSeveralReadings = true
	if made.IsZero() {
		return
	}
	e.ids++
	for _, order := range dateOrders {
		reading := s.readings[order]
		if !reading.IsZero() && reading.Sub(made).Abs() < farthestZone {
			e.idsFor[order]++
		}
	}
}

func quoted(text string) string { return fmt.Sprintf("%.40q", text) }

// decide returns the order that the rows prove, or else the one that the user has given. Its note may be empty.
func (e *orderEvidence) decide(given DateOrder) (order DateOrder, note string, err error) {
	possible := e.possibleOrders()
	switch {
	case len(possible) == 0:
		return 0, "", unclearf("it has dates in two orders, such as %s and %s, so no --date-order fits: export it again",
			e.ruledOutBy[DayFirst], e.ruledOutBy[MonthFirst])
	case slices.Contains(possible, given):
		return given, "", nil
	}

	isRareOrderPossible := len(possible) > 1 && slices.Contains(possible, YearFirst) && !e.isYearFirstUsual
	if isRareOrderPossible {
		possible = slices.DeleteFunc(possible, func(o DateOrder) bool { return o == YearFirst })
	}
	order = possible[0]
	switch {
	case len(possible) > 1 && e.ambiguous != "":
		return 0, "", unclearf("day and month cannot be told apart in %s: give --date-order %s or --date-order %s",
			e.ambiguous, possible[0], possible[1])
	case given != 0:
		note = fmt.Sprintf("its dates are read as %s, because they do not fit --date-order %s", order, given)
	case isRareOrderPossible && e.hasSeveralReadings:
		note = fmt.Sprintf("its dates are read as %s: if they begin with the year, give --date-order ymd", order)
	}
	return order, note, nil
}

// possibleOrders returns the orders that can read every date.
// If ids confirm some of them, it returns only those that most ids confirm.
func (e *orderEvidence) possibleOrders() (possible []DateOrder) {
	maxIDs := 0
	for _, order := range dateOrders {
		if e.ruledOutBy[order] == "" {
			possible = append(possible, order)
			maxIDs = max(maxIDs, e.idsFor[order])
		}
	}
	if !isBeyondChance(maxIDs, e.ids) {
		return possible
	}
	return slices.DeleteFunc(possible, func(o DateOrder) bool { return e.idsFor[o] < maxIDs })
}
