package proof

import (
	"context"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
)

// change is a minute that differs from its receipt.
type change struct {
	Minute
	appeared, missing int
	hidden            int // of the missing rows, those that are still counted, or may be
}

// difference is what must be added to the minute's tally to make it agree with the instance.
func (c *change) difference() state.Tally {
	return state.Tally{
		At:   c.Delivered.At,
		Rows: c.Listed.Rows - c.Delivered.Rows,
		Sum:  c.Listed.Sum - c.Delivered.Sum,
	}
}

// examine lists some stretches, ships the rows that have appeared in them, and adds what differs to the findings.
// It adds nothing if it fails.
func (r *Rechecker) examine(ctx context.Context, s stretches, found *findings) (hasChanged bool, err error) {
	var changes []*change
	shipper := repairer{reader: r.Shipper, outlet: r.Outlet}
	hidden, err := List(ctx, r.Reader, s.minutes(), r.Store.Mix, func(m Minute) error {
		d := Compare(m, r.Store.Mix)
		if err := shipper.add(ctx, m, d); err != nil {
			return err
		}
		if !d.IsNone() {
			m.Keys = nil
			changes = append(changes, &change{Minute: m, appeared: d.Appeared, missing: d.Missing})
		}
		return nil
	})
	if err != nil {
		return false, err
	}
	if err := shipper.finish(ctx); err != nil {
		return false, err
	}

	amendments, err := r.placeHidden(ctx, s, changes, hidden)
	if err != nil {
		return false, err
	}
	subtractUnhidden(changes, amendments)
	found.changes = append(found.changes, changes...)
	found.amendments = append(found.amendments, amendments...)
	return len(changes) > 0, nil
}

// subtractUnhidden stops counting rows as appeared where their receipt has as many fewer hidden rows.
// Such rows were always there, and are new only to this account.
func subtractUnhidden(changes []*change, amendments []state.Amendment) {
	for i := range amendments {
		a := &amendments[i]
		fewerHidden := -a.Hidden
		for _, c := range changes {
			shown := min(c.appeared, fewerHidden)
			if c.Receipt != a.From || shown <= 0 {
				continue
			}
			c.appeared -= shown
			fewerHidden -= shown
			a.Shown = append(a.Shown, state.Tally{At: c.Delivered.At, Rows: shown, Sum: c.difference().Sum})
		}
	}
}

// placeHidden takes the number of rows that are hidden now in some stretches. It works out, by counts,
// which receipts hold them, and which of the missing rows are among them.
func (r *Rechecker) placeHidden(
	ctx context.Context, s stretches, changes []*change, hidden int,
) (amendments []state.Amendment, err error) {
	if hidden == 0 {
		return s.withoutHidden(), nil
	}
	changes = within(changes, s.times())
	rise := hidden - s.hidden()
	if s.isExplainedByHiding(changes, rise) {
		for _, c := range changes {
			c.hidden = c.missing
			amendments = append(amendments, state.Amendment{From: c.Receipt, Hidden: c.missing})
		}
		return amendments, nil
	}
	if s.isOneReceipt() {
		err := r.blameHiding(ctx, s, changes, rise)
		return []state.Amendment{{From: s[0].receipt(), Hidden: rise}}, err
	}

	half := s.middleReceipt()
	inOlder, err := r.countHidden(ctx, s, changes, s[:half].times())
	if err != nil {
		return nil, err
	}
	older, err := r.placeHidden(ctx, s[:half], changes, min(inOlder, hidden))
	if err != nil {
		return nil, err
	}
	newer, err := r.placeHidden(ctx, s[half:], changes, max(0, hidden-inOlder))
	return append(older, newer...), err
}

// withoutHidden returns the amendments by which no receipt of the stretches has hidden rows any more.
func (s stretches) withoutHidden() (amendments []state.Amendment) {
	for _, one := range s {
		if one.hidden > 0 {
			amendments = append(amendments, state.Amendment{From: one.receipt(), Hidden: -one.hidden})
		}
	}
	return amendments
}

// isExplainedByHiding reports whether a rise in the hidden rows is exactly the missing rows.
// Equal numbers alone do not show that where no hidden row was known: rows that were always hidden,
// and are counted now for the first time, may by chance be as many as some that were deleted.
func (s stretches) isExplainedByHiding(changes []*change, rise int) bool {
	missing := 0
	for _, c := range changes {
		missing += c.missing
	}
	if rise != missing {
		return false
	}
	hadHiddenRows := s.hidden() > 0
	isAllMissing := missing == s.delivered()
	return hadHiddenRows || isAllMissing
}

// blameHiding marks missing rows as hidden: at most as many as the hidden rows have risen by, and as are hidden
// in the same minutes. Rows that were always hidden may lie elsewhere in the receipt.
func (r *Rechecker) blameHiding(ctx context.Context, s stretches, changes []*change, rise int) error {
	times := timesThatLackRows(changes)
	if times.IsEmpty() || rise <= 0 {
		return nil
	}
	nearby, err := r.countHidden(ctx, s, changes, times)
	left := min(rise, nearby)
	for _, c := range changes {
		c.hidden = min(c.missing, left)
		left -= c.hidden
	}
	return err
}

// countHidden returns how many rows are hidden in some whole minutes of stretches that were just listed.
// That is the instance's count, less the rows that it listed.
func (r *Rechecker) countHidden(ctx context.Context, s stretches, changes []*change, times when.Range) (int, error) {
	counted, err := r.Reader.Count(ctx, times)
	if err != nil || counted.Total == reader.Unknown {
		return 0, err
	}
	listed := 0
	for _, m := range s.minutes() {
		if times.Contains(m.From) {
			listed += m.Delivered.Rows
		}
	}
	for _, c := range within(changes, times) {
		listed += c.difference().Rows
	}
	return max(0, counted.Total-listed), nil
}

func within(changes []*change, times when.Range) []*change {
	return slices.DeleteFunc(slices.Clone(changes), func(c *change) bool { return !times.Contains(c.From) })
}
