package access

import (
	"context"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// grantTable lists each role that an account has, however it came by it.
const grantTable = catalog.Grants

// administratorsKey is the one key of the lookup of administrators.
const administratorsKey = "all"

func newAdministratorLookup(source *lookup.Source) *lookup.Lookup[map[string]bool] {
	confers := catalog.TableNamed(grantTable).Confers
	grants := reader.Matching{
		Table:   grantTable,
		Columns: []string{confers.Holder, confers.Held},
		By:      confers.Held,
		Values:  []string{catalog.AdminID, catalog.SecurityAdminID},
	}
	read := func(ctx context.Context, tables *reader.Tables, _ []string) (map[string]map[string]bool, error) {
		ids := map[string]bool{}
		_, err := tables.EachMatching(ctx, grants, func(row lookup.Row) { ids[row[confers.Holder]] = true })
		return map[string]map[string]bool{administratorsKey: ids}, err
	}
	return lookup.New(source, lookup.Spec[map[string]bool]{
		Question: lookup.Question{Table: grantTable, About: "the administrators"},
		Life:     answerLife,
		Read:     read,
	})
}

// Administrators returns the ids of the accounts that hold admin or security_admin. One request serves any number of rows.
func (l *Lookup) Administrators(ctx context.Context) lookup.Answer[map[string]bool] {
	return l.administrators.Find(ctx, administratorsKey).Of(administratorsKey)
}
