package assess

import (
	"fmt"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

func grantChecks() family {
	return family{checks: []check{{
		id:       "unexplained-grant",
		kind:     Intrusion,
		severity: High,
		strength: Moderate,
		about:    "inherited grants that nothing explains",
		action:   "Find out where the inherited grant came from",
		needs:    pathNeeds(),
		fix: "Concurrent edits can leave one behind. " +
			"If the account is not meant to have the role, remove the grant and find out who made it.",
		find: findUnexplainedGrants,
	}, {
		id:       "time-limited-grant",
		kind:     Access,
		severity: Medium,
		about:    "time-limited grants that lead to admin",
		action:   "Confirm that the time-limited grant was approved",
		needs:    allOf(timedGrantTable, roleTable, nestedRoleTable, aclTable, aclRoleTable),
		fix:      "Make sure that it was approved. It does not show among the account's roles.",
		find:     findTimedGrants,
	}, {
		id:       "pending-grant",
		kind:     Access,
		severity: Medium,
		about:    "grants that await approval and would lead to admin",
		action:   "Approve or delete the pending grant",
		needs:    allOf(grantTable, roleTable, nestedRoleTable, aclTable, aclRoleTable),
		fix:      "Approve or delete it. Until then, make sure that the account cannot use the role.",
		find:     findPendingGrants,
	}, {
		id:       "grant-without-account",
		kind:     Access,
		severity: Low,
		about:    "grants that lead to admin and whose account has no row",
		action:   "Delete the grants of the missing account",
		needs:    holderNeeds(),
		fix:      "Delete the account's grants and memberships. Whoever brings back an account with this id gets them.",
		find:     findGrantsWithoutAccounts,
	}}}
}

// result returns a result about the grant's row.
func (g grant) result(subject, evidence string) result {
	return result{
		subject:  subject,
		table:    g.table,
		id:       g.id,
		evidence: evidence,
	}
}

// findUnexplainedGrants lists the inherited grants that none of their account's groups and roles passes on.
// It accuses none while a row that would explain it may be hidden.
func findUnexplainedGrants(f *facts) []result {
	if f.mayHideRows(catalog.NamesOf((*catalog.Table).ConfersNow)...) {
		return nil
	}
	const evidence = "This grant is stored as inherited, and no group or role that the account now has passes it on."
	var results []result
	for _, h := range f.holders {
		for _, w := range h.ways {
			if w.isInherited && w.Reach >= catalog.Likely {
				results = append(results, w.result(f.roleName(w.held)+" for "+h.name, evidence))
			}
		}
	}
	return results
}

// findTimedGrants lists the time-limited grants that are in effect, and those that have yet to begin.
func findTimedGrants(f *facts) []result {
	var results []result
	for _, h := range f.holders {
		for _, w := range h.ways {
			if w.table == timedGrantTable {
				evidence := fmt.Sprintf("Until %s, this account has the %s.", endInWords(w.grant), pathInWords(w.Path))
				results = append(results, w.result(h.name, evidence))
			}
		}
	}
	for _, g := range f.idleGrants {
		if g.standing == notBegun {
			evidence := fmt.Sprintf("From %s until %s, this account will have the %s.",
				day(g.from), endInWords(g), pathInWords(f.graph.From(g.gives)))
			results = append(results, g.result(f.userName(g.user), evidence))
		}
	}
	return results
}

func endInWords(g grant) string {
	if g.until.IsZero() {
		return "an end that could not be read"
	}
	return day(g.until)
}

func findPendingGrants(f *facts) []result {
	var results []result
	for _, g := range f.idleGrants {
		path := f.graph.From(g.gives)
		if g.standing != unapproved || path.Reach < catalog.Likely {
			continue
		}
		evidence := fmt.Sprintf("The state of this grant is %q, so it is not counted. Once approved, it gives the %s.",
			g.state, pathInWords(path))
		results = append(results, g.result(f.userName(g.user), evidence))
	}
	return results
}

// findGrantsWithoutAccounts gives one result for each account that is gone, and still has a path to admin.
func findGrantsWithoutAccounts(f *facts) []result {
	var results []result
	isListed := map[string]bool{}
	for _, g := range f.idleGrants {
		path := f.graph.From(g.gives)
		if g.standing != withoutAccount || path.Reach < catalog.Likely || isListed[g.user] {
			continue
		}
		isListed[g.user] = true
		evidence := "The account with this id was deleted, or is inactive and hidden by a query rule. " +
			"It is still given the " + pathInWords(path) + "."
		results = append(results, g.result(g.user, evidence))
	}
	return results
}
