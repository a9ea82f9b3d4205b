package access_test

import (
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/access"
)

func TestEachNodeGetsItsStrongestAndShortestPath(t *testing.T) {
	g := access.NewGraph()
	role := func(name string) access.Node {
		g.SetName(roleNode(name), name)
		return roleNode(name)
	}
	group := groupNode
	g.Link(role("a"), role("b"))
	g.Link(role("b"), role("a"))
	g.Link(role("b"), roleNode(catalog.SecurityAdminID))
	g.Link(role("a"), role("user_admin"))
	g.Link(role("itil"), role("sn_cmdb_editor"))
	g.Link(role("loop"), role("loop"))
	g.Link(group("parent"), role("a"))
	g.Link(group("child"), group("parent"))
	g.Link(group("parent"), group("grandparent"))
	g.Link(group("desk"), role("itil"))
	g.SetName(roleNode(catalog.SecurityAdminID), "harmless")
	g.Solve()
	for from, want := range map[access.Node]string{
		group("child"):       "group child > group parent > role a > role b > role security_admin",
		group("grandparent"): "",
		group("desk"):        "group desk > role itil > role sn_cmdb_editor",
		role("user_admin"):   "role user_admin",
		role("loop"):         "",
	} {
		expect.Equal(t, from.ID, g.From(from).String(), want)
	}
	expect.Equal(t, "groups", g.Leading(access.Group, catalog.Likely), []string{"child", "parent"})
	expect.Equal(t, "a child gives it", g.Gives(group("child"), role("user_admin")), true)
	expect.Equal(t, "the desk gives it", g.Gives(group("desk"), role("a")), false)
}

func roleNode(id string) access.Node  { return access.Node{Kind: access.Role, ID: id} }
func groupNode(id string) access.Node { return access.Node{Kind: access.Group, ID: id} }

var admin = roleNode(catalog.AdminID)

func TestOnlyAWellKnownRoleCannotBeRenamed(t *testing.T) {
	g := access.NewGraph()
	for _, name := range []string{"old", "new", ""} {
		g.SetName(admin, name)
		g.SetName(roleNode("r"), name)
	}
	g.Solve()
	expect.Equal(t, "admin", g.Name(admin), "admin")
	expect.Equal(t, "another role", g.Name(roleNode("r")), "new")
	expect.Equal(t, "by its name", g.Named(access.Role, "new"), []access.Node{roleNode("r")})
	expect.Equal(t, "a group of that name", g.Named(access.Group, "new"), nil)
}

func TestAnEmptyReferenceLeadsNowhere(t *testing.T) {
	g := access.NewGraph()
	g.SetName(roleNode(""), "admin")
	g.Link(groupNode(""), admin)
	g.Link(groupNode("orphan"), groupNode(""))
	g.Solve()
	expect.Equal(t, "a role without an id", g.From(roleNode("")), access.Path{})
	expect.Equal(t, "groups", g.Leading(access.Group, catalog.Common), nil)
	expect.Equal(t, "it is given", g.Gives(groupNode("orphan"), groupNode("")), false)
}

func TestAGroupThatIsNamedAdminHasNoPower(t *testing.T) {
	g := access.NewGraph()
	g.SetName(groupNode("g"), "admin")
	g.Solve()
	expect.Equal(t, "its path", g.From(groupNode("g")), access.Path{})
	expect.Equal(t, "its role", g.From(groupNode("g")).Role(), "")
}

func TestARoleIsEmpoweredOnlyBeyondWhatItHasAndUnlessItIsCommon(t *testing.T) {
	local := catalog.Power{Reach: catalog.Likely, How: "may write ACLs here"}
	for name, want := range map[string]catalog.Power{
		"":               local,
		"u_custom":       local,
		"user_admin":     catalog.PowerOf("user_admin"),
		"catalog_admin":  catalog.PowerOf("catalog_admin"),
		"sn_cmdb_editor": catalog.PowerOf("sn_cmdb_editor"),
	} {
		g := access.NewGraph()
		g.SetName(roleNode("r"), name)
		g.Empower(roleNode("r"), local)
		g.Solve()
		expect.Equal(t, name, g.From(roleNode("r")).Power, want)
	}
}

func TestTheBestHoldingReachesFurthestAndThenIsShortest(t *testing.T) {
	g := access.NewGraph()
	g.SetName(roleNode("u"), "user_admin")
	g.Link(groupNode("near"), admin)
	g.Link(groupNode("far"), groupNode("near"))
	g.Solve()
	best := func(nodes ...access.Node) access.Path {
		var holdings []access.Holding
		for _, n := range nodes {
			holdings = append(holdings, access.Holding{Node: n})
		}
		return g.Best(holdings)
	}
	expect.Equal(t, "of nothing powerful", best(roleNode("plain")), access.Path{})
	expect.Equal(t, "the furthest", best(roleNode("u"), groupNode("far"), roleNode("plain")).Role(), "admin")
	expect.Equal(t, "the shortest", best(groupNode("near"), groupNode("far")).String(), "group near > role admin")
	expect.Equal(t, "leading to admin", g.Leading(access.Group, catalog.Admin), []string{"far", "near"})
}

func TestWhatGivesARoleIsFoundThroughACycleAndAgain(t *testing.T) {
	g := access.NewGraph()
	g.Link(roleNode("a"), roleNode("b"))
	g.Link(roleNode("b"), roleNode("a"))
	g.Solve()
	for range 2 {
		expect.Equal(t, "in the cycle", g.Gives(roleNode("a"), roleNode("b")), true)
		expect.Equal(t, "outside it", g.Gives(admin, roleNode("b")), false)
	}
}
