package enrich

import (
	"cmp"
	"context"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/payload"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/cause"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform/script"
)

const (
	versionTable = cause.Versions
	// isReplaced is the condition for the versions that are no longer a row's own.
	isReplaced = "state!=current^ORstateISEMPTY"
)

// versionNote is the _version of an event.
type versionNote struct {
	Table string `json:"table,omitempty"`
	Name  string `json:"name,omitempty"`
	// Undone is what the rules say of a version that this one has replaced within minutes.
	Undone *concern `json:"undone,omitzero"`
}

// version is an event of sys_update_version, with the row that it has saved.
type version struct {
	*row
	saved payload.Row
}

func (e *Enricher) noteOfVersion(v version) versionNote {
	const longestName = 200
	name := e.masked(cmp.Or(v.saved.Columns["name"], v.saved.Columns["page"])) // Any other column could be a secret.
	return versionNote{Table: v.saved.Table, Name: name[:min(len(name), longestName)]}
}

// noteVersions covers what watches cannot see: a change that was undone, and code in tables that have no watch.
func (e *Enricher) noteVersions(ctx context.Context, rows []*row) {
	e.noteSources(ctx, rows)
	var watched, unwatched []version
	for _, v := range e.readVersions(ctx, rows) {
		v.set(versionKey, e.noteOfVersion(v))
		// Over a past range no watch finds a release's rows, which keep the dates of their source.
		isOfPastRelease := e.plan.IsPastRange() && causeOf(v.row).Release != ""
		switch {
		case catalog.WasNeverLoaded(v.text("state")):
		case e.watchOn(v.saved.Table) == nil || isOfPastRelease:
			unwatched = append(unwatched, v)
		default:
			watched = append(watched, v)
		}
	}
	e.noteCode(ctx, unwatched)
	e.noteUndone(ctx, watched)
}

// noteSources says which versions a release has brought. A revert is a person's save, whatever source it has kept.
func (e *Enricher) noteSources(ctx context.Context, rows []*row) {
	sources := make([]cause.Source, len(rows))
	for i, r := range rows {
		if r.text("reverted_from") == "" {
			sources[i] = cause.Source{Table: r.text("source_table"), ID: r.text("source")}
		}
	}
	answers := e.Causes.Sources(ctx, sources)
	for i, r := range rows {
		e.setRelease(r, answers[sources[i]])
	}
}

// readVersions returns the rows whose payloads parse. A row that has shipped no longer has its payload, so that is read again.
func (e *Enricher) readVersions(ctx context.Context, rows []*row) (versions []version) {
	shipped := map[string]*row{}
	again := reader.Matching{Table: versionTable, Columns: []string{"payload"}, By: catalog.ID}
	for _, r := range rows {
		if r.hasShipped {
			shipped[r.text(catalog.ID)] = r
			again.Values = append(again.Values, r.text(catalog.ID))
		} else if saved, parses := payload.Parse(r.text("payload")); parses {
			versions = append(versions, version{r, saved})
		}
	}

	err := e.source.Each(ctx, "versions", again, func(found lookup.Row) {
		r := shipped[found[catalog.ID]]
		if saved, parses := payload.Parse(found["payload"]); r != nil && parses {
			versions = append(versions, version{r, saved})
		}
	})
	for _, r := range shipped {
		r.isOwed = r.isOwed || lookup.IsOutage(err)
	}
	return versions
}

func capabilitiesOf(saved payload.Row, scripts script.Reader) (does script.Capabilities) {
	if saved.IsDeleted || saved.Columns["active"] == "false" || strings.Contains(saved.Table, "client") {
		return does
	}
	for column, text := range saved.Columns {
		isServerCode := strings.HasSuffix(column, "_script") && !strings.Contains(column, "client")
		if column == "script" || isServerCode {
			does = does.With(scripts.Does([]byte(text)))
		}
	}
	does[script.DoesNotParse] = 0 // In a table that is not known, such a column may hold anything.
	return does
}

// noteCode gives each version the _script of its row. Dangerous code is held against the version before.
func (e *Enricher) noteCode(ctx context.Context, versions []version) {
	if len(versions) == 0 {
		return
	}
	scripts := script.Reader{Account: e.ownName(ctx).Value}
	does := map[*row]script.Capabilities{}
	var dangerous []*row
	for _, v := range versions {
		does[v.row] = capabilitiesOf(v.saved, scripts)
		if script.Danger(does[v.row], does[v.row]) != "" {
			dangerous = append(dangerous, v.row)
		}
	}

	did, err := e.earlierCapabilities(ctx, dangerous, scripts)
	for _, r := range dangerous {
		if lookup.IsOutage(err) && r.mayWait {
			did[r], r.isOwed = does[r], true
		}
	}
	for r, capabilities := range does {
		if capabilities != (script.Capabilities{}) {
			r.Payload = record.With(r.Payload, transform.ScriptKey, transform.DescribeScript(capabilities, capabilities.Beyond(did[r])))
		}
	}
}

// earlierCapabilities returns what the version before each of some did. It lists their versions, and then reads only those payloads.
func (e *Enricher) earlierCapabilities(ctx context.Context, rows []*row, scripts script.Reader) (map[*row]script.Capabilities, error) {
	byName := map[string][]*row{}
	for _, r := range rows {
		byName[r.text("name")] = append(byName[r.text("name")], r)
	}
	before := map[*row]lookup.Row{}
	listed := reader.Matching{
		Table:     versionTable,
		Columns:   []string{"name", "state", catalog.CreatedOn},
		By:        "name",
		Values:    textsOf(rows, "name"),
		Condition: isReplaced,
	}
	did := map[*row]script.Capabilities{}
	err := e.source.Each(ctx, "earlier versions", listed, func(found lookup.Row) {
		for _, r := range byName[found["name"]] {
			if precedes(found, r) && found[catalog.CreatedOn] >= before[r][catalog.CreatedOn] {
				before[r] = found
			}
		}
	})
	if err != nil {
		return did, err
	}

	followers := map[string][]*row{}
	payloads := reader.Matching{Table: versionTable, Columns: []string{"payload"}, By: catalog.ID}
	for r, found := range before {
		followers[found[catalog.ID]] = append(followers[found[catalog.ID]], r)
		payloads.Values = append(payloads.Values, found[catalog.ID])
	}
	err = e.source.Each(ctx, "versions", payloads, func(found lookup.Row) {
		saved, _ := payload.Parse(found["payload"])
		capabilities := capabilitiesOf(saved, scripts)
		for _, r := range followers[found[catalog.ID]] {
			did[r] = capabilities
		}
	})
	return did, err
}

// precedes reports whether a version that a lookup has found was the row's own at some time before that of an event.
func precedes(found lookup.Row, r *row) bool {
	wasLoaded := found["state"] != "current" && !catalog.WasNeverLoaded(found["state"])
	return wasLoaded && found[catalog.ID] != r.text(catalog.ID) && found[catalog.CreatedOn] <= query.Stamp(r.Time.Unix())
}
