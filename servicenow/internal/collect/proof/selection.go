package proof

import (
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/upgrade"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

// Selection is one under which a feed has receipts, and that can be read again.
type Selection struct {
	Spec      reader.Spec
	IsFixed   bool // a row that once matched should match for good
	IsCurrent bool
}

// SelectionsOf returns a feed's selections by the labels of their receipts.
// It leaves out those of which too little was stored to read them again.
func SelectionsOf(p *plan.Plan, f *plan.Feed, store *state.Store) (map[string]Selection, error) {
	saved, err := store.Selections(f.Key)
	current := f.Stored()
	all := upgrade.Selections(p, f, saved)
	all[state.LabelOf(current, saved)] = current

	selections := map[string]Selection{}
	for label, s := range all {
		if spec, isKnown := f.SpecOf(s); isKnown {
			selections[label] = Selection{Spec: spec, IsFixed: s.IsFixed, IsCurrent: f.HasSelection(s)}
		}
	}
	return selections, err
}
