package enrich

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/payload"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform/script"
)

// noteCode gives each version the _script of its row.
// Dangerous code is held against the version before, to see what is new.
func (e *Enricher) noteCode(ctx context.Context, versions []version) {
	if len(versions) == 0 {
		return
	}
	scripts := script.Reader{Account: e.ownName(ctx).Value}
	does := map[*row]script.Capabilities{}
	var dangerous []version
	for _, v := range versions {
		does[v.row] = capabilitiesOf(v.saved, scripts)
		if script.Danger(does[v.row], does[v.row]) != "" {
			dangerous = append(dangerous, v)
		}
	}

	did, err := e.earlierCapabilities(ctx, dangerous, scripts)
	for _, v := range dangerous {
		if lookup.IsOutage(err) && v.mayWait { // Until the answer comes, nothing counts as new.
			did[v.row] = does[v.row]
			v.isOwed = true
		}
	}

	for r, capabilities := range does {
		if capabilities != (script.Capabilities{}) {
			description := transform.DescribeScript(capabilities, capabilities.Beyond(did[r]))
			r.Payload = record.With(r.Payload, activity.ScriptKey, description)
		}
	}
}

// capabilitiesOf returns what the server code in a row of any table does.
// It tells that code by the names of the columns.
func capabilitiesOf(saved payload.Row, scripts script.Reader) (does script.Capabilities) {
	isOff := saved.IsDeleted || saved.Columns["active"] == "false"
	if isOff || runsInBrowser(saved.Table) {
		return does
	}
	for column, text := range saved.Columns {
		isScript := column == "script" || strings.HasSuffix(column, "_script")
		if isScript && !runsInBrowser(column) {
			does = does.With(scripts.Does([]byte(text)))
		}
	}
	does[script.DoesNotParse] = 0 // In a table that is not known, such a column may hold anything.
	return does
}

// runsInBrowser takes the name of a table or of a column.
func runsInBrowser(name string) bool { return strings.Contains(name, "client") }

// earlierCapabilities returns what the version before each of some did.
// It lists their versions, and then reads only those payloads.
func (e *Enricher) earlierCapabilities(
	ctx context.Context, versions []version, scripts script.Reader,
) (map[*row]script.Capabilities, error) {
	did := map[*row]script.Capabilities{}
	predecessors, err := e.findPredecessors(ctx, versions)
	if err != nil {
		return did, err
	}

	successorsByID := map[string][]*row{}
	for r, predecessor := range predecessors {
		id := predecessor[catalog.ID]
		successorsByID[id] = append(successorsByID[id], r)
	}
	err = e.readPayloads(ctx, slices.Sorted(maps.Keys(successorsByID)), func(id, text string) {
		saved, _ := payload.Parse(text) // One that does not parse did nothing.
		capabilities := capabilitiesOf(saved, scripts)
		for _, r := range successorsByID[id] {
			did[r] = capabilities
		}
	})
	return did, err
}

// findPredecessors returns the latest version before each of some, without its payload.
func (e *Enricher) findPredecessors(ctx context.Context, versions []version) (map[*row]lookup.Row, error) {
	versionsByFile := map[string][]version{}
	for _, v := range versions {
		versionsByFile[v.file()] = append(versionsByFile[v.file()], v)
	}
	replaced := reader.Matching{
		Table:     versionTable,
		Columns:   []string{"name", "state", catalog.CreatedOn},
		By:        "name",
		Values:    textsOf(versions, "name"),
		Condition: isReplaced,
	}
	predecessors := map[*row]lookup.Row{}
	err := e.source.Each(ctx, "earlier versions", replaced, func(found lookup.Row) {
		for _, v := range versionsByFile[found["name"]] {
			isLatestSoFar := found[catalog.CreatedOn] >= predecessors[v.row][catalog.CreatedOn]
			if v.follows(found) && isLatestSoFar {
				predecessors[v.row] = found
			}
		}
	})
	return predecessors, err
}
