package assess

import (
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// addHeir inserts an account that has a role stored as inherited, and returns the account's id.
func addHeir(b *bench, role string) string {
	user := addAccount(b, "ann", nil)
	addGrant(b, user, role, sim.Row{"inherited": "true"})
	return user
}

var unexplainedCases = casesOf("unexplained-grant", []checkCase{{
	name:  "nothing passes admin on",
	given: func(b *bench) { join(b, addHeir(b, "admin"), "Service Desk", "itil") },
	want:  "admin for ann: fail high",
}, {
	name:  "nothing passes on a role that likely leads to admin",
	given: func(b *bench) { addHeir(b, "impersonator") },
	want:  "impersonator for ann: fail high",
}, {
	name: "one inherited grant does not explain another",
	given: func(b *bench) {
		nestRole(b, "u_ops", "admin")
		user := addAccount(b, "ann", nil)
		addGrant(b, user, "u_ops", sim.Row{"inherited": "true", "sys_id": "a"})
		addGrant(b, user, "admin", sim.Row{"inherited": "true", "sys_id": "b"})
	},
	want: "admin for ann: fail high; u_ops for ann: fail high",
}, {
	name: "the instance ignores the condition on inherited",
	given: func(b *bench) {
		addHeir(b, "admin")
		addGrant(b, addAccount(b, "bob", nil), "admin", sim.Row{"state": "u_reviewed"})
		ignoreConditionsOn(b, grantTable)
	},
	want: "admin for ann: fail high",
}, {
	name:  "a group passes it on",
	given: func(b *bench) { join(b, addHeir(b, "admin"), "Platform", "admin") },
}, {
	name: "a role passes it on",
	given: func(b *bench) {
		nestRole(b, "u_ops", "admin")
		addGrant(b, addHeir(b, "admin"), "u_ops", nil)
	},
}, {
	name:  "a role that most fulfillers have",
	given: func(b *bench) { addHeir(b, "sn_cmdb_editor") },
}, {
	name: "only the request for inherited grants fails",
	given: func(b *bench) {
		addHeir(b, "admin")
		failRequests(b, grantTable, "inherited=true")
	},
	want: "inherited grants that nothing explains (sys_user_has_role): unknown high",
}, {
	name: "the memberships are refused",
	given: func(b *bench) {
		addHeir(b, "admin")
		refuseTable(b, memberTable)
	},
	want: "inherited grants that nothing explains (sys_user_grmember): unknown high",
}, {
	name: "the log of grants is refused, which explains none anyway",
	given: func(b *bench) {
		addHeir(b, "admin")
		refuseTable(b, "sys_audit_role")
	},
	want: "admin for ann: fail high",
}})

func TestAnInheritedGrantThatNothingPassesOnIsASign(t *testing.T) { unexplainedCases.run(t) }

// timed returns the rows of an account that has a role from an hour ago until tomorrow, but for some changes.
func timed(role string, changes sim.Row) func(*bench) {
	return func(b *bench) {
		usual := sim.Row{
			"user":       addAccount(b, "ann", nil),
			"role":       roleID(b, role),
			"active":     "true",
			"start_time": stampIn(-time.Hour),
			"end_time":   stampIn(when.Day),
		}
		add(b, timedGrantTable, with(usual, changes))
	}
}

var timedCases = casesOf("time-limited-grant", []checkCase{{
	name:     "in effect",
	given:    timed("admin", nil),
	want:     "ann: fail medium",
	evidence: `^Until 2026-06-02, this account has the role admin\.`,
}, {
	name:     "yet to begin",
	given:    timed("admin", sim.Row{"start_time": stampIn(time.Hour)}),
	want:     "ann: fail medium",
	evidence: `^From 2026-06-01 until 2026-06-02, this account will have the role admin\.`,
}, {
	name:     "without an end",
	given:    timed("admin", sim.Row{"end_time": ""}),
	want:     "ann: fail medium",
	evidence: "^Until an end that could not be read",
}, {
	name: "of a role that contains one which may write scripts",
	given: func(b *bench) {
		nestRole(b, "u_ops", "u_writer")
		addACL(b, roleID(b, "u_writer"), sim.Row{"name": "sys_script", "operation": "write"})
		timed("u_ops", nil)(b)
	},
	want: "ann: fail medium",
}, {
	name:  "just ended",
	given: timed("admin", sim.Row{"end_time": stampIn(-time.Minute)}),
}, {
	name: "switched off, so that its hidden end does not matter",
	given: func(b *bench) {
		timed("admin", sim.Row{"active": "false"})(b)
		hideColumn(b, timedGrantTable+".end_time")
	},
}, {
	name:  "of a role without power",
	given: timed("itil", sim.Row{"start_time": stampIn(time.Hour)}),
}, {
	name:  "grants of other kinds",
	given: func(b *bench) { addGrant(b, addHolder(b, "ann", "admin", nil), "admin", sim.Row{"state": "pending"}) },
}})

func TestATimeLimitedGrantIsReportedUntilItEnds(t *testing.T) { timedCases.run(t) }

func grantInState(role, state string) func(*bench) {
	return func(b *bench) { addGrant(b, addAccount(b, "ann", nil), role, sim.Row{"state": state}) }
}

var pendingCases = casesOf("pending-grant", []checkCase{{
	name:     "requested",
	given:    grantInState("admin", "requested"),
	want:     "ann: fail medium",
	evidence: `is "requested", so it is not counted\. Once approved, it gives the role admin\.`,
}, {
	name:  "awaiting approval, of a role that likely leads to admin",
	given: grantInState("impersonator", "Awaiting Approval"),
	want:  "ann: fail medium",
}, {
	name: "once only, even if the instance ignores the condition on inherited",
	given: func(b *bench) {
		grantInState("admin", "pending")(b)
		ignoreConditionsOn(b, grantTable)
	},
	want: "ann: fail medium",
}, {
	name:  "of a role that most fulfillers have",
	given: grantInState("sn_cmdb_editor", "pending"),
}, {
	name: "of a role that contains one which may write scripts",
	given: func(b *bench) {
		nestRole(b, "u_ops", "u_writer")
		addACL(b, roleID(b, "u_writer"), sim.Row{"name": "sys_script", "operation": "write"})
		grantInState("u_ops", "pending")(b)
	},
	want: "ann: fail medium",
}, {
	name:  "rejected",
	given: grantInState("admin", "rejected"),
}, {
	name:  "active",
	given: grantInState("admin", "active"),
}})

func TestAGrantThatAwaitsApprovalIsReported(t *testing.T) { pendingCases.run(t) }

var orphanCases = casesOf("grant-without-account", []checkCase{{
	name: "a grant and a membership make one finding",
	given: func(b *bench) {
		addGrant(b, nobodysID, "impersonator", nil)
		join(b, nobodysID, "Platform", "admin")
	},
	want:     nobodysID + ": fail low",
	evidence: "It is still given the role impersonator",
}, {
	name:  "of a role that most fulfillers have",
	given: func(b *bench) { addGrant(b, nobodysID, "sn_cmdb_editor", nil) },
}, {
	name:  "revoked",
	given: func(b *bench) { addGrant(b, nobodysID, "admin", sim.Row{"state": "revoked"}) },
}, {
	name:  "the account exists, and its grant is pending",
	given: grantInState("admin", "pending"),
}, {
	name: "the request for the account fails",
	given: func(b *bench) {
		addGrant(b, nobodysID, "admin", nil)
		failRequests(b, userTable, nobodysID)
	},
	want: "grants that lead to admin and whose account has no row (sys_user): unknown low",
}, {
	name:  "the account is only hidden",
	given: func(b *bench) { b.Instance.Hide(userTable, addHolder(b, "ann", "admin", nil)) },
	want:  "grants that lead to admin and whose account has no row (sys_user): unknown low",
}, {
	name: "it may be an inactive account, and whether those sign in is hidden",
	given: func(b *bench) {
		addGrant(b, nobodysID, "admin", nil)
		hideProperty(b, onlyActiveLoginProperty)
	},
	want: "grants that lead to admin and whose account has no row (sys_properties): unknown low",
}})

func TestAGrantThatOutlivesItsAccountIsReported(t *testing.T) { orphanCases.run(t) }
