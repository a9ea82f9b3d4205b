package assess

import (
	"cmp"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

const (
	// onlyActiveLoginProperty is true by default. If it is false, inactive accounts can sign in.
	onlyActiveLoginProperty = "glide.authenticate.only.allow.active.user.login"

	// These are the periods without a login that ServiceNow's Security Center calls dormant.
	dormantPersonDays  = 30
	dormantMachineDays = 100
)

var userSource = source{
	table: userTable,
	columns: "sys_created_on user_name active locked_out last_login_time " +
		"web_service_access_only internal_integration_user",
	optional: "identity_type",
	take:     (*facts).takeUser,
}

// user is what is kept of a row of sys_user.
type user struct {
	id        string
	name      string
	created   time.Time
	lastLogin time.Time

	isMachine   bool
	mayUseUI    bool
	isInactive  bool
	isLockedOut bool

	// These two are false if the row, or the columns that say so, could not be read.
	isStatusKnown    bool
	isLastLoginKnown bool
}

func (f *facts) takeUser(r row) {
	f.users[r[catalog.ID]] = &user{
		id:               r[catalog.ID],
		name:             cmp.Or(r["user_name"], r[catalog.ID]),
		created:          record.Time(r[catalog.CreatedOn]),
		lastLogin:        record.Time(r["last_login_time"]),
		isMachine:        catalog.IsMachine(r),
		mayUseUI:         r["web_service_access_only"] != "true",
		isInactive:       r["active"] == "false",
		isLockedOut:      r["locked_out"] == "true",
		isStatusKnown:    has(r, "active") && has(r, "locked_out"),
		isLastLoginKnown: has(r, "last_login_time"),
	}
}

// userWithID returns an account. One whose row could not be read has its id for a name.
func (f *facts) userWithID(id string) *user {
	if u := f.users[id]; u != nil {
		return u
	}
	return &user{id: id, name: id}
}

func (f *facts) userName(id string) string { return f.userWithID(id).name }

// certainty is the answer to a question that the facts may leave open.
type certainty int

const (
	maybe certainty = iota
	yes
	no
)

func (f *facts) inactiveMaySignIn() certainty {
	onlyActive, isKnown := f.propertyValue(onlyActiveLoginProperty, "true")
	switch {
	case !isKnown:
		return maybe
	case onlyActive == "false":
		return yes
	}
	return no
}

func (f *facts) canSignIn(u *user) certainty {
	switch {
	case u.isLockedOut:
		return no
	case u.isInactive:
		return f.inactiveMaySignIn()
	case !u.isStatusKnown:
		return maybe
	}
	return yes
}

// isUsable reports whether an account can sign in, or nothing that was read of it says otherwise.
func (f *facts) isUsable(u *user) bool {
	answer := f.canSignIn(u)
	if answer == maybe {
		return !u.isInactive
	}
	return answer == yes
}

// isGone reports whether nobody can sign in as an account, because it has no row.
// A stock query rule makes an inactive account look the same. So where those may sign in, none counts as gone.
func (f *facts) isGone(userID string) bool {
	return f.goneAccounts[userID] && f.inactiveMaySignIn() == no
}

// isDormant reports whether an account has long been unused. One that has never signed in counts from its creation.
func (f *facts) isDormant(u *user) bool {
	days := dormantPersonDays
	if u.isMachine {
		days = dormantMachineDays
	}
	unusedSince := cmp.Or(u.lastLogin, u.created)
	return u.isLastLoginKnown && unusedSince.Before(f.now.AddDate(0, 0, -days))
}
