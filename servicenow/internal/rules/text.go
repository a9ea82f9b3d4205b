package rules

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
)

// textWriter turns a title, or a field, into one of LimaCharlie's templates for the events of one type.
type textWriter struct {
	phrases   map[string]string
	eventType string
	// event is how the template reaches the record, or "" where that is the dot.
	event string
}

var (
	phraseName = regexp.MustCompile(`\{@([^{}]+)\}`)
	// titlePiece matches a template's own action, a {field}, or an [optional part].
	titlePiece = regexp.MustCompile(`\{\{.*?\}\}|\{[^{}]+\}|\[[^\[\]]+\]`)
	firstField = regexp.MustCompile(`\{([^{}]+)\}`)
)

// title expands the phrases, fields and optional parts of a title.
func (w textWriter) title(text string) (string, error) {
	for phraseName.MatchString(text) {
		name := phraseName.FindStringSubmatch(text)[1]
		phrase, isKnown := w.phrases[name]
		if !isKnown {
			return "", fmt.Errorf("shared.yaml has no phrase %q", name)
		}
		text = strings.ReplaceAll(text, "{@"+name+"}", phrase)
	}
	return titlePiece.ReplaceAllStringFunc(text, w.piece), nil
}

func (w textWriter) piece(text string) string {
	inner := text[1 : len(text)-1]
	switch {
	case strings.HasPrefix(text, "{{"):
		return text
	case strings.HasPrefix(text, "{"):
		return action(w.shown(inner))
	}
	// An optional part is shown if its first field has a value.
	field := firstField.FindStringSubmatch(inner)
	if field == nil {
		return text
	}
	choices := w.choices(field[1])
	if len(choices) == 0 {
		return ""
	}
	return action("if "+firstOf(choices)) + titlePiece.ReplaceAllStringFunc(inner, w.piece) + action("end")
}

func action(text string) string { return "{{ " + text + " }}" }

// shown returns the expression of a field, such as target|sys_id|"a row". A part of the activity always has some text.
func (w textWriter) shown(field string) string {
	choices := w.choices(field)
	names := strings.Split(field, "|")
	switch last := activity.Part(names[len(names)-1]); {
	case last == activity.Actor:
		choices = append(choices, `"someone"`)
	case slices.Contains(activity.Parts, last):
		choices = append(choices, `""`)
	}
	return firstOf(choices)
}

// firstOf returns the expression for the first of some that has a value.
func firstOf(choices []string) string {
	switch len(choices) {
	case 0:
		return `""`
	case 1:
		return choices[0]
	}
	return "or " + strings.Join(choices, " ")
}

// choices returns the expressions for the names in a field, which has bars between them.
func (w textWriter) choices(field string) (all []string) {
	for name := range strings.SplitSeq(field, "|") {
		switch {
		case name == feedField:
			all = append(all, "$.routing.event_type")
		case strings.HasPrefix(name, `"`):
			all = append(all, name)
		case slices.Contains(activity.Parts, activity.Part(name)):
			all = append(all, w.part(activity.Part(name))...)
		default:
			all = append(all, w.value(keysOf(name)...))
		}
	}
	return all
}

// part returns the expressions for the places of a part of the activity.
func (w textWriter) part(part activity.Part) (choices []string) {
	places := activity.PlacesOf(w.eventType, part)
	for _, note := range places.Notes {
		choices = append(choices, w.value(note...))
	}
	var columns []string
	for _, place := range places.Columns {
		columns = append(columns, w.column(place))
	}
	if places.AreInDoubt {
		isPlainRow := "(not " + w.value(activity.ChangeKey) + ")"
		return append(choices, "(and "+isPlainRow+" ("+firstOf(columns)+"))")
	}
	return append(choices, columns...)
}

func (w textWriter) column(place activity.Place) string {
	if len(place.OnlyIn) == 0 {
		return w.value(place.Column)
	}
	return "(and (" + isAnyOf(w.value("name"), place.OnlyIn) + ") " + w.value(place.Column) + ")"
}

// isAnyOf returns the expression for whether a value, which may be missing, is one of some texts.
func isAnyOf(value string, texts []string) string {
	return `eq (print ` + value + `) "` + strings.Join(texts, `" "`) + `"`
}

// value returns the expression for a path of keys in the record.
func (w textWriter) value(keys ...string) string {
	if isDotWalked := strings.Contains(keys[0], "."); isDotWalked {
		return fmt.Sprintf("(index %s %q)", cmp.Or(w.event, "."), keys[0])
	}
	return w.event + "." + strings.Join(keys, ".")
}

// byEventType returns the template that gives each type of event its own text. Most often they all have the same.
func byEventType(eventTypes []string, textOf func(eventType string) string) string {
	texts, groups := groupBy(eventTypes, textOf, func(a, b string) bool { return a == b })
	if len(texts) == 1 {
		return texts[0]
	}
	var template strings.Builder
	for i, text := range texts {
		isOfGroup := isAnyOf("$.routing.event_type", groups[i])
		switch i {
		case 0:
			template.WriteString(action("if " + isOfGroup))
		case len(texts) - 1:
			template.WriteString(action("else"))
		default:
			template.WriteString(action("else if " + isOfGroup))
		}
		template.WriteString(text)
	}
	return template.String() + action("end")
}

// groupBy returns the different values that some types of event have, and the types that have each.
func groupBy[T any](
	eventTypes []string, valueOf func(string) T, isSame func(a, b T) bool,
) (values []T, groups [][]string) {
	for _, eventType := range eventTypes {
		value := valueOf(eventType)
		i := slices.IndexFunc(values, func(other T) bool { return isSame(value, other) })
		if i < 0 {
			i = len(values)
			values = append(values, value)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], eventType)
	}
	return values, groups
}
