package assess

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

func aclChecks() family {
	return family{checks: []check{{
		id:       "public-acl",
		kind:     Exposure,
		severity: High,
		about:    "ACLs that a guest may pass",
		action:   "Close the ACL to guests",
		needs:    exposureNeeds(aclTable, aclRoleTable, roleTable),
		fix:      "Give it a role that guests lack.",
		find:     findPublicACLs,
	}}}
}

// basicOperations give access by themselves. Any other applies on top of one of them.
var basicOperations = []string{"read", "write", "create", "delete", "execute"}

// findPublicACLs judges the role public together with all else that an ACL demands.
// It passes over an empty ACL, which denies, and a query ACL, which opens no row whatever its roles.
func findPublicACLs(f *facts) []result {
	var results []result
	var guardedStock []string
	for _, id := range slices.Sorted(maps.Keys(f.acls)) {
		a := f.acls[id]
		if !a.allows || catalog.IsQueryOperation(a.operation) {
			continue
		}
		demandsMore := a.testsCaller || !slices.Contains(basicOperations, a.operation)
		hasNoRole := len(a.roles) == 0 && !f.isInDoubt(aclRoleTable)

		switch {
		case a.isPublic() && !demandsMore:
			results = append(results, f.openACL(a))
		case a.isPublic() && f.isCustomisedACL(a):
			const evidence = "This ACL has the role public, so only a further test keeps guests out."
			results = append(results, f.guardedACL(a, evidence))
		case a.isPublic():
			guardedStock = append(guardedStock, a.title())
		case hasNoRole && a.hasTest() && f.isCustomisedACL(a):
			const evidence = "This ACL has no role, and only a test, which a guest may pass."
			results = append(results, f.guardedACL(a, evidence))
		}
	}
	if len(guardedStock) > 0 {
		results = append(results, guardedStockACLs(guardedStock))
	}
	return results
}

// isCustomisedACL reports whether an ACL was changed here, or was given the role public here.
// The second leaves an update of the role's row, and none of the ACL.
func (f *facts) isCustomisedACL(a *acl) bool {
	for _, id := range a.publicLinks {
		if f.isCustomised(rowKey{table: aclRoleTable, id: id}) {
			return true
		}
	}
	return f.isCustomised(rowKey{table: aclTable, id: a.id})
}

// exposedACL returns the result about an ACL, ranked by where it came from.
func (f *facts) exposedACL(a *acl, evidence string) result {
	if !f.isCustomisedACL(a) {
		return f.exposed(rowKey{table: aclTable, id: a.id}, a.title(), evidence)
	}
	return result{
		subject:  a.title(),
		table:    aclTable,
		id:       a.id,
		evidence: evidence + " " + madeHere,
	}
}

// openACL returns the result about an ACL that every guest passes.
func (f *facts) openACL(a *acl) result {
	evidence := "This ACL has the role public, which guests have."
	if a.testsRows {
		evidence += " Its condition only picks the rows."
	}
	return f.exposedACL(a, evidence)
}

// guardedACL returns the result about an ACL whose test a person has to read.
func (f *facts) guardedACL(a *acl, evidence string) result {
	one := f.exposedACL(a, evidence)
	one.severity = Low
	one.fix = "Make sure that its attribute, condition or script keeps guests out, or give it a role that they lack."
	return one
}

// guardedStockACLs returns one result for all of them, because every instance has many.
func guardedStockACLs(titles []string) result {
	const maxNamed = 20
	slices.Sort(titles)
	named := strings.Join(titles, ", ")
	if len(titles) > maxNamed {
		named = strings.Join(titles[:maxNamed], ", ") + ", and more"
	}
	return result{
		subject:  "ACLs with the role public and a further test",
		table:    aclTable,
		severity: Low,
		evidence: fmt.Sprintf("Only a further test keeps guests out of %s that may be stock: %s.",
			report.Count(len(titles), "ACL"), named),
		fix: "Make sure that they are stock, and that their tests keep guests out.",
	}
}
