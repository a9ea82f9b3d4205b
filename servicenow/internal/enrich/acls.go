package enrich

import (
	"context"
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

const (
	aclTable   = "sys_security_acl"
	publicRole = "public"
	// aclGenerator is the author of the query ACLs that the platform makes.
	aclGenerator = "@@snc_write_audit@@"
	// aclAnswerLife is how long what has been read of an ACL is used.
	aclAnswerLife = time.Hour
)

var aclColumns = []string{catalog.ID, "operation"}

func newACLOperations(source *lookup.Source) *lookup.Lookup[string] {
	rows := reader.Matching{Table: aclTable, By: catalog.ID, Columns: aclColumns}
	return lookup.New(source, lookup.Spec[string]{
		Question: lookup.Question{Table: aclTable, About: "the operations of ACLs"},
		Life:     aclAnswerLife,
		Read:     lookup.OneRow(rows, func(row lookup.Row) string { return row["operation"] }),
	})
}

// acl is a row of sys_security_acl. A query ACL decides only which queries may be made, and opens no row.
type acl struct {
	*row
	// name is that of the table or the column that it guards.
	name      string
	operation string
}

func (a acl) isOnQueries() bool  { return catalog.IsQueryOperation(a.operation) }
func (a acl) wasOnQueries() bool { return catalog.IsQueryOperation(a.previous("operation")) }

// mayHaveLeftQueries reports whether it may have been a query ACL until now, and is one no longer.
// That can happen in an edit that no event has shown.
func (a acl) mayHaveLeftQueries() bool {
	if a.isOnQueries() {
		return false
	}
	edits := a.text(catalog.ModCount)
	hasUnseenEdit := a.mayBeNew() && edits != "" && edits != "0"
	wasInactive := a.previous("active") == "false"
	return a.wasOnQueries() || (a.isInForce() && (hasUnseenEdit || wasInactive))
}

// noteACLs says which ACLs could blind the adapter, and which have been turned into a way in for guests.
func (e *Enricher) noteACLs(ctx context.Context, _ *catalog.Table, rows []*row) {
	var guardingQueries, turned []acl
	for _, r := range rows {
		a := acl{row: r, name: r.text("name"), operation: r.text("operation")}
		if a.isOnQueries() {
			a.set(activity.ACLKey, aclNote{Query: catalog.OperationName(a.operation)})
		}
		if a.mayHaveLeftQueries() {
			turned = append(turned, a)
		}
		switch {
		case !a.isInForce() || !e.guardsCollected(a.name):
		case a.isOnQueries():
			guardingQueries = append(guardingQueries, a)
		case a.operation == "read":
			a.set(activity.CollectorKey, "is an ACL on reading "+a.name)
		}
	}

	asking := slices.Concat(guardingQueries, turned)
	roles := e.aclRoles.FindAfter(ctx, latestTime(asking), textsOf(asking, catalog.ID)...)
	for _, a := range turned {
		e.noteOpened(a, roles.Of(a.id()))
	}
	for _, a := range guardingQueries {
		a.noteNarrowQueries(roles.Of(a.id()))
	}
}

// noteOpened finds an ACL on rows that got the role public while it was a query ACL, when that raised no alert.
func (e *Enricher) noteOpened(a acl, roles lookup.Answer[[]roleOnACL]) {
	a.owe(roles.IsOwed)
	i := slices.IndexFunc(roles.Value, roleOnACL.isPublic)
	if i < 0 {
		return
	}
	if a.wasOnQueries() && !a.isInForce() { // It will open its rows once it is switched on.
		e.rememberPublicQueryACLs(a.Time, a.id())
	}
	wasGenerated := roles.Value[i].author == aclGenerator
	wasPublicOnQueries := a.wasOnQueries() || wasGenerated || e.baseline.WasPublicQueryACL(a.id())
	if wasPublicOnQueries && a.isInForce() {
		a.set(activity.ACLKey, aclNote{IsOpened: true})
	}
}

// rememberPublicQueryACLs saves at once, so that no kill forgets them.
func (e *Enricher) rememberPublicQueryACLs(at time.Time, ids ...string) {
	for _, id := range ids {
		e.baseline.SetPublicQueryACL(at, id)
	}
	if len(ids) > 0 {
		e.SaveBaseline()
	}
}

// noteNarrowQueries takes a query ACL on a collected table.
func (a acl) noteNarrowQueries(roles lookup.Answer[[]roleOnACL]) {
	a.owe(roles.IsOwed)
	isWaiting := roles.IsOwed && a.mayWait
	if !isWaiting && !a.letsEveryReaderQuery(roles.Value) {
		a.set(activity.CollectorKey, "is an ACL on querying "+a.name)
	}
}

// letsEveryReaderQuery reports whether a query ACL has a form that the platform generates, or that its support advises.
func (a acl) letsEveryReaderQuery(roles []roleOnACL) bool {
	if a.text("script") != "" || a.text("condition") != "" {
		return false
	}
	isPublic := slices.ContainsFunc(roles, roleOnACL.isPublic)
	if attribute := a.text("security_attribute.name"); attribute != "" {
		return catalog.FollowsReadAccess(attribute) && (isPublic || len(roles) == 0)
	}
	return isPublic && a.text("decision_type") != "deny"
}
