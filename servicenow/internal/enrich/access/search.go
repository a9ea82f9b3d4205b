package access

import (
	"context"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// This file reads from the instance the part of the graph that leads to a powerful role.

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

// nodeLookup finds the roles or groups that belong to each key.
type nodeLookup = lookup.Lookup[[]namedNode]

// newRoleLookup returns a lookup of roles by their names.
func newRoleLookup(source *lookup.Source) *nodeLookup {
	rows := reader.Matching{Table: catalog.Roles, By: roleName, Columns: roleColumns}
	return newNodeLookup(source, rows, func(row lookup.Row) namedNode {
		role := Node{Kind: Role, ID: row[catalog.ID]}
		return namedNode{Node: role, name: row[roleName]}
	})
}

// newHolderLookup returns a lookup of those who hold a role or a group through one table, by its id.
func newHolderLookup(source *lookup.Source, table conferringTable) *nodeLookup {
	rows := reader.Matching{Table: table.Name, By: table.Confers.Held, Columns: table.edgeColumns()}
	nameColumn := table.pathToName(table.Confers.Holder)
	return newNodeLookup(source, rows, func(row lookup.Row) namedNode {
		holder := Node{Kind: table.holderKind, ID: row[table.Confers.Holder]}
		return namedNode{Node: holder, name: row[nameColumn]}
	})
}

func newNodeLookup(source *lookup.Source, rows reader.Matching, nodeOf func(lookup.Row) namedNode) *nodeLookup {
	return lookup.New(source, lookup.Spec[[]namedNode]{
		Question:   lookup.Question{Table: rows.Table, About: "paths to admin"},
		Life:       answerLife,
		AbsentLife: answerLife,
		Read: lookup.EachRow(rows, func(nodes []namedNode, row lookup.Row) []namedNode {
			return append(nodes, nodeOf(row))
		}),
	})
}

// search is one reading of the graph, backwards from the powerful roles.
type search struct {
	known   Known
	reached map[Node]bool
	asked   map[question]bool
}

// question asks who holds a node through one table.
type question struct {
	table string
	held  Node
}

// build reads and solves the graph.
func (l *Lookup) build(ctx context.Context) Known {
	s := &search{
		known:   Known{Graph: NewGraph()},
		reached: map[Node]bool{},
		asked:   map[question]bool{},
	}
	s.findPowerfulRoles(ctx, l.roles)

	// What a later table finds may be held through an earlier one, so go round until there is no new question.
	for {
		askedBefore := len(s.asked)
		for _, table := range edgeTables {
			s.follow(ctx, table, l.holders[table.Name])
		}
		if len(s.asked) == askedBefore {
			break
		}
	}
	s.known.Solve()
	return s.known
}

// findPowerfulRoles gives the search its starting points.
func (s *search) findPowerfulRoles(ctx context.Context, roles *nodeLookup) {
	names := catalog.PowerfulRoles()
	answers := roles.Find(ctx, names...)
	for _, name := range names {
		for _, role := range s.take(answers.Of(name)) {
			s.known.SetName(role.Node, role.name)
		}
	}
	for role := range s.known.names { // The well-known roles are among them, whatever the instance has shown.
		s.reached[role] = true
	}
}

// follow adds whoever holds a reached node through one table, and whoever holds those.
func (s *search) follow(ctx context.Context, table conferringTable, holders *nodeLookup) {
	for {
		ids := s.takeUnasked(table)
		if len(ids) == 0 {
			return
		}
		answers := holders.Find(ctx, ids...)
		for _, id := range ids {
			held := Node{Kind: table.heldKind, ID: id}
			for _, holder := range s.take(answers.Of(id)) {
				s.known.SetName(holder.Node, holder.name)
				s.known.Link(holder.Node, held)
				s.reached[holder.Node] = true
			}
		}
	}
}

// takeUnasked returns the ids of the reached nodes about which a table has yet to be asked, and counts them as asked.
func (s *search) takeUnasked(table conferringTable) (ids []string) {
	for n := range s.reached {
		q := question{table: table.Name, held: n}
		if n.Kind == table.heldKind && !s.asked[q] {
			s.asked[q] = true
			ids = append(ids, n.ID)
		}
	}
	return ids
}

// take returns the nodes of an answer, and notes what it lacks.
func (s *search) take(answer lookup.Answer[[]namedNode]) []namedNode {
	if answer.State == lookup.Unknown {
		s.known.IsPartial = true
	}
	if answer.IsOwed {
		s.known.IsOwed = true
	}
	return answer.Value
}
