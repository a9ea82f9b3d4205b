package assess

import (
	"fmt"
	"maps"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/access"
)

// pathNeeds decide which accounts have a path to admin.
var pathNeeds = whole(
	userTable, roleTable, groupTable, grantTable, timedTable, memberTable, groupRoleTable, nestTable, aclTable, aclRoleTable)

// holdersAnd returns what decides who has a path to admin and can sign in, and some further tables.
func holdersAnd(tables ...string) []need {
	return slices.Concat(pathNeeds, []need{{topic: inactiveLoginProperty}}, whole(tables...))
}

var accessChecks = ofKind("access", []check{{
	id:       "path-to-admin",
	severity: Medium,
	about:    "accounts that can become admin without a grant of it",
	needs:    holdersAnd(),
	fix:      "Take the role or the membership away, or guard the account as an administrator's.",
	find:     findIndirect,
}, {
	id:       "common-path-to-admin",
	severity: Low,
	about:    "widely held roles that lead to admin",
	needs:    holdersAnd(),
	fix:      "Review which roles contain it, and who may write scripts.",
	find:     findCommon,
}, {
	id:       "time-limited-grant",
	severity: Medium,
	about:    "time-limited grants that lead to admin",
	needs:    whole(timedTable, roleTable, nestTable, aclTable, aclRoleTable),
	fix:      "Make sure that it was approved. It does not show among the account's roles.",
	find:     findTimed,
}, {
	id:       "pending-grant",
	severity: Medium,
	about:    "grants that await approval and would lead to admin",
	needs:    whole(grantTable, roleTable, nestTable, aclTable, aclRoleTable),
	fix:      "Approve or delete it. Until then, make sure that the account cannot use the role.",
	find:     findPending,
}, {
	id:       "grant-without-account",
	severity: Low,
	about:    "grants that lead to admin and whose account has no row",
	needs:    holdersAnd(),
	fix:      "Delete the account's grants and memberships. Whoever brings back an account with this id gets them.",
	find:     findOrphans,
}, {
	id:       "dormant-admin",
	severity: High,
	about:    "dormant accounts with a path to admin",
	needs:    holdersAnd(),
	fix:      "Lock the account, or take its roles away.",
	find:     findDormant,
}, {
	id:       "machine-admin",
	severity: High,
	about:    "machines' accounts with a path to admin",
	needs:    holdersAnd(),
	fix:      "Give it only the roles that its integration needs.",
	find:     findMachines,
}, {
	id:       "admin-exempt-from-mfa",
	severity: High,
	about:    "accounts with a path to admin that are exempt from MFA",
	needs:    holdersAnd(),
	fix:      "Take it out of that group.",
	find:     findExempt,
}, {
	id:       "admin-without-second-factor",
	severity: Medium,
	about:    "administrators without a second factor",
	needs:    holdersAnd(factorTable, passkeyTable),
	fix:      "Have its owner enrol. Single sign-on does not cover a local password, which still works on APIs.",
	find:     findUnenrolled,
}})

// found gives a finding about an account, by its best path.
func (h *holder) found(evidence string) found { return h.foundBy(h.ways[0], evidence) }

// foundBy is less severe for a path that does not yet make the account an administrator.
func (h *holder) foundBy(w way, evidence string) found {
	one := found{subject: h.name, table: userTable, id: h.id, evidence: evidence + " Its path: " + pathInWords(w.Path) + "."}
	if w.Reach < catalog.Admin {
		one.severity = Medium
	}
	return one
}

// findIndirect goes by an account's best lasting path, so that a grant of admin for a few days does not hide that.
func findIndirect(f *facts) []found {
	var all []found
	for _, h := range f.notable() {
		best := h.ways[0]
		isLasting := func(w way) bool { return w.table != timedTable && w.Reach >= catalog.Likely }
		if i := slices.IndexFunc(h.ways, isLasting); i >= 0 {
			best = h.ways[i]
		}
		if best.Reach == catalog.Admin && len(best.Steps) == 1 {
			continue
		}
		one := h.foundBy(best, "This account has no lasting, direct grant of admin.")
		if best.Reach == catalog.Likely {
			one.severity = Low
		}
		all = append(all, one)
	}
	return all
}

