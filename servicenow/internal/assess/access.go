package assess

import (
	"fmt"
	"maps"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/access"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

var accessTables = []string{roleTable, groupTable, grantTable, memberTable, groupRoleTable, nestTable}

// holderTables are those on which it depends who has a path to admin.
var holderTables = append([]string{userTable, timedTable}, accessTables...)

func besidesHolders(tables ...string) []string { return slices.Concat(holderTables, tables) }

var accessChecks = []check{
	{"path-to-admin", "access", adapter.Medium, "accounts that can become admin without a grant of it", besidesHolders(aclTable, aclRoleTable), "",
		"Take the role or the membership away, or guard the account as an administrator's.", findIndirect},
	{"common-path-to-admin", "access", adapter.Low, "widely held roles that lead to admin", accessTables, "",
		"Review which roles contain it, and who may write scripts.", findCommon},
	{"time-limited-grant", "access", adapter.Medium, "time-limited grants that lead to admin", []string{timedTable, roleTable, nestTable}, "",
		"Make sure that it was approved. It does not show among the account's roles.", findTimed},
	{"dormant-admin", "access", adapter.High, "dormant accounts with a path to admin", holderTables, "",
		"Lock the account, or take its roles away.", findDormant},
	{"machine-admin", "access", adapter.High, "machines' accounts with a path to admin", holderTables, "",
		"Give it only the roles that its integration needs.", findMachines},
	{"admin-exempt-from-mfa", "access", adapter.High, "accounts with a path to admin that are exempt from MFA", holderTables, "",
		"Take it out of that group.", findExempt},
	{"admin-without-second-factor", "access", adapter.Medium, "administrators without a second factor", besidesHolders("user_multifactor_auth", "sys_user_public_credential"), "",
		"Have its owner enrol. Single sign-on does not cover a local password, which still works on APIs.", findUnenrolled},
}

// found is less severe for an account that is not yet an administrator.
func (h *holder) found(evidence string) found {
	one := found{subject: h.name, table: userTable, id: h.id, evidence: evidence + " Its path: " + h.ways[0].words() + "."}
	if h.reach() < catalog.Admin {
		one.severity = adapter.Medium
	}
	return one
}

func findIndirect(f *facts) (all []found) {
	for _, h := range f.notable() {
		if best := h.ways[0]; best.Reach < catalog.Admin || len(best.Steps) > 1 {
			one := h.found("This account has no direct grant of admin.")
			if best.Reach == catalog.Likely {
				one.severity = adapter.Low
			}
			all = append(all, one)
		}
	}
	return all
}

func findCommon(f *facts) (all []found) {
	accounts := map[string]int{}
	for _, h := range f.holders() {
		if h.reach() == catalog.Common && f.canSignIn(h.user) {
			accounts[h.ways[0].Role()]++
		}
	}
	for _, role := range slices.Sorted(maps.Keys(accounts)) {
		all = append(all, found{subject: role, evidence: fmt.Sprintf("This role %s. It is the only path of %s.", catalog.PowerOf(role).How, report.Count(accounts[role], "account"))})
	}
	return all
}

func findTimed(f *facts) (all []found) {
	for _, h := range f.holders() {
		for _, w := range h.ways {
			if w.table != timedTable {
				continue
			}
			until := "an end that could not be read"
			if !w.until.IsZero() {
				until = day(w.until)
			}
			evidence := fmt.Sprintf("Until %s, this account has the %s.", until, w.words())
			if w.from.After(f.now) {
				evidence = fmt.Sprintf("From %s until %s, this account will have the %s.", day(w.from), until, w.words())
			}
			all = append(all, found{subject: h.name, table: w.table, id: w.id, evidence: evidence})
		}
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

func findUnenrolled(f *facts) (all []found) {
	if f.doubts["user_multifactor_auth"]+f.doubts["sys_user_public_credential"] != "" {
		return nil
	}
	isEnrolled := map[string]bool{}
	for _, r := range slices.Concat(f.rows["user_multifactor_auth"], f.rows["sys_user_public_credential"]) {
		isEnrolled[r["user"]] = isEnrolled[r["user"]] || r["is_validated"] != "false"
	}
	for _, h := range f.notable() {
		if h.reach() == catalog.Admin && h.mayUseUI && !isEnrolled[h.id] {
			all = append(all, h.found("This account has enrolled no authenticator or key."))
		}
	}
	return all
}
