package assess

import (
	"testing"

	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

var openEndpoint = sim.Row{
	"name":                       "List",
	"active":                     "true",
	"requires_authentication":    "false",
	"requires_acl_authorization": "false",
}

// customEndpoint returns the rows of a customised endpoint that asks for nothing, but for some changes.
func customEndpoint(changes sim.Row) func(*bench) {
	return func(b *bench) { addCustomised(b, endpointTable, with(openEndpoint, changes)) }
}

var authenticationCases = casesOf("endpoint-without-authentication", []checkCase{{
	name: "customised, in an active API",
	given: func(b *bench) {
		add(b, apiTable, sim.Row{"active": "false"})
		customEndpoint(sim.Row{"web_service_definition": add(b, apiTable, sim.Row{"active": "true"})})(b)
	},
	want:     "List: fail high",
	evidence: "without signing in. It was made or changed on this instance",
}, {
	name:     "without an update",
	given:    func(b *bench) { addStock(b, endpointTable, openEndpoint) },
	want:     "List: fail low",
	evidence: "it may be stock",
}, {
	name: "as an upgrade installed it",
	given: func(b *bench) {
		addVersion(b, today, endpointTable+"_"+addStock(b, endpointTable, openEndpoint), "", fromUpgrade)
	},
	want:     "List: fail low",
	evidence: "as an upgrade or an application installed it",
}, {
	name: "the updates are refused",
	given: func(b *bench) {
		addStock(b, endpointTable, openEndpoint)
		refuseTable(b, updateTable)
	},
	want:     "List: fail medium; REST endpoints that need no sign-in (sys_update_xml): unknown high",
	evidence: "Whether it is stock is unknown",
}, {
	name:  "it asks for a sign-in",
	given: customEndpoint(sim.Row{"requires_authentication": "true"}),
}, {
	name:  "inactive",
	given: customEndpoint(sim.Row{"active": "false"}),
}, {
	name: "its API is inactive",
	given: func(b *bench) {
		customEndpoint(sim.Row{"web_service_definition": add(b, apiTable, sim.Row{"active": "false"})})(b)
	},
}, {
	name: "the column is hidden",
	given: func(b *bench) {
		customEndpoint(nil)(b)
		hideColumn(b, endpointTable+".requires_authentication")
	},
	want: "List: unknown high; REST endpoints that need no sign-in (sys_ws_operation): unknown high",
}})

func TestAnEndpointThatNeedsNoSignInIsRankedByItsOrigin(t *testing.T) { authenticationCases.run(t) }

var endpointACLCases = casesOf("endpoint-without-acl", []checkCase{{
	name:  "it asks only for a sign-in",
	given: customEndpoint(sim.Row{"requires_authentication": "true"}),
	want:  "List: fail low",
}, {
	name:  "it asks for an ACL too",
	given: customEndpoint(sim.Row{"requires_authentication": "true", "requires_acl_authorization": "true"}),
}, {
	name:  "it asks for nothing, which the other check reports",
	given: customEndpoint(nil),
}, {
	name:  "inactive",
	given: customEndpoint(sim.Row{"requires_authentication": "true", "active": "false"}),
}, {
	name: "stock",
	given: func(b *bench) {
		addStock(b, endpointTable, with(openEndpoint, sim.Row{"requires_authentication": "true"}))
	},
}})

func TestACustomisedEndpointThatAnyAccountMayCallIsReported(t *testing.T) { endpointACLCases.run(t) }
