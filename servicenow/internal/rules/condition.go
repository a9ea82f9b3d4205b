package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// feedField stands for an event's type, in conditions and in texts.
const feedField = "$feed"

// conditionWriter spells out a "when" for the events of one type.
type conditionWriter struct {
	named     map[string]yaml.Node
	eventType string
}

// test takes a shared condition's name, a list of conditions, or a map of comparisons.
// All of a list or a map must hold.
func (w conditionWriter) test(node *yaml.Node) (detect.Test, error) {
	if node.Kind == yaml.ScalarNode {
		named, isKnown := w.named[node.Value]
		if !isKnown {
			return detect.Test{}, fmt.Errorf("line %d: shared.yaml has no condition %q", node.Line, node.Value)
		}
		return w.test(&named)
	}
	if node.Kind == yaml.SequenceNode {
		tests, err := eachOf(node.Content, w.test)
		return detect.AllOf(tests...), err
	}
	tests, err := eachEntry(node, w.entry)
	return detect.AllOf(tests...), err
}

func eachOf(nodes []*yaml.Node, write func(*yaml.Node) (detect.Test, error)) (tests []detect.Test, err error) {
	for _, node := range nodes {
		test, err := write(node)
		if err != nil {
			return nil, err
		}
		tests = append(tests, test)
	}
	if len(tests) == 0 {
		return nil, errors.New("a list of conditions or values is empty")
	}
	return tests, nil
}

// entryWriter spells out one entry of a map.
type entryWriter func(key string, value *yaml.Node) (detect.Test, error)

func eachEntry(node *yaml.Node, write entryWriter) (tests []detect.Test, err error) {
	if node.Kind != yaml.MappingNode || len(node.Content) == 0 {
		return nil, fmt.Errorf("line %d: a map of comparisons belongs here", node.Line)
	}
	for entry := range slices.Chunk(node.Content, 2) {
		test, err := write(entry[0].Value, entry[1])
		if err != nil {
			return nil, fmt.Errorf("line %d: %s: %w", entry[0].Line, entry[0].Value, err)
		}
		tests = append(tests, test)
	}
	return tests, nil
}

func (w conditionWriter) entry(key string, value *yaml.Node) (detect.Test, error) {
	switch key {
	case "any":
		tests, err := eachOf(value.Content, w.test)
		return detect.AnyOf(tests...), err
	case "unless":
		tests, err := eachEntry(value, w.differs)
		return detect.AnyOf(tests...), err
	case "did":
		tests, err := eachOf(valuesOf(value), w.did)
		return detect.AnyOf(tests...), err
	}
	return w.comparison(key, value)
}

// valuesOf takes one value or a list of them.
func valuesOf(node *yaml.Node) []*yaml.Node {
	if node.Kind == yaml.SequenceNode {
		return node.Content
	}
	return []*yaml.Node{node}
}

// differs also holds of a missing field, for which it is unconfirmed what LimaCharlie makes of "not".
func (w conditionWriter) differs(field string, value *yaml.Node) (detect.Test, error) {
	isOther, err := w.comparison(field+"|not", value)
	if field == feedField {
		return isOther, err
	}
	return detect.AnyOf(lacks(eventPath(field)), isOther), err
}

func lacks(path string) detect.Test { return detect.Test{Op: "exists", Path: path, Not: true} }

// did tests for a verb of the activity.
func (w conditionWriter) did(node *yaml.Node) (detect.Test, error) {
	verb := activity.Verb(node.Value)
	feed := catalog.FeedNamed(w.eventType)
	if event := activity.EventWith(verb); feed != nil && slices.Contains(feed.Events, event) {
		return detect.Test{Op: "is", Path: eventPath("name"), Value: event}, nil
	}
	if pattern, isKnown := activity.URLPatterns[verb]; isKnown && feed != nil && feed.Table.RowsAre == catalog.Requests {
		return testOfURL(pattern), nil
	}
	return detect.Test{}, fmt.Errorf("no rule can tell that a row of %s did %q", w.eventType, verb)
}

