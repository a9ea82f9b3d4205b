package knowledge

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/payload"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/script"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
	"github.com/uspadapters/usp-adapters/usp"
)

const (
	versionTable = "sys_update_version"
	// undoWindow is longer than any watch's poll, so a version that lasted longer has been seen by one.
	undoWindow = 20 * time.Minute
)

var versionColumns = []string{catalog.ID, "name", "state", "payload", catalog.CreatedOn, catalog.CreatedBy}

// versionNote is the _version of an event.
type versionNote struct {
	Table string `json:"table,omitempty"`
	Name  string `json:"name,omitempty"`
	// Undone is what the rules say of a version that this one has replaced within minutes.
	Undone *concern `json:"undone,omitzero"`
}

// noteVersions covers what watches cannot see: a change that was undone, and code in tables that have no watch.
func (k *Knowledge) noteVersions(ctx context.Context, rows []*row) {
	var watched []string
	sources := map[string][]string{}
	for _, r := range rows {
		sources[r.text("source_table")] = append(sources[r.text("source_table")], r.text("source"))
	}
	causes := k.Causes.Sources(ctx, sources)
	saved := map[*row]payload.Row{}
	for _, r := range rows {
		version, parses := payload.Parse(r.text("payload"))
		if why := causes[r.text("source")]; why.Release != "" {
			r.setInChange("cause", why)
		}
		if !parses {
			continue
		}
		saved[r] = version
		r.set(versionKey, versionNote{Table: version.Table, Name: nameOf(version)})
		// Over a past range no watch finds a release's rows, which keep the dates of their source.
		if k.watchOn(version.Table) == nil || k.plan.IsPastRange() && causeOf(r).Release != "" {
			k.noteCode(ctx, r, version)
		} else {
			watched = append(watched, r.text("name"))
		}
	}
	k.noteUndone(ctx, rows, saved, watched)
	k.noteChanges(ctx, rows)
}

// nameOf never takes a name that could be anything else.
func nameOf(version payload.Row) string {
	name := cmp.Or(version.Columns["name"], version.Columns["page"])
	return name[:min(len(name), 200)]
}

func (k *Knowledge) watchOn(table string) *plan.Feed {
	for _, f := range k.plan.Feeds {
		if f.Table == table && f.IsPreset && f.Settings.Watch {
			return f
		}
	}
	return nil
}

func (k *Knowledge) deedsOf(ctx context.Context, version payload.Row) (does script.Deeds) {
	for column, text := range version.Columns {
		isCode := column == "script" || strings.HasSuffix(column, "_script") && !strings.Contains(column, "client")
		if isCode && !version.IsDeleted && version.Columns["active"] != "false" && !strings.Contains(version.Table, "client") {
			does = does.With(script.Reader{Account: k.ownName(ctx)}.Does([]byte(text)))
		}
	}
	does[script.DoesNotParse] = 0 // In a table that is not known, such a column may hold anything.
	return does
}

// noteCode gives a version the _script of its row, against the version before.
func (k *Knowledge) noteCode(ctx context.Context, r *row, version payload.Row) {
	does := k.deedsOf(ctx, version)
	newly := does
	if script.Danger(does, does) != "" && query.IsSafe(r.text("name")) && k.tables.Source != nil {
		earlier := query.Join("name="+r.text("name"), catalog.ID+"!="+r.text(catalog.ID), "state!=current^ORstateISEMPTY",
			catalog.CreatedOn+"<="+query.Stamp(r.Time.Unix()), "ORDERBYDESC"+catalog.CreatedOn)
		found, err := k.tables.Reader(versionTable, versionColumns).Sample(ctx, reader.Question{Query: earlier, Columns: versionColumns, Limit: 1, NoCount: true})
		if err == nil && len(found.Rows) > 0 && found.Rows[0]["name"] == r.text("name") {
			before, _ := payload.Parse(found.Rows[0]["payload"])
			newly = does.Beyond(k.deedsOf(ctx, before))
		}
	}
	if does != (script.Deeds{}) {
		r.Payload = with(r.Payload, transform.ScriptKey, transform.DescribeScript(does, newly))
	}
}

func (k *Knowledge) noteUndone(ctx context.Context, rows []*row, saved map[*row]payload.Row, names []string) {
	since := slices.MinFunc(rows, func(a, b *row) int { return a.Time.Compare(b.Time) }).Time.Add(-undoWindow)
	lookup := reader.Lookup{
		Table: versionTable, Columns: versionColumns, By: "name", Values: names,
		Condition: query.Join(catalog.CreatedOn+">="+query.Stamp(since.Unix()), "state!=current^ORstateISEMPTY"),
	}
	replaced := map[string][]map[string]string{}
	k.tables.LookUp(ctx, lookup, func(found map[string]string) { replaced[found["name"]] = append(replaced[found["name"]], found) })
	for _, r := range rows {
		note := versionNote{Table: saved[r].Table, Name: nameOf(saved[r])}
		for _, found := range replaced[r.text("name")] {
			age := r.Time.Sub(record.Time(found[catalog.CreatedOn]))
			brief, parses := payload.Parse(found["payload"])
			if !parses || age < 0 || age > undoWindow || found[catalog.ID] == r.text(catalog.ID) || brief.Table != note.Table || brief.IsDeleted {
				continue
			}
			if worst := k.judgeUndone(ctx, brief, saved[r], found[catalog.CreatedBy]); worst.Priority >= alertPriority && (note.Undone == nil || worst.Priority > note.Undone.Priority) {
				note.Undone = &worst
				r.set(versionKey, note)
			}
		}
	}
}

// judgeUndone puts to the rules the event that the table's watch would have shipped, had the row gone from its present version to a brief one.
func (k *Knowledge) judgeUndone(ctx context.Context, brief, present payload.Row, by string) concern {
	f := k.watchOn(brief.Table)
	pack := func(version payload.Row) []byte {
		columns := record.Build(nil)
		for name, value := range version.Columns {
			if len(f.Fields) == 0 || slices.Contains(f.Fields, name) {
				columns.AddText(name, []byte(value))
			}
		}
		return columns.Finish()
	}
	kind, previous := "added", map[string]string{}
	var earlier transform.Earlier
	if !present.IsDeleted {
		masked, summaries := f.Transforms.Mask(pack(present), earlier)
		kind, earlier.Summaries = "changed", summaries
		for name, value := range record.Texts(masked) {
			if catalog.CanMakeChange(name) && !strings.HasPrefix(name, "_") && present.Columns[name] != brief.Columns[name] {
				previous[name] = value
			}
		}
		if len(previous) == 0 {
			return concern{}
		}
	}
	masked, _ := f.Transforms.Mask(pack(brief), earlier)
	r := &row{Event: &usp.Event{Type: f.Name, Payload: masked}, withheld: f.OwnRedactions}
	r.setInChange("kind", kind)
	r.setInChange("previous", previous)
	k.noteRows(ctx, f.Table, []*row{r})
	// Some rules alert on any save. Saving twice undoes nothing, unless the first version did more.
	didMore := len(r.value(transform.ScriptKey, "newly")) > 1
	return worstOf(slices.DeleteFunc(judge(r, by), func(c concern) bool { return kind == "changed" && !didMore && strings.HasSuffix(c.Rule, "-changed") }))
}
