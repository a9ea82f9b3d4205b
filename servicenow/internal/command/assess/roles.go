package assess

import (
	"maps"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/access"
)

func roleNode(id string) access.Node  { return access.Node{Kind: access.Role, ID: id} }
func groupNode(id string) access.Node { return access.Node{Kind: access.Group, ID: id} }

func (f *facts) roleName(id string) string  { return f.graph.Name(roleNode(id)) }
func (f *facts) groupName(id string) string { return f.graph.Name(groupNode(id)) }

func (f *facts) takeRole(r row) {
	f.graph.SetName(roleNode(r[catalog.ID]), r["name"])
	if r[catalog.ID] == catalog.SecurityAdminID {
		f.seesSecurityAdmin = true
	}
}

func (f *facts) takeNestedRole(r row) {
	f.graph.Link(roleNode(r["role"]), roleNode(r["contains"]))
	f.keep(nestedRoleTable, r)
}

func (f *facts) takeGroup(r row) {
	f.graph.SetName(groupNode(r[catalog.ID]), r["name"])
	f.graph.Link(groupNode(r[catalog.ID]), groupNode(r["parent"]))
}

func (f *facts) takeGroupRole(r row) {
	f.graph.Link(groupNode(r["group"]), roleNode(r["role"]))
}

// solveGraph finds each role's and group's path to admin. Besides the roles that are powerful
// everywhere, it counts those that this instance's ACLs let write scripts.
func (f *facts) solveGraph() {
	for _, id := range slices.Sorted(maps.Keys(f.acls)) {
		if a := f.acls[id]; a.opensCodeToItsRoles() {
			f.empowerRolesOf(a)
		}
	}
	f.graph.Solve()
}

func (f *facts) empowerRolesOf(a *acl) {
	power := catalog.Power{
		Reach: catalog.Likely,
		How:   "may " + a.operation + " rows of " + a.name + ", which hold scripts",
	}
	for _, role := range a.roles {
		if !isPlatformRole(f.roleName(role)) {
			f.graph.Empower(roleNode(role), power)
		}
	}
}

// isPlatformRole reports whether a role is one that the platform hands out itself, or that no customer can have.
func isPlatformRole(name string) bool {
	return strings.HasPrefix(name, "snc_") || name == "nobody" || name == "maint"
}

// isAdminRole reports whether a role of this name is admin itself, or security_admin.
func isAdminRole(name string) bool { return catalog.PowerOf(name).Reach == catalog.Admin }

// anyGives reports whether some of the roles and groups pass another on.
func (f *facts) anyGives(given []access.Node, wanted access.Node) bool {
	return slices.ContainsFunc(given, func(n access.Node) bool { return f.graph.Gives(n, wanted) })
}

// pathInWords spells a path, and says what its last role can do unless that is obvious.
func pathInWords(p access.Path) string {
	if p.Reach == catalog.Admin {
		return p.String()
	}
	return p.String() + ", which " + p.How
}
