package rules

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// writer spells out rules as LimaCharlie takes them, with all that they have in common.
type writer struct {
	shared shared
	// samples are events that the rules' tests have shipped, by rule. LimaCharlie tries them when a rule is saved.
	samples map[string]detect.Tests
}

// reading is what a rule makes of the events of one type.
type reading struct {
	test  detect.Test
	title string
}

// draft is a rule with a reading for each type of event.
type draft struct {
	*source
	eventTypes []string
	readings   map[string]reading
}

func (w *writer) record(s *source) (detect.Record, error) {
	d, err := w.draft(s)
	if err != nil {
		return detect.Record{}, err
	}
	record := detect.Record{
		Detect:  d.condition(),
		Tests:   w.samples[idPrefix+s.ID],
		Tags:    []string{Tag},
		Comment: s.Summary,
	}
	if s.Unconfirmed != "" {
		record.Comment += " Unconfirmed: " + s.Unconfirmed
	}

	report, err := w.report(d)
	record.Reports = []detect.Action{report}
	return record, err
}

func (w *writer) draft(s *source) (*draft, error) {
	d := &draft{source: s, readings: map[string]reading{}}
	for _, f := range s.forms() {
		eventTypes, err := f.eventTypes()
		if err != nil {
			return nil, err
		}
		d.eventTypes = append(d.eventTypes, eventTypes...)
		for _, eventType := range eventTypes {
			if _, isTaken := d.readings[eventType]; isTaken {
				return nil, fmt.Errorf("it names %s twice", eventType)
			}
			test, errTest := w.test(s, f, eventType, slices.ContainsFunc(eventTypes, mayBeOfRelease))
			text := f.Title
			if mayBeOfRelease(eventType) {
				text += inItsRelease
			}
			title, errTitle := textWriter{phrases: w.shared.Phrases, eventType: eventType}.title(text)
			if err := cmp.Or(errTest, errTitle); err != nil {
				return nil, err
			}
			d.readings[eventType] = reading{test: test, title: title}
		}
	}
	return d, nil
}

// inItsRelease ends the title of a row that one has brought.
const inItsRelease = "{{ if ._change.cause.release }}[, in the release {_change.cause.name}]{{ end }}"

func mayBeOfRelease(eventType string) bool {
	feed := catalog.FeedNamed(eventType)
	return feed != nil && feed.Table.TellsOfReleases()
}

// test returns a form's condition for one type of event, with what every such condition has.
func (w *writer) test(s *source, f form, eventType string, mayAwaitCause bool) (detect.Test, error) {
	var tests []detect.Test
	if s.PriorityFrom != "" {
		tests = append(tests, detect.Test{Op: "is", Path: eventPath(s.PriorityFrom), Value: s.Priority})
	}
	if !f.When.IsZero() {
		own, err := conditionWriter{named: w.shared.Conditions, eventType: eventType}.test(&f.When)
		if err != nil {
			return own, err
		}
		tests = append(tests, own)
	}
	if len(tests) == 0 {
		return detect.Test{}, errors.New("it needs when")
	}
	if mayAwaitCause { // Such a change is judged when its cause is known, as that tells who made it.
		const cause = "_change.cause.kind"
		isKnown := detect.Test{Op: "is", Path: eventPath(cause), Value: catalog.PendingRelease, Not: true}
		tests = append(tests, detect.AnyOf(lacks(eventPath(cause)), isKnown))
	}
	return detect.AllOf(tests...), nil
}

// condition returns the whole rule's, with the types of event that it is run on.
func (d *draft) condition() detect.Test {
	testOf := func(eventType string) detect.Test { return d.readings[eventType].test }
	whole := testByEventType(d.eventTypes, testOf, isOfType)
	if len(d.eventTypes) == 1 {
		whole.Event = d.eventTypes[0]
	} else {
		whole.Events = d.eventTypes
	}
	return whole
}

// testByEventType returns the condition that gives each type of event its own test.
// isOfGroup tells the types apart, which is needed only if their tests differ.
func testByEventType(
	eventTypes []string, testOf func(eventType string) detect.Test, isOfGroup func(eventTypes []string) detect.Test,
) detect.Test {
	tests, groups := groupBy(eventTypes, testOf, isSameTest)
	if len(tests) > 1 {
		for i, group := range groups {
			tests[i] = detect.AllOf(isOfGroup(group), tests[i])
		}
	}
	return detect.AnyOf(tests...)
}

