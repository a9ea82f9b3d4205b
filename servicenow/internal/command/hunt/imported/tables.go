package imported

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/sysid"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/hunt/export"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

// signedTables are those that an export's columns can tell. A longer signature comes first, as it says more.
var signedTables = sync.OnceValue(func() []*catalog.Table {
	tables := slices.DeleteFunc(slices.Clone(catalog.Tables()), func(t *catalog.Table) bool { return t.Signature == nil })
	slices.SortStableFunc(tables, func(a, b *catalog.Table) int { return len(b.Signature) - len(a.Signature) })
	return tables
})

func hasAll(o detect.Object, columns []string) bool {
	return !slices.ContainsFunc(columns, func(column string) bool { return !o.Has(column) })
}

// tableBySignature returns the table whose columns a row has, or "".
func tableBySignature(o detect.Object) string {
	for _, table := range signedTables() {
		if hasAll(o, table.Signature) {
			return table.Name
		}
	}
	return ""
}

// tableOf returns a row's table. It believes the one that the user has named, unless the columns are plainly another's.
func tableOf(o detect.Object, named string) (string, error) {
	signed := tableBySignature(o)
	if signed != "" && !hasAll(o, catalog.TableNamed(named).Signature) {
		cause := fmt.Errorf("its columns are those of %s, not of %s: leave out --table", signed, named)
		return "", export.Unusable{Cause: cause}
	}
	if table := cmp.Or(named, signed, textOf(o, catalog.ClassName)); table != "" {
		return table, nil
	}
	cause := errors.New("nothing says which table it holds: name it with --table")
	if o.Has(catalog.CreatedOn) || o.Has(catalog.UpdatedOn) {
		return "", export.Unusable{Cause: cause}
	}
	return "", export.NoRow{Cause: cause}
}

// presetTables is what the preset knows of tables. Each map also takes the names of their feeds.
type presetTables struct {
	table  map[string]string
	isRead map[string]bool
	isLog  map[string]bool // its rows tell of the time at which they were made
}

func tablesOf(p *plan.Plan) presetTables {
	t := presetTables{table: map[string]string{}, isRead: map[string]bool{}, isLog: map[string]bool{}}
	for _, f := range p.Feeds {
		t.table[f.Name] = f.Table
		t.table[f.Table] = f.Table
		t.isRead[f.Name] = true
		t.isRead[f.Table] = true
		if f.Settings.TimestampField != catalog.UpdatedOn && !f.Settings.Watch {
			t.isLog[f.Name] = true
			t.isLog[f.Table] = true
		}
	}
	return t
}

// actorOf takes a record that an adapter has shipped. It returns who has acted, if that is plain to see,
// and whether that was only reading.
func actorOf(feed string, o detect.Object) (account string, isReading bool) {
	rowsAre := catalog.TableOfType(feed).RowsAre
	if rowsAre == catalog.Requests {
		return textOf(o, catalog.CreatedBy), true
	}
	isReading = rowsAre == catalog.Events && activity.VerbOfEvent(textOf(o, "name")) == activity.ReadAttachment
	if account = o.Text(activity.ContextKey, string(activity.Actor)); sysid.HasShape(account) {
		return "", false
	}
	return account, isReading
}

// timeColumnOf returns the column that has the time of what a row tells of.
func (t presetTables) timeColumnOf(table string, o detect.Object) string {
	isOfCreation := t.isLog[table] || isGrantByCreator(table, o)
	if isOfCreation && textOf(o, catalog.CreatedOn) != "" {
		return catalog.CreatedOn
	}
	if textOf(o, catalog.UpdatedOn) == "" {
		return catalog.CreatedOn
	}
	return catalog.UpdatedOn
}

// isGrantByCreator reports whether a row is a grant that says who made it, whoever has saved it since.
func isGrantByCreator(table string, o detect.Object) bool {
	return catalog.TableNamed(table).HoldsGrants() && o.Has(catalog.CreatedOn) && o.Has(catalog.CreatedBy)
}
