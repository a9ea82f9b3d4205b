package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"

	"golang.org/x/text/encoding/unicode"
)

type settings struct {
	Name     string         `json:"name" help:"h"`
	Password string         `json:"password" help:"h"`
	Size     int            `json:"size" help:"h"`
	Ratio    float64        `json:"ratio" help:"h"`
	Wait     time.Duration  `json:"wait" help:"h"`
	Window   *time.Duration `json:"window" help:"h"`
	On       *bool          `json:"on" help:"h"`
	Codes    []int          `json:"codes" help:"h"`
	Dir      string         `json:"dir" host:"true" help:"h"`
	Feeds    []feed         `json:"feeds"`
	Open     open           `json:"open"`
	Code     string         `json:"-"`
}

type feed struct {
	Table string         `json:"table" help:"h"`
	Add   map[string]any `json:"add" help:"h"`
}

type open struct {
	Known string         `json:"known" help:"h"`
	Extra map[string]any `json:",embed"`
}

const (
	sampleYAML = "name: Zürich/1\npassword: 00123\nsize: 5\nwait: 90s\nwindow: 0\non: no\ncodes: [429, 503]\nfeeds:\n  - table: a\n  - table: b\n"
	sampleJSON = "{\n\t" + `"name": "Z\u00fcrich\/1", "password": "00123", "size": 5.0, "ratio": null, "wait": 90000000000, "window": "0",
		"on": false, "codes": [429, "503"], "feeds": [{"table": "a"}, {"table": "b"}]}`
)

var sample = settings{
	Name: "Zürich/1", Password: "00123", Size: 5, Wait: 90 * time.Second, Window: new(time.Duration(0)), On: new(false),
	Codes: []int{429, 503}, Feeds: []feed{{Table: "a"}, {Table: "b"}},
}

func contains(t *testing.T, what string, got any, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		t.Errorf("%.60q gives %q, want %q in it", what, got, want)
	}
}

func read(t *testing.T, text string) ([]*Tree, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return ReadFile(path)
}

func parse(t *testing.T, text string) *Tree {
	t.Helper()
	documents, err := read(t, text)
	if len(documents) != 1 {
		t.Fatalf("%.60q gives %d documents and %v", text, len(documents), err)
	}
	return documents[0]
}

func decode(t *testing.T, tree *Tree) (s settings) {
	t.Helper()
	if _, problems := Decode(tree, &s); problems != nil {
		t.Fatal(problems)
	}
	return s
}

func flatten(trees ...*Tree) string {
	var words []string
	for _, tree := range trees {
		tree.Walk("", func(path, text string) { words = append(words, path+"="+text) })
	}
	return strings.Join(words, " ")
}

func TestEveryFormAndEncodingMeansTheSame(t *testing.T) {
	for _, text := range []string{sampleYAML, sampleJSON} {
		little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
		for name, text := range map[string]string{
			"plain": text, "BOM": "\ufeff" + text, "CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "UTF-16LE": little, "UTF-16BE": big,
		} {
			expect.Equal(t, name, decode(t, parse(t, text)), sample)
		}
	}
	var tree *Tree
	for word := range strings.FieldsSeq("name=Zürich/1 password=00123 size=5 ratio= wait=1m30s window=0 on=F codes=429,503 feeds[1].table=b feeds[0].table=a") {
		key, value, _ := strings.Cut(word, "=")
		tree, _ = tree.With(key, value)
	}
	expect.Equal(t, "arguments", decode(t, tree), sample)
}

func TestTextStaysAsItWasWritten(t *testing.T) {
	for _, text := range []string{"00123", "0x1F", "1e3", "1_000", "1.10", "no", "TRUE", "2026-06-11", "12:30", "pa$$word${HOME}", "a#b"} {
		expect.Equal(t, "password", decode(t, parse(t, "password: "+text)).Password, text)
	}
}

func TestFreeFormValuesGetATypeOnlyIfNothingIsLost(t *testing.T) {
	got := decode(t, parse(t, `feeds: [{add: {a: 12, b: "12", c: 00123, d: 1.5, e: 1.10, f: true, g: no, h: [1, {i: ~}], j: ""}}]`))
	expect.Equal(t, "add", got.Feeds[0].Add, map[string]any{
		"a": int64(12), "b": "12", "c": "00123", "d": 1.5, "e": "1.10", "f": true, "g": "no", "h": []any{int64(1), map[string]any{"i": nil}}, "j": "",
	})
}