func findCommon(f *facts) (all []found) {
	accounts := map[string]int{}
	for _, h := range f.holders {
		if h.reach() == catalog.Common && f.isUsable(h.user) {
			accounts[h.ways[0].Role()]++
		}
	}
	for _, role := range slices.Sorted(maps.Keys(accounts)) {
		evidence := fmt.Sprintf("This role %s. It is the only path of %s.",
			catalog.PowerOf(role).How, report.Count(accounts[role], "account"))
		all = append(all, found{subject: role, evidence: evidence})
	}
	return all
}

// findTimed lists the time-limited grants that are in effect, and those that have yet to begin.
func findTimed(f *facts) (all []found) {
	add := func(g grant) {
		path := pathInWords(f.graph.From(g.gives))
		until := "an end that could not be read"
		if !g.until.IsZero() {
			until = day(g.until)
		}
		evidence := fmt.Sprintf("Until %s, this account has the %s.", until, path)
		if g.standing == notBegun {
			evidence = fmt.Sprintf("From %s until %s, this account will have the %s.", day(g.from), until, path)
		}
		all = append(all, found{subject: f.userName(g.user), table: g.table, id: g.id, evidence: evidence})
	}
	for _, h := range f.holders {
		for _, w := range h.ways {
			if w.table == timedTable {
				add(w.grant)
			}
		}
	}
	for _, g := range f.idleGrants {
		if g.standing == notBegun {
			add(g)
		}
	}
	return all
}

func findPending(f *facts) (all []found) {
	for _, g := range f.idleGrants {
		path := f.graph.From(g.gives)
		if g.standing == unapproved && path.Reach >= catalog.Likely {
			evidence := fmt.Sprintf("The state of this grant is %q, so it is not counted. Once approved, it gives the %s.",
				g.state, pathInWords(path))
			all = append(all, found{subject: f.userName(g.user), table: g.table, id: g.id, evidence: evidence})
		}
	}
	return all
}

// findOrphans gives one finding for each account that is gone.
func findOrphans(f *facts) (all []found) {
	isListed := map[string]bool{}
	for _, g := range f.idleGrants {
		path := f.graph.From(g.gives)
		if g.standing != withoutAccount || path.Reach < catalog.Likely || isListed[g.user] {
			continue
		}
		isListed[g.user] = true
		evidence := "The account with this id was deleted, or is inactive and hidden by a query rule. " +
			"It is still given the " + pathInWords(path) + "."
		all = append(all, found{subject: g.user, table: g.table, id: g.id, evidence: evidence})
	}
	return all
}

func findDormant(f *facts) (all []found) {
	for _, h := range f.notable() {
		switch {
		case !f.isDormant(h.user):
		case h.lastLogin.IsZero():
			all = append(all, h.found("This account can sign in, and never has."))
		default:
			all = append(all, h.found("This account can sign in, and last did on "+day(h.lastLogin)+"."))
		}
	}
	return all
}

func findMachines(f *facts) (all []found) {
	for _, h := range f.notable() {
		switch {
		case !h.isMachine:
		case h.mayUseUI:
			all = append(all, h.found("This is a machine's account, and it may also use the interface."))
		default:
			all = append(all, h.found("This is a machine's account."))
		}
	}
	return all
}

func findExempt(f *facts) (all []found) {
	for _, h := range f.notable() {
		if h.mayUseUI && f.gets(h, access.Group, mfaExemptGroup) {
			all = append(all, h.found("This account is in "+mfaExemptGroup+"."))
		}
	}
	return all
}

// findUnenrolled accuses nobody while a row that would show a second factor may be hidden.
func findUnenrolled(f *facts) (all []found) {
	if f.isInDoubt(factorTable) || f.mayHideRows(passkeyTable) {
		return nil
	}
	isEnrolled := map[string]bool{}
	for _, r := range slices.Concat(f.rows[factorTable], f.rows[passkeyTable]) {
		isEnrolled[r["user"]] = isEnrolled[r["user"]] || r["is_validated"] != "false"
	}
	for _, h := range f.notable() {
		if h.reach() == catalog.Admin && h.mayUseUI && !isEnrolled[h.id] {
			all = append(all, h.found("This account has enrolled no authenticator or key."))
		}
	}
	return all
}
