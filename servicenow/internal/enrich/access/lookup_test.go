package access_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/feedtest"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/access"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func TestMain(m *testing.M) { feedtest.Main(m) }

const (
	groups      = catalog.Groups
	nestedRoles = "sys_user_role_contains"
	groupRoles  = "sys_group_has_role"
	grants      = "sys_user_has_role"
	memberships = "sys_user_grmember"
	timedGrants = "sys_user_has_role_time_limited"
)

// site is a lookup on an instance that has all of its tables, and no rows.
type site struct {
	*feedtest.Bench
	*access.Lookup
	requests atomic.Int64
}

func atSite(t *testing.T, test func(s *site)) {
	feedtest.Run(t, func(b *feedtest.Bench) {
		for table, columns := range access.Columns() {
			isDotWalk := func(column string) bool { return strings.Contains(column, ".") }
			b.Instance.CreateTable(table, slices.DeleteFunc(slices.Clone(columns), isDotWalk)...)
		}
		b.Instance.Reference(nestedRoles, "role", catalog.Roles)
		b.Instance.Reference(groupRoles, "group", groups)
		source := lookup.NewSource(lookup.Options{
			Instance:  b.Connect(plan.ToRead).Source,
			FirstRest: time.Second,
			Log:       slog.New(slog.DiscardHandler),
		})
		s := &site{Bench: b, Lookup: access.NewLookup(source)}
		s.fail("", 0)
		test(s)
	})
}

// fail has one table answer with a status, and all others as usual.
func (s *site) fail(table string, status int) {
	s.Instance.Configure(func(o *sim.Options) {
		o.Fault = func(r sim.Request) sim.Fault {
			s.requests.Add(1)
			if r.Table == table {
				return sim.Status(status)
			}
			return nil
		}
	})
}

func (s *site) insert(table string, row sim.Row) { s.Instance.Insert(table, time.Now(), row) }
func (s *site) graph() access.Known              { return s.Graph(s.Context()) }
func (s *site) pathOf(n access.Node) string      { return s.graph().From(n).String() }
func (s *site) heldByJo() access.Held {
	return s.Holdings(s.Context(), time.Time{}, []string{"jo", "jo"})["jo"]
}

// trust is how far an answer can be believed.
type trust struct{ IsPartial, IsOwed bool }

func trustOf(k access.Known) trust { return trust{IsPartial: k.IsPartial, IsOwed: k.IsOwed} }

func TestAPathLeadsThroughNestedGroupsAndNestedRoles(t *testing.T) {
	atSite(t, func(s *site) {
		s.insert(catalog.Roles, sim.Row{"sys_id": "r1", "name": "catalog_admin"})
		s.insert(catalog.Roles, sim.Row{"sys_id": "r2", "name": "inner"})
		s.insert(catalog.Roles, sim.Row{"sys_id": "r3", "name": "outer"})
		s.insert(nestedRoles, sim.Row{"role": "r2", "contains": "r1"})
		s.insert(nestedRoles, sim.Row{"role": "r3", "contains": "r2"})
		s.insert(nestedRoles, sim.Row{"role": "r2", "contains": "r3"})
		s.insert(groups, sim.Row{"sys_id": "g1", "name": "IT"})
		s.insert(groups, sim.Row{"sys_id": "g2", "name": "Desk", "parent": "g1"})
		s.insert(groups, sim.Row{"sys_id": "g3", "name": "Night", "parent": "g2"})
		s.insert(groupRoles, sim.Row{"group": "g1", "role": "r3"})
		s.insert(groups, sim.Row{"sys_id": "g4", "name": "Stray", "parent": "r1"})

		path := s.graph().From(groupNode("g3"))
		expect.Equal(s, "the path", path.String(),
			"group Night > group Desk > group IT > role outer > role inner > role catalog_admin")
		expect.Equal(s, "its tables", path.Tables(), []string{groups, groups, groupRoles, nestedRoles, nestedRoles})
		expect.Equal(s, "a group whose parent is a role", s.graph().Name(groupNode("g4")), "g4")
		expect.Equal(s, "the trust", trustOf(s.graph()), trust{})
	})
}

func TestAPathToARoleWhoseRowIsHiddenIsStillFound(t *testing.T) {
	atSite(t, func(s *site) {
		s.insert(groupRoles, sim.Row{"group": "g", "role": catalog.SecurityAdminID})
		expect.Equal(s, "the path", s.pathOf(groupNode("g")), "group g > role security_admin")
	})
}

