package setup

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/proof"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

// This file writes the sections on tables, columns, properties and indexes.

func (p *setupPage) writeTables() {
	p.heading("Tables and columns")
	p.paragraph(`Each table must allow access by web services. ` +
		`"By range" needs the operation query_range, which covers sorting too, and "by value" needs query_match. ` +
		"A column that is only queried needs read access too, though its values never leave the instance.")
	if p.Preset != "" {
		p.paragraph("Tables and columns vary by release and plugin. Pass over those that this instance lacks.")
	}
	for _, name := range slices.Sorted(maps.Keys(p.needs)) {
		p.writeTable(name, p.needs[name])
	}
	p.writeFurtherTables()
	p.writeOptionalTables()
}

func (p *setupPage) writeTable(name string, need *tableAccess) {
	users := need.feeds
	if need.isLookedUp {
		users = append(users, "lookups")
	}
	heading := report.Paragraph{Lead: name}
	if len(users) > 0 {
		heading.Text = ", for " + strings.Join(users, ", ")
	}
	p.page.Add(heading)

	read := need.read
	if need.readsAll {
		read = []string{"all columns"}
	}
	isRanged := func(column string) bool { return slices.Contains(need.ranged, column) }
	onlyMatched := slices.DeleteFunc(need.matched, isRanged)
	p.list(
		columns("reached through", need.references),
		columns("read", read),
		columns("by range", need.ranged),
		columns("by value", onlyMatched),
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
	p.paragraph("Optional: with %s of sys_table_rotation, and %s of sys_auto_flush, "+
		"rows that your own settings remove are not reported as vanished.",
		strings.Join(proof.SettingsColumns["sys_table_rotation"], ", "),
		strings.Join(proof.SettingsColumns["sys_auto_flush"], ", "))
	if p.needs["sys_properties"] == nil {
		p.paragraph("Optional: with name and value of sys_properties, " +
			"\"lc_adapter check\" can confirm the audit settings. " +
			"Other properties hold secrets, so this may well be left out.")
	} else {
		p.paragraph("Some rows of sys_properties hold secrets. " +
			"The operator's \"lc_adapter config\" prints the feed's query, " +
			"to which the ACL's condition can be narrowed.")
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
			addOnce(&logs, f.Table+"."+column)
		default:
			addOnce(&others, f.Table+"."+column)
		}
	}
	if len(logs)+len(others) == 0 {
		p.paragraph("None: these feeds read their tables in order of id.")
		return
	}
	p.paragraph("Each poll queries or sorts by one of these columns. " +
		"Without an index that starts with it, the poll reads the whole table. " +
		"No stock index is certain, so look under Database Indexes. Building one on a large table is heavy work: " +
		"plan it, or ask ServiceNow's support.")
	p.list(
		columns("before the first run, as these tables grow large", logs),
		columns(`where the table is large, or "lc_adapter check" finds it slow`, others),
	)
}
