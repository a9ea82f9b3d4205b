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

const (
	// absentAccountLife is how long an account is believed not to exist. It is short, as one may be about to be made.
	absentAccountLife = 5 * time.Minute
	// ownNameLife is long, so that an intruder who renames the adapter's account is still told by its earlier name.
	ownNameLife = 365 * when.Day
)

// Account is a row of sys_user.
type Account struct {
	ID, Name  string
	IsMachine bool
}

func accountOf(row lookup.Row) Account {
	return Account{
		ID:        row[catalog.ID],
		Name:      row[userName],
		IsMachine: catalog.IsMachine(row),
	}
}

// newAccountLookup returns a lookup of accounts by the value of one column.
func newAccountLookup(source *lookup.Source, by string) *lookup.Lookup[Account] {
	rows := reader.Matching{Table: catalog.Users, By: by, Columns: accountColumns}
	return lookup.New(source, lookup.Spec[Account]{
		Question:   lookup.Question{Table: catalog.Users, About: "accounts by " + by},
		Life:       answerLife,
		AbsentLife: absentAccountLife,
		Read:       lookup.OneRow(rows, accountOf),
	})
}

// Accounts looks up users by their names or ids, which may be mixed.
func (l *Lookup) Accounts(ctx context.Context, namesOrIDs ...string) lookup.Answers[Account] {
	if l.source.IsOffline() {
		return nil
	}
	var names, ids []string
	for _, text := range namesOrIDs {
		if sysid.HasShape(text) {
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
		found, err := tables.Reader(catalog.Users, accountColumns).Sample(ctx, reader.Question{
			Query:   "sys_id=javascript:gs.getUserID()",
			Columns: accountColumns,
			Limit:   2, // A second row shows that the instance has dropped the condition.
			NoCount: true,
		})
		if err != nil {
			return nil, err
		}
		if len(found.Rows) != 1 || found.Rows[0][userName] == "" {
			source.Log().Warn("the instance does not tell the name of the adapter's account, " +
				"so attacks on that account go unseen: set username, and auth")
			return map[string]string{}, nil
		}
		return map[string]string{ownKey: found.Rows[0][userName]}, nil
	}
	return lookup.New(source, lookup.Spec[string]{
		Question:   lookup.Question{Table: catalog.Users, About: "the adapter's own account"},
		Life:       ownNameLife,
		AbsentLife: answerLife,
		Read:       read,
	})
}

// OwnName looks up the name of the account with which the adapter signs in.
func (l *Lookup) OwnName(ctx context.Context) lookup.Answer[string] {
	return l.own.Find(ctx, ownKey).Of(ownKey)
}