func TestTheGraphIsReadAgainAfterOneOfItsTablesChangesOrAfterAnHour(t *testing.T) {
	atSite(t, func(s *site) {
		first := s.graph()
		s.insert(groupRoles, sim.Row{"group": "a", "role": catalog.AdminID})
		s.NoteChange(grants)
		expect.Equal(s, "after a change elsewhere it is the same graph", s.graph().Graph == first.Graph, true)
		s.NoteChange(groupRoles)
		expect.Equal(s, "after its own", s.pathOf(groupNode("a")), "group a > role admin")

		s.insert(groupRoles, sim.Row{"group": "b", "role": catalog.AdminID})
		before := s.requests.Load()
		time.Sleep(59 * time.Minute)
		expect.Equal(s, "within the hour", s.pathOf(groupNode("b")), "")
		expect.Equal(s, "requests within the hour", s.requests.Load(), before)
		time.Sleep(time.Minute)
		expect.Equal(s, "after it", s.pathOf(groupNode("b")), "group b > role admin")
	})
}

func TestAGraphThatChangesWhileItIsReadIsNotKept(t *testing.T) {
	atSite(t, func(s *site) {
		s.insert(groupRoles, sim.Row{"group": "a", "role": catalog.AdminID})
		change := sync.OnceFunc(func() {
			s.insert(groupRoles, sim.Row{"group": "b", "role": catalog.AdminID})
			s.NoteChange(groupRoles)
		})
		s.Instance.Configure(func(o *sim.Options) {
			o.Fault = func(r sim.Request) sim.Fault {
				if r.Table == groups { // It is read last.
					change()
				}
				return nil
			}
		})
		expect.Equal(s, "at first", s.pathOf(groupNode("b")), "")
		expect.Equal(s, "next", s.pathOf(groupNode("b")), "group b > role admin")
	})
}

func TestAGraphFromAnOutageIsOwedAndNotKept(t *testing.T) {
	atSite(t, func(s *site) {
		s.fail(groupRoles, http.StatusServiceUnavailable)
		expect.Equal(s, "never read", trustOf(s.graph()), trust{IsPartial: true, IsOwed: true})
		s.fail("", 0)
		time.Sleep(time.Second)
		expect.Equal(s, "after the outage", trustOf(s.graph()), trust{})

		s.NoteChange(groupRoles)
		s.fail(groupRoles, http.StatusServiceUnavailable)
		expect.Equal(s, "read before", trustOf(s.graph()), trust{IsOwed: true})
	})
}

func TestWithoutAnInstanceOnlyTheWellKnownRolesAreKnown(t *testing.T) {
	l := access.NewLookup(lookup.Offline())
	known := l.Graph(t.Context())
	expect.Equal(t, "the trust", trustOf(known), trust{IsPartial: true})
	expect.Equal(t, "admin", known.From(admin).Reach, catalog.Admin)
	expect.Equal(t, "accounts", l.Accounts(t.Context(), "jo"), nil)
	l.NoteChange(groupRoles)
	expect.Equal(t, "after a change it is the same graph", l.Graph(t.Context()).Graph == known.Graph, true)
}

func TestAnAccountHoldsItsGrantsItsGroupsAndTheTimedGrantsThatHaveNotEnded(t *testing.T) {
	atSite(t, func(s *site) {
		now := time.Now().UTC()
		end := now.Add(time.Minute)
		s.insert(grants, sim.Row{"user": "JO", "role": "inner", "inherited": "true"})
		s.insert(grants, sim.Row{"user": "kim", "role": "other"})
		s.insert(memberships, sim.Row{"user": "jo", "group": "desk"})
		s.insert(timedGrants, sim.Row{"user": "jo", "role": "lent", "end_time": sim.Stamp(end)})
		want := []access.Holding{
			{Node: roleNode("inner"), IsInherited: true, Since: now},
			{Node: groupNode("desk"), Since: now},
		}
		held := s.heldByJo().Holdings
		expect.Equal(s, "at first", len(held), 3)
		expect.Equal(s, "the timed grant", held[len(held)-1].Node, roleNode("lent"))
		time.Sleep(time.Minute)
		expect.Equal(s, "at the end", s.heldByJo(), access.Held{Holdings: want})
	})
}

func TestHoldingsAreReadAgainForALaterEvent(t *testing.T) {
	atSite(t, func(s *site) {
		s.heldByJo()
		time.Sleep(time.Minute)
		s.insert(grants, sim.Row{"user": "jo", "role": "new"})
		expect.Equal(s, "for an earlier event", len(s.heldByJo().Holdings), 0)
		expect.Equal(s, "for this one", len(s.Holdings(s.Context(), time.Now(), []string{"jo"})["jo"].Holdings), 1)
	})
}

