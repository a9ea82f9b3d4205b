package enrich

import (
	"fmt"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
	"github.com/uspadapters/usp-adapters/usp"
)

// verdictNote is the _verdict of an event: what a built-in rule says of a record, now that its answers have come.
type verdictNote struct {
	Feed     string `json:"feed"`
	Rule     string `json:"rule"`
	Priority int    `json:"priority"`
	Title    string `json:"title"`
	// Group and Member are the keys of its suppression. Where the first rule reports once an hour, they are that rule's.
	Group  string `json:"group"`
	Member string `json:"member"`
}

// court compares what the rules said of some events when they shipped with what they say now.
// Each side has an evaluator of its own, so that rows which make one alert still do.
type court struct {
	then, now *detect.Evaluator
	// isFinal means that no row can wait any longer, as the run ends and keeps no state.
	isFinal bool

	verdicts  []usp.Event
	outcomes  map[*waitingRow]*waitingRow // what is still to wait of each settled row, or nil
	abandoned map[string][]*waitingRow    // those that will never get their answers, by feed
}

func newCourt(isFinal bool) *court {
	return &court{
		then:      detect.NewEvaluator(rules.BuiltIn()),
		now:       detect.NewEvaluator(rules.BuiltIn()),
		isFinal:   isFinal,
		outcomes:  map[*waitingRow]*waitingRow{},
		abandoned: map[string][]*waitingRow{},
	}
}

func (c *court) settle(t retrial) {
	w, r := t.waiting, t.row
	r.creditToCause()
	told := findingsOf(c.then, usp.Event{Type: w.Feed, Time: w.Time, Payload: w.Record})
	for _, finding := range findingsOf(c.now, *r.Event) {
		if !slices.ContainsFunc(told, func(old detect.Finding) bool { return old.Rule == finding.Rule }) {
			c.verdicts = append(c.verdicts, verdictOf(t, finding))
		}
	}

	c.outcomes[w] = nil
	switch {
	case !r.isOwed:
	case w.IsOverdue || c.isFinal:
		c.abandoned[w.Feed] = append(c.abandoned[w.Feed], w)
	default:
		c.outcomes[w] = &waitingRow{Feed: w.Feed, ID: w.ID, Time: w.Time, Record: r.Payload, Since: w.Since, IsGathered: true, IsOverdue: true}
	}
}

func verdictOf(t retrial, finding detect.Finding) usp.Event {
	w := t.waiting
	note := verdictNote{
		Feed:     w.Feed,
		Rule:     finding.Rule,
		Priority: finding.Priority,
		Title:    t.row.plainTitle(finding),
		Group:    finding.Rule,
		Member:   fmt.Sprint(w.ID, " ", w.Time.Unix()),
	}
	if keys := finding.HourlyKeys; len(keys) == 2 { // So two rows of one act raise one alert, though only one of them had to wait.
		note.Group, note.Member = keys[0], keys[1]
	}
	verdict := row{Event: &usp.Event{Type: delivery.VerdictEvent, Time: w.Time, Payload: t.row.Payload}}
	verdict.set(verdictKey, note)
	return *verdict.Event
}

// plainTitle returns a finding's title without the words that each rule puts around it.
func (r *row) plainTitle(finding detect.Finding) string {
	title := rules.ShortTitle(finding)
	return strings.TrimSuffix(title, " (on "+r.text(transform.InstanceKey)+")")
}

// creditToCause names the actor of a change whose own columns cannot, as _context would have had its cause been known.
func (r *row) creditToCause() {
	by := causeOf(r).By
	if by != "" && r.has(transform.ContextKey) && !r.has(transform.ContextKey, "actor") {
		r.setIn(transform.ContextKey, "actor", by)
	}
}
