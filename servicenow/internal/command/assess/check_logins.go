package assess

import (
	"fmt"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// loginTable is a log, so collect_logs.go reads it.
const loginTable = "sys_user_login_history"

func loginChecks() family {
	return family{checks: []check{{
		id:       "login-without-record",
		kind:     Intrusion,
		severity: Low,
		strength: Weak,
		about:    "administrators' logins that the history lacks",
		action:   "Ask the administrator about a login that the history lacks",
		needs:    holderNeeds(loginTable),
		fix:      "A call of an API can move the time of the last login. Ask the account's owner.",
		find:     findLoginsWithoutRecords,
	}}}
}

// adminsWithKeptLogins returns the human administrators whose last login the history should still hold.
func (f *facts) adminsWithKeptLogins() []*holder {
	oldest := f.oldest[loginTable]
	if oldest.IsZero() || f.isInDoubt(loginTable) {
		return nil
	}
	// The history's first day may have been purged in part.
	completeFrom := oldest.Add(when.Day)

	var admins []*holder
	for _, h := range f.holders {
		isHumanAdmin := h.reach() == catalog.Admin && !h.isMachine
		if isHumanAdmin && h.lastLogin.After(completeFrom) {
			admins = append(admins, h)
		}
	}
	return admins
}

func findLoginsWithoutRecords(f *facts) []result {
	var results []result
	for _, h := range f.adminsWithKeptLogins() {
		if f.hasLoginRow[h.id] {
			continue
		}
		results = append(results, result{
			subject: h.name,
			table:   userTable,
			id:      h.id,
			evidence: fmt.Sprintf(
				"The account last logged in on %s. The login history reaches back to %s, and has no row of it.",
				day(h.lastLogin), day(f.oldest[loginTable])),
		})
	}
	return results
}
