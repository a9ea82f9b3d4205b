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
	signs := countFindings(a, Intrusion, Fail)
	mayHideSigns := slices.ContainsFunc(a.Findings, func(f Finding) bool {
		return f.Kind == Intrusion && f.Cause == Unread
	})

	verdict := report.Verdict{Text: describeAdmins(a)}
	switch {
	case signs > 0:
		verdict.Tone = report.Bad
		verdict.Word = report.Count(signs, "sign") + " of intrusion"
	case mayHideSigns:
		verdict.Tone = report.Caution
		verdict.Word = "No sign of intrusion in what could be read"
	case a.HasFailure(High):
		verdict.Tone = report.Caution
		verdict.Word = "No sign of intrusion, but serious weaknesses"
	default:
		verdict.Tone = report.Good
		verdict.Word = "No sign of intrusion"
	}
	return verdict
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
	check    string
	severity Severity
	isNew    bool
}

// firstThings gives a line to each of the checks with the worst failures. What is new comes first.
// The findings must be sorted, as Add leaves them.
func firstThings(a Assessment) report.Lines {
	const maxLines = 10

	var newGroups, oldGroups []failureGroup
	subjects := map[failureGroup][]string{}
	for _, f := range a.Findings {
		if f.Status != Fail {
			continue
		}
		group := failureGroup{
			check:    f.Check,
			severity: f.Severity,
			isNew:    f.IsNew,
		}
		if subjects[group] == nil {
			if f.IsNew {
				newGroups = append(newGroups, group)
			} else {
				oldGroups = append(oldGroups, group)
			}
		}
		subjects[group] = append(subjects[group], f.Subject)
	}

	groups := slices.Concat(newGroups, oldGroups)
	var lines report.Lines
	for _, group := range groups[:min(len(groups), maxLines)] {
		lines = append(lines, group.line(subjects[group]))
	}
	return lines
}

// line spells a group, as in "new: dormant admin (4): ann, bob, eve, …".
func (g failureGroup) line(subjects []string) report.Line {
	const maxNamed = 3

	what := strings.ReplaceAll(g.check, "-", " ")
	if g.isNew {
		what = "new: " + what
	}
	if len(subjects) > 1 {
		what += " (" + report.Number(int64(len(subjects))) + ")"
	}
	names := strings.Join(subjects, ", ")
	if len(subjects) > maxNamed {
		names = strings.Join(subjects[:maxNamed], ", ") + ", …"
	}
	return report.Line{Label: string(g.severity), Text: what + ": " + names}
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
