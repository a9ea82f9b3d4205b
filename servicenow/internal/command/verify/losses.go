package verify

import (
	"fmt"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

// addLosses adds what the feed has reported of a part, which the receipts do not show.
func (e *receipts) addLosses(part when.Range, found *comparison) {
	for _, loss := range e.losses {
		e.addLoss(loss, part, found)
	}
}

// addAppeared adds only the rows that the feed has reported as appeared. LimaCharlie stores those like any other.
func (e *receipts) addAppeared(f *plan.Feed, part when.Range, found *comparison) error {
	if !f.HasFixedPast() || e.store == nil {
		return nil
	}
	err := e.load(f)
	for _, loss := range e.losses {
		e.addLoss(state.Loss{Range: loss.Range, Appeared: loss.Appeared}, part, found)
	}
	return err
}

// addLoss notes a loss in each part that it touches, and counts its rows in the part in which it begins.
func (e *receipts) addLoss(loss state.Loss, part when.Range, found *comparison) {
	if !loss.Overlaps(part) || loss.IsNone() {
		return
	}
	between := fmt.Sprintf("between %s and %s", when.Format(loss.From), when.Format(loss.To))
	if loss.InDoubt {
		found.markUnknown(loss.Intersect(part),
			"LimaCharlie dropped events "+between+", and did not say which: --cloud can tell")
		return
	}
	if gone := loss.Vanished + loss.Hidden; gone > 0 {
		found.note(fmt.Sprintf("the feed has found %d row(s) gone or hidden %s", gone, between))
	}
	if loss.Appeared > 0 {
		found.note(fmt.Sprintf("%d row(s) appeared %s after that time had been collected", loss.Appeared, between))
	}
	if loss.Dropped > 0 {
		found.note(fmt.Sprintf("%d row(s) %s were too large to deliver; "+
			"only --cloud can tell whether they have been collected since", loss.Dropped, between))
	}

	wholeDay := when.Range{From: startOf(part.From, day), To: nextMultiple(part.From, day)}
	verifiedOfDay := e.times.Intersect(wholeDay)
	if reachesOut := loss.Intersect(verifiedOfDay) != loss.Range; reachesOut {
		found.markUnknown(loss.Intersect(part),
			"the receipts do not say on which side of the range's or day's end those rows lay: widen the range")
		return
	}
	if part.Contains(loss.From) {
		found.Missing += loss.Dropped
		found.Appeared += loss.Appeared
		found.Vanished += loss.Vanished
		found.nowHidden += loss.Hidden
		found.Hidden = max(found.Hidden, found.nowHidden)
	}
}
