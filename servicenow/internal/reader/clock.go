package reader

import (
	"context"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/table"
	"github.com/uspadapters/usp-adapters/servicenow/internal/tableapi"
)

// patience is for how long a dispute over the time is looked into at every poll.
// After that it is likely to be a lasting fault of a gateway, and gets a look every lookEvery.
const (
	patience  = 10 * time.Minute
	lookEvery = 5 * time.Minute
)

// Arbiter settles disputes over the instance's time by the times that the
// instance gives to rows. One goroutine may use it.
type Arbiter struct {
	reader  *Reader
	looked  time.Time
	watched Span // a stretch around a rival time that lies behind, as it was last counted
}

// Arbiter returns one that goes by the rows of a Spec.
func (s *Source) Arbiter(spec Spec) *Arbiter {
	if !table.IsUpdateTime(spec.TimeField) { // Other columns may well lie in the future.
		spec.TimeField = table.CreatedOn
	}
	return &Arbiter{reader: s.Reader(spec)}
}

// Settle looks into the open dispute, if there is one, and changes the clock if
// the rows bear the rival time out. Rows from floor onwards are still found if they come late.
func (a *Arbiter) Settle(ctx context.Context, floor int64) error {
	clock := a.reader.Clock()
	dispute, isOpen := clock.Dispute()
	if !isOpen {
		a.watched = Span{}
		return nil
	}
	if dispute.Age > patience && time.Since(a.looked) < lookEvery {
		return nil
	}
	a.looked = time.Now()
	now := a.reader.now()
	rival := now + int64(dispute.Ahead/time.Second)
	var isRight bool
	var err error
	switch {
	case dispute.Ahead > 0:
		isRight, err = a.hasLaterRow(ctx, when.Range{From: dispute.After.Unix(), To: rival})
		// The answers may have told a nearer time. A clock that is too early skips no row.
		if fresh, isOpen := clock.Dispute(); isOpen && fresh.Ahead > 0 && fresh.Ahead < dispute.Ahead {
			dispute = fresh
		}
	case rival < floor || dispute.Age > patience: // Otherwise it may be one slow node, whose rows only come late.
		isRight, err = a.hasNewRowsAround(ctx, rival, dispute.Age)
	}
	if isRight {
		clock.Concede(dispute)
	}
	return err
}

// hasLaterRow reports whether a row bears a time that the clock has not reached.
// While the clock rests on few answers it asks again, so that a true Date can come.
func (a *Arbiter) hasLaterRow(ctx context.Context, times when.Range) (bool, error) {
	const mostLooks = 3
	margin := when.Seconds(tableapi.ClockTolerance)
	for look := 1; ; look++ {
		row, err := a.findRow(ctx, when.Range{From: times.From + margin, To: times.To + margin})
		isLater := row != nil && row.At >= a.reader.now()+margin // The request may have waited until that time had come.
		if !isLater || look == mostLooks || a.reader.Clock().Steady() {
			return isLater, err
		}
	}
}

// findRow returns a visible row of a range, or nil. It looks at the latest month only.
func (a *Arbiter) findRow(ctx context.Context, times when.Range) (*Key, error) {
	r := a.reader
	_, reach := r.sizer.limits(false)
	for range 30 {
		part := when.Range{From: max(times.From, times.To-reach), To: times.To}
		if part.IsEmpty() {
			break
		}
		request := tableapi.Request{Query: r.spec.Filter.And(r.within(part)), Limit: 10, NoCount: true}
		key, _, err := r.findKey(ctx, request, part.Width())
		if key != nil && part.Contains(key.At) {
			return key, nil
		}
		if err != nil || key != nil {
			return nil, err
		}
		times.To = part.From
	}
	return nil, nil
}

// hasNewRowsAround reports whether rows are being stamped with a time that lies
// behind. Old rows are there too: so it takes a count that has grown, or at the
// first look, rows of just the last minutes with a silence after them.
func (a *Arbiter) hasNewRowsAround(ctx context.Context, rival int64, age time.Duration) (bool, error) {
	const hour = 60 * 60
	margin := when.Seconds(tableapi.ClockTolerance)
	before := a.watched
	if !before.IsEmpty() {
		c, err := a.reader.Count(ctx, before.Range)
		if err != nil || c.Total > before.Rows {
			return err == nil, err
		}
		if before.Contains(rival) && before.Contains(rival+hour/4) {
			return false, nil
		}
	}

	stretch := when.Range{From: rival - when.Seconds(min(age, patience)) - margin, To: rival + hour}
	stretch.To = min(stretch.To, rival+(a.reader.now()-rival)/2) // The rows that were stamped before it went back lie later.
	c, err := a.reader.Count(ctx, stretch)
	if err != nil {
		return false, err
	}
	a.watched = Span{stretch, c.Total}
	if !before.IsEmpty() || c.Newest == nil || c.Newest.At > rival+margin {
		return false, nil
	}
	row, err := a.findRow(ctx, stretch) // This is also one more answer, which the clock needs in order to go back.
	return row != nil, err
}
