package detect

import (
	"regexp"
	"strings"
	"text/template"
)

// textTemplate is a report's name or a suppression key.
type textTemplate struct {
	source string
	full   *template.Template // nil if the source is plain text
	fields [][]string         // set if the source is only a field, or the first of some that has a value
	memo   *templateMemo      // set if it is known which fields the source reads
}

// onlyFields matches a template such as {{ .event.user }} or {{ or .event.user .event.name }}.
var onlyFields = regexp.MustCompile(`^\{\{ *(?:((?:\.\w+)+)|or((?: +(?:\.\w+)+)+)) *\}\}$`)

func parseTemplate(source string) (textTemplate, error) {
	t := textTemplate{source: source}
	if !strings.Contains(source, "{{") {
		return t, nil
	}
	if match := onlyFields.FindStringSubmatch(source); match != nil {
		for field := range strings.FieldsSeq(match[1] + match[2]) {
			t.fields = append(t.fields, strings.Split(field[1:], "."))
		}
	}
	var err error
	t.full, err = template.New("").Parse(source)
	if err == nil {
		t.memo = memoFor(t.full)
	}
	return t, err
}

// render fills in the template. If that fails, it returns the template's source, so that the finding is not lost.
func (t textTemplate) render(data *value) string {
	if t.full == nil {
		return t.source
	}
	// Keys are rendered for most events, and this is many times faster.
	if text, found := t.lookUp(data); found {
		return text
	}
	if t.memo != nil {
		return t.memo.of(data, t.execute)
	}
	return t.execute(data)
}

func (t textTemplate) execute(data *value) string {
	var text strings.Builder
	if t.full.Execute(&text, data.forTemplate()) != nil {
		return t.source
	}
	return text.String()
}

// lookUp renders a template that is only fields, without running it.
// It reports false if it cannot be sure of giving the same text as the template would.
func (t textTemplate) lookUp(data *value) (text string, found bool) {
	for i, names := range t.fields {
		field := data.field(names)
		switch {
		case i == len(t.fields)-1:
			return field.asText()
		case field == nil || (field.kind == stringKind && field.text == ""):
			continue // It is empty, so try the next field.
		case field.kind == stringKind:
			return field.text, true
		default:
			return "", false
		}
	}
	return "", false
}
