package proof

import (
	"cmp"
	"context"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/servicenow/internal/outlet"
	"github.com/uspadapters/usp-adapters/servicenow/internal/reader"
)

// findings are what a recheck has yet to report, and to write into the receipts.
type findings struct {
	changes    []*change
	amendments []state.Amendment // of the hidden rows
}

// report sends one event for each reason. The receipts are amended on its ack,
// so that a change is reported once and never lost.
func (r *Rechecker) report(ctx context.Context, runs []stretches, found *findings) error {
	slices.SortFunc(found.changes, func(a, b *change) int { return cmp.Compare(a.From, b.From) })
	if lacking := timesThatLackRows(found.changes); !lacking.IsEmpty() {
		if err := r.Reader.ConfirmZone(ctx, lacking); err != nil {
			return err
		}
	}
	purgedTo, err := r.findPurge(ctx, runs, found.changes)
	if err != nil {
		return err
	}
	name := r.Reader.Spec().Table
	rotatesItself := catalog.MayRotate(name) || catalog.DropsOldRows(name)
	dayAgo := r.Reader.Clock().Now().Unix() - day

	byReason := map[string]reader.Span{}
	add := func(reason string, c *change, rows int) {
		if span := byReason[reason]; rows > 0 {
			byReason[reason] = reader.Span{Range: span.Union(c.Range), Rows: span.Rows + rows}
		}
	}
	var losses []state.Loss
	for _, c := range found.changes {
		gone := c.missing - c.hidden
		switch {
		case c.From >= purgedTo:
			add(delivery.RowsVanished, c, gone)
		case !rotatesItself || c.To > dayAgo:
			add(delivery.RowsExpired, c, gone)
		}
		add(delivery.RowsHidden, c, c.hidden)
		add(delivery.RowsAppeared, c, c.appeared)
		losses = AddLoss(losses, state.Loss{Range: c.Range, Vanished: gone, Hidden: c.hidden})
		difference := state.Tally{At: c.Delivered.At, Rows: c.Listed.Rows - c.Delivered.Rows, Sum: c.Listed.Sum - c.Delivered.Sum}
		found.amendments = append(found.amendments, state.Amendment{From: c.Receipt, Tallies: []state.Tally{difference}})
	}
	if len(found.amendments) == 0 {
		return nil
	}

	amend := func() { r.Store.Amend(r.Key, found.amendments, losses) }
	if notices := outlet.Mismatches(byReason); len(notices) == 0 {
		amend()
	} else if err := r.Outlet.Report(ctx, delivery.Batch{Release: amend}, notices...); err != nil {
		return err
	}
	if err := r.Outlet.Ledger.AwaitAcks(ctx); err != nil {
		return err
	}
	return r.Store.Flush()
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

// findPurge returns the second before which rows went in a purge from the table's
// oldest end, or 0 if there was none. A purge leaves no older row of any kind.
func (r *Rechecker) findPurge(ctx context.Context, runs []stretches, changes []*change) (int64, error) {
	changed := map[int64]*change{}
	for _, c := range changes {
		changed[c.From] = c
	}
	var emptied, boundary when.Range // the oldest minutes that have lost all their rows, and the first that has some
	for _, m := range slices.Concat(runs...).minutes() {
		c := changed[m.From]
		if m.Delivered.Rows > 0 && (c == nil || c.Listed.Rows+c.hidden > 0) {
			boundary = m.Range
			break
		}
		if m.Delivered.Rows > 0 {
			emptied = emptied.Union(m.Range)
		}
	}
	// No purge by age takes everything up to today. A clone does, and so may an intruder.
	isWiped := boundary.IsEmpty() && emptied.To > r.Reader.Clock().Now().Unix()-day
	if emptied.IsEmpty() || isWiped {
		return 0, nil
	}
	hasOlder, err := r.Reader.HasRowsBefore(ctx, emptied.From)
	if hasOlder || err != nil {
		return 0, err
	}
	return max(emptied.To, boundary.To), nil
}
