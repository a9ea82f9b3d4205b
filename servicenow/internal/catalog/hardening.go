package catalog

import (
	"bytes"
	_ "embed"
	"encoding/csv"
	"slices"
	"strings"
	"sync"
)

// hardeningCSV is drawn from ServiceNow's hardening settings, baseline 8.0, in ServiceNow/ServiceNowDocs
// (Apache-2.0). It leaves out the settings that the baseline has dropped.
//
//go:embed hardening.csv
var hardeningCSV []byte

// Setting is one of ServiceNow's hardening recommendations.
type Setting struct {
	Table string
	// Name is a property's name, a plugin's id, or a query for rows, as Type says.
	Name string
	// Type is PluginSetting, ActiveRowSetting or RowCountSetting, or a property's type: bool, int, string or list.
	Type string

	// Op says how a value is compared with SecureValue. It is a key of operators.
	Op          string
	SecureValue string

	// Fallback is the default, which is in effect if the property is not set.
	Fallback string
	// WhenAbsent says whether that default is secure: secure, insecure or unknown.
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

	// Risk is a sentence on what can go wrong while it is not secure. These are model-written, from the vendor's pages.
	Risk string
	// Caveat notes what is unclear or unusual in the vendor's pages.
	Caveat string
	// DocPages are the names of its pages in the vendor's documentation.
	DocPages string
}

// SettingCondition holds if a system property has a value.
type SettingCondition struct {
	Property string
	Value    string
}

// The types of the settings that are not system properties.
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
		SecureValue:    cell("secure"),
		Fallback:       cell("fallback"),
		WhenAbsent:     cell("when_absent"),
		Score:          score,
		IsIrreversible: cell("irreversible") == "true",
		Plugin:         cell("plugin"),
		OnlyIf:         SettingCondition{Property: property, Value: value},
		AnyOf:          cell("any_of"),
		Risk:           cell("risk"),
		Caveat:         cell("flag"),
		DocPages:       cell("slug"),
	}
}

// IsQueryBased reports whether the setting is read by a query on its table.
func (s Setting) IsQueryBased() bool { return s.Type == ActiveRowSetting || s.Type == RowCountSetting }

// IsProperty reports whether the setting is a system property.
func (s Setting) IsProperty() bool { return s.Type != PluginSetting && !s.IsQueryBased() }

// IsPerScope reports whether each application has a property of its own for it.
func (s Setting) IsPerScope() bool { return strings.Contains(s.Name, AnyScope) }

// IsInDoubt reports whether the vendor's pages leave it open which value is secure, or which one is in effect.
func (s Setting) IsInDoubt() bool {
	switch s.Caveat {
	case "pages_disagree", "direction_inferred", "direction_doubtful", "fallback_doubtful", "no_db_override":
		return true
	}
	return false
}
