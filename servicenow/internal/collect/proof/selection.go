package proof

import (
	"maps"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

// Selection is one under which a feed has receipts, and that can be read again.
type Selection struct {
	Spec      reader.Spec
	IsFixed   bool // a row that once matched should match for good
	IsCurrent bool
}

// SelectionsOf returns a feed's selections by the labels of their receipts.
func SelectionsOf(f *plan.Feed, store *state.Store) (map[string]Selection, error) {
	saved, err := store.Selections(f.Key)
	stored := map[string]state.Selection{}
	for _, known := range append([]plan.Selection{f.Selection}, f.Former...) { // Format 2 kept only their digests.
		stored[known.Identity] = state.Selection{Table: f.Table, TimeField: f.TimeField, Filter: known.Identity}
	}
	maps.Copy(stored, saved)
	stored[state.LabelOf(f.Stored(), saved)] = f.Stored()

	selections, current := map[string]Selection{}, f.Stored()
	for label, s := range stored {
		if spec, isKnown := f.SpecOf(s); isKnown {
			isCurrent := s.Filter == f.Identity && s.Table == f.Table && s.TimeField == f.TimeField
			selections[label] = Selection{spec, s.IsFixed || current.IsFixed && (isCurrent || s.IDField == ""), isCurrent}
		}
	}
	return selections, err
}
