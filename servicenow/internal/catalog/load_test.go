package catalog

import (
	"fmt"
	"slices"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func TestAFeedGetsItsBookkeepingItsScriptsAndItsQueryFromItsEntry(t *testing.T) {
	all, err := load([]byte(`
- name: u_hook
  why: hooks
  noun: hook
  scripts: [script, condition]
  feeds:
    - {name: hooks, is_watch: true, columns: [name]}
    - {name: pings, columns: [], events: [ping, pong]}
    - {name: everything, events: [ping]}
`))
	expect.NoError(t, err)
	hooks, pings, everything := all.feeds[0], all.feeds[1], all.feeds[2]
	expect.Equal(t, "a watch's columns", hooks.Fields,
		[]string{ID, CreatedOn, CreatedBy, UpdatedOn, UpdatedBy, ModCount, "name", "condition", "script"})
	expect.Equal(t, "a log's", pings.Fields, []string{ID, CreatedOn, CreatedBy, "condition", "script"})
	expect.Equal(t, "without a list", everything.Ships("any"), true)
	expect.Equal(t, "its masking", hooks.Redact, []Redaction{{Field: "script", Script: true}, {Field: "condition", Script: true}})
	expect.Equal(t, "the queries", []string{pings.Query, everything.Query}, []string{"nameINping,pong", "name=ping"})
}

func TestAMistakeInAnEntryIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"[{name: a, nown: b}]":                                                       "nown",
		"[{name: a}, {name: a}]":                                                     "a: it has two entries",
		"[{name: a, classes: [trusty]}]":                                             `"trusty" is no class`,
		"[{name: a, rows_are: logs}]":                                                `rows_are is "logs"`,
		"[{name: a, scripts: [script]}]":                                             "needs a noun",
		"[{name: a, feeds: [{name: f}]}]":                                            "needs a why",
		"[{name: a, why: b, feeds: [{name: f}, {name: f}]}]":                         "another feed is named f",
		"[{name: a, why: b, feeds: [{name: f, urgency: high}]}]":                     `urgency is "high"`,
		"[{name: a, why: b, feeds: [{is_watch: true}]}]":                             "it needs a name",
		"[{name: a, why: b, feeds: [{name: f, is_watch: true, in_security: true}]}]": "needs follows_in_security",
	} {
		_, err := load([]byte(text))
		expect.Text(t, text, fmt.Sprint(err), want)
	}
}

func TestWhatConfersLeadsToAnAccountAGroupOrARole(t *testing.T) {
	for _, table := range Tables() {
		if table.Confers == nil {
			continue
		}
		holder, held := table.Referenced(table.Confers.Holder), table.Referenced(table.Confers.Held)
		if !slices.Contains([]string{Users, Groups, Roles}, holder) || (held != Groups && held != Roles) {
			t.Errorf("%s gives a row of %q to a row of %q", table.Name, held, holder)
		}
	}
	expect.Equal(t, "the tables of grants", NamesOf((*Table).HoldsGrants), []string{
		"sys_user_has_role", "sys_user_has_role_time_limited", "sys_user_grmember", "sys_group_has_role", "sys_user_role_contains",
	})
}
