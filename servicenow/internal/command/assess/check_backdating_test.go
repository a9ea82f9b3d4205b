package assess

import (
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// annMadeAfter returns the row of an account that claims to be ten days old, and whose id was made some time later.
func annMadeAfter(lead time.Duration) func(*bench) {
	return func(b *bench) {
		id := b.Instance.MintID(daysAgo(b, 10).Add(lead))
		addOld(b, 10, userTable, sim.Row{"sys_id": id, "user_name": "ann"})
	}
}

// onAnotherNode returns an id that says the same time, and names a node that is not this instance's.
func onAnotherNode(id string) string { return id[:24] + "fefefe" + id[30:] }

var backdatedCases = casesOf("backdated-row", []checkCase{{
	name:     "an id that is over a day younger",
	given:    annMadeAfter(25*time.Hour + 30*time.Second),
	want:     "ann: fail critical",
	evidence: "This account claims to be from 2026-05-22. Its id says that it was made on 2026-05-23, at 13:00 UTC",
}, {
	name:  "an id that is less than a day younger",
	given: annMadeAfter(23 * time.Hour),
}, {
	name:  "an id that is older",
	given: annMadeAfter(-100 * when.Day),
}, {
	name:  "an id from the future, which says no time",
	given: annMadeAfter(10*when.Day + 5*time.Hour),
}, {
	name: "an id from a node that no honest row vouches for",
	given: func(b *bench) {
		addOld(b, 900, userTable, sim.Row{"sys_id": onAnotherNode(b.Instance.MintID(daysAgo(b, 10)))})
	},
}, {
	name:  "a table of bookkeeping",
	given: func(b *bench) { addBackdated(b, upgradeTable, sim.Row{}) },
}, {
	name: "each row that links two others is called after them",
	given: func(b *bench) {
		user, role, group := addAccount(b, "ann", nil), roleID(b, "itil"), groupID(b, "Desk")
		acl := add(b, aclTable, sim.Row{"name": "incident"})
		addBackdated(b, nestedRoleTable, sim.Row{"role": roleID(b, "u_ops"), "contains": role})
		addBackdated(b, groupRoleTable, sim.Row{"group": group, "role": role})
		addBackdated(b, memberTable, sim.Row{"user": user, "group": group})
		addBackdated(b, grantTable, sim.Row{"user": user, "role": role})
		addBackdated(b, timedGrantTable, sim.Row{"user": user, "role": catalog.AdminID})
		addBackdated(b, aclRoleTable, sim.Row{"sys_security_acl": acl, "sys_user_role": role})
	},
	want: "itil inside u_ops: fail critical; itil for the group Desk: fail critical; ann in Desk: fail critical; " +
		"itil for ann: fail critical; admin for ann: fail critical; itil on the ACL incident: fail critical",
}, {
	name: "a JAR file and an OAuth client",
	given: func(b *bench) {
		addBackdated(b, "ecc_agent_jar", sim.Row{"name": "Driver"})
		addBackdated(b, clientTable, sim.Row{"name": "Sync"})
	},
	want: "Driver: fail critical; Sync: fail critical",
}, {
	name: "a row that two tables list",
	given: func(b *bench) {
		id := addBackdated(b, "sysauto_script", sim.Row{"name": "Sync"})
		addOld(b, 2000, "sysauto_ms_report_builder", sim.Row{"sys_id": id, "name": "Sync"})
	},
	want: "Sync: fail critical",
}, {
	name: "an upgrade that began just before the id was made installed it",
	given: func(b *bench) {
		name := "sys_script_" + addBackdated(b, "sys_script", sim.Row{"name": "Sync"})
		logUpgrade(b, daysAgo(b, 10).Add(-23*time.Hour), name)
	},
	evidence: "An upgrade or an application installed it",
}, {
	name: "an upgrade listed it over a day before the id was made",
	given: func(b *bench) {
		name := "sys_script_" + addBackdated(b, "sys_script", sim.Row{"name": "Sync"})
		logUpgrade(b, daysAgo(b, 10).Add(-25*time.Hour), name)
	},
	want: "Sync: fail critical",
}, {
	name: "a group that an update set carries",
	given: func(b *bench) {
		name := "sys_user_group_" + addBackdated(b, groupTable, sim.Row{"name": "Desk"})
		add(b, updateTable, sim.Row{"name": name, "remote_update_set": "1"})
	},
	evidence: "An update set carries it",
}, {
	name: "a group that was only saved here",
	given: func(b *bench) {
		add(b, updateTable, sim.Row{"name": "sys_user_group_" + addBackdated(b, groupTable, sim.Row{"name": "Desk"})})
	},
	want: "Desk: fail critical",
}})

func TestARowWhoseIDIsYoungerThanItsDateIsASign(t *testing.T) { backdatedCases.run(t) }

var olderThanAccountCases = casesOf("older-than-its-account", []checkCase{{
	name: "a grant and a membership from before the account",
	given: func(b *bench) {
		user := addAccount(b, "ann", nil)
		addStock(b, grantTable, sim.Row{"user": user, "role": roleID(b, "itil")})
		addStock(b, memberTable, sim.Row{"user": user, "group": groupID(b, "Desk")})
	},
	want:     "itil for ann: fail medium; Desk for ann: fail medium",
	evidence: "This grant claims to be from 2023-12-14, and the account's id says that it was made on 2025-04-27",
}, {
	name: "a grant of the same day",
	given: func(b *bench) {
		addOld(b, 400, grantTable, sim.Row{"user": addAccount(b, "ann", nil), "role": roleID(b, "itil")})
	},
}, {
	name: "a grant that is named as back-dated anyway",
	given: func(b *bench) {
		addBackdated(b, grantTable, sim.Row{"user": addAccount(b, "ann", nil), "role": roleID(b, "itil")})
	},
}, {
	name: "the account has no row",
	given: func(b *bench) {
		addStock(b, grantTable, sim.Row{"user": b.Instance.MintID(daysAgo(b, 10)), "role": roleID(b, "itil")})
	},
}, {
	name: "a plugin installed the account",
	given: func(b *bench) {
		user := addBackdated(b, userTable, sim.Row{"user_name": "worker"})
		add(b, upgradeLogTable, sim.Row{"file_name": "sys_user_" + user, "disposition": "1"})
		addStock(b, grantTable, sim.Row{"user": user, "role": roleID(b, "itil")})
	},
}})

func TestAGrantFromBeforeItsAccountIsASign(t *testing.T) { olderThanAccountCases.run(t) }

func TestABackdatedRoleOnAnACLThatIsGoneIsCalledByItsID(t *testing.T) {
	onQuietInstance(t, func(b *bench) {
		id := addBackdated(b, aclRoleTable, sim.Row{"sys_security_acl": nobodysID})
		expect.Equal(b, "subjects", subjects(assess(b), "backdated-row", Fail), []string{id})
	})
}
