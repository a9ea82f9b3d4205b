package catalog

import (
	"slices"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func TestEachWayToCompareASettingHasItsLimits(t *testing.T) {
	cases := []struct {
		op, secure string
		good, bad  []string
		wanted     string
	}{
		{op: "eq", secure: "true", good: []string{"true"}, bad: []string{"True", "false", ""}, wanted: "true"},
		{op: "eq", good: []string{""}, bad: []string{"a"}, wanted: "empty"},
		{op: "le", secure: "3", good: []string{"3", " 2 "}, bad: []string{"4", "", "few"}, wanted: "at most 3"},
		{op: "ge", secure: "0", good: []string{"0", "1"}, bad: []string{"-1", "", "many"}, wanted: "at least 0"},
		{op: "range", secure: "1..9", good: []string{"1", "9"}, bad: []string{"0", "10", ""}, wanted: "within 1..9"},
		{op: "in", secure: "a,b", good: []string{"a", "b"}, bad: []string{"c", "a,b", ""}, wanted: "one of a,b"},
		{op: "not_in", secure: "a,b", good: []string{"c", ""}, bad: []string{"a", "b"}, wanted: "none of a,b"},
		{op: "empty", good: []string{"", " "}, bad: []string{"a"}, wanted: "empty"},
		{op: "nonempty", good: []string{"a"}, bad: []string{"", " "}, wanted: "not empty"},
		{op: "includes", secure: "a,b", good: []string{"b, c, a"}, bad: []string{"a"}, wanted: "a list with all of a,b"},
		{op: "subset", secure: "a,b", good: []string{"", "b,"}, bad: []string{"a,c"}, wanted: "a list that has only a,b"},
		{op: "subset", good: []string{""}, bad: []string{"a"}, wanted: "empty"},
		{op: "active", good: []string{"active", "true"}, bad: []string{"inactive", ""}, wanted: "active"},
	}
	for _, c := range cases {
		s := Setting{Op: c.op, SecureValue: c.secure}
		for _, value := range slices.Concat(c.good, c.bad) {
			expect.Equal(t, c.op+" "+c.secure+" of "+value, s.IsSecure(value), slices.Contains(c.good, value))
		}
		expect.Equal(t, c.op+" in words", s.Wanted(), c.wanted)
	}
}

func settingNamed(name string) Setting {
	i := slices.IndexFunc(Hardening(), func(s Setting) bool { return s.Name == name })
	return Hardening()[i]
}

func TestEachColumnOfTheBaselineIsRead(t *testing.T) {
	expect.Equal(t, "settings", len(Hardening()), 261)
	expect.Equal(t, "a property", settingNamed("glide.stax.allow_entity_resolution"), Setting{
		Table:          "sys_properties",
		Name:           "glide.stax.allow_entity_resolution",
		Risk:           "Crafted XML may read system files or cause an outage, because the streaming parser expands the references in it.",
		Type:           "bool",
		Op:             "eq",
		SecureValue:    "false",
		Fallback:       "true",
		WhenAbsent:     "insecure",
		Score:          9,
		IsIrreversible: true,
		Caveat:         "name_from_prose",
		DocPages:       "sc-disable-entity-expansion",
	})
	filter := settingNamed("com.glide.email_filter")
	expect.Equal(t, "a condition", filter.OnlyIf, SettingCondition{Property: "glide.email.read.active", Value: "true"})
	expect.Equal(t, "irreversible", filter.IsIrreversible, false)
	expect.Equal(t, "a plugin", settingNamed("mid.log.command_audit.enable").Plugin, "MID Server")
	expect.Equal(t, "a set", settingNamed("glide.soap.require_ws_security").AnyOf, "soap_auth")
}

func TestEachSettingIsOfOneSort(t *testing.T) {
	sorts := func(name string) []bool {
		s := settingNamed(name)
		return []bool{s.IsProperty(), s.IsPerScope(), s.IsQueryBased()}
	}
	expect.Equal(t, "a property", sorts("glide.ui.escape_text"), []bool{true, false, false})
	expect.Equal(t, "one for each scope", sorts("<scope>.impersonateCheck"), []bool{true, true, false})
	expect.Equal(t, "a plugin", sorts("com.glide.high_security"), []bool{false, false, false})
	expect.Equal(t, "a count", sorts(AllRows), []bool{false, false, true})
	expect.Equal(t, "a row", sorts("sys_id=d427668b73003300fdbd04fbc4f6a7b6"), []bool{false, false, true})
}

func TestOnlyAFlagAboutTheSecureValueIsADoubt(t *testing.T) {
	for flag, want := range map[string]bool{
		"pages_disagree":     true,
		"direction_inferred": true,
		"direction_doubtful": true,
		"fallback_doubtful":  true,
		"no_db_override":     true,
		"name_from_prose":    false,
		"per_scope":          false,
		"":                   false,
	} {
		expect.Equal(t, flag, Setting{Caveat: flag}.IsInDoubt(), want)
	}
}

func TestEachSettingHasAKnownComparisonAndAFallbackThatGetsItsVerdict(t *testing.T) {
	for _, s := range Hardening() {
		expect.Equal(t, s.Name+" has a known op", operators[s.Op].isSecure != nil, true)
		hasVerdict := s.WhenAbsent == SecureWhenAbsent || s.WhenAbsent == "insecure"
		if hasVerdict && !s.IsInDoubt() {
			expect.Equal(t, s.Name, s.IsSecure(s.Fallback), s.WhenAbsent == SecureWhenAbsent)
		}
	}
}
