package check

import (
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/distinct"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

// This file says what the other checks' failures cost.

// noteCoverage names the rules that have no input, by the tables that they lack, and then sums up.
func (p *preflight) noteCoverage() {
	p.coverage.HasPreset = p.Preset != ""
	p.coverage.Tier = p.Tier
	var rulesByTables report.Grouping
	for _, rule := range p.coverage.BlindRules() {
		rulesByTables.Add(strings.Join(p.tablesOf(rule.Feeds), ", "), rule.ID)
	}
	for _, tables := range rulesByTables.Keys {
		ids := rulesByTables.Members[tables]
		p.note(adapter.Warn, "no input", "", "without %s, there is none for %s: %s",
			tables, report.Count(len(ids), "rule"), strings.Join(ids, ", "))
	}

	if ids := p.coverage.RulesLeftOut(); len(ids) > 0 {
		p.note(adapter.Pass, "coverage", "", "the config has no feed for %s: %s",
			report.Count(len(ids), "rule"), strings.Join(ids, ", "))
	}

	status := adapter.Pass
	if p.coverage.HasGaps() {
		status = adapter.Warn
	}
	p.note(status, "coverage", "", "%s", p.coverage)
	p.headline()
}

func (p *preflight) tablesOf(feeds []string) (tables []string) {
	for _, f := range p.Feeds {
		if slices.Contains(feeds, f.Name) {
			distinct.Add(&tables, f.Table)
		}
	}
	return tables
}

// countFeed notes whether a feed would deliver.
func (p *preflight) countFeed(f *plan.Feed, isRead bool) {
	if isRead {
		p.coverage.Read = append(p.coverage.Read, f.Name)
	} else {
		p.coverage.Unread = append(p.coverage.Unread, f.Name)
	}
}

// withCost returns a table's name, and what goes unseen without it if that is known.
func withCost(table string) string {
	if why := catalog.TableNamed(table).Why; why != "" {
		return table + " (which shows " + why + ")"
	}
	return table
}
