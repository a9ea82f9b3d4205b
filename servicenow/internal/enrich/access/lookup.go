package access

import (
	"context"
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

const (
	// answerLife is how long roles, groups and accounts are used, unless a feed sees their table change.
	answerLife = time.Hour
	// graphLife is how long a graph is used before it is built again, mostly from remembered answers.
	graphLife = time.Minute
)

// Lookup reads from an instance just the accounts that are asked for, and the part of the graph that leads to admin.
// It is safe for concurrent use.
type Lookup struct {
	source   *lookup.Source
	roleIDs  *lookup.Lookup[[]namedNode]
	holders  map[string]*lookup.Lookup[[]namedNode] // by the table of the edge
	byID     *lookup.Lookup[Account]
	byName   *lookup.Lookup[Account]
	own      *lookup.Lookup[string]
	holdings []*lookup.Lookup[holdings] // in the order of holdingTables

	mu      sync.Mutex // It is never held during a request.
	built   Known
	builtAt time.Time
	changes int // counts the calls of NoteChange that mattered
}

// Known is a solved graph, and how far it can be believed.
type Known struct {
	*Graph
	// IsPartial means that some roles or groups have never been read.
	IsPartial bool
	// IsOwed means that an outage has left it partial or out of date.
	IsOwed bool
}

type namedNode struct {
	Node
	name string
}

// edge is a table whose rows link two nodes.
type edge struct {
	table                string
	holder, held         string // the columns
	holderName           string
	holderKind, heldKind Kind
}

// edges are in the order in which a search backwards from a role meets them.
var edges = []edge{
	{"sys_user_role_contains", "role", "contains", "role.name", Role, Role},
	{"sys_group_has_role", "group", "role", "group.name", Group, Role},
	{"sys_user_group", catalog.ID, "parent", "name", Group, Group},
}

const roleTable = "sys_user_role"

// Columns are those that a Lookup reads, by table.
func Columns() map[string][]string {
	columns := map[string][]string{roleTable: {catalog.ID, "name"}, userTable: accountColumns}
	for _, e := range edges {
		columns[e.table] = []string{e.holder, e.held, e.holderName}
	}
	for _, t := range holdingTables {
		columns[t.name] = t.columns
	}
	return columns
}

// NewLookup returns one that has read nothing yet.
func NewLookup(source *lookup.Source) *Lookup {
	l := &Lookup{
		source:  source,
		holders: map[string]*lookup.Lookup[[]namedNode]{},
		byID:    newAccountLookup(source, catalog.ID),
		byName:  newAccountLookup(source, "user_name"),
		own:     newOwnNameLookup(source),
	}
	l.roleIDs = newNodeLookup(source, roleTable, "name", func(row lookup.Row) namedNode {
		return namedNode{Node{Role, row[catalog.ID]}, row["name"]}
	})
	for _, e := range edges {
		l.holders[e.table] = newNodeLookup(source, e.table, e.held, func(row lookup.Row) namedNode {
			return namedNode{Node{e.holderKind, row[e.holder]}, row[e.holderName]}
		})
	}
	for _, t := range holdingTables {
		l.holdings = append(l.holdings, newHoldingLookup(source, t))
	}
	return l
}

func newNodeLookup(source *lookup.Source, table, by string, nodeOf func(lookup.Row) namedNode) *lookup.Lookup[[]namedNode] {
	rows := reader.Matching{Table: table, By: by, Columns: Columns()[table]}
	return lookup.New(source, lookup.Spec[[]namedNode]{
		Question:   lookup.Question{Table: table, About: "paths to admin"},
		Life:       answerLife,
		AbsentLife: answerLife,
		Read: lookup.EachRow(rows, func(nodes []namedNode, row lookup.Row) []namedNode {
			return append(nodes, nodeOf(row))
		}),
	})
}

// NoteChange takes the table of a row that has changed.
func (l *Lookup) NoteChange(table string) {
	holders, isEdge := l.holders[table]
	if !isEdge || l.source.IsOffline() {
		return
	}
	holders.Expire()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.built = Known{}
	l.changes++
}

// Graph returns as much of the graph as can be read.
func (l *Lookup) Graph(ctx context.Context) Known {
	known, changes := l.recentGraph()
	if known.Graph != nil {
		return known
	}
	known = l.build(ctx)

	l.mu.Lock()
	defer l.mu.Unlock()
	if !known.IsOwed && l.changes == changes {
		l.built, l.builtAt = known, time.Now()
	}
	return known
}

func (l *Lookup) recentGraph() (known Known, changes int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.builtAt) < graphLife {
		known = l.built
	}
	return known, l.changes
}

// build searches backwards from the powerful roles.
func (l *Lookup) build(ctx context.Context) Known {
	known := Known{Graph: NewGraph()}
	names := catalog.PowerfulRoles()
	roles := l.roleIDs.Find(ctx, names...)
	for _, name := range names {
		for _, role := range known.take(roles.Of(name)) {
			known.SetName(role.Node, role.name)
		}
	}

	reached := map[Node]bool{}
	for n := range known.names {
		reached[n] = true
	}
	for _, e := range edges {
		l.follow(ctx, e, &known, reached)
	}
	known.Solve()
	return known
}

// follow adds whoever holds a reached node through one table, and whoever holds those.
func (l *Lookup) follow(ctx context.Context, e edge, known *Known, reached map[Node]bool) {
	var ids []string
	for n := range reached {
		if n.Kind == e.heldKind {
			ids = append(ids, n.ID)
		}
	}
	for len(ids) > 0 {
		answers := l.holders[e.table].Find(ctx, ids...)
		var next []string
		for _, id := range ids {
			for _, holder := range known.take(answers.Of(id)) {
				known.SetName(holder.Node, holder.name)
				known.Link(holder.Node, Node{e.heldKind, id})
				if !reached[holder.Node] && e.holderKind == e.heldKind {
					next = append(next, holder.ID)
				}
				reached[holder.Node] = true
			}
		}
		ids = next
	}
}

// take returns the nodes of an answer, and notes what it lacks.
func (k *Known) take(answer lookup.Answer[[]namedNode]) []namedNode {
	k.IsPartial = k.IsPartial || answer.State == lookup.Unknown
	k.IsOwed = k.IsOwed || answer.IsOwed
	return answer.Value
}

// Tables returns those whose rows make a path.
func (p Path) Tables() (tables []string) {
	for i := 1; i < len(p.Steps); i++ {
		for _, e := range edges {
			if e.holderKind == p.Steps[i-1].Kind && e.heldKind == p.Steps[i].Kind {
				tables = append(tables, e.table)
			}
		}
	}
	return tables
}
