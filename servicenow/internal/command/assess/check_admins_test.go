package assess

import (
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// ann returns the rows of an account that has a role.
func ann(role string, columns sim.Row) func(*bench) {
	return func(b *bench) { addHolder(b, "ann", role, columns) }
}

var dormantCases = casesOf("dormant-admin", []checkCase{{
	name:     "a person after 31 days",
	given:    ann("admin", sim.Row{"last_login_time": stampDaysAgo(31)}),
	want:     "ann: fail high",
	evidence: `last did on 2026-05-01\. Its path: role admin\.`,
}, {
	name:  "a person just short of 30 days",
	given: ann("admin", sim.Row{"last_login_time": stampIn(-30*when.Day + time.Hour)}),
}, {
	name:  "a person just over 30 days",
	given: ann("admin", sim.Row{"last_login_time": stampIn(-30*when.Day - time.Hour)}),
	want:  "ann: fail high",
}, {
	name:  "a machine just short of 100 days",
	given: ann("admin", sim.Row{"last_login_time": stampIn(-100*when.Day + time.Hour), "identity_type": "machine"}),
}, {
	name:  "a machine just over 100 days",
	given: ann("admin", sim.Row{"last_login_time": stampIn(-100*when.Day - time.Hour), "identity_type": "machine"}),
	want:  "ann: fail high",
}, {
	name:     "an old account that never signed in",
	given:    ann("admin", sim.Row{"last_login_time": ""}),
	want:     "ann: fail high",
	evidence: "and never has",
}, {
	name:  "a new account that has yet to sign in",
	given: func(b *bench) { addGrant(b, addOld(b, 5, userTable, sim.Row{"user_name": "ann"}), "admin", nil) },
}, {
	name:     "a role that only leads to admin",
	given:    ann("import_admin", sim.Row{"last_login_time": ""}),
	want:     "ann: fail medium",
	evidence: "role import_admin, which has been shown to lead to admin",
}, {
	name:  "a role that most fulfillers have",
	given: ann("sn_cmdb_editor", sim.Row{"last_login_time": ""}),
}, {
	name:  "a role without power",
	given: ann("itil", sim.Row{"last_login_time": ""}),
}, {
	name:  "locked out",
	given: ann("admin", sim.Row{"last_login_time": "", "locked_out": "true"}),
}, {
	name:  "inactive",
	given: ann("admin", sim.Row{"last_login_time": "", "active": "false"}),
}, {
	name: "inactive, where such accounts may sign in",
	given: func(b *bench) {
		addHolder(b, "ann", "admin", sim.Row{"last_login_time": "", "active": "false"})
		setProperty(b, "glide.authenticate.only.allow.active.user.login", "false")
	},
	want: "ann: fail high",
}, {
	name: "inactive, where that property is hidden",
	given: func(b *bench) {
		addHolder(b, "ann", "admin", sim.Row{"last_login_time": "", "active": "false"})
		hideProperty(b, onlyActiveLoginProperty)
	},
	want:     "dormant accounts with a path to admin (sys_properties): unknown high",
	evidence: "inactive accounts may be able to sign in",
}, {
	name: "inactive and locked out, so that the hidden property does not matter",
	given: func(b *bench) {
		addHolder(b, "ann", "admin", sim.Row{"last_login_time": "", "active": "false", "locked_out": "true"})
		addHolder(b, "bob", "admin", nil)
		hideProperty(b, onlyActiveLoginProperty)
	},
}, {
	name: "whether it is locked out is hidden",
	given: func(b *bench) {
		addHolder(b, "ann", "admin", sim.Row{"last_login_time": ""})
		hideColumn(b, "sys_user.locked_out")
	},
	want: "ann: fail high; dormant accounts with a path to admin (sys_user): unknown high",
}, {
	name: "its last login is hidden",
	given: func(b *bench) {
		addHolder(b, "ann", "admin", nil)
		hideColumn(b, "sys_user.last_login_time")
	},
	want:     "dormant accounts with a path to admin (sys_user): unknown high",
	evidence: "rows come without last_login_time.*Fix: Grant this account read access to last_login_time in sys_user",
}})

func TestAnUnusedAccountIsDormantOnlyIfItCanStillSignIn(t *testing.T) { dormantCases.run(t) }

var machineCases = casesOf("machine-admin", []checkCase{{
	name:     "for web services only",
	given:    ann("admin", sim.Row{"web_service_access_only": "true"}),
	want:     "ann: fail high",
	evidence: `^This is a machine's account\. `,
}, {
	name:     "an integration that may use the interface",
	given:    ann("admin", sim.Row{"internal_integration_user": "true"}),
	want:     "ann: fail high",
	evidence: "may also use the interface",
}, {
	name:  "an AI agent that writes scripts",
	given: ann("script_include_admin", sim.Row{"identity_type": "ai_agent"}),
	want:  "ann: fail medium",
}, {
	name:  "a person",
	given: ann("admin", sim.Row{"identity_type": "human"}),
}, {
	name:  "a machine without power",
	given: ann("itil", sim.Row{"identity_type": "machine"}),
}, {
	name:  "locked out",
	given: ann("admin", sim.Row{"identity_type": "machine", "locked_out": "true"}),
}})

func TestAMachineWithAPathToAdminIsReported(t *testing.T) { machineCases.run(t) }

// annIn returns the rows of an administrator who is in a group.
func annIn(group string, columns sim.Row) func(*bench) {
	return func(b *bench) { join(b, addHolder(b, "ann", "admin", columns), group) }
}

var exemptCases = casesOf("admin-exempt-from-mfa", []checkCase{{
	name:  "in the group",
	given: annIn("MFA Exempted User Group", nil),
	want:  "ann: fail high",
}, {
	name: "in a child of the group",
	given: func(b *bench) {
		add(b, groupTable, sim.Row{"name": "On call", "parent": groupID(b, mfaExemptGroup)})
		join(b, addHolder(b, "ann", "admin", nil), "On call")
	},
	want: "ann: fail high",
}, {
	name: "only someone without power is in the group",
	given: func(b *bench) {
		join(b, addHolder(b, "ann", "admin", nil), "On call")
		join(b, addAccount(b, "bob", nil), mfaExemptGroup)
	},
}, {
	name:  "for web services only, which never ask for a second factor",
	given: annIn(mfaExemptGroup, sim.Row{"web_service_access_only": "true"}),
}, {
	name:  "locked out",
	given: annIn(mfaExemptGroup, sim.Row{"locked_out": "true"}),
}})

func TestAnAdministratorWhoSignsInWithoutMFAIsReported(t *testing.T) { exemptCases.run(t) }

// annEnrolled returns the rows of an administrator who has some rows in a table of second factors.
func annEnrolled(table string, factors ...sim.Row) func(*bench) {
	return func(b *bench) {
		user := addHolder(b, "ann", "admin", nil)
		for _, factor := range factors {
			add(b, table, with(sim.Row{"user": user}, factor))
		}
	}
}

var secondFactorCases = casesOf("admin-without-second-factor", []checkCase{{
	name:  "only someone else has enrolled",
	given: annEnrolled(authenticatorTable, sim.Row{"user": nobodysID, "is_validated": "true"}),
	want:  "ann: fail medium",
}, {
	name:  "an authenticator that was never validated",
	given: annEnrolled(authenticatorTable, sim.Row{"is_validated": "false"}),
	want:  "ann: fail medium",
}, {
	name:  "a validated authenticator, and a second try that was given up",
	given: annEnrolled(authenticatorTable, sim.Row{"is_validated": "true"}, sim.Row{"is_validated": "false"}),
}, {
	name:  "a passkey",
	given: annEnrolled(passkeyTable, sim.Row{}),
}, {
	name:  "for web services only",
	given: ann("admin", sim.Row{"web_service_access_only": "true"}),
}, {
	name:  "not yet an administrator",
	given: ann("import_admin", nil),
}, {
	name:  "locked out",
	given: ann("admin", sim.Row{"locked_out": "true"}),
}, {
	name: "the authenticators are refused",
	given: func(b *bench) {
		addHolder(b, "ann", "admin", nil)
		refuseTable(b, authenticatorTable)
	},
	want: "administrators without a second factor (user_multifactor_auth): unknown medium",
}, {
	name: "the passkeys are refused",
	given: func(b *bench) {
		addHolder(b, "ann", "admin", nil)
		refuseTable(b, passkeyTable)
	},
	want: "administrators without a second factor (sys_user_public_credential): unknown medium",
}, {
	name: "the release has no passkeys",
	given: func(b *bench) {
		addHolder(b, "ann", "admin", nil)
		failTable(b, passkeyTable, invalidTable(passkeyTable))
		refuseTable(b, tableOfTables)
	},
	want: "ann: fail medium; administrators without a second factor (sys_user_public_credential): unknown medium",
}})

func TestAnAdministratorIsAccusedOfNoSecondFactorOnlyOnEvidence(t *testing.T) {
	secondFactorCases.run(t)
}
