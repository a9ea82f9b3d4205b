// Package setup takes a plan, and gives the page and the script for the instance's administrator. It makes no request.
package setup

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/problem"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/assess"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/reads"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

// shapesPage matches the keys whose text decides what the page says.
var shapesPage = regexp.MustCompile(`^(auth|preset|schedule|feeds\[\d+]\.` +
	`(name|table|query|extra_query|fields|timestamp_field|id_field|sort_by|schedule|display_value))$`)

// CheckReferences refuses a config that has a reference, such as env://PRESET, where the page needs the value.
func CheckReferences(p *plan.Plan) error {
	var problems problem.List
	for _, key := range p.References() {
		if shapesPage.MatchString(key) {
			problems.Addf(key, "is a reference, and setup resolves none: give its value after the file, as %s=VALUE",
				key)
		}
	}
	return problems.Err()
}

// Options shape the page.
type Options struct {
	IsVerbose bool
	// ServesAssessment means that the account is also to read what assess does.
	ServesAssessment bool
}

// Page returns the page for a plan. It quotes no secret, and no value from a query.
// Its first two screens are all that most administrators need. A verbose one also says how to grant access by hand.
func Page(adapterPlan *plan.Plan, options Options) report.Document {
	p := &setupPage{
		Plan:    adapterPlan,
		options: options,
		needs:   reads.Of(adapterPlan),
		load:    adapterPlan.Load(),
	}
	p.writeIntroduction()
	p.writeReading()
	p.writeWhatLeaves()
	p.writeLoad()
	p.writeSteps()

	p.writeTiers()
	p.writeProperties()
	p.writeIndexes()
	p.writeObstacles()
	if options.IsVerbose {
		p.writeGrantingByHand()
		p.writeColumns()
		p.writeLoadInDetail()
		p.writeAssessment()
	}
	return p.page
}

// setupPage is a page that is being written.
type setupPage struct {
	*plan.Plan
	options Options
	needs   reads.Tables
	load    plan.Load
	page    report.Document
}

func (p *setupPage) writeIntroduction() {
	instance := "ServiceNow"
	if p.Root != nil {
		instance = p.Root.String()
	}
	p.page.Title = "Preparing " + instance + " for lc_adapter"
	p.paragraph("lc_adapter sends ServiceNow records to a security team's LimaCharlie organization. " +
		"It only reads, through the Table API. It needs no application or plugin on the instance, and no role that can write.")
}

func (p *setupPage) writeReading() {
	p.heading("What the account can read, and why")
	var items []string
	for _, group := range p.tableGroups() {
		items = append(items, group.title+", "+report.Count(len(group.tables), "table")+": "+group.shows+".")
	}
	if further := p.tablesOfAssessmentAlone(); len(further) > 0 {
		items = append(items, "For an assessment, "+report.Count(len(further), "more table")+
			": signs of an earlier intrusion, public pages, tokens' owners and hardening settings. Their rows are not sent.")
	}
	p.list(items...)
	if p.Preset != "" && p.Tier != 1 {
		p.paragraph("Tier 1 is useful alone. To begin with that, ask the operator to set tier: 1, and for a new page.")
	}
	p.paragraph("Access to a table also opens the tables that extend it, and any of its columns that has no ACL of its own.")
}

func (p *setupPage) writeWhatLeaves() {
	p.heading("What leaves the instance")
	items := []string{
		"The new and changed rows of these tables. They can hold names, addresses, URLs, " +
			"and the old and new values of audited columns, such as a ticket's text.",
	}
	if *p.RedactSecrets {
		items = append(items, "Passwords, tokens and keys that the adapter recognises are masked on its host, "+
			"before anything is sent. One that someone has typed into free text may be missed.")
	} else {
		items = append(items, "This config turns the masking of passwords, tokens and keys off.")
	}
	if p.Preset != "" {
		items = append(items, "The preset's feeds send a script's code with its strings and comments removed. "+
			"The payloads of updates and deletions are read on that host, and are not sent.")
	}
	p.list(items...)
}

// tablesOfAssessmentAlone returns those that the account gets only for the sake of assess.
func (p *setupPage) tablesOfAssessmentAlone() []string {
	if !p.options.ServesAssessment {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(assess.Needs())), func(name string) bool { return p.needs[name] != nil })
}

func (p *setupPage) writeAssessment() {
	toAssess := assess.Needs()
	table := report.Table{Columns: []report.Column{{Title: "Table"}, {Title: "Columns"}}}
	for _, name := range slices.Sorted(maps.Keys(toAssess)) {
		table.Rows = append(table.Rows, []string{name, strings.Join(toAssess[name], ", ")})
	}
	introduction := report.Textf(`"lc_adapter assess" reads these once, and ships nothing. ` +
		"It can have an account of its own. What it may not read, it reports as unknown.")
	p.page.Section("For an assessment", introduction, table)
}

func (p *setupPage) heading(title string) { p.page.Add(report.Heading(title)) }

func (p *setupPage) paragraph(format string, args ...any) { p.page.Add(report.Textf(format, args...)) }

// list adds a list of those items that are not empty.
func (p *setupPage) list(items ...string) {
	isEmpty := func(item string) bool { return item == "" }
	p.page.Add(report.List(slices.DeleteFunc(items, isEmpty)))
}

func (p *setupPage) hasFeed(matches func(*plan.Feed) bool) bool {
	return slices.ContainsFunc(p.Feeds, matches)
}
