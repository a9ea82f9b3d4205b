package assess

import (
	"regexp"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/distinct"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/access"
)

var membershipSource = source{
	table:   memberTable,
	columns: "sys_created_on user group",
	take:    (*facts).takeMembership,
}

var directGrantSource = source{
	table:    grantTable,
	columns:  "sys_created_on user role inherited",
	optional: "state",
	// Not inherited!=true: an instance drops that in silence for an account that may not ask for ranges.
	condition: "inherited=false^ORinheritedISEMPTY",
	take:      (*facts).takeDirectGrant,
}

var inheritedGrantSource = source{
	table:     grantTable,
	columns:   "sys_created_on user role inherited",
	optional:  "state",
	condition: "inherited=true",
	take:      (*facts).takeInheritedGrant,
}

var timedGrantSource = source{
	table:    timedGrantTable,
	columns:  "sys_created_on user role end_time",
	optional: "active start_time",
	mayLack: func(_ *facts, r row, column string) bool {
		return column == "end_time" && r["active"] == "false"
	},
}

// assignment is what is kept of a row that gives an account a role or a group.
type assignment struct {
	id      string
	user    string // the account's id
	held    string // the role's or the group's id
	state   string // of a grant; empty if it is active
	created time.Time
}

func assignmentOf(table string, r row) assignment {
	confers := catalog.TableNamed(table).Confers
	a := assignment{
		id:      r[catalog.ID],
		user:    r[confers.Holder],
		held:    r[confers.Held],
		created: record.Time(r[catalog.CreatedOn]),
	}
	if !strings.EqualFold(r["state"], "active") {
		a.state = r["state"]
	}
	return a
}

func (f *facts) takeMembership(r row) {
	f.memberships = append(f.memberships, assignmentOf(memberTable, r))
}

// takeDirectGrant takes a grant. It tests the column again, in case the instance has dropped the condition.
func (f *facts) takeDirectGrant(r row) {
	if r["inherited"] != "true" {
		f.directGrants = append(f.directGrants, assignmentOf(grantTable, r))
	}
}

// takeInheritedGrant is the counterpart of takeDirectGrant.
func (f *facts) takeInheritedGrant(r row) {
	if r["inherited"] == "true" {
		f.inheritedGrants = append(f.inheritedGrants, assignmentOf(grantTable, r))
	}
}

// standing says whether a grant gives anything now, and if not, why.
type standing int

const (
	inEffect standing = iota
	unapproved
	notBegun
	ended
	withoutAccount
)

// grant is a direct, inherited or time-limited grant of a role, or a membership of a group.
type grant struct {
	assignment
	table       string
	gives       access.Node
	isInherited bool
	from, until time.Time // of a time-limited grant
	standing    standing
}

// ServiceNow documents no state of a grant but active. Only these states keep it from counting.
// Any other counts as a grant, so that an odd value cannot hide an administrator.
var (
	unapprovedState = regexp.MustCompile(`(?i)^(pending|requested|(pending|awaiting)[ _]approval)$`)
	endedState      = regexp.MustCompile(`(?i)^(rejected|denied|cancell?ed|revoked|expired|inactive)$`)
)

func standingOfState(state string) standing {
	switch {
	case state == "": // Nearly all are, so this spares them the patterns.
		return inEffect
	case endedState.MatchString(state):
		return ended
	case unapprovedState.MatchString(state):
		return unapproved
	}
	return inEffect
}

func roleGrant(a assignment) grant {
	return grant{
		assignment: a,
		table:      grantTable,
		gives:      roleNode(a.held),
		standing:   standingOfState(a.state),
	}
}

func inheritedGrant(a assignment) grant {
	g := roleGrant(a)
	g.isInherited = true
	return g
}

func membershipGrant(a assignment) grant {
	return grant{
		assignment: a,
		table:      memberTable,
		gives:      groupNode(a.held),
		standing:   inEffect,
	}
}

// timedGrant reads a time-limited grant. A start or an end that cannot be read counts as no limit.
func (f *facts) timedGrant(r row) grant {
	a := assignmentOf(timedGrantTable, r)
	g := grant{
		assignment: a,
		table:      timedGrantTable,
		gives:      roleNode(a.held),
		from:       record.Time(r["start_time"]),
		until:      record.Time(r["end_time"]),
	}
	hasExpired := !g.until.IsZero() && !g.until.After(f.now)
	switch {
	case r["active"] == "false" || hasExpired:
		g.standing = ended
	case g.from.After(f.now):
		g.standing = notBegun
	default:
		g.standing = inEffect
	}
	return g
}

// eachGrant visits every grant that has not ended, the inherited ones last.
// This is the one place that decides whether a grant counts.
func (f *facts) eachGrant(visit func(grant)) {
	offer := func(g grant) {
		if g.user == "" || g.standing == ended {
			return
		}
		if f.isGone(g.user) {
			g.standing = withoutAccount
		}
		visit(g)
	}
	for _, a := range f.directGrants {
		offer(roleGrant(a))
	}
	for _, a := range f.memberships {
		offer(membershipGrant(a))
	}
	for _, r := range f.rows[timedGrantTable] {
		offer(f.timedGrant(r))
	}
	for _, a := range f.inheritedGrants {
		offer(inheritedGrant(a))
	}
}

// unseenAccounts returns the ids of the accounts that have a grant which leads to admin, and whose rows were not read.
func (f *facts) unseenAccounts() []string {
	var ids []string
	f.eachGrant(func(g grant) {
		if f.users[g.user] == nil && f.graph.From(g.gives).Reach != catalog.NoReach {
			ids = append(ids, g.user)
		}
	})
	return distinct.Sorted(ids)
}
