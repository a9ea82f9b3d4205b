package detect

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
)

// on returns the report of a match: as a finding that lacks its record, and as rules on detections see it.
func (r *Report) on(rule *Rule, matched occurrence) (Finding, *value) {
	name := r.name.render(dataForName(matched.root))
	detection := object(
		matched.root.named("detect"),
		*matched.root.member("routing"),
		value{name: "priority", kind: numberKind, text: strconv.Itoa(r.Priority)},
		value{name: "cat", kind: stringKind, text: name},
		value{name: "source_rule", kind: stringKind, text: rule.Name},
	)
	data := map[string]string{}
	for key, text := range r.data {
		data[key] = shortCopy(text.render(detection))
	}
	event := matched.event
	return Finding{
		Data:       data,
		Adapter:    strings.Clone(event.Adapter),
		Rule:       rule.Name,
		Name:       shortCopy(name),
		Priority:   r.Priority,
		Time:       event.Time,
		EventType:  strings.Clone(event.Type),
		HourlyKeys: r.suppression.hourlyKeys(matched.root),
	}, detection
}

// addMetadata completes a detection for the rules that read it.
func (r *Report) addMetadata(detection *value, data map[string]string) {
	detectData := value{name: "detect_data", kind: objectKind}
	for _, key := range slices.Sorted(maps.Keys(data)) {
		detectData.parts = append(detectData.parts, value{name: key, kind: stringKind, text: data[key]})
	}
	metadata := r.metadata.render(detection)
	detection.parts = append(detection.parts, detectData, metadata.named("detect_mtd"))
}

// valueTemplate is a value of any shape, whose texts are templates.
type valueTemplate struct {
	name  string
	kind  jsontext.Kind
	text  textTemplate
	parts []valueTemplate
}

// parseValueTemplate keeps as it is a text that does not parse, as that may need LimaCharlie's own functions.
func parseValueTemplate(node *yaml.Node, depth int) valueTemplate {
	node = resolve(node)
	switch {
	case node.IsZero() || depth > maxMetadataDepth:
		return valueTemplate{kind: objectKind}
	case node.Kind == yaml.SequenceNode:
		list := valueTemplate{kind: listKind}
		for _, item := range node.Content {
			list.parts = append(list.parts, parseValueTemplate(item, depth+1))
		}
		return list
	case node.Kind == yaml.MappingNode:
		members := valueTemplate{kind: objectKind}
		for entry := range slices.Chunk(node.Content, 2) {
			member := parseValueTemplate(entry[1], depth+1)
			member.name = entry[0].Value
			members.parts = append(members.parts, member)
		}
		return members
	case node.ShortTag() == "!!int" || node.ShortTag() == "!!float":
		return valueTemplate{kind: numberKind, text: textTemplate{source: node.Value}}
	}
	text, err := parseTemplate(node.Value)
	if err != nil {
		text = textTemplate{source: node.Value}
	}
	return valueTemplate{kind: stringKind, text: text}
}

// maxMetadataDepth stops aliases that hold themselves, or that multiply.
const maxMetadataDepth = 3

func (t valueTemplate) render(data *value) *value {
	rendered := &value{name: t.name, kind: t.kind, text: t.text.render(data)}
	for _, part := range t.parts {
		rendered.parts = append(rendered.parts, *part.render(data))
	}
	return rendered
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
		beneath = object(slices.Concat(earlier.parts, input.parts)...).named("detect")
	}
	others := slices.DeleteFunc(slices.Clone(input.parts), func(part value) bool { return part.name == "detect" })
	return object(append(others, beneath)...)
}
