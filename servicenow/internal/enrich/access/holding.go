package access

import (
	"context"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/distinct"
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

// holdings are those of one account in one table.
type holdings struct {
	rows      []Holding
	mayBeMore bool // the instance hid some rows of the accounts that were read together
}

func (t conferringTable) holdingOf(row lookup.Row) Holding {
	return Holding{
		Node:        Node{Kind: t.heldKind, ID: row[t.Confers.Held]},
		IsInherited: row[t.Confers.Inherited] == "true",
		Since:       record.Time(row[catalog.CreatedOn]),
		until:       record.Time(row[t.Confers.Until]),
	}
}

// newHoldingLookup returns a lookup of what accounts hold in one table, by their ids.
func newHoldingLookup(source *lookup.Source, table conferringTable) *lookup.Lookup[holdings] {
	read := func(ctx context.Context, tables *reader.Tables, ids []string) (map[string]holdings, error) {
		rows := reader.Matching{
			Table:   table.Name,
			Columns: table.holdingColumns(),
			By:      table.Confers.Holder,
			Values:  ids,
		}
		byUser := map[string][]Holding{}
		hidden, err := tables.EachMatching(ctx, rows, func(row lookup.Row) {
			user := strings.ToLower(row[table.Confers.Holder])
			byUser[user] = append(byUser[user], table.holdingOf(row))
		})

		found := map[string]holdings{}
		for _, id := range ids {
			found[id] = holdings{rows: byUser[id], mayBeMore: hidden > 0}
		}
		return found, err
	}
	return lookup.New(source, lookup.Spec[holdings]{
		Question: lookup.Question{Table: table.Name, About: "what accounts hold"},
		Life:     answerLife,
		Read:     read,
	})
}

// Holdings returns what some accounts have, by their ids, which may repeat.
// The answer was read after the time of an event, so it has what they were given until then.
func (l *Lookup) Holdings(ctx context.Context, eventTime time.Time, ids []string) map[string]Held {
	ids = distinct.Sorted(ids)
	all := map[string]Held{}
	for _, table := range holdingTables {
		answers := l.holdings[table.Name].FindAfter(ctx, eventTime, ids...)
		for _, id := range ids {
			all[id] = l.add(all[id], table, answers.Of(id))
		}
	}
	return all
}

// add returns what an account holds, with the answer from one more table.
func (l *Lookup) add(held Held, table conferringTable, answer lookup.Answer[holdings]) Held {
	for _, holding := range answer.Value.rows {
		isInForce := holding.until.IsZero() || holding.until.After(l.source.Now())
		if isInForce {
			held.Holdings = append(held.Holdings, holding)
		}
	}

	isWhole := answer.State == lookup.Found && !answer.Value.mayBeMore
	// A table that many releases lack leaves a gap only during an outage.
	isExcused := table.IsOftenAbsent && !answer.IsOwed
	if !isWhole && !isExcused {
		held.IsPartial = true
	}
	if answer.IsOwed {
		held.IsOwed = true
	}
	return held
}
