package enrich

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/payload"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/sysid"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/access"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/cause"
)

const (
	deletionTable = "sys_audit_delete"
	// briefGrant is the life of a grant that may have come and gone between two polls.
	briefGrant = 20 * time.Minute
)

var principalItems = regexp.MustCompile(`^cmdb(_ci)?$|(server|computer|service|database|netgear)$`)

func (e *Enricher) noteUsualDeletions(ctx context.Context, rows []*row) {
	e.readAccounts(ctx, rows, func(r *row) bool {
		table := r.text("tablename")
		return isOfParts(table) || e.hasDoneBefore(r.text(catalog.CreatedBy), "deletes", table)
	})
	for _, r := range rows {
		if e.isRoutineDeletion(ctx, r) {
			r.set(usualKey, usualNote{IsRoutine: true})
		}
	}
}

// isRoutineDeletion learns from a deletion, and reports whether it is the usual upkeep.
func (e *Enricher) isRoutineDeletion(ctx context.Context, r *row) bool {
	const timesThePeak, leastPeak, daysForMachine = 10, 100, 2
	user, table := r.text(catalog.CreatedBy), r.text("tablename")
	family, _, _ := strings.Cut(table, "_")
	was := e.seeOnce(r.Time, user, "deletes", table)

	if isHabit := was.Days >= daysToBeRoutine && was.Amount < timesThePeak*max(was.Peak, leastPeak); isHabit {
		return true
	}
	if isCleaner := user == "system" && family != "sys"; isCleaner {
		return true
	}
	return (isOfParts(table) || was.Days >= daysForMachine) && e.isMachine(ctx, r.Time, user)
}

// isOfParts reports whether a table has the parts of machines, which Discovery tidies.
func isOfParts(table string) bool {
	family, _, _ := strings.Cut(table, "_")
	return (family == "cmdb" || family == "discovery") && !principalItems.MatchString(table)
}

// noteDeletedConfiguration says which deletions of watched rows a release has made.
func (e *Enricher) noteDeletedConfiguration(ctx context.Context, rows []*row) {
	var watched []*row
	var removals []cause.Change
	for _, r := range rows {
		if table := r.text("tablename"); e.watchOn(table) != nil {
			watched = append(watched, r)
			since := r.Time.Add(-time.Hour).Unix()
			removals = append(removals, cause.Change{Table: table, ID: r.text("documentkey"), Since: since, IsRemoval: true})
		}
	}
	for i, answer := range e.Causes.Explain(ctx, removals) {
		e.setRelease(watched[i], answer)
	}
}

// noteBriefGrants reads, in the payloads of deleted grants, those that may have come and gone between two polls.
func (e *Enricher) noteBriefGrants(ctx context.Context, rows []*row) {
	var deletions []*row
	for _, r := range rows {
		if _, confers := conferring[r.text("tablename")]; confers {
			deletions = append(deletions, r)
		}
	}
	grants := map[string]payload.Row{}
	payloads := reader.Matching{Table: deletionTable, Columns: []string{catalog.ID, "payload"}, By: catalog.ID, Values: textsOf(deletions, catalog.ID)}
	err := e.source.Each(ctx, "deleted grants", payloads, func(found lookup.Row) {
		if grant, parses := payload.Parse(found["payload"]); parses {
			grants[found[catalog.ID]] = grant
		}
	})

	var brief []*row
	for _, r := range deletions {
		grant, isRead := grants[r.text(catalog.ID)]
		if !isRead && lookup.IsOutage(err) && r.mayWait {
			r.isOwed = true
			continue
		}
		wasMadeJustBefore := func(made time.Time) bool { return r.Time.Sub(made).Abs() < briefGrant }
		isBrief := wasMadeJustBefore(record.Time(grant.Columns[catalog.CreatedOn])) || wasMadeJustBefore(sysid.Time(r.text("documentkey")))
		switch {
		case isBrief && isRead:
			brief = append(brief, r)
		case isBrief && !e.source.IsOffline() && r.text("tablename") != "sys_user_group":
			r.set(accessKey, accessNote{Gives: "unknown", Role: "a role that could not be read", Holder: r.text("documentkey")})
		}
	}
	if len(brief) > 0 {
		e.noteWhatWasGiven(ctx, brief, grants)
	}
}

// noteWhatWasGiven takes the deletions of brief grants, and those grants by the ids of the deletions.
func (e *Enricher) noteWhatWasGiven(ctx context.Context, deletions []*row, grants map[string]payload.Row) {
	graph := e.Access.Graph(ctx)
	notes := map[*row]accessNote{}
	var users []string
	for _, r := range deletions {
		r.isOwed = r.isOwed || graph.IsOwed
		link, grant := conferring[r.text("tablename")], grants[r.text(catalog.ID)].Columns
		path := graph.From(access.Node{Kind: link.kind, ID: grant[link.held]})
		isInheritedPath := path.Reach < catalog.Admin && grant["inherited"] == "true"
		if path.Reach <= catalog.Common || isInheritedPath {
			continue
		}
		note := noteOf(path)
		note.Holder, note.Gives = grant[link.holder], "path"
		if path.Reach == catalog.Admin {
			note.Gives = "admin"
		}
		note.HolderName = graph.Name(access.Node{Kind: access.Kind(link.holder), ID: note.Holder})
		if link.holder == "user" {
			users = append(users, note.Holder)
		}
		notes[r] = note
	}

	accounts := e.Access.Accounts(ctx, users...)
	for r, note := range notes {
		note.HolderName = cmp.Or(accounts.Of(note.Holder).Value.Name, note.HolderName)
		r.set(accessKey, note)
	}
}
