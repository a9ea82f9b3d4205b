package assess

import (
	"testing"

	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

var pageCases = casesOf("public-page", []checkCase{{
	name:  "a customised UI page",
	given: func(b *bench) { addCustomised(b, uiPageTable, sim.Row{"page": "u_status", "active": "true"}) },
	want:  "u_status: fail medium",
}, {
	name:  "a stock UI page",
	given: func(b *bench) { addStock(b, uiPageTable, sim.Row{"page": "login", "active": "true"}) },
	want:  "login: fail low",
}, {
	name: "the updates are refused",
	given: func(b *bench) {
		addStock(b, uiPageTable, sim.Row{"page": "login", "active": "true"})
		refuseTable(b, updateTable)
	},
	want: "login: fail medium; public pages (sys_update_xml): unknown medium",
}, {
	name: "a customised portal page",
	given: func(b *bench) {
		addCustomised(b, portalPageTable, sim.Row{"id": "status", "title": "Status", "public": "true"})
	},
	want: "status: fail medium",
}, {
	name:  "a portal page that has only a title",
	given: func(b *bench) { addStock(b, portalPageTable, sim.Row{"title": "Status", "public": "true"}) },
	want:  "Status: fail low",
}, {
	name: "an inactive UI page, where the instance ignores the condition",
	given: func(b *bench) {
		addCustomised(b, uiPageTable, sim.Row{"page": "u_status", "active": "false"})
		ignoreConditionsOn(b, uiPageTable)
	},
}, {
	name: "a private portal page, where the instance ignores the condition",
	given: func(b *bench) {
		addCustomised(b, portalPageTable, sim.Row{"id": "status", "public": "false"})
		ignoreConditionsOn(b, portalPageTable)
	},
}})

func TestAPublicPageIsRankedByItsOrigin(t *testing.T) { pageCases.run(t) }

var widgetCases = casesOf("public-widget", []checkCase{{
	name:  "customised",
	given: func(b *bench) { addCustomised(b, widgetTable, sim.Row{"name": "List", "public": "true"}) },
	want:  "List: fail medium",
}, {
	name:  "stock, and without a name",
	given: func(b *bench) { addStock(b, widgetTable, sim.Row{"sys_id": nobodysID, "public": "true"}) },
	want:  nobodysID + ": fail low",
}, {
	name: "protected, which excuses no other hidden column",
	given: func(b *bench) {
		addStock(b, widgetTable, with(protected, sim.Row{"public": "true"}))
		hideColumn(b, "sp_widget.public")
	},
	want: "public widgets (sp_widget): unknown medium",
}, {
	name:  "private",
	given: func(b *bench) { addCustomised(b, widgetTable, sim.Row{"name": "List", "public": "false"}) },
}})

func TestAPublicWidgetIsRankedByItsOrigin(t *testing.T) { widgetCases.run(t) }
