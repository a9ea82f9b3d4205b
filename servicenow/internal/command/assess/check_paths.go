package assess

import (
	"fmt"
	"maps"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

func pathChecks() family {
	return family{checks: []check{{
		id:       "role-contains-admin",
		kind:     Intrusion,
		severity: High,
		strength: Moderate,
		about:    "roles that contain admin",
		action:   "Take admin out of the role",
		needs:    allOf(nestedRoleTable, roleTable),
		fix:      "Export the row as evidence. Then take admin out of the role, and grant it openly where it is due.",
		find:     findRolesThatContainAdmin,
	}, {
		id:       "path-to-admin",
		kind:     Access,
		severity: Medium,
		about:    "accounts that can become admin without a grant of it",
		action:   "Close the account's path to admin",
		needs:    holderNeeds(),
		fix:      "Take the role or the membership away, or guard the account as an administrator's.",
		find:     findIndirectPaths,
	}, {
		id:       "common-path-to-admin",
		kind:     Access,
		severity: Low,
		about:    "widely held roles that lead to admin",
		action:   "Review the widely held role that leads to admin",
		needs:    holderNeeds(),
		fix:      "Review which roles contain it, and who may write scripts.",
		find:     findCommonPaths,
	}}}
}

func findRolesThatContainAdmin(f *facts) []result {
	var results []result
	for _, r := range f.rows[nestedRoleTable] {
		outer := f.roleName(r["role"])
		inner := f.roleName(r["contains"])
		isAdminAnyway := isAdminRole(outer) || outer == "maint"
		if isAdminRole(inner) && !isAdminAnyway {
			results = append(results, result{
				subject:  outer,
				table:    nestedRoleTable,
				id:       r[catalog.ID],
				evidence: "This role contains " + inner + ", so whoever has it is an administrator.",
			})
		}
	}
	return results
}

// findIndirectPaths lists the accounts that reach admin through a group or another role.
func findIndirectPaths(f *facts) []result {
	var results []result
	for _, h := range f.powerfulAccounts() {
		best := h.bestLastingWay()
		isDirectGrantOfAdmin := best.Reach == catalog.Admin && len(best.Steps) == 1
		if isDirectGrantOfAdmin {
			continue
		}
		one := h.resultBy(best, "This account has no lasting, direct grant of admin.")
		if best.Reach == catalog.Likely {
			one.severity = Low
		}
		results = append(results, one)
	}
	return results
}

// bestLastingWay returns the best way that is not time-limited, or else the best of all.
// So a grant of admin for a few days hides no path that will outlast it.
func (h *holder) bestLastingWay() way {
	for _, w := range h.ways {
		if w.table != timedGrantTable && w.Reach >= catalog.Likely {
			return w
		}
	}
	return h.ways[0]
}

// findCommonPaths gives one result for each role that most fulfillers have, with a count of its accounts.
func findCommonPaths(f *facts) []result {
	accountsByRole := map[string]int{}
	for _, h := range f.holders {
		if h.reach() == catalog.Common && f.isUsable(h.user) {
			accountsByRole[h.ways[0].Role()]++
		}
	}
	var results []result
	for _, role := range slices.Sorted(maps.Keys(accountsByRole)) {
		results = append(results, result{
			subject: role,
			evidence: fmt.Sprintf("This role %s. It is the only path of %s.",
				catalog.PowerOf(role).How, report.Count(accountsByRole[role], "account")),
		})
	}
	return results
}
