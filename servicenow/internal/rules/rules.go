// Package rules gives the built-in detection rules. Each is written in short, in a file of source/.
// This package adds what all rules have in common, and gives them as LimaCharlie takes them.
//
// docs/maintainers/writing-rules.md explains the source.
package rules

import (
	"embed"
	"slices"
	"strings"
	"sync"

	"github.com/uspadapters/usp-adapters/internal/detect"
)

// The second step follows the first, as the printed rules hold the samples.
//go:generate go test . -run TestEachRule|TestReference|TestTheSimulatedCompany -update
//go:generate go test ../../../containers/lc_adapter -run TestGolden -update

// AlertPriority is the lowest that is meant for a person to look at.
const AlertPriority = 5

// Tag is on every record that any release has had for LimaCharlie.
const Tag = "servicenow"

// Joined stands for a rule in the finding with which weak signals open a case.
const Joined = idPrefix + "signals-joined"

const (
	idPrefix    = "servicenow-"
	titlePrefix = "ServiceNow: "
)

//go:embed shared.yaml samples.json source/*.yaml
var files embed.FS

// library is the built-in rules, both as they are written and ready to run.
type library struct {
	sources map[string]*source       // by the ids of their rules
	records map[string]detect.Record // likewise
	// rules are the single ones, which find signals. ofCases report the cases that the adapter makes of those.
	rules, ofCases []*detect.Rule
	retired        map[string]retirement
	withdrawn      map[string]string
}

var builtIn = sync.OnceValue(func() *library {
	all, err := load(files)
	if err != nil {
		panic(err) // The files are built in, and the tests read them.
	}
	return all
})

// BuiltIn returns the single rules, ready to run.
func BuiltIn() []*detect.Rule { return slices.Clone(builtIn().rules) }

// OfCases returns the rules that report case events.
func OfCases() []*detect.Rule { return slices.Clone(builtIn().ofCases) }

// IsSingle reports whether an id is that of one of the single rules.
func IsSingle(id string) bool { return singleRule(id) != nil }

// singleRule returns the one that has an id, or nil.
func singleRule(id string) *detect.Rule {
	for _, rule := range builtIn().rules {
		if rule.Name == id {
			return rule
		}
	}
	return nil
}

// FiresOnAnySave reports whether a built-in rule alerts on a save, whether or not that made things worse.
func FiresOnAnySave(id string) bool {
	s := builtIn().sources[id]
	return s != nil && s.FiresOnAnySave
}

// TriageOf returns what a responder should do about a built-in rule's finding.
func TriageOf(id string) []string {
	if s := builtIn().sources[id]; s != nil {
		return slices.Clone(s.Triage)
	}
	return nil
}

// ShortID returns a rule's id without what all built-in ones begin with.
func ShortID(id string) string { return strings.TrimPrefix(id, idPrefix) }

// ShortTitle returns a finding's title without what all built-in ones begin with.
func ShortTitle(finding detect.Finding) string { return strings.TrimPrefix(finding.Name, titlePrefix) }

// PlainTitle is ShortTitle, without the name of the instance either.
func PlainTitle(finding detect.Finding, instance string) string {
	return strings.TrimSuffix(ShortTitle(finding), " (on "+instance+")")
}

// LongTitle returns a plain title as a built-in rule would report it. The instance may be empty.
func LongTitle(title, instance string) string {
	if instance == "" {
		return titlePrefix + title
	}
	return titlePrefix + title + " (on " + instance + ")"
}

// Reporting returns the ids of the built-in rules that may report a feed's rows which have some values, by column.
// The highest priority comes first.
func Reporting(feed string, values map[string]string) (ids []string) {
	higherFirst := func(a, b *detect.Rule) int { return b.Reports[0].Priority - a.Reports[0].Priority }
	for _, rule := range slices.SortedStableFunc(slices.Values(builtIn().rules), higherFirst) {
		if rule.MayMatch(feed, values) {
			ids = append(ids, rule.Name)
		}
	}
	return ids
}
