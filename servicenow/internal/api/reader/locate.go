package reader

import (
	"context"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
)

// Fate is what has become of a row that a listing lacked.
type Fate int

// The fates.
const (
	Unreadable Fate = iota // it is gone or hidden, and no count tells which
	Shown                  // it is there after all
	Hidden                 // the instance counts it, and does not show it
	Gone
)

// Locate asks for rows by their ids, within a range and the filter, and returns
// the fate of each. That of an id which cannot go in a query is Unreadable.
func (r *Reader) Locate(ctx context.Context, times when.Range, ids []string) (map[string]Fate, error) {
	var askable []Key
	for _, id := range ids {
		if query.IsSafe(id) {
			askable = append(askable, Key{ID: id})
		}
	}
	fates := map[string]Fate{}
	return fates, r.InBatches(askable, func(batch []Key, _ string) error {
		var ids []string
		for _, key := range batch {
			ids = append(ids, key.ID)
		}
		return r.locate(ctx, times, ids, fates)
	})
}

// locate asks in halves where the count leaves the fates open.
func (r *Reader) locate(ctx context.Context, times when.Range, ids []string, fates map[string]Fate) error {
	text := r.spec.Filter.And(r.within(times), query.In(r.spec.IDField, ids))
	found, err := r.Sample(ctx, Question{Query: text, Columns: []string{r.spec.IDField}, Limit: len(ids) + 1})
	if err != nil {
		return err
	}
	unseen := slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		fates[id] = Shown
		return slices.ContainsFunc(found.Rows, func(row map[string]string) bool {
			return strings.EqualFold(row[r.spec.IDField], id)
		})
	})
	var fate Fate
	switch withheld := found.Total - (len(ids) - len(unseen)); {
	case len(unseen) == 0:
	case found.Total != Unknown && withheld <= 0:
		fate = Gone
	case len(unseen) < len(ids): // The instance may have cut the page short.
		return r.locate(ctx, times, unseen, fates)
	case found.Total == Unknown:
		fate = Unreadable
	case withheld >= len(unseen):
		fate = Hidden
	default:
		if err := r.locate(ctx, times, unseen[:len(unseen)/2], fates); err != nil {
			return err
		}
		return r.locate(ctx, times, unseen[len(unseen)/2:], fates)
	}
	for _, id := range unseen {
		fates[id] = fate
	}
	return nil
}
