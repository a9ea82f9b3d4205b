package query

import (
	"net/url"
	"regexp"
	"strings"
)

// People copy queries out of URLs. Where the text can mean nothing as it
// stands, we take out the query. Where it could also be a value with an & or a %
// in it, we leave it alone and Pasted gives a warning.

var (
	// queryParameter matches all that comes before the query in a URL.
	queryParameter = regexp.MustCompile(`^(?:[?&]|(?:https?://|/|\w+\.do\?|sysparm_)[^^]*?[?&]|\w+\.do\?)?sysparm_query=`)
	// encodedOperator matches a first condition whose operator is percent-encoded.
	encodedOperator = regexp.MustCompile(`(?i)^[a-z0-9_.]+%(3D|21|3C|3E)`)

	furtherParameter = regexp.MustCompile(`&(amp;)?[a-z][a-z0-9_.]*(=|!=|[<>]|NOT |[A-Z]{2,})`)
	encodedSign      = regexp.MustCompile(`(?i)%(5E|3D|2C|20|21|3C|3E|3A|40)`)
	addressColumn    = regexp.MustCompile(`^[a-z0-9_.]*(url|uri)[=!<>A-Z]`)
)

// fromURL returns the query in text that is plainly a part of a URL, or else the text.
func fromURL(text string) string {
	lead := queryParameter.FindString(text)
	if lead == "" && !encodedOperator.MatchString(text) {
		return text
	}
	encoded, _, _ := strings.Cut(text[len(lead):], "&sysparm_")
	decoded, err := url.QueryUnescape(encoded)
	if err != nil || strings.ContainsAny(decoded, "\r\n\x00") {
		return encoded
	}
	if lead == "" && queryParameter.MatchString(decoded) { // The whole URL was encoded, as in a link to a list.
		return fromURL(decoded)
	}
	return decoded
}

// Pasted returns what still looks like the marks of a URL, each with its fix.
func (f Filter) Pasted() (doubts []Doubt) {
	for _, term := range f.terms {
		switch {
		case addressColumn.MatchString(term): // Its value is a URL by right.
		case furtherParameter.MatchString(term):
			doubts = append(doubts, Doubt{
				Term:  term,
				Cause: "has an &, which ServiceNow takes as part of the value",
				Fix:   "join conditions with ^, and remove URL parameters such as &sysparm_limit",
			})
		case encodedSign.MatchString(term):
			doubts = append(doubts, Doubt{
				Term:  term,
				Cause: "has percent-encoding, which ServiceNow takes as part of the value",
				Fix:   "write ^ for %5E, = for %3D, a comma for %2C and a space for %20",
			})
		}
	}
	return doubts
}

// Doubt is a condition that is legal, but probably not what its author meant.
type Doubt struct{ Term, Cause, Fix string }
