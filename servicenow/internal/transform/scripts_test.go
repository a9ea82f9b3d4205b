package transform

import (
	"regexp"
	"testing"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
)

var digestsOfText = regexp.MustCompile(`\[redacted:[0-9a-f]{6}\]`)

func TestOnlyTheColumnsOfCodeAreMaskedAndDescribed(t *testing.T) {
	const nothing = `"_script":{"does":{},"newly":{}}`
	scripts := Scripts{Columns: []string{"script"}}
	for row, want := range map[string]string{
		`{"name":"a('b')"}`:                   `{"name":"a('b')"}`,
		`{"name":"a('b')","script":"a('b')"}`: `{"name":"a('b')","script":"a('#')",` + nothing + `}`,

		`{"script":{"display_value":"x","value":"a('b')"}}`: `{"script":{"display_value":"a('#')","value":"a('#')"},` + nothing + `}`,
	} {
		shipped, _ := scripts.Apply(eventsOf(t, row)[0].Payload, Earlier{})
		expect.Equal(t, row, digestsOfText.ReplaceAllString(asJSON(t, shipped), "#"), want)
	}
}

func TestWhatAScriptDoesIsNewOnlyOnceUnlessItIsSwitchedOn(t *testing.T) {
	const (
		isNew = `{"does":{"grants_roles":true},"newly":{"grants_roles":true},"danger":"grants roles"}`
		isOld = `{"does":{"grants_roles":true},"newly":{}}`
	)
	scripts := Scripts{Columns: []string{"condition", "script"}}
	row := packed(t, values{"condition": "new GlideRecord('sys_user_has_role').insert()", "script": "a()"})
	describe := func(earlier Earlier) string {
		shipped, _ := scripts.Apply(row, earlier)
		return asJSON(t, msgp.Locate(activity.ScriptKey, shipped))
	}
	_, summaries := scripts.Apply(row, Earlier{})

	expect.Equal(t, "at first", describe(Earlier{}), isNew)
	expect.Equal(t, "again", describe(Earlier{Summaries: summaries}), isOld)
	expect.Equal(t, "switched on", describe(Earlier{Summaries: summaries, WasOff: true}), isNew)
}
