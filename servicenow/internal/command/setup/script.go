package setup

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/uspadapters/usp-adapters/internal/distinct"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/assess"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/reads"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

// roleName is that of the role which the script creates.
const roleName = "u_lc_adapter"

// The scripts are in the JavaScript of 2009, which every release runs. Each is put together from its own top,
// the part that both have in common, and its own end.
var (
	//go:embed script/grant_top.js
	grantTop string
	//go:embed script/grant.js
	grantEnd string
	//go:embed script/undo_top.js
	undoTop string
	//go:embed script/undo.js
	undoEnd string
	//go:embed script/common.js
	commonPart string
)

// Script returns the background script that grants the access which some plans need, and that of assess if asked to.
// It holds only the names of tables, columns and the presets' properties.
func Script(plans []*plan.Plan, servesAssessment bool) string {
	needs := reads.Of(plans...)
	if servesAssessment {
		needs.AddAssessment(assess.Needs(), assess.Properties())
	}
	var entries, unknown []string
	for _, table := range needs.Sorted() {
		if table.IsUnknown {
			unknown = append(unknown, table.Name+" ("+strings.Join(table.Columns(), ", ")+")")
		} else {
			entries = append(entries, entryOf(table))
		}
	}
	fill := strings.NewReplacer(
		"'$ROLE'", quoted(roleName),
		"$NEEDS", "[\n"+strings.Join(entries, ",\n")+"\n]",
		"$UNKNOWN_TABLES", listOf(unknown),
	)
	return fill.Replace(grantTop + "\n" + commonPart + "\n" + grantEnd)
}

// UndoScript returns the script that removes all that any Script has made.
func UndoScript() string {
	return strings.ReplaceAll(undoTop+"\n"+commonPart+"\n"+undoEnd, "'$ROLE'", quoted(roleName))
}

// entryOf returns a table's item of NEEDS, which grant_top.js explains.
func entryOf(table *reads.Table) string {
	known := catalog.TableNamed(table.Name)
	lines := []string{"table: " + quoted(table.Name)}
	if table.ReadsAll {
		lines = append(lines, "readsAllColumns: true")
	}
	if hasSecretColumns(table.Name, known) {
		lines = append(lines, "hasSecretColumns: true")
	}
	lines = append(lines,
		"read: "+quoted(strings.Join(table.Columns(), " ")),
		"query_range: "+quoted(strings.Join(table.Ranged, " ")),
		"query_match: "+quoted(strings.Join(distinct.Sorted(slices.Concat(table.Ranged, table.Matched)), " ")),
	)
	if table.Name == catalog.PropertyTable && !table.ReadsAnyRow {
		lines = append(lines, "onlyRows: "+listOf(conditionsOf(table.Properties)))
	}
	return "  {\n    " + strings.Join(lines, ",\n    ") + "\n  }"
}

func hasSecretColumns(name string, known *catalog.Table) bool {
	return known.Keeps != "" || known.SecretColumn.Name != "" || catalog.IsOf(name, catalog.Credentials)
}

// conditionsOf returns some conditions that together select the properties of some names.
// Each is far shorter than an ACL's condition may be, as one that was cut short could select other rows.
func conditionsOf(names []string) (conditions []string) {
	const namesInOne = 10
	var whole []string
	for _, name := range distinct.Sorted(names) {
		if end, startsWithStar := strings.CutPrefix(name, "*"); startsWithStar {
			conditions = append(conditions, "nameENDSWITH"+end)
		} else if start, endsWithStar := strings.CutSuffix(name, "*"); endsWithStar {
			conditions = append(conditions, "nameSTARTSWITH"+start)
		} else {
			whole = append(whole, name)
		}
	}
	for some := range slices.Chunk(whole, namesInOne) {
		conditions = append(conditions, "nameIN"+strings.Join(some, ","))
	}
	return conditions
}

// quoted returns a text as a literal of JavaScript.
func quoted(text string) string {
	literal, _ := json.Marshal(text) // Names have been validated, so they are UTF-8.
	return string(literal)
}

func listOf(texts []string) string {
	if len(texts) == 0 {
		return "[]"
	}
	var literals []string
	for _, text := range texts {
		literals = append(literals, quoted(text))
	}
	return fmt.Sprintf("[\n      %s\n    ]", strings.Join(literals, ",\n      "))
}
