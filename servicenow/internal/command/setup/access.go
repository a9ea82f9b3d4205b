package setup

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/cause"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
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

func accessOf(a *plan.Plan) access {
	needs := access{}
	for _, f := range a.Feeds {
		needs.addFeed(f)
	}
	if slices.ContainsFunc(a.Feeds, func(f *plan.Feed) bool { return f.HasContext }) {
		needs.addLookups()
	}
	if a.Preset != "" {
		for name, columns := range enrich.Needs(a) {
			needs.table(name).isLookedUp = true
			for _, path := range append(columns, catalog.ID) {
				reached, column := needs.follow(name, path)
				addOnce(&reached.read, column)
			}
			addOnce(&needs.table(name).ranged, catalog.ID)
			addOnce(&needs.table(name).matched, columns...)
			if dated := cause.DatedBy[name]; dated != "" {
				addOnce(&needs.table(name).ranged, dated)
			}
		}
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

func (needs access) addFeed(f *plan.Feed) {
	own := needs.table(f.Table)
	own.feeds = append(own.feeds, f.Name)
	own.readsAll = own.readsAll || len(f.Fields) == 0

	traits := f.Kind.Traits(f)
	read := slices.Concat(f.KeyColumns(), f.Fields, f.Extra, traits.Bookkeeping)
	ranged := slices.Concat(f.KeyColumns(), strings.Fields(f.SortBy), f.Filter.RangeColumns(), strings.Fields(traits.ChangeColumn))
	if catalog.MayRotate(f.Table) {
		ranged = append(ranged, catalog.CreatedOn)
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
	target := cmp.Or(catalog.TableNamed(name).Referenced(column), fmt.Sprintf("the table behind %s.%s", name, column))
	addOnce(&needs.table(target).references, name+"."+column)
	return needs.follow(target, rest)
}

func (needs access) addLookups() {
	for name, columns := range transform.LookupColumns {
		looked := needs.table(name)
		looked.isLookedUp = true
		addOnce(&looked.read, columns...)
		if slices.Contains(columns, catalog.ID) {
			addOnce(&looked.matched, catalog.ID)
		} else { // Logins are found by their time, and their user's name.
			addOnce(&looked.ranged, catalog.CreatedOn)
			addOnce(&looked.matched, "name", "parm1")
		}
	}
}
