package verify

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/distinct"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/proof"
)

// listedMinute is one that has or had rows, without its keys.
type listedMinute struct {
	proof.Minute
	lacking int // of its delivered rows
}

// compareRun lists some minutes, and compares them with their receipts.
func (e *receipts) compareRun(
	ctx context.Context, r *reader.Reader, run coveredRun, part when.Range, found *comparison,
) error {
	var listed []listedMinute
	hidden, err := proof.List(ctx, r, run.minutes, e.store.Mix, func(m proof.Minute) error {
		lacking := e.compareMinute(m, part, found)
		m.Keys = nil
		if lacking > 0 || m.Listed.Rows > 0 {
			listed = append(listed, listedMinute{Minute: m, lacking: lacking})
		}
		canBeCut := part.Width() > hour // An old receipt has one tally for its hour.
		if found.held > maxPartBytes && canBeCut {
			return errTooMuch
		}
		return nil
	})
	if err != nil {
		return err
	}
	found.Hidden += hidden
	distinct.Add(&found.Queries, r.Spec().Filter.String())

	shortfalls, err := e.takeExpired(ctx, r, run, listed, found)
	if err != nil {
		return err
	}
	e.addExpiredEarlier(run, part, found)

	moreHidden := hidden
	for _, receipt := range run.receipts {
		moreHidden -= receipt.Hidden
	}
	if err := shortfalls.FindHidden(ctx, r, moreHidden); err != nil {
		return err
	}
	mayLeave := !e.selections[run.label].IsFixed && updateCanMoveRows(r.Spec())
	found.addShortfalls(shortfalls.All, mayLeave)
	return doubtLateReceipts(ctx, r, run, part, found)
}

// takeExpired counts the lacking rows that the table has emptied on schedule, and returns the others.
func (e *receipts) takeExpired(
	ctx context.Context, r *reader.Reader, run coveredRun, listed []listedMinute, found *comparison,
) (others proof.Shortfalls, err error) {
	var lacking []int64
	for _, m := range listed {
		if m.lacking > 0 {
			lacking = append(lacking, m.From)
		}
	}
	expiredTo, err := e.expiryOf(r).ExpiredTo(ctx, lacking)
	if err != nil {
		return others, err
	}
	for _, m := range listed {
		if m.lacking > 0 && m.From < expiredTo {
			found.Expired += m.lacking
			found.noteLastMatch(run.receiptOf(m.Minute).LastAgreed())
		} else {
			others.Add(m.Minute, m.lacking)
		}
	}
	return others, nil
}

// addExpiredEarlier counts the rows that a recheck has found expired, in the part in which their receipt begins.
func (e *receipts) addExpiredEarlier(run coveredRun, part when.Range, found *comparison) {
	for _, receipt := range run.receipts {
		start := max(receipt.From, e.times.From)
		if receipt.Expired > 0 && part.Contains(start) {
			found.Expired += receipt.Expired
			found.noteLastMatch(receipt.LastAgreed())
		}
	}
}

// addShortfalls counts lacking rows as hidden or vanished.
// mayLeave means that an update can take a row out of the feed, so that its absence proves nothing.
func (c *comparison) addShortfalls(shortfalls []proof.Shortfall, mayLeave bool) {
	for _, s := range shortfalls {
		c.nowHidden += s.Hidden
		gone := s.Lacking - s.Hidden
		if gone > 0 && mayLeave {
			c.markUnknown(s.Range, "rows have gone, or an update has taken them out of their time or the feed's query: "+
				"--cloud can tell which")
		} else {
			c.Vanished += gone
		}
	}
	c.Hidden = max(c.Hidden, c.nowHidden)
}

// updateCanMoveRows reports whether an ordinary update can take a row out of its time, or out of the query.
func updateCanMoveRows(spec reader.Spec) bool {
	if catalog.IsLog(spec.Table) {
		return false
	}
	isByCreation := strings.HasSuffix(spec.TimeField, catalog.CreatedOn) // A database view adds a prefix.
	return spec.Filter.String() != "" || !isByCreation
}

// doubtLateReceipts marks time as unknown if the table may have emptied it before the feed read it.
// That nothing was there to deliver proves nothing.
func doubtLateReceipts(
	ctx context.Context, r *reader.Reader, run coveredRun, part when.Range, found *comparison,
) error {
	kept := when.Seconds(catalog.MinRetention(r.Spec().Table))
	if kept == 0 {
		return nil
	}
	now := r.Clock().Now().Unix()
	var doubtful when.Range
	for _, receipt := range run.receipts {
		if receipt.Rows()+receipt.Expired > 0 { // The table still reached this far, and so it did for all later time.
			break
		}
		if wasMadeLate := receipt.From < cmp.Or(receipt.Made, now)-kept; wasMadeLate {
			doubtful = doubtful.Union(receipt.Intersect(part))
		}
	}
	if doubtful.IsEmpty() {
		return nil
	}
	isEmptied, err := wasEmptied(ctx, r, doubtful.From, now)
	if isEmptied {
		found.markUnknown(doubtful, r.Spec().Table+" drops its oldest rows, "+
			"and may have dropped these before the feed read that far: begin the range later")
	}
	return err
}

// wasEmptied reports whether a table that drops its oldest rows no longer reaches back to a second.
func wasEmptied(ctx context.Context, r *reader.Reader, second, now int64) (bool, error) {
	kept := when.Seconds(catalog.MinRetention(r.Spec().Table))
	if kept == 0 || second >= now-kept {
		return false, nil
	}
	reaches, err := r.HasRowsBefore(ctx, second)
	return !reaches && err == nil, err
}

// compareMinute takes in a minute's rows, and returns how many delivered ones it lacks.
func (e *receipts) compareMinute(m proof.Minute, part when.Range, found *comparison) (lacking int) {
	isOutside := func(key reader.Key) bool { return !part.Contains(key.At) }
	for _, key := range m.Keys {
		if !isOutside(key) {
			found.Rows++
		}
	}
	if m.HasKeyless {
		found.markUnknown(m.Intersect(part), keylessNote)
		return 0
	}

	difference := proof.Compare(m, e.store.Mix)
	if isInWindow(m) {
		difference = e.explainByVersions(m)
	}
	if difference.Culprits == nil && difference.Appeared > 0 {
		found.Missing += difference.Appeared
		found.note("the receipts show that rows are missing, and not which: " +
			"--cloud can name them, and --resend ships their minutes again")
	}
	if !isInWindow(m) && !difference.IsNone() && m.Listed.Rows > 0 {
		found.needsRepair = true
	}
	found.addMissing(slices.DeleteFunc(difference.Culprits, isOutside)...)
	return difference.Missing
}

// explainByVersions compares a minute of the late window with the versions delivered. Unlike a sum, that is exact.
func (e *receipts) explainByVersions(m proof.Minute) (difference proof.Difference) {
	delivered := map[state.Version]bool{}
	for _, v := range e.remembered[startOf(m.From, minute)] {
		if m.Contains(v.At) {
			delivered[v] = true
		}
	}
	for _, key := range m.Keys {
		if !delivered[key.Version] {
			difference.Culprits = append(difference.Culprits, key)
		}
		delete(delivered, key.Version)
	}
	difference.Appeared = len(difference.Culprits)
	difference.Missing = len(delivered)
	return difference
}
