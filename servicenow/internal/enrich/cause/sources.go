package cause

import (
	"context"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// sourceLife is how long a source is remembered. It is short, as each installation gives an application a newer run.
const sourceLife = time.Minute

// Source is an update set, an upgrade or a store application.
type Source struct{ Table, ID string }

// Finder looks causes up. It is safe for concurrent use.
type Finder struct {
	source *lookup.Source
	key    []byte

	byID      map[string]*lookup.Lookup[lookup.Row] // by the table of a Source
	newestRun *lookup.Lookup[lookup.Row]            // by an application's scope
}

// NewFinder returns one that has read nothing yet. The key goes into the digests of each Change.
func NewFinder(source *lookup.Source, key []byte) *Finder {
	return &Finder{
		source: source,
		key:    key,
		byID: map[string]*lookup.Lookup[lookup.Row]{
			UpdateSets:   newRowLookup(source, UpdateSets, catalog.ID),
			Upgrades:     newRowLookup(source, Upgrades, catalog.ID),
			Applications: newRowLookup(source, Applications, catalog.ID),
		},
		newestRun: newRowLookup(source, Upgrades, "to_version"),
	}
}

// newRowLookup returns a lookup of the newest row that has some value in a column.
func newRowLookup(source *lookup.Source, table, by string) *lookup.Lookup[lookup.Row] {
	rows := reader.Matching{Table: table, By: by, Columns: Columns[table]}
	return lookup.New(source, lookup.Spec[lookup.Row]{
		Question: lookup.Question{Table: table, About: "releases by " + by},
		Life:     sourceLife,
		Read:     lookup.EachRow(rows, newer),
	})
}

func newer(a, b lookup.Row) lookup.Row {
	if a[catalog.CreatedOn] > b[catalog.CreatedOn] {
		return a
	}
	return b
}

// Sources returns the cause that each of some sources stands for. They may repeat.
func (f *Finder) Sources(ctx context.Context, sources []Source) map[Source]Answer {
	ids := map[string][]string{}
	for _, s := range sources {
		isKnownTable := f.byID[s.Table] != nil
		if isKnownTable && query.IsSafe(s.ID) {
			ids[s.Table] = append(ids[s.Table], s.ID)
		}
	}
	answers := map[Source]Answer{}
	for table, asked := range ids {
		rows := f.byID[table].Find(ctx, asked...)
		for _, id := range asked {
			source := Source{Table: table, ID: id}
			if _, isAnswered := answers[source]; !isAnswered {
				answers[source] = f.causeOf(ctx, source, rows.Of(id))
			}
		}
	}
	return answers
}

// causeOf returns the cause that a source stands for, given its row.
func (f *Finder) causeOf(ctx context.Context, s Source, row lookup.Answer[lookup.Row]) Answer {
	switch {
	case row.State == lookup.Unknown && row.IsOwed:
		return Answer{IsOwed: true}
	case s.Table == Applications && row.State != lookup.Absent: // The account may not be allowed to read that table.
		return f.causeOfApplication(ctx, s.ID, row.Value)
	case row.State != lookup.Found:
		return Answer{}
	case s.Table == UpdateSets:
		return Answer{Cause: causeOfUpdateSet(row.Value)}
	}
	return Answer{Cause: causeOfUpgrade(row.Value)}
}

func causeOfUpdateSet(row lookup.Row) Cause {
	if isCommitted := row["remote_sys_id"] != ""; !isCommitted {
		return Cause{Kind: Save, Name: row["name"]}
	}
	return Cause{
		Kind:    UpdateSet,
		Name:    row["name"],
		By:      row[catalog.CreatedBy],
		Release: row[catalog.ID],
	}
}

func causeOfUpgrade(row lookup.Row) Cause {
	return Cause{
		Kind:    kindOfUpgrade(row["from_version"], row["to_version"]),
		Name:    row["to_version"],
		By:      row[catalog.CreatedBy],
		Release: row[catalog.ID],
	}
}

// causeOfApplication returns an application's newest installation, or else the application itself.
// An installation is a run among the upgrades, with the scope for its version. row is nil if it cannot be read.
func (f *Finder) causeOfApplication(ctx context.Context, id string, row lookup.Row) Answer {
	scope := row["scope"]
	run := f.newestRun.Find(ctx, scope).Of(scope)
	if run.State == lookup.Found {
		return Answer{Cause: causeOfUpgrade(run.Value)}
	}
	application := Cause{Kind: Application, Name: row["name"], Release: withoutRun + id}
	return Answer{Cause: application, IsOwed: run.IsOwed}
}

// PlatformPrefix begins the versions of the platform itself, such as glide-australia-patch3.zip.
const PlatformPrefix = "glide-"

// kindOfUpgrade tells from its two versions whether a run is an application's, a patch or an upgrade.
func kindOfUpgrade(from, to string) string {
	switch {
	case !strings.HasPrefix(to, PlatformPrefix):
		return Application
	case familyOf(from) == familyOf(to):
		return Patch
	}
	return Upgrade
}

// familyOf returns the name of a version's release, such as australia.
func familyOf(version string) string {
	family, _, _ := strings.Cut(strings.TrimPrefix(version, PlatformPrefix), "-")
	return family
}
