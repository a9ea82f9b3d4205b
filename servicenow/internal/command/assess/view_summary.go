package assess

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// verdictOf returns the answer with which a report begins.
func verdictOf(a Assessment) report.Verdict {
	weakSigns := count(a.Findings, isWeakSign)
	signs := countFindings(a, Intrusion, Fail) - weakSigns
	mayHideSigns := slices.ContainsFunc(a.Findings, func(f Finding) bool {
		return f.Kind == Intrusion && f.Cause == Unread
	})

	none := "No sign of intrusion"
	verdict := report.Verdict{Tone: report.Caution, Text: describeAdmins(a)}
	if weakSigns > 0 {
		none = "No clear sign of intrusion"
	}
	switch {
	case signs > 0:
		verdict.Tone = report.Bad
		verdict.Word = report.Count(signs, "sign") + " of intrusion"
		verdict.Text = "A sign is a reason to look, and no proof. " + verdict.Text
	case mayHideSigns:
		verdict.Word = none + " in what could be read"
	case slices.ContainsFunc(a.Findings, isSeriousWeakness):
		verdict.Word = none + ", but serious weaknesses"
	case weakSigns > 0:
		verdict.Word = none
	default:
		verdict.Tone = report.Good
		verdict.Word = none
	}
	return verdict
}

func isWeakSign(f Finding) bool { return f.Status == Fail && f.Strength == Weak }

func isSeriousWeakness(f Finding) bool {
	return f.Status == Fail && f.Severity.IsAtLeast(High) && !isWeakSign(f)
}

// describeAdmins counts the accounts that may sign in and have a path to admin, and says if there may be more.
func describeAdmins(a Assessment) string {
	usable := count(a.Admins, Admin.MaySignIn)
	admins := count(a.Admins, func(admin Admin) bool { return admin.MaySignIn() && admin.hasReach(catalog.Admin) })
	text := fmt.Sprintf("%s, and %s with a path to admin.",
		report.Count(admins, "administrator"), report.Count(usable-admins, "other account"))

	unread := unreadTables(a)
	if len(unread) == 0 {
		return text
	}
	return fmt.Sprintf("At least %s %s could not be read in full, such as %s.",
		text, report.Count(len(unread), "table"), unread[0])
}

// unreadTables returns those that could not be read in full, leaving out the tables of settings and logs.
func unreadTables(a Assessment) []string {
	var tables []string
	for _, f := range a.Findings {
		isAboutUnreadTable := f.Cause == Unread && f.ID == ""
		if isAboutUnreadTable && !f.Kind.isConfiguration() && !slices.Contains(tables, f.Table) {
			tables = append(tables, f.Table)
		}
	}
	return tables
}

// failureGroup is the failures of one check that share a line.
type failureGroup struct {
	instance string // empty if there is only one
	check    string
	severity Severity
	isNew    bool
}

// firstThings gives an action for each of the checks with the worst failures. What is new comes first, and weak signs last.
// The findings must be sorted, as Add leaves them.
func firstThings(a Assessment) report.Lines {
	const maxLines = 10

	var newGroups, oldGroups, weakGroups []failureGroup
	subjects := map[failureGroup][]string{}
	for _, f := range a.Findings {
		if f.Status != Fail {
			continue
		}
		group := failureGroup{
			instance: a.nameIfSeveral(f.Instance),
			check:    f.Check,
			severity: f.Severity,
			isNew:    f.IsNew,
		}
		if subjects[group] == nil {
			switch {
			case isWeakSign(f):
				weakGroups = append(weakGroups, group)
			case f.IsNew:
				newGroups = append(newGroups, group)
			default:
				oldGroups = append(oldGroups, group)
			}
		}
		subjects[group] = append(subjects[group], f.Subject)
	}

	groups := slices.Concat(newGroups, oldGroups, weakGroups)
	actions := actionsByCheck()
	var lines report.Lines
	for _, group := range groups[:min(len(groups), maxLines)] {
		lines = append(lines, group.line(actions[group.check], subjects[group]))
	}
	return lines
}

// line spells a group, as in "New, on prod: Lock the dormant account (4 of them): ann, bob, eve, …".
func (g failureGroup) line(action string, subjects []string) report.Line {
	const maxNamed = 3

	switch {
	case g.isNew && g.instance != "":
		action = "New, on " + g.instance + ": " + action
	case g.isNew:
		action = "New: " + action
	case g.instance != "":
		action = "On " + g.instance + ": " + action
	}
	if len(subjects) > 1 {
		action += " (" + report.Number(int64(len(subjects))) + " of them)"
	}
	names := strings.Join(subjects[:min(len(subjects), maxNamed)], ", ")
	if len(subjects) > maxNamed {
		names += ", …"
	}
	return report.Line{Label: string(g.severity), Text: action + ": " + names}
}

// countsOf returns a table of how many findings there are of each kind and status.
func countsOf(a Assessment) report.Table {
	t := report.Table{Columns: []report.Column{{Title: "KIND"}}}
	for _, status := range statuses {
		t.Columns = append(t.Columns, report.Column{Title: strings.ToUpper(string(status)), IsNumber: true})
	}
	for _, kind := range kinds {
		cells := []string{string(kind)}
		for _, status := range statuses {
			cells = append(cells, report.Number(int64(countFindings(a, kind, status))))
		}
		t.Rows = append(t.Rows, cells)
	}
	return t
}

func countFindings(a Assessment, kind Kind, status Status) int {
	return count(a.Findings, func(f Finding) bool { return f.Kind == kind && f.Status == status })
}

// weakSignsOf explains why the counts have more signs than the headline. It is empty if they do not.
func weakSignsOf(a Assessment) report.Paragraph {
	weakSigns := count(a.Findings, isWeakSign)
	if weakSigns == 0 {
		return report.Paragraph{}
	}
	return report.Textf("The headline leaves out %s, of a kind that often has an honest cause.", report.Count(weakSigns, "weak sign"))
}

// differenceOf says what has changed since the earlier assessment, or returns "" if there is none.
func differenceOf(a Assessment) string {
	if a.Earlier.IsZero() {
		return ""
	}
	newFailures := count(a.Findings, func(f Finding) bool { return f.IsNew })
	newAdmins := count(a.Admins, func(admin Admin) bool { return admin.IsNew })
	return fmt.Sprintf("Since %s: %s, %d fixed, and %s to admin. ",
		a.Earlier.Format(time.DateOnly),
		report.Count(newFailures, "new failure"),
		len(a.Fixed),
		report.Count(newAdmins, "new path"))
}
