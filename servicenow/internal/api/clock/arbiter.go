package clock

import (
	"context"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
)

// patience is for how long a dispute over the time is looked into at every poll.
// After that it is likely to be a lasting fault of a gateway, and gets a look every lookEvery.
const (
	patience  = 10 * time.Minute
	lookEvery = 5 * time.Minute

	margin = int64(Tolerance / time.Second)
	hour   = 60 * 60

	// convincingRises are needed where the Date has always been behind, as one may be a planted row.
	convincingRises = 3
)

// Rows are those of one table, by the time that the instance stamped them with.
type Rows interface {
	// Find returns the time of some visible row in a range, or 0.
	Find(context.Context, when.Range) (at int64, err error)
	// Count returns the rows in a range, or less than 0 if that is not known, and the time of the newest, or 0.
	Count(context.Context, when.Range) (rows int, newest int64, err error)
}

// Arbiter settles disputes over the instance's time by the times that the
// instance gives to rows. One goroutine may use it.
type Arbiter struct {
	Clock *Clock
	Rows  Rows

	looked      time.Time
	watched     when.Range // around a rival time that lies behind
	watchedRows int        // when it was last counted
	rises       int        // of that count
}

// Settle looks into the open dispute, if there is one, and changes the clock if
// the rows prove the rival time. Rows from floor onwards are still found if they come late.
func (a *Arbiter) Settle(ctx context.Context, floor int64) error {
	d, isOpen := a.Clock.dispute()
	if !isOpen {
		a.watched, a.rises = when.Range{}, 0
		return nil
	}
	if d.age > patience && time.Since(a.looked) < lookEvery {
		return nil
	}
	a.looked = time.Now()
	rival := a.now() + int64(d.ahead/time.Second)
	switch {
	case d.ahead > 0:
		return a.settleAhead(ctx, d, rival)
	case rival < floor || d.age > patience: // Otherwise it may be one slow node, whose rows only come late.
		return a.settleBehind(ctx, d, rival)
	}
	return nil
}

func (a *Arbiter) now() int64 { return a.Clock.Now().Unix() }

// settleAhead concedes if a row bears a time that the clock has not reached.
// While the clock rests on few answers it asks again, so that a true Date can come.
func (a *Arbiter) settleAhead(ctx context.Context, d dispute, rival int64) error {
	const maxLooks = 3
	unreached := when.Range{From: d.after.Unix() + margin, To: rival + margin}
	for range maxLooks {
		at, err := a.Rows.Find(ctx, unreached)
		if at < a.now()+margin { // The request may have waited until that time had come.
			return err
		}
		fresh, isOpen := a.Clock.dispute()
		if !isOpen { // The answer had the time in use, so the row is only dated in the future.
			return nil
		}
		if fresh.ahead > 0 && fresh.ahead < d.ahead { // A clock that is too early skips no row.
			d = fresh
		}
		if a.Clock.isSteady() {
			break
		}
	}
	a.Clock.concede(d)
	return nil
}

// settleBehind concedes if rows are being stamped with the rival time. If they are
// still being stamped with the time in use, a row at the rival time is only back-dated.
func (a *Arbiter) settleBehind(ctx context.Context, d dispute, rival int64) error {
	sinceRival := when.Range{From: a.now() - when.Seconds(time.Since(d.rival.first)) + margin, To: a.now() + margin}
	sinceRival.From = max(sinceRival.From, rival+2*margin)
	if time.Since(d.rival.first) > Tolerance {
		at, err := a.Rows.Find(ctx, sinceRival)
		if at != 0 {
			a.Clock.refute(d)
		}
		if at != 0 || err != nil {
			return err
		}
	}
	isRight, err := a.hasNewRowsAround(ctx, d, rival)
	if isRight {
		a.Clock.concede(d)
	}
	return err
}

// hasNewRowsAround tells new rows from the old ones at a time that lies behind. It
// takes a count that has grown or, just after the Date has jumped, rows of the last
// minutes with a silence after them.
func (a *Arbiter) hasNewRowsAround(ctx context.Context, d dispute, rival int64) (bool, error) {
	isFirstLook := a.watched.IsEmpty()
	if !isFirstLook {
		rows, _, err := a.Rows.Count(ctx, a.watched)
		if err != nil {
			return false, err
		}
		if rows > a.watchedRows {
			a.watchedRows = rows
			a.rises++
			return d.hasJumped || a.rises >= convincingRises, nil
		}
		if a.watched.Contains(rival) && a.watched.Contains(rival+hour/4) {
			return false, nil
		}
	}

	stretch := when.Range{From: rival - when.Seconds(min(d.age, patience)) - margin, To: rival + hour}
	stretch.To = min(stretch.To, rival+(a.now()-rival)/2) // The rows that were stamped before it went back lie later.
	rows, newest, err := a.Rows.Count(ctx, stretch)
	if err != nil {
		return false, err
	}
	a.watched, a.watchedRows = stretch, rows
	if !isFirstLook || !d.hasJumped || newest == 0 || newest > rival+margin {
		return false, nil
	}
	at, err := a.Rows.Find(ctx, stretch) // This is also one more answer, which the clock needs in order to go back.
	return at != 0, err
}
