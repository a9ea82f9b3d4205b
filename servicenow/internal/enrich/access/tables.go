package access

import (
	"cmp"
	"slices"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// This file works out from the catalog which tables link roles, groups and accounts.

// kindOfTable tells what the rows of a table are. It gives "" for accounts, which are no nodes.
var kindOfTable = map[string]Kind{
	catalog.Roles:  Role,
	catalog.Groups: Group,
}

// conferringTable is a table whose rows each give a role or a group to someone.
type conferringTable struct {
	*catalog.Table
	holderKind Kind // empty if the holders are accounts
	heldKind   Kind
}

func conferring(table *catalog.Table) conferringTable {
	return conferringTable{
		Table:      table,
		holderKind: kindOfTable[table.Referenced(table.Confers.Holder)],
		heldKind:   kindOfTable[table.Referenced(table.Confers.Held)],
	}
}

var (
	edgeTables    = edgeTablesAmong(catalog.Tables())
	holdingTables = holdingTablesAmong(catalog.Tables())
)

// edgeTablesAmong returns the tables that give something to a role or a group.
// They are in the order in which a search backwards from a role meets them: roles before groups.
func edgeTablesAmong(tables []*catalog.Table) []conferringTable {
	var edges []conferringTable
	for _, table := range tables {
		if table.ConfersNow() && conferring(table).holderKind != "" {
			edges = append(edges, conferring(table))
		}
	}
	rank := map[Kind]int{Role: 0, Group: 1}
	slices.SortStableFunc(edges, func(a, b conferringTable) int {
		return cmp.Or(rank[a.heldKind]-rank[b.heldKind], rank[a.holderKind]-rank[b.holderKind])
	})
	return edges
}

// holdingTablesAmong returns the tables that give something to an account. Those that many releases lack come last.
func holdingTablesAmong(tables []*catalog.Table) []conferringTable {
	var usual, oftenAbsent []conferringTable
	for _, table := range tables {
		if !table.ConfersNow() || table.Referenced(table.Confers.Holder) != catalog.Users {
			continue
		}
		if table.IsOftenAbsent {
			oftenAbsent = append(oftenAbsent, conferring(table))
		} else {
			usual = append(usual, conferring(table))
		}
	}
	return append(usual, oftenAbsent...)
}

// pathToName returns the column that has the name of the row to which a reference leads, such as role.name.
func (t conferringTable) pathToName(reference string) string {
	nameColumn := catalog.TableNamed(t.Referenced(reference)).NameColumn
	if reference == catalog.ID {
		return nameColumn
	}
	return reference + "." + nameColumn
}

// edgeColumns returns the columns that are read of one of the edgeTables.
func (t conferringTable) edgeColumns() []string {
	return []string{t.Confers.Holder, t.Confers.Held, t.pathToName(t.Confers.Holder)}
}

// holdingColumns returns the columns that are read of one of the holdingTables.
func (t conferringTable) holdingColumns() []string {
	columns := []string{t.Confers.Holder, t.Confers.Held}
	if t.heldKind == Role {
		columns = append(columns, t.pathToName(t.Confers.Held))
	}
	if t.Confers.Inherited != "" {
		columns = append(columns, t.Confers.Inherited)
	}
	if t.Confers.Until != "" {
		columns = append(columns, t.Confers.Until)
	}
	return append(columns, catalog.CreatedOn)
}

var (
	roleName    = catalog.TableNamed(catalog.Roles).NameColumn
	roleColumns = []string{catalog.ID, roleName}

	userName       = catalog.TableNamed(catalog.Users).NameColumn
	accountColumns = []string{
		catalog.ID, userName, "web_service_access_only", "internal_integration_user", "identity_type",
	}
)

// Columns returns those that a Lookup reads, by table.
func Columns() map[string][]string {
	columns := map[string][]string{
		catalog.Roles: roleColumns,
		catalog.Users: accountColumns,
	}
	for _, table := range edgeTables {
		columns[table.Name] = table.edgeColumns()
	}
	for _, table := range holdingTables {
		columns[table.Name] = table.holdingColumns()
	}
	return columns
}
