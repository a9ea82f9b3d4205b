package servicenow

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
)

// errOutOfTime ends a look back that is to go on after the next look forward.
var errOutOfTime = errors.New("looking back has had its share of the poll")

// rangeCount is the instance's count of a range.
type rangeCount struct {
	when.Range
	reader.RowCount
}

// sweep is the look at the whole late window that comes once in each lag, and
// moves the floor. It stays owed until it is done.
type sweep struct {
	isOwed      bool
	countedFrom int64 // it counts backwards, and has come this far
	next        int64
}

func (s *sweep) beginIfDue(t *tail, times pollTimes) {
	skipsLag := t.seen.expect(when.Range{From: t.at.Checkpoint, To: times.horizon}) > 0
	if !s.isOwed && (times.now >= s.next || skipsLag) {
		s.isOwed, s.countedFrom = true, math.MaxInt64
	}
}

// lateRows are those that a poll has found behind the checkpoint.
type lateRows struct {
	count  int
	oldest int64
}

// lookBack is one poll's search for rows that have appeared, or gone, behind the head.
type lookBack struct {
	*tail
	times    pollTimes
	counted  *rangeCount // what the poll has counted already, if anything
	deadline time.Time
}

// lookBack notes its outcome in the poll's result. The marks keep its place.
func (t *tail) lookBack(ctx context.Context, times pollTimes, counted *rangeCount, isCaughtUp bool) {
	l := lookBack{t, times, counted, time.Now().Add(t.lookBackTime)}
	err := l.run(ctx, isCaughtUp)
	t.reader.HoldSizes(tableapi.TooHeavy(err))
	if errors.Is(err, errOutOfTime) {
		t.result.HasMore = true
	} else {
		t.result.LookBackErr = err
	}
	if t.late.count > 0 {
		t.outlet.Log.Warn("late rows appeared after checkpoint_lag had passed, and were shipped; "+
			"a longer lag would find such rows sooner",
			"rows", t.late.count, "late_by_up_to", when.Short(time.Duration(times.now-t.late.oldest)*time.Second),
			"checkpoint_lag", when.Short(t.lag))
		t.late = lateRows{}
	}
}

// A delete can mask an insert, and a second change within a second moves no
// count. So rows are listed as they pass the lag, and again at the horizon.
// In between, counts show where to look.
func (l lookBack) run(ctx context.Context, isCaughtUp bool) error {
	lagFrom := l.at.Checkpoint
	if l.sweep.isOwed {
		if err := l.raiseFloor(tableapi.WithPriority(ctx, tableapi.Backlog)); err != nil {
			return err
		}
	}
	if err := l.raiseCheckpoint(ctx); err != nil || !isCaughtUp {
		return err
	}

	lagWindow := when.Range{From: max(lagFrom, l.at.Floor), To: l.at.Head}
	if l.sweep.isOwed && l.sweep.countedFrom >= lagWindow.From { // Nothing lies between, so one count may do for both.
		lagWindow.From = l.at.Floor
	}
	if l.counted != nil {
		if err := l.reconcile(ctx, *l.counted); err != nil {
			return err
		}
		lagWindow.To = l.counted.From
	}
	if err := l.countBackwards(ctx, lagWindow, lagFrom); err != nil {
		return err
	}
	l.raiseCheckpointTo(l.times.edge)
	if !l.sweep.isOwed {
		return nil
	}
	rest := when.Range{From: l.at.Floor, To: min(l.sweep.countedFrom, lagWindow.From)}
	if err := l.countBackwards(ctx, rest, lagFrom); err != nil {
		return err
	}
	l.sweep = sweep{next: l.times.now + when.Seconds(l.lag)}
	return nil
}

// raiseFloor lists what has left the late window.
func (l lookBack) raiseFloor(ctx context.Context) error {
	for {
		passed := upTo(when.Range{From: l.at.Floor, To: min(l.times.horizon, l.at.Head)}, l.readPastWindow)
		if passed.IsEmpty() {
			return nil
		}
		if l.isKnownEmpty(passed) {
			l.raiseFloorTo(passed.To)
		} else if err := l.list(ctx, listing{Range: passed, isLast: true, raise: l.raiseFloorTo}); err != nil {
			return err
		}
	}
}

