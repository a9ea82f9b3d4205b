package assess

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/printable"
	"github.com/uspadapters/usp-adapters/internal/report"
)

// Text gives what to do first and a count for each kind, and then all findings if it is verbose.
func Text(a Assessment, isVerbose bool) report.Document {
	d := report.Document{Title: titleOf(a)}
	d.Add(verdictOf(a))
	if !isVerbose {
		const width = 100
		first := firstThings(a)
		for i := range first {
			first[i].Text = printable.Shortened(first[i].Text, width)
		}
		d.Add(first, countsOf(a))
		d.Add(report.Textf("%s--verbose gives each finding with its evidence and fix, and --html FILE a page.", differenceOf(a)))
		return d
	}
	d.Add(countsOf(a), report.Paragraph{Text: differenceOf(a)})
	d.Section("Findings", cardsOf(a, a.Findings))
	d.Section("Fixed", cardsOf(a, a.Fixed))
	d.Section("Paths to admin", chainsOf(a.Admins))
	return d
}

// Page is for management and for the administrator.
func Page(a Assessment, version string) report.Document {
	d := report.Document{Title: titleOf(a)}
	d.Add(verdictOf(a), countsOf(a), report.Paragraph{Text: differenceOf(a)})
	d.Section("What to do first", firstThings(a))
	notable := slices.DeleteFunc(slices.Clone(a.Admins), func(admin Admin) bool { return admin.Reach == "common" })
	d.Section("Paths to admin", chainsOf(notable))
	if common := len(a.Admins) - len(notable); common > 0 {
		d.Add(report.Textf("%s more have only a path that most fulfillers have. The JSON lists them.", report.Count(common, "account")))
	}
	d.Section("Fixed", cardsOf(a, a.Fixed))
	findings := cardsOf(a, a.Findings)
	for _, status := range Answers {
		findings.Filters = append(findings.Filters, report.Filter{Group: "Status", Tag: string(status), IsOn: status == Fails || status == IsUnknown})
	}
	for _, severity := range Severities {
		findings.Filters = append(findings.Filters, report.Filter{Group: "Severity", Tag: string(severity), IsOn: true})
	}
	for _, kind := range Kinds {
		findings.Filters = append(findings.Filters, report.Filter{Group: "Kind", Tag: kind, IsOn: true})
	}
	d.Section("Findings", findings)
	d.Section("How to read this", report.List{
		"A sign of intrusion is a reason to look, and no proof. Finding none does not show that nobody was here: an intruder who knows how can choose an id.",
		"Unknown means that the account could not read what a check needs, or that ServiceNow's pages leave the answer open. It is no pass.",
		"Made by lc_adapter " + version + ", which only read from the instance. The settings follow ServiceNow's hardening baseline 8.0.",
	})
	return d
}

// Lines is one line for each finding.
func Lines(a Assessment) (t report.Table) {
	t.Columns = report.Columns("instance check kind status severity subject evidence fix strength reason new link cause")
	for _, f := range a.Findings {
		t.Rows = append(t.Rows, []string{
			f.Instance, f.Check, f.Kind, string(f.Status), string(f.Severity), f.Subject, f.Evidence, f.Fix,
			f.Strength, f.Reason, strconv.FormatBool(f.IsNew), f.Link, string(f.Cause),
		})
	}
	return t
}

func titleOf(a Assessment) string {
	return "Assessment of " + strings.Join(a.Instances, " and ") + ", " + a.Time.Format(time.DateOnly)
}

func countOf(a Assessment, kind string, status Answer) (n int) {
	for _, f := range a.Findings {
		if (kind == "" || f.Kind == kind) && f.Status == status {
			n++
		}
	}
	return n
}

func verdictOf(a Assessment) report.Verdict {
	admins, others := 0, 0
	for _, admin := range a.Admins {
		if admin.MaySignIn() && admin.Reach == "admin" {
			admins++
		} else if admin.MaySignIn() {
			others++
		}
	}
	text := fmt.Sprintf("%s, and %s with a path to admin.", report.Count(admins, "administrator"), report.Count(others, "other account"))
	var unread []string
	mayHideSigns := false
	for _, f := range a.Findings {
		if f.Cause != Unread || f.Kind == "setting" || f.Kind == "logging" {
			continue
		}
		mayHideSigns = mayHideSigns || f.Kind == "intrusion"
		if f.ID == "" && !slices.Contains(unread, f.Table) {
			unread = append(unread, f.Table)
		}
	}
	if len(unread) > 0 {
		text = "At least " + text + " " + report.Count(len(unread), "table") + " could not be read in full, such as " + unread[0] + "."
	}
	switch signs := countOf(a, "intrusion", Fails); {
	case signs > 0:
		return report.Verdict{Tone: report.Bad, Word: report.Count(signs, "sign") + " of intrusion", Text: text}
	case mayHideSigns:
		return report.Verdict{Tone: report.Caution, Word: "No sign of intrusion in what could be read", Text: text}
	case a.HasFailure(High):
		return report.Verdict{Tone: report.Caution, Word: "No sign of intrusion, but serious weaknesses", Text: text}
	}
	return report.Verdict{Tone: report.Good, Word: "No sign of intrusion", Text: text}
}

