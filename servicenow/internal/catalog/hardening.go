package catalog

import (
	"bytes"
	_ "embed"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// hardeningCSV is drawn from ServiceNow's hardening settings, baseline 8.0, in ServiceNow/ServiceNowDocs
// (Apache-2.0). It leaves out the settings that the baseline has dropped.
//
//go:embed hardening.csv
var hardeningCSV []byte

// Setting is one that ServiceNow advises.
type Setting struct {
	Table string
	// Name is a property's name, a plugin's id, or a query for rows, as Type says.
	Name string
	// Type is one of the three constants below. Any other is a property's: bool, int, string or list.
	Type string

	// Op says how a value is compared with Secure. IsSecure lists the choices.
	Op     string
	Secure string

	// Fallback is the value that holds without a row.
	Fallback string
	// WhenAbsent is the verdict on that: secure, insecure or unknown.
	WhenAbsent string

	// Score is by CVSS, or 0 if there is none.
	Score          float64
	IsIrreversible bool

	// Plugin, if set, is the id or the name of the plugin without which it does not apply.
	Plugin string
	// OnlyIf, if set, is a further condition for it to apply.
	OnlyIf SettingCondition
	// AnyOf names a set of settings, of which one secure setting is enough.
	AnyOf string

	// Flag notes what is unclear or unusual in the vendor's pages.
	Flag string
	// Pages are those of the vendor's documentation.
	Pages string
}

// SettingCondition holds if a system property has a value.
type SettingCondition struct {
	Property string
	Value    string
}

// The types of the settings that are no properties.
const (
	// PluginSetting is whether a plugin is active.
	PluginSetting = "plugin"
	// ActiveRowSetting is whether the row that a query finds is active.
	ActiveRowSetting = "row_active"
	// RowCountSetting is how many rows a query finds.
	RowCountSetting = "row_count"
)

// The placeholders in a setting's name.
const (
	// AnyScope stands for the scope of each application.
	AnyScope = "<scope>"
	// AllRows stands for a query that finds every row.
	AllRows = "*"
)

// The verdicts on a setting that has no row. Any other means that it is insecure.
const (
	SecureWhenAbsent  = "secure"
	UnknownWhenAbsent = "unknown"
)

// Hardening returns the settings, highest score first.
var Hardening = sync.OnceValue(func() []Setting {
	lines, err := csv.NewReader(bytes.NewReader(hardeningCSV)).ReadAll()
	if err != nil {
		panic(err) // The file is built in, and a test reads it.
	}
	titles := lines[0]
	var settings []Setting
	for _, line := range lines[1:] {
		settings = append(settings, parseSetting(titles, line))
	}
	return settings
})

func parseSetting(titles, line []string) Setting {
	cell := func(title string) string { return line[slices.Index(titles, title)] }
	score, _ := parseNumber(cell("score"))
	property, value, _ := strings.Cut(cell("only_if"), "=")
	return Setting{
		Table:          cell("table"),
		Name:           cell("property"),
		Type:           cell("type"),
		Op:             cell("op"),
		Secure:         cell("secure"),
		Fallback:       cell("fallback"),
		WhenAbsent:     cell("when_absent"),
		Score:          score,
		IsIrreversible: cell("irreversible") == "true",
		Plugin:         cell("plugin"),
		OnlyIf:         SettingCondition{Property: property, Value: value},
		AnyOf:          cell("any_of"),
		Flag:           cell("flag"),
		Pages:          cell("slug"),
	}
}

// IsOfRows reports whether it is a row that a query finds, or a number of such rows.
func (s Setting) IsOfRows() bool { return s.Type == ActiveRowSetting || s.Type == RowCountSetting }

// IsProperty reports whether it is a row with a name and a value.
func (s Setting) IsProperty() bool { return s.Type != PluginSetting && !s.IsOfRows() }

// IsPerScope reports whether each application has a property of its own for it.
func (s Setting) IsPerScope() bool { return strings.Contains(s.Name, AnyScope) }

// IsInDoubt reports whether the vendor's pages leave it open which value is secure, or which one is in effect.
func (s Setting) IsInDoubt() bool {
	switch s.Flag {
	case "pages_disagree", "direction_inferred", "direction_doubtful", "fallback_doubtful", "no_db_override":
		return true
	}
	return false
}

// IsSecure judges a value. Switches are compared exactly, as the platform takes True for false.
func (s Setting) IsSecure(value string) bool {
	switch s.Op {
	case "le":
		return isAtMost(value, s.Secure)
	case "ge":
		return isAtMost(s.Secure, value)
	case "range":
		least, most, _ := strings.Cut(s.Secure, "..")
		return isAtMost(least, value) && isAtMost(value, most)
	case "in":
		return slices.Contains(itemsOf(s.Secure), value)
	case "not_in":
		return !slices.Contains(itemsOf(s.Secure), value)
	case "empty":
		return strings.TrimSpace(value) == ""
	case "nonempty":
		return strings.TrimSpace(value) != ""
	case "includes":
		return isSubset(itemsOf(s.Secure), itemsOf(value))
	case "subset":
		return isSubset(itemsOf(value), itemsOf(s.Secure))
	case "active":
		return IsActive(value)
	default: // eq
		return value == s.Secure
	}
}

// IsActive reports whether a plugin's column active says that it is. It takes either spelling.
func IsActive(value string) bool { return value == "active" || value == "true" }

// wordsOfOps come before a setting's secure value.
var wordsOfOps = map[string]string{
	"le":       "at most ",
	"ge":       "at least ",
	"range":    "within ",
	"in":       "one of ",
	"not_in":   "none of ",
	"empty":    "empty",
	"nonempty": "not empty",
	"includes": "a list with all of ",
	"subset":   "a list of none but ",
	"active":   "active",
}

// Wanted says in words which values are secure.
func (s Setting) Wanted() string {
	allowsOnlySecure := s.Op == "subset" || s.Op == "eq"
	if allowsOnlySecure && s.Secure == "" {
		return "empty"
	}
	return wordsOfOps[s.Op] + s.Secure
}

// isAtMost reports whether both texts are numbers, and the first is no larger than the second.
func isAtMost(a, b string) bool {
	first, isFirstNumber := parseNumber(a)
	second, isSecondNumber := parseNumber(b)
	return isFirstNumber && isSecondNumber && first <= second
}

func parseNumber(text string) (number float64, isNumber bool) {
	number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return number, err == nil
}

// itemsOf splits a list at its commas.
func itemsOf(list string) []string {
	var items []string
	for item := range strings.SplitSeq(list, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func isSubset(some, all []string) bool {
	for _, item := range some {
		if !slices.Contains(all, item) {
			return false
		}
	}
	return true
}
