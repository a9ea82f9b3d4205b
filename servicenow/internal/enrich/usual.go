package enrich

import (
	"context"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// daysToBeRoutine is on how many days a person must have done something.
const daysToBeRoutine = 3

// seeOnce notes that something has been done, and returns its habit as it was before.
func (e *Enricher) seeOnce(at time.Time, words ...string) habit {
	e.mu.Lock()
	defer e.mu.Unlock()
	was, _ := e.habits.see(at, 1, words...)
	return was
}

// readAccounts looks up together the authors of the rows that isMachine may be asked about.
func (e *Enricher) readAccounts(ctx context.Context, rows []*row, mayBeAsked func(*row) bool) {
	if e.source.IsOffline() {
		return
	}
	var users []string
	for _, r := range rows {
		if !mayBeAsked(r) {
			continue
		}
		if user := r.text(catalog.CreatedBy); user != "system" && user != "guest" {
			users = append(users, user)
		}
	}
	e.Access.Accounts(ctx, users...)
}

// hasDoneBefore reports whether something has been done on an earlier day or on this one.
func (e *Enricher) hasDoneBefore(words ...string) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.habits.peek(words...).Days > 0
}

// isMachine reports whether an account is an integration's. The habits keep the last answer, so that it outlasts a restart.
func (e *Enricher) isMachine(ctx context.Context, at time.Time, user string) bool {
	const trait = "is a machine"
	account := e.Access.Accounts(ctx, user).Of(user)
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case account.State == lookup.Unknown:
		return e.habits.peek(user, trait).Days > 0
	case account.Value.IsMachine:
		e.habits.see(at, 1, user, trait)
	default:
		e.habits.forget(user, trait)
	}
	return account.Value.IsMachine
}
