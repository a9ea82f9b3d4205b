package cause

import (
	"context"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/payload"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

const (
	// sourceLife is short, as an application's newest run changes with each installation.
	sourceLife = time.Minute
	// mostFiles is the most that are listed of one release.
	mostFiles = 200_000
)

// Source is an update set, an upgrade or a store application.
type Source struct{ Table, ID string }

// Finder looks causes up. It is safe for concurrent use.
type Finder struct {
	source *lookup.Source
	key    []byte

	byID      map[string]*lookup.Lookup[lookup.Row] // by the table of a Source
	newestRun *lookup.Lookup[lookup.Row]            // by an application's scope
}

// NewFinder takes the key of the digests in a Change.
func NewFinder(source *lookup.Source, key []byte) *Finder {
	newest := func(table, by string) *lookup.Lookup[lookup.Row] {
		return lookup.New(source, lookup.Spec[lookup.Row]{
			Question: lookup.Question{Table: table, About: "releases by " + by},
			Life:     sourceLife,
			Read:     lookup.EachRow(reader.Matching{Table: table, By: by, Columns: Columns[table]}, newer),
		})
	}
	f := &Finder{source: source, key: key, byID: map[string]*lookup.Lookup[lookup.Row]{}, newestRun: newest(Upgrades, "to_version")}
	for _, table := range []string{UpdateSets, Upgrades, Applications} {
		f.byID[table] = newest(table, catalog.ID)
	}
	return f
}

func newer(a, b lookup.Row) lookup.Row {
	if a[catalog.CreatedOn] > b[catalog.CreatedOn] {
		return a
	}
	return b
}

// Sources returns what each of some sources is.
func (f *Finder) Sources(ctx context.Context, sources []Source) map[Source]Answer {
	ids := map[string][]string{}
	for _, s := range sources {
		if f.byID[s.Table] != nil && s.ID != "" && query.IsSafe(s.ID) {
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

func (f *Finder) causeOf(ctx context.Context, s Source, row lookup.Answer[lookup.Row]) Answer {
	switch {
	case row.State == lookup.Unknown && row.IsOwed:
		return Answer{IsOwed: true}
	case s.Table == Applications && row.State != lookup.Absent:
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
	return Cause{Kind: UpdateSet, Name: row["name"], By: row[catalog.CreatedBy], Release: row[catalog.ID]}
}

func causeOfUpgrade(row lookup.Row) Cause {
	return Cause{
		Kind:    kindOfUpgrade(row["from_version"], row["to_version"]),
		Name:    row["to_version"],
		By:      row[catalog.CreatedBy],
		Release: row[catalog.ID],
	}
}

// causeOfApplication returns the newest run that has the application's scope for its version. row is nil if it cannot be read.
func (f *Finder) causeOfApplication(ctx context.Context, id string, row lookup.Row) Answer {
	run := f.newestRun.Find(ctx, row["scope"]).Of(row["scope"])
	if run.State == lookup.Found {
		return Answer{Cause: causeOfUpgrade(run.Value)}
	}
	return Answer{Cause: Cause{Kind: Application, Name: row["name"], Release: withoutRun + id}, IsOwed: run.IsOwed}
}

// kindOfUpgrade takes versions such as glide-australia-patch3.zip.
func kindOfUpgrade(from, to string) string {
	family := func(version string) string {
		name, _, _ := strings.Cut(strings.TrimPrefix(version, "glide-"), "-")
		return name
	}
	switch {
	case !strings.HasPrefix(to, "glide-"):
		return Application
	case family(from) == family(to):
		return Patch
	}
	return Upgrade
}

// Files returns the ids of the rows that a release lists, by table. After an error they are those that were read.
func (f *Finder) Files(ctx context.Context, release Cause) (map[string][]string, error) {
	table, nameColumn, releaseColumn := UpgradeLog, "file_name", "upgrade_history"
	if release.Kind == UpdateSet {
		table, nameColumn, releaseColumn = Updates, "name", "update_set"
	}
	rows := reader.Matching{Table: table, Columns: []string{nameColumn, releaseColumn}, By: releaseColumn, Values: []string{release.Release}}
	ids, files := map[string][]string{}, 0
	err := f.source.Each(ctx, "the files of a release", rows, func(row lookup.Row) {
		class, id := payload.Named(row[nameColumn])
		if class != "" && files < mostFiles {
			ids[catalog.BaseTable(class)] = append(ids[catalog.BaseTable(class)], id)
			files++
		}
	})
	return ids, err
}
