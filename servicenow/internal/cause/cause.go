// Package cause takes rows of configuration that have changed, and gives the save,
// update set, upgrade or application that explains each. An explanation must be
// recent, and agree with the row where it has a payload. It is no acquittal.
package cause

import (
	"cmp"
	"context"
	"math"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/payload"
	"github.com/uspadapters/usp-adapters/servicenow/internal/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/record"
)

// The tables that record why a row changed.
const (
	Updates     = "sys_update_xml"
	UpdateSets  = "sys_update_set"
	UpgradeLog  = "sys_upgrade_history_log"
	Upgrades    = "sys_upgrade_history"
	releaseSize = 200_000 // the most files that are listed of one
)

// Columns are those that a Finder reads, by table.
var Columns = map[string][]string{
	Updates:    {"name", "action", "update_set", "payload", catalog.UpdatedOn, catalog.UpdatedBy},
	UpdateSets: {"name", "remote_sys_id", catalog.CreatedBy},
	UpgradeLog: {"file_name", "disposition", "upgrade_history", "payload", catalog.CreatedOn},
	Upgrades:   {"from_version", "to_version", catalog.CreatedBy},
}

// DatedBy are the columns on which a Finder asks for a range of time.
var DatedBy = map[string]string{Updates: catalog.UpdatedOn, UpgradeLog: catalog.CreatedOn}

// The kinds of cause.
const (
	Save        = "save"
	UpdateSet   = "update_set"
	Patch       = "patch"
	Upgrade     = "upgrade"
	Application = "application"
	// Bulk stands for many changes together that nothing explains, as after a clone.
	Bulk = "bulk"
)

// Cause is the _change.cause of an event.
type Cause struct {
	Kind string `json:"kind"`
	Name string `json:"name,omitempty"`
	By   string `json:"by,omitempty"`
	// Release is the id that all changes of one release share. It is empty for a save.
	Release string `json:"release,omitempty"`
}

// Table returns that of a release's own row, or "" if it has none.
func (c Cause) Table() string {
	return map[string]string{UpdateSet: UpdateSets, Patch: Upgrades, Upgrade: Upgrades, Application: Upgrades}[c.Kind]
}

// Change is a row that has changed at some time since a second.
type Change struct {
	Table, ID string
	Since     int64
	IsRemoval bool
	Columns   map[string]string // as they are now, unmasked
}

// Finder looks causes up. It is safe for concurrent use.
type Finder struct{ Tables *reader.Tables }

// listing is a record of a change.
type listing struct {
	at         int64
	by         string
	table, set string // of the update set or upgrade
}

// Explain returns the cause of each change, or the zero value. What cannot be read explains nothing.
func (f Finder) Explain(ctx context.Context, changes []Change) []Cause {
	byName, causes := map[string]int{}, make([]Cause, len(changes))
	var names []string
	since := int64(math.MaxInt64)
	for i, c := range changes {
		if catalog.TravelsInReleases(c.Table) {
			name := payload.NameOf(c.Table, c.ID)
			byName[name], names, since = i, append(names, name), min(since, c.Since)
		}
	}
	listings := map[int]listing{}
	take := func(name, text string, isRemoval bool, l listing) {
		i, isAsked := byName[name]
		c := changes[i]
		const slack = 60 // A commit lists a file before it applies it.
		if wasSavedSince := record.Time(c.Columns[catalog.UpdatedOn]).Unix() > l.at+slack; wasSavedSince && text == "" {
			return
		}
		if isAsked && l.at >= max(c.Since, listings[i].at) && isRemoval == c.IsRemoval && (isRemoval || agrees(text, c.Columns)) {
			listings[i] = l
		}
	}
	f.each(ctx, Updates, "name", names, catalog.UpdatedOn+">="+query.Stamp(since), func(r map[string]string) {
		if r["update_set"] != "" { // One with only a remote set has not been committed.
			take(r["name"], r["payload"], r["action"] == "DELETE", listing{record.Time(r[catalog.UpdatedOn]).Unix(), r[catalog.UpdatedBy], UpdateSets, r["update_set"]})
		}
	})
	f.each(ctx, UpgradeLog, "file_name", names, catalog.CreatedOn+">="+query.Stamp(since), func(r map[string]string) {
		const added, updated, deleted = "1", "2", "3"
		if d := r["disposition"]; d == added || d == updated || d == deleted {
			take(r["file_name"], r["payload"], d == deleted, listing{record.Time(r[catalog.CreatedOn]).Unix(), "", Upgrades, r["upgrade_history"]})
		}
	})

	sets := map[string][]string{}
	for _, l := range listings {
		sets[l.table] = append(sets[l.table], l.set)
	}
	known := f.Sources(ctx, sets)
	for i, l := range listings {
		if causes[i] = known[l.set]; l.table == UpdateSets {
			causes[i].Kind, causes[i].By = cmp.Or(causes[i].Kind, Save), l.by
		}
	}
	return causes
}

// Sources returns what some update sets and upgrades are. It takes their ids by table.
func (f Finder) Sources(ctx context.Context, ids map[string][]string) map[string]Cause {
	known := map[string]Cause{}
	f.each(ctx, UpdateSets, catalog.ID, ids[UpdateSets], "", func(r map[string]string) {
		c := Cause{Kind: Save, Name: r["name"]}
		if r["remote_sys_id"] != "" { // A commit has made it.
			c.Kind, c.By, c.Release = UpdateSet, r[catalog.CreatedBy], r[catalog.ID]
		}
		known[r[catalog.ID]] = c
	})
	f.each(ctx, Upgrades, catalog.ID, ids[Upgrades], "", func(r map[string]string) {
		known[r[catalog.ID]] = Cause{Kind: kindOfUpgrade(r["from_version"], r["to_version"]), Name: r["to_version"], By: r[catalog.CreatedBy], Release: r[catalog.ID]}
	})
	return known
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

// Files returns the ids of the rows that a release lists, by table.
func (f Finder) Files(ctx context.Context, release Cause) map[string][]string {
	table, column, set := UpgradeLog, "file_name", "upgrade_history"
	if release.Kind == UpdateSet {
		table, column, set = Updates, "name", "update_set"
	}
	ids, files := map[string][]string{}, 0
	_ = f.Tables.EachWith(ctx, table, []string{column, set}, set, []string{release.Release}, func(r map[string]string) { // Comparisons find what this misses.
		if of, id := payload.Named(r[column]); of != "" && files < releaseSize {
			ids[of], files = append(ids[of], id), files+1
		}
	})
	return ids
}

func (f Finder) each(ctx context.Context, table, column string, values []string, condition string, visit func(map[string]string)) {
	f.Tables.LookUp(ctx, reader.Lookup{Table: table, Columns: Columns[table], By: column, Values: values, Condition: condition}, visit)
}

// agrees reports whether a payload, if there is one, has the row's values in the columns that can make a change.
func agrees(text string, columns map[string]string) bool {
	if text == "" {
		return true
	}
	saved, parses := payload.Parse(text)
	for name, value := range columns {
		if was, isThere := saved.Columns[name]; isThere && catalog.CanMakeChange(name) && payload.Plain(was) != payload.Plain(value) {
			return false
		}
	}
	return parses
}
