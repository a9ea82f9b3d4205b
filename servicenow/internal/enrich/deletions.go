package enrich

import (
	"context"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/baseline"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/cause"
)

const deletionTable = "sys_audit_delete"

// releaseLead is how long before a deletion the release that made it may have listed the row.
const releaseLead = time.Hour

// deletion is a row of the log of deletions.
type deletion struct {
	*row
	// table and recordID are those of the row that was deleted.
	table, recordID string
}

func deletionsOf(rows []*row) []deletion {
	deletions := make([]deletion, len(rows))
	for i, r := range rows {
		deletions[i] = deletion{row: r, table: r.text("tablename"), recordID: r.text("documentkey")}
	}
	return deletions
}

func (d deletion) forBaseline() baseline.Deletion {
	return baseline.Deletion{User: d.author(), Table: d.table}
}

// noteUsualDeletions says which deletions are the usual upkeep.
func (e *Enricher) noteUsualDeletions(ctx context.Context, _ *catalog.Table, rows []*row) {
	deletions := deletionsOf(rows)
	var deleters []string
	for _, d := range deletions {
		if e.baseline.MayAskOfDeleter(d.forBaseline()) {
			deleters = append(deleters, d.author())
		}
	}
	e.prefetchAccounts(ctx, deleters)

	for _, d := range deletions {
		isMachine := func() bool { return e.isMachine(ctx, d.Time, d.author()) }
		if e.baseline.Deletion(d.Time, d.forBaseline(), isMachine) {
			d.set(activity.UsualKey, usualNote{IsRoutine: true})
		}
	}
}

// noteDeletedConfiguration says which deletions of watched rows a release has made.
func (e *Enricher) noteDeletedConfiguration(ctx context.Context, _ *catalog.Table, rows []*row) {
	var watched []deletion
	var removals []cause.Change
	for _, d := range deletionsOf(rows) {
		if e.watchOn(d.table) == nil {
			continue
		}
		watched = append(watched, d)
		removals = append(removals, cause.Change{
			Table:     d.table,
			ID:        d.recordID,
			Since:     d.Time.Add(-releaseLead).Unix(),
			IsRemoval: true,
		})
	}
	for i, answer := range e.Causes.Explain(ctx, removals) {
		e.setRelease(watched[i].row, answer)
	}
}
