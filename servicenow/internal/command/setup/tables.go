package setup

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/distinct"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/proof"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/reads"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

// This file writes the sections on tables, columns, properties and indexes.

// tableGroup is a tier of the preset, or the tables of the config's own feeds.
type tableGroup struct {
	title, shows string
	tables       []*reads.Table
}

func (p *setupPage) tableGroups() []tableGroup {
	var groups []tableGroup
	for i, shows := range catalog.Tiers {
		groups = append(groups, tableGroup{title: fmt.Sprint("Tier ", i+1), shows: shows})
	}
	own := tableGroup{title: "This config's own feeds"}
	var ownNames []string
	for _, table := range p.needs.Sorted() {
		isOfPreset := p.Preset != "" && catalog.TableNamed(table.Name).Why != "" && p.IsWithinTier(table.Name)
		if isOfPreset {
			tier := &groups[catalog.TierOf(table.Name)-1]
			tier.tables = append(tier.tables, table)
		} else {
			own.tables = append(own.tables, table)
			ownNames = append(ownNames, table.Name)
		}
	}
	const maxNamed = 6
	own.shows = report.Some(ownNames, maxNamed)
	return slices.DeleteFunc(append(groups, own), func(g tableGroup) bool { return len(g.tables) == 0 })
}

func (p *setupPage) writeTiers() {
	p.heading("The tables")
	if p.Preset != "" {
		p.paragraph("Tables vary by release and plugin. The script passes over those that this instance lacks.")
	}
	for _, group := range p.tableGroups() {
		table := report.Table{Columns: []report.Column{{Title: "Table"}, {Title: "What it lets us see"}}}
		for _, need := range group.tables {
			table.Rows = append(table.Rows, []string{need.Name, whyOf(need)})
		}
		p.page.Add(report.Paragraph{Lead: group.title}, table)
	}
	if further := p.tablesOfAssessmentAlone(); len(further) > 0 {
		p.page.Add(report.Paragraph{Lead: "For an assessment", Text: ": " + strings.Join(further, ", ") +
			". It also reads further columns of the tables above, and the hardening settings among the properties."})
	}
	p.writeFurtherTables()
}

func whyOf(need *reads.Table) string {
	switch why := catalog.TableNamed(need.Name).Why; {
	case why != "":
		return why
	case len(need.Feeds) > 0:
		return "the rows of the feed " + strings.Join(need.Feeds, ", ")
	}
	return "what " + strings.Join(need.References, ", ") + " refers to"
}

func (p *setupPage) writeColumns() {
	p.heading("Tables and columns")
	p.paragraph(`Each table must allow access by web services. ` +
		`"By range" needs the operation query_range, which covers sorting too, and "by value" needs query_match. ` +
		"A column that is only queried needs read access too, though its values never leave the instance.")
	for _, table := range p.needs.Sorted() {
		p.writeTable(table)
	}
	p.writeOptionalTables()
}

func (p *setupPage) writeTable(need *reads.Table) {
	users := need.Feeds
	if len(need.Lookups) > 0 {
		users = append(users, "lookups")
	}
	heading := report.Paragraph{Lead: need.Name}
	if len(users) > 0 {
		heading.Text = ", for " + strings.Join(users, ", ")
	}
	p.page.Add(heading)

	read := need.Read
	if need.ReadsAll {
		read = []string{"all columns"}
	}
	var rows []string
	if !need.ReadsAnyRow {
		rows = need.Properties
	}
	isRanged := func(column string) bool { return slices.Contains(need.Ranged, column) }
	p.list(
		columns("reached through", need.References),
		columns("read", read),
		columns("by range", need.Ranged),
		columns("by value", slices.DeleteFunc(slices.Clone(need.Matched), isRanged)),
		columns("other rows hold secrets, so narrow the ACL's condition to these names", rows),
	)
}

// writeFurtherTables names the feeds that may reach tables which only the instance knows.
func (p *setupPage) writeFurtherTables() {
	for _, f := range p.Feeds {
		if f.DisplayValues {
			p.paragraph("The feed %s asks for display values, "+
				"so it also reads the display column of each table that its references lead to.", f.Name)
		}
		if len(f.Filter.Opaque()) > 0 {
			p.paragraph("The query of the feed %s has a related list, a tag or a text search, "+
				"which may reach further tables.", f.Name)
		}
	}
}

func (p *setupPage) writeOptionalTables() {
	if p.needs["sys_table_rotation"] == nil {
		p.paragraph("Optional: with %s of sys_table_rotation, and %s of sys_auto_flush, "+
			"rows that your own settings remove are not reported as vanished.",
			strings.Join(proof.SettingsColumns["sys_table_rotation"], ", "),
			strings.Join(proof.SettingsColumns["sys_auto_flush"], ", "))
	}
	if p.needs[catalog.PropertyTable] == nil {
		p.paragraph("Optional: with name and value of sys_properties, " +
			"\"lc_adapter check\" can confirm the audit settings. " +
			"Other properties hold secrets, so this may well be left out.")
	}
}

// columns returns an item of a list, such as "read: name, active". It returns "" for no names.
func columns(use string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	return use + ": " + strings.Join(names, ", ")
}

func (p *setupPage) writeProperties() {
	p.heading("Properties to turn on")
	var settings []string
	if p.Auth == tableapi.AuthClientCredentials && p.OAuthTokenURL == "" {
		settings = append(settings, "glide.oauth.inbound.client.credential.grant_type.enabled = true, "+
			"without which the adapter cannot sign in.")
	}
	for _, setting := range catalog.AuditSettings {
		if p.hasFeed(func(f *plan.Feed) bool { return slices.Contains(setting.Tables, f.Table) }) {
			settings = append(settings, setting.Property+setting.Advice)
		}
	}
	if len(settings) == 0 {
		p.paragraph("These feeds need none.")
		return
	}
	p.list(settings...)
}

func (p *setupPage) writeIndexes() {
	p.heading("Indexes to confirm")
	var logs, others []string
	for _, f := range p.Feeds {
		column := cmp.Or(f.Kind.Traits(f).ChangeColumn, f.SortBy)
		table := catalog.TableNamed(f.Table)
		growsLarge := table.Log != nil || table.RowsAre == catalog.Commands
		switch {
		case column == "": // It is read in order of id.
		case growsLarge:
			logs = append(logs, f.Table+"."+column)
		case !f.IsPreset: // The presets' other tables are small on most instances.
			others = append(others, f.Table+"."+column)
		}
	}
	if len(logs)+len(others) == 0 {
		p.paragraph("None, unless \"lc_adapter check\" finds a table slow.")
		return
	}
	p.paragraph("Each poll queries or sorts by one of these columns. " +
		"Without an index that starts with it, the poll reads the whole table. " +
		"No stock index is certain, so look under Database Indexes. Building one on a large table is heavy work: " +
		"plan it, or ask ServiceNow's support.")
	p.list(
		columns("before the first run, as these tables grow large", distinct.Sorted(logs)),
		columns(`where the table is large, or "lc_adapter check" finds it slow`, distinct.Sorted(others)),
	)
}
