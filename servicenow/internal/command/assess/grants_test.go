package assess

import (
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// adminNamed says how an account is listed among those with a path to admin, or "" if it is not.
func adminNamed(a Assessment, name string) string {
	for _, admin := range a.Admins {
		switch {
		case admin.User != name:
		case admin.CanSignIn == nil:
			return admin.Reach + ", may sign in"
		case *admin.CanSignIn:
			return admin.Reach + ", can sign in"
		default:
			return admin.Reach + ", cannot sign in"
		}
	}
	return ""
}

func TestOnlyAGrantInEffectMakesAnAdministratorOrExplainsAnInheritedGrant(t *testing.T) {
	inCompany(t, func(b *bench) {
		between := func(fromDays, untilDays int, active string) sim.Row {
			return sim.Row{
				"active":     active,
				"start_time": sim.Stamp(daysAgo(b, -fromDays)),
				"end_time":   sim.Stamp(daysAgo(b, -untilDays)),
			}
		}
		const asTimed = "time-limited-grant"
		cases := []struct {
			name, table string
			columns     sim.Row
			counts      bool
			reportedBy  string
		}{
			{name: "running", table: timedGrantTable, columns: between(-1, 2, "true"), counts: true, reportedBy: asTimed},
			{name: "endless", table: timedGrantTable, columns: sim.Row{}, counts: true, reportedBy: asTimed},
			{name: "ended", table: timedGrantTable, columns: between(-9, -5, "true")},
			{name: "switched.off", table: timedGrantTable, columns: between(-1, 2, "false")},
			{name: "future", table: timedGrantTable, columns: between(3, 6, "true"), reportedBy: asTimed},
			{name: "active", table: grantTable, columns: sim.Row{"state": "active"}, counts: true},
			{name: "odd.state", table: grantTable, columns: sim.Row{"state": "u_reviewed"}, counts: true},
			{name: "leaving", table: grantTable, columns: sim.Row{"state": "pending_removal"}, counts: true},
			{name: "pending", table: grantTable, columns: sim.Row{"state": "Pending"}, reportedBy: "pending-grant"},
			{name: "rejected", table: grantTable, columns: sim.Row{"state": "rejected"}},
		}
		for _, c := range cases {
			for _, name := range []string{c.name, c.name + ".inherits"} {
				c.columns["user"] = add(b, userTable, sim.Row{"user_name": name, "active": "true"})
				c.columns["role"] = catalog.AdminID
				add(b, c.table, c.columns)
			}
			add(b, grantTable, sim.Row{"user": c.columns["user"], "role": catalog.AdminID, "inherited": "true"})
		}

		a := assess(b)
		for _, c := range cases {
			expect.Equal(b, c.name+" is listed", adminNamed(a, c.name) != "", c.counts)
			for _, check := range []string{"time-limited-grant", "pending-grant"} {
				expect.Equal(b, c.name+" in "+check, verdictOn(a, check, c.name) != "", check == c.reportedBy)
			}
			heir := c.name + ".inherits"
			expect.Equal(b, heir, adminNamed(a, heir), "admin, can sign in")
			expect.Equal(b, heir+" is explained", verdictOn(a, "unexplained-grant", "admin for "+heir) == "", c.counts)
		}
	})
}

func TestAGrantWhoseEndIsHiddenCountsAndLeavesItsChecksUnknown(t *testing.T) {
	inCompany(t, func(b *bench) {
		b.Instance.Configure(func(o *sim.Options) { o.HiddenFields[timedGrantTable+".end_time"] = true })
		a := assess(b)
		expect.Equal(b, "dana", adminNamed(a, "dana"), "admin, can sign in")
		expect.Equal(b, "unchecked", uncheckedTables(a, High), []string{timedGrantTable})
	})
}

func TestAPendingGrantThatIsInheritedMakesNoAdministrator(t *testing.T) {
	inCompany(t, func(b *bench) {
		addGrant(b, userID(b, "abel"), "admin", sim.Row{"inherited": "true", "state": "pending"})
		a := assess(b)
		expect.Equal(b, "listed", adminNamed(a, "abel"), "")
		expect.Equal(b, "reported", verdictOn(a, "pending-grant", "abel"), "fail medium")
	})
}

func TestAnAccountThatIsGoneIsToldFromOneThatIsHidden(t *testing.T) {
	inCompany(t, func(b *bench) {
		gone, hidden := userID(b, "contractor.lee"), userID(b, "sam")
		b.Instance.Delete(userTable, gone)
		b.Instance.Hide(userTable, hidden)
		a := assess(b)
		expect.Equal(b, "the one that is gone", adminNamed(a, gone), "")
		expect.Equal(b, "the hidden one", adminNamed(a, hidden), "admin, may sign in")
		expect.Equal(b, "left behind", subjects(a, "grant-without-account", Fail), []string{gone})

		add(b, propertyTable, sim.Row{"name": onlyActiveLoginProperty, "value": "false"})
		expect.Equal(b, "where it may be inactive, and those sign in", adminNamed(assess(b), gone), "admin, may sign in")
	})
}

func TestDirectGrantsAreReadWithoutTheRightToAskForRanges(t *testing.T) {
	inCompany(t, func(b *bench) {
		b.Instance.Configure(func(o *sim.Options) {
			o.NoRange[grantTable+".inherited"] = true
			o.DropDeniedTerms = true
		})
		expect.Equal(b, "sam", adminNamed(assess(b), "sam"), "admin, can sign in")
	})
}

func TestOnlyAKnownStateKeepsAGrantFromCounting(t *testing.T) {
	for want, states := range map[standing][]string{
		ended:      {"rejected", "denied", "canceled", "Cancelled", "revoked", "expired", "inactive"},
		unapproved: {"pending", "requested", "pending_approval", "Awaiting Approval"},
		inEffect:   {"", "approved", "pending_removal", "not_rejected", "expired_soon", "was_pending"},
	} {
		for _, state := range states {
			expect.Equal(t, state, standingOfState(state), want)
		}
	}
}
