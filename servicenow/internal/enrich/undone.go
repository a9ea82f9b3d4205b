package enrich

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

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
	feed   *plan.Feed
	masked *transform.Masked // its own row, once that is needed
	briefs []briefVersion
}

// briefVersion is the event that a watch would have shipped, had the row gone from its present version to a brief one.
type briefVersion struct {
	*row
	by string
}

// noteUndone says which versions of watched rows have replaced a brief one that would have alerted.
func (e *Enricher) noteUndone(ctx context.Context, versions []version) {
	undoings := make([]*undoing, len(versions))
	for i, v := range versions {
		undoings[i] = &undoing{version: v, feed: e.watchOn(v.saved.Table)}
	}
	err := e.findBriefVersions(ctx, undoings)

	for _, u := range undoings {
		u.isOwed = u.isOwed || lookup.IsOutage(err)
		var concerns []concern
		for _, brief := range u.briefs {
			e.noteRows(ctx, u.feed.Table, []*row{brief.row})
			u.isOwed = u.isOwed || brief.isOwed
			concerns = append(concerns, brief.judge()...)
		}
		if worst := worstOf(concerns); worst.Priority >= rules.AlertPriority {
			note := e.noteOfVersion(u.version)
			note.Undone = &worst
			u.set(versionKey, note)
		}
	}
}

// findBriefVersions gives each brief version to the last one that has replaced it, so that it is judged once.
func (e *Enricher) findBriefVersions(ctx context.Context, undoings []*undoing) error {
	if len(undoings) == 0 {
		return nil
	}
	slices.SortStableFunc(undoings, func(a, b *undoing) int {
		return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(a.text("state"), b.text("state"))) // "current" sorts before "previous".
	})
	rows := reader.Matching{
		Table:   versionTable,
		Columns: []string{"name", "state", "payload", catalog.CreatedOn, catalog.CreatedBy},
		By:      "name",
	}
	byName := map[string][]*undoing{} // newest first
	for _, u := range undoings {
		rows.Values = append(rows.Values, u.text("name"))
		byName[u.text("name")] = append(byName[u.text("name")], u)
	}
	from := query.Stamp(undoings[len(undoings)-1].Time.Add(-undoWindow).Unix())
	to := query.Stamp(undoings[0].Time.Unix())
	rows.Condition = query.Join(catalog.CreatedOn+">="+from, catalog.CreatedOn+"<="+to, isReplaced)

	return e.source.Each(ctx, "replaced versions", rows, func(found lookup.Row) {
		saved, parses := payload.Parse(found["payload"])
		if !parses || saved.IsDeleted {
			return
		}
		made := record.Time(found[catalog.CreatedOn])
		for _, u := range byName[found["name"]] {
			if precedes(found, u.row) && u.Time.Sub(made) <= undoWindow && saved.Table == u.saved.Table {
				u.addBrief(saved, found[catalog.CreatedBy])
				return
			}
		}
	})
}

// addBrief keeps only the masked event of a brief version, as a script may be large. One that differs in nothing is left out.
func (u *undoing) addBrief(brief payload.Row, by string) {
	kind, previous := "added", map[string]string{}
	var earlier transform.Earlier
	if !u.saved.IsDeleted {
		if u.masked == nil {
			u.masked = new(u.feed.Transforms.Mask(asRowOf(u.feed, u.saved), earlier))
		}
		kind, earlier.Summaries = "changed", u.masked.Summaries
		for name, value := range record.Texts(u.masked.Row) {
			differs := u.saved.Columns[name] != brief.Columns[name]
			if differs && catalog.CanMakeChange(name) && !strings.HasPrefix(name, "_") {
				previous[name] = value
			}
		}
		if len(previous) == 0 {
			return
		}
	}

	event := &usp.Event{Type: u.feed.Name, Time: u.Time, Payload: u.feed.Transforms.Mask(asRowOf(u.feed, brief), earlier).Row}
	r := &row{Event: event, withheld: u.feed.OwnRedactions, mayWait: u.mayWait}
	r.setInChange("kind", kind)
	r.setInChange("previous", previous)
	u.briefs = append(u.briefs, briefVersion{row: r, by: by})
}

func (b briefVersion) judge() []concern {
	concerns := judge(b.row, b.by)
	if didMore := len(b.value(transform.ScriptKey, "newly")) > 1; b.kind() == "changed" && !didMore {
		// Some rules alert on any save. Saving twice undoes nothing, unless the first version did more.
		return slices.DeleteFunc(concerns, func(c concern) bool { return rules.FiresOnAnySave(c.Rule) })
	}
	return concerns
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
