package activity

import (
	"slices"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/sysid"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// Part is one that a row can name.
type Part string

// The parts. Rules name them by this text.
const (
	Actor   Part = "actor"
	Target  Part = "target"
	Role    Part = "role"
	Group   Part = "group"
	Address Part = "address"
)

// Parts are all of them.
var Parts = []Part{Actor, Target, Role, Group, Address}

// usualParts are the columns of a table whose entry in the catalog names no others.
var usualParts = catalog.Parts{
	Actor: []string{catalog.UpdatedBy, catalog.CreatedBy},
	Target: []string{
		"user", "user_name", "display_value", "target_name", "name", "label", "number", "kb_knowledge_base.title",
	},
	Role:    []string{"role"},
	Group:   []string{"group"},
	Address: []string{"remote_ip", "ip_address"},
}

// column is one that holds a part.
type column struct {
	name string
	// table is the one that it refers to, or "" if it holds a name.
	table string
	// walked is the dot-walk that gives the name of what it refers to.
	walked string
	// mayHoldName means that it refers to something by an id or by a name.
	mayHoldName bool
}

// columns are those that hold one part, the best first.
type columns []column

// columnsOf takes the names of a table's own, which are nil if it has the usual ones.
func columnsOf(table *catalog.Table, own, usual []string) columns {
	if own == nil {
		own = usual
	}
	var all columns
	for _, name := range own {
		c := column{name: name, table: table.Referenced(name), mayHoldName: slices.Contains(table.NamesOrIDs, name)}
		if c.table != "" && !c.mayHoldName {
			c.walked = name + "." + catalog.TableNamed(c.table).NameColumn
		}
		all = append(all, c)
	}
	return all
}

// plain returns columns that hold names.
func plain(names ...string) (all columns) {
	for _, name := range names {
		all = append(all, column{name: name})
	}
	return all
}

// party returns what the first column that has a value holds.
func (all columns) party(row Row) Party {
	for i := range all {
		if party := all[i].party(row); !party.IsZero() {
			return party
		}
	}
	return Party{}
}

// plainName returns the first value of those columns that refer to nothing.
func (all columns) plainName(row Row) string {
	for _, c := range all {
		if c.table != "" {
			continue
		}
		if name := row.Column(c.name); name != "" {
			return name
		}
	}
	return ""
}

func (c *column) party(row Row) Party {
	if c.walked != "" {
		if name := row.Column(c.walked); name != "" {
			return Party{Name: name}
		}
	}
	text := row.Column(c.name)
	isName := c.table == "" || (c.mayHoldName && !sysid.HasShape(text))
	if isName || text == "" {
		return Party{Name: text}
	}
	return Party{ID: text, Table: c.table}
}

// layout is where the rows of one table, or one event of sysevent, hold each part.
type layout struct {
	actor, target, role, group, address columns
}

func layoutOf(table *catalog.Table) layout {
	own := table.Activity
	return layout{
		actor:   columnsOf(table, own.Actor, usualParts.Actor),
		target:  columnsOf(table, own.Target, usualParts.Target),
		role:    columnsOf(table, own.Role, usualParts.Role),
		group:   columnsOf(table, own.Group, usualParts.Group),
		address: columnsOf(table, own.Address, usualParts.Address),
	}
}

func (l *layout) columnsOf(part Part) columns {
	return map[Part]columns{Actor: l.actor, Target: l.target, Role: l.role, Group: l.group, Address: l.address}[part]
}

func (l *layout) read(row Row) Activity {
	a := Activity{
		Actor:   l.actor.party(row),
		Target:  l.target.party(row),
		Role:    l.role.party(row),
		Group:   l.group.party(row),
		Address: l.address.party(row).Name,
	}
	if a.Actor.ID != "" {
		a.Credited = l.actor.plainName(row)
	}
	return a
}
