package detect

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/uspadapters/usp-adapters/internal/distinct"
)

// maxChain is how many rules on detections may follow each other. It stops rules that trigger each other in a circle.
const maxChain = 4

// Evaluator runs rules over the events of one sensor. It counts by each event's
// own time, never by the clock. It is not safe for concurrent use.
type Evaluator struct {
	byType       map[string][]*Rule // the rules to try on the types that some rule names
	anyType      []*Rule            // the rules to try on all other types
	onDetections []*Rule
	byShape      map[string][]*Rule

	Exceptions []*Exception

	counters  *counters
	sequences map[*Rule]*progress

	// These hold the current event, so that judging it allocates little.
	parser parser
	shape  []byte
	// timeText is eventTime in milliseconds. Many events have the time of the one before.
	eventTime time.Time
	timeText  string
	root      value
	members   [2]value // of root: the event and its routing
	routing   [2]value
}

// occurrence is a subject with the event that it comes from.
type occurrence struct {
	subject
	event Event
}

// NewEvaluator returns an evaluator of those rules that are enabled.
func NewEvaluator(rules []*Rule) *Evaluator {
	e := &Evaluator{
		byType:    map[string][]*Rule{},
		byShape:   map[string][]*Rule{},
		counters:  newCounters(),
		sequences: map[*Rule]*progress{},
	}
	for _, rule := range rules {
		if rule.sequence != nil {
			e.sequences[rule] = &progress{maxBytes: openingBytes}
		}
		switch {
		case !rule.Enabled: // It is never run.
		case rule.onDetections:
			e.onDetections = append(e.onDetections, rule)
		case rule.sequence != nil || len(rule.EventTypes) == 0:
			e.anyType = append(e.anyType, rule)
		default:
			distinctTypes := distinct.Sorted(rule.EventTypes)
			for _, eventType := range distinctTypes {
				e.byType[eventType] = append(e.byType[eventType], rule)
			}
		}
	}
	for eventType, named := range e.byType {
		e.byType[eventType] = append(named, e.anyType...)
	}
	return e
}

// Evaluate returns what the rules report for the next event. The findings own
// their records. It fails only if a rule needs a record that is no JSON object.
func (e *Evaluator) Evaluate(event Event) ([]Finding, error) {
	rules := e.rulesFor(event.Type)
	if len(rules) == 0 {
		return nil, nil
	}
	next, err := e.occurrenceOf(event)
	defer e.release()
	if err != nil {
		return nil, err
	}
	return e.run(nil, e.narrowed(rules, next.subject), next, 0), nil
}

func (e *Evaluator) rulesFor(eventType string) []*Rule {
	if rules, isNamed := e.byType[eventType]; isNamed {
		return rules
	}
	return e.anyType
}

// occurrenceOf makes an event the current one, until release.
func (e *Evaluator) occurrenceOf(event Event) (occurrence, error) {
	record := event.parsed
	if record == nil {
		var err error
		record, err = e.parser.parse(event.Record)
		if err != nil {
			return occurrence{}, fmt.Errorf("the record of a %s event: %w", event.Type, err)
		}
	}
	if e.timeText == "" || !event.Time.Equal(e.eventTime) {
		e.eventTime, e.timeText = event.Time, strconv.FormatInt(event.Time.UnixMilli(), 10)
	}
	e.routing = [...]value{
		{name: "event_type", kind: stringKind, text: event.Type},
		{name: "event_time", kind: numberKind, text: e.timeText},
	}
	e.members = [...]value{
		record.named("event"),
		{name: "routing", kind: objectKind, parts: e.routing[:]},
	}
	e.root = value{kind: objectKind, parts: e.members[:]}
	return occurrence{subject: subject{kind: event.Type, root: &e.root}, event: event}, nil
}

// release keeps an idle evaluator from keeping a large event alive.
func (e *Evaluator) release() {
	e.members = [2]value{}
	e.routing = [2]value{}
}

// SplitMemoryBudget lowers the evaluator's limits, so that n of them together keep no more than a few would alone.
// Call it before the first event.
func (e *Evaluator) SplitMemoryBudget(n int) {
	const fullShares = 4
	shares := max(n, fullShares)
	e.counters.generationSize = generationSize * fullShares / shares
	for _, p := range e.sequences {
		p.maxBytes = openingBytes * fullShares / shares / len(e.sequences)
	}
}

// Forgotten returns how many counts were dropped, to keep memory bounded, while
// they could still reach their thresholds. Each may have cost a finding.
func (e *Evaluator) Forgotten() int {
	total := e.counters.forgotten
	for _, p := range e.sequences {
		total += p.forgotten
	}
	return total
}

// run appends what the rules report for one subject, which has come through depth other rules.
func (e *Evaluator) run(findings []Finding, rules []*Rule, next occurrence, depth int) []Finding {
	e.eachMatching(rules, next, func(rule *Rule, matched occurrence) {
		findings = e.respond(findings, rule, matched, depth)
	})
	return findings
}

// eachMatching visits the rules that a subject satisfies, each with the subject that it would report.
func (e *Evaluator) eachMatching(rules []*Rule, next occurrence, visit func(*Rule, occurrence)) {
	var silencing *Exception
	for _, rule := range rules {
		if rule.sequence == nil && !rule.matches(next.subject) {
			continue
		}
		if x := e.exceptionTo(rule, rules, next.subject); x != nil {
			if rule.matches(next.subject) {
				silencing = x
			}
			continue
		}
		if rule.sequence == nil {
			visit(rule, next)
		} else if reported, isComplete := e.sequences[rule].advance(rule, next); isComplete {
			visit(rule, reported)
		}
	}
	if silencing != nil {
		silencing.Silenced++
	}
}

// respond appends the reports of a rule that has matched, and what the rules on detections report of those.
func (e *Evaluator) respond(findings []Finding, rule *Rule, matched occurrence, depth int) []Finding {
	event := matched.event
	for _, report := range rule.Reports {
		if report.suppression != nil && !e.counters.allows(report.suppression, matched.root, event.Time.UnixMilli()) {
			continue
		}
		finding, detection := report.on(rule, matched)
		if !report.Internal() {
			finding.Record = copyOfRecord(event, findings)
			findings = append(findings, finding)
		}
		if len(e.onDetections) > 0 && depth < maxChain {
			report.addMetadata(detection, finding.Data)
			others := slices.DeleteFunc(slices.Clone(e.onDetections), func(other *Rule) bool { return other == rule })
			next := occurrence{subject: subject{kind: detection.member("cat").text, root: detection}, event: event}
			findings = e.run(findings, others, next, depth+1)
		}
	}
	return findings
}

// Judge runs rules over one event alone, with no earlier events counted, and returns what they report.
func Judge(rules []*Rule, event Event) []Finding {
	ofType := slices.DeleteFunc(slices.Clone(rules), func(r *Rule) bool {
		return !slices.Contains(r.EventTypes, event.Type)
	})
	findings, _ := NewEvaluator(ofType).Evaluate(event) // A record that is no object has none.
	return findings
}

// HasRuleFor reports whether some rule names a type of event.
func (e *Evaluator) HasRuleFor(eventType string) bool { return e.byType[eventType] != nil }
