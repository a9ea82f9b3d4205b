package access

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/reader"
)

// graphLife is how long a graph is used, unless a feed sees one of its tables change.
const graphLife = time.Hour

// Lookup reads from an instance just the part of the graph that leads to admin,
// when that is first needed. It is safe for concurrent use.
type Lookup struct {
	Tables *reader.Tables

	mu     sync.Mutex
	graph  *Graph
	readAt time.Time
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

// Columns are those that a Lookup reads, by table.
func Columns() map[string][]string {
	columns := map[string][]string{"sys_user_role": {catalog.ID, "name"}}
	for _, e := range edges {
		columns[e.table] = []string{e.holder, e.held, e.holderName}
	}
	return columns
}

// NoteChange takes the table of a row that has changed.
func (l *Lookup) NoteChange(table string) {
	if Columns()[table] != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.graph = nil
	}
}

// Graph returns a solved graph. After an error it is the part that could be read.
func (l *Lookup) Graph(ctx context.Context) (*Graph, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.graph != nil && time.Since(l.readAt) < graphLife {
		return l.graph, nil
	}
	g := NewGraph()
	err := l.read(ctx, g)
	g.Solve()
	if err == nil {
		l.graph, l.readAt = g, time.Now()
	}
	return g, err
}

func (l *Lookup) read(ctx context.Context, g *Graph) error {
	columns := Columns()
	err := l.Tables.EachWith(ctx, "sys_user_role", columns["sys_user_role"], "name", catalog.PowerfulRoles(), func(row map[string]string) {
		g.SetName(Node{Role, row[catalog.ID]}, row["name"])
	})
	found := map[Node]bool{}
	for n := range maps.Keys(g.names) {
		found[n] = true
	}
	for _, e := range edges {
		var ids []string
		for n := range found {
			if n.Kind == e.heldKind {
				ids = append(ids, n.ID)
			}
		}
		for len(ids) > 0 && err == nil {
			asked := slices.Sorted(slices.Values(ids))
			ids = nil
			err = l.Tables.EachWith(ctx, e.table, columns[e.table], e.held, asked, func(row map[string]string) {
				holder := Node{e.holderKind, row[e.holder]}
				g.SetName(holder, row[e.holderName])
				g.Link(holder, Node{e.heldKind, row[e.held]})
				if !found[holder] && e.holderKind == e.heldKind {
					ids = append(ids, holder.ID)
				}
				found[holder] = true
			})
		}
	}
	return err
}
