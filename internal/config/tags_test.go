package config

import (
	"fmt"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

type tagged struct {
	Address string            `json:"address" group:"Where" first:"true" secret:"url" help:"h"`
	Key     string            `json:"key" secret:"pem" help:"h"`
	Headers map[string]string `json:"headers" secret:"true" help:"h"`
	Codes   []int             `json:"codes" group:"What" help:"h"`
	Feeds   []taggedFeed      `json:"feeds" first:"table" merge:"name,table"`
}

type taggedFeed struct {
	Name   string      `json:"name" help:"h"`
	Table  string      `json:"table" help:"h"`
	Redact []redaction `json:"redact" help:"h"`
}

type redaction struct {
	Field string `json:"field" help:"h"`
	Salt  string `json:"salt" secret:"true" host:"true" help:"h"`
}

func TestTagsGroupTheKeysAtAnyDepth(t *testing.T) {
	var got []string
	for _, key := range Keys(&tagged{}) {
		got = append(got, fmt.Sprintf("%s %s %s %v", key.Group, key.Path, key.Kind, key.First))
	}
	expect.Equal(t, "keys", got, []string{
		"Where address text true", "Where key text false", "Where headers map false", "What codes list false",
		"What feeds[N].name text false", "What feeds[N].table text true", "What feeds[N].redact list false",
		"What feeds[N].redact[N].field text false", "What feeds[N].redact[N].salt text false",
	})
}

func TestTagsMaskSecretsAtAnyDepth(t *testing.T) {
	for text, want := range map[string]string{
		"address: https://host/path":                    "address=https://host/path",
		"address: wss://jane:hunter2@host/path":         "address=wss://********@host/path",
		"address: 'http://jane:hun/ter#2@@host'":        "address=http://********@host",
		"address: jane:hun://ter2@host":                 "address=********@host",
		"address: 'wss://host/?token=hunter2'":          "address=wss://host/?********",
		"address: 'http://jane:hun?ter2@host'":          "address=http://********",
		"key: " + strings.Repeat("MC4C", 16):            "key=********",
		"key: /etc/key.pem":                             "key=/etc/key.pem",
		"key: '-----BEGIN KEY----- hunter2'":            "key=********",
		"headers: {B: hunter2, A: 'env://GATE'}":        "headers.A=env://GATE headers.B=********",
		"feeds: [{redact: [{field: a, salt: pepper}]}]": "feeds[0].redact[0].field=a feeds[0].redact[0].salt=********",
	} {
		var settings tagged
		warnings, problems := Decode(parse(t, text), &settings)
		expect.Equal(t, text+": faults", warnings.Error()+problems.Error(), "")
		printed, err := Encode("kind", settings)
		expect.Equal(t, text+": the error", err, nil)
		expect.Equal(t, text, flatten(parse(t, string(printed)).Get("kind")), want)
	}
}

func TestMergeMatchesTaggedListsByName(t *testing.T) {
	const before = "key=k headers.a=1 codes[0]=1 codes[1]=2 feeds[0].table=audit feeds[1].name=logins feeds[1].table=event"
	under := parse(t, "{key: k, headers: {a: 1}, codes: [1, 2], feeds: [{table: audit}, {name: logins, table: event}]}")
	for over, want := range map[string]string{
		"{key: null, feeds: []}":                 before,
		"key: ''":                                strings.Replace(before, "key=k", "key=", 1),
		"headers: {b: 2}":                        strings.Replace(before, "a=1", "a=1 headers.b=2", 1),
		"codes: [3]":                             strings.Replace(before, "codes[0]=1 codes[1]=2", "codes[0]=3", 1),
		"feeds: [{name: logins, enabled: no}]":   before + " feeds[1].enabled=no",
		"feeds: [{name: audit}]":                 strings.Replace(before, "table=audit", "table=audit feeds[0].name=audit", 1),
		"feeds: [{table: event}, {enabled: no}]": before + " feeds[2].table=event feeds[3].enabled=no",
	} {
		expect.Equal(t, over, flatten(Merge(under, parse(t, over), &tagged{})), want)
	}
	expect.Equal(t, "the tree beneath", flatten(under), before)
}

func TestWithoutReachesIntoEveryItem(t *testing.T) {
	changed, had := parse(t, "feeds: [{table: a}, {redact: [{field: b, salt: c}]}]").Without("feeds[N].redact[N].salt")
	expect.Equal(t, "the tree", fmt.Sprint(flatten(changed), " ", had), "feeds[0].table=a feeds[1].redact[0].field=b true")
}

func TestTabsAreNamedOnlyWhereTheyAreTheFault(t *testing.T) {
	for text, want := range map[string]string{
		"a:\n\tb: 1":                 "line 2 is indented with a tab",
		"a:\r\n\tb: 1\r\n":           "line 2 is indented with a tab",
		"a:\n  b: 1\n\tc: 2":         "line 3 is indented with a tab",
		"a:\n  b: 1\n  \tc: 2":       "line 3 is indented with a tab",
		"a:\n  b: 'x'\n\tc: 2":       "line 3 is indented with a tab",
		"a:\n  b:\n\t- c: 2":         "line 3 is indented with a tab",
		"a: |\n\ttext":               "line 2 is indented with a tab",
		"{\n\t\"a\": 1\n\t\"b\": 2}": "",
		"a: [1,\n\t2}":               "",
	} {
		_, err := Parse([]byte(text))
		if err == nil || !strings.HasPrefix(err.Error(), want) || want == "" && strings.Contains(err.Error(), "with a tab") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
