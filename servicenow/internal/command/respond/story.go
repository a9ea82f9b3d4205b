package respond

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/printable"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/timeline"
)

const maxNamedInStory = 4

// story tells a case in a few sentences.
func (r *Response) story() (sentences []string) {
	say := func(text string) {
		if text != "" {
			sentences = append(sentences, sentence(text))
		}
	}
	say(r.opening())
	for _, fate := range r.fates() {
		say(fate)
	}
	say(r.otherAlerts())
	say(r.deeds())
	say(r.ending())
	return sentences
}

func (r *Response) opening() string {
	sure := slices.IndexFunc(r.shown, func(s timeline.Step) bool { return s.Doubt == "" })
	first := &r.shown[max(0, sure)]
	began := "It began at "
	if r.IsPartial {
		began = "As far as these events go, it began at "
	}
	text := began + stamp(first.Time) + " UTC, when " + headlineOf(first, false)
	if first.Address != "" && !strings.Contains(text, first.Address) {
		text += ", from " + first.Address
	}
	return text
}

// fates has a sentence for each of the first accounts.
func (r *Response) fates() (fates []string) {
	for _, a := range r.holdings.accounts {
		if !r.isColleagues(a) {
			fates = append(fates, "The account "+a.name+" was "+a.fate())
		}
	}
	if more := len(fates) - maxNamedInStory; more > 0 {
		return append(fates[:maxNamedInStory], "The lists have "+report.Count(more, "more account"))
	}
	return fates
}

// otherAlerts names the worst but for the case's title.
func (r *Response) otherAlerts() string {
	const maxNamed = 3
	alerts := slices.DeleteFunc(slices.Clone(r.shown), func(s timeline.Step) bool { return s.Kind != timeline.Alert || s.Doubt != "" })
	slices.SortStableFunc(alerts, func(a, b timeline.Step) int { return cmp.Compare(b.Priority, a.Priority) })
	var titles []string
	for _, s := range alerts[min(1, len(alerts)):] {
		if title := r.withoutInstance(s.What); len(titles) < maxNamed && !slices.Contains(titles, title) {
			titles = append(titles, title)
		}
	}
	if len(titles) == 0 {
		return ""
	}
	return "The next worst: " + strings.Join(titles, "; ")
}

// worst has the case's title, but with the real actor if a step has that.
func (r *Response) worst() string {
	for _, s := range r.shown {
		if s.Kind == timeline.Alert && s.Priority == r.Case.Priority() && s.As != "" {
			return r.withoutInstance(s.What)
		}
	}
	return r.Case.Title()
}

func (r *Response) withoutInstance(title string) string {
	return strings.Replace(title, " (on "+r.Instance+")", "", 1)
}

func (r *Response) deeds() string {
	var deeds []string
	changes, open := 0, 0
	for _, c := range r.undoing.all {
		if !c.step.IsChange() {
			continue
		}
		changes++
		if status, _ := c.standing(); status != Done {
			open++
		}
	}
	if changes > 0 {
		deeds = append(deeds, fmt.Sprintf("changed %s (%s not yet undone)", report.Count(changes, "record"), report.Number(int64(open))))
	}
	if tables := r.summary.tables.sorted(); len(tables) > 0 {
		var bytes int64
		var names []string
		for _, table := range tables {
			bytes += table.Bytes
			names = append(names, printable.Shortened(table.Name, longestName))
		}
		deeds = append(deeds, "read "+sizeOf(bytes)+" of "+listed(names, maxNamedInStory))
	}
	if n := r.summary.scripts; n > 0 {
		deeds = append(deeds, "opened or ran "+report.Count(n, "background script"))
	}
	if n := r.summary.commands; n > 0 {
		deeds = append(deeds, "ran "+report.Count(n, "command")+" on MID Servers")
	}
	if len(deeds) == 0 {
		return "No event shows that a record was read or changed"
	}
	return "In all they " + listed(deeds, len(deeds))
}

func (r *Response) ending() string {
	text := "The last step was at " + stamp(r.summary.last)
	if r.summary.last.Format(time.DateOnly) == r.summary.first.Format(time.DateOnly) {
		text = "The last step was at " + r.summary.last.Format(time.TimeOnly)
	}
	if n := r.summary.uncertain; n > 0 {
		text += fmt.Sprintf(", and %s of the %s may be someone else's", report.Number(int64(n)), report.Count(r.summary.steps, "step"))
	}
	return text
}

// sentence ends a text with a full stop. It leaves the first letter alone, as that may be a name's.
func sentence(text string) string { return strings.TrimSuffix(text, ".") + "." }

// listed joins the first few texts as a sentence would, and says that there are more.
func listed(texts []string, most int) string {
	if len(texts) > most {
		return strings.Join(texts[:most], ", ") + " and others"
	}
	last := len(texts) - 1
	if last < 1 {
		return strings.Join(texts, "")
	}
	return strings.Join(texts[:last], ", ") + " and " + texts[last]
}
