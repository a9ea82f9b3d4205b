package assess

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/sysid"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// dateRow is a row, and the date that it claims.
type dateRow struct {
	rowKey
	claimed time.Time
}

// suspect is a row whose id is younger than it claims to be, if that id can be believed.
type suspect struct {
	dateRow
	name               string
	holder, held, user string // for a row that links two others
}

// In tables of bookkeeping they honestly disagree.
// nounOf returns what a row of a table is called, or "" for a table in which back-dating is not looked for.
func nounOf(table string) string { return catalog.TableNamed(table).Noun }

// dateNeeds are the ids and dates of all the tables in which back-dating is looked for.
func dateNeeds() []need {
	tables := catalog.NamesOf(func(t *catalog.Table) bool { return t.Noun != "" })
	var needs []need
	for _, table := range tables {
		needs = append(needs, need{topic: table, columns: []string{catalog.CreatedOn}})
	}
	return needs
}

// mostPeoplePerNode is how many of a node's accounts, grants and memberships are kept to tell whose node it is.
const mostPeoplePerNode = 20

// noteID learns from the id and date of any row.
func (f *facts) noteID(table string, r row) {
	dated := dateRow{rowKey: rowKey{table: table, id: r[catalog.ID]}, claimed: record.Time(r[catalog.CreatedOn])}
	if f.nodes.Learn(dated.id, dated.claimed) {
		node := sysid.NodeOf(dated.id)
		isOfPeople := table == userTable || table == grantTable || table == memberTable
		if isOfPeople && len(f.peopleOf[node]) < mostPeoplePerNode {
			f.peopleOf[node] = append(f.peopleOf[node], dated)
		}
		return
	}
	// Before the first answer, now is the host's time. So this only sifts the ids, with a day to spare.
	if !sysid.IsYounger(dated.id, dated.claimed, f.now.Add(when.Day)) || nounOf(table) == "" {
		return
	}
	s := suspect{
		dateRow: dated,
		name:    cmp.Or(r["user_name"], r["name"]),
		user:    r["user"],
		holder:  cmp.Or(r["group"], r["sys_security_acl"]),
		held:    cmp.Or(r["role"], r["sys_user_role"]),
	}
	if table == nestTable {
		s.holder, s.held = r["role"], r["contains"]
	}
	f.suspects = append(f.suspects, s)
}

// backdatedRows returns the suspects whose ids can be believed. A row that two tables list comes once.
func (f *facts) backdatedRows() []suspect {
	var rows []suspect
	isListed := map[string]bool{}
	for _, s := range f.suspects {
		if f.nodes.IsBackdated(s.id, s.claimed, f.now) && !isListed[s.id] {
			isListed[s.id] = true
			rows = append(rows, s)
		}
	}
	return rows
}

// peopleOfNodeOf returns some of the accounts, grants and memberships from the node that made an id.
func (f *facts) peopleOfNodeOf(id string) []dateRow {
	if sysid.Time(id).IsZero() {
		return nil
	}
	return f.peopleOf[sysid.NodeOf(id)]
}

// rowsThatAReleaseMayExplain returns those whose ids would lead to a finding, unless they came in a release.
func (f *facts) rowsThatAReleaseMayExplain() []rowKey {
	var keys []rowKey
	for _, s := range f.backdatedRows() {
		keys = append(keys, s.rowKey)
	}
	for _, c := range f.code {
		if c.danger != "" || c.isWithheld {
			for _, person := range f.peopleOfNodeOf(c.id) {
				keys = append(keys, person.rowKey)
			}
		}
	}
	return keys
}

// isMadeHere reports whether an id is from one of this instance's own nodes. Those are the nodes that have
// made an account, a grant or a membership which neither came in a release nor is older than the instance.
func (f *facts) isMadeHere(id string) bool {
	return slices.ContainsFunc(f.peopleOfNodeOf(id), func(person dateRow) bool {
		o := f.originOf(person.rowKey)
		cameInRelease := o.isSavedHere || o.isRetrieved || !f.deliveredAt(person.rowKey).IsZero()
		return !cameInRelease && !person.claimed.Before(f.firstUpgrade())
	})
}

// firstUpgrade returns when the instance's own history begins, or zero if that is not known.
func (f *facts) firstUpgrade() time.Time {
	var first time.Time
	for _, r := range f.rows[upgradeTable] {
		if start := upgradeStart(r); first.IsZero() || start.Before(first) {
			first = start
		}
	}
	return first
}

func upgradeStart(r row) time.Time {
	return record.Time(cmp.Or(r["upgrade_started"], r[catalog.CreatedOn]))
}

// releaseThatExplains says why a row honestly has an id that is younger than its date, or returns "".
func (f *facts) releaseThatExplains(key rowKey) string {
	isMatchedByName := key.table == roleTable || key.table == groupTable
	switch {
	case f.deliveredAt(key).After(sysid.Time(key.id).Add(-when.Day)):
		return "An upgrade or an application installed it, and those keep their makers' dates."
	case isMatchedByName && f.originOf(key).isRetrieved:
		return "An update set carries it, which matches such rows by name and brings its own dates."
	}
	return ""
}

func findBackdated(f *facts) []found {
	var all []found
	for _, s := range f.backdatedRows() {
		made := sysid.Time(s.id)
		one := found{subject: f.nameOf(s), table: s.table, id: s.id}
		one.evidence = fmt.Sprintf("This %s claims to be from %s. Its id says that it was made on %s, at %s UTC.",
			nounOf(s.table), day(s.claimed), day(made), made.Format("15:04"))
		if explanation := f.releaseThatExplains(s.rowKey); explanation != "" {
			one.status = Passes
			one.evidence += " " + explanation
		}
		all = append(all, one)
	}
	return all
}

func (f *facts) nameOf(s suspect) string {
	role := f.roleName(s.held)
	switch s.table {
	case grantTable, timedTable:
		return role + " for " + f.userName(s.user)
	case memberTable:
		return f.userName(s.user) + " in " + f.groupName(s.holder)
	case groupRoleTable:
		return role + " for the group " + f.groupName(s.holder)
	case nestTable:
		return role + " inside " + f.roleName(s.holder)
	case aclRoleTable:
		if a := f.acls[s.holder]; a != nil {
			return role + " on the ACL " + a.name
		}
	}
	return cmp.Or(s.name, s.id)
}

// findOlderThanUser leaves out the rows that findBackdated names, and those of an account that a release installed.
func findOlderThanUser(f *facts) []found {
	var all []found
	look := func(table string, links []link, nameOf func(id string) string) {
		for _, l := range links {
			isOlder := f.users[l.user] != nil && f.nodes.IsBackdated(l.user, l.created, f.now)
			if !isOlder || f.nodes.IsBackdated(l.id, l.created, f.now) {
				continue
			}
			if f.releaseThatExplains(rowKey{table: userTable, id: l.user}) != "" {
				continue
			}
			all = append(all, found{
				subject: nameOf(l.to) + " for " + f.userName(l.user),
				table:   table,
				id:      l.id,
				evidence: fmt.Sprintf("This %s claims to be from %s, and the account's id says that it was made on %s.",
					nounOf(table), day(l.created), day(sysid.Time(l.user))),
			})
		}
	}
	look(grantTable, f.direct, f.roleName)
	look(memberTable, f.members, f.groupName)
	return all
}
