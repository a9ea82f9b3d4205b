// Package access takes roles, groups and what they hold, and gives each path to admin.
package access

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// Kind is what a node is.
type Kind string

// The kinds.
const (
	Role  Kind = "role"
	Group Kind = "group"
)

// Node is a role or a group.
type Node struct {
	Kind Kind
	ID   string
}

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

// Role is the name of the role at which the path ends.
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
	return cmp.Or(cmp.Compare(b.Reach, a.Reach), cmp.Compare(len(a.Steps), len(b.Steps)), cmp.Compare(a.String(), b.String()))
}

// Graph is who gives what. It is safe for concurrent use once Solve has been called.
type Graph struct {
	names   map[Node]string
	holders map[Node][]Node        // of each node, those that get it: outer roles, groups and child groups
	powers  map[Node]catalog.Power // of the roles that are powerful only on this instance
	gives   sync.Map               // memos of Gives
	named   map[Step][]Node
	next    map[Node]Node // on the best path; a node that is its end has itself
}

// NewGraph returns one that knows only the well-known roles.
func NewGraph() *Graph {
	g := &Graph{names: map[Node]string{}, holders: map[Node][]Node{}, powers: map[Node]catalog.Power{}}
	for id, name := range catalog.WellKnownRoles {
		g.SetName(Node{Role, id}, name)
	}
	return g
}

// SetName leaves a node's name alone if the new one is empty, as that of a hidden row is.
func (g *Graph) SetName(n Node, name string) {
	if name != "" && n.ID != "" && (g.names[n] == "" || catalog.WellKnownRoles[n.ID] == "") {
		g.names[n] = name
	}
}

// Name returns a node's name, or else its id.
func (g *Graph) Name(n Node) string { return cmp.Or(g.names[n], n.ID) }

// Link says that whoever has one node gets another: a role's inner role, a group's role, or a group's parent.
func (g *Graph) Link(holder, held Node) {
	if holder.ID != "" && held.ID != "" {
		g.holders[held] = append(g.holders[held], holder)
	}
}

// Empower gives a role a power, unless its name has as much.
func (g *Graph) Empower(role Node, power catalog.Power) {
	if g.powerOf(role).Reach < power.Reach && g.powerOf(role).Reach != catalog.Common {
		g.powers[role], g.names[role] = power, g.Name(role)
	}
}

func (g *Graph) powerOf(n Node) catalog.Power {
	if n.Kind != Role {
		return catalog.Power{}
	}
	return cmp.Or(g.powers[n], catalog.PowerOf(g.names[n]))
}

// Solve finds each node's best path, by a search backwards from the most powerful roles first.
func (g *Graph) Solve() {
	g.next = map[Node]Node{}
	named := slices.SortedFunc(maps.Keys(g.names), func(a, b Node) int { return cmp.Or(cmp.Compare(g.names[a], g.names[b]), cmp.Compare(a.ID, b.ID)) })
	g.named = map[Step][]Node{}
	for _, n := range named {
		g.named[Step{n.Kind, g.names[n]}] = append(g.named[Step{n.Kind, g.names[n]}], n)
	}
	for reach := catalog.Admin; reach > catalog.NoReach; reach-- {
		var queue []Node
		visit := func(n, next Node) {
			if _, isSolved := g.next[n]; !isSolved {
				g.next[n], queue = next, append(queue, n)
			}
		}
		for _, n := range named {
			if g.powerOf(n).Reach == reach {
				visit(n, n)
			}
		}
		for i := 0; i < len(queue); i++ {
			for _, holder := range g.holders[queue[i]] {
				visit(holder, queue[i])
			}
		}
	}
}

// From returns the best path from a node.
func (g *Graph) From(n Node) (p Path) {
	for next, leads := g.next[n]; leads; n, next = next, g.next[next] {
		p.Steps = append(p.Steps, Step{n.Kind, g.Name(n)})
		if next == n {
			p.Power = g.powerOf(n)
			break
		}
	}
	return p
}

// Leading returns the ids of the nodes of a kind that reach at least so far, in order.
func (g *Graph) Leading(kind Kind, least catalog.Reach) (ids []string) {
	for n := range g.next {
		if n.Kind == kind && g.From(n).Reach >= least {
			ids = append(ids, n.ID)
		}
	}
	slices.Sort(ids)
	return ids
}

// Named returns the nodes of a kind that have a name.
func (g *Graph) Named(kind Kind, name string) []Node { return g.named[Step{kind, name}] }

// Gives reports whether whoever has one node gets another.
func (g *Graph) Gives(holder, held Node) bool {
	givers, isKnown := g.gives.Load(held)
	if !isKnown {
		found, queue := map[Node]bool{}, []Node{held}
		for i := 0; i < len(queue); i++ {
			if n := queue[i]; !found[n] {
				found[n] = true
				queue = append(queue, g.holders[n]...)
			}
		}
		givers, _ = g.gives.LoadOrStore(held, found)
	}
	return givers.(map[Node]bool)[holder] //nolint:forcetypeassert // The map holds nothing else.
}
