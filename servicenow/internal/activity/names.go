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
