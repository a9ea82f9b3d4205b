package detect

import (
	"math/rand/v2"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func TestATemplateGivesEachEventItsOwnText(t *testing.T) {
	text := func(name, text string) value { return value{name: name, kind: stringKind, text: text} }
	events := []*value{
		object(text("a", "x"), text("b", "1")), object(text("a", "x"), text("b", "2")), object(text("a", "yy"), text("b", "3")),
		object(text("a", ""), text("b", "4")), object(text("a", ""), text("b", "5")), object(text("b", "6")),
	}
	for source, want := range map[string]string{
		`{{ with .a }}{{ len . }}{{ end }}`:               "1,1,2,,,,",
		`{{ with .a }}{{ $.b }}{{ end }}`:                 "1,2,3,,,,",
		`{{ with .a }}{{ . }}{{ else }}{{ .b }}{{ end }}`: "x,x,yy,4,5,6,",
		`{{ with .a }}{{ . }}{{ end }}{{ .b }}`:           "x1,x2,yy3,4,5,6,",
		`{{ with or .a .b }}{{ . }}{{ end }}`:             "x,x,yy,4,5,6,",
		`{{ define "unused" }}{{ .a }}{{ end }}`:          ",,,,,,",
	} {
		parsed, err := parseTemplate(source)
		expect.NoError(t, err)
		got := ""
		for _, event := range events {
			got += parsed.render(event) + ","
		}
		expect.Equal(t, source, got, want)
	}
}

func TestTheQuickWayThroughFieldsGivesWhatTheTemplateWould(t *testing.T) {
	data, err := new(parser).parse([]byte(`{"a":{"b":"inner"},"empty":"","zero":0,"no":false,"text":"outer"}`))
	expect.NoError(t, err)
	for _, source := range []string{
		"{{ .a.b }}", "{{ or .a.b .text }}", "{{ or .a.c .gone.c .empty .text }}", "{{ or .zero .text }}",
		"{{ or .no .text }}", "{{ or .gone .empty }}", "{{ or .empty .gone }}",
	} {
		template, err := parseTemplate(source)
		expect.NoError(t, err)
		expect.Equal(t, source+" is only fields", len(template.fields) > 0, true)
		expect.Equal(t, source, template.render(data), template.execute(data))
	}
}

func TestARememberedTextIsThatOfTheWholeEvent(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for _, source := range []string{
		"{{ .a.b }}-{{ .b }}", "{{ if not .a }}none{{ end }}", "{{ if not .a }}{{ .a.b }}{{ else }}{{ .a.a }}{{ end }}",
		"{{ with .a }}{{ .b }}{{ $.b.a }}{{ end }}", "{{ if .a.a }}{{ len .a }}{{ end }}", "{{ len $ }}", "{{ len . }}",
		`{{ with .a }}{{ or .b.a (index . "a") "none" }}{{ else }}{{ .b }}{{ end }}`, "{{ with .a }}{{ with .b }}{{ . }}{{ end }}{{ end }}",
		"{{ with or .a .b }}{{ with .a }}{{ .b }}{{ end }}{{ end }}", "{{ with .a }}some{{ end }}",
	} {
		parsed, err := parseTemplate(source)
		expect.NoError(t, err)
		for range 500 {
			text := randomObject(random, 3)
			data, err := new(parser).parse([]byte(text))
			expect.NoError(t, err)
			if got, want := parsed.render(data), parsed.execute(data); got != want {
				t.Fatalf("%s gives %q for %s, and should give %q", source, got, text, want)
			}
		}
	}
}
