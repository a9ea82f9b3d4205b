package access_test

import (
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/access"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func TestTheColumnsThatAreReadFollowFromTheCatalog(t *testing.T) {
	want := map[string][]string{
		nestedRoles: {"role", "contains", "role.name"},
		groupRoles:  {"group", "role", "group.name"},
		groups:      {"sys_id", "parent", "name"},
		grants:      {"user", "role", "role.name", "inherited", "sys_created_on"},
		memberships: {"user", "group", "sys_created_on"},
		timedGrants: {"user", "role", "role.name", "end_time", "sys_created_on"},
	}
	for table, columns := range want {
		expect.Equal(t, table, access.Columns()[table], columns)
	}
	expect.Equal(t, "a log of grants", access.Columns()["sys_audit_role"], nil)
}

func TestANewConferringTableNeedsOnlyItsEntry(t *testing.T) {
	access.AddToCatalog(t, &catalog.Table{
		Name:       "u_deputy",
		References: map[string]string{"u_who": catalog.Users},
		Confers:    &catalog.Conferral{Holder: "u_who", Held: "group"},
	}, &catalog.Table{
		Name:       "u_linked_group",
		References: map[string]string{"u_gets": catalog.Groups},
		Confers:    &catalog.Conferral{Holder: "group", Held: "u_gets"},
	})
	atSite(t, func(s *site) {
		s.insert(groupRoles, sim.Row{"group": "admins", "role": catalog.AdminID})
		s.insert("u_linked_group", sim.Row{"group": "linked", "u_gets": "admins"})
		s.insert(groups, sim.Row{"sys_id": "child", "parent": "linked"})
		s.insert("u_deputy", sim.Row{"u_who": "jo", "group": "child"})

		best := s.graph().Best(s.heldByJo().Holdings)
		expect.Equal(s, "jo's path", best.String(), "group child > group linked > group admins > role admin")
	})
}
