package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/table"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

// tableAccess is what the adapter needs of one table. Each list has a name once, in order of first use.
type tableAccess struct {
	feeds      []string
	references []string // the columns that lead to it, as table.column
	isLookedUp bool     // for _context

	readsAll bool
	read     []string
	ranged   []string // queried by range, or sorted by
	matched  []string // queried for equality only
}

// access is what an adapter needs, by table.
type access map[string]*tableAccess

func accessOf(a Adapter) access {
	needs := access{}
	for _, f := range a.Feeds {
		needs.addFeed(f)
	}
	if slices.ContainsFunc(a.Feeds, func(f Feed) bool { return f.HasContext }) {
		needs.addLookups()
	}
	return needs
}

func addOnce(list *[]string, names ...string) {
	for _, name := range names {
		if !slices.Contains(*list, name) {
			*list = append(*list, name)
		}
	}
}

func (needs access) table(name string) *tableAccess {
	if needs[name] == nil {
		needs[name] = &tableAccess{}
	}
	return needs[name]
}

func (needs access) addFeed(f Feed) {
	own := needs.table(f.Table)
	own.feeds = append(own.feeds, f.Feed)
	own.readsAll = own.readsAll || len(f.Fields) == 0

	read := slices.Concat(f.keyColumns(), f.Fields, f.Spec.Extra)
	ranged := slices.Concat(f.keyColumns(), strings.Fields(f.SortBy), f.Filter.RangeColumns())
	switch {
	case f.Kind == Watch:
		read = append(read, table.CreatedOn, table.UpdatedOn, table.ModCount)
		ranged = append(ranged, table.UpdatedOn)
	case f.Kind == Tail && f.TimeField != table.CreatedOn:
		read = append(read, table.ModCountBeside(f.TimeField))
	}
	if table.MayRotate(f.Table) {
		ranged = append(ranged, table.CreatedOn)
	}

	for _, path := range read {
		reached, column := needs.follow(f.Table, path)
		addOnce(&reached.read, column)
	}
	for _, path := range ranged {
		reached, column := needs.follow(f.Table, path)
		addOnce(&reached.ranged, column)
	}
	for _, path := range f.Filter.Columns() {
		reached, column := needs.follow(f.Table, path)
		addOnce(&reached.matched, column)
	}
}

// follow notes the references of a dot-walk as read, and returns where it ends.
func (needs access) follow(name, path string) (reached *tableAccess, column string) {
	column, rest, isWalked := strings.Cut(path, ".")
	if !isWalked {
		return needs[name], column
	}
	addOnce(&needs[name].read, column)
	target := cmp.Or(table.Referenced(name, column), fmt.Sprintf("the table behind %s.%s", name, column))
	addOnce(&needs.table(target).references, name+"."+column)
	return needs.follow(target, rest)
}

func (needs access) addLookups() {
	for name, columns := range transform.LookupColumns {
		looked := needs.table(name)
		looked.isLookedUp = true
		addOnce(&looked.read, columns...)
		if slices.Contains(columns, table.ID) {
			addOnce(&looked.matched, table.ID)
		} else { // Logins are found by their time, and their user's name.
			addOnce(&looked.ranged, table.CreatedOn)
			addOnce(&looked.matched, "name", "parm1")
		}
	}
}
