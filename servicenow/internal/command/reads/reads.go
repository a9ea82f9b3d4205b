// Package reads takes a plan, and gives the tables and columns that it reads, and what it does with each.
// setup asks for that access, and check tries it.
package reads

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/distinct"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/proof"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

// Table is what is needed of one. Each list has a name once, in order of first use.
type Table struct {
	Name string
	// IsUnknown means that only the instance knows to which table a reference leads. Name then describes it.
	IsUnknown bool

	Feeds      []string
	References []string // the columns that lead to it, as table.column
	Lookups    []Lookup

	ReadsAll bool
	Read     []string
	Ranged   []string // queried by range, or sorted by
	Matched  []string // queried for equality

	// Properties are the names of the only rows that are read of a table of properties, unless ReadsAnyRow is set.
	// A name may have a * at its start or its end.
	Properties  []string
	ReadsAnyRow bool
}

// Lookup is a reading of a table that is no feed's.
type Lookup struct {
	Columns []string
	// Without says what follows if it is refused.
	Without string
	Weight  Weight
}

// Weight is how much a lookup matters.
type Weight int

// The weights.
const (
	Optional        Weight = iota // only a command, or a rare judgement, goes without
	AddsToEvents                  // events lack something
	DecidesVerdicts               // cases are missed, or opened wrongly
)

// Columns returns all that are read or queried. Either takes read access.
func (t *Table) Columns() (all []string) {
	distinct.Add(&all, slices.Concat(t.Read, t.Ranged, t.Matched)...)
	return all
}

// Tables are what is needed, by name.
type Tables map[string]*Table

// Of returns what some adapters read together.
func Of(plans ...*plan.Plan) Tables {
	needs := Tables{}
	for _, p := range plans {
		for _, f := range p.Feeds {
			needs.addFeed(f)
		}
		for _, need := range enrich.Needs(p) {
			needs.addNeed(need)
		}
		if p.Preset != "" && p.IsWithinTier(catalog.TableOfTables) {
			needs.addOptional()
		}
	}
	return needs
}

// Sorted returns the tables by name.
func (needs Tables) Sorted() (tables []*Table) {
	for _, name := range slices.Sorted(maps.Keys(needs)) {
		tables = append(tables, needs[name])
	}
	return tables
}

// table returns the entry of a table, which it makes if there is none.
func (needs Tables) table(name string) *Table {
	if needs[name] == nil {
		needs[name] = &Table{Name: name}
	}
	return needs[name]
}

func (needs Tables) addFeed(f *plan.Feed) {
	own := needs.table(f.Table)
	distinct.Add(&own.Feeds, f.Name)
	own.ReadsAll = own.ReadsAll || len(f.Fields) == 0
	if f.HasPresetQuery && f.Table == catalog.PropertyTable {
		distinct.Add(&own.Properties, catalog.FeedNamed(f.Name).Properties()...)
	} else {
		own.ReadsAnyRow = true
	}

	traits := f.Kind.Traits(f)
	read := slices.Concat(f.KeyColumns(), f.Fields, f.Extra, traits.Bookkeeping)
	ranged := slices.Concat(
		f.KeyColumns(),
		strings.Fields(f.SortBy),
		f.Filter.RangeColumns(),
		strings.Fields(traits.ChangeColumn),
	)
	if catalog.MayRotate(f.Table) {
		ranged = append(ranged, catalog.CreatedOn)
	}

	for _, path := range read {
		reached, column := needs.follow(f.Table, path)
		distinct.Add(&reached.Read, column)
	}
	for _, path := range ranged {
		reached, column := needs.follow(f.Table, path)
		distinct.Add(&reached.Ranged, column)
	}
	for _, path := range f.Filter.Columns() {
		reached, column := needs.follow(f.Table, path)
		distinct.Add(&reached.Matched, column)
	}
}

// follow returns the table and the column at which a dot-walk such as user.manager.name ends.
// It notes each reference on the way as read.
func (needs Tables) follow(table, path string) (reached *Table, column string) {
	column, rest, isWalked := strings.Cut(path, ".")
	if !isWalked {
		return needs[table], column
	}
	distinct.Add(&needs[table].Read, column)

	reference := table + "." + column
	known := catalog.TableNamed(table).Referenced(column)
	target := needs.table(cmp.Or(known, "the table behind "+reference))
	target.IsUnknown = known == ""
	distinct.Add(&target.References, reference)
	return needs.follow(target.Name, rest)
}

func (needs Tables) addNeed(need enrich.Need) {
	weight := AddsToEvents
	if need.DecidesVerdicts {
		weight = DecidesVerdicts
	}
	for _, table := range slices.Sorted(maps.Keys(need.Columns)) {
		needs.addLookup(table, Lookup{Columns: need.Columns[table], Without: need.Without, Weight: weight})
	}
}

// rangedByLookups are the columns on which a lookup may ask for a range, or for a part of the text.
var rangedByLookups = []string{catalog.CreatedOn, catalog.UpdatedOn, "name", "user_name", "url", "roles"}

// addLookup allows for a query on any of the lookup's columns.
func (needs Tables) addLookup(table string, lookup Lookup) {
	own := needs.table(table)
	own.Lookups = append(own.Lookups, lookup)
	distinct.Add(&own.Read, catalog.ID)
	distinct.Add(&own.Ranged, catalog.ID)
	for _, path := range lookup.Columns {
		reached, column := needs.follow(table, path)
		distinct.Add(&reached.Read, column)
		distinct.Add(&reached.Matched, column)
		if slices.Contains(rangedByLookups, column) {
			distinct.Add(&reached.Ranged, column)
		}
	}
}

// addOptional adds what rechecks and the command check read if they may.
func (needs Tables) addOptional() {
	for _, table := range slices.Sorted(maps.Keys(proof.SettingsColumns)) {
		needs.addLookup(table, Lookup{
			Columns: proof.SettingsColumns[table],
			Without: "rows that your own settings remove from a log may be reported as vanished",
		})
	}
	needs.addLookup(catalog.TableOfTables, Lookup{
		Columns: []string{"name", catalog.WebServiceAccess},
		Without: "check --assumptions cannot tell which tables are closed to web services",
	})

	properties := needs.table(catalog.PropertyTable)
	distinct.Add(&properties.Read, "name", "value")
	distinct.Add(&properties.Matched, "name")
	for _, setting := range catalog.AuditSettings {
		distinct.Add(&properties.Properties, setting.Property)
	}
}

// AddAssessment adds what assess reads: some columns by table, and some properties.
func (needs Tables) AddAssessment(columns map[string][]string, properties []string) {
	for _, table := range slices.Sorted(maps.Keys(columns)) {
		needs.addLookup(table, Lookup{Columns: columns[table], Without: "assess reports some checks as unknown"})
	}
	distinct.Add(&needs.table(catalog.PropertyTable).Properties, properties...)
}
