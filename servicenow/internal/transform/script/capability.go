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

var capabilityNames = [capabilityCount]string{
	"does_not_parse", "grants_roles", "changes_accounts", "evaluates_text", "calls_out",
	"reads_credentials", "names_collector", "impersonates", "forges_dates", "erases_logs",
}

// Capabilities says in how many places a script does each capability. A script that already grants
// roles is the best place to hide another grant, so one more place is news.
type Capabilities [capabilityCount]uint8

func (d *Capabilities) note(capability Capability) {
	if d[capability] < math.MaxUint8 {
		d[capability]++
	}
}

// Has reports whether a capability is among them.
func (d Capabilities) Has(capability Capability) bool { return d[capability] > 0 }

// Beyond returns the capabilities that are done in more places than before.
func (d Capabilities) Beyond(earlier Capabilities) (newly Capabilities) {
	for capability := range d {
		newly[capability] = d[capability] - min(d[capability], earlier[capability])
	}
	return newly
}

// With returns the capabilities of two scripts together.
func (d Capabilities) With(other Capabilities) Capabilities {
	for capability := range d {
		d[capability] = max(d[capability], other[capability])
	}
	return d
}

// Names returns the capabilities as events spell them.
func (d Capabilities) Names() (names []string) {
	for capability, name := range capabilityNames {
		if d[capability] > 0 {
			names = append(names, name)
		}
	}
	return names
}

// Danger says in words why the capabilities are those of a backdoor, or returns "".
// The script newly does some of them, and all in all does the others.
func Danger(newly, all Capabilities) string {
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
