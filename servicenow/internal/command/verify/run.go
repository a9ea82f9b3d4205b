package verify

import (
	"cmp"
	"context"
	"slices"
	"strings"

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

// compareRun lists some minutes, and holds them against their receipts.
func (e *receipts) compareRun(ctx context.Context, r *reader.Reader, run coveredRun, part when.Range, found *comparison) error {
	var listed []listedMinute
	var lacking []int64
	hidden, err := proof.List(ctx, r, run.minutes, e.store.Mix, func(m proof.Minute) error {
		short := e.compareMinute(m, part, found)
		if m.Keys = nil; short+m.Listed.Rows > 0 {
			listed = append(listed, listedMinute{m, short})
		}
		if short > 0 {
			lacking = append(lacking, m.From)
		}
		if found.held > mostHeld && part.Width() > 3600 { // An old receipt has one tally for its hour.
			return errTooMuch
		}
		return nil
	})
	if err != nil {
		return err
	}
	found.Hidden += hidden
	addOnce(&found.Queries, r.Spec().Filter.String())

	expiredTo, err := e.expiryOf(r).ExpiredTo(ctx, lacking)
	if err != nil {
		return err
	}
	var shortfalls proof.Shortfalls
	for _, m := range listed {
		if m.From < expiredTo && m.lacking > 0 {
			found.Expired += m.lacking
			found.provenAsOf(agreedAt(run.receiptOf(m.Minute)))
		} else {
			shortfalls.Add(m.Minute, m.lacking)
		}
	}
	for _, receipt := range run.receipts {
		hidden -= receipt.Hidden // Those were always hidden.
		if receipt.Expired > 0 && part.Contains(max(receipt.From, e.times.From)) {
			found.Expired += receipt.Expired
			found.provenAsOf(agreedAt(receipt))
		}
	}
	if err := e.addShortfalls(ctx, r, run, shortfalls, hidden, found); err != nil {
		return err
	}
	return doubtLateReceipts(ctx, r, run, part, found)
}

// agreedAt is when the instance last agreed with a receipt. Format 2 did not note that, but it was after the receipt's end.
func agreedAt(r state.Receipt) int64 { return cmp.Or(r.Agreed, r.To) }

func (e *receipts) addShortfalls(ctx context.Context, r *reader.Reader, run coveredRun, shortfalls proof.Shortfalls, moreHidden int, found *comparison) error {
	if err := shortfalls.FindHidden(ctx, r, moreHidden); err != nil {
		return err
	}
	mayLeave := !e.selections[run.label].IsFixed && updateCanMoveRows(r.Spec())
	for _, s := range shortfalls.All {
		found.nowHidden += s.Hidden
		if s.Lacking > s.Hidden && mayLeave {
			found.unknown(s.Range, "rows have gone, or an update has taken them out of their time or the feed's query: --cloud can tell which")
		} else {
			found.Vanished += s.Lacking - s.Hidden
		}
	}
	found.Hidden = max(found.Hidden, found.nowHidden)
	return nil
}

// updateCanMoveRows reports whether an ordinary update can take a row out of its time, or out of the query.
func updateCanMoveRows(spec reader.Spec) bool {
	if catalog.IsLog(spec.Table) {
		return false
	}
	isByCreation := strings.HasSuffix(spec.TimeField, catalog.CreatedOn) // A database view adds a prefix.
	return spec.Filter.String() != "" || !isByCreation
}

// doubtLateReceipts takes time for unknown that the table had emptied before the feed read it.
// That nothing was there to deliver proves nothing. A row shows that the table still reached that far.
func doubtLateReceipts(ctx context.Context, r *reader.Reader, run coveredRun, part when.Range, found *comparison) error {
	kept, now := when.Seconds(catalog.LeastRetention(r.Spec().Table)), r.Clock().Now().Unix()
	var doubtful when.Range
	for _, receipt := range run.receipts {
		if kept == 0 || receipt.Rows()+receipt.Expired > 0 {
			break
		}
		if receipt.From < cmp.Or(receipt.Made, now)-kept {
			doubtful = doubtful.Union(receipt.Intersect(part))
		}
	}
	if doubtful.IsEmpty() {
		return nil
	}
	isEmptied, err := wasEmptied(ctx, r, doubtful.From, now)
	if isEmptied {
		found.unknown(doubtful, r.Spec().Table+" drops its oldest rows, and may have dropped these before the feed read that far: begin the range later")
	}
	return err
}

// wasEmptied reports whether a table that drops its oldest rows no longer reaches back to a second.
func wasEmptied(ctx context.Context, r *reader.Reader, second, now int64) (bool, error) {
	kept := when.Seconds(catalog.LeastRetention(r.Spec().Table))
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
		found.unknown(m.Intersect(part), "field ACLs hide the id or time of some rows")
		return 0
	}

	difference := proof.Compare(m, e.store.Mix)
	if isInWindow(m) {
		difference = e.explainByVersions(m)
	}
	if difference.Culprits == nil && difference.Appeared > 0 {
		found.Missing += difference.Appeared
		found.note("the receipts show that rows are missing, and not which: --cloud can name them, and --resend ships their minutes again")
	}
	found.needsMending = found.needsMending || !isInWindow(m) && !difference.IsNone() && m.Listed.Rows > 0
	found.addMissing(slices.DeleteFunc(difference.Culprits, isOutside)...)
	return difference.Missing
}

// explainByVersions is exact, where a receipt has only a sum.
func (e *receipts) explainByVersions(m proof.Minute) (difference proof.Difference) {
	delivered := map[state.Version]bool{}
	for _, v := range e.remembered[m.From-m.From%60] {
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
	difference.Appeared, difference.Missing = len(difference.Culprits), len(delivered)
	return difference
}
