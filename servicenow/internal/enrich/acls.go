package enrich

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

const (
	aclTable     = "sys_security_acl"
	aclRoleTable = "sys_security_acl_role"
	publicRole   = "public"
	// aclGenerator is the author of the query ACLs that the platform makes.
	aclGenerator = "@@snc_write_audit@@"
	// excusedTrait is the habit of an ACL that has had the role public while that opened nothing.
	excusedTrait = "is public on queries"
)

var (
	aclColumns     = []string{catalog.ID, "operation"}
	aclRoleColumns = []string{aclTable, "sys_user_role", "sys_user_role.name", catalog.CreatedBy}
)

// aclNote is the _acl of an event.
type aclNote struct {
	// Query is the name of the operation, if the ACL only decides which queries may be made. It then opens no row.
	Query string `json:"query,omitempty"`
	// IsOpened means that an ACL which has the role public has been turned from queries to rows.
	IsOpened bool `json:"opened,omitzero"`
	// IsPending means that the operation could not be looked up yet.
	IsPending bool `json:"pending,omitzero"`
}

func newACLOperations(source *lookup.Source) *lookup.Lookup[string] {
	rows := reader.Matching{Table: aclTable, By: catalog.ID, Columns: aclColumns}
	return lookup.New(source, lookup.Spec[string]{
		Question: lookup.Question{Table: aclTable, About: "the operations of ACLs"},
		Life:     time.Hour,
		Read:     lookup.OneRow(rows, func(row lookup.Row) string { return row["operation"] }),
	})
}

// aclRole is a role on an ACL.
type aclRole struct {
	name, author string
}

func (r aclRole) isPublic() bool { return r.name == publicRole }

func newACLRoles(source *lookup.Source) *lookup.Lookup[[]aclRole] {
	rows := reader.Matching{Table: aclRoleTable, By: aclTable, Columns: aclRoleColumns}
	return lookup.New(source, lookup.Spec[[]aclRole]{
		Question: lookup.Question{Table: aclRoleTable, About: "the roles of ACLs"},
		Life:     time.Hour,
		Read: lookup.EachRow(rows, func(roles []aclRole, row lookup.Row) []aclRole {
			return append(roles, aclRole{
				name:   cmp.Or(row["sys_user_role.name"], row["sys_user_role"]),
				author: row[catalog.CreatedBy],
			})
		}),
	})
}

// guardsCollected reports whether an ACL's name covers something that a feed reads.
func (e *Enricher) guardsCollected(aclName string) bool {
	table, column, _ := strings.Cut(aclName, ".")
	return slices.ContainsFunc(e.plan.Feeds, func(f *plan.Feed) bool {
		coversTable := table == f.Table || table == "*"
		coversColumn := column == "" || column == "*" || slices.Contains(f.Fields, column)
		readsAllColumns := table == f.Table && len(f.Fields) == 0
		return (coversTable && coversColumn) || readsAllColumns
	})
}

// noteACLs says which ACLs could blind the adapter, and which have been turned into a way in for guests.
func (e *Enricher) noteACLs(ctx context.Context, rows []*row) {
	var onQueries, edited []*row
	for _, r := range rows {
		operation := r.text("operation")
		isOnQueries := catalog.IsQueryOperation(operation)
		if isOnQueries {
			r.set(aclKey, aclNote{Query: catalog.OperationName(operation)})
		}
		if !isOnQueries && (wasOnQueries(r) || mayHaveBeenTurned(r)) {
			edited = append(edited, r)
		}
		if !r.isInForce() || !e.guardsCollected(r.text("name")) {
			continue
		}
		if isOnQueries {
			onQueries = append(onQueries, r)
		} else if operation == "read" {
			r.set(collectorKey, "is an ACL on reading "+r.text("name"))
		}
	}

	asking := slices.Concat(onQueries, edited)
	roles := e.aclRoles.FindAfter(ctx, latestTime(asking), textsOf(asking, catalog.ID)...)
	for _, r := range edited {
		answer := roles.Of(r.text(catalog.ID))
		r.isOwed = r.isOwed || answer.IsOwed
		if e.hasExcusedPublicRole(r, answer.Value) {
			r.set(aclKey, aclNote{IsOpened: r.isInForce()})
		}
	}
	for _, r := range onQueries {
		answer := roles.Of(r.text(catalog.ID))
		r.isOwed = r.isOwed || answer.IsOwed
		if answer.IsOwed && r.mayWait {
			continue
		}
		if !letsEveryReaderQuery(r, answer.Value) {
			r.set(collectorKey, "is an ACL on querying "+r.text("name"))
		}
	}
}

