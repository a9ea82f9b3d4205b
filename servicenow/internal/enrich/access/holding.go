package access

import (
	"context"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// Holding is a grant or a membership.
type Holding struct {
	Node
	IsInherited bool
	Since       time.Time
	until       time.Time // zero if it has no end
}

// Held is what one account has.
type Held struct {
	Holdings []Holding
	// IsPartial means that some of its grants or memberships have never been read, or may be hidden.
	IsPartial bool
	// IsOwed means that an outage has left it partial or out of date.
	IsOwed bool
}

type holdingTable struct {
	name       string
	kind       Kind
	columns    []string
	isOptional bool // many releases lack it
}

var holdingTables = []holdingTable{{
	name:    "sys_user_has_role",
	kind:    Role,
	columns: []string{"user", "role", "role.name", "inherited", catalog.CreatedOn},
}, {
	name:    "sys_user_grmember",
	kind:    Group,
	columns: []string{"user", "group", catalog.CreatedOn},
}, {
	name:       "sys_user_has_role_time_limited",
	kind:       Role,
	columns:    []string{"user", "role", "role.name", "end_time", catalog.CreatedOn},
	isOptional: true,
}}

// holdings are those of one account in one table.
type holdings struct {
	rows      []Holding
	mayBeMore bool // the instance hid some rows of the accounts that were read together
}

func newHoldingLookup(source *lookup.Source, t holdingTable) *lookup.Lookup[holdings] {
	read := func(ctx context.Context, tables *reader.Tables, ids []string) (map[string]holdings, error) {
		byUser := map[string][]Holding{}
		rows := reader.Matching{Table: t.name, Columns: t.columns, By: "user", Values: ids}
		hidden, err := tables.EachMatching(ctx, rows, func(row lookup.Row) {
			user := strings.ToLower(row["user"])
			byUser[user] = append(byUser[user], Holding{
				Node:        Node{t.kind, row[string(t.kind)]},
				IsInherited: row["inherited"] == "true",
				Since:       record.Time(row[catalog.CreatedOn]),
				until:       record.Time(row["end_time"]),
			})
		})
		found := map[string]holdings{}
		for _, id := range ids {
			found[id] = holdings{rows: byUser[id], mayBeMore: hidden > 0}
		}
		return found, err
	}
	return lookup.New(source, lookup.Spec[holdings]{
		Question: lookup.Question{Table: t.name, About: "what accounts hold"},
		Life:     answerLife,
		Read:     read,
	})
}

// Holdings returns what some accounts have, by their ids. It was read after an event's time, so it has all that they had then.
func (l *Lookup) Holdings(ctx context.Context, eventTime time.Time, ids []string) map[string]Held {
	all := map[string]Held{}
	for i, t := range holdingTables {
		answers := l.holdings[i].FindAfter(ctx, eventTime, ids...)
		taken := map[string]bool{}
		for _, id := range ids {
			if !taken[id] {
				taken[id] = true
				all[id] = l.add(all[id], t, answers.Of(id))
			}
		}
	}
	return all
}

// add returns what an account holds, with the answer from one more table.
func (l *Lookup) add(held Held, t holdingTable, answer lookup.Answer[holdings]) Held {
	for _, h := range answer.Value.rows {
		if h.until.IsZero() || h.until.After(l.source.Now()) {
			held.Holdings = append(held.Holdings, h)
		}
	}
	isWhole := answer.State == lookup.Found && !answer.Value.mayBeMore
	isExcused := t.isOptional && !answer.IsOwed
	held.IsPartial = held.IsPartial || (!isWhole && !isExcused)
	held.IsOwed = held.IsOwed || answer.IsOwed
	return held
}

// Best returns the best path from any of some holdings.
func (g *Graph) Best(holdings []Holding) (best Path) {
	for _, h := range holdings {
		if path := g.From(h.Node); path.Reach > catalog.NoReach && Compare(path, best) < 0 {
			best = path
		}
	}
	return best
}
