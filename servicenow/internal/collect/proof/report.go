package proof

import (
	"cmp"
	"context"
	"slices"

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
	isOnSchedule := catalog.LeastRetention(r.Reader.Spec().Table) > 0

	byReason := map[string]reader.Span{}
	add := func(reason string, c *change, rows int) {
		if span := byReason[reason]; rows > 0 {
			byReason[reason] = reader.Span{Range: span.Union(c.Range), Rows: span.Rows + rows}
		}
	}
	mending := state.Mending{Amendments: found.amendments}
	for _, c := range found.changes {
		vanished, expired := c.missing-c.hidden, 0
		if c.From < expiredTo {
			vanished, expired = 0, vanished
		}
		if !isOnSchedule {
			add(delivery.RowsExpired, c, expired)
		}
		add(delivery.RowsVanished, c, vanished)
		add(delivery.RowsHidden, c, c.hidden)
		add(delivery.RowsAppeared, c, c.appeared)
		difference := state.Tally{At: c.Delivered.At, Rows: c.Listed.Rows - c.Delivered.Rows, Sum: c.Listed.Sum - c.Delivered.Sum}
		mending.Was = append(mending.Was, state.ReceiptTally{Receipt: c.Receipt, Tally: c.Delivered})
		mending.Amendments = append(mending.Amendments, state.Amendment{From: c.Receipt, Tallies: []state.Tally{difference}, Expired: expired})
		loss := state.Loss{Range: c.Range, Appeared: c.appeared, Vanished: vanished, Hidden: c.hidden}
		if c.hidden > 0 {
			loss.HiddenSum = -difference.Sum
		}
		mending.Losses = AddLoss(mending.Losses, loss)
	}
	if len(mending.Amendments) == 0 {
		return nil
	}

	if notices := outlet.Mismatches(byReason); len(notices) > 0 {
		err = r.Outlet.Report(ctx, delivery.Batch{Release: func() { r.Amend(mending) }}, notices...)
	} else if err = r.Outlet.Ledger.AwaitAcks(ctx); err == nil { // Rows that could not be read before have shipped.
		r.Amend(mending)
	}
	if err == nil {
		err = r.Outlet.Ledger.AwaitAcks(ctx)
	}
	return cmp.Or(err, r.Store.Flush())
}

// explainLosses returns the second before which rows have expired. Where no count
// can show that the later ones are gone, it says only that they cannot be read.
func (r *Rechecker) explainLosses(ctx context.Context, changes []*change) (expiredTo int64, err error) {
	times := timesThatLackRows(changes)
	if times.IsEmpty() {
		return 0, nil
	}
	if err := r.Reader.ConfirmZone(ctx, times); err != nil {
		return 0, err
	}
	var lacking []int64
	for _, c := range changes {
		if c.missing > c.hidden {
			lacking = append(lacking, c.From)
		}
	}
	r.expiry.Reader = r.Reader
	if expiredTo, err = r.expiry.ExpiredTo(ctx, lacking); err != nil || len(lacking) == 0 {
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

// AddLoss adds a loss to those before it, and joins it to the last if that is near and of the same day.
func AddLoss(losses []state.Loss, loss state.Loss) []state.Loss {
	const near = 60 * 60
	last := len(losses) - 1
	switch {
	case loss.IsNone():
		return losses
	case last < 0 || losses[last].From/day != loss.From/day || loss.From-losses[last].To > near:
		return append(losses, loss)
	}
	losses[last] = losses[last].Join(loss)
	return losses
}
