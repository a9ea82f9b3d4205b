package activity

import (
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog/username"
)

// LearnNames gives an index the names of accounts that an event has whole. Most columns cut a long name short.
// A failed login teaches nothing, as anyone can type any name.
func LearnNames(index *username.Index, eventType string, row Row) {
	index.Learn(row.Column("user.user_name"))
	isOfAccount := readerOfType(eventType).table.Name == catalog.Users
	if name := row.Column("user_name"); isOfAccount || username.IsLong(name) {
		index.Learn(name)
	}

	switch VerbOfEvent(row.Column("name")) {
	case LogIn, SignOn, LogOut, Elevate, EndElevation:
		index.Learn(row.Column("parm1"))
	case Impersonate, StopImpersonating:
		index.Learn(row.Column("parm1"))
		index.Learn(row.Column("parm2"))
	}
}

// EachReference calls visit for each account, group, role or other row to which an event refers by both its id and its name.
func EachReference(eventType string, row Row, visit func(Party)) {
	r := readerOfType(eventType)
	if r.table.RowsAre == catalog.Requests {
		return
	}
	for _, all := range [...]columns{r.actor, r.target, r.role, r.group} {
		for _, c := range all {
			if c.walked == "" {
				continue
			}
			if party := (Party{Name: row.Column(c.walked), ID: row.Column(c.name), Table: c.table}); party.Name != "" {
				visit(party)
			}
		}
	}
}
