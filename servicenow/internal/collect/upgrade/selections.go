package upgrade

import (
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

// Selections takes a feed's stored selections by their labels, and returns them with those that format 2 did not keep.
func Selections(p *plan.Plan, f *plan.Feed, stored map[string]state.Selection) map[string]state.Selection {
	all := candidates(p, f)
	for label, selection := range stored {
		all[label] = Selection(p, f, selection)
	}
	return all
}

// Selection fills in a selection of which only the digest was stored. It returns any other as it is,
// and also one whose digest it cannot explain, such as that of a query which the user has since changed.
func Selection(p *plan.Plan, f *plan.Feed, stored state.Selection) state.Selection {
	isWhole := stored.IDField != ""
	isSameTable := stored.Table == f.Table && stored.TimeField == f.TimeField
	if isWhole || !isSameTable {
		return stored
	}
	if known, ok := candidates(p, f)[stored.Filter]; ok {
		return known
	}
	return stored
}

// candidates returns, by their digests, the selections that a feed may have had in format 2:
// its present one, and the preset's of that time.
func candidates(p *plan.Plan, f *plan.Feed) map[string]state.Selection {
	filters := []query.Filter{f.Filter}
	if f.HasPresetQuery {
		for _, text := range formerQueries[f.Name] {
			if filter, err := query.Parse(p.WithOwnAccount(text)); err == nil {
				filters = append(filters, filter.Narrow(f.ExtraFilter))
			}
		}
	}

	byDigest := map[string]state.Selection{}
	for _, filter := range filters {
		selection := f.Stored()
		selection.Query = filter.String()
		selection.Filter = digestOf(f, filter, "")
		byDigest[selection.Filter] = selection
	}
	return byDigest
}
