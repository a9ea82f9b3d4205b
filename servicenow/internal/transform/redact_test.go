package transform

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func TestRedactionTakesOutWhatItsRulesName(t *testing.T) {
	ofPasswords := Rule{Field: "value", IfField: "name", IfPattern: "passw", UnlessPattern: "^password_hint$"}
	for _, tt := range []struct {
		name         string
		rules        []Rule
		record, want string
	}{
		{"a whole value", []Rule{{Field: "a"}}, `{"a":"x","b":"x"}`, `{"a":"[redacted]","b":"x"}`},
		{"no such column", []Rule{{Field: "a"}}, `{"b":"x"}`, `{"b":"x"}`},
		{"each match", []Rule{{Field: "a", Pattern: `\d+`}}, `{"a":"12 é 34."}`, `{"a":"[redacted] é [redacted]."}`},
		{"no empty match", []Rule{{Field: "a", Pattern: `\d*`}}, `{"a":"ab1"}`, `{"a":"ab[redacted]"}`},
		{"other groups", []Rule{{Field: "a", Pattern: `(x)=(?P<n>\d)`}}, `{"a":"x=1;"}`, `{"a":"[redacted];"}`},
		{"secret groups", []Rule{{Field: "a", Pattern: `(x)=(?P<secret>\d):(?P<secret>\d)`}}, `{"a":"x=1:2 x=3:4"}`, `{"a":"x=[redacted]:[redacted] x=[redacted]:[redacted]"}`},
		{"a match without its secret group", []Rule{{Field: "a", Pattern: `#\d|(?P<secret>\d)`}}, `{"a":"#1 2"}`, `{"a":"#1 [redacted]"}`},
		{"nested secret groups", []Rule{{Field: "a", Pattern: `(?P<secret>1(?P<secret>2)3)`}}, `{"a":"01234"}`, `{"a":"0[redacted]4"}`},
		{"secret groups out of order", []Rule{{Field: "a", Pattern: `(?:(?P<secret>1)|(?P<secret>2)|-)+`}}, `{"a":"2-1"}`, `{"a":"[redacted]-[redacted]"}`},
		{"rules in order", []Rule{{Field: "a", Pattern: "x"}, {Field: "a", Pattern: "y"}}, `{"a":"x y"}`, `{"a":"[redacted] [redacted]"}`},
		{"a column that comes twice", []Rule{{Field: "a"}}, `{"a":"x","a":"y"}`, `{"a":"[redacted]","a":"[redacted]"}`},
		{"null", []Rule{{Field: "a"}}, `{"a":null}`, `{"a":null}`},
		{"not text", []Rule{{Field: "a", Pattern: "x"}, {Field: "b", URL: true}}, `{"a":1234,"b":["/?a=1"]}`, `{"a":"[redacted]","b":"[redacted]"}`},
		{
			"display values", []Rule{{Field: "a", Pattern: `\d+`}, {Field: "b"}},
			`{"a":{"display_value":"pin 1","value":"2"},"b":{"display_value":null,"value":"x"}}`,
			`{"a":{"display_value":"pin [redacted]","value":"[redacted]"},"b":{"display_value":null,"value":"[redacted]"}}`,
		},
		{"no match", []Rule{{Field: "a", Pattern: "x"}}, `{"a":"y"}`, `{"a":"y"}`},
		{"only an exception", []Rule{{Field: "a", IfField: "b", UnlessPattern: "x"}}, `{"a":"1","b":"y"}`, `{"a":"[redacted]","b":"y"}`},
		{
			"one pattern on two columns",
			[]Rule{{Field: "a", IfField: "a", IfPattern: "x"}, {Field: "b", IfField: "b", IfPattern: "x"}},
			`{"a":"x","b":"y"}`, `{"a":"[redacted]","b":"y"}`,
		},
		{"a condition that holds", []Rule{ofPasswords}, `{"name":"password","value":"x"}`, `{"name":"password","value":"[redacted]"}`},
		{"one that does not", []Rule{ofPasswords}, `{"name":"state","value":"x"}`, `{"name":"state","value":"x"}`},
		{"an exception", []Rule{ofPasswords}, `{"name":"password_hint","value":"x"}`, `{"name":"password_hint","value":"x"}`},
		{"a condition on a hidden column", []Rule{ofPasswords}, `{"value":"x"}`, `{"value":"[redacted]"}`},
		{"a condition on a redacted column", []Rule{{Field: "name"}, ofPasswords}, `{"name":"password","value":"x"}`, `{"name":"[redacted]","value":"[redacted]"}`},
		{
			"a condition on the raw value", []Rule{ofPasswords},
			`{"name":{"display_value":"Kennwort","value":"password"},"value":"x"}`, `{"name":{"display_value":"Kennwort","value":"password"},"value":"[redacted]"}`,
		},
	} {
		redactor := redactorOf(t, tt.rules...)
		events := eventsOf(t, tt.record, tt.record) // The second meets what the first has left in the memos.
		expect.Equal(t, tt.name+", for a watch", asJSON(t, redactor.Redact(events[0].Payload)), tt.want)
		release := apply(t, &Stage{Masking: Masking{Redactor: redactor}}, events)
		for _, event := range events {
			expect.Equal(t, tt.name, asJSON(t, event.Payload), tt.want)
		}
		release()
	}
}

