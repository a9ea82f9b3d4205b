package script

import "math"

// Capability is something that a script does. The numbers are a part of the state format.
type Capability int

// The capabilities.
const (
	DoesNotParse Capability = iota
	GrantsRoles
	ChangesAccounts
	EvaluatesText
	CallsOut
	ReadsCredentials
	NamesCollector
	Impersonates
	ForgesDates
	ErasesLogs
	capabilityCount
)

// capabilityNames are how events spell them.
var capabilityNames = [capabilityCount]string{
	DoesNotParse:     "does_not_parse",
	GrantsRoles:      "grants_roles",
	ChangesAccounts:  "changes_accounts",
	EvaluatesText:    "evaluates_text",
	CallsOut:         "calls_out",
	ReadsCredentials: "reads_credentials",
	NamesCollector:   "names_collector",
	Impersonates:     "impersonates",
	ForgesDates:      "forges_dates",
	ErasesLogs:       "erases_logs",
}

// Capabilities counts, for each capability, the places in a script that use it.
// A script that already grants roles is the best place to hide another grant, so one more place is news.
type Capabilities [capabilityCount]uint8

// maxPlaces is where a count stops.
const maxPlaces = math.MaxUint8

// note counts one more place.
func (c *Capabilities) note(capability Capability) {
	if c[capability] < maxPlaces {
		c[capability]++
	}
}

// Has reports whether any place uses a capability.
func (c Capabilities) Has(capability Capability) bool { return c[capability] > 0 }

// Beyond returns the capabilities that are used in more places than before.
func (c Capabilities) Beyond(earlier Capabilities) (newly Capabilities) {
	for capability, places := range c {
		if places > earlier[capability] {
			newly[capability] = places - earlier[capability]
		}
	}
	return newly
}

// With returns the capabilities of two scripts together. Each has the higher of its two counts.
func (c Capabilities) With(other Capabilities) Capabilities {
	for capability := range c {
		c[capability] = max(c[capability], other[capability])
	}
	return c
}

// Names returns the capabilities as events spell them.
func (c Capabilities) Names() (names []string) {
	for capability, name := range capabilityNames {
		if c[capability] > 0 {
			names = append(names, name)
		}
	}
	return names
}

// Danger says in words why a change makes a script look like a backdoor, or returns "".
// newly is what the change has added, and all is what the script now does.
func Danger(newly, all Capabilities) string {
	fetchesAndRuns := all.Has(EvaluatesText) && all.Has(CallsOut)
	isEitherNew := newly.Has(EvaluatesText) || newly.Has(CallsOut)
	switch {
	case fetchesAndRuns && isEitherNew:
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
