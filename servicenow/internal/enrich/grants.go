package enrich

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/access"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

// accessNote is the _access of an event.
type accessNote struct {
	// Reach and Path are of what a row confers, or of the account that is impersonated.
	Reach string `json:"reach,omitempty"`
	Path  string `json:"path,omitempty"`
	Role  string `json:"role,omitempty"` // at which the path ends
	// Gives is "admin" or "path" if the row makes a new administrator, or a new path to one. It is "unknown" if a brief grant could not be read.
	Gives string `json:"gives,omitempty"`
	// Holder is the id of the account, group or role that gets it, and HolderName its name if the row lacks that.
	Holder     string `json:"holder,omitempty"`
	HolderName string `json:"holder_name,omitempty"`
	IsMachine  bool   `json:"machine,omitzero"`
	// ActorReach is that of whoever has impersonated, or has given something.
	ActorReach string `json:"actor_reach,omitempty"`
}

func noteOf(p access.Path) accessNote {
	return accessNote{Reach: p.Reach.String(), Path: p.String(), Role: p.Role()}
}

// conferring says, of each table whose rows confer something, who gets what.
var conferring = map[string]struct {
	holder, held string
	kind         access.Kind
}{
	"sys_user_has_role":              {"user", "role", access.Role},
	"sys_user_has_role_time_limited": {"user", "role", access.Role},
	"sys_audit_role":                 {"user", "role", access.Role},
	"sys_user_grmember":              {"user", "group", access.Group},
	"sys_group_has_role":             {"group", "role", access.Role},
	"sys_user_role_contains":         {"role", "contains", access.Role},
	"sys_user_group":                 {catalog.ID, "parent", access.Group},
}

// pathOf goes by a role's name alone where the graph lacks it, as that of a role made just now does.
func pathOf(graph *access.Graph, n access.Node, name string) access.Path {
	path, power := graph.From(n), catalog.PowerOf(name)
	if n.Kind == access.Role && power.Reach > path.Reach {
		return access.Path{Steps: []access.Step{{Kind: access.Role, Name: name}}, Power: power}
	}
	return path
}

// isNewLink reports whether a row confers something that it did not before.
func isNewLink(r *row) bool {
	changed := func(column string) bool { return r.has(transform.ChangeKey, "previous", column) }
	switch r.kind() {
	case "", "added":
		return r.text("operation") == "" || strings.EqualFold(r.text("operation"), "added")
	case "changed":
		return r.isTrue(transform.ChangeKey, "returned") && !r.has("parent") || !r.has("parent") && changed("active") && r.text("active") == "true" ||
			slices.ContainsFunc([]string{"user", "group", "role", "contains", "parent", "state", "end_time"}, changed)
	}
	return false
}

// noteGrants says what each row confers, and whether that makes a new administrator or a new path to one.
func (e *Enricher) noteGrants(ctx context.Context, table string, rows []*row) {
	link, confers := conferring[table]
	namesSomething := func(r *row) bool { return r.text(link.held) != "" || r.text(link.held+".name") != "" }
	if !confers || !slices.ContainsFunc(rows, namesSomething) {
		return
	}

	graph := e.Access.Graph(ctx)
	var grants []grant
	var users []string
	for _, r := range rows {
		g := grant{row: r, table: table, held: access.Node{Kind: link.kind, ID: r.text(link.held)}}
		g.path = pathOf(graph.Graph, g.held, r.text(link.held+".name"))
		if graph.IsOwed && namesSomething(r) && g.path.Reach < catalog.Admin {
			r.isOwed = true
		}
		if g.path.Reach == catalog.NoReach {
			continue
		}
		grants = append(grants, g)
		if link.holder == "user" && isNewLink(r) && isNews(g.path, r) {
			users = append(users, r.text("user"))
		}
	}

	holdings := e.Access.Holdings(ctx, latestTime(rows), users)
	notes := make([]accessNote, len(grants))
	var givers []string
	for i, g := range grants {
		notes[i] = noteOf(g.path)
		// Rules make one alert of a holder's rows, so each must have one.
		notes[i].Holder = cmp.Or(g.shown(link.holder), g.shown(link.holder+".user_name"), g.shown(link.holder+".name"), g.text(catalog.ID))
		notes[i].Gives = e.whatItGives(g, graph, holdings[g.text(link.holder)])
		if notes[i].Gives != "" {
			givers = append(givers, g.giver())
		}
	}

	accounts := e.notesOfAccounts(ctx, latestTime(rows), givers)
	for i, g := range grants {
		if notes[i].Gives != "" {
			notes[i].ActorReach = accounts[g.giver()].Reach
		}
		g.set(accessKey, notes[i])
	}
}

// grant is a row that confers a role or a group with some reach.
type grant struct {
	*row
	table string
	held  access.Node
	path  access.Path
}

// giver returns the name of whoever has made a grant, or "" if the row cannot be believed.
func (g grant) giver() string {
	if g.isTrue(transform.ChangeKey, "backdated") {
		return ""
	}
	return cmp.Or(g.text(catalog.UpdatedBy), g.text(catalog.CreatedBy))
}

// whatItGives returns the Gives of an accessNote. It takes what the grant's holder has, if that is an account.
func (e *Enricher) whatItGives(g grant, graph access.Known, has access.Held) string {
	isIntoAdmin := conferring[g.table].holder == "role" && catalog.PowerOf(g.text("role.name")).Reach == catalog.Admin
	if !isNewLink(g.row) || !isNews(g.path, g.row) || e.predatesRange(g.row) || isIntoAdmin { // An administrator has all roles anyway.
		return ""
	}
	mayBeDerived := g.text("inherited") == "true" || g.table == "sys_audit_role"
	if g.path.Reach == catalog.Admin && !mayBeDerived { // No lookup could excuse it.
		return "admin"
	}

	if graph.IsOwed || has.IsOwed {
		g.isOwed = true
		if g.mayWait {
			return ""
		}
	}
	switch {
	case mayBeDerived && e.followsFromOldHolding(graph.Graph, g.held, has.Holdings, g.Time):
		return ""
	case g.path.Reach == catalog.Admin:
		return "admin"
	case graph.Best(has.Holdings).Reach < catalog.Admin:
		return "path"
	}
	return ""
}

// isNews is false of a role that most fulfillers inherit, unless it is given by itself.
func isNews(path access.Path, r *row) bool {
	isByItself := len(path.Steps) == 1 && r.text("inherited") != "true" && !r.has("operation") && !r.has("contains")
	return path.Reach > catalog.Common || path.Reach == catalog.Common && isByItself
}

// followsFromOldHolding reports whether an account gets a role through a group or role that it has long had.
// The news is then the change of that group or role, if that has an event of its own.
func (e *Enricher) followsFromOldHolding(graph *access.Graph, role access.Node, holdings []access.Holding, at time.Time) bool {
	givers := slices.DeleteFunc(slices.Clone(holdings), func(h access.Holding) bool { return h.IsInherited || !graph.Gives(h.Node, role) })
	return len(givers) > 0 && !slices.ContainsFunc(givers, func(h access.Holding) bool {
		isUnseen := slices.ContainsFunc(graph.From(h.Node).Tables(), func(table string) bool { return !e.collects(table) })
		return h.Node == role || h.Since.After(at.Add(-time.Hour)) || isUnseen
	})
}

// predatesRange is true of an old row that a past range ships because it was saved again.
func (e *Enricher) predatesRange(r *row) bool {
	created := record.Time(r.text(catalog.CreatedOn))
	return e.plan.IsPastRange() && !created.IsZero() && created.Before(e.plan.From.At(time.Now()))
}
