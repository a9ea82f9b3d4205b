package script

import "math"

// Deed is something that a script does. The numbers are a part of the state format.
type Deed int

// The deeds.
const (
	DoesNotParse Deed = iota
	GrantsRoles
	ChangesAccounts
	EvaluatesText
	CallsOut
	ReadsCredentials
	NamesCollector
	Impersonates
	ForgesDates
	ErasesLogs
	deedCount
)

var deedNames = [deedCount]string{
	"does_not_parse", "grants_roles", "changes_accounts", "evaluates_text", "calls_out",
	"reads_credentials", "names_collector", "impersonates", "forges_dates", "erases_logs",
}

// Deeds says in how many places a script does each deed. A script that already grants
// roles is the best place to hide another grant, so one more place is news.
type Deeds [deedCount]uint8

func (d *Deeds) note(deed Deed) {
	if d[deed] < math.MaxUint8 {
		d[deed]++
	}
}

// Has reports whether a deed is among them.
func (d Deeds) Has(deed Deed) bool { return d[deed] > 0 }

// Beyond returns the deeds that are done in more places than before.
func (d Deeds) Beyond(earlier Deeds) (newly Deeds) {
	for deed := range d {
		newly[deed] = d[deed] - min(d[deed], earlier[deed])
	}
	return newly
}

// With returns the deeds of two scripts together.
func (d Deeds) With(other Deeds) Deeds {
	for deed := range d {
		d[deed] = max(d[deed], other[deed])
	}
	return d
}

// Names returns the deeds as events spell them.
func (d Deeds) Names() (names []string) {
	for deed, name := range deedNames {
		if d[deed] > 0 {
			names = append(names, name)
		}
	}
	return names
}

// Danger says in words why the deeds are those of a backdoor, or returns "".
// The script newly does some of them, and all in all does the others.
func Danger(newly, all Deeds) string {
	switch {
	case all.Has(EvaluatesText) && all.Has(CallsOut) && (newly.Has(EvaluatesText) || newly.Has(CallsOut)):
		return "fetches text and runs it"
	case newly.Has(GrantsRoles):
		return "grants roles"
	case newly.Has(ChangesAccounts):
		return "unlocks accounts or sets passwords"
	case newly.Has(NamesCollector):
		return "names the collector's account"
	case newly.Has(ErasesLogs):
		return "erases logs"
	case newly.Has(ForgesDates):
		return "forges dates or authors"
	case newly.Has(DoesNotParse):
		return "does not parse, so nobody can tell what it does"
	}
	return ""
}
