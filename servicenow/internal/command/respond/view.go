package respond

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/printable"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/timeline"
)

// These limit what is shown.
const (
	maxRecords  = 3 // whose ids are on one line
	maxOfAFact  = 8
	longestName = 120
	// A case's lists are worked through. Another timeline's is only a look ahead.
	maxItemsOfCase = 500
	maxItems       = 50
)

const stepsHeading = "Steps, in UTC"

// Title names the subject, and says if steps are missing.
func (r *Response) Title() string {
	title := "Timeline of " + r.Name
	if r.Case != nil {
		title = "Case " + r.Case.ID
		if r.Instance != "" {
			title += " on " + r.Instance
		}
	}
	if r.IsCutShort() {
		title += fmt.Sprintf(": the first %s of %s lines; narrow it with --from and --to, or use --json",
			report.Number(int64(len(r.shown))), report.Number(int64(r.runs)))
	}
	return title
}

// Text is for a terminal.
func (r *Response) Text() report.Document {
	d := r.head()
	r.addLists(&d, itemLines)

	var lines report.Lines
	for i := range r.shown {
		s := &r.shown[i]
		text := headlineOf(s, r.namesInstances())
		if s.IsFinding() {
			text = fmt.Sprintf("%s %d: %s", strings.ToUpper(s.Kind), s.Priority, text)
		}
		if details := detailsOf(s); details != "" {
			text += "  [" + details + "]"
		}
		lines = append(lines, report.Line{Label: stamp(s.Time) + " ", Text: text})
	}
	d.Section(stepsHeading, lines)
	return d
}

// Page is Text for a browser, with drawings. It lets its reader hide kinds of step.
func (r *Response) Page() report.Document {
	d := r.head()
	if r.Case != nil {
		drawing, isCutShort := r.drawing()
		d.Section("Addresses and accounts", drawing)
		if isCutShort {
			d.Add(report.Textf("The drawing has only the first. The lists and the steps have all."))
		}
	}
	r.addLists(&d, itemCards)
	d.Section("When, in UTC", r.axis())

	var cards report.Cards
	for i := range r.shown {
		s := &r.shown[i]
		cards.Cards = append(cards.Cards, cardOf(s, anchorOf(i), r.namesInstances()))
		placeOf(&cards.Filters, report.Filter{Group: "Kind", Tag: s.Kind, IsOn: true})
	}
	d.Section(stepsHeading, cards)
	return d
}

func (r *Response) namesInstances() bool { return len(r.summary.instances) > 1 }

// head is a case's story, or another timeline's figures.
func (r *Response) head() report.Document {
	d := report.Document{Title: r.Title()}
	if r.IsPartial {
		d.Add(report.Verdict{Tone: report.Caution, Word: "Incomplete", Text: "some events were left out or could not be read, so steps may be missing."})
	}
	if r.Case == nil {
		d.Add(r.facts())
		return d
	}
	d.Add(report.Verdict{Tone: report.Bad, Word: "Priority " + strconv.Itoa(r.Case.Priority()), Text: r.worst()})
	d.Add(report.List(r.story()))
	return d
}

// neutralWords stand for the statuses in a timeline that is not a case's, as its changes may well be honest.
var neutralWords = map[Status]Status{ToDo: "stands", ToCheck: "unknown", Done: "undone"}

func (r *Response) addLists(d *report.Document, blockOf func([]Item) report.Block) {
	add := func(heading string, items []Item, most int, ifEmpty string) {
		blocks := []report.Block{blockOf(items[:min(len(items), most)])}
		switch {
		case len(items) == 0:
			blocks = append(blocks, report.Paragraph{Text: ifEmpty})
		case len(items) > most:
			blocks = append(blocks, report.Textf("And %s more.", report.Number(int64(len(items)-most))))
		}
		d.Section(heading, blocks...)
	}
	if r.Case == nil {
		changes := r.undoList()
		for i, item := range changes {
			changes[i].Status = neutralWords[item.Status]
		}
		add("What was changed, and may need undoing", changes, maxItems, "")
		return
	}
	add("Contain", r.containList(), maxItemsOfCase, "No step names an account or an unfamiliar address.")
	add("Undo", r.undoList(), maxItemsOfCase, "No event shows a change.")
	add("Rotate", r.rotateList(), maxItemsOfCase, "No step has read a table that is known to hold credentials.")
	d.Section("About the worst signal", report.List(r.Case.Triage()))
}

// notesOf returns the lines beneath an item.
func notesOf(item Item) (notes []string) {
	for _, earlier := range item.Earlier {
		if earlier.Value == "" {
			notes = append(notes, earlier.Column+" was empty.")
		} else {
			notes = append(notes, earlier.Column+` was "`+earlier.Value+`".`)
		}
	}
	return append(notes, item.Notes...)
}

// asideOf returns when an item was, and its record.
func asideOf(item Item) string {
	if item.Time.IsZero() {
		return ""
	}
	return strings.TrimSuffix(stamp(item.Time)+"; "+item.Record, "; ")
}

