package coverage

import (
	"slices"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
)

func without(unread ...string) Coverage {
	c := Coverage{HasPreset: true, Unread: unread}
	for _, feed := range catalog.Feeds() {
		if !slices.Contains(unread, feed.Name) {
			c.Read = append(c.Read, feed.Name)
		}
	}
	return c
}

func isBlind(c Coverage, id string) bool {
	return slices.ContainsFunc(c.BlindRules(), func(rule BlindRule) bool { return rules.ShortID(rule.ID) == id })
}

func TestARuleIsBlindOnlyOnceAllItsFeedsAreUnread(t *testing.T) {
	expect.Equal(t, "with all feeds", without().BlindRules(), nil)
	expect.Equal(t, "a rule on requests", isBlind(without("transactions"), "jelly-injection"), true)
	expect.Equal(t, "a rule on grants", isBlind(without("transactions"), "privileged-role-granted"), false)
	expect.Equal(t, "one of its feeds", isBlind(without("role_grants"), "privileged-role-granted"), false)
}

func TestTheLineCountsAndStaysShort(t *testing.T) {
	expect.Text(t, "a whole one", without().String(), `^\d+ of \d+ feeds read; \d+ of \d+ rules have input$`)
	expect.Equal(t, "without a preset", Coverage{Read: []string{"a"}, Unread: []string{"b"}}.String(), "1 of 2 feeds read")

	c := without("transactions")
	c.RefusedLookups, c.UnreadColumns, c.DaysToLearn = []string{"a", "b", "c", "d"}, []string{"t.script"}, 1
	expect.Text(t, "a poor one", c.String(),
		"; lookups refused in a, b and 2 more; cannot read t.script; novelty needs 1 more day of history$")
}
