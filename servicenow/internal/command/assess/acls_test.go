package assess

import (
	"maps"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/feedtest"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func TestTheRolePublicIsJudgedWithAllElseThatAnACLDemands(t *testing.T) {
	const queryRange = "e66cf897b7300210240b06dd1e11a9fd"
	cases := []struct {
		name              string
		columns           sim.Row
		stock, customised string
	}{
		{name: "bare", columns: sim.Row{}, stock: "fail low", customised: "fail high"},
		{name: "picks_rows", columns: sim.Row{"condition": "active=true"}, stock: "fail low", customised: "fail high"},
		{name: "always_true", columns: sim.Row{"script": "answer = true;"}, stock: "fail low", customised: "fail high"},
		{name: "own_rows", columns: sim.Row{"condition": "owner=javascript:gs.getUserID()"}, customised: "fail low"},
		{name: "script", columns: sim.Row{"script": "answer = gs.isLoggedIn();"}, customised: "fail low"},
		{name: "attribute", columns: sim.Row{"security_attribute": "1"}, customised: "fail low"},
		{name: "other_operation", columns: sim.Row{"operation": "0123456789abcdef0123456789abcdef"}, customised: "fail low"},
		{name: "query", columns: sim.Row{"operation": queryRange}},
		{name: "denies", columns: sim.Row{"decision_type": "deny"}},
		{name: "inactive", columns: sim.Row{"active": "false"}},
	}
	inCompany(t, func(b *feedtest.Bench) {
		public := add(b, roleTable, sim.Row{"name": "public"})
		want := map[string]string{}
		for _, c := range cases {
			for origin, verdict := range map[string]string{"stock": c.stock, "customised": c.customised, "opened": c.customised} {
				columns := sim.Row{"name": origin + "_" + c.name, "operation": "read"}
				maps.Copy(columns, c.columns)
				id := addACL(b, public, columns)
				switch origin {
				case "customised":
					add(b, updateTable, sim.Row{"name": aclTable + "_" + id})
				case "opened": // Only its role was added here.
					add(b, updateTable, sim.Row{"name": aclRoleTable + "_" + idOf(b, aclRoleTable, aclTable, id)})
				}
				want[columns["name"]+" ("+catalog.OperationName(columns["operation"])+")"] = verdict
			}
		}
		a := assess(b)
		for title, verdict := range want {
			expect.Equal(b, title, verdictOn(a, "public-acl", title), verdict)
		}
		rest := findingOn(a, "public-acl", "ACLs with the role public and a further test")
		expect.Text(b, "the stock ones with a test", rest.Evidence, `4 ACLs that may be stock: stock_attribute \(read\), `)
	})
}
