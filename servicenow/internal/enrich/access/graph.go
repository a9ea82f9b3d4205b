// Package access takes roles, groups and what they hold, and gives each path to admin.
package access

import (
	"cmp"
	"maps"
	"slices"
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

// Graph tells which roles and groups give which others. It is safe for concurrent use once Solve has been called.
type Graph struct {
	names map[Node]string
	// holders has, for each node, the outer roles, groups and child groups that get it.
	holders map[Node][]Node
	// powers has the roles that are powerful only on this instance.
	powers map[Node]catalog.Power

	// named has the nodes of each kind and name. Solve fills it in.
	named map[Step][]Node
	// next has the next node on each node's best path. The end of a path leads to itself. Solve fills it in.
	next map[Node]Node
	// givers remembers the answers of giversOf.
	givers sync.Map
}

// NewGraph returns a graph that knows only the well-known roles.
func NewGraph() *Graph {
	g := &Graph{
		names:   map[Node]string{},
		holders: map[Node][]Node{},
		powers:  map[Node]catalog.Power{},
	}
	for id, name := range catalog.WellKnownRoles {
		g.SetName(Node{Kind: Role, ID: id}, name)
	}
	return g
}

// SetName names a node. It ignores an empty name, which a hidden row has.
// A well-known role keeps its name, so that renaming it hides nothing.
func (g *Graph) SetName(n Node, name string) {
	if name == "" || n.ID == "" {
		return
	}
	hasWellKnownName := g.names[n] != "" && catalog.WellKnownRoles[n.ID] != ""
	if !hasWellKnownName {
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

// Empower gives a role a power, unless it has as much already.
// A role that most fulfillers inherit is never raised, as all of them would then seem powerful.
func (g *Graph) Empower(role Node, power catalog.Power) {
	reach := g.powerOf(role).Reach
	if reach >= power.Reach || reach == catalog.Common {
		return
	}
	g.powers[role] = power
	g.names[role] = g.Name(role) // Solve starts only from nodes that have a name.
}

func (g *Graph) powerOf(n Node) catalog.Power {
	if n.Kind != Role {
		return catalog.Power{}
	}
	return cmp.Or(g.powers[n], catalog.PowerOf(g.names[n]))
}

// Solve finds each node's best path. It searches backwards from the powerful roles, the most powerful first.
func (g *Graph) Solve() {
	nodes := slices.SortedFunc(maps.Keys(g.names), g.compareByName)

	g.named = map[Step][]Node{}
	for _, n := range nodes {
		step := g.stepOf(n)
		g.named[step] = append(g.named[step], n)
	}

	g.next = map[Node]Node{}
	for reach := catalog.Admin; reach > catalog.NoReach; reach-- {
		g.searchBackFrom(nodes, reach)
	}
}

func (g *Graph) compareByName(a, b Node) int {
	return cmp.Or(cmp.Compare(g.names[a], g.names[b]), cmp.Compare(a.ID, b.ID))
}

func (g *Graph) stepOf(n Node) Step { return Step{Kind: n.Kind, Name: g.Name(n)} }

// searchBackFrom gives each node that has no path yet its shortest one to a role of some reach, if there is one.
func (g *Graph) searchBackFrom(nodes []Node, reach catalog.Reach) {
	var queue []Node
	visit := func(n, next Node) {
		if _, isSolved := g.next[n]; !isSolved {
			g.next[n] = next
			queue = append(queue, n)
		}
	}
	for _, n := range nodes {
		if g.powerOf(n).Reach == reach {
			visit(n, n)
		}
	}
	for i := 0; i < len(queue); i++ {
		held := queue[i]
		for _, holder := range g.holders[held] {
			visit(holder, held)
		}
	}
}

// From returns the best path from a node.
func (g *Graph) From(n Node) Path {
	if _, hasPath := g.next[n]; !hasPath {
		return Path{}
	}
	steps := []Step{g.stepOf(n)}
	for g.next[n] != n {
		n = g.next[n]
		steps = append(steps, g.stepOf(n))
	}
	return Path{Steps: steps, Power: g.powerOf(n)}
}

// Best returns the best path from any of some holdings.
func (g *Graph) Best(holdings []Holding) (best Path) {
	for _, holding := range holdings {
		if path := g.From(holding.Node); Compare(path, best) < 0 {
			best = path
		}
	}
	return best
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

// Named returns the nodes of a kind that have some name.
func (g *Graph) Named(kind Kind, name string) []Node { return g.named[Step{Kind: kind, Name: name}] }

// Gives reports whether whoever has one node gets another. Each node gives itself.
func (g *Graph) Gives(holder, held Node) bool { return g.giversOf(held)[holder] }

// giversOf returns the set of the nodes whose holders get some node.
func (g *Graph) giversOf(held Node) map[Node]bool {
	if remembered, isKnown := g.givers.Load(held); isKnown {
		return remembered.(map[Node]bool) //nolint:forcetypeassert // The map holds nothing else.
	}
	givers := map[Node]bool{}
	queue := []Node{held}
	for i := 0; i < len(queue); i++ {
		if n := queue[i]; !givers[n] {
			givers[n] = true
			queue = append(queue, g.holders[n]...)
		}
	}
	g.givers.Store(held, givers)
	return givers
}
