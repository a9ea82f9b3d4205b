package proof

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/outlet"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
)

// findings are what a recheck has yet to report, and to write into the receipts.
type findings struct {
	changes    []*change
	amendments []state.Amendment // of the hidden rows
}

// report sends one event for each reason. The receipts are amended on its ack,
// so that a change is reported once and never lost.
func (r *Rechecker) report(ctx context.Context, found *findings) error {
	slices.SortFunc(found.changes, func(a, b *change) int { return cmp.Compare(a.From, b.From) })
	expiredTo, err := r.explainLosses(ctx, found.changes)
	if err != nil {
		return err
	}
	sum := summary{rows: map[string]reader.Span{}, repair: state.Repair{Amendments: found.amendments}}
	for _, c := range found.changes {
		sum.add(c, expiredTo)
	}
	if len(sum.repair.Amendments) == 0 {
		return nil
	}
	if isEmptiedByDefault := catalog.MinRetention(r.Reader.Spec().Table) > 0; isEmptiedByDefault {
		delete(sum.rows, delivery.RowsExpired) // That is no news.
	}
	err = r.send(ctx, outlet.Mismatches(sum.rows), sum.repair)
	return cmp.Or(err, r.Store.Flush())
}

// send sends the notices, and amends the receipts once they and all rows before them have acks.
func (r *Rechecker) send(ctx context.Context, notices []delivery.Notice, repair state.Repair) error {
	if len(notices) == 0 { // Rows that could not be read before may have shipped all the same.
		if err := r.Outlet.Ledger.AwaitAcks(ctx); err != nil {
			return err
		}
		r.Amend(repair)
		return nil
	}
	if err := r.Outlet.Report(ctx, delivery.Batch{Release: func() { r.Amend(repair) }}, notices...); err != nil {
		return err
	}
	return r.Outlet.Ledger.AwaitAcks(ctx)
}

// summary is what some changes come to: the rows to report for each reason, and the repair of the receipts.
type summary struct {
	rows   map[string]reader.Span
	repair state.Repair
}

// add takes in the next change. Rows that are gone from before expiredTo have expired, and later ones have vanished.
func (s *summary) add(c *change, expiredTo int64) {
	var vanished, expired int
	if gone := c.missing - c.hidden; c.From < expiredTo {
		expired = gone
	} else {
		vanished = gone
	}
	s.addRows(delivery.RowsExpired, c.Range, expired)
	s.addRows(delivery.RowsVanished, c.Range, vanished)
	s.addRows(delivery.RowsHidden, c.Range, c.hidden)
	s.addRows(delivery.RowsAppeared, c.Range, c.appeared)

	amendment := state.Amendment{From: c.Receipt, Tallies: []state.Tally{c.difference()}, Expired: expired}
	loss := state.Loss{Range: c.Range, Appeared: c.appeared, Vanished: vanished, Hidden: c.hidden}
	if c.hidden > 0 {
		loss.HiddenSum = -c.difference().Sum
	}
	s.repair.Was = append(s.repair.Was, state.ReceiptTally{Receipt: c.Receipt, Tally: c.Delivered})
	s.repair.Amendments = append(s.repair.Amendments, amendment)
	s.repair.Losses = AddLoss(s.repair.Losses, loss)
}

func (s *summary) addRows(reason string, times when.Range, rows int) {
	if rows > 0 {
		span := s.rows[reason]
		s.rows[reason] = reader.Span{Range: span.Union(times), Rows: span.Rows + rows}
	}
}

// explainLosses returns the second before which missing rows have expired. If the instance gives no counts,
// nothing shows that the later ones are gone, so it marks those as hidden.
func (r *Rechecker) explainLosses(ctx context.Context, changes []*change) (expiredTo int64, err error) {
	times := timesThatLackRows(changes)
	if times.IsEmpty() {
		return 0, nil
	}
	if err := r.Reader.ConfirmZone(ctx, times); err != nil { // In another zone, rows that are there seem to be gone.
		return 0, err
	}
	var lacking []int64
	for _, c := range changes {
		if c.missing > c.hidden {
			lacking = append(lacking, c.From)
		}
	}
	if len(lacking) == 0 {
		return 0, nil
	}

	r.expiry.Reader = r.Reader
	expiredTo, err = r.expiry.ExpiredTo(ctx, lacking)
	if err != nil {
		return 0, err
	}
	hasCounts, err := r.Reader.HasCounts(ctx, times)
	for _, c := range changes {
		if !hasCounts && c.From >= expiredTo {
			c.hidden = c.missing
		}
	}
	return expiredTo, err
}

func timesThatLackRows(changes []*change) (times when.Range) {
	for _, c := range changes {
		if c.missing > 0 {
			times = times.Union(c.Range)
		}
	}
	return times
}

// AddLoss adds a loss to those before it. It joins it to the last, if that is near and of the same day.
func AddLoss(losses []state.Loss, loss state.Loss) []state.Loss {
	if loss.IsNone() {
		return losses
	}
	if len(losses) == 0 {
		return append(losses, loss)
	}
	last := &losses[len(losses)-1]
	isSameDay := last.From/day == loss.From/day
	isNear := loss.From-last.To <= when.Seconds(time.Hour)
	if !isSameDay || !isNear {
		return append(losses, loss)
	}
	*last = last.Join(loss)
	return losses
}
