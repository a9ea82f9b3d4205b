package assess

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/printable"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// Text is the report for a terminal. It gives what to do first and a count for each kind, or all if it is verbose.
func Text(a Assessment, isVerbose bool) report.Document {
	d := report.Document{Title: titleOf(a)}
	d.Add(verdictOf(a))
	if isVerbose {
		d.Add(countsOf(a), weakSignsOf(a), report.Paragraph{Text: differenceOf(a)})
		d.Section("Findings", cardsOf(a, a.Findings))
		d.Section("Fixed", fixedCardsOf(a))
		d.Section("Paths to admin", chainsOf(a, a.Admins))
		return d
	}

	const width = 110
	first := firstThings(a)
	for i := range first {
		first[i].Text = printable.Shortened(first[i].Text, width)
	}
	const hint = "--verbose gives each finding with its evidence and fix, and --html FILE a page."
	d.Add(first, countsOf(a), weakSignsOf(a), report.Paragraph{Text: differenceOf(a) + hint})
	return d
}

// Page is the report to hand over, to management and to the instance's administrator.
func Page(a Assessment) report.Document {
	d := report.Document{Title: titleOf(a)}
	d.Add(verdictOf(a), countsOf(a), weakSignsOf(a), report.Paragraph{Text: differenceOf(a)})
	d.Section("What to do first", firstThings(a))

	isCommon := func(admin Admin) bool { return admin.hasReach(catalog.Common) }
	d.Section("Paths to admin", chainsOf(a, slices.DeleteFunc(slices.Clone(a.Admins), isCommon)))
	if common := count(a.Admins, isCommon); common > 0 {
		d.Add(report.Textf("%s more have only a path that most fulfillers have. The JSON lists them.",
			report.Count(common, "account")))
	}

	d.Section("Fixed", fixedCardsOf(a))
	findings := cardsOf(a, a.Findings)
	findings.Filters = filters()
	d.Section("Findings", findings)

	d.Section("How to read this", report.List{
		"A sign of intrusion is a reason to look, and no proof. " +
			"Finding none does not show that nobody was here: an intruder who knows how can choose an id.",
		"Unknown means that the account could not read what a check needs, " +
			"or that ServiceNow's pages leave the answer open. It is no pass.",
		"The assessment only read from the instance. The settings follow ServiceNow's hardening baseline 8.0.",
	})
	return d
}

// filters returns the boxes to tick on a page. At first it shows all that fails or is unknown.
func filters() []report.Filter {
	var all []report.Filter
	add := func(group, tag string, isOn bool) {
		all = append(all, report.Filter{Group: group, Tag: tag, IsOn: isOn})
	}
	for _, status := range statuses {
		add("Status", string(status), status == Fail || status == Unknown)
	}
	for _, severity := range Severities {
		add("Severity", string(severity), true)
	}
	for _, kind := range kinds {
		add("Kind", string(kind), true)
	}
	return all
}

// Lines is the report for a spreadsheet, with one line for each finding.
func Lines(a Assessment) report.Table {
	const titles = "instance check kind status severity subject evidence fix strength reason new link cause"
	t := report.Table{Columns: report.Columns(titles)}
	for _, f := range a.Findings {
		t.Rows = append(t.Rows, []string{
			f.Instance,
			f.Check,
			string(f.Kind),
			string(f.Status),
			string(f.Severity),
			f.Subject,
			f.Evidence,
			f.Fix,
			string(f.Strength),
			f.Reason,
			strconv.FormatBool(f.IsNew),
			f.Link,
			string(f.Cause),
		})
	}
	return t
}

func titleOf(a Assessment) string {
	return "Assessment of " + strings.Join(a.Instances, " and ") + ", " + a.Time.Format(time.DateOnly)
}

// nameIfSeveral returns an instance's short name, or "" if the assessment has only one.
func (a *Assessment) nameIfSeveral(instance string) string {
	if len(a.Instances) < 2 {
		return ""
	}
	return strings.TrimSuffix(strings.TrimPrefix(instance, "https://"), ".service-now.com")
}

// count returns how many of some items pass a test.
func count[T any](items []T, test func(T) bool) int {
	n := 0
	for _, item := range items {
		if test(item) {
			n++
		}
	}
	return n
}
