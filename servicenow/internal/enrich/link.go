package enrich

import (
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/access"
)

// link is how the rows of one table give a role or a group to an account, a group or a role.
type link struct {
	*catalog.Conferral
	table *catalog.Table
	// holderTable and heldTable are those that its two columns lead to.
	holderTable, heldTable string
}

// linkOf takes a table that confers something.
func linkOf(table *catalog.Table) link {
	return link{
		Conferral:   table.Confers,
		table:       table,
		holderTable: table.Referenced(table.Confers.Holder),
		heldTable:   table.Referenced(table.Confers.Held),
	}
}

// nodeKinds are those of the graph's nodes, by table. An account is no node.
var nodeKinds = map[string]access.Kind{catalog.Roles: access.Role, catalog.Groups: access.Group}

func (l link) holderNode(id string) access.Node {
	return access.Node{Kind: nodeKinds[l.holderTable], ID: id}
}
func (l link) heldNode(id string) access.Node {
	return access.Node{Kind: nodeKinds[l.heldTable], ID: id}
}

// holderName and heldName are the dot-walked columns that name the two.
func (l link) holderName() string {
	return l.Holder + "." + catalog.TableNamed(l.holderTable).NameColumn
}
func (l link) heldName() string { return l.Held + "." + catalog.TableNamed(l.heldTable).NameColumn }

func (l link) isToAccount() bool { return l.holderTable == catalog.Users }
func (l link) isToRole() bool    { return l.holderTable == catalog.Roles }

// isAudit reports whether the rows only record grants that other rows make.
func (l link) isAudit() bool { return l.table.Log != nil }
