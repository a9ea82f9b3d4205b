package assess

import (
	"slices"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/access"
)

const (
	authenticatorTable = "user_multifactor_auth"
	passkeyTable       = "sys_user_public_credential"
)

func adminChecks() family {
	return family{
		sources: []source{{
			table:   authenticatorTable,
			columns: "user is_validated",
		}, {
			table:   passkeyTable,
			columns: "user",
		}},
		checks: []check{{
			id:       "dormant-admin",
			kind:     Access,
			severity: High,
			about:    "dormant accounts with a path to admin",
			action:   "Lock the dormant account that leads to admin",
			needs:    holderNeeds(),
			fix:      "Lock the account, or take its roles away.",
			find:     findDormantAdmins,
		}, {
			id:       "machine-admin",
			kind:     Access,
			severity: High,
			about:    "machines' accounts with a path to admin",
			action:   "Cut the integration's path to admin",
			needs:    holderNeeds(),
			fix:      "Give it only the roles that its integration needs.",
			find:     findMachineAdmins,
		}, {
			id:       "admin-exempt-from-mfa",
			kind:     Access,
			severity: High,
			about:    "accounts with a path to admin that are exempt from MFA",
			action:   "End the administrator's exemption from MFA",
			needs:    holderNeeds(),
			fix:      "Take it out of that group.",
			find:     findAdminsExemptFromMFA,
		}, {
			id:       "admin-without-second-factor",
			kind:     Access,
			severity: Medium,
			about:    "administrators without a second factor",
			action:   "Have the administrator enrol a second factor",
			needs:    holderNeeds(authenticatorTable, passkeyTable),
			fix:      "Have its owner enrol. Single sign-on does not cover a local password, which still works on APIs.",
			find:     findAdminsWithoutSecondFactor,
		}},
	}
}

func findDormantAdmins(f *facts) []result {
	var results []result
	for _, h := range f.powerfulAccounts() {
		if !f.isDormant(h.user) {
			continue
		}
		evidence := "This account can sign in, and last did on " + day(h.lastLogin) + "."
		if h.lastLogin.IsZero() {
			evidence = "This account can sign in, and never has."
		}
		results = append(results, h.result(evidence))
	}
	return results
}

func findMachineAdmins(f *facts) []result {
	var results []result
	for _, h := range f.powerfulAccounts() {
		if !h.isMachine {
			continue
		}
		evidence := "This is a machine's account."
		if h.mayUseUI {
			evidence = "This is a machine's account, and it may also use the interface."
		}
		results = append(results, h.result(evidence))
	}
	return results
}

func findAdminsExemptFromMFA(f *facts) []result {
	var results []result
	for _, h := range f.powerfulAccounts() {
		if h.mayUseUI && f.holds(h, access.Group, mfaExemptGroup) {
			results = append(results, h.result("This account is in "+mfaExemptGroup+"."))
		}
	}
	return results
}

// findAdminsWithoutSecondFactor lists the administrators that have neither an authenticator nor a passkey.
// It accuses nobody while a row that would show one may be hidden. A release may lack passkeys altogether.
func findAdminsWithoutSecondFactor(f *facts) []result {
	if f.isInDoubt(authenticatorTable) || f.mayHideRows(passkeyTable) {
		return nil
	}
	isEnrolled := map[string]bool{}
	for _, r := range slices.Concat(f.rows[authenticatorTable], f.rows[passkeyTable]) {
		if r["is_validated"] != "false" {
			isEnrolled[r["user"]] = true
		}
	}
	var results []result
	for _, h := range f.powerfulAccounts() {
		if h.reach() == catalog.Admin && h.mayUseUI && !isEnrolled[h.id] {
			results = append(results, h.result("This account has enrolled no authenticator or key."))
		}
	}
	return results
}