func TestABadRuleIsAnErrorThatNamesItsKey(t *testing.T) {
	for want, rule := range map[string]Rule{
		`redact\[1\]\.field: is required`:                {},
		`redact\[1\]\.pattern: must be a regular`:        {Field: "a", Pattern: "("},
		`redact\[1\]\.unless_pattern: must be a regular`: {Field: "a", IfField: "b", UnlessPattern: "(?!x)"},
		`redact\[1\]\.if_field: a condition needs both`:  {Field: "a", IfPattern: "x"},
		`redact\[1\]\.pattern: cannot go with url`:       {Field: "a", Pattern: "x", URL: true},
		`redact\[1\]\.script: cannot go with url`:        {Field: "a", Script: true, URL: true},
		`redact\[1\]\.script: cannot go with .*pattern`:  {Field: "a", Script: true, Pattern: "x"},
		`redact\[1\]\.script: cannot go with .*if_field`: {Field: "a", Script: true, IfField: "b", IfPattern: "x"},
		`redact\[1\]\.url: must be true`:                 {Field: "a", KeepParameters: []string{"t"}},
	} {
		_, err := NewRedactor([]Rule{{Field: "fine"}, rule})
		expect.Text(t, "the error", fmt.Sprint(err), want)
	}
}

func TestARedactorLeavesOutTheRulesForScripts(t *testing.T) {
	script := Rule{Field: "script", Script: true}
	none := redactorOf(t, script)
	expect.Equal(t, "without other rules it is nil", none == nil, true)
	expect.Equal(t, "its fields", none.Fields(), nil)
	expect.Equal(t, "what it leaves", none.Redact([]byte("row")), []byte("row"))

	ofURL := Rule{Field: "url", URL: true, KeepParameters: []string{"t"}}
	expect.Equal(t, "the fields of another", redactorOf(t, script, ofURL).Fields(), []string{"url"})
}

func TestOnlyShortTextsAreRemembered(t *testing.T) {
	for length, want := range map[int]int{32: 1, 33: 2} {
		var remembered memo[bool]
		calls := 0
		for range 2 {
			remembered.of(make([]byte, length), func([]byte) bool { calls++; return true })
		}
		expect.Equal(t, fmt.Sprint("the work for ", length, " bytes"), calls, want)
	}
}

func TestALongNameOfAParameterStaysOnlyIfItIsMadeOfWords(t *testing.T) {
	for name, stays := range map[string]bool{
		strings.Repeat("a", 23):        true,
		strings.Repeat("a", 24):        false,
		strings.Repeat("a_", 50):       true,
		strings.Repeat("a_", 50) + "a": false,
	} {
		expect.Equal(t, name, reduce("/?"+name+"=1") == "/?"+name+"=*", stays)
	}
}

// reduce writes * for [redacted].
func reduce(text string) string {
	reducer := urlReducer{kept: []string{"t"}, queries: []string{"q"}}
	return strings.ReplaceAll(string(reducer.appendReduced(nil, []byte(text))), Redacted, "*")
}

