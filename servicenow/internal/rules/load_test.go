package rules

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

const wholeRule = `
- id: r
  summary: A summary.
  priority: 5
  title: '{actor} did it'
  feeds: [new_users]
  when: {active: 'true'}
  triage: [Look.]
  false_positives: None.
  attack: [t1098]
  references: [vendor]
`

func loadRule(text string) (*library, error) {
	return load(fstest.MapFS{
		"shared.yaml":   {Data: []byte("references: {vendor: a}")},
		"samples.json":  {Data: []byte("{}")},
		"source/a.yaml": {Data: []byte(text)},
	})
}

func TestAMistakeInASourceIsNamed(t *testing.T) {
	_, err := loadRule(wholeRule)
	expect.NoError(t, err)
	for _, tt := range []struct{ right, wrong, want string }{
		{"priority: 5", "priorty: 5", "priorty"},
		{"priority: 5", "", "either priority or priority_from"},
		{"triage: [Look.]", "", "triage steps"},
		{"[vendor]", "[vendr]", `no reference "vendr"`},
		{"[new_users]", "[new_user]", `"new_user" is no feed`},
		{"[new_users]", "[new_users, $access]", "names new_users twice"},
		{"{actor}", "{@actor}", `no phrase "actor"`},
		{"{active: 'true'}", "is odd", `no condition "is odd"`},
		{"{active: 'true'}", "{active|contain: a}", `line 7: active\|contain: "contain" is no modifier`},
		{"{active: 'true'}", "{active: []}", "is empty"},
		{"{active: 'true'}", "{did: log in}", `a row of new_users did "log in"`},
		{"{active: 'true'}", "{actor: jo}", "no one column"},
		{"when: {active: 'true'}", "", "it needs when"},
	} {
		_, err := loadRule(strings.Replace(wholeRule, tt.right, tt.wrong, 1))
		expect.Text(t, tt.wrong, fmt.Sprint(err), tt.want)
	}
	_, err = loadRule(wholeRule + wholeRule)
	expect.Text(t, "a rule twice", fmt.Sprint(err), "another rule has its id")
}

func TestTheManualsExampleLoads(t *testing.T) {
	page, err := os.ReadFile("../../../docs/maintainers/writing-rules.md")
	expect.NoError(t, err)
	_, example, _ := strings.Cut(string(page), "```yaml")
	example, _, _ = strings.Cut(example, "```")
	all, err := loadRule(example)
	expect.NoError(t, err)
	expect.Equal(t, "its id", all.rules[0].Name, "servicenow-widget-roles-cleared")
}
