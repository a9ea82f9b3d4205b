package assess

import (
	"cmp"
	"slices"
)

// family is a few checks on one topic. Each has a file of its own, check_<topic>.go, with its tests beside it.
type family struct {
	// sources are the tables that are read for these checks alone. The shared ones are in sources.go.
	sources []source
	checks  []check
}

func families() []family {
	return []family{
		backdatingChecks(),
		scriptChecks(),
		pathChecks(),
		grantChecks(),
		adminChecks(),
		loginChecks(),
		endpointChecks(),
		pageChecks(),
		knowledgeChecks(),
		reportChecks(),
		aclChecks(),
		oauthChecks(),
		settingChecks(),
		auditingChecks(),
		retentionChecks(),
	}
}

// check is one question about an instance.
type check struct {
	id   string
	kind Kind
	// severity is that of its worst possible finding. Not being able to make the check is as severe.
	severity Severity
	// strength is set for a sign of intrusion.
	strength Strength
	// about says what it looks for. That is the subject of its finding if it passes, or cannot be made.
	about string
	// action is what to do about one failure, in a few words for a manager. fix tells the administrator how.
	action string
	// needs is everything that, if it cannot be read, could hide a finding or make one look less severe.
	needs []need
	fix   string
	find  func(*facts) []result
	// limits, if set, says what a pass leaves out.
	limits func(*facts) string
}

// result is a finding as a check gives it.
type result struct {
	subject  string
	evidence string
	table    string
	id       string

	status   Status   // Fail, if it is empty
	cause    Cause    // of an unknown status; Unread, if it is empty
	severity Severity // the check's, if it is empty
	fix      string   // the check's, if it is empty
}

// investigate is the fix for a sign of intrusion.
const investigate = "Find out who made it and why. " +
	"If nobody owns up to it, keep it as evidence, and treat the instance as breached."

// checks returns all of them: the most urgent kind first, and within that the strongest signs first.
func checks() []check {
	var all []check
	for _, family := range families() {
		all = append(all, family.checks...)
	}
	slices.SortStableFunc(all, func(a, b check) int {
		return cmp.Or(
			compareIn(kinds, a.kind, b.kind),
			compareIn(strengths, a.strength, b.strength),
		)
	})
	return all
}

// CheckIDs returns the ids that exceptions may name.
func CheckIDs() []string {
	var ids []string
	for _, c := range checks() {
		ids = append(ids, c.id)
	}
	return ids
}

// actionsByCheck returns what to do about a failure of each.
func actionsByCheck() map[string]string {
	actions := map[string]string{}
	for _, c := range checks() {
		actions[c.id] = c.action
	}
	return actions
}