func TestAURLKeepsItsPathItsNamesAndTheListedValues(t *testing.T) {
	for text, want := range map[string]string{
		"":                               "",
		"navpage.do":                     "navpage.do",
		"/a%20b/é.do?x=1&t=u%20v&y=&CSV": "/a%20b/é.do?x=*&t=u%20v&y=&CSV",
		"/a?%74=kept&x%5B0%5D=1&T=2":     "/a?t=kept&x%5B0%5D=*&T=*",
		"/a?x=%zz&y=a=b?c":               "/a?x=*&y=*",
		"/a?x=1#access_token=2":          "/a?x=*",
		"https://jo:pw@host/a?x=1":       "/a?x=*",
		"//jo:pw@host/a":                 "/a",

		// Escapes that mean nothing.
		"/%61%2Db%5fc%2E%7E%31/%2F%255F": "/a-b_c.~1/%2F%255F",
		"/a?x%5Fy=1&%43SV&%71=b%3D1":     "/a?x_y=*&CSV&q=b=*",
		"https://host/a%2Db":             "/a-b",
		"/a.do%25%33%46x":                "/a.do%253F*",

		"%61/b": "a/b",

		// Values in the path.
		"/a;/b":                                "/a;*/b",
		"/a%3Bx=1/2":                           "/a%3B*",
		"/a?x%zz=1":                            "/a?*",
		"/a;jsessionid=1/b.do?x=1":             "/a;*/b.do?x=*",
		"/a.do&x=1/2":                          "/a.do&*",
		"/target/a.do%3Fx%3D1/2":               "/target/a.do%3F*",
		"/target/a.do%253fx%253d1":             "/target/a.do%253f*",
		"/a?x%3D1&y%253D2":                     "/a?*&*",
		"/a?note=fish & chips&y=1":             "/a?note=*&*&y=*",
		"/a?Zm9vYmFy_c2VjcmV0LXRva2VuCg":       "/a?*",
		"/a?0123456789abcdef0123456789abcdef=": "/a?*",

		// Queries.
		"/a?q=a%3D1%5EORb.cNOT+LIKE2%5ENQdISEMPTY%5EORDERBYDESCe%5EEQ": "/a?q=a=*^ORb.cNOT LIKE*^NQdISEMPTY^ORDERBYDESCe^EQ",
		"/a?q=a=1^^b=2^c>=3":                        "/a?q=a=*^c>=*",
		"/a?q=123TEXTQUERY321=1^word^=2^ORDERBYa=3": "/a?q=*^*^*^*",
		"/a?q=a=%zz":                                "/a?q=*",

		// What cannot be parsed.
		"/a%zz?x=1":       "*",
		"/a%?x=1":         "*",
		"/a b":            "*",
		"/a\nb":           "*",
		"my password":     "*",
		"jo:pw@host/a":    "*",
		"http://[host/a":  "*",
		"javascript:go()": "*",
	} {
		expect.Equal(t, text, reduce(text), want)
	}
}

func FuzzNoParameterValueSurvives(f *testing.F) {
	f.Add("/login.do", "user_password", "hunter2")
	f.Add("https://jo@host/a;b", "t%", "a&t=b^c=d#e")
	f.Add("/a%3F", "x[0]", "%zz;/")
	f.Fuzz(func(t *testing.T, path, name, value string) {
		const mark = "Zq7"
		if strings.Contains(path+name, mark) || strings.ContainsAny(path, "?#") || name == "t" || name == "q" {
			t.Skip()
		}
		parameter := url.QueryEscape(name) + "=" + url.QueryEscape(mark+value+mark)
		term := "short_descriptionLIKE" + strings.ReplaceAll(mark+value+mark, "^", "^^")
		for _, text := range []string{
			path + "?" + parameter,
			path + "?t=1&" + parameter + "&" + parameter,
			path + "?q=" + url.QueryEscape("active=true^"+term),
			path + "#" + parameter,
			"/a.do;" + parameter,
			"/target/" + url.QueryEscape("a.do?"+parameter),
			"/a.do?" + url.QueryEscape(parameter),
		} {
			if reduced := reduce(text); strings.Contains(reduced, mark) {
				t.Errorf("%q leaves %q", text, reduced)
			}
		}
		reduce(path + "?" + name + "=" + value) // Nor does anything that is not encoded make it panic.
	})
}
