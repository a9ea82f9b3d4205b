package assess

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/access"
)

// link is a row that gives an account a role or a group, in the small form in which it is kept.
type link struct {
	id, user, to string
	state        string // of a grant; empty if it is active
	created      time.Time
}

func linkOf(r row, column string) link {
	l := link{id: r[catalog.ID], user: r["user"], to: r[column], created: record.Time(r[catalog.CreatedOn])}
	if !strings.EqualFold(r["state"], "active") {
		l.state = r["state"]
	}
	return l
}

func (f *facts) takeMembership(r row) { f.members = append(f.members, linkOf(r, "group")) }

// takeDirectGrant and takeInheritedGrant test the column again, in case the instance has dropped the condition.
func (f *facts) takeDirectGrant(r row) {
	if r["inherited"] != "true" {
		f.direct = append(f.direct, linkOf(r, "role"))
	}
}

func (f *facts) takeInheritedGrant(r row) {
	if r["inherited"] == "true" {
		f.inherited = append(f.inherited, linkOf(r, "role"))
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

// grant is any row that gives an account a role or a group: a direct, inherited or time-limited grant, or a membership.
type grant struct {
	link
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
	case state == "":
		return inEffect
	case endedState.MatchString(state):
		return ended
	case unapprovedState.MatchString(state):
		return unapproved
	}
	return inEffect
}

// timedGrant takes a time that cannot be read as no limit.
func (f *facts) timedGrant(r row) grant {
	g := grant{
		link:  linkOf(r, "role"),
		table: timedTable,
		gives: roleNode(r["role"]),
		from:  record.Time(r["start_time"]),
		until: record.Time(r["end_time"]),
	}
	hasExpired := !g.until.IsZero() && !g.until.After(f.now)
	switch {
	case r["active"] == "false" || hasExpired:
		g.standing = ended
	case g.from.After(f.now):
		g.standing = notBegun
	}
	return g
}

// grants visits all of them, the inherited ones last. This is the one place that decides whether a grant counts.
func (f *facts) grants() iter.Seq[grant] {
	return func(yield func(grant) bool) {
		goesOn := true
		visit := func(g grant) {
			if g.standing != ended && f.isGone(g.user) {
				g.standing = withoutAccount
			}
			if goesOn && g.user != "" {
				goesOn = yield(g)
			}
		}
		for _, l := range f.direct {
			visit(grant{link: l, table: grantTable, gives: roleNode(l.to), standing: standingOfState(l.state)})
		}
		for _, l := range f.members {
			visit(grant{link: l, table: memberTable, gives: groupNode(l.to)})
		}
		for _, r := range f.rows[timedTable] {
			visit(f.timedGrant(r))
		}
		for _, l := range f.inherited {
			standing := standingOfState(l.state)
			visit(grant{link: l, table: grantTable, gives: roleNode(l.to), standing: standing, isInherited: true})
		}
	}
}

// isGone reports whether nobody can sign in as an account because it has no row.
// A stock query rule makes an inactive account look the same, which matters only where those may sign in.
func (f *facts) isGone(userID string) bool {
	return f.goneAccounts[userID] && f.inactiveMaySignIn() == no
}

// unseenAccounts returns the ids of the accounts that have a grant which leads to admin, and whose rows were not read.
func (f *facts) unseenAccounts() []string {
	var ids []string
	for g := range f.grants() {
		if f.users[g.user] == nil && g.standing != ended && f.graph.From(g.gives).Reach != catalog.NoReach {
			ids = append(ids, g.user)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
