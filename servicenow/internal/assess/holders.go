package assess

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/access"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/record"
)

const (
	inactiveLoginProperty = "glide.authenticate.only.allow.active.user.login"
	scriptWriterRole      = "snc_required_script_writer_permission"
	mfaExemptGroup        = "MFA Exempted User Group"
)

// holder is an account that has a path to admin.
type holder struct {
	*user
	ways []way // the best first
	has  []access.Node
}

// way is a path, and the row with which it begins.
type way struct {
	access.Path
	table, id     string
	from, until   time.Time // for a time-limited grant
	isUnexplained bool      // the grant is stored as inherited, and nothing passes it on
}

func (h *holder) reach() catalog.Reach { return h.ways[0].Reach }

// solve adds the instance's own routes, which are the roles that an ACL lets write a table of scripts without a further test.
func (f *facts) solve() {
	for _, id := range slices.Sorted(maps.Keys(f.acls)) {
		a := f.acls[id]
		isOfCode := slices.ContainsFunc(catalog.CodeTables, func(t catalog.CodeTable) bool { return t.Name == a.name && t.Name != aclTable })
		if !isOfCode || !a.allows || a.hasTest || a.operation != "write" && a.operation != "create" {
			continue
		}
		for _, role := range a.roles {
			if name := f.graph.Name(roleNode(role)); !strings.HasPrefix(name, "snc_") && name != "nobody" && name != "maint" {
				f.graph.Empower(roleNode(role), catalog.Power{Reach: catalog.Likely, How: "may " + a.operation + " rows of " + a.name + ", which hold scripts"})
			}
		}
	}
	f.graph.Solve()
}

func (f *facts) leadingRoles() []string { return f.graph.Leading(access.Role, catalog.Common) }

// holders returns all accounts with a path, by the union of the stored roles and the computed ones. The nearest to admin come first.
func (f *facts) holders() []*holder {
	if f.solved != nil {
		return f.solved
	}
	byID, paths := map[string]*holder{}, map[access.Node]access.Path{}
	add := func(userID string, from access.Node, w way) {
		if _, isKnown := paths[from]; !isKnown {
			paths[from] = f.graph.From(from)
		}
		if w.Path = paths[from]; w.Reach == catalog.NoReach || userID == "" {
			return
		}
		if byID[userID] == nil {
			byID[userID] = &holder{user: cmp.Or(f.users[userID], &user{id: userID, name: userID, isActive: true})}
		}
		byID[userID].ways = append(byID[userID].ways, w)
	}
	for _, l := range f.direct {
		add(l.user, roleNode(l.to), way{table: grantTable, id: l.id})
	}
	for _, l := range f.members {
		add(l.user, groupNode(l.to), way{table: memberTable, id: l.id})
	}
	for _, r := range f.rows[timedTable] {
		if until := record.Time(r["end_time"]); r["active"] != "false" && (until.IsZero() || until.After(cmp.Or(f.now, time.Now()))) {
			add(r["user"], roleNode(r["role"]), way{table: timedTable, id: r[catalog.ID], from: record.Time(r["start_time"]), until: until})
		}
	}
	f.noteWhatTheyHave(byID)
	for _, l := range f.inherited {
		var has []access.Node
		if h := byID[l.user]; h != nil {
			has = h.has
		}
		if !slices.ContainsFunc(has, func(n access.Node) bool { return f.graph.Gives(n, roleNode(l.to)) }) {
			add(l.user, roleNode(l.to), way{table: grantTable, id: l.id, isUnexplained: true})
		}
	}

	all := slices.Collect(maps.Values(byID))
	for _, h := range all {
		slices.SortStableFunc(h.ways, func(a, b way) int { return access.Compare(a.Path, b.Path) })
	}
	slices.SortFunc(all, func(a, b *holder) int { return cmp.Or(cmp.Compare(b.reach(), a.reach()), cmp.Compare(a.name, b.name)) })
	if !f.now.IsZero() {
		f.solved = all
	}
	return all
}

func (f *facts) noteWhatTheyHave(byID map[string]*holder) {
	note := func(userID string, n access.Node) {
		if h := byID[userID]; h != nil {
			h.has = append(h.has, n)
		}
	}
	for _, l := range f.direct {
		note(l.user, roleNode(l.to))
	}
	for _, l := range f.members {
		note(l.user, groupNode(l.to))
	}
	for _, r := range f.rows[timedTable] {
		note(r["user"], roleNode(r["role"]))
	}
}

// gets reports whether an account has a role or group of some name, in any way.
func (f *facts) gets(h *holder, kind access.Kind, name string) bool {
	for _, wanted := range f.graph.Named(kind, name) {
		if slices.ContainsFunc(h.has, func(n access.Node) bool { return f.graph.Gives(n, wanted) }) {
			return true
		}
	}
	return false
}

func (f *facts) canSignIn(u *user) bool {
	onlyActive, _ := f.effective(inactiveLoginProperty, "true")
	return !u.isLockedOut && (u.isActive || onlyActive == "false")
}

// isDormant takes the periods that ServiceNow's Security Center uses.
func (f *facts) isDormant(u *user) bool {
	days := 30
	if u.isMachine {
		days = 100
	}
	return u.hasLoginColumn && cmp.Or(u.lastLogin, u.created).Before(f.now.AddDate(0, 0, -days))
}

// notable returns the accounts that can sign in, and whose path is not one that most fulfillers have.
func (f *facts) notable() []*holder {
	return slices.DeleteFunc(slices.Clone(f.holders()), func(h *holder) bool { return h.reach() < catalog.Likely || !f.canSignIn(h.user) })
}

func (w way) words() string {
	if w.Reach == catalog.Admin {
		return w.String()
	}
	return w.String() + ", which " + w.How
}
