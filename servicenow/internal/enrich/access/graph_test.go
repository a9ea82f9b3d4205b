package access

import (
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

func TestEachNodeGetsItsStrongestAndShortestPath(t *testing.T) {
	g := NewGraph()
	role := func(name string) Node {
		g.SetName(Node{Role, name}, name)
		return Node{Role, name}
	}
	group := func(name string) Node { return Node{Group, name} }
	g.Link(role("a"), role("b"))
	g.Link(role("b"), role("a"))
	g.Link(role("b"), Node{Role, catalog.SecurityAdminID})
	g.Link(role("a"), role("user_admin"))
	g.Link(role("itil"), role("sn_cmdb_editor"))
	g.Link(role("loop"), role("loop"))
	g.Link(group("parent"), role("a"))
	g.Link(group("child"), group("parent"))
	g.Link(group("parent"), group("grandparent"))
	g.Link(group("desk"), role("itil"))
	g.SetName(Node{Role, catalog.SecurityAdminID}, "harmless")
	g.Solve()
	for from, want := range map[Node]string{
		group("child"):       "group child > group parent > role a > role b > role security_admin",
		group("grandparent"): "",
		group("desk"):        "group desk > role itil > role sn_cmdb_editor",
		role("user_admin"):   "role user_admin",
		role("loop"):         "",
	} {
		expect.Equal(t, from.ID, g.From(from).String(), want)
	}
	expect.Equal(t, "groups", g.Leading(Group, catalog.Likely), []string{"child", "parent"})
	expect.Equal(t, "what a group gives", []bool{g.Gives(group("child"), role("user_admin")), g.Gives(group("desk"), role("a"))}, []bool{true, false})
}