func TestDocumentsAnchorsAndMergesAreFollowed(t *testing.T) {
	for text, want := range map[string]string{
		"---\na: 1\n---\n# nothing\n---\na: 2\n":              "a=1 a=2",
		`{"a": 1} {"a": 2}`:                                   "a=1 a=2",
		"a: &x [1]\nb: *x":                                    "a[0]=1 b[0]=1",
		"a: &x {k: 1, l: 2}\nb: {<<: *x, k: 3}":               "a.k=1 a.l=2 b.k=3 b.l=2",
		"a: &x {k: 1}\nb: &y {k: 2, l: 3}\nc: {<<: [*x, *y]}": "a.k=1 b.k=2 b.l=3 c.k=1 c.l=3",
	} {
		documents, err := read(t, text)
		expect.Equal(t, text, fmt.Sprint(flatten(documents...), err), want+"<nil>")
	}
}

func TestBadFileIsRefusedWithoutQuotingItsValues(t *testing.T) {
	nested := "a0: &a0 [x, x]\n"
	for i := range 30 {
		nested += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for text, want := range map[string]string{
		"":                                   "holds no settings",
		"# hunter2":                          "holds no settings",
		"a: 1\npassword: *hunter2":           "line 2: a value starts with *",
		"password: !hunter2":                 "line 1: a value starts with !",
		"a: hunter2\na: 2":                   `line 2: the key "a" is given twice`,
		`{"a": "hunter2", "a": 2}`:           `the key "a" is given twice`,
		"a: 1\npassword: \"hunter2\nb: 2\n":  "quoted scalar that starts on line 2",
		"a: 1\nb: [hunter2\nc: 2\nd: 3\n":    "that starts on line 2",
		"a: 1\npassword: @hunter2\n":         "line 2: found character",
		`{"a": 1} {"password": "hunter2"`:    "yaml",
		`{"a": 1} {"password":`:              "yaml",
		"a: &x [*x]":                         "too large",
		nested:                               "too large",
		"a: " + strings.Repeat("x", 1<<20-2): "over the limit of 1 MiB",
	} {
		_, err := read(t, text)
		contains(t, text, err, want)
		expect.Equal(t, fmt.Sprint(err, " quotes a value"), strings.Contains(fmt.Sprint(err), "hunter2"), false)
	}
	expect.Equal(t, "a value in exactly 1 MiB", len(parse(t, "a: "+strings.Repeat("x", 1<<20-3)).Get("a").Text()), 1<<20-3)
}

func TestEachFaultyValueIsListedWithItsKey(t *testing.T) {
	for text, want := range map[string]string{
		"size: many\non: maybe":  "size: \"many\" is not a number\non: \"maybe\" is neither",
		"size: 1.5":              "size: must be a whole number",
		"size: 1.000":            "size: must be a whole number",
		"size: 1e30":             "is not a number",
		"ratio: NaN":             "is not a number",
		"wait: soon":             `wait: "soon" is not a duration`,
		"password: {hunter2}":    "password: must be a single value",
		"feeds: {table: a}":      "feeds: must be a list",
		"feeds: [a]":             "feeds[0]: must be a map",
		"feeds: [~, {table: a}]": "feeds[0]: is missing",
		"codes: [1, x]":          "codes[1]: ",
	} {
		_, problems := Decode(parse(t, text), &settings{})
		contains(t, text, problems, want)
	}
}

func TestUnknownKeyIsAWarningWithTheNearestRealOne(t *testing.T) {
	for text, want := range map[string]string{
		"pasword: x":          "pasword: unknown key, ignored; the nearest is password",
		"SIZE: 1":             "SIZE: unknown key, ignored; the nearest is size",
		"feeds: [{tabel: a}]": "feeds[0].tabel: unknown key, ignored; the nearest is feeds[0].table",
		"table: a":            "table: unknown key, ignored; did you mean feeds[N].table?",
		"open.known: a":       "open.known: unknown key, ignored; a file nests its keys, and only arguments join them with dots",
		"open: {knwon: 1}":    "open.knwon: unknown key, passed on as it is; the nearest is open.known",
	} {
		warnings, problems := Decode(parse(t, text), &settings{})
		expect.Equal(t, text, warnings.Error()+problems.Error(), want)
	}
	expect.Equal(t, "what is passed on", decode(t, parse(t, "open: {later: 1}")).Open.Extra, map[string]any{"later": int64(1)})
}

func TestWithAndWithoutLeaveTheirReceiverAlone(t *testing.T) {
	const before = "a.b=1 l[0].c=2"
	tree := parse(t, "{a: {b: 1}, l: [{c: 2}]}")
	for path, want := range map[string]string{
		"a.b": "a.b=x l[0].c=2<nil>", "l[0].c": "a.b=1 l[0].c=x<nil>", "l[2]": before + " l[2]=x<nil>", "n.m": before + " n.m=x<nil>",
		"l.0.c": "does not fit", "a[0]": "does not fit", "a.b.c": "does not fit",
		"": "is not a key", "a..b": "is not a key", "l[-1]": "is not a key", "l[99999999999999999999]": "at most 10000 items",
	} {
		changed, err := tree.With(path, "x")
		contains(t, path, fmt.Sprint(flatten(changed), err), want)
	}
	for path, want := range map[string]string{"a.b": "l[0].c=2true", "l": "a.b=1true", "a.z": before + "false", "a.b.c": before + "false"} {
		changed, had := tree.Without(path)
		expect.Equal(t, path, fmt.Sprint(flatten(changed), had), want)
	}
	expect.Equal(t, "the receiver", flatten(tree), before)
}

func TestKeysDescribeEverySetting(t *testing.T) {
	expect.Equal(t, "keys", fmt.Sprint(Keys(&settings{})[3:]), "[{ratio number h  false false} {wait duration h  false false} {window duration h  false false} {on true|false h  false false} "+
		"{codes list h  false false} {dir text h  false true} {feeds[N].table text h  false false} {feeds[N].add map h  false false} {open.known text h  false false}]")
}

func TestMapTextChangesADeepCopy(t *testing.T) {
	build := func(name, table, added string) settings {
		return settings{Name: name, Code: "kept", Feeds: []feed{{table, map[string]any{"k": []any{added, 1}}}}}
	}
	original := build("a", "b", "c")
	expect.Equal(t, "the copy", MapText(original, func(key, text string) string { return key + "=" + text }),
		build("name=a", "feeds[0].table=b", "feeds[0].add.k[0]=c"))
	expect.Equal(t, "the original", original, build("a", "b", "c"))
}

func TestEncodedSettingsReadBackTheSame(t *testing.T) {
	want := sample
	want.Dir, want.Ratio, want.Open.Extra = "null", 1.5, map[string]any{"text": "12", "number": int64(12)}
	text, err := Encode("kind", &want)
	expect.Equal(t, "the error", err, nil)
	expect.Equal(t, string(text), decode(t, parse(t, string(text)).Get("kind")), want)
}

func FuzzWhatParsesCanBeDecodedAndPrinted(f *testing.F) {
	for _, text := range []string{sampleYAML, sampleJSON, "a: &x {b: 1}\nopen: {<<: *x, '': [~]}", "[1]", "? [a]\n: b", "feeds: [{add: {a: ~}}]"} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		documents, err := Parse(data)
		if (err == nil) == (len(documents) == 0) {
			t.Fatalf("%d documents and the error %v", len(documents), err)
		}
		for _, document := range documents {
			var s settings
			if _, problems := Decode(document, &s); problems == nil {
				expect.Equal(t, "a copy", MapText(s, func(_, text string) string { return text }), s)
				_, _ = Encode("kind", s)
			}
		}
	})
}

func FuzzWithSetsTheValueOrChangesNothing(f *testing.F) {
	for _, path := range []string{"name", "feeds[1].add.x", "codes[7]", "feeds.0", "a[0][1].b", "name.x", "["} {
		f.Add(path)
	}
	documents, _ := Parse([]byte(sampleYAML))
	before := flatten(documents...)
	f.Fuzz(func(t *testing.T, path string) {
		if strings.Count(path, "[") > 10 {
			t.Skip("each list may have thousands of items")
		}
		changed, err := documents[0].With(path, "marker")
		expect.Equal(t, "the receiver", flatten(documents...), before)
		if err != nil {
			expect.Equal(t, "the result", flatten(changed), before)
		} else {
			contains(t, path, flatten(changed), "=marker")
		}
		_, _ = Decode(changed, &settings{})
	})
}
