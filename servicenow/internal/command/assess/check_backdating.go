package assess

import (
	"cmp"
	"fmt"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/sysid"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

func backdatingChecks() family {
	return family{checks: []check{{
		id:       "backdated-row",
		kind:     Intrusion,
		severity: Critical,
		strength: Strong,
		about:    "back-dated rows",
		action:   "Find out who back-dated the record",
		needs:    dateNeeds(),
		fix:      investigate,
		find:     findBackdatedRows,
	}, {
		id:       "older-than-its-account",
		kind:     Intrusion,
		severity: Medium,
		strength: Weak,
		about:    "grants that are older than their accounts",
		action:   "Ask why the grant is older than its account",
		needs:    allOf(userTable, grantTable, memberTable),
		fix:      investigate,
		find:     findGrantsOlderThanTheirAccounts,
	}}}
}

// dateNeeds are the dates of all the tables in which back-dating is looked for.
func dateNeeds() []need {
	var needs []need
	for _, table := range catalog.NamesOf(canBeBackdated) {
		needs = append(needs, need{topic: table, columns: []string{catalog.CreatedOn}})
	}
	return needs
}

// findBackdatedRows lists the rows whose ids are younger than their dates. One that a release explains passes.
func findBackdatedRows(f *facts) []result {
	var results []result
	for _, s := range f.backdatedRows() {
		made := sysid.Time(s.id)
		one := result{
			subject: f.nameOfSuspect(s),
			table:   s.table,
			id:      s.id,
			evidence: fmt.Sprintf("This %s claims to be from %s. Its id says that it was made on %s, at %s UTC.",
				catalog.TableNamed(s.table).Noun, day(s.claimed), day(made), made.Format("15:04")),
		}
		if explanation := f.releaseThatExplains(s.rowKey); explanation != "" {
			one.status = Pass
			one.evidence += " " + explanation
		}
		results = append(results, one)
	}
	return results
}

// releaseThatExplains says why a row honestly has an id that is younger than its date, or returns "".
func (f *facts) releaseThatExplains(key rowKey) string {
	// A release from well before the id was made cannot have installed the row.
	earliestRelease := sysid.Time(key.id).Add(-when.Day)
	if f.deliveredAt(key).After(earliestRelease) {
		return "An upgrade or an application installed it, and those keep their makers' dates."
	}
	if catalog.TableNamed(key.table).IsMatchedByName && f.originOf(key).isRetrieved {
		return "An update set carries it, which matches such rows by name and brings its own dates."
	}
	return ""
}

// nameOfSuspect returns a row's name. A row that links two others is called after those.
func (f *facts) nameOfSuspect(s suspect) string {
	switch s.table {
	case grantTable, timedGrantTable:
		return f.roleName(s.held) + " for " + f.userName(s.holder)
	case memberTable:
		return f.userName(s.holder) + " in " + f.groupName(s.held)
	case groupRoleTable:
		return f.roleName(s.held) + " for the group " + f.groupName(s.holder)
	case nestedRoleTable:
		return f.roleName(s.held) + " inside " + f.roleName(s.holder)
	case aclRoleTable:
		if a := f.acls[s.holder]; a != nil {
			return f.roleName(s.held) + " on the ACL " + a.name
		}
	}
	return cmp.Or(s.name, s.id)
}

func findGrantsOlderThanTheirAccounts(f *facts) []result {
	var results []result
	add := func(table string, a assignment, heldName string) {
		results = append(results, result{
			subject: heldName + " for " + f.userName(a.user),
			table:   table,
			id:      a.id,
			evidence: fmt.Sprintf("This %s claims to be from %s, and the account's id says that it was made on %s.",
				catalog.TableNamed(table).Noun, day(a.created), day(sysid.Time(a.user))),
		})
	}
	for _, a := range f.directGrants {
		if f.isOlderThanItsAccount(a) {
			add(grantTable, a, f.roleName(a.held))
		}
	}
	for _, a := range f.memberships {
		if f.isOlderThanItsAccount(a) {
			add(memberTable, a, f.groupName(a.held))
		}
	}
	return results
}

// isOlderThanItsAccount reports whether a grant or membership is dated before its account's id was made.
// It leaves out a row that backdated-row names anyway, and the rows of an account that a release installed.
func (f *facts) isOlderThanItsAccount(a assignment) bool {
	if f.users[a.user] == nil || !f.nodes.IsBackdated(a.user, a.created, f.now) {
		return false
	}
	isNamedAnyway := f.nodes.IsBackdated(a.id, a.created, f.now)
	isFromRelease := f.releaseThatExplains(rowKey{table: userTable, id: a.user}) != ""
	return !isNamedAnyway && !isFromRelease
}
