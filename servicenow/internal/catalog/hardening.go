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
	// Name is a property's, in which <scope> is any application's; a plugin's id; or else a query, * for all rows.
	Name string
	Type string // bool, int, string, list, plugin, row_active or row_count
	// Op holds a value against Secure: eq, le, ge, range, in, not_in, empty, nonempty, includes, subset or active.
	Op, Secure string
	// Fallback is the value without a row, and WhenAbsent its verdict: secure, insecure or unknown.
	Fallback, WhenAbsent string
	Score                float64 // CVSS; 0 if there is none
	IsIrreversible       bool
	// It applies only with Plugin, an id or a name, and where OnlyIf, a name=value, holds.
	Plugin, OnlyIf string
	AnyOf          string // names a set, of which one secure setting is enough
	Flag           string // a doubt about the source
	Pages          string // of the documentation
}

// Hardening returns the settings, highest score first.
var Hardening = sync.OnceValue(func() (settings []Setting) {
	lines, err := csv.NewReader(bytes.NewReader(hardeningCSV)).ReadAll()
	if err != nil {
		panic(err) // The file is built in, and a test reads it.
	}
	for _, c := range lines[1:] {
		score, _ := strconv.ParseFloat(c[7], 64)
		settings = append(settings, Setting{
			Table: c[0], Name: c[1], Type: c[2], Op: c[3], Secure: c[4], Fallback: c[5], WhenAbsent: c[6], Score: score,
			IsIrreversible: c[8] == "true", Plugin: c[9], OnlyIf: c[10], AnyOf: c[11], Flag: c[12], Pages: c[13],
		})
	}
	return settings
})

// IsOfRows reports whether it is a row that a query finds, or a number of such rows.
func (s Setting) IsOfRows() bool { return strings.HasPrefix(s.Type, "row_") }

// IsInDoubt reports whether the sources leave it open which value is secure, or which one is in effect.
func (s Setting) IsInDoubt() bool {
	return slices.Contains([]string{"pages_disagree", "direction_inferred", "direction_doubtful", "fallback_doubtful", "no_db_override"}, s.Flag)
}

func itemsOf(list string) (items []string) {
	for item := range strings.SplitSeq(list, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func isSubset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(item string) bool { return !slices.Contains(all, item) })
}

// IsSecure judges a value. Switches are compared exactly, as the platform takes True for false.
func (s Setting) IsSecure(value string) bool {
	number, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
	leastText, mostText, _ := strings.Cut(s.Secure, "..")
	bound, _ := strconv.ParseFloat(leastText, 64)
	most, _ := strconv.ParseFloat(mostText, 64)
	switch s.Op {
	case "le":
		return err == nil && number <= bound
	case "ge":
		return err == nil && number >= bound
	case "range":
		return err == nil && bound <= number && number <= most
	case "in", "not_in":
		return slices.Contains(itemsOf(s.Secure), value) == (s.Op == "in")
	case "empty", "nonempty":
		return (strings.TrimSpace(value) == "") == (s.Op == "empty")
	case "includes":
		return isSubset(itemsOf(s.Secure), itemsOf(value))
	case "subset":
		return isSubset(itemsOf(value), itemsOf(s.Secure))
	case "active":
		return value == "active" || value == "true"
	}
	return value == s.Secure
}

// Wanted says in words which values are secure.
func (s Setting) Wanted() string {
	words := map[string]string{
		"le": "at most ", "ge": "at least ", "range": "within ", "in": "one of ", "not_in": "none of ", "empty": "empty", "nonempty": "not empty",
		"includes": "a list with all of ", "subset": "a list of none but ", "active": "active",
	}
	if s.Secure == "" && (s.Op == "subset" || s.Op == "eq") {
		return "empty"
	}
	return words[s.Op] + s.Secure
}
