package detect

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"go.yaml.in/yaml/v4"
)

// Tests are a rule's own. Each is a list of events that are judged one by one.
type Tests struct {
	Match    [][]TestEvent `yaml:"match,omitempty" json:"match,omitempty"`
	NonMatch [][]TestEvent `yaml:"non_match,omitempty" json:"non_match,omitempty"`

	Unknown map[string]yaml.Node `yaml:",inline" json:"-"`
}

// TestEvent has event and routing or, for a rule on detections, cat and detect.
type TestEvent map[string]any

// Matches reports whether the rule's condition holds of an event, whatever its thresholds.
func (r *Rule) Matches(event TestEvent) bool {
	s, err := r.testSubject(event)
	return err == nil && r.matches(s)
}

// Test runs the rule's own tests, which cover matching and not thresholds. It
// returns how many there are, and an error for each one that fails.
func (r *Rule) Test() (count int, failures []error) {
	count = len(r.tests.Match) + len(r.tests.NonMatch)
	switch {
	case len(r.tests.Unknown) > 0:
		return count, []error{unknownKey(r.tests.Unknown)}
	case r.sequence != nil && count > 0:
		return count, []error{errors.New(`LimaCharlie refuses tests on a rule that has "with events": remove them`)}
	}
	for i, events := range r.tests.Match {
		if err := r.runTest(events, true); err != nil {
			failures = append(failures, fmt.Errorf("match[%d]: %w", i, err))
		}
	}
	for i, events := range r.tests.NonMatch {
		if err := r.runTest(events, false); err != nil {
			failures = append(failures, fmt.Errorf("non_match[%d]: %w", i, err))
		}
	}
	return count, failures
}

func (r *Rule) runTest(events []TestEvent, shouldMatch bool) error {
	matched := false
	for _, event := range events {
		s, err := r.testSubject(event)
		if err != nil {
			return err
		}
		if shouldMatch && len(r.EventTypes) > 0 && !slices.Contains(r.EventTypes, s.kind) {
			return fmt.Errorf("it has an event of type %q, which the rule does not name: set routing.event_type", s.kind)
		}
		matched = matched || r.matches(s)
	}
	switch {
	case shouldMatch && !matched:
		return errors.New("none of its events matches")
	case !shouldMatch && matched:
		return errors.New("one of its events matches")
	}
	return nil
}

// testSubject passes a test's event through JSON, so that its values have the types of a real one.
func (r *Rule) testSubject(event TestEvent) (subject, error) {
	text, err := json.Marshal(event)
	if err != nil {
		return subject{}, err
	}
	root, err := new(parser).parse(text)
	if err != nil {
		return subject{}, err
	}
	kind, _ := root.member("routing").member("event_type").asText()
	if r.onDetections {
		kind, _ = root.member("cat").asText()
	}
	return subject{kind: kind, root: root}, nil
}
