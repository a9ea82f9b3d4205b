package access

import (
	"context"
	"maps"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/sysid"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

const userTable = "sys_user"

var accountColumns = []string{catalog.ID, "user_name", "web_service_access_only", "internal_integration_user", "identity_type"}

// Account is a row of sys_user.
type Account struct {
	ID, Name  string
	IsMachine bool
}

func newAccountLookup(source *lookup.Source, by string) *lookup.Lookup[Account] {
	rows := reader.Matching{Table: userTable, By: by, Columns: accountColumns}
	return lookup.New(source, lookup.Spec[Account]{
		Question:   lookup.Question{Table: userTable, About: "accounts by " + by},
		Life:       answerLife,
		AbsentLife: 5 * time.Minute, // It may be about to be created.
		Read: lookup.OneRow(rows, func(row lookup.Row) Account {
			return Account{ID: row[catalog.ID], Name: row["user_name"], IsMachine: catalog.IsMachine(row)}
		}),
	})
}

// Accounts takes the names or ids of users.
func (l *Lookup) Accounts(ctx context.Context, namesOrIDs ...string) lookup.Answers[Account] {
	if l.source.IsOffline() {
		return nil
	}
	var names, ids []string
	for _, text := range namesOrIDs {
		if sysid.Shape.MatchString(text) {
			ids = append(ids, text)
		} else {
			names = append(names, text)
		}
	}
	accounts := lookup.Answers[Account]{}
	maps.Copy(accounts, l.byName.Find(ctx, names...))
	maps.Copy(accounts, l.byID.Find(ctx, ids...))
	return accounts
}

// ownKey is the one key of the lookup of the adapter's own name.
const ownKey = "own"

func newOwnNameLookup(source *lookup.Source) *lookup.Lookup[string] {
	read := func(ctx context.Context, tables *reader.Tables, _ []string) (map[string]string, error) {
		question := reader.Question{Query: "sys_id=javascript:gs.getUserID()", Columns: accountColumns, Limit: 2, NoCount: true}
		found, err := tables.Reader(userTable, accountColumns).Sample(ctx, question)
		if err != nil {
			return nil, err
		}
		if len(found.Rows) != 1 || found.Rows[0]["user_name"] == "" { // More come if the instance has dropped the condition.
			source.Log().Warn("the instance does not tell the name of the adapter's account, so attacks on that account go unseen: set username, and auth")
			return map[string]string{}, nil
		}
		return map[string]string{ownKey: found.Rows[0]["user_name"]}, nil
	}
	return lookup.New(source, lookup.Spec[string]{
		Question:   lookup.Question{Table: userTable, About: "the adapter's own account"},
		Life:       365 * when.Day, // An intruder who renames the account is told by its earlier name.
		AbsentLife: answerLife,
		Read:       read,
	})
}

// OwnName looks up that of the account with which the adapter signs in.
func (l *Lookup) OwnName(ctx context.Context) lookup.Answer[string] {
	return l.own.Find(ctx, ownKey).Of(ownKey)
}
