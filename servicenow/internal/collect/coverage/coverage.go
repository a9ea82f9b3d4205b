// Package coverage takes what an adapter can read, and gives what it is blind to.
// The command check, the status event and the readiness probe all say it in these words.
package coverage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/distinct"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
)

// Coverage is what one adapter can see at some moment.
type Coverage struct {
	// HasPreset means that the adapter runs the rules itself.
	HasPreset bool
	// Tier is the last that it reads, or 0 if the config sets none.
	Tier int
	// Read are the feeds that deliver, and Unread those that are refused, failing or without a table.
	Read, Unread []string
	// RefusedLookups are tables, and UnreadColumns are table.column.
	RefusedLookups, UnreadColumns []string
	// DaysToLearn is how long it takes until novelty counts for every account.
	DaysToLearn int
}

// hasInput reports whether a rule reads one of some feeds, or events that the adapter makes without any.
func hasInput(rule *detect.Rule, feeds []string) bool {
	return slices.ContainsFunc(feeds, rule.Reads) || !slices.ContainsFunc(rule.EventTypes, isOfSomeTable)
}

func isOfSomeTable(eventType string) bool { return !slices.Contains(catalog.OwnEvents, eventType) }

// AddUnreadColumns notes some of a table, each once.
func (c *Coverage) AddUnreadColumns(table string, columns []string) {
	for _, column := range columns {
		distinct.Add(&c.UnreadColumns, table+"."+column)
	}
}

// RulesLeftOut returns the ids of those that read none of the config's feeds. Without a preset the adapter runs none.
func (c Coverage) RulesLeftOut() (ids []string) {
	if !c.HasPreset {
		return nil
	}
	feeds := slices.Concat(c.Read, c.Unread)
	for _, rule := range rules.BuiltIn() {
		if !hasInput(rule, feeds) {
			ids = append(ids, rule.Name)
		}
	}
	return ids
}

// BlindRule is one that would have input, if its unread feeds were read.
type BlindRule struct {
	ID    string
	Feeds []string
}

// BlindRules returns them in the order of the rules.
func (c Coverage) BlindRules() (blind []BlindRule) {
	if len(c.Unread) == 0 { // An adapter without a preset then never has to compile the rules.
		return nil
	}
	for _, rule := range rules.BuiltIn() {
		missed := slices.DeleteFunc(slices.Clone(c.Unread), func(feed string) bool { return !rule.Reads(feed) })
		if len(missed) > 0 && !hasInput(rule, c.Read) {
			blind = append(blind, BlindRule{ID: rule.Name, Feeds: missed})
		}
	}
	return blind
}

// HasGaps reports whether something that the config asks for cannot be read.
func (c Coverage) HasGaps() bool { return len(c.Unread)+len(c.RefusedLookups)+len(c.UnreadColumns) > 0 }

// String is one line, as in "50 of 55 feeds read; 71 of 80 rules have input".
func (c Coverage) String() string {
	const maxNamed = 2
	parts := []string{fmt.Sprintf("%d of %d feeds read", len(c.Read), len(c.Read)+len(c.Unread))}
	if c.HasPreset {
		all := rules.BuiltIn()
		withInput := slices.DeleteFunc(slices.Clone(all), func(rule *detect.Rule) bool { return !hasInput(rule, c.Read) })
		text := fmt.Sprintf("%d of %d rules have input", len(withInput), len(all))
		if leavesTiersOut := c.Tier > 0 && c.Tier < len(catalog.Tiers); leavesTiersOut {
			text += fmt.Sprintf(", with tier: %d", c.Tier)
		}
		parts = append(parts, text)
	}
	if len(c.RefusedLookups) > 0 {
		parts = append(parts, "lookups refused in "+report.Some(c.RefusedLookups, maxNamed))
	}
	if len(c.UnreadColumns) > 0 {
		parts = append(parts, "cannot read "+report.Some(c.UnreadColumns, maxNamed))
	}
	if c.DaysToLearn > 0 {
		parts = append(parts, "novelty needs "+report.Count(c.DaysToLearn, "more day")+" of history")
	}
	return strings.Join(parts, "; ")
}
