package servicenow

import (
	"context"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/kind"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/upgrade"
)

// formerReader returns a reader of the selection under which a saved window was read. It is
// nil if that is the feed's present one, or if its versions cannot be carried over.
func formerReader(p kind.Parts, saved *state.Position) *reader.Reader {
	f := p.Feed
	if saved == nil || saved.Filter == f.Identity || saved.ReceiptsFrom == 0 {
		return nil
	}
	if saved.Table != f.Table || saved.TimeField != f.TimeField {
		return nil
	}
	stored := saved.Selection
	stored.Table, stored.TimeField, stored.Filter = saved.Table, saved.TimeField, saved.Filter
	spec, isKnown := f.SpecOf(upgrade.Selection(p.Session.Plan, f, stored))
	if !isKnown || spec.IDField != f.IDField {
		return nil
	}
	return p.Session.Source.Reader(spec)
}

// adoptSelection carries the window over to the feed's new query, so that its receipts leave no
// time out. It forgets the versions that only the former query matches. One that neither
// matches has vanished, and stays to be reported.
func (t *tail) adoptSelection(ctx context.Context) error {
	if t.former == nil {
		return nil
	}
	unwanted, err := t.onlyInFormer(ctx, when.Range{From: t.at.Floor, To: t.at.Head})
	if err == nil && t.at.Reread.To > t.at.Head {
		var more []state.Version
		more, err = t.onlyInFormer(ctx, when.Range{From: max(t.at.Reread.From, t.at.Head), To: t.at.Reread.To})
		unwanted = append(unwanted, more...)
	}
	if reader.IsRefusal(err) {
		t.at.ReceiptsFrom = 0
	} else if err != nil {
		return err
	}
	delivered := slices.DeleteFunc(slices.Clone(unwanted), func(v state.Version) bool { return !t.seen.has(v) })
	if len(delivered) > 0 && t.store != nil && t.at.ReceiptsFrom != 0 { // Their time stays proven under the former query.
		t.store.CloseWindow(t.start.key, t.at.Position, delivered)
	}
	for _, v := range unwanted {
		t.seen.remove(v)
	}
	t.seen.guessTallies(onwards(t.at.Floor))
	t.outlet.Ledger.Correct(nil, unwanted)
	t.former = nil
	t.takeIdentity()
	t.outlet.Ledger.Move(t.at)
	return nil
}

// onlyInFormer lists under the new query first, so that a row which is deleted in between is not among them.
func (t *tail) onlyInFormer(ctx context.Context, times when.Range) ([]state.Version, error) {
	wanted, err := t.reader.Versions(ctx, times)
	if err != nil {
		return nil, err
	}
	former, err := t.former.Versions(ctx, times)
	return without(former.All, wanted.All), err
}

// takeResent notes the rows of the window that verify --resend has delivered.
func (t *tail) takeResent() {
	if t.store == nil {
		return
	}
	t.store.TakeSeen(t.start.key, func(versions []state.Version) {
		t.outlet.Ledger.Correct(slices.DeleteFunc(versions, func(v state.Version) bool {
			return v.At < t.at.Floor || !t.seen.add(v)
		}), nil)
	})
}
