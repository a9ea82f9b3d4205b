package assess

import (
	"testing"

	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func addReport(b *bench, isPublished, roles string) {
	add(b, reportTable, sim.Row{"title": "Salaries", "is_published": isPublished, "roles": roles})
}

var reportCases = casesOf("published-report", []checkCase{{
	name:  "published",
	given: func(b *bench) { addReport(b, "true", "") },
	want:  "Salaries: fail medium",
}, {
	name:  "shared with the role public",
	given: func(b *bench) { addReport(b, "false", "itil,public") },
	want:  "Salaries: fail medium",
}, {
	name:  "shared with a role of a similar name",
	given: func(b *bench) { addReport(b, "false", "public_relations") },
}, {
	name: "publishing is switched off",
	given: func(b *bench) {
		addReport(b, "true", "")
		setProperty(b, "glide.report.published_reports.enabled", "false")
	},
}, {
	name: "that property is hidden",
	given: func(b *bench) {
		addReport(b, "true", "")
		hideProperty(b, reportProperty)
	},
	want: "Salaries: unknown medium",
}})

func TestAReportThatAnyoneMayOpenIsReported(t *testing.T) { reportCases.run(t) }
