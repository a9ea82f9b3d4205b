package access

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/sysid"
)

// Account is a row of sys_user.
type Account struct {
	ID, Name  string
	IsMachine bool
	readAt    time.Time
}

// Holding is a grant or a membership.
type Holding struct {
	Node
	IsInherited bool
	Since       time.Time
}

var (
	accountColumns = []string{catalog.ID, "user_name", "web_service_access_only", "internal_integration_user", "identity_type"}
	holdingTables  = []struct {
		name    string
		kind    Kind
		columns []string
	}{
		{"sys_user_has_role", Role, []string{"user", "role", "role.name", "inherited", catalog.CreatedOn}},
		{"sys_user_grmember", Group, []string{"user", "group", catalog.CreatedOn}},
		{"sys_user_has_role_time_limited", Role, []string{"user", "role", "role.name", "end_time", catalog.CreatedOn}},
	}
)

// Account takes a user's name or id. The ID of what it returns is empty if no such account can be read.
func (l *Lookup) Account(ctx context.Context, nameOrID string) Account {
	const mostKept = 20_000
	key := strings.ToLower(nameOrID)
	l.accountsMu.Lock()
	known := l.accounts[key]
	l.accountsMu.Unlock()
	if time.Since(known.readAt) < graphLife {
		return known
	}
	by := "user_name"
	if sysid.Shape.MatchString(nameOrID) {
		by = catalog.ID
	}
	found := Account{readAt: time.Now()}
	l.Tables.LookUp(ctx, reader.Lookup{Table: "sys_user", Columns: accountColumns, By: by, Values: []string{nameOrID}}, func(row map[string]string) {
		found.ID, found.Name, found.IsMachine = row[catalog.ID], row["user_name"], catalog.IsMachine(row)
	})
	l.accountsMu.Lock()
	defer l.accountsMu.Unlock()
	if l.accounts == nil || len(l.accounts) >= mostKept {
		l.accounts = map[string]Account{}
	}
	l.accounts[key] = found
	return found
}

// OwnName returns that of the account with which the adapter signs in, or "". It asks at most once an hour.
func (l *Lookup) OwnName(ctx context.Context) string {
	l.ownMu.Lock()
	defer l.ownMu.Unlock()
	if l.own.Name != "" || l.Tables.Source == nil || time.Since(l.own.readAt) < time.Hour {
		return l.own.Name
	}
	l.own.readAt = time.Now()
	question := reader.Question{Query: "sys_id=javascript:gs.getUserID()", Columns: accountColumns, Limit: 2, NoCount: true}
	found, err := l.Tables.Reader("sys_user", accountColumns).Sample(ctx, question)
	if err == nil && len(found.Rows) == 1 { // More come if the instance has dropped the condition.
		l.own.Name = found.Rows[0]["user_name"]
	}
	if l.own.Name == "" && ctx.Err() == nil {
		l.Tables.Log.Warn("the instance does not tell the name of the adapter's account, so attacks on that account go unseen: set username, and auth")
	}
	return l.own.Name
}

// Holdings returns what some accounts have now, by their ids, and whether their grants and memberships could be read.
func (l *Lookup) Holdings(ctx context.Context, ids []string) (holdings map[string][]Holding, areKnown bool) {
	holdings, areKnown = map[string][]Holding{}, true
	for _, t := range holdingTables {
		isRead := l.Tables.LookUp(ctx, reader.Lookup{Table: t.name, Columns: t.columns, By: "user", Values: ids, NeedsHidden: true}, func(row map[string]string) {
			since := record.Time(row[catalog.CreatedOn])
			if end, err := time.Parse(time.DateTime, row["end_time"]); err != nil || end.After(l.Tables.Source.Clock().Now()) {
				holdings[row["user"]] = append(holdings[row["user"]], Holding{Node{t.kind, row[string(t.kind)]}, row["inherited"] == "true", since})
			}
		})
		areKnown = areKnown && (isRead || slices.Contains(t.columns, "end_time")) // Many releases lack that table.
	}
	return holdings, areKnown
}

// Best returns the best path from any of some holdings.
func (g *Graph) Best(holdings []Holding) (best Path) {
	for _, h := range holdings {
		if path := g.From(h.Node); path.Reach > catalog.NoReach && Compare(path, best) < 0 {
			best = path
		}
	}
	return best
}