// raiseCheckpoint lists what has passed the lag, if rows are known there. If none
// are, the checkpoint follows once the count has agreed.
func (l lookBack) raiseCheckpoint(ctx context.Context) error {
	for {
		passed := upTo(when.Range{From: l.at.Checkpoint, To: min(l.times.edge, l.at.Head)}, l.readPastLag)
		if (l.seen.expect(passed) == 0 && !l.mayLoseRows(passed)) || l.isKnownEmpty(passed) {
			return nil
		}
		if err := l.list(ctx, listing{Range: passed, raise: l.raiseCheckpointTo}); err != nil {
			return err
		}
	}
}

// upTo cuts a range short where another begins that needs no listing.
func upTo(r, skipped when.Range) when.Range {
	if !skipped.IsEmpty() && r.Contains(skipped.From) && skipped.From > r.From {
		r.To = skipped.From
	}
	return r
}

func (l lookBack) isKnownEmpty(r when.Range) bool {
	return l.counted != nil && l.counted.Total == 0 && l.counted.From <= r.From && !l.mayLoseRows(r)
}

// countBackwards reconciles a range, newest part first. The time that a poll has
// applies only to the parts before lagFrom.
func (l lookBack) countBackwards(ctx context.Context, rest when.Range, lagFrom int64) error {
	for isFirst := true; !rest.IsEmpty(); isFirst = false {
		if rest.To <= lagFrom {
			if !isFirst && time.Now().After(l.deadline) {
				return errOutOfTime
			}
			ctx = tableapi.WithPriority(ctx, tableapi.Backlog)
		}
		part := rest
		if reach := l.reader.CountReach(); reach > 0 {
			part.From = max(rest.From, rest.To-reach)
		}
		c, err := l.reader.Count(ctx, part)
		if err != nil {
			return err
		}
		if err := l.reconcile(ctx, rangeCount{part, c}); err != nil {
			return err
		}
		if l.sweep.isOwed && part.From < min(l.sweep.countedFrom, lagFrom) {
			l.sweep.countedFrom, l.result.LookedBack = part.From, true
		}
		rest.To = part.From
	}
	return nil
}

// reconcile ships whatever makes the instance's count of a range differ from the tail's own.
func (l lookBack) reconcile(ctx context.Context, c rangeCount) error {
	if err := l.bisect(ctx, reader.Span{Range: c.Range, Rows: c.Total}); err != nil {
		return err
	}
	if c.Newest != nil && !l.seen.has(c.Newest.Version) {
		return l.list(ctx, listing{Range: when.Second(c.Newest.At)})
	}
	return nil
}

// bisect narrows a difference down by counts, until listing is the cheaper way.
func (l lookBack) bisect(ctx context.Context, counted reader.Span) error {
	pageRows := l.reader.PageRows()
	gain := func(s reader.Span) int { return s.Rows - l.seen.expect(s.Range) }
	switch {
	case counted.Rows == reader.Unknown:
		return l.list(ctx, listing{Range: counted.Range})
	case gain(counted) == 0 || counted.To <= l.at.Floor:
		return nil
	case counted.Rows == 0 && !l.mayLoseRows(counted.Range):
		l.seen.untally(counted.Range)
		l.seen.rehide(counted.Range, nil)
		return nil
	case gain(counted) > manyLateRows && 2*gain(counted) > counted.Rows: // Most of it is wanted.
		return l.list(ctx, listing{Range: counted.Range, readsRecords: true})
	}
	middle, canSplit := l.seen.middle(counted.Range)
	if !canSplit || counted.Rows <= max(pageRows/4, min(pageRows, 100)) {
		return l.list(ctx, listing{Range: counted.Range})
	}
	older := reader.Span{Range: when.Range{From: counted.From, To: middle}}
	c, err := l.reader.Count(ctx, older.Range)
	if err != nil {
		return err
	}
	older.Rows = c.Total
	newer := reader.Span{Range: when.Range{From: middle, To: counted.To}, Rows: counted.Rows - c.Total}
	differsInEveryPage := func(s reader.Span) bool { return gain(s) != 0 && max(gain(s), -gain(s))*pageRows >= s.Rows }
	if c.Total == reader.Unknown || newer.Rows < 0 || (differsInEveryPage(older) && differsInEveryPage(newer)) {
		return l.list(ctx, listing{Range: counted.Range})
	}
	if err := l.bisect(ctx, older); err != nil {
		return err
	}
	return l.bisect(ctx, newer)
}
