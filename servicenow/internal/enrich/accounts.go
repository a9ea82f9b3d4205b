package enrich

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/access"
)

// ownName is that of the adapter's account.
// An API key or a client's credentials do not tell it, so it may be looked up.
func (e *Enricher) ownName(ctx context.Context) lookup.Answer[string] {
	if e.plan.Username != "" {
		return lookup.Answer[string]{State: lookup.Found, Value: e.plan.Username}
	}
	return e.Access.OwnName(ctx)
}

// isSameName compares the names of accounts, as the instance does. An empty name is nobody's.
func isSameName(a, b string) bool { return a != "" && strings.EqualFold(a, b) }

// prefetchAccounts looks some accounts up together, so that isMachine need not ask for them one at a time.
func (e *Enricher) prefetchAccounts(ctx context.Context, names []string) {
	if e.source.IsOffline() {
		return
	}
	isNobody := func(name string) bool { return name == catalog.System || name == catalog.Guest }
	e.Access.Accounts(ctx, slices.DeleteFunc(names, isNobody)...)
}

// isMachine reports whether an account is an integration's. While that cannot be looked up, the last answer stands.
func (e *Enricher) isMachine(ctx context.Context, at time.Time, user string) bool {
	account := e.Access.Accounts(ctx, user).Of(user)
	if account.State == lookup.Unknown {
		return e.baseline.WasMachine(user)
	}
	e.baseline.SetMachine(at, user, account.Value.IsMachine)
	return account.Value.IsMachine
}

// standing is how near to admin an account is.
type standing struct {
	// note is empty if that cannot be told.
	note accessNote
	// isOwed means that an outage has kept back an answer.
	isOwed bool
}

// standingsOf looks up some accounts together, by their names, as they were at a time or later.
func (e *Enricher) standingsOf(ctx context.Context, at time.Time, names []string) map[string]standing {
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

	standings := map[string]standing{}
	for _, name := range names {
		account := accounts.Of(name)
		var s standing
		if account.State == lookup.Found {
			s = standingOf(account.Value, holdings[account.Value.ID], graph)
		}
		s.isOwed = s.isOwed || account.IsOwed
		standings[name] = s
	}
	return standings
}

// standingOf says that an account has no path to admin only if all that could give it one has been read.
func standingOf(account access.Account, held access.Held, graph access.Known) standing {
	s := standing{isOwed: graph.IsOwed || held.IsOwed}
	best := graph.Best(held.Holdings)
	isAllRead := !graph.IsPartial && !held.IsPartial
	if best.Reach > catalog.NoReach || isAllRead {
		s.note = noteOf(best)
		s.note.IsMachine = account.IsMachine
	}
	return s
}
