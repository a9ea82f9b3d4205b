package assess

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/payload"
	"github.com/uspadapters/usp-adapters/servicenow/internal/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/sysid"
)

const investigate = "Find out who made it and why. If nobody owns up to it, keep it as evidence, and treat the instance as breached."

// intrusionChecks are in order of their strength.
func intrusionChecks() []check {
	var ofCode []string
	for _, t := range catalog.CodeTables {
		ofCode = append(ofCode, t.Name)
	}
	with := func(tables ...string) []string { return slices.Concat(tables, ofCode) }
	const kind = "intrusion"
	return []check{
		{"backdated-row", kind, adapter.Critical, "back-dated rows", with(besidesHolders(aclRoleTable, "oauth_entity")...), "strong", investigate, findBackdated},
		{"script-differs-from-version", kind, adapter.High, "scripts that differ from their versions", with(versionTable), "strong",
			"Compare the script with its current version. " + investigate, findUnversioned},
		{"dangerous-script", kind, adapter.Medium, "scripts that do what backdoors do", with(updateTable, versionTable), "moderate",
			"Read the script. If it is meant, record an exception.", findDangerous},
		{"role-contains-admin", kind, adapter.High, "roles that contain admin", []string{nestTable, roleTable}, "moderate", "Take admin out of the role, and grant it openly where it is due.", findNestedAdmin},
		{"unexplained-grant", kind, adapter.High, "inherited grants that nothing explains", accessTables, "moderate",
			"Concurrent edits can leave one behind. If the account is not meant to have the role, remove the grant and find out who made it.", findUnexplained},
		{"token-outlives-client", kind, adapter.High, "tokens that outlive their client's lifespan", []string{"oauth_entity", "oauth_credential"}, "moderate",
			"Revoke the token, unless the lifespan was longer when it was issued.", findLongTokens},
		{"older-than-its-account", kind, adapter.Medium, "grants that are older than their accounts", []string{userTable, grantTable, memberTable}, "weak", investigate, findOlderThanUser},
		{"login-without-record", kind, adapter.Low, "administrators' logins that the history lacks", besidesHolders(loginTable), "weak",
			"A call of an API can move the time of the last login. Ask the account's owner.", findUnrecordedLogins},
		{"script-without-update", kind, adapter.Medium, "dangerous scripts that were made here and left no update", with(updateTable, upgradeTable), "weak",
			"A plugin can make such rows as it is installed. Read the script.", findUntracked},
	}
}

func findBackdated(f *facts) (all []found) {
	for _, s := range f.suspects {
		if f.nodes.IsBackdated(s.id, s.claimed, f.now) {
			made := sysid.Time(s.id)
			all = append(all, found{
				subject: f.nameOf(s), table: s.table, id: s.id,
				evidence: fmt.Sprintf("This %s claims to be from %s. Its id says that it was made on %s, at %s UTC.", nounOf(s.table), day(s.claimed), day(made), made.Format("15:04")),
			})
		}
	}
	return all
}

func (f *facts) nameOf(s suspect) string {
	role := f.graph.Name(roleNode(s.held))
	switch s.table {
	case grantTable, timedTable:
		return role + " for " + f.userName(s.user)
	case memberTable:
		return f.userName(s.user) + " in " + f.graph.Name(groupNode(s.holder))
	case groupRoleTable:
		return role + " for the group " + f.graph.Name(groupNode(s.holder))
	case nestTable:
		return role + " inside " + f.graph.Name(roleNode(s.holder))
	case aclRoleTable:
		if a := f.acls[s.holder]; a != nil {
			return role + " on the ACL " + a.name
		}
	}
	return cmp.Or(s.name, s.id)
}

func (c code) found(format string, args ...any) found {
	return found{subject: c.name, table: c.Name, id: c.id, evidence: "This " + c.Noun + " " + fmt.Sprintf(format, args...)}
}

func findUnversioned(f *facts) (all []found) {
	for _, c := range f.code {
		if v := f.versions[payload.NameOf(c.Name, c.id)]; v.hasScript && v.digest != c.digest {
			all = append(all, c.found("differs from its current version, of %s, and claims to have been last saved on %s.", day(v.saved), day(c.updated)))
		}
	}
	return all
}

func findDangerous(f *facts) (all []found) {
	for _, c := range f.code {
		switch {
		case c.danger == "":
		case !c.IsTracked:
			all = append(all, c.found("%s. Its table is not tracked, so it may be stock.", c.danger))
		case f.isCustomised(c.Name, c.id):
			all = append(all, c.found("was made or changed on this instance, and %s.", c.danger))
		}
	}
	return all
}

