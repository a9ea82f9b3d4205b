package assess

import (
	"testing"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

const (
	trackImpersonation = "glide.audit.track_impersonation"
	identityAudit      = "glide.identity.security.audit.enabled"
	ignoredDeletes     = "glide.db.audit.ignore.delete"
)

func withProperty(name, value string) func(*bench) {
	return func(b *bench) { setProperty(b, name, value) }
}

func withoutRows(*bench) {}

var auditSettingCases = casesOf("audit-setting", []checkCase{{
	name:     "absent, and off by default",
	given:    withoutRows,
	only:     trackImpersonation,
	want:     trackImpersonation + ": fail medium",
	evidence: `^As it is set, changes made while impersonating .* Fix: Set it to true\.$`,
}, {
	name:     "switched on",
	given:    withProperty(trackImpersonation, "true"),
	only:     trackImpersonation,
	evidence: "^It leaves nothing out",
}, {
	name:     "absent, and on by default",
	given:    withoutRows,
	only:     identityAudit,
	evidence: "^It leaves nothing out",
}, {
	name:  "switched off",
	given: withProperty(identityAudit, "false"),
	only:  identityAudit,
	want:  identityAudit + ": fail medium",
}, {
	name:  "one that rechecks make up for",
	given: withoutRows,
	only:  ignoredDeletes,
	want:  ignoredDeletes + ": fail low",
}, {
	name:  "hidden",
	given: func(b *bench) { hideProperty(b, identityAudit) },
	only:  identityAudit,
	want:  identityAudit + ": unknown medium",
}})

func TestASettingThatLeavesSomethingOutOfTheLogsIsReported(t *testing.T) { auditSettingCases.run(t) }

// inDictionary returns the row that says that sys_user is audited, but for some changes.
func inDictionary(changes sim.Row) func(*bench) {
	return func(b *bench) {
		add(b, catalog.Dictionary, with(sim.Row{"name": "sys_user", "audit": "true"}, changes))
	}
}

var unauditedCases = casesOf("table-not-audited", []checkCase{{
	name:     "deletions are left out",
	given:    inDictionary(sim.Row{"attributes": "all_tables.text_index=true,no_audit_delete=true"}),
	want:     "sys_user: fail medium",
	evidence: "^Deletions",
}, {
	name:     "not audited",
	given:    inDictionary(sim.Row{"audit": "false"}),
	want:     "sys_user: fail low",
	evidence: "^Changes",
}, {
	name:  "audited",
	given: inDictionary(sim.Row{"attributes": "no_audit_delete=false"}),
}, {
	name:  "a table that decides no access",
	given: inDictionary(sim.Row{"name": "sys_script", "audit": "false"}),
}, {
	name: "the row of a column, where the instance ignores the condition",
	given: func(b *bench) {
		inDictionary(sim.Row{"element": "photo", "audit": "false"})(b)
		ignoreConditionsOn(b, catalog.Dictionary)
	},
}})

func TestATableOfAccessThatIsNotAuditedIsReported(t *testing.T) { unauditedCases.run(t) }
