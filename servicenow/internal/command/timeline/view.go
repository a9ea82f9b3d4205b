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

// These limit what is shown.
const (
	maxRecords  = 3 // whose ids are on one line
	maxOfAFact  = 8
	maxChanges  = 50
	longestName = 120
)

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

// tones mark the steps that a responder looks at first.
var tones = map[string]report.Tone{
	Alert:   report.Bad,
	Change:  report.Caution,
	Grant:   report.Caution,
	Script:  report.Caution,
	Command: report.Caution,
}

// Page is Text for a browser. It lets its reader hide kinds of step.
func Page(title string, summary *Summary, steps []Step) report.Document {
	var cards report.Cards
	for _, s := range steps {
		cards.Cards = append(cards.Cards, cardOf(s, len(summary.Instances) > 1))
		filter := report.Filter{Group: "Kind", Tag: s.Kind, IsOn: true}
		if !slices.Contains(cards.Filters, filter) {
			cards.Filters = append(cards.Filters, filter)
		}
	}
	d := summaryOf(title, summary)
	d.Section("Steps, in UTC", cards)
	return d
}

func cardOf(s Step, namesInstance bool) report.Card {
	card := report.Card{
		Tone:  cmp.Or(tones[s.Kind], report.Neutral),
		Label: s.Kind,
		Title: headlineOf(s, namesInstance),
		Link:  s.Link,
		Aside: s.Time.Format(time.DateTime),
		Text:  detailsOf(s),
		Tags:  []string{s.Kind},
	}
	if s.Kind == Alert {
		card.Label += " " + strconv.Itoa(s.Priority)
	}
	return card
}

// Lines is a row for each step, for a spreadsheet.
func Lines(steps []Step) (t report.Table) {
	t.Columns = report.Columns(
		"time instance kind actor as what count uncertain table records address client bytes priority")
	for _, s := range steps {
		t.Rows = append(t.Rows, []string{
			s.Time.Format(time.RFC3339),
			s.Instance,
			s.Kind,
			s.Actor,
			s.As,
			s.What,
			strconv.Itoa(s.Count),
			s.Doubt,
			s.Table,
			strings.Join(s.Records, " "),
			s.Address,
			s.Client,
			strconv.FormatInt(s.Bytes, 10),
			strconv.Itoa(s.Priority),
		})
	}
	return t
}

func summaryOf(title string, s *Summary) report.Document {
	steps, uncertain := report.Number(int64(s.Steps)), report.Number(int64(s.Uncertain))
	alerts := report.Count(s.Alerts, "alert")
	facts := report.Facts{
		{Label: "First seen", Text: s.First.Format(time.DateTime) + " UTC"},
		{Label: "Last seen", Text: s.Last.Format(time.DateTime) + " UTC"},
		{Label: "Steps", Text: fmt.Sprintf("%s, of which %s uncertain; %s", steps, uncertain, alerts)},
	}
	addFact := func(label string, tally Tally) {
		if len(tally) > 0 {
			facts = append(facts, report.Line{Label: label, Text: strings.Join(countsIn(tally, maxOfAFact), ", ")})
		}
	}
	addFact("Instances", s.Instances)
	addFact("Addresses", s.Addresses)
	addFact("Clients", s.Clients)
	addFact("Tables read", s.Tables)

	d := report.Document{Title: title}
	d.Add(facts)
	d.Section("What was changed, and may need undoing", report.List(countsIn(s.Changes, maxChanges)))
	return d
}

// countsIn describes the largest counts of a tally, and says how many others there are.
func countsIn(tally Tally, most int) (texts []string) {
	counts := tally.Sorted()
	for _, c := range counts[:min(len(counts), most)] {
		texts = append(texts, describeCount(c))
	}
	if others := len(counts) - most; others > 0 {
		texts = append(texts, fmt.Sprintf("and %d more", others))
	}
	return texts
}

func describeCount(c Count) string {
	text := printable.Shortened(c.Name, longestName)
	times := report.Count(c.Times, "time")
	if c.Bytes > 0 {
		text += " (" + times + ", " + sizeOf(c.Bytes) + ")"
	} else if c.Times > 1 {
		text += " (" + times + ")"
	}
	if len(c.Records) > 0 && len(c.Records) <= maxRecords {
		text += " [" + strings.Join(c.Records, ", ") + "]"
	}
	return text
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
	if len(s.Records) > maxRecords {
		details = append(details, report.Count(len(s.Records), "record"))
	} else if s.Kind != Alert {
		details = append(details, s.Records...)
	}
	if s.Bytes > 0 && s.isReading() {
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
