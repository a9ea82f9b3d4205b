package assess

import (
	"slices"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// Since compares the assessment with an earlier one. It marks what is new, and lists what was fixed.
func (a *Assessment) Since(earlier Assessment) {
	a.Earlier = earlier.Time
	a.markNewFailures(earlier)
	a.markNewAdmins(earlier)
	a.listFixed(earlier)
}

// checkKey is one check on one instance.
type checkKey struct{ instance, check string }

// findingKey recognises a finding from one assessment to the next.
type findingKey struct {
	checkKey
	about string // a row's id, or else the subject
}

// key goes by the row's id, so that renaming the row changes nothing.
// A setting goes by its name, because it may get its first row at any time.
func (f Finding) key() findingKey {
	key := findingKey{
		checkKey: checkKey{instance: f.Instance, check: f.Check},
		about:    f.ID,
	}
	// The findings about an account's tokens, one for each client, all link to the account's row.
	sharesItsRow := f.Check == adminOAuthCheck && f.Table == userTable
	if f.ID == "" || f.Kind.isConfiguration() || sharesItsRow {
		key.about = f.Subject
	}
	return key
}

func (a *Assessment) statusByKey() map[findingKey]Status {
	byKey := map[findingKey]Status{}
	for _, f := range a.Findings {
		byKey[f.key()] = f.Status
	}
	return byKey
}

func (a *Assessment) markNewFailures(earlier Assessment) {
	before := earlier.statusByKey()
	for i, f := range a.Findings {
		a.Findings[i].IsNew = f.Status == Fail && before[f.key()] != Fail
	}
}

// markNewAdmins marks the accounts that had no path before, and those that have become administrators.
func (a *Assessment) markNewAdmins(earlier Assessment) {
	before := map[string]Admin{}
	for _, admin := range earlier.Admins {
		before[admin.Link] = admin
	}
	for i, admin := range a.Admins {
		old, wasListed := before[admin.Link]
		wasRaised := admin.hasReach(catalog.Admin) && !old.hasReach(catalog.Admin)
		a.Admins[i].IsNew = !wasListed || wasRaised
	}
}

// listFixed lists the earlier failures that now pass, or are gone. What can no longer be seen has not been fixed.
func (a *Assessment) listFixed(earlier Assessment) {
	now := a.statusByKey()
	isIncomplete := a.incompleteChecks(earlier)
	for _, f := range earlier.Findings {
		if f.Status != Fail {
			continue
		}
		key := f.key()
		status, isListed := now[key]
		wasLookedFor := slices.Contains(a.Instances, f.Instance) && !isIncomplete[key.checkKey]
		isGone := wasLookedFor && !isListed
		if status == Pass || isGone {
			a.Fixed = append(a.Fixed, f)
		}
	}
}

// incompleteChecks returns the checks that may have missed a row which the earlier assessment saw.
func (a *Assessment) incompleteChecks(earlier Assessment) map[checkKey]bool {
	before := earlier.statusByKey()
	isIncomplete := map[checkKey]bool{}
	for _, f := range a.Findings {
		// A doubt about one row hides no other row.
		isAboutTable := f.Cause != "" && f.ID == ""
		// A table that was absent both times hides nothing either.
		_, wasListed := before[f.key()]
		wasAbsentBefore := f.Cause == NoTable && wasListed
		if isAboutTable && !wasAbsentBefore {
			isIncomplete[f.key().checkKey] = true
		}
	}
	return isIncomplete
}
