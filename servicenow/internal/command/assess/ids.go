package assess

import (
	"cmp"
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/sysid"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// A sys_id holds the time at which it was made, and the node that made it. This file works out
// from that which rows are younger than they claim, and which were made on this instance.

// datedRow is a row, and the date that it claims.
type datedRow struct {
	rowKey
	claimed time.Time
}

// suspect is a row whose id is younger than its date. It is back-dated if that id can be believed.
type suspect struct {
	datedRow
	name string
	// holder and held are set for a row that links two others, as a grant does. They are the ids of those.
	holder, held string
}

// maxLocalRowsPerNode is how many of a node's rows are kept, to tell whether the node is one of this instance's.
const maxLocalRowsPerNode = 20

// canBeBackdated reports whether back-dating is looked for in a table.
// In the platform's own bookkeeping, ids and dates can disagree for honest reasons.
func canBeBackdated(table *catalog.Table) bool { return table.Noun != "" }

// hasLocalRows reports whether every instance makes rows of a table itself: accounts, grants and memberships.
func hasLocalRows(table *catalog.Table) bool { return table.IsCore && table.StaysOutOfReleases }

// noteID learns from the id and the date of any row.
func (f *facts) noteID(table string, r row) {
	dated := datedRow{
		rowKey:  rowKey{table: table, id: r[catalog.ID]},
		claimed: record.Time(r[catalog.CreatedOn]),
	}
	if agrees := f.nodes.Learn(dated.id, dated.claimed); agrees {
		f.keepIfLocal(dated)
		return
	}
	// Until the instance has answered, now is by the host's clock. So this first sifting has a day to spare.
	isYounger := sysid.IsYounger(dated.id, dated.claimed, f.now.Add(when.Day))
	if isYounger && canBeBackdated(catalog.TableNamed(table)) {
		f.suspects = append(f.suspects, suspectOf(dated, r))
	}
}

func (f *facts) keepIfLocal(dated datedRow) {
	node := sysid.NodeOf(dated.id)
	if len(f.localRows[node]) < maxLocalRowsPerNode && hasLocalRows(catalog.TableNamed(dated.table)) {
		f.localRows[node] = append(f.localRows[node], dated)
	}
}

func suspectOf(dated datedRow, r row) suspect {
	table := catalog.TableNamed(dated.table)
	s := suspect{
		datedRow: dated,
		name:     r[cmp.Or(table.NameColumn, "name")],
	}
	switch {
	case table.HoldsGrants():
		s.holder = r[table.Confers.Holder]
		s.held = r[table.Confers.Held]
	case table.Name == aclRoleTable:
		s.holder = r["sys_security_acl"]
		s.held = r["sys_user_role"]
	}
	return s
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

// localRowsFromNodeOf returns some of the accounts, grants and memberships from the node that made an id.
func (f *facts) localRowsFromNodeOf(id string) []datedRow {
	if sysid.Time(id).IsZero() {
		return nil
	}
	return f.localRows[sysid.NodeOf(id)]
}

// isMadeHere reports whether an id is from one of this instance's own nodes. A node is its own if it has
// made an account, a grant or a membership that neither came in a release nor is older than the instance.
func (f *facts) isMadeHere(id string) bool {
	for _, local := range f.localRowsFromNodeOf(id) {
		o := f.originOf(local.rowKey)
		cameInRelease := o.isSavedHere || o.isRetrieved || f.isDelivered(local.rowKey)
		isOlderThanInstance := local.claimed.Before(f.firstUpgrade())
		if !cameInRelease && !isOlderThanInstance {
			return true
		}
	}
	return false
}

// upgradeOverrun is how long after its recorded end an upgrade may still be making rows.
const upgradeOverrun = time.Minute

// isMadeHereOutsideUpgrades reports whether an id says that this instance made it while no upgrade ran.
func (f *facts) isMadeHereOutsideUpgrades(id string) bool {
	made := sysid.Time(id)
	wasRunning := func(upgrade row) bool {
		end := record.Time(upgrade["upgrade_finished"]).Add(upgradeOverrun)
		return !made.Before(upgradeStart(upgrade)) && !made.After(end)
	}
	return f.isMadeHere(id) && !slices.ContainsFunc(f.rows[upgradeTable], wasRunning)
}

// firstUpgrade returns when the instance's own history begins, or zero if that is not known.
func (f *facts) firstUpgrade() time.Time {
	var first time.Time
	for _, upgrade := range f.rows[upgradeTable] {
		start := upgradeStart(upgrade)
		if first.IsZero() || start.Before(first) {
			first = start
		}
	}
	return first
}

func upgradeStart(upgrade row) time.Time {
	return record.Time(cmp.Or(upgrade["upgrade_started"], upgrade[catalog.CreatedOn]))
}
