package assess

import (
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func TestAnAccountCanSignInOnlyIfItIsActiveAndNotLockedOut(t *testing.T) {
	onQuietInstance(t, func(b *bench) {
		addHolder(b, "active", "admin", nil)
		addHolder(b, "inactive", "admin", sim.Row{"active": "false"})
		addHolder(b, "locked", "admin", sim.Row{"locked_out": "true"})
		expectAnswers := func(when, active, inactive, locked string) {
			a := assess(b)
			expect.Equal(b, when+", the active one", adminNamed(a, "active"), "admin, "+active+" sign in")
			expect.Equal(b, when+", the inactive one", adminNamed(a, "inactive"), "admin, "+inactive+" sign in")
			expect.Equal(b, when+", the locked one", adminNamed(a, "locked"), "admin, "+locked+" sign in")
		}
		expectAnswers("by default", "can", "cannot", "cannot")

		hideColumn(b, "sys_user.locked_out")
		expectAnswers("without locked_out", "may", "cannot", "may")

		b.Instance.Configure(func(o *sim.Options) { clear(o.HiddenFields) })
		property := setProperty(b, onlyActiveLoginProperty, "false")
		expectAnswers("where inactive accounts sign in", "can", "can", "cannot")

		b.Instance.Hide(propertyTable, property)
		expectAnswers("where that is hidden", "can", "may", "cannot")

		hideColumn(b, "sys_user.active")
		expectAnswers("without active", "may", "may", "cannot")
	})
}

func TestAdminsAreListedNearestFirstWithAllTheirPaths(t *testing.T) {
	onQuietInstance(t, func(b *bench) {
		addHolder(b, "abe", "sn_cmdb_editor", nil)
		addHolder(b, "zoe", "admin", nil)
		addHolder(b, "plain", "itil", nil)
		addGrant(b, "", "admin", nil)

		ann := addAccount(b, "ann", sim.Row{"last_login_time": stampDaysAgo(200), "identity_type": "machine"})
		addGrant(b, ann, "impersonator", sim.Row{"state": "u_reviewed"})
		addGrant(b, ann, "import_admin", sim.Row{"inherited": "true", "state": "Active"})
		addGrant(b, ann, "snc_required_script_writer_permission", nil)
		add(b, timedGrantTable, sim.Row{"user": ann, "role": catalog.AdminID, "end_time": stampIn(when.Day)})
		join(b, ann, mfaExemptGroup, "admin")

		a := assess(b)
		var order []string
		for _, admin := range a.Admins {
			order = append(order, admin.User+" "+admin.Reach)
		}
		expect.Equal(b, "order", order, []string{"ann admin", "zoe admin", "abe common"})

		role := func(name string) Step { return Step{Kind: "role", Name: name} }
		expect.Equal(b, "ann", a.Admins[0], Admin{
			User:            "ann",
			Instance:        a.Instances[0],
			Link:            catalog.Link(a.Instances[0], "sys_user", ann),
			Reach:           "admin",
			CanSignIn:       new(true),
			IsMachine:       true,
			IsDormant:       true,
			IsExemptFromMFA: true,
			MayWriteScripts: true,
			LastLogin:       today.AddDate(0, 0, -200),
			Paths: []Path{
				{Steps: []Step{role("admin")}, How: "can do anything", Until: today.Add(when.Day)},
				{Steps: []Step{{Kind: "group", Name: mfaExemptGroup}, role("admin")}, How: "can do anything"},
				{Steps: []Step{role("import_admin")}, How: "has been shown to lead to admin", IsUnexplained: true},
				{Steps: []Step{role("impersonator")}, How: "can take other identities", State: "u_reviewed"},
			},
		})
		zoe := a.Admins[1]
		hasNote := zoe.IsMachine || zoe.IsDormant || zoe.IsExemptFromMFA || zoe.MayWriteScripts
		expect.Equal(b, "zoe has a note", hasNote, false)
	})
}
