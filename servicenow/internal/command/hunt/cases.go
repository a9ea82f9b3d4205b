package hunt

import (
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases/judge"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
)

// summary is what is printed of a case.
type summary struct {
	id, instance, title string
	priority            int
	opened              int64
	accounts, addresses []string
	// joinedAt is the signal with which weak ones have opened it. It is empty if it has a strong one.
	joinedAt string
	// whole is kept only if a case will be asked for.
	whole *cases.Case
}

// appointJudges gives each instance one. Each counts toward thresholds, and has its cases, apart from the others.
func (h *Hunt) appointJudges() error {
	names := h.batch.Instances()
	for _, name := range names {
		options := judge.Options{Instance: name, Exceptions: h.options.Exceptions, Book: cases.NewBook(false)}
		if h.options.HasCustomRules {
			options.OwnRules = h.options.Rules
		}
		made, err := judge.New(options)
		if err != nil {
			return err
		}
		made.Evaluator.SplitMemoryBudget(len(names))
		h.instances[name] = made
	}
	return nil
}

func (h *Hunt) siteOf(name string) enrich.Site { return h.instances[name] }

// beginDay tells enrichment of the cases so far, and forgets what can no longer matter.
func (h *Hunt) beginDay(day time.Time) {
	for _, on := range h.instances {
		on.Review()
		h.prune(on, day)
	}
}

func (h *Hunt) prune(on *judge.Judge, now time.Time) {
	h.noteCases(on)
	h.forgotten += on.Book.Prune(now.Unix())
}

// judge runs the rules on an event. The events come in order of time.
func (h *Hunt) judge(on *judge.Judge, event detect.Event, brief judge.Brief) ([]judge.Found, error) {
	if on.Book.IsFull() {
		h.prune(on, event.Time)
	}
	if event.Type == catalog.CaseEvent {
		shipped := shippedCaseIn(event.Object())
		on.Book.NoteShipped(shipped, event.Time.Unix())
		h.noteIfWanted(shipped)
	}
	return on.JudgeBriefed(event, brief)
}

// shippedCaseIn returns the parts of a case's event by which its id is found again.
func shippedCaseIn(record detect.Object) cases.Event {
	textOf := func(o detect.Object, key string) string { return strings.Clone(o.Text(key)) }
	shipped := cases.Event{Case: textOf(record, "case"), Merged: record.Texts("merged")}
	signals, _ := record.Objects("signals")
	for _, s := range signals {
		shipped.Signals = append(shipped.Signals, cases.ShownSignal{
			Rule:  textOf(s, "rule"),
			Time:  textOf(s, "time"),
			Title: textOf(s, "title"),
			Link:  textOf(s, "link"),
		})
	}
	return shipped
}

// noteCases notes which case each signal has now. The last note stands once the book has forgotten the signal.
func (h *Hunt) noteCases(on *judge.Judge) {
	for _, c := range on.Book.Cases() {
		s := &summary{
			id:        c.ID,
			instance:  on.Instance,
			title:     c.Title(),
			priority:  c.Priority(),
			opened:    c.Opener.Time,
			accounts:  c.Accounts(),
			addresses: c.Addresses(),
		}
		if c.IsOfWeakSignals() {
			s.joinedAt = c.Opener.ID
		}
		if h.options.Case != "" {
			s.whole = c
		}
		for _, signal := range c.Signals {
			h.caseOf[signal.ID] = s
		}
	}
}

// joinedFinding returns the finding with which some weak signals open a case, given the last of those.
func (s *summary) joinedFinding(last detect.Finding) detect.Finding {
	last.Rule = rules.Joined
	last.Name = rules.LongTitle(s.title, s.instance)
	last.Priority = s.priority
	return last
}
