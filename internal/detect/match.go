package detect

import (
	"slices"
	"time"
)

// Match is an event of which a rule's condition holds. It is good only during the call that is given it.
type Match struct {
	Rule *Rule

	report  *Report
	matched occurrence
}

// Limit is what a report's suppression asks for. It is zero for a report that has none.
type Limit struct {
	// Count is how many events it takes, and is 0 if one is enough.
	Count  int
	Period time.Duration
	// Keys are those of the event. Events that have the same keys and period count together.
	Keys []string
}

// EachMatch gives visit each report that the rules would make of an event, if there were no suppression.
// It is for a caller that keeps the counts itself, so it runs no rule that needs earlier events or detections.
func (e *Evaluator) EachMatch(event Event, visit func(Match)) error {
	rules := e.rulesFor(event.Type)
	if len(rules) == 0 {
		return nil
	}
	next, err := e.occurrenceOf(event)
	defer e.release()
	if err != nil {
		return err
	}
	e.eachMatching(e.narrowed(rules, next.subject), next, func(rule *Rule, matched occurrence) {
		for i := range rule.Reports {
			visit(Match{Rule: rule, report: &rule.Reports[i], matched: matched})
		}
	})
	return nil
}

// MatchesAny reports whether the condition of some rule holds of an event, whatever the exceptions. It changes nothing.
func (e *Evaluator) MatchesAny(event Event) bool {
	rules := e.rulesFor(event.Type)
	if len(rules) == 0 {
		return false
	}
	next, err := e.occurrenceOf(event)
	defer e.release()
	return err != nil || slices.ContainsFunc(e.narrowed(rules, next.subject), func(r *Rule) bool { return r.matches(next.subject) })
}

// Limit returns the report's, with its keys filled in.
func (m Match) Limit() Limit {
	s := m.report.suppression
	if s == nil {
		return Limit{}
	}
	limit := Limit{Count: int(s.minCount), Period: time.Duration(s.period) * time.Millisecond}
	limit.Keys = make([]string, len(s.keys))
	for i, key := range s.keys {
		limit.Keys[i] = key.render(m.matched.root)
	}
	return limit
}

// Finding fills in the report's texts, which takes far longer than matching does.
func (m Match) Finding() Finding {
	finding, _ := m.report.on(m.Rule, m.matched)
	finding.Record = copyOfRecord(m.matched.event, nil)
	return finding
}
