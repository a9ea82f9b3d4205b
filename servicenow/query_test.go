package servicenow

import (
	"fmt"
	"strings"
	"testing"
)

func TestConditionsLeadEveryBranch(t *testing.T) {
	for query, want := range map[string]string{
		"":                    "T",
		"a=1^ORb=2":           "T^a=1^ORb=2",
		"^a=1^NQb=2^c=3^EQ\n": "T^a=1^NQT^b=2^c=3",
		"^NQa=1^NQ^EQ":        "T^a=1",
		"a=x^^NQy":            "T^a=x^^NQy",
		"a=1^ORDERBYb":        "must not have ORDERBY",
		"a=1^NQORDERBYDESCb":  "must not have ORDERBY",
		"a=1^EQ^GROUPBYb":     "must not have GROUPBY",
		"a=1^EQ^b=2":          `has "b=2" after ^EQ`,
		"a=1^NQ^ORb=2":        "has ^OR with no condition before it",
		"a=1\n^ORb=2":         "must be one line",
	} {
		if f, err := parseFilter(query); err == nil {
			equal(t, query, f.and("T"), want)
		} else if !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: %v", query, err)
		}
	}
}

func FuzzFilter(f *testing.F) {
	f.Add("a=1^ORb=2^NQc=x^^y^EQ")
	f.Add("^^^NQ^^^OR")
	f.Fuzz(func(t *testing.T, query string) {
		parsed, err := parseFilter(query)
		if err != nil {
			return
		}
		// The instance reads ^^ first, and then splits at each ^.
		for branch := range strings.SplitSeq(strings.ReplaceAll(parsed.and("t>1")+"^ORDERBYt", "^^", "\x00"), "^NQ") {
			terms := strings.Split(branch, "^")
			if terms[0] != "t>1" || len(terms) > 1 && strings.HasPrefix(terms[1], "OR") && terms[1] != "ORDERBYt" || strings.Contains(branch+"^", "^EQ^") {
				t.Fatalf("the branch %q escapes the time range", branch)
			}
		}
	})
}

func TestNextLinkIsFoundAmongRawCommas(t *testing.T) {
	const url = "<https://h/api/now/table/t?sysparm_fields=a,b;c&sysparm_offset="
	for header, want := range map[string]string{
		"": "0 false",
		url + `0>;rel="first",` + url + `500>;rel="next",` + url + `900>;rel="last"`: "500 true",
		url + `0>;rel="first",` + url + `900>;rel="last"`:                            "0 false",
		url + `-1>;rel="prev", ` + url + `2>; title="x"; rel=next`:                   "2 true",
		`</t?sysparm_query=a;rel="next">;rel="first"`:                                "0 false",
		`</t?sysparm_query=a<b&sysparm_offset=5>;rel="next"`:                         "5 true",
		`</t>;rel="nextdoor"`: "0 false",
	} {
		offset, ok := parseNext(header)
		equal(t, header, fmt.Sprint(offset, ok), want)
	}
}

func FuzzLink(f *testing.F) {
	f.Add(`a,b;rel="next"`, uint16(500))
	f.Fuzz(func(t *testing.T, query string, offset uint16) {
		if strings.ContainsAny(query, "<>&?") {
			parseNext(query)
			return
		}
		link := func(rel string, offset uint16) string {
			return fmt.Sprintf(`<https://h/t?sysparm_query=%s&sysparm_offset=%d>;rel="%s"`, query, offset, rel)
		}
		got, ok := parseNext(link("first", 0) + "," + link("next", offset) + "," + link("last", 9))
		_, spurious := parseNext(link("first", 0) + "," + link("last", 9))
		if !ok || got != int(offset) || spurious {
			t.Fatalf("got %d, %t and %t", got, ok, spurious)
		}
	})
}
