package timeline

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/printable"
	"github.com/uspadapters/usp-adapters/internal/report"
)

// mostRecords have their ids shown on one line.
const mostRecords = 3

// Text is a summary, and then a line for each step.
func Text(title string, summary *Summary, steps []Step) report.Document {
	d := summaryOf(title, summary)
	var lines report.Lines
	for _, s := range steps {
		text := headlineOf(s, len(summary.Instances) > 1)
		if s.Kind == Alert {
			text = fmt.Sprintf("ALERT %d: %s", s.Priority, text)
		}
		if details := detailsOf(s); details != "" {
			text += "  [" + details + "]"
		}
		lines = append(lines, report.Line{Label: s.Time.Format(time.DateTime) + " ", Text: text})
	}
	d.Section("Steps, in UTC", lines)
	return d
}

// Page lets its reader hide kinds of step.
func Page(title string, summary *Summary, steps []Step) report.Document {
	d := summaryOf(title, summary)
	tones := map[string]report.Tone{
		Alert: report.Bad, Change: report.Caution, Grant: report.Caution, Script: report.Caution, Command: report.Caution,
	}
	var cards report.Cards
	for _, s := range steps {
		card := report.Card{
			Tone: cmp.Or(tones[s.Kind], report.Neutral), Label: s.Kind, Title: headlineOf(s, len(summary.Instances) > 1), Link: s.Link,
			Aside: s.Time.Format(time.DateTime), Text: detailsOf(s), Tags: []string{s.Kind},
		}
		if s.Kind == Alert {
			card.Label += " " + strconv.Itoa(s.Priority)
		}
		if filter := (report.Filter{Group: "Kind", Tag: s.Kind, IsOn: true}); !slices.Contains(cards.Filters, filter) {
			cards.Filters = append(cards.Filters, filter)
		}
		cards.Cards = append(cards.Cards, card)
	}
	d.Section("Steps, in UTC", cards)
	return d
}

// Lines is one line for each step.
func Lines(steps []Step) (t report.Table) {
	t.Columns = report.Columns("time instance kind actor as what count uncertain table records address client bytes priority")
	for _, s := range steps {
		t.Rows = append(t.Rows, []string{
			s.Time.Format(time.RFC3339), s.Instance, s.Kind, s.Actor, s.As, s.What, strconv.Itoa(s.Count), s.Doubt, s.Table, strings.Join(s.Records, " "),
			s.Address, s.Client, strconv.FormatInt(s.Bytes, 10), strconv.Itoa(s.Priority),
		})
	}
	return t
}

func summaryOf(title string, s *Summary) report.Document {
	d := report.Document{Title: title}
	facts := report.Facts{
		{Label: "First seen", Text: s.First.Format(time.DateTime) + " UTC"},
		{Label: "Last seen", Text: s.Last.Format(time.DateTime) + " UTC"},
		{Label: "Steps", Text: fmt.Sprintf("%s, of which %s uncertain; %s", report.Number(int64(s.Steps)), report.Number(int64(s.Uncertain)), report.Count(s.Alerts, "alert"))},
	}
	for _, part := range []struct {
		label string
		tally Tally
	}{{"Instances", s.Instances}, {"Addresses", s.Addresses}, {"Clients", s.Clients}, {"Tables read", s.Tables}} {
		if len(part.tally) > 0 {
			facts = append(facts, report.Line{Label: part.label, Text: strings.Join(countsIn(part.tally, 8), ", ")})
		}
	}
	d.Add(facts)
	d.Section("What was changed, and may need undoing", report.List(countsIn(s.Changes, 50)))
	return d
}

func countsIn(tally Tally, most int) (texts []string) {
	counts := tally.Sorted()
	for _, c := range counts[:min(len(counts), most)] {
		switch name := printable.Shortened(c.Name, 120); {
		case c.Bytes > 0:
			texts = append(texts, fmt.Sprintf("%s (%s, %s)", name, report.Count(c.Times, "time"), sizeOf(c.Bytes)))
		case c.Times > 1:
			texts = append(texts, fmt.Sprintf("%s (%s)", name, report.Count(c.Times, "time")))
		default:
			texts = append(texts, name)
		}
		if len(c.Records) > 0 && len(c.Records) <= mostRecords {
			texts[len(texts)-1] += " [" + strings.Join(c.Records, ", ") + "]"
		}
	}
	if len(counts) > most {
		texts = append(texts, fmt.Sprintf("and %d more", len(counts)-most))
	}
	return texts
}

func sizeOf(bytes int64) string {
	if bytes < 1_000_000 {
		return fmt.Sprintf("%.1f kB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}

func headlineOf(s Step, namesInstance bool) string {
	text := s.What
	switch {
	case s.Kind == Alert:
		return text
	case s.As != "":
		text = s.Actor + ", as " + s.As + ", " + text
	default:
		text = cmp.Or(s.Actor, "someone") + " " + text
	}
	if namesInstance {
		text += " (on " + s.Instance + ")"
	}
	return text
}

func detailsOf(s Step) string {
	var details []string
	if s.Count > 1 {
		details = append(details, report.Count(s.Count, "time")+", until "+s.Until.Format(time.TimeOnly))
	}
	if len(s.Records) > mostRecords {
		details = append(details, report.Count(len(s.Records), "record"))
	} else if s.Kind != Alert {
		details = append(details, s.Records...)
	}
	if s.Bytes > 0 && (s.Kind == Read || s.Kind == Export) {
		details = append(details, sizeOf(s.Bytes))
	}
	if s.Address != "" && s.Kind != Alert {
		details = append(details, "from "+s.Address)
	}
	if s.Doubt != "" {
		details = append(details, "uncertain: "+s.Doubt)
	}
	return strings.Join(details, "; ")
}