func isSameTest(a, b detect.Test) bool { return reflect.DeepEqual(a, b) }

func isOfType(eventTypes []string) detect.Test {
	var tests []detect.Test
	for _, eventType := range eventTypes {
		tests = append(tests, detect.Test{Op: "is", Path: eventPath(feedField), Value: eventType})
	}
	return detect.AnyOf(tests...)
}

const (
	// Sources disagree on where a title finds the event, so this tries each place.
	withEventInTitle = "{{ with or .event .detect.event }}"
	withEventInData  = "{{ with .detect.event }}"
	onInstance       = "{{ with or ._instance .adapter }} (on {{ . }}){{ end }}"
	end              = "{{ end }}"
	caseID           = "{{ .detect.event.case }}"
)

func (w *writer) report(d *draft) (detect.Action, error) {
	about := &detect.Metadata{
		ID:             idPrefix + d.ID,
		Description:    d.Summary,
		Level:          levelOf(d.Priority),
		FalsePositives: []string{d.FalsePositives},
		Triage:         d.Triage,
	}
	for _, tag := range d.Attack {
		about.Tags = append(about.Tags, "attack."+tag)
	}
	for _, name := range d.References {
		address, isKnown := w.shared.References[name]
		if !isKnown {
			return detect.Action{}, fmt.Errorf("shared.yaml has no reference %q", name)
		}
		about.References = append(about.References, address)
	}

	report := detect.Action{Name: d.title(), Priority: d.Priority, Data: d.data(), Metadata: about}
	if d.reportsCases() {
		about.CaseGroupKey = caseID
		report.Data = caseData
	}
	if d.Limit != nil {
		report.Suppression = d.suppression(*d.Limit, d.ID)
	}
	return report, nil
}

func levelOf(priority int) string {
	const minCritical, minMedium = 8, 3
	switch {
	case priority >= minCritical:
		return "critical"
	case priority >= AlertPriority:
		return "high"
	case priority >= minMedium:
		return "medium"
	}
	return "low"
}

func (d *draft) title() string {
	title := byEventType(d.eventTypes, func(eventType string) string { return d.readings[eventType].title })
	return titlePrefix + withEventInTitle + title + onInstance + end
}

// responderFields are the keys of detect_data, with the fields that fill them.
var responderFields = map[string]string{
	"actor":   `actor|""`,
	"target":  `target|table|""`,
	"address": `address|""`,
	"link":    `_link|""`,
}

// caseData is the detect_data of a rule that reports cases.
var caseData = map[string]string{
	"case":      caseID,
	"accounts":  "{{ range $i, $one := .detect.event.accounts }}{{ if $i }}, {{ end }}{{ $one }}{{ end }}",
	"addresses": "{{ range $i, $one := .detect.event.addresses }}{{ if $i }}, {{ end }}{{ $one }}{{ end }}",
	"command":   "lc_adapter timeline --cloud config.yaml --case " + caseID + " --html case.html",
	"triage":    "{{ range $i, $one := .detect.event.triage }}{{ if $i }} {{ end }}{{ $one }}{{ end }}",
}

func (d *draft) data() map[string]string {
	data := map[string]string{}
	for key, field := range responderFields {
		textOf := func(eventType string) string { return action(textWriter{eventType: eventType}.shown(field)) }
		text := byEventType(d.eventTypes, textOf)
		if isAlwaysEmpty := text == action(`""`); isAlwaysEmpty {
			data[key] = ""
		} else {
			data[key] = withEventInData + text + end
		}
	}
	return data
}

// suppression takes the name of the count, unless the limit shares another.
func (d *draft) suppression(l limit, name string) *detect.Suppression {
	firstKey := idPrefix + cmp.Or(l.SharedAs, name)
	if strings.HasPrefix(l.SharedAs, "_") {
		firstKey = d.key(l.SharedAs)
	}
	s := &detect.Suppression{
		MinCount: int64(l.Count),
		MaxCount: int64(max(1, l.Count)),
		Period:   l.Period,
		Keys:     []string{firstKey},
	}
	for _, field := range l.Per {
		s.Keys = append(s.Keys, d.key(field))
	}
	return s
}

// key returns the template of a field, as a key of a suppression. One that is a template already stays as it is.
func (d *draft) key(field string) string {
	if strings.HasPrefix(field, "{{") {
		return field
	}
	return byEventType(d.eventTypes, func(eventType string) string {
		return action(firstOf(textWriter{eventType: eventType, event: ".event"}.choices(field)))
	})
}