// testOfURL puts the plain comparisons before the regular expression.
func testOfURL(pattern activity.URLPattern) detect.Test {
	path := eventPath("url")
	var tests, words []detect.Test
	if pattern.Prefix != "" {
		tests = append(tests, detect.Test{Op: "starts with", Path: path, Value: pattern.Prefix})
	}
	for _, word := range pattern.Words {
		words = append(words, detect.Test{Op: "contains", Path: path, Value: word})
	}
	if len(words) > 0 {
		tests = append(tests, detect.AnyOf(words...))
	}
	if pattern.Re != nil {
		tests = append(tests, detect.Test{Op: "matches", Path: path, Re: pattern.Re.String(), CaseSensitive: new(true)})
	}
	return detect.AllOf(tests...)
}

// operators are LimaCharlie's, by the modifiers that ask for them.
var operators = map[string]string{
	"contains": "contains",
	"starts":   "starts with",
	"ends":     "ends with",
	"matches":  "matches",
	"exists":   "exists",
	"filled":   "exists",
}

// comparison takes a field with its modifiers, as in url|not|contains.
// Of several values any may match, and with "not" none.
func (w conditionWriter) comparison(key string, value *yaml.Node) (detect.Test, error) {
	field, modifiers, _ := strings.Cut(key, "|")
	template, err := testWith(strings.FieldsFunc(modifiers, func(c rune) bool { return c == '|' }))
	if err != nil {
		return template, err
	}
	if template.Path, err = w.pathOf(field); err != nil {
		return template, err
	}
	tests, err := eachOf(valuesOf(value), func(one *yaml.Node) (detect.Test, error) { return withValue(template, one) })
	if template.Not {
		return detect.AllOf(tests...), err
	}
	return detect.AnyOf(tests...), err
}

// testWith returns the test that some modifiers ask for, without a path or a value.
func testWith(modifiers []string) (detect.Test, error) {
	test := detect.Test{Op: "is"}
	for _, modifier := range modifiers {
		switch {
		case modifier == "not":
			test.Not = true
		case modifier == "anycase":
			test.CaseSensitive = new(false)
		case operators[modifier] != "":
			test.Op = operators[modifier]
			test.Truthy = modifier == "filled"
		default:
			return test, fmt.Errorf("%q is no modifier", modifier)
		}
	}
	if test.Op == "matches" && test.CaseSensitive == nil { // Sources disagree on its default.
		test.CaseSensitive = new(true)
	}
	return test, nil
}

func withValue(test detect.Test, node *yaml.Node) (detect.Test, error) {
	if node.Kind != yaml.ScalarNode {
		return test, errors.New("it needs a value, or a list of values")
	}
	switch test.Op {
	case "exists":
		var isWanted bool
		err := node.Decode(&isWanted)
		test.Not = test.Not == isWanted
		return test, err
	case "matches":
		test.Re = node.Value
		return test, nil
	}
	err := node.Decode(&test.Value)
	return test, err
}

// pathOf takes a column, a note, or a part of the activity that the event holds in one column.
func (w conditionWriter) pathOf(field string) (string, error) {
	part := activity.Part(field)
	if !slices.Contains(activity.Parts, part) {
		return eventPath(field), nil
	}
	places := activity.PlacesOf(w.eventType, part)
	if len(places.Columns) != 1 || places.AreInDoubt {
		return "", fmt.Errorf("%s has no one column that a condition could test for the %s", w.eventType, part)
	}
	return eventPath(places.Columns[0].Column), nil
}

// keysOf splits a note at its dots. The dot of a dot-walked column is a part of its name.
func keysOf(field string) []string {
	if strings.HasPrefix(field, "_") {
		return strings.Split(field, ".")
	}
	return []string{field}
}

// eventPath returns the path of a field in what a rule judges.
func eventPath(field string) string {
	if field == feedField {
		return "routing/event_type"
	}
	return "event/" + strings.Join(keysOf(field), "/")
}
