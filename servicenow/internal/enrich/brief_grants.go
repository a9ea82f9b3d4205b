package enrich

import (
	"cmp"
	"context"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/payload"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/sysid"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// briefLife is that of a grant that may have come and gone between two polls.
const briefLife = 20 * time.Minute

// deletedGrant is the deletion of a row that conferred something.
type deletedGrant struct {
	deletion
	link link
	// columns are those of the deleted row, or nil if its payload could not be read.
	columns map[string]string
}

// wasBrief goes by the row's own date and by the time in its id, as either may be missing or forged.
func (d deletedGrant) wasBrief() bool {
	isJustBefore := func(made time.Time) bool { return d.Time.Sub(made).Abs() < briefLife }
	return isJustBefore(record.Time(d.columns[catalog.CreatedOn])) || isJustBefore(sysid.Time(d.recordID))
}

// noteBriefGrants says what the grants gave that no poll may have seen.
// It reads them in the payloads of their deletions.
func (e *Enricher) noteBriefGrants(ctx context.Context, _ *catalog.Table, rows []*row) {
	grants, err := e.readDeletedGrants(ctx, rows)
	var brief []deletedGrant
	for _, d := range grants {
		isRead := d.columns != nil
		switch {
		case !isRead && lookup.IsOutage(err) && d.mayWait:
			d.isOwed = true
		case !d.wasBrief():
		case isRead:
			brief = append(brief, d)
		case !e.source.IsOffline() && catalog.TableNamed(d.table).HoldsGrants(): // A group that was deleted is no grant.
			note := accessNote{Gives: givesUnknown, Role: "a role that could not be read", Holder: d.recordID}
			d.set(activity.AccessKey, note)
		}
	}
	if len(brief) > 0 {
		e.noteWhatWasGiven(ctx, brief)
	}
}

// readDeletedGrants returns all of them, even if it fails to read their payloads.
func (e *Enricher) readDeletedGrants(ctx context.Context, rows []*row) ([]deletedGrant, error) {
	var grants []deletedGrant
	for _, d := range deletionsOf(rows) {
		if table := catalog.TableNamed(d.table); confers(table) {
			grants = append(grants, deletedGrant{deletion: d, link: linkOf(table)})
		}
	}

	payloads := reader.Matching{
		Table:   deletionTable,
		Columns: []string{catalog.ID, "payload"},
		By:      catalog.ID,
		Values:  textsOf(grants, catalog.ID),
	}
	columnsByID := map[string]map[string]string{}
	err := e.source.Each(ctx, "deleted grants", payloads, func(found lookup.Row) {
		if deleted, parses := payload.Parse(found["payload"]); parses {
			columnsByID[found[catalog.ID]] = deleted.Columns
		}
	})
	for i := range grants {
		grants[i].columns = columnsByID[grants[i].id()]
	}
	return grants, err
}

func (e *Enricher) noteWhatWasGiven(ctx context.Context, grants []deletedGrant) {
	graph := e.Access.Graph(ctx)
	notes := map[*row]accessNote{}
	var userIDs []string
	for _, d := range grants {
		d.owe(graph.IsOwed)
		path := graph.From(d.link.heldNode(d.columns[d.link.Held]))
		isInherited := d.columns[d.link.Inherited] == "true"

		note := noteOf(path)
		switch {
		case path.Reach == catalog.Admin:
			note.Gives = givesAdmin
		case path.Reach > catalog.Common && !isInherited:
			note.Gives = givesPath
		default:
			continue
		}
		note.Holder = d.columns[d.link.Holder]
		note.HolderName = graph.Name(d.link.holderNode(note.Holder))
		notes[d.row] = note
		if d.link.isToAccount() {
			userIDs = append(userIDs, note.Holder)
		}
	}

	accounts := e.Access.Accounts(ctx, userIDs...)
	for r, note := range notes {
		note.HolderName = cmp.Or(accounts.Of(note.Holder).Value.Name, note.HolderName)
		r.set(activity.AccessKey, note)
	}
}
