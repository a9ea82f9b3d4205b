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
	field  []string           // set if the source is one field and nothing else
}

var oneField = regexp.MustCompile(`^\{\{ *\.(\w+(?:\.\w+)*) *\}\}$`)

func parseTemplate(source string) (textTemplate, error) {
	t := textTemplate{source: source}
	if !strings.Contains(source, "{{") {
		return t, nil
	}
	if match := oneField.FindStringSubmatch(source); match != nil {
		t.field = strings.Split(match[1], ".")
	}
	var err error
	t.full, err = template.New("").Parse(source)
	return t, err
}

// render fills in the template. One that fails on this data stands for itself,
// so that the finding is not lost.
func (t textTemplate) render(data *value) string {
	if t.full == nil {
		return t.source
	}
	// Keys are rendered for most events, and this is many times faster.
	if text, found := t.lookUp(data); found {
		return text
	}
	var text strings.Builder
	if t.full.Execute(&text, data.forTemplate()) != nil {
		return t.source
	}
	return text.String()
}

func (t textTemplate) lookUp(data *value) (text string, found bool) {
	for _, name := range t.field {
		data = data.member(name)
	}
	return data.asText()
}
