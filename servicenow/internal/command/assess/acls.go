package assess

import (
	"regexp"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

var aclColumns = source{
	columns:  "operation condition",
	optional: "decision_type security_attribute",
}

var aclRoleSource = source{
	table:    aclRoleTable,
	columns:  "sys_created_on sys_security_acl sys_user_role",
	optional: catalog.UpdateName,
	take:     (*facts).takeACLRole,
}

// acl is what is kept of a row of sys_security_acl, and of its roles.
type acl struct {
	id        string
	name      string
	operation string   // its name, or its id if that is not known
	allows    bool     // it is active, and is not of the type that denies
	roles     []string // their ids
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
	hasAttribute := r["security_attribute"] != ""
	f.acls[r[catalog.ID]] = &acl{
		id:          r[catalog.ID],
		name:        r["name"],
		operation:   catalog.OperationName(r["operation"]),
		allows:      r["active"] != "false" && r["decision_type"] != "deny",
		testsCaller: hasScript || hasAttribute || namesCaller.MatchString(r["condition"]),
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

func (a *acl) title() string { return a.name + " (" + a.operation + ")" }

// isPublic reports whether it has the role that guests have.
func (a *acl) isPublic() bool { return len(a.publicLinks) > 0 }

// hasTest reports whether it asks for anything besides a role.
func (a *acl) hasTest() bool { return a.testsCaller || a.testsRows }

// opensCodeToItsRoles reports whether any holder of one of its roles may write a table of scripts.
func (a *acl) opensCodeToItsRoles() bool {
	// Writing an ACL takes elevation to security_admin, whatever other roles are named.
	isOfCode := isCode(catalog.TableNamed(a.name)) && a.name != aclTable
	writes := a.operation == "write" || a.operation == "create"
	return isOfCode && writes && a.allows && !a.hasTest()
}
