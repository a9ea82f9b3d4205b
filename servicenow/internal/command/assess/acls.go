package assess

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

type acl struct {
	id, name  string
	operation string // its name, or its id if that is not known
	allows    bool   // it is active, and no rule that denies
	roles     []string
	// publicLinks are the ids of the rows that give it the role public.
	publicLinks []string

	// testsCaller means that it has an attribute, a script or a condition that can tell one caller from another.
	testsCaller bool
	// testsRows means that it has a condition, which may do no more than pick rows.
	testsRows bool
}

var (
	// alwaysTrue matches a script that tests nothing.
	alwaysTrue = regexp.MustCompile(`^\s*(answer\s*=\s*|return\s+)?true\s*;?\s*$`)
	// namesCaller matches a condition that can depend on who asks.
	namesCaller = regexp.MustCompile(`(?i:javascript:)|DYNAMIC`)
)

func (f *facts) takeACL(r row) {
	hasScript := r["script"] != "" && !alwaysTrue.MatchString(r["script"])
	f.acls[r[catalog.ID]] = &acl{
		id:          r[catalog.ID],
		name:        r["name"],
		operation:   catalog.OperationName(r["operation"]),
		allows:      r["active"] != "false" && r["decision_type"] != "deny",
		testsCaller: hasScript || r["security_attribute"] != "" || namesCaller.MatchString(r["condition"]),
		testsRows:   r["condition"] != "",
	}
}

func (f *facts) takeACLRole(r row) {
	a := f.acls[r["sys_security_acl"]]
	if a == nil {
		return
	}
	a.roles = append(a.roles, r["sys_user_role"])
	if f.roleName(r["sys_user_role"]) == "public" {
		a.publicLinks = append(a.publicLinks, r[catalog.ID])
	}
}

// isCustomisedACL also holds for a stock ACL that was given the role public here, which is an update of its own.
func (f *facts) isCustomisedACL(a *acl) bool {
	isAddedHere := func(id string) bool { return f.isCustomised(rowKey{table: aclRoleTable, id: id}) }
	return f.isCustomised(rowKey{table: aclTable, id: a.id}) || slices.ContainsFunc(a.publicLinks, isAddedHere)
}

// exposedACL gives the finding about an ACL, ranked by where it came from.
func (f *facts) exposedACL(a *acl, evidence string) found {
	if f.isCustomisedACL(a) {
		return found{subject: a.title(), table: aclTable, id: a.id, evidence: evidence + " " + madeHere}
	}
	return f.exposed(aclTable, a.id, a.title(), evidence)
}

func (a *acl) title() string { return a.name + " (" + a.operation + ")" }

// opensCodeToItsRoles reports whether any holder of one of its roles may write a table of scripts.
func (a *acl) opensCodeToItsRoles() bool {
	isOfCode := catalog.TableNamed(a.name).Is(catalog.Code)
	writes := a.operation == "write" || a.operation == "create"
	return isOfCode && a.name != aclTable && writes && a.allows && !a.testsCaller && !a.testsRows
}

// basicOperations give access by themselves. Any other applies on top of one of them.
var basicOperations = []string{"read", "write", "create", "delete", "execute"}

// findPublicACLs judges the role public together with all else that an ACL demands.
// It passes over an empty ACL, which denies, and a query ACL, which opens no row whatever its roles.
func findPublicACLs(f *facts) []found {
	var all []found
	var guardedStock []string
	for _, id := range slices.Sorted(maps.Keys(f.acls)) {
		a := f.acls[id]
		if !a.allows || catalog.IsQueryOperation(a.operation) {
			continue
		}
		isPublic := len(a.publicLinks) > 0
		demandsMore := a.testsCaller || !slices.Contains(basicOperations, a.operation)
		hasOnlyTests := len(a.roles) == 0 && (a.testsCaller || a.testsRows) && !f.isInDoubt(aclRoleTable)
		isCustomised := f.isCustomisedACL(a)

		switch {
		case isPublic && !demandsMore:
			evidence := "This ACL has the role public, which guests have."
			if a.testsRows {
				evidence += " Its condition only picks the rows."
			}
			all = append(all, f.exposedACL(a, evidence))
		case isPublic && isCustomised:
			all = append(all, f.mayBePassed(a, "This ACL has the role public, so only a further test keeps guests out."))
		case isPublic:
			guardedStock = append(guardedStock, a.title())
		case hasOnlyTests && isCustomised:
			all = append(all, f.mayBePassed(a, "This ACL has no role, and only a test, which a guest may pass."))
		}
	}
	if len(guardedStock) > 0 {
		all = append(all, guardedStockACLs(guardedStock))
	}
	return all
}

// mayBePassed is the finding about an ACL whose test a person has to read.
func (f *facts) mayBePassed(a *acl, evidence string) found {
	one := f.exposedACL(a, evidence)
	one.severity = Low
	one.fix = "Make sure that its attribute, condition or script keeps guests out, or give it a role that they lack."
	return one
}

// guardedStockACLs is one finding for all of them, because every instance has many.
func guardedStockACLs(titles []string) found {
	const mostNamed = 20
	slices.Sort(titles)
	named := strings.Join(titles[:min(len(titles), mostNamed)], ", ")
	if len(titles) > mostNamed {
		named += ", and more"
	}
	return found{
		subject:  "ACLs with the role public and a further test",
		table:    aclTable,
		severity: Low,
		evidence: fmt.Sprintf("Only a further test keeps guests out of %s that may be stock: %s.",
			report.Count(len(titles), "ACL"), named),
		fix: "Make sure that they are stock, and that their tests keep guests out.",
	}
}
