package enrich

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/payload"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
	"github.com/uspadapters/usp-adapters/usp"
)

// undoWindow is longer than any watch's poll, so a version that lasted longer has been seen by one.
const undoWindow = 20 * time.Minute

// undoing is a version of a watched row, with the brief ones that it has replaced.
type undoing struct {
	version
	watch *plan.Feed
	// masked is its own row as the watch would ship it. It is nil until that is needed.
	masked *transform.Masked
	briefs []briefVersion
}

// briefVersion is the event that a watch would have shipped, had the row gone from its present version to a brief one.
type briefVersion struct {
	*row
	by string
}

// noteUndone says which versions of watched rows have replaced a brief one that would have alerted.
func (e *Enricher) noteUndone(ctx context.Context, versions []version) {
	if len(versions) == 0 {
		return
	}
	undoings := make([]*undoing, len(versions))
	for i, v := range versions {
		undoings[i] = &undoing{version: v, watch: e.watchOn(v.saved.Table)}
	}
	err := e.findBriefVersions(ctx, undoings)

	for _, u := range undoings {
		u.owe(lookup.IsOutage(err))
		var concerns []concern
		for _, brief := range u.briefs {
			e.noteEffects(ctx, catalog.TableNamed(u.watch.Table), []*row{brief.row})
			u.owe(brief.isOwed)
			concerns = append(concerns, brief.concerns()...)
		}
		if worst := worstOf(concerns); worst.wouldAlert() {
			note := e.noteOfVersion(u.version)
			note.Undone = &worst
			u.set(activity.VersionKey, note)
		}
	}
}

// newestFirst puts the current version ahead of any other of its second.
func newestFirst(a, b *undoing) int {
	byState := cmp.Compare(a.text("state"), b.text("state")) // "current" sorts before "previous".
	return cmp.Or(b.Time.Compare(a.Time), byState)
}

// findBriefVersions gives each brief version to the last one that has replaced it, so that it is judged once.
func (e *Enricher) findBriefVersions(ctx context.Context, undoings []*undoing) error {
	slices.SortStableFunc(undoings, newestFirst)
	undoingsByFile := map[string][]*undoing{}
	for _, u := range undoings {
		undoingsByFile[u.file()] = append(undoingsByFile[u.file()], u)
	}

	newest, oldest := undoings[0], undoings[len(undoings)-1]
	from := query.Stamp(oldest.Time.Add(-undoWindow).Unix())
	to := query.Stamp(newest.Time.Unix())
	replaced := reader.Matching{
		Table:     versionTable,
		Columns:   []string{"name", "state", "payload", catalog.CreatedOn, catalog.CreatedBy},
		By:        "name",
		Values:    textsOf(undoings, "name"),
		Condition: query.Join(catalog.CreatedOn+">="+from, catalog.CreatedOn+"<="+to, isReplaced),
	}
	return e.source.Each(ctx, "replaced versions", replaced, func(found lookup.Row) {
		saved, parses := payload.Parse(found["payload"])
		if !parses || saved.IsDeleted {
			return
		}
		made := record.Time(found[catalog.CreatedOn])
		for _, u := range undoingsByFile[found["name"]] {
			wasBrief := u.Time.Sub(made) <= undoWindow
			if u.follows(found) && wasBrief && saved.Table == u.saved.Table {
				u.addBrief(saved, found[catalog.CreatedBy])
				return
			}
		}
	})
}

// addBrief keeps only the masked event of a brief version, as a script may be large.
// One that differs in nothing is left out.
func (u *undoing) addBrief(brief payload.Row, by string) {
	kind := activity.Added
	previous := map[string]string{}
	var earlier transform.Earlier
	if !u.saved.IsDeleted {
		kind = activity.Changed
		previous = u.valuesThatDifferFrom(brief)
		earlier.Summaries = u.ownMasked().Summaries
		if len(previous) == 0 {
			return
		}
	}

	masked := u.watch.Transforms.Mask(asRowOf(u.watch, brief), earlier)
	r := &row{
		Event:    &usp.Event{Type: u.watch.Name, Time: u.Time, Payload: masked.Row},
		withheld: u.watch.OwnRedactions,
		mayWait:  u.mayWait,
	}
	r.setInChange("kind", kind)
	r.setInChange("previous", previous)
	u.briefs = append(u.briefs, briefVersion{row: r, by: by})
}

func (u *undoing) ownMasked() *transform.Masked {
	if u.masked == nil {
		u.masked = new(u.watch.Transforms.Mask(asRowOf(u.watch, u.saved), transform.Earlier{}))
	}
	return u.masked
}

// valuesThatDifferFrom returns the version's own, masked, of the columns in which another differs.
func (u *undoing) valuesThatDifferFrom(other payload.Row) map[string]string {
	values := map[string]string{}
	for name, value := range record.Texts(u.ownMasked().Row) {
		isCompared := catalog.CanMakeChange(name) && !slices.Contains(activity.Keys, name)
		if isCompared && u.saved.Columns[name] != other.Columns[name] {
			values[name] = value
		}
	}
	return values
}

// concerns leaves out the rules that alert on any save. Saving twice undoes nothing, unless the first version did more.
func (b briefVersion) concerns() []concern {
	concerns := concernsAbout(b.row, b.by)
	didMore := len(b.packed().NoteKeys(activity.ScriptKey, "newly")) > 0
	if b.kind() == activity.Added || didMore {
		return concerns
	}
	return slices.DeleteFunc(concerns, func(c concern) bool { return rules.FiresOnAnySave(c.Rule) })
}

// asRowOf returns a version's columns as a feed would read them.
func asRowOf(f *plan.Feed, saved payload.Row) []byte {
	columns := record.Build(nil)
	for name, value := range saved.Columns {
		if len(f.Fields) == 0 || slices.Contains(f.Fields, name) {
			columns.AddText(name, []byte(value))
		}
	}
	return columns.Finish()
}
