package knowledge

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/access"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/record"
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

func (k *Knowledge) noteGrants(ctx context.Context, table string, rows []*row) {
	link, confers := conferring[table]
	if !confers || !slices.ContainsFunc(rows, func(r *row) bool { return r.text(link.held)+r.text(link.held+".name") != "" }) {
		return
	}
	graph, _ := k.Access.Graph(ctx) // The lookup has logged its failure.
	paths := map[*row]access.Path{}
	var users []string
	for _, r := range rows {
		path := pathOf(graph, access.Node{Kind: link.kind, ID: r.text(link.held)}, r.text(link.held+".name"))
		if paths[r] = path; link.holder == "user" && isNewLink(r) && isNews(path, r) {
			users = append(users, r.text("user"))
		}
	}
	holdings, _ := k.Access.Holdings(ctx, users)

	for _, r := range rows {
		path := paths[r]
		if path.Reach == catalog.NoReach {
			continue
		}
		note := noteOf(path)
		// Rules make one alert of a holder's rows, so each must have one.
		note.Holder = cmp.Or(r.shown(link.holder), r.shown(link.holder+".user_name"), r.shown(link.holder+".name"), r.text(catalog.ID))
		held, has := access.Node{Kind: link.kind, ID: r.text(link.held)}, holdings[r.text(link.holder)]
		switch {
		case !isNewLink(r) || !isNews(path, r) || k.predatesRange(r):
		case link.holder == "role" && catalog.PowerOf(r.text("role.name")).Reach == catalog.Admin: // An administrator has all roles anyway.
		case (r.text("inherited") == "true" || table == "sys_audit_role") && k.followsFromOldHolding(graph, held, has, r.Time):
		case path.Reach == catalog.Admin:
			note.Gives = "admin"
		case graph.Best(has).Reach < catalog.Admin:
			note.Gives = "path"
		}
		if note.Gives != "" && !r.isTrue(transform.ChangeKey, "backdated") {
			note.ActorReach = k.noteOfAccount(ctx, cmp.Or(r.text(catalog.UpdatedBy), r.text(catalog.CreatedBy))).Reach
		}
		r.set(accessKey, note)
	}
}

// isNews is false of a role that most fulfillers inherit, unless it is given by itself.
func isNews(path access.Path, r *row) bool {
	isByItself := len(path.Steps) == 1 && r.text("inherited") != "true" && !r.has("operation") && !r.has("contains")
	return path.Reach > catalog.Common || path.Reach == catalog.Common && isByItself
}

// followsFromOldHolding reports whether an account gets a role through a group or role that it has long had.
// The news is then the change of that group or role, if that has an event of its own.
func (k *Knowledge) followsFromOldHolding(graph *access.Graph, role access.Node, holdings []access.Holding, at time.Time) bool {
	givers := slices.DeleteFunc(slices.Clone(holdings), func(h access.Holding) bool { return h.IsInherited || !graph.Gives(h.Node, role) })
	return len(givers) > 0 && !slices.ContainsFunc(givers, func(h access.Holding) bool {
		isUnseen := slices.ContainsFunc(graph.From(h.Node).Tables(), func(table string) bool { return !k.collects(table) })
		return h.Node == role || h.Since.After(at.Add(-time.Hour)) || isUnseen
	})
}

// predatesRange is true of an old row that a past range ships because it was saved again.
func (k *Knowledge) predatesRange(r *row) bool {
	created := record.Time(r.text(catalog.CreatedOn))
	return k.plan.IsPastRange() && !created.IsZero() && created.Before(k.plan.From.At(time.Now()))
}

// noteOfAccount is empty for an account of which it cannot be told whether it has a path.
func (k *Knowledge) noteOfAccount(ctx context.Context, name string) (note accessNote) {
	account := k.Access.Account(ctx, name)
	if account.ID == "" {
		return note
	}
	graph, err := k.Access.Graph(ctx)
	holdings, areKnown := k.Access.Holdings(ctx, []string{account.ID})
	if best := graph.Best(holdings[account.ID]); best.Reach > catalog.NoReach || err == nil && areKnown {
		note = noteOf(best)
		note.IsMachine = account.IsMachine
	}
	return note
}

// noteImpersonation adds nothing for a target that is not known, and the rules then take it for one that matters.
func (k *Knowledge) noteImpersonation(ctx context.Context, r *row) {
	if note := k.noteOfAccount(ctx, r.text("parm2")); note.Reach != "" {
		note.ActorReach = k.noteOfAccount(ctx, r.text("parm1")).Reach
		r.set(accessKey, note)
	}
}

// howItTouchesCollector says in words how a changed row could blind the adapter, or returns "".
func (k *Knowledge) howItTouchesCollector(ctx context.Context, table string, r *row) string {
	isOwn := func(name string) bool { return k.isOwn(ctx, name) }
	isInForce := r.kind() != "removed" && r.text("active") != "false"
	switch table {
	case "sys_script":
		if isInForce && r.text("action_query") == "true" && k.collects(r.text("collection")) {
			return "is a query rule on " + r.text("collection")
		}
	case "sys_security_acl":
		name, column, _ := strings.Cut(r.text("name"), ".")
		isOfReading := r.text("operation") == "read" || strings.HasPrefix(r.text("operation"), "query_")
		isRead := slices.ContainsFunc(k.plan.Feeds, func(f *plan.Feed) bool {
			return f.Table == name && (column == "" || column == "*" || slices.Contains(f.Fields, column))
		})
		if isInForce && isOfReading && isRead {
			return "is an ACL on reading " + r.text("name")
		}
	case "sys_user":
		if isOwn(r.text("user_name")) && r.kind() != "" || isOwn(r.text(transform.ChangeKey, "previous", "user_name")) {
			return "is the collector's account"
		}
	case "sys_user_has_role", "sys_user_grmember":
		if isOwn(r.text("user.user_name")) && r.kind() == "removed" {
			return "took " + cmp.Or(r.text("role.name"), r.text("group.name"), "a role") + " from the collector's account"
		}
	}
	return ""
}
