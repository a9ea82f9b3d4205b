// Package setup takes a plan, and gives the page for the instance's administrator. It makes no request.
package setup

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/problem"
	"github.com/uspadapters/usp-adapters/internal/report"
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

// Page returns the page for a plan. It quotes no secret, and no value from a query.
// toAssess has the columns that assess reads, by table.
func Page(adapterPlan *plan.Plan, toAssess map[string][]string) report.Document {
	p := &setupPage{
		Plan:  adapterPlan,
		needs: accessOf(adapterPlan),
		load:  adapterPlan.Load(),
	}
	p.writeIntroduction()
	p.writeAccount()
	p.writeRoles()
	p.writeTables()
	p.writeProperties()
	p.writeIndexes()
	p.writeLoad()
	p.writeAssessment(toAssess)
	p.writeLastStep()
	return p.page
}

// setupPage is a page that is being written.
type setupPage struct {
	*plan.Plan
	needs access
	load  plan.Load
	page  report.Document
}

func (p *setupPage) writeIntroduction() {
	instance := "ServiceNow"
	if p.Root != nil {
		instance = p.Root.String()
	}
	p.page.Title = "Preparing " + instance + " for lc_adapter"

	idleRequests := roundUp(p.load.IdlePolls + p.load.Background())
	p.paragraph("lc_adapter sends ServiceNow records to a security team's LimaCharlie organization. "+
		"It only reads, through the Table API, and nothing is installed on the instance. "+
		"While nothing happens, it makes about %s requests an hour.", idleRequests)
}

func (p *setupPage) writeAssessment(toAssess map[string][]string) {
	table := report.Table{Columns: []report.Column{{Title: "Table"}, {Title: "Columns"}}}
	for _, name := range slices.Sorted(maps.Keys(toAssess)) {
		table.Rows = append(table.Rows, []string{name, strings.Join(toAssess[name], ", ")})
	}
	introduction := report.Textf(`"lc_adapter assess" reads these once, and ships nothing. ` +
		"It can have an account of its own. What it may not read, it reports as unknown.")
	p.page.Section("For an assessment", introduction, table)
}

func (p *setupPage) writeLastStep() {
	p.heading("When it is done")
	p.paragraph(`Hand the credentials to the adapter's operator, ` +
		`whose "lc_adapter check" tries each table and names what is still missing.`)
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