func wasOnQueries(acl *row) bool {
	return catalog.IsQueryOperation(acl.text(transform.ChangeKey, "previous", "operation"))
}

// mayHaveBeenTurned reports whether an ACL may have come into force with an operation that no event has shown it to get.
func mayHaveBeenTurned(acl *row) bool {
	edits := acl.text(catalog.ModCount)
	hasUnseenEdit := (acl.kind() == "" || acl.kind() == "added") && edits != "" && edits != "0"
	wasInactive := acl.text(transform.ChangeKey, "previous", "active") == "false"
	return acl.isInForce() && (hasUnseenEdit || wasInactive)
}

// hasExcusedPublicRole takes an ACL on rows. It reports whether that got the role public as a query ACL, which raises no alert.
func (e *Enricher) hasExcusedPublicRole(acl *row, roles []aclRole) bool {
	i := slices.IndexFunc(roles, aclRole.isPublic)
	if i < 0 {
		return false
	}
	if wasOnQueries(acl) && !acl.isInForce() {
		e.rememberExcused(acl.Time, acl.text(catalog.ID))
	}
	return wasOnQueries(acl) || roles[i].author == aclGenerator || e.hasDoneBefore(acl.text(catalog.ID), excusedTrait)
}

// rememberExcused saves at once, so that no kill forgets these ACLs.
func (e *Enricher) rememberExcused(at time.Time, ids ...string) {
	for _, id := range ids {
		e.seeOnce(at, id, excusedTrait)
	}
	if len(ids) > 0 {
		e.SaveHabits()
	}
}

// letsEveryReaderQuery reports whether a query ACL has a form that the platform generates, or that its support advises.
func letsEveryReaderQuery(acl *row, roles []aclRole) bool {
	if acl.text("script") != "" || acl.text("condition") != "" {
		return false
	}
	isPublic := slices.ContainsFunc(roles, aclRole.isPublic)
	if attribute := acl.text("security_attribute.name"); attribute != "" {
		return catalog.FollowsReadAccess(attribute) && (isPublic || len(roles) == 0)
	}
	return isPublic && acl.text("decision_type") != "deny"
}

// noteACLRoles says which roles are on query ACLs, where public opens nothing and any other role may shut the adapter out.
func (e *Enricher) noteACLRoles(ctx context.Context, rows []*row) {
	const walkedOperation = aclTable + ".operation"
	var mattering []*row
	var unknownACLs []string
	for _, r := range rows {
		isPublic := r.text("sys_user_role.name") == publicRole
		if r.kind() == "removed" || (!isPublic && !e.guardsCollected(r.text(aclTable+".name"))) {
			continue
		}
		mattering = append(mattering, r)
		if r.text(walkedOperation) == "" {
			unknownACLs = append(unknownACLs, r.text(aclTable))
		}
	}

	operations := e.aclOperations.FindAfter(ctx, latestTime(mattering), unknownACLs...)
	var narrowing []*row
	var excused []string
	for _, r := range mattering {
		answer := operations.Of(r.text(aclTable))
		operation := cmp.Or(r.text(walkedOperation), answer.Value)
		r.isOwed = r.isOwed || answer.IsOwed
		switch {
		case answer.IsOwed && r.mayWait:
			r.set(aclKey, aclNote{IsPending: true})
		case catalog.IsQueryOperation(operation):
			r.set(aclKey, aclNote{Query: catalog.OperationName(operation)})
			if r.text("sys_user_role.name") != publicRole {
				narrowing = append(narrowing, r)
			} else if r.text(catalog.CreatedBy) != aclGenerator {
				excused = append(excused, r.text(aclTable))
			}
		}
	}
	e.rememberExcused(latestTime(mattering), excused...)
	e.noteSoleRoles(ctx, narrowing)
}

// noteSoleRoles takes roles on query ACLs that guard a collected table. The first role shuts out all who lack it, and each further one lets more in.
func (e *Enricher) noteSoleRoles(ctx context.Context, rows []*row) {
	roles := e.aclRoles.FindAfter(ctx, latestTime(rows), textsOf(rows, aclTable)...)
	for _, r := range rows {
		answer := roles.Of(r.text(aclTable))
		r.isOwed = r.isOwed || answer.IsOwed
		if len(answer.Value) == 1 && r.text(aclTable+".active") != "false" {
			r.set(collectorKey, "limits who may query "+r.text(aclTable+".name"))
		}
	}
}
