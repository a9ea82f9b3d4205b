package enrich

import (
	"context"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// impersonation is a row of sysevent that tells of the start of one.
type impersonation struct {
	*row
	actor, target string
}

// noteImpersonations says how near to admin both accounts are.
// It adds nothing for a target that is not known, and the rules then take that for one that matters.
func (e *Enricher) noteImpersonations(ctx context.Context, table *catalog.Table, rows []*row) {
	reader := activity.ReaderOf(table.Name)
	var starts []impersonation
	var names []string
	for _, r := range rows {
		if a := reader.Who(r.packed()); a.Verb == activity.Impersonate {
			starts = append(starts, impersonation{row: r, actor: a.Actor.String(), target: a.Target.String()})
			names = append(names, a.Actor.String(), a.Target.String())
		}
	}
	if len(starts) == 0 {
		return
	}

	standings := e.standingsOf(ctx, latestTime(starts), names)
	for _, start := range starts {
		target := standings[start.target]
		start.owe(target.isOwed)
		switch {
		case target.note.Reach != "":
			target.note.ActorReach = standings[start.actor].note.Reach
			start.set(activity.AccessKey, target.note)
		case target.isOwed && start.mayWait:
			start.set(activity.AccessKey, accessNote{Reach: pendingReach})
		}
	}
}
