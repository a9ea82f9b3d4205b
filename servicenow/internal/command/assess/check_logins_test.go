package assess

import (
	"slices"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// annInHistory returns the rows of an account that signed in yesterday, and of a history that reaches back 60 days.
// The history has rows of the account from some days ago.
func annInHistory(role string, columns sim.Row, loginDays ...int) func(*bench) {
	return func(b *bench) {
		addOld(b, 60, loginTable, sim.Row{"user": nobodysID})
		user := addHolder(b, "ann", role, columns)
		for _, days := range loginDays {
			addOld(b, days, loginTable, sim.Row{"user": user})
		}
	}
}

var loginCases = casesOf("login-without-record", []checkCase{{
	name:     "no row",
	given:    annInHistory("admin", nil),
	want:     "ann: fail low",
	evidence: "last logged in on 2026-05-31. The login history reaches back to 2026-04-02",
}, {
	name:  "a row of that day",
	given: annInHistory("admin", nil, 1),
}, {
	name:  "a row that was written a little later",
	given: annInHistory("admin", sim.Row{"last_login_time": stampIn(-25 * time.Hour)}, 1),
}, {
	name:  "a row of 30 days before",
	given: annInHistory("admin", nil, 31),
}, {
	name:  "a row of 31 days before",
	given: annInHistory("admin", nil, 32),
	want:  "ann: fail low",
}, {
	name:  "a login on the history's first day",
	given: annInHistory("admin", sim.Row{"last_login_time": stampIn(-60*when.Day + 23*time.Hour)}),
}, {
	name:  "a login on the history's second day",
	given: annInHistory("admin", sim.Row{"last_login_time": stampIn(-60*when.Day + 25*time.Hour)}),
	want:  "ann: fail low",
}, {
	name:  "a machine",
	given: annInHistory("admin", sim.Row{"identity_type": "machine"}),
}, {
	name:  "not yet an administrator",
	given: annInHistory("import_admin", nil),
}, {
	name:  "the history is empty",
	given: ann("admin", nil),
}, {
	name: "a busy administrator fills the first page",
	given: func(b *bench) {
		annInHistory("admin", nil, slices.Repeat([]int{1}, 250)...)(b)
		bob := addHolder(b, "bob", "admin", sim.Row{"last_login_time": stampDaysAgo(50)})
		addOld(b, 50, loginTable, sim.Row{"user": bob})
	},
}, {
	name: "the request for its rows fails",
	given: func(b *bench) {
		annInHistory("admin", nil)(b)
		failRequests(b, loginTable, "userIN")
	},
	want: "administrators' logins that the history lacks (sys_user_login_history): unknown low",
}, {
	name: "its row is hidden",
	given: func(b *bench) {
		annInHistory("admin", nil)(b)
		b.Instance.InsertHidden(loginTable, daysAgo(b, 1), sim.Row{"user": userID(b, "ann")})
	},
	want:     "administrators' logins that the history lacks (sys_user_login_history): unknown low",
	evidence: "ACLs hide some of its rows.*The role user_login_history_viewer does that",
}})

func TestAnAdministratorsLoginThatTheHistoryShouldHoldAndLacksIsASign(t *testing.T) {
	loginCases.run(t)
}
