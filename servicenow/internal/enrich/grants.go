package enrich

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/access"
)

// settledAfter is how long an account must have had a group or a role for that to be old.
const settledAfter = time.Hour

// grant is a row that confers a role or a group with some reach.
type grant struct {
	*row
	link link
	held access.Node
	path access.Path
}

// noteGrants says what each row confers, and whether that makes a new administrator or a new path to one.
func (e *Enricher) noteGrants(ctx context.Context, table *catalog.Table, rows []*row) {
	l := linkOf(table)
	namesNothing := func(r *row) bool { return r.text(l.Held) == "" && r.text(l.heldName()) == "" }
	rows = slices.DeleteFunc(slices.Clone(rows), namesNothing)
	if len(rows) == 0 {
		return
	}
	graph := e.Access.Graph(ctx)
	grants := grantsWithReach(l, graph, rows)

	var userIDs []string
	for _, g := range grants {
		if l.isToAccount() && g.isNew() && g.isWorthTelling() {
			userIDs = append(userIDs, g.text(l.Holder))
		}
	}
	holdings := e.Access.Holdings(ctx, latestTime(rows), userIDs)

	notes := make([]accessNote, len(grants))
	var givers []string
	for i, g := range grants {
		notes[i] = noteOf(g.path)
		notes[i].Holder = g.holderKey()
		notes[i].Gives = e.giftOf(g, graph, holdings[g.text(l.Holder)])
		if notes[i].Gives != givesNothingNew {
			givers = append(givers, g.giver())
		}
	}

	standings := e.standingsOf(ctx, latestTime(rows), givers)
	for i, g := range grants {
		if notes[i].Gives != givesNothingNew {
			notes[i].ActorReach = standings[g.giver()].note.Reach
		}
		g.set(activity.AccessKey, notes[i])
	}
}

// grantsWithReach returns the rows that lead towards admin.
// If the graph lacks an answer, any row may lead further than it seems.
func grantsWithReach(l link, graph access.Known, rows []*row) (grants []grant) {
	for _, r := range rows {
		g := grant{row: r, link: l, held: l.heldNode(r.text(l.Held))}
		g.path = pathOf(graph.Graph, g.held, r.text(l.heldName()))
		r.owe(graph.IsOwed && g.path.Reach < catalog.Admin)
		if g.path.Reach > catalog.NoReach {
			grants = append(grants, g)
		}
	}
	return grants
}

// pathOf returns the best path from a node.
// Where the graph lacks a role, as it does one made just now, the name alone decides.
func pathOf(graph *access.Graph, n access.Node, name string) access.Path {
	path, power := graph.From(n), catalog.PowerOf(name)
	if n.Kind == access.Role && power.Reach > path.Reach {
		return access.Path{Steps: []access.Step{{Kind: access.Role, Name: name}}, Power: power}
	}
	return path
}

// holderKey is never empty, because the rules make one alert of the rows that have the same.
func (g grant) holderKey() string {
	return cmp.Or(g.shown(g.link.Holder), g.shown(g.link.holderName()), g.id())
}

// giver returns the name of whoever has made the grant, or "" if the row cannot be believed.
func (g grant) giver() string {
	if g.isBackdated() {
		return ""
	}
	return cmp.Or(g.text(catalog.UpdatedBy), g.author())
}

func (g grant) isInherited() bool {
	return g.link.Inherited != "" && g.text(g.link.Inherited) == "true"
}

// isNew reports whether the row confers something that it did not before.
func (g grant) isNew() bool {
	if g.mayBeNew() {
		operation := g.text("operation") // Only the role audit has one.
		return operation == "" || strings.EqualFold(operation, "added")
	}
	if g.kind() != activity.Changed {
		return false
	}
	if slices.ContainsFunc([]string{g.link.Holder, g.link.Held, g.link.Until, "state"}, g.hasChanged) {
		return true
	}
	if !g.link.table.HoldsGrants() { // A group gives its parent's roles whether or not it is active.
		return false
	}
	hasReturned := g.text(activity.ChangeKey, "returned") == "true"
	wasSwitchedOn := g.hasChanged("active") && g.text("active") == "true"
	return hasReturned || wasSwitchedOn
}

// isWorthTelling is false of a role that most fulfillers inherit, unless it is given by itself.
func (g grant) isWorthTelling() bool {
	if g.path.Reach != catalog.Common {
		return g.path.Reach > catalog.Common
	}
	isTheRoleItself := len(g.path.Steps) == 1
	return isTheRoleItself && !g.isInherited() && !g.link.isAudit() && !g.link.isToRole()
}

// isIntoAdmin reports whether a role is put inside admin, whose holders have all roles anyway.
func (g grant) isIntoAdmin() bool {
	return g.link.isToRole() && catalog.PowerOf(g.text(g.link.holderName())).Reach == catalog.Admin
}

// giftOf says what is new about a grant. It takes what the grant's holder has, if that is an account.
func (e *Enricher) giftOf(g grant, graph access.Known, has access.Held) gift {
	if !g.isNew() || !g.isWorthTelling() || g.isIntoAdmin() || e.predatesRange(g.row) {
		return givesNothingNew
	}
	isAdmin := g.path.Reach == catalog.Admin
	mayBeDerived := g.isInherited() || g.link.isAudit()
	if isAdmin && !mayBeDerived { // No lookup could excuse it.
		return givesAdmin
	}

	lacksAnswer := graph.IsOwed || has.IsOwed
	g.owe(lacksAnswer)
	switch {
	case lacksAnswer && g.mayWait:
		return givesNothingNew
	case mayBeDerived && e.followsFromOldHolding(graph.Graph, g, has.Holdings):
		return givesNothingNew
	case isAdmin:
		return givesAdmin
	case graph.Best(has.Holdings).Reach < catalog.Admin:
		return givesPath
	}
	return givesNothingNew
}

// followsFromOldHolding reports whether an account gets a role only through groups or roles that it has long had.
// The news is then the change of such a group or role, provided that a feed will ship that.
func (e *Enricher) followsFromOldHolding(graph *access.Graph, g grant, holdings []access.Holding) bool {
	isUncollected := func(table string) bool { return !e.collects(table) }
	hasGiver := false
	for _, h := range holdings {
		if h.IsInherited || !graph.Gives(h.Node, g.held) {
			continue
		}
		isDirect := h.Node == g.held
		isRecent := h.Since.After(g.Time.Add(-settledAfter))
		wouldGoUnseen := slices.ContainsFunc(graph.From(h.Node).Tables(), isUncollected)
		if isDirect || isRecent || wouldGoUnseen {
			return false
		}
		hasGiver = true
	}
	return hasGiver
}

// predatesRange is true of an old row that a past range ships because it was saved again.
func (e *Enricher) predatesRange(r *row) bool {
	created := record.Time(r.text(catalog.CreatedOn))
	return e.plan.IsPastRange() && !created.IsZero() && created.Before(e.plan.From.At(time.Now()))
}
