package assess

import (
	"cmp"
	"slices"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/access"
)

const (
	scriptWriterRole = "snc_required_script_writer_permission"
	mfaExemptGroup   = "MFA Exempted User Group"
)

// holder is an account that has a path to admin now.
type holder struct {
	*user
	ways  []way         // the best first
	given []access.Node // its roles and groups, without those that it inherits
}

// way is a path to admin, and the grant with which it begins.
// An inherited grant has a way of its own only if nothing else that the account has explains it.
type way struct {
	access.Path
	grant
}

func (h *holder) reach() catalog.Reach { return h.ways[0].Reach }

// pathNeeds are the tables that decide which accounts have a path to admin.
func pathNeeds() []need {
	decidesAccess := func(t *catalog.Table) bool { return t.Is(catalog.Access) || t.HoldsGrants() }
	return allOf(catalog.NamesOf(decidesAccess)...)
}

// holderNeeds are what decides who has a path to admin and can sign in, and some further tables.
func holderNeeds(further ...string) []need {
	return slices.Concat(pathNeeds(), []need{{topic: onlyActiveLoginProperty}}, allOf(further...))
}

// solveHolders finds the accounts that have a path to admin. Both the roles that the instance has
// stored as inherited and those that follow from the graph count.
func (f *facts) solveHolders() {
	ways, given := f.followGrants()
	for id := range ways {
		h := &holder{
			user:  f.userWithID(id),
			ways:  ways[id],
			given: given[id],
		}
		slices.SortStableFunc(h.ways, func(a, b way) int { return access.Compare(a.Path, b.Path) })
		f.holders = append(f.holders, h)
	}
	slices.SortFunc(f.holders, func(a, b *holder) int {
		return cmp.Or(
			cmp.Compare(b.reach(), a.reach()),
			cmp.Compare(a.name, b.name),
			cmp.Compare(a.id, b.id),
		)
	})
	f.doubtInactiveHolders()
}

// followGrants returns, by account id, the ways to admin and the roles and groups that are given.
// A grant that is not in effect gives no way, and explains no inherited grant. It goes into f.idleGrants.
func (f *facts) followGrants() (ways map[string][]way, given map[string][]access.Node) {
	ways = map[string][]way{}
	given = map[string][]access.Node{}
	paths := map[access.Node]access.Path{} // Many accounts share each.

	f.eachGrant(func(g grant) {
		isExplained := g.isInherited && f.anyGives(given[g.user], g.gives)
		if isExplained {
			return
		}
		if g.standing == inEffect && !g.isInherited {
			given[g.user] = append(given[g.user], g.gives)
		}

		path, isKnown := paths[g.gives]
		if !isKnown {
			path = f.graph.From(g.gives)
			paths[g.gives] = path
		}
		if path.Reach == catalog.NoReach {
			return
		}
		if g.standing == inEffect {
			ways[g.user] = append(ways[g.user], way{Path: path, grant: g})
		} else {
			f.idleGrants = append(f.idleGrants, g)
		}
	})
	return ways, given
}

// doubtInactiveHolders adds a doubt if it matters whether inactive accounts may sign in, and that could not be read.
func (f *facts) doubtInactiveHolders() {
	dependsOnIt := func(h *holder) bool {
		isOnlyInactive := h.isInactive && !h.isLockedOut
		return isOnlyInactive || f.goneAccounts[h.id]
	}
	if f.inactiveMaySignIn() == maybe && slices.ContainsFunc(f.holders, dependsOnIt) {
		why := onlyActiveLoginProperty + " cannot be read, so inactive accounts may be able to sign in"
		f.addDoubt(onlyActiveLoginProperty, closedTable(propertyTable, why))
	}
}

// holds reports whether an account has a role or group of some name, in any way.
func (f *facts) holds(h *holder, kind access.Kind, name string) bool {
	for _, wanted := range f.graph.Named(kind, name) {
		if f.anyGives(h.given, wanted) {
			return true
		}
	}
	return false
}

// powerfulAccounts returns the holders that can be used, without those whose path most fulfillers have.
func (f *facts) powerfulAccounts() []*holder {
	var powerful []*holder
	for _, h := range f.holders {
		if h.reach() >= catalog.Likely && f.isUsable(h.user) {
			powerful = append(powerful, h)
		}
	}
	return powerful
}

// result returns a result about the account, which ends with its best path.
func (h *holder) result(evidence string) result { return h.resultBy(h.ways[0], evidence) }

// resultBy returns a result about the account, which ends with one of its paths.
// It is only of medium severity if that path does not yet make the account an administrator.
func (h *holder) resultBy(w way, evidence string) result {
	one := result{
		subject:  h.name,
		table:    userTable,
		id:       h.id,
		evidence: evidence + " Its path: " + pathInWords(w.Path) + ".",
	}
	if w.Reach < catalog.Admin {
		one.severity = Medium
	}
	return one
}
