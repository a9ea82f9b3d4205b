package assess

import "cmp"

const (
	uiPageTable     = "sys_public"
	portalPageTable = "sp_page"
	widgetTable     = "sp_widget"
)

// widgetColumns are read together with the widgets' scripts.
var widgetColumns = source{columns: "public"}

func pageChecks() family {
	return family{
		sources: []source{{
			table:     uiPageTable,
			columns:   "page active",
			optional:  nameColumns,
			condition: "active=true",
		}, {
			table:     portalPageTable,
			columns:   "id title public",
			optional:  nameColumns,
			condition: "public=true",
		}},
		checks: []check{{
			id:       "public-page",
			kind:     Exposure,
			severity: Medium,
			about:    "public pages",
			action:   "Review what the public page shows",
			needs:    allOf(uiPageTable, portalPageTable, updateTable),
			fix:      "Make sure that it shows a guest nothing of value. The pages for signing in must stay public.",
			find:     findPublicPages,
		}, {
			id:       "public-widget",
			kind:     Exposure,
			severity: Medium,
			about:    "public widgets",
			action:   "Review what the public widget reads",
			needs:    exposureNeeds(widgetTable),
			fix:      "Clear Public, or make sure that its script reads nothing that a caller chooses.",
			find:     findPublicWidgets,
		}},
	}
}

// findPublicPages lists UI pages and portal pages. It tests the columns again, in case a condition was dropped.
func findPublicPages(f *facts) []result {
	var results []result
	for _, r := range f.rows[uiPageTable] {
		if r["active"] == "true" {
			results = append(results, f.exposed(keyOf(uiPageTable, r), r["page"], "A guest may open this page."))
		}
	}
	for _, r := range f.rows[portalPageTable] {
		if r["public"] == "true" {
			name := cmp.Or(r["id"], r["title"])
			results = append(results, f.exposed(keyOf(portalPageTable, r), name, "A guest may open this portal page."))
		}
	}
	return results
}

func findPublicWidgets(f *facts) []result {
	const evidence = "A guest may run this widget's server script."
	var results []result
	for _, r := range f.rows[widgetTable] {
		if r["public"] == "true" {
			results = append(results, f.exposed(keyOf(widgetTable, r), r["name"], evidence))
		}
	}
	return results
}