func itemLines(items []Item) report.Block {
	var lines report.Lines
	for _, item := range items {
		text := item.What
		if aside := asideOf(item); aside != "" {
			text += "  [" + aside + "]"
		}
		lines = append(lines, report.Line{Label: string(item.Status), Text: text})
		for _, note := range append(notesOf(item), item.Link) {
			if note != "" {
				lines = append(lines, report.Line{Text: "  " + note})
			}
		}
	}
	return lines
}

var statusTones = map[Status]report.Tone{ToDo: report.Bad, ToCheck: report.Caution, Done: report.Good}

func itemCards(items []Item) report.Block {
	var cards report.Cards
	for _, item := range items {
		cards.Cards = append(cards.Cards, report.Card{
			Tone:  cmp.Or(statusTones[item.Status], report.Neutral),
			Label: string(item.Status),
			Title: item.What,
			Link:  item.Link,
			Aside: asideOf(item),
			Notes: notesOf(item),
		})
	}
	return cards
}

// toneOf marks the steps that a responder looks at first.
func toneOf(s *timeline.Step) report.Tone {
	switch s.Kind {
	case timeline.Alert:
		return report.Bad
	case timeline.Change, timeline.Grant, timeline.Script, timeline.Command:
		return report.Caution
	}
	return report.Neutral
}

func cardOf(s *timeline.Step, anchor string, namesInstance bool) report.Card {
	card := report.Card{
		Tone:   toneOf(s),
		Label:  s.Kind,
		Title:  headlineOf(s, namesInstance),
		Link:   s.Link,
		Anchor: anchor,
		Aside:  stamp(s.Time),
		Text:   detailsOf(s),
		Tags:   []string{s.Kind},
	}
	if s.IsFinding() {
		card.Label += " " + strconv.Itoa(s.Priority)
	}
	return card
}

// Lines is a row for each step, for a spreadsheet.
func (r *Response) Lines() (t report.Table) {
	t.Columns = report.Columns(
		"time instance kind actor as what count uncertain table records address client bytes priority session address_uncertain")
	for _, s := range r.shown {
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
			s.Session,
			strconv.FormatBool(s.IsAddressLikely),
		})
	}
	return t
}

func (r *Response) facts() report.Facts {
	s := &r.summary
	steps, uncertain := report.Number(int64(s.steps)), report.Number(int64(s.uncertain))
	facts := report.Facts{
		{Label: "First seen", Text: stamp(s.first) + " UTC"},
		{Label: "Last seen", Text: stamp(s.last) + " UTC"},
		{Label: "Steps", Text: fmt.Sprintf("%s, of which %s uncertain; %s", steps, uncertain, report.Count(s.alerts, "alert"))},
	}
	addFact := func(label string, t tally) {
		if len(t) > 0 {
			facts = append(facts, report.Line{Label: label, Text: strings.Join(countsIn(t), ", ")})
		}
	}
	addFact("Instances", s.instances)
	addFact("Addresses", s.addresses)
	addFact("Clients", s.clients)
	addFact("Tables read", s.tables)
	return facts
}

// countsIn describes the largest counts of a tally, and says how many others there are.
func countsIn(t tally) (texts []string) {
	counts := t.sorted()
	for _, c := range counts[:min(len(counts), maxOfAFact)] {
		texts = append(texts, describeCount(c))
	}
	if others := len(counts) - maxOfAFact; others > 0 {
		texts = append(texts, fmt.Sprintf("and %d more", others))
	}
	return texts
}

func describeCount(c count) string {
	text := printable.Shortened(c.Name, longestName)
	times := report.Count(c.Times, "time")
	switch {
	case c.Bytes > 0:
		return text + " (" + times + ", " + sizeOf(c.Bytes) + ")"
	case c.Times > 1:
		return text + " (" + times + ")"
	}
	return text
}

func sizeOf(bytes int64) string {
	if bytes < 1_000_000 {
		return fmt.Sprintf("%.1f kB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}

func headlineOf(s *timeline.Step, namesInstance bool) string {
	text := s.What
	switch {
	case s.IsFinding():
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

func detailsOf(s *timeline.Step) string {
	var details []string
	if s.Count > 1 {
		details = append(details, report.Count(s.Count, "time")+", until "+s.Until.Format(time.TimeOnly))
	}
	if len(s.Records) > maxRecords {
		details = append(details, report.Count(len(s.Records), "record"))
	} else if !s.IsFinding() {
		details = append(details, s.Records...)
	}
	if s.Bytes > 0 && s.IsReading() {
		details = append(details, sizeOf(s.Bytes))
	}
	if !s.IsFinding() {
		details = append(details, placeWords(s)...)
	}
	if s.Doubt != "" {
		details = append(details, "uncertain: "+s.Doubt)
	}
	return strings.Join(details, "; ")
}

func placeWords(s *timeline.Step) (words []string) {
	switch {
	case s.IsAddressLikely:
		words = append(words, "probably from "+s.Address)
	case s.Address != "":
		words = append(words, "from "+s.Address)
	}
	if s.Session != "" && toneOf(s) == report.Caution {
		words = append(words, "session "+s.Session)
	}
	return words
}
