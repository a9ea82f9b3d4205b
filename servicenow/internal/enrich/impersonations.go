package enrich

import (
	"context"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/access"
)

// unknownReach is that of an account while its lookup is awaited. No rule takes it for any other.
const unknownReach = "pending"

// accountNote is what is known of how near to admin an account is.
type accountNote struct {
	accessNote      // empty if that cannot be told
	isOwed     bool // an outage has kept back an answer
}

// notesOfAccounts looks up some accounts together, by their names, as they were at a time or later.
func (e *Enricher) notesOfAccounts(ctx context.Context, at time.Time, names []string) map[string]accountNote {
	accounts := e.Access.Accounts(ctx, names...)
	var ids []string
	for _, account := range accounts {
		if account.State == lookup.Found {
			ids = append(ids, account.Value.ID)
		}
	}
	var graph access.Known
	if len(ids) > 0 {
		graph = e.Access.Graph(ctx)
	}
	holdings := e.Access.Holdings(ctx, at, ids)

	notes := map[string]accountNote{}
	for _, name := range names {
		account := accounts.Of(name)
		note := accountNote{isOwed: account.IsOwed}
		if account.State == lookup.Found {
			held := holdings[account.Value.ID]
			best := graph.Best(held.Holdings)
			isWhole := !graph.IsPartial && !held.IsPartial
			if best.Reach > catalog.NoReach || isWhole {
				note.accessNote = noteOf(best)
				note.IsMachine = account.Value.IsMachine
			}
			note.isOwed = note.isOwed || graph.IsOwed || held.IsOwed
		}
		notes[name] = note
	}
	return notes
}

// noteImpersonations adds nothing for a target that is not known, and the rules then take it for one that matters.
func (e *Enricher) noteImpersonations(ctx context.Context, rows []*row) {
	var starts []*row
	var names []string
	for _, r := range rows {
		if r.text("name") == "impersonation.start" {
			starts = append(starts, r)
			names = append(names, r.text("parm1"), r.text("parm2"))
		}
	}
	if len(starts) == 0 {
		return
	}

	notes := e.notesOfAccounts(ctx, latestTime(starts), names)
	for _, r := range starts {
		target := notes[r.text("parm2")]
		r.isOwed = r.isOwed || target.isOwed
		switch {
		case target.Reach != "":
			target.ActorReach = notes[r.text("parm1")].Reach
			r.set(accessKey, target.accessNote)
		case target.isOwed && r.mayWait:
			r.set(accessKey, accessNote{Reach: unknownReach})
		}
	}
}
