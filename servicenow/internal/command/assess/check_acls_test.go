package assess

import (
	"fmt"
	"maps"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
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
		{name: "write", columns: sim.Row{"operation": "write"}, stock: "fail low", customised: "fail high"},
		{name: "create", columns: sim.Row{"operation": "create"}, stock: "fail low", customised: "fail high"},
		{name: "execute", columns: sim.Row{"operation": "execute"}, stock: "fail low", customised: "fail high"},
		{name: "returns_true", columns: sim.Row{"script": "return true"}, stock: "fail low", customised: "fail high"},
		{name: "own_rows", columns: sim.Row{"condition": "owner=javascript:gs.getUserID()"}, customised: "fail low"},
		{name: "script", columns: sim.Row{"script": "answer = gs.isLoggedIn();"}, customised: "fail low"},
		{name: "attribute", columns: sim.Row{"security_attribute": "1"}, customised: "fail low"},
		{name: "other_operation", columns: sim.Row{"operation": nobodysID}, customised: "fail low"},
		{name: "query", columns: sim.Row{"operation": queryRange}},
		{name: "denies", columns: sim.Row{"decision_type": "deny"}},
		{name: "inactive", columns: sim.Row{"active": "false"}},
	}
	inCompany(t, func(b *bench) {
		public := add(b, roleTable, sim.Row{"name": "public"})
		want := map[string]string{}
		for _, c := range cases {
			verdicts := map[string]string{"stock": c.stock, "customised": c.customised, "opened": c.customised}
			for origin, verdict := range verdicts {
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
		expect.Text(b, "the rest", rest.Evidence, `4 ACLs that may be stock: stock_attribute \(read\), `)
	})
}

var readsPayroll = sim.Row{"name": "u_payroll", "operation": "read"}

// customACL returns the rows of a customised ACL for reading, which has some roles.
func customACL(changes sim.Row, roles ...string) func(*bench) {
	return func(b *bench) {
		id := addCustomised(b, aclTable, with(readsPayroll, changes))
		for _, role := range roles {
			add(b, aclRoleTable, sim.Row{"sys_security_acl": id, "sys_user_role": roleID(b, role)})
		}
	}
}

// manyGuardedStockACLs returns the rows of stock ACLs that have the role public and an attribute.
func manyGuardedStockACLs(n int) func(*bench) {
	return func(b *bench) {
		for i := range n {
			columns := sim.Row{"name": fmt.Sprintf("t%02d", i+1), "operation": "read", "security_attribute": "1"}
			addACL(b, roleID(b, "public"), columns)
		}
	}
}

var aclCases = casesOf("public-acl", []checkCase{{
	name:     "public among its roles",
	given:    customACL(nil, "itil", "public"),
	want:     "u_payroll (read): fail high",
	evidence: "which guests have. It was made or changed on this instance",
}, {
	name:     "public, and a condition that picks rows",
	given:    customACL(sim.Row{"operation": "delete", "condition": "active=true"}, "public"),
	want:     "u_payroll (delete): fail high",
	evidence: "Its condition only picks the rows",
}, {
	name:     "public, and a dynamic condition",
	given:    customACL(sim.Row{"condition": "ownerDYNAMIC" + nobodysID}, "public"),
	want:     "u_payroll (read): fail low",
	evidence: "only a further test keeps guests out.*Fix: Make sure that its attribute",
}, {
	name:  "another role, and a script",
	given: customACL(sim.Row{"script": "answer = isOwner();"}, "itil"),
}, {
	name:     "no role, and a script",
	given:    customACL(sim.Row{"script": "answer = isOwner();"}),
	want:     "u_payroll (read): fail low",
	evidence: "has no role, and only a test",
}, {
	name:  "no role, and a condition",
	given: customACL(sim.Row{"condition": "active=true"}),
	want:  "u_payroll (read): fail low",
}, {
	name:  "no role and a condition, but stock",
	given: func(b *bench) { addStock(b, aclTable, with(readsPayroll, sim.Row{"condition": "active=true"})) },
}, {
	name:  "empty, which denies",
	given: customACL(nil),
}, {
	name: "its roles are refused",
	given: func(b *bench) {
		customACL(sim.Row{"condition": "active=true"}, "itil")(b)
		refuseTable(b, aclRoleTable)
	},
	want: "ACLs that a guest may pass (sys_security_acl_role): unknown high",
}, {
	name: "the role public on an ACL that is gone",
	given: func(b *bench) {
		add(b, aclRoleTable, sim.Row{"sys_security_acl": nobodysID, "sys_user_role": roleID(b, "public")})
	},
}, {
	name:     "twenty stock ones with a test",
	given:    manyGuardedStockACLs(20),
	want:     "ACLs with the role public and a further test: fail low",
	evidence: `20 ACLs that may be stock: t01 \(read\), .* t20 \(read\)\. `,
}, {
	name:     "more than twenty stock ones with a test",
	given:    manyGuardedStockACLs(21),
	want:     "ACLs with the role public and a further test: fail low",
	evidence: `21 ACLs .* t20 \(read\), and more\. `,
}})

func TestAnACLThatAGuestMayPassIsReported(t *testing.T) { aclCases.run(t) }
