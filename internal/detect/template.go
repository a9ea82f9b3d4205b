package detect

import (
	"regexp"
	"strings"
	"sync"
	"text/template"
	"text/template/parse"
)

// textTemplate is a report's name or a suppression key.
type textTemplate struct {
	source string
	full   *template.Template // nil if the source is plain text
	fields [][]string         // set if the source is only a field, or the first of some that has a value
	memo   *templateMemo      // set if the source is one "with" on a field
}

// templateMemo keeps what a template gave for each text of the only field that it reads.
type templateMemo struct {
	field []string
	mu    sync.Mutex
	known map[string]string
}

// memoFor returns a memo for a template that is one "with" on a field, and can read nothing else.
// It returns nil for any other template.
func memoFor(t *template.Template, source string) *templateMemo {
	if len(t.Root.Nodes) != 1 || strings.Contains(source, "$") {
		return nil
	}
	with, ok := t.Root.Nodes[0].(*parse.WithNode)
	if !ok || with.ElseList != nil {
		return nil
	}
	hasOneArgument := len(with.Pipe.Cmds) == 1 && len(with.Pipe.Cmds[0].Args) == 1
	if !hasOneArgument {
		return nil
	}
	field, ok := with.Pipe.Cmds[0].Args[0].(*parse.FieldNode)
	if !ok {
		return nil
	}
	return &templateMemo{field: field.Ident, known: map[string]string{}}
}

// of returns the template's text for some data. It calls execute only if it does not have that text already.
func (m *templateMemo) of(data *value, execute func(*value) string) string {
	const (
		longestKept = 512 // bytes of a field's text
		maxKept     = 2000
	)
	field := data.field(m.field)
	if field == nil || field.kind != stringKind || len(field.text) > longestKept {
		return execute(data)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	text, ok := m.known[field.text]
	if !ok {
		if len(m.known) == maxKept {
			clear(m.known)
		}
		text = execute(data)
		m.known[strings.Clone(field.text)] = text
	}
	return text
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
		t.memo = memoFor(t.full, source)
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
