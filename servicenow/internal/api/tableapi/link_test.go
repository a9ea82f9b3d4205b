package tableapi

import (
	"fmt"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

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
		expect.Equal(t, header, fmt.Sprint(offset, ok), want)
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
