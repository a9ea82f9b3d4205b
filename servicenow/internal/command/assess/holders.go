package assess

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/access"
)

const (
	inactiveLoginProperty = "glide.authenticate.only.allow.active.user.login"
	scriptWriterRole      = "snc_required_script_writer_permission"
	mfaExemptGroup        = "MFA Exempted User Group"

	// These are the periods without a login that ServiceNow's Security Center calls dormant.
	dormantPersonDays  = 30
	dormantMachineDays = 100
)

// holder is an account that has a path to admin now.
type holder struct {
	*user
	ways []way         // the best first
	has  []access.Node // the roles and groups that it is given, other than by inheritance
}

// way is a path to admin, and the grant with which it begins. If that is inherited, nothing explains it.
type way struct {
	access.Path
	grant
}

func (h *holder) reach() catalog.Reach { return h.ways[0].Reach }

// solveGraph finds each role's and group's path to admin. It first adds the instance's own routes,
// which are the roles that an ACL lets write a table of scripts without a further test.
func (f *facts) solveGraph() {
	for _, id := range slices.Sorted(maps.Keys(f.acls)) {
		a := f.acls[id]
		if !a.opensCodeToItsRoles() {
			continue
		}
		how := "may " + a.operation + " rows of " + a.name + ", which hold scripts"
		power := catalog.Power{Reach: catalog.Likely, How: how}
		for _, role := range a.roles {
			name := f.roleName(role)
			isPlatformRole := strings.HasPrefix(name, "snc_") || name == "nobody" || name == "maint"
			if !isPlatformRole {
				f.graph.Empower(roleNode(role), power)
			}
		}
	}
	f.graph.Solve()
}

// solveHolders finds the accounts with a path to admin, by the union of the stored roles and the computed ones.
// A grant that is not in effect gives no path, and explains no inherited grant.
func (f *facts) solveHolders() {
	holders := map[string]*holder{}
	given := map[string][]access.Node{}
	paths := map[access.Node]access.Path{}
	for g := range f.grants() {
		if g.isInherited && f.anyGives(given[g.user], g.gives) {
			continue
		}
		if g.standing == inEffect && !g.isInherited {
			given[g.user] = append(given[g.user], g.gives)
		}
		path, isKnown := paths[g.gives]
		if !isKnown {
			path = f.graph.From(g.gives)
			paths[g.gives] = path
		}
		if path.Reach == catalog.NoReach || g.standing == ended {
			continue
		}
		if g.standing != inEffect {
			f.idleGrants = append(f.idleGrants, g)
			continue
		}
		if holders[g.user] == nil {
			holders[g.user] = &holder{user: cmp.Or(f.users[g.user], &user{id: g.user, name: g.user})}
		}
		holders[g.user].ways = append(holders[g.user].ways, way{Path: path, grant: g})
	}

	for id, h := range holders {
		h.has = given[id]
		slices.SortStableFunc(h.ways, func(a, b way) int { return access.Compare(a.Path, b.Path) })
		f.holders = append(f.holders, h)
	}
	slices.SortFunc(f.holders, func(a, b *holder) int {
		return cmp.Or(cmp.Compare(b.reach(), a.reach()), cmp.Compare(a.name, b.name), cmp.Compare(a.id, b.id))
	})
	f.doubtInactiveHolders()
}

// doubtInactiveHolders adds a doubt if it matters whether inactive accounts may sign in, and that could not be read.
func (f *facts) doubtInactiveHolders() {
	mayBeInactive := func(h *holder) bool { return (h.isInactive && !h.isLockedOut) || f.goneAccounts[h.id] }
	if f.inactiveMaySignIn() == maybe && slices.ContainsFunc(f.holders, mayBeInactive) {
		why := inactiveLoginProperty + " cannot be read, so inactive accounts may be able to sign in"
		f.addDoubt(inactiveLoginProperty, closedTable(propertyTable, why))
	}
}

// anyGives reports whether some of the roles and groups pass another on.
func (f *facts) anyGives(given []access.Node, wanted access.Node) bool {
	return slices.ContainsFunc(given, func(n access.Node) bool { return f.graph.Gives(n, wanted) })
}

// gets reports whether an account has a role or group of some name, in any way.
func (f *facts) gets(h *holder, kind access.Kind, name string) bool {
	return slices.ContainsFunc(f.graph.Named(kind, name), func(wanted access.Node) bool { return f.anyGives(h.has, wanted) })
}

// certainty is the answer to a question that the facts may leave open.
type certainty int

const (
	maybe certainty = iota
	yes
	no
)

func (f *facts) inactiveMaySignIn() certainty {
	onlyActive, isKnown := f.effective(inactiveLoginProperty, "true")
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

func (f *facts) isDormant(u *user) bool {
	days := dormantPersonDays
	if u.isMachine {
		days = dormantMachineDays
	}
	return u.isLastLoginKnown && cmp.Or(u.lastLogin, u.created).Before(f.now.AddDate(0, 0, -days))
}

// isUsable reports whether an account can sign in, or nothing that was read of it says otherwise.
func (f *facts) isUsable(u *user) bool {
	answer := f.canSignIn(u)
	return answer == yes || (answer == maybe && !u.isInactive)
}

// notable returns the usable accounts whose path is not one that most fulfillers have.
func (f *facts) notable() []*holder {
	var notable []*holder
	for _, h := range f.holders {
		if h.reach() >= catalog.Likely && f.isUsable(h.user) {
			notable = append(notable, h)
		}
	}
	return notable
}

// pathInWords spells a path, and says what its last role can do unless that is obvious.
func pathInWords(p access.Path) string {
	if p.Reach == catalog.Admin {
		return p.String()
	}
	return p.String() + ", which " + p.How
}
