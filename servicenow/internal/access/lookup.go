package access

import (
	"context"
	"errors"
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
	err    error
	readAt time.Time

	accountsMu sync.Mutex
	accounts   map[string]Account

	ownMu sync.Mutex
	own   Account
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
	columns := map[string][]string{"sys_user_role": {catalog.ID, "name"}, "sys_user": accountColumns}
	for _, e := range edges {
		columns[e.table] = []string{e.holder, e.held, e.holderName}
	}
	for _, t := range holdingTables {
		columns[t.name] = t.columns
	}
	return columns
}

// NoteChange takes the table of a row that has changed.
func (l *Lookup) NoteChange(table string) {
	if slices.ContainsFunc(edges, func(e edge) bool { return e.table == table }) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.graph = nil
	}
}

// ErrIncomplete means that some table of the graph could not be read.
var ErrIncomplete = errors.New("not all roles and groups could be read")

// Graph returns a solved graph. With ErrIncomplete it is the part that could be read.
func (l *Lookup) Graph(ctx context.Context) (*Graph, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if age := time.Since(l.readAt); l.graph == nil || age >= graphLife || l.err != nil && age >= graphLife/12 {
		l.graph, l.readAt = NewGraph(), time.Now()
		l.err = l.read(ctx, l.graph)
		l.graph.Solve()
	}
	return l.graph, l.err
}

func (l *Lookup) read(ctx context.Context, g *Graph) error {
	columns := Columns()
	var err error
	each := func(table, by string, values []string, visit func(map[string]string)) {
		if !l.Tables.LookUp(ctx, reader.Lookup{Table: table, Columns: columns[table], By: by, Values: values}, visit) {
			err = ErrIncomplete
		}
	}
	each("sys_user_role", "name", catalog.PowerfulRoles(), func(row map[string]string) {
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
		for len(ids) > 0 {
			asked := ids
			ids = nil
			each(e.table, e.held, asked, func(row map[string]string) {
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
