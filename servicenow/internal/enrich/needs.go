package enrich

import (
	"maps"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/access"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/cause"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

// Need is what the lookups of one purpose read.
type Need struct {
	Columns map[string][]string // by table
	// Without says what follows if one of the tables cannot be read.
	Without string
	// DecidesVerdicts means that cases are missed or opened wrongly without it.
	DecidesVerdicts bool
}

// Needs returns those of a plan.
func Needs(p *plan.Plan) (needs []Need) {
	if p.Preset != "" {
		needs = append(needs, presetNeeds()...)
	}
	if p.Preset == catalog.SecurityFull {
		needs = append(needs, fullPresetNeeds()...)
	}
	if p.AddsContext() {
		needs = append(needs, Need{
			Columns: maps.Clone(transform.LookupColumns),
			Without: "_context lacks the names or addresses that are looked up there",
		})
	}
	for _, need := range needs {
		maps.DeleteFunc(need.Columns, func(table string, _ []string) bool { return !p.MayLookUp(table) })
	}
	return needs
}

func presetNeeds() []Need {
	return []Need{{
		Columns:         access.Columns(),
		Without:         "some paths to admin go unseen, and so do the grants that open them",
		DecidesVerdicts: true,
	}, {
		Columns:         map[string][]string{deletionTable: {"payload"}},
		Without:         "a role that is granted and revoked between two polls may go unseen",
		DecidesVerdicts: true,
	}, {
		Columns:         map[string][]string{aclTable: aclColumns, aclRoleTable: aclRoleColumns},
		Without:         "a change that opens an ACL cannot be told from one that does not",
		DecidesVerdicts: true,
	}}
}

func fullPresetNeeds() []Need {
	destinations := map[string][]string{}
	for _, table := range tablesToStudy() {
		destinations[table.Name] = append([]string{catalog.UpdatedOn}, table.Destinations...)
	}
	return []Need{{
		Columns:         maps.Clone(cause.Columns),
		Without:         "some releases cannot be recognised, so their honest changes may open cases",
		DecidesVerdicts: true,
	}, {
		Columns:         destinations,
		Without:         "a host or mail domain that has long been in use may be taken for a new one",
		DecidesVerdicts: true,
	}}
}
