package assess

import (
	"testing"

	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

var nestedAdminCases = casesOf("role-contains-admin", []checkCase{{
	name:     "admin inside a plain role",
	given:    func(b *bench) { nestRole(b, "u_viewer", "admin") },
	want:     "u_viewer: fail high",
	evidence: "contains admin,",
}, {
	name:  "security_admin inside a role that only leads to admin",
	given: func(b *bench) { nestRole(b, "import_admin", "security_admin") },
	want:  "import_admin: fail high",
}, {
	name:  "admin inside security_admin",
	given: func(b *bench) { nestRole(b, "security_admin", "admin") },
}, {
	name:  "admin inside the vendor's maint",
	given: func(b *bench) { nestRole(b, "maint", "admin") },
}, {
	name:  "a plain role inside admin",
	given: func(b *bench) { nestRole(b, "admin", "u_viewer") },
}, {
	name:  "a role inside that only leads to admin",
	given: func(b *bench) { nestRole(b, "u_viewer", "import_admin") },
}})

func TestAdminInsideALesserRoleIsASign(t *testing.T) { nestedAdminCases.run(t) }

// annUnderACL returns the rows of an account with a role that an ACL lets write business rules.
func annUnderACL(role string, changes sim.Row) func(*bench) {
	return func(b *bench) {
		addHolder(b, "ann", role, nil)
		addACL(b, roleID(b, role), with(sim.Row{"name": "sys_script", "operation": "write"}, changes))
	}
}

// annForAWhile returns the rows of an account that has one role for good, and another for a time.
func annForAWhile(lasting, timed string) func(*bench) {
	return func(b *bench) {
		add(b, timedGrantTable, sim.Row{"user": addHolder(b, "ann", lasting, nil), "role": roleID(b, timed)})
	}
}

var indirectPathCases = casesOf("path-to-admin", []checkCase{{
	name: "through a group's parent and a nested role",
	given: func(b *bench) {
		add(b, groupTable, sim.Row{"name": "On call", "parent": groupID(b, "Platform")})
		add(b, groupRoleTable, sim.Row{"group": groupID(b, "Platform"), "role": roleID(b, "u_ops")})
		nestRole(b, "u_ops", "admin")
		join(b, addAccount(b, "ann", nil), "On call")
	},
	want:     "ann: fail medium",
	evidence: `Its path: group On call > group Platform > role u_ops > role admin\.`,
}, {
	name:  "through a group alone",
	given: func(b *bench) { join(b, addAccount(b, "ann", nil), "Platform", "admin") },
	want:  "ann: fail medium",
}, {
	name:  "a direct grant, and a group as well",
	given: func(b *bench) { join(b, addHolder(b, "ann", "admin", nil), "Platform", "admin") },
}, {
	name:  "a role that is equivalent to admin",
	given: ann("workflow_admin", nil),
	want:  "ann: fail medium",
}, {
	name:  "a role from which a way is only likely",
	given: ann("impersonator", nil),
	want:  "ann: fail low",
}, {
	name:  "a role that most fulfillers have",
	given: ann("sn_cmdb_editor", nil),
}, {
	name:  "locked out",
	given: ann("workflow_admin", sim.Row{"locked_out": "true"}),
}, {
	name:     "admin for a time hides no lasting path",
	given:    annForAWhile("impersonator", "admin"),
	want:     "ann: fail low",
	evidence: "Its path: role impersonator",
}, {
	name:  "admin for a time, beside a common role",
	given: annForAWhile("sn_cmdb_editor", "admin"),
}, {
	name:  "an equivalent role for a time",
	given: annForAWhile("itil", "workflow_admin"),
	want:  "ann: fail medium",
}, {
	name:     "an ACL lets the role write scripts",
	given:    annUnderACL("u_writer", nil),
	want:     "ann: fail low",
	evidence: "role u_writer, which may write rows of sys_script, which hold scripts",
}, {
	name:  "an ACL lets the role create scripts",
	given: annUnderACL("u_writer", sim.Row{"operation": "create"}),
	want:  "ann: fail low",
}, {
	name:  "the ACL is for reading",
	given: annUnderACL("u_writer", sim.Row{"operation": "read"}),
}, {
	name:  "the ACL is inactive",
	given: annUnderACL("u_writer", sim.Row{"active": "false"}),
}, {
	name:  "the ACL has a condition",
	given: annUnderACL("u_writer", sim.Row{"condition": "active=false"}),
}, {
	name:  "the ACL has a script",
	given: annUnderACL("u_writer", sim.Row{"script": "answer = isOwner();"}),
}, {
	name:  "the ACL's table holds no scripts",
	given: annUnderACL("u_writer", sim.Row{"name": "incident"}),
}, {
	name:  "the ACL is on the ACLs",
	given: annUnderACL("u_writer", sim.Row{"name": "sys_security_acl"}),
}, {
	name:  "the ACL names a role that everyone has",
	given: annUnderACL("snc_internal", nil),
}, {
	name:  "the ACL names nobody",
	given: annUnderACL("nobody", nil),
}, {
	name:  "the ACL names the vendor's maint",
	given: annUnderACL("maint", nil),
}})

func TestEachRoundaboutPathToAdminIsReported(t *testing.T) { indirectPathCases.run(t) }

var commonPathCases = casesOf("common-path-to-admin", []checkCase{{
	name: "two fulfillers, and two accounts that do not count",
	given: func(b *bench) {
		nestRole(b, "itil", "sn_cmdb_editor")
		addHolder(b, "ann", "itil", nil)
		addHolder(b, "bob", "sn_cmdb_editor", nil)
		addHolder(b, "locked", "itil", sim.Row{"locked_out": "true"})
		addGrant(b, addHolder(b, "administrator", "itil", nil), "admin", nil)
	},
	want:     "sn_cmdb_editor: fail low",
	evidence: "It is the only path of 2 accounts",
}, {
	name:  "the role is only stored as inherited",
	given: func(b *bench) { addGrant(b, addAccount(b, "ann", nil), "sn_cmdb_editor", sim.Row{"inherited": "true"}) },
	want:  "sn_cmdb_editor: fail low",
}, {
	name:  "its only holder is locked out",
	given: ann("sn_cmdb_editor", sim.Row{"locked_out": "true"}),
}})

func TestAWidelyHeldRoleIsOneFindingWithACount(t *testing.T) { commonPathCases.run(t) }
