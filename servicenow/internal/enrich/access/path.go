package access

import (
	"cmp"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// Step is a node by its name, or by its id if that is not known.
type Step struct {
	Kind Kind
	Name string
}

// Path leads from a node to a role that has some power. It has no steps if there is none.
type Path struct {
	Steps []Step
	catalog.Power
}

// Role returns the name of the role at which the path ends, or "" if it has no steps.
func (p Path) Role() string {
	if len(p.Steps) == 0 {
		return ""
	}
	return p.Steps[len(p.Steps)-1].Name
}

func (p Path) String() string {
	var steps []string
	for _, step := range p.Steps {
		steps = append(steps, string(step.Kind)+" "+step.Name)
	}
	return strings.Join(steps, " > ")
}

// Compare puts the path that reaches further first, and then the shorter one.
func Compare(a, b Path) int {
	return cmp.Or(
		cmp.Compare(b.Reach, a.Reach),
		cmp.Compare(len(a.Steps), len(b.Steps)),
		cmp.Compare(a.String(), b.String()),
	)
}

// Tables returns the tables whose rows link the steps of a path.
func (p Path) Tables() (tables []string) {
	for i := 1; i < len(p.Steps); i++ {
		holder, held := p.Steps[i-1], p.Steps[i]
		for _, table := range edgeTables {
			if table.holderKind == holder.Kind && table.heldKind == held.Kind {
				tables = append(tables, table.Name)
			}
		}
	}
	return tables
}
