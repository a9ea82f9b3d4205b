package proof

import (
	"context"
	"math"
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

// examine lists some stretches, ships what has appeared in them, and adds what
// differs to the findings. It adds nothing if it fails.
func (r *Rechecker) examine(ctx context.Context, s stretches, found *findings) (hasChanged bool, err error) {
	var changes []*change
	mending := mender{reader: r.Shipper, outlet: r.Outlet}
	hidden, err := List(ctx, r.Reader, s.minutes(), r.Store.Mix, func(m Minute) error {
		d := Compare(m, r.Store.Mix)
		if err := mending.add(ctx, m, d); err != nil {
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
	if err := mending.finish(ctx); err != nil {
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

// subtractUnhidden sets the rows that appeared in a receipt against the fall in its
// hidden ones. Those were always counted, and are only news to this account.
func subtractUnhidden(changes []*change, amendments []state.Amendment) {
	for i := range amendments {
		a, fall := &amendments[i], -amendments[i].Hidden
		for _, c := range changes {
			if c.Receipt == a.From && min(c.appeared, fall) > 0 {
				shown := min(c.appeared, fall)
				c.appeared, fall = c.appeared-shown, fall-shown
				a.Shown = append(a.Shown, state.Tally{At: c.Delivered.At, Rows: shown, Sum: c.Listed.Sum - c.Delivered.Sum})
			}
		}
	}
}

// placeHidden works out, by counts, which receipts hold the rows that are hidden
// now, and which of the missing rows are among them.
func (r *Rechecker) placeHidden(ctx context.Context, s stretches, changes []*change, hidden int) (amendments []state.Amendment, err error) {
	changes = within(changes, s.times())
	rise, missing := hidden-s.hidden(), 0
	for _, c := range changes {
		missing += c.missing
	}
	switch {
	case hidden == 0:
		for _, one := range s {
			if one.hidden > 0 {
				amendments = append(amendments, state.Amendment{From: one.minutes[0].Receipt, Hidden: -one.hidden})
			}
		}
		return amendments, nil
	case rise == missing && (s.hidden() > 0 || missing == 0 || s.isWhollyMissing(missing)):
		for _, c := range changes {
			c.hidden = c.missing
			amendments = append(amendments, state.Amendment{From: c.Receipt, Hidden: c.missing})
		}
		return amendments, nil
	case s.isOneReceipt():
		return []state.Amendment{{From: s[0].minutes[0].Receipt, Hidden: rise}}, r.blameHiding(ctx, s, changes, rise)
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

func (s stretches) isWhollyMissing(missing int) bool { return missing == s.delivered() }

// blameHiding takes missing rows for hidden as far as hidden rows have become
// more, and lie in the same minutes. Rows that were always hidden may lie elsewhere.
func (r *Rechecker) blameHiding(ctx context.Context, s stretches, changes []*change, rise int) error {
	times := timesThatLackRows(changes)
	if times.IsEmpty() || rise <= 0 {
		return nil
	}
	nearby, err := r.countHidden(ctx, s, changes, times)
	left := HiddenAmong(math.MaxInt, rise, nearby)
	for _, c := range changes {
		c.hidden = min(c.missing, left)
		left -= c.hidden
	}
	return err
}

// countHidden returns the hidden rows in some whole minutes of stretches that were just listed.
func (r *Rechecker) countHidden(ctx context.Context, s stretches, changes []*change, times when.Range) (int, error) {
	c, err := r.Reader.Count(ctx, times)
	hidden := c.Total
	for _, m := range s.minutes() {
		if times.Contains(m.From) {
			hidden -= m.Delivered.Rows
		}
	}
	for _, changed := range within(changes, times) {
		hidden -= changed.Listed.Rows - changed.Delivered.Rows
	}
	if c.Total == reader.Unknown {
		return 0, err
	}
	return max(0, hidden), err
}

func within(changes []*change, times when.Range) []*change {
	return slices.DeleteFunc(slices.Clone(changes), func(c *change) bool { return !times.Contains(c.From) })
}
