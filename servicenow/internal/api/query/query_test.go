package query

import (
	"slices"
	"strings"
	"testing"
)

func mustParse(t *testing.T, text string) Filter {
	t.Helper()
	f, err := Parse(text)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return f
}

func TestConditionsLeadEveryBranch(t *testing.T) {
	for text, want := range map[string]string{
		"":                    "T",
		"a=1^ORb=2":           "T^a=1^ORb=2",
		"^a=1^NQb=2^c=3^EQ\n": "T^a=1^NQT^b=2^c=3",
		"^NQa=1^NQ^EQ":        "T^a=1",
		"a=x^^NQy":            "T^a=x^^NQy",
	} {
		if got := mustParse(t, text).And("T"); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestQueryThatCouldHideRowsIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"a=1^ORDERBYb":       "must not have ORDERBY",
		"a=1^NQORDERBYDESCb": "must not have ORDERBY",
		"a=1^EQ^GROUPBYb":    "must not have GROUPBY",
		"a=1^EQ^b=2":         `has "b=2" after ^EQ`,
		"a=1^NQ^ORb=2":       "has ^OR with no condition before it",
		"a=1\n^ORb=2":        "must be one line",
	} {
		if _, err := Parse(text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestNarrowingBindsEveryBranchOfBoth(t *testing.T) {
	got := mustParse(t, "a=1^ORa=2^NQb=1").Narrow(mustParse(t, "c=1^NQd=1")).String()
	if want := "a=1^ORa=2^c=1^NQa=1^ORa=2^d=1^NQb=1^c=1^NQb=1^d=1"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestQueryIsTakenOutOfAURL(t *testing.T) {
	for _, text := range []string{
		"sysparm_query=a=1^b=x y",
		"sysparm_query%3Da%253D1%255Eb%253Dx%2520y",
		"?sysparm_query=a=1^b=x+y&sysparm_limit=5",
		"https://example.test/api/now/table/t?sysparm_limit=1&sysparm_query=a%3D1%5Eb%3Dx%20y&sysparm_fields=a",
		"incident_list.do?sysparm_query=a=1%5Eb=x%20y",
		"a%3D1%5Eb%3Dx+y",
	} {
		if f := mustParse(t, text); f.String() != "a=1^b=x y" || len(f.Pasted()) > 0 {
			t.Errorf("%q: got %q, with the doubts %v", text, f, f.Pasted())
		}
	}
}

func TestMarksOfAURLThatCouldBeAValueAreLeftAndDoubted(t *testing.T) {
	for text, doubts := range map[string]int{
		"nameINa,b&sysparm_limit=100": 1, "a=1&b=2": 1, "a=1&amp;b=2": 1, "a=1&bISNOTEMPTY": 1, "a=1%5EORb=2": 1, "a=John%20Doe": 1,
		"dept=R&D^cutLIKE50% off": 0, "urlLIKE?sysparm_query=a%3D1&b=2": 0,
	} {
		if f := mustParse(t, text); f.String() != text || len(f.Pasted()) != doubts {
			t.Errorf("%q: got %q, with the doubts %v", text, f, f.Pasted())
		}
	}
}

func TestOnlyTheTablesOwnColumnsAreNamed(t *testing.T) {
	f := mustParse(t, "active=true^RLQUERYtask_sla.task,>=1^has_breached=true^ENDRLQUERY^sys_tags.abc=abc^123TEXTQUERY321=x^size>3")
	if got := f.Columns(); !slices.Equal(got, []string{"active", "size"}) {
		t.Errorf("columns: %q", got)
	}
	if got := f.RangeColumns(); !slices.Equal(got, []string{"size"}) {
		t.Errorf("columns with ranges: %q", got)
	}
	if len(f.Opaque()) != 3 || len(f.Malformed()) != 0 {
		t.Errorf("opaque: %q; malformed: %q", f.Opaque(), f.Malformed())
	}
}

func FuzzFilter(f *testing.F) {
	f.Add("a=1^ORb=2^NQc=x^^y^EQ")
	f.Add("^^^NQ^^^OR")
	f.Add("sysparm_query=%5EORa%3D1%00")
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := Parse(text)
		if err != nil {
			return
		}
		// The instance reads ^^ first, and then splits at each ^.
		for branch := range strings.SplitSeq(strings.ReplaceAll(parsed.And("t>1")+"^ORDERBYt", "^^", "\x00"), "^NQ") {
			terms := strings.Split(branch, "^")
			if terms[0] != "t>1" || len(terms) > 1 && strings.HasPrefix(terms[1], "OR") && terms[1] != "ORDERBYt" || strings.Contains(branch+"^", "^EQ^") {
				t.Fatalf("the branch %q escapes the time range", branch)
			}
		}
	})
}