func findUntracked(f *facts) (all []found) {
	for _, c := range f.code {
		made := sysid.Time(c.id)
		if c.danger == "" || !c.IsTracked || f.isCustomised(c.Name, c.id) || made.IsZero() || !f.localNodes[sysid.NodeOf(c.id)] {
			continue
		}
		isOfUpgrade := slices.ContainsFunc(f.rows[upgradeTable], func(r row) bool {
			return !made.Before(record.Time(r["upgrade_started"])) && !made.After(record.Time(r["upgrade_finished"]).Add(time.Minute))
		})
		if !isOfUpgrade {
			all = append(all, c.found("%s. Its id says that this instance made it on %s, outside any upgrade, and no update records it.", c.danger, day(made)))
		}
	}
	return all
}

func findNestedAdmin(f *facts) (all []found) {
	for _, r := range f.rows[nestTable] {
		outer, inner := f.graph.Name(roleNode(r["role"])), f.graph.Name(roleNode(r["contains"]))
		if catalog.PowerOf(inner).Reach == catalog.Admin && catalog.PowerOf(outer).Reach != catalog.Admin && outer != "maint" {
			all = append(all, found{subject: outer, table: nestTable, id: r[catalog.ID], evidence: "This role contains " + inner + ", so whoever has it is an administrator."})
		}
	}
	return all
}

// findUnexplained accuses no grant while a row that would explain it may be hidden.
func findUnexplained(f *facts) (all []found) {
	if slices.ContainsFunc([]string{groupTable, grantTable, memberTable, groupRoleTable, nestTable}, func(table string) bool { return f.doubts[table] != "" }) {
		return nil
	}
	for _, h := range f.holders() {
		for _, w := range h.ways {
			if w.isUnexplained && w.Reach >= catalog.Likely {
				all = append(all, found{
					subject: w.Steps[0].Name + " for " + h.name, table: w.table, id: w.id, evidence: "This grant is stored as inherited, and no group or role of the account passes it on.",
				})
			}
		}
	}
	return all
}

func findLongTokens(f *facts) (all []found) {
	clients := byID(f.rows["oauth_entity"])
	for _, token := range f.rows["oauth_credential"] {
		client, expires := clients[token["peer"]], record.Time(token["expires"])
		seconds, err := strconv.ParseInt(client[token["type"]+"_lifespan"], 10, 32)
		if err == nil && seconds > 0 && client["type"] == "client" && expires.After(f.now.Add(time.Duration(seconds)*time.Second+when.Day)) {
			all = append(all, found{
				subject: f.userName(token["user"]) + " through " + client["name"], table: "oauth_credential", id: token[catalog.ID],
				evidence: fmt.Sprintf("This token lasts until %s, and its client issues them for %s.", day(expires), when.Short(time.Duration(seconds)*time.Second)),
			})
		}
	}
	return all
}

// findOlderThanUser leaves out the rows that findBackdated names.
func findOlderThanUser(f *facts) (all []found) {
	look := func(table string, links []link, to func(string) string) {
		for _, l := range links {
			if f.users[l.user] != nil && f.nodes.IsBackdated(l.user, l.created, f.now) && !f.nodes.IsBackdated(l.id, l.created, f.now) {
				all = append(all, found{
					subject: to(l.to) + " for " + f.userName(l.user), table: table, id: l.id,
					evidence: fmt.Sprintf("This %s claims to be from %s, and the account's id says that it was made on %s.", nounOf(table), day(l.created), day(sysid.Time(l.user))),
				})
			}
		}
	}
	look(grantTable, f.direct, func(id string) string { return f.graph.Name(roleNode(id)) })
	look(memberTable, f.members, func(id string) string { return f.graph.Name(groupNode(id)) })
	return all
}

func findUnrecordedLogins(f *facts) (all []found) {
	keptFrom := f.oldest[loginTable]
	for _, h := range f.holders() {
		isKept := !keptFrom.IsZero() && f.doubts[loginTable] == "" && h.lastLogin.After(keptFrom.Add(when.Day))
		if h.reach() == catalog.Admin && !h.isMachine && isKept && !f.hasLoginRow[h.id] {
			all = append(all, found{
				subject: h.name, table: userTable, id: h.id,
				evidence: fmt.Sprintf("The account last logged in on %s. The login history reaches back to %s, and has no row of it.", day(h.lastLogin), day(keptFrom)),
			})
		}
	}
	return all
}

func byID(rows []row) map[string]row {
	index := map[string]row{}
	for _, r := range rows {
		index[r[catalog.ID]] = r
	}
	return index
}
