package detect

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// maxChain is how many rules on detections may follow each other. It stops rules that trigger each other in a circle.
const maxChain = 4

// Evaluator runs rules over the events of one sensor. It counts by each event's
// own time, never by the clock. It is not safe for concurrent use.
type Evaluator struct {
	byType       map[string][]*Rule // the rules to try on the types that some rule names
	anyType      []*Rule            // the rules to try on all other types
	onDetections []*Rule

	// FalsePositives drop the findings that they match, and count them.
	FalsePositives []*FalsePositive

	counters  *counters
	sequences map[*Rule]*progress

	// These hold the current event, so that judging it allocates little.
	parser  parser
	root    value
	members [2]value // of root: the event and its routing
	routing [2]value
}

// occurrence is a subject with the event that it comes from.
type occurrence struct {
	subject
	event Event
}

// NewEvaluator returns an evaluator of those rules that are enabled.
func NewEvaluator(rules []*Rule) *Evaluator {
	e := &Evaluator{byType: map[string][]*Rule{}, counters: newCounters(), sequences: map[*Rule]*progress{}}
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
			distinctTypes := slices.Compact(slices.Sorted(slices.Values(rule.EventTypes)))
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
	rules, named := e.byType[event.Type]
	if !named {
		rules = e.anyType
	}
	if len(rules) == 0 {
		return nil, nil
	}
	record := event.parsed
	if record == nil {
		var err error
		record, err = e.parser.parse(event.Record)
		if err != nil {
			return nil, fmt.Errorf("the record of a %s event: %w", event.Type, err)
		}
	}
	e.routing = [...]value{
		{name: "event_type", kind: stringKind, text: event.Type},
		{name: "event_time", kind: numberKind, text: strconv.FormatInt(event.Time.UnixMilli(), 10)},
	}
	e.members = [...]value{
		record.named("event"),
		{name: "routing", kind: objectKind, parts: e.routing[:]},
	}
	e.root = value{kind: objectKind, parts: e.members[:]}
	next := occurrence{subject: subject{kind: event.Type, root: &e.root}, event: event}
	findings := e.run(nil, rules, next, 0)

	// An idle evaluator must not keep a large event alive.
	e.members = [2]value{}
	e.routing = [2]value{}
	return findings, nil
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
	for _, rule := range rules {
		if rule.sequence == nil {
			if rule.matches(next.subject) {
				findings = e.respond(findings, rule, next, depth)
			}
			continue
		}
		reported, complete := e.sequences[rule].advance(rule, next)
		if complete {
			findings = e.respond(findings, rule, reported, depth)
		}
	}
	return findings
}

// respond appends the reports of a rule that has matched, and what the rules on detections report of those.
func (e *Evaluator) respond(findings []Finding, rule *Rule, matched occurrence, depth int) []Finding {
	event := matched.event
	for _, report := range rule.Reports {
		if report.suppression != nil && !e.counters.allows(report.suppression, matched.root, event.Time.UnixMilli()) {
			continue
		}
		detection := object(
			matched.root.named("detect"),
			*matched.root.member("routing"),
			value{name: "priority", kind: numberKind, text: strconv.Itoa(report.Priority)},
		)
		name := report.name.render(dataForName(matched.root))
		detection.parts = append(detection.parts, value{name: "cat", kind: stringKind, text: name})
		if !report.Internal() {
			if e.isExcepted(rule, report, detection) {
				continue
			}
			data := map[string]string{}
			for key, text := range report.data {
				data[key] = shortCopy(text.render(detection))
			}
			findings = append(findings, Finding{
				Data:       data,
				Adapter:    strings.Clone(event.Adapter),
				Rule:       rule.Name,
				Name:       shortCopy(name),
				Priority:   report.Priority,
				Time:       event.Time,
				EventType:  strings.Clone(event.Type),
				Record:     copyOfRecord(event, findings),
				HourlyKeys: report.suppression.hourlyKeys(matched.root),
			})
		}
		if depth < maxChain {
			others := slices.DeleteFunc(slices.Clone(e.onDetections), func(other *Rule) bool { return other == rule })
			next := occurrence{subject: subject{kind: name, root: detection}, event: event}
			findings = e.run(findings, others, next, depth+1)
		}
	}
	return findings
}

// shortCopy returns a copy of a finding's text, cut short if it is huge. The finding's record still has all of it.
func shortCopy(text string) string {
	const longest = 16 << 10
	if len(text) <= longest {
		return strings.Clone(text)
	}
	return strings.ToValidUTF8(text[:longest], "") + "…"
}

// copyOfRecord returns a copy of an event's record, which its findings share.
func copyOfRecord(event Event, findings []Finding) jsontext.Value {
	if n := len(findings); n > 0 && bytes.Equal(findings[n-1].Record, event.Record) {
		return findings[n-1].Record
	}
	return slices.Clone(event.Record)
}

// dataForName returns the data for the template of a report's name. Sources disagree on whether that is the rule's
// input, or the detection with the input under "detect", so the data has both.
func dataForName(input *value) *value {
	beneath := input.named("detect")
	if earlier := input.member("detect"); earlier != nil { // The input is itself a detection.
		beneath.parts = slices.Concat(earlier.parts, input.parts)
	}
	others := slices.DeleteFunc(slices.Clone(input.parts), func(part value) bool { return part.name == "detect" })
	return object(append(others, beneath)...)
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