func TestHoldingsArePartialUnlessOnlyATableThatReleasesLackIsRefused(t *testing.T) {
	for _, tt := range []struct {
		table  string
		status int
		want   trust
	}{
		{table: grants, status: http.StatusForbidden, want: trust{IsPartial: true}},
		{table: memberships, status: http.StatusForbidden, want: trust{IsPartial: true}},
		{table: timedGrants, status: http.StatusForbidden, want: trust{}},
		{table: grants, status: http.StatusServiceUnavailable, want: trust{IsPartial: true, IsOwed: true}},
		{table: timedGrants, status: http.StatusServiceUnavailable, want: trust{IsPartial: true, IsOwed: true}},
	} {
		atSite(t, func(s *site) {
			s.fail(tt.table, tt.status)
			for range 3 { // The first refusals are taken for an outage.
				s.heldByJo()
				time.Sleep(time.Minute)
			}
			held := s.heldByJo()
			got := trust{IsPartial: held.IsPartial, IsOwed: held.IsOwed}
			expect.Equal(s, fmt.Sprint(tt.table, " ", tt.status), got, tt.want)
		})
	}
}

func TestAHiddenGrantMakesHoldingsPartial(t *testing.T) {
	atSite(t, func(s *site) {
		s.Instance.InsertHidden(grants, time.Now(), sim.Row{"user": "jo", "role": catalog.AdminID})
		expect.Equal(s, "jo's", s.heldByJo(), access.Held{IsPartial: true})
	})
}

func TestAnAccountIsFoundByItsNameOrItsID(t *testing.T) {
	atSite(t, func(s *site) {
		s.insert(catalog.Users, sim.Row{"sys_id": sim.UserID, "user_name": "loader", "identity_type": "machine"})
		s.insert(catalog.Users, sim.Row{"sys_id": "2", "user_name": "jo"})
		found := s.Accounts(s.Context(), sim.UserID, "Jo", "kim")
		expect.Equal(s, "by id", found.Of(sim.UserID).Value, access.Account{ID: sim.UserID, Name: "loader", IsMachine: true})
		expect.Equal(s, "by name", found.Of("jo").Value, access.Account{ID: "2", Name: "jo"})
		expect.Equal(s, "nobody", found.Of("kim").State, lookup.Absent)
	})
}

func TestANewAccountIsFoundWithinFiveMinutes(t *testing.T) {
	atSite(t, func(s *site) {
		state := func() lookup.State { return s.Accounts(s.Context(), "kim").Of("kim").State }
		state()
		s.insert(catalog.Users, sim.Row{"user_name": "kim"})
		time.Sleep(4 * time.Minute)
		expect.Equal(s, "after four minutes", state(), lookup.Absent)
		time.Sleep(time.Minute)
		expect.Equal(s, "after five", state(), lookup.Found)
	})
}

func TestTheAdaptersAccountKeepsItsNameWhenItIsRenamed(t *testing.T) {
	atSite(t, func(s *site) {
		s.insert(catalog.Users, sim.Row{"sys_id": sim.UserID, "user_name": "lc.reader"})
		s.insert(catalog.Users, sim.Row{"user_name": "jo"})
		s.OwnName(s.Context())
		s.Instance.Update(catalog.Users, sim.UserID, time.Now(), sim.Row{"user_name": "other"})
		time.Sleep(100 * 24 * time.Hour)
		expect.Equal(s, "its name", s.OwnName(s.Context()).Value, "lc.reader")
	})
}

func TestTheAdaptersOwnNameIsNeverGuessed(t *testing.T) {
	for what, tt := range map[string]struct {
		fault sim.Fault
		want  lookup.Answer[string]
	}{
		"no row": {
			fault: sim.Body(`{"result":[]}`),
			want:  lookup.Answer[string]{State: lookup.Absent},
		},
		"a hidden name": {
			fault: sim.Body(`{"result":[{"sys_id":"1"}]}`),
			want:  lookup.Answer[string]{State: lookup.Absent},
		},
		"a dropped condition": {
			fault: sim.Body(`{"result":[{"sys_id":"1","user_name":"jo"},{"sys_id":"2","user_name":"kim"}]}`),
			want:  lookup.Answer[string]{State: lookup.Absent},
		},
		"an outage": {
			fault: sim.Status(http.StatusServiceUnavailable),
			want:  lookup.Answer[string]{IsOwed: true},
		},
	} {
		atSite(t, func(s *site) {
			s.Instance.Configure(func(o *sim.Options) { o.Fault = func(sim.Request) sim.Fault { return tt.fault } })
			expect.Equal(s, what, s.OwnName(s.Context()), tt.want)
		})
	}
}
