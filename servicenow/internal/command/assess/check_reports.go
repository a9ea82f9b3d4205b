package assess

import (
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

const (
	reportTable = "sys_report"

	// reportProperty switches all published reports off if it is false.
	reportProperty = "glide.report.published_reports.enabled"
)

func reportChecks() family {
	return family{
		sources: []source{{
			table:     reportTable,
			columns:   "title is_published roles",
			condition: "is_published=true^ORrolesLIKEpublic",
		}},
		checks: []check{{
			id:       "published-report",
			kind:     Exposure,
			severity: Medium,
			about:    "published reports",
			action:   "Unpublish the report",
			needs:    allOf(reportTable),
			fix:      "Unpublish it, or set " + reportProperty + " to false.",
			find:     findPublishedReports,
		}},
	}
}

func findPublishedReports(f *facts) []result {
	isEnabled, isKnown := f.propertyValue(reportProperty, "true")
	if isEnabled == "false" {
		return nil
	}
	var results []result
	for _, r := range f.rows[reportTable] {
		hasRolePublic := slices.Contains(strings.Split(r["roles"], ","), "public")
		if r["is_published"] != "true" && !hasRolePublic {
			continue
		}
		if !isKnown {
			results = append(results, f.unreadRow(r["title"], propertyTable, reportProperty+" cannot be read"))
			continue
		}
		results = append(results, result{
			subject:  r["title"],
			table:    reportTable,
			id:       r[catalog.ID],
			evidence: "Anyone with its address may open this report, and its charts ignore read ACLs.",
		})
	}
	return results
}