// firstThings gives a line to each of the checks with the worst failures. What is new comes first.
func firstThings(a Assessment) (lines report.Lines) {
	const mostLines, mostNames = 10, 3
	var order []Weakness
	subjects := map[string][]string{}
	for _, isNew := range []bool{true, false} {
		for _, f := range a.Findings {
			if key := fmt.Sprint(f.Check, f.Severity, isNew); f.Status == Fails && f.IsNew == isNew {
				if subjects[key] = append(subjects[key], f.Subject); len(subjects[key]) == 1 {
					order = append(order, f)
				}
			}
		}
	}
	for _, f := range order[:min(len(order), mostLines)] {
		names, what := subjects[fmt.Sprint(f.Check, f.Severity, f.IsNew)], strings.ReplaceAll(f.Check, "-", " ")
		if f.IsNew {
			what = "new: " + what
		}
		if len(names) > 1 {
			what += " (" + report.Number(int64(len(names))) + ")"
		}
		if len(names) > mostNames {
			names = append(slices.Clone(names[:mostNames]), "…")
		}
		lines = append(lines, report.Line{Label: string(f.Severity), Text: what + ": " + strings.Join(names, ", ")})
	}
	return lines
}

func countsOf(a Assessment) report.Table {
	t := report.Table{Columns: []report.Column{{Title: "KIND"}}}
	for _, status := range Answers {
		t.Columns = append(t.Columns, report.Column{Title: strings.ToUpper(string(status)), IsNumber: true})
	}
	for _, kind := range Kinds {
		row := []string{kind}
		for _, status := range Answers {
			row = append(row, report.Number(int64(countOf(a, kind, status))))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func differenceOf(a Assessment) string {
	if a.Earlier.IsZero() {
		return ""
	}
	failures := len(slices.DeleteFunc(slices.Clone(a.Findings), func(f Weakness) bool { return !f.IsNew }))
	admins := len(slices.DeleteFunc(slices.Clone(a.Admins), func(admin Admin) bool { return !admin.IsNew }))
	return fmt.Sprintf("Since %s: %s, %d fixed, and %s to admin. ",
		a.Earlier.Format(time.DateOnly), report.Count(failures, "new failure"), len(a.Fixed), report.Count(admins, "new path"))
}

func cardsOf(a Assessment, findings []Weakness) (cards report.Cards) {
	tones := map[Answer]report.Tone{Fails: report.Bad, IsUnknown: report.Neutral, IsAccepted: report.Good, Passes: report.Good}
	for _, f := range findings {
		card := report.Card{
			Tone: tones[f.Status], Label: string(f.Status), Title: f.Subject, Link: f.Link, Tags: []string{string(f.Status), string(f.Severity), f.Kind},
			Aside: f.Kind + ", " + f.Check, Text: f.Evidence,
		}
		if f.Status == Fails {
			card.Label = string(f.Severity)
			if f.Severity == Medium || f.Severity == Low {
				card.Tone = report.Caution
			}
		}
		if f.Strength != "" {
			card.Aside += ", a " + f.Strength + " sign"
		}
		if f.IsNew {
			card.Aside += ", new"
		}
		if len(a.Instances) > 1 {
			card.Aside += ", " + f.Instance
		}
		if f.Reason != "" {
			card.Next = report.Line{Label: "Accepted", Text: f.Reason}
		} else if f.Fix != "" {
			card.Next = report.Line{Label: "Fix", Text: f.Fix}
		}
		cards.Cards = append(cards.Cards, card)
	}
	return cards
}

func notesOf(admin Admin) (notes []string) {
	note := func(holds bool, text string) {
		if holds {
			notes = append(notes, text)
		}
	}
	note(admin.IsNew, "new")
	note(!admin.MaySignIn(), "cannot sign in")
	note(admin.CanSignIn == nil, "whether it can sign in is unknown")
	note(admin.IsMachine, "a machine")
	note(admin.IsDormant, "dormant")
	note(admin.IsExemptFromMFA, "exempt from MFA")
	note(admin.MayWriteScripts, "may write scripts")
	return notes
}

func chainsOf(admins []Admin) (chains report.Chains) {
	for _, admin := range admins {
		notes := notesOf(admin)
		for _, path := range admin.Paths {
			chain, own := report.Chain{Link: admin.Link, Steps: []report.Line{{Label: "account", Text: admin.User}}, Tone: report.Bad}, slices.Clone(notes)
			for _, step := range path.Steps {
				chain.Steps = append(chain.Steps, report.Line{Label: step.Kind, Text: step.Name})
			}
			if last := path.Steps[len(path.Steps)-1].Name; last != "admin" && last != "security_admin" {
				chain.Tone, own = report.Caution, append([]string{"which " + path.How}, own...)
			}
			if !path.Until.IsZero() {
				own = append(own, "until "+path.Until.Format(time.DateOnly))
			}
			if path.State != "" {
				own = append(own, "by a grant in the state "+path.State)
			}
			if path.IsUnexplained {
				own = append(own, "inherited from nothing that could be read")
			}
			chain.Note = strings.Join(own, "; ")
			chains = append(chains, chain)
		}
	}
	return chains
}
