package transform

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/query"
)

// pathParameter matches the parameters in a path: those of one segment, as in
// /login.do;jsessionid=…, and a query that has become a part of it, as in
// /now/nav/ui/classic/params/target/incident.do%3Fsys_id%3D….
var pathParameter = regexp.MustCompile(`(?is)(;)[^/&]*|([&=]|%(?:25)*(?:3[BDF]|2[36])).*`)

// reduceURL leaves of a URL its path, the names of its parameters, the values of
// those in kept, and the columns and operators of those in queries.
func reduceURL(text []byte, kept, queries []string) []byte {
	address, _, _ := strings.Cut(string(text), "#")
	address, parameters, hasParameters := strings.Cut(address, "?")
	path, ok := pathOf(address)
	if !ok {
		return []byte(Redacted)
	}
	reduced := append(make([]byte, 0, len(text)), path...)
	if !hasParameters {
		return reduced
	}
	separator := byte('?')
	for parameter := range strings.SplitSeq(parameters, "&") {
		reduced = append(reduced, separator)
		separator = '&'
		name, value, hasValue := strings.Cut(parameter, "=")
		decodedName, err := url.QueryUnescape(name) // The instance reads it so too.
		if err != nil || !isParameterName(decodedName, hasValue) {
			reduced = append(reduced, Redacted...)
			continue
		}
		reduced = append(reduced, name...)
		if hasValue {
			reduced = append(reduced, '=')
			reduced = append(reduced, reduceValue(decodedName, value, kept, queries)...)
		}
	}
	return reduced
}

// pathOf drops the scheme, the host and any credentials from an address.
func pathOf(address string) (path string, ok bool) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Opaque != "" || strings.Contains(address, " ") {
		return "", false
	}
	path = address
	if parsed.Scheme != "" || parsed.User != nil {
		path = parsed.EscapedPath()
	}
	if strings.ContainsAny(path, ";&=%") {
		path = pathParameter.ReplaceAllString(path, "${1}${2}"+Redacted)
	}
	return path, true
}

// isParameterName tells a name from a bare token, or from a piece of a value that had an & in it.
func isParameterName(name string, hasValue bool) bool {
	const longestName, shortestToken = 100, 24
	isForeign := func(r rune) bool {
		return !('a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("_.-:[]", r))
	}
	isToken := len(name) >= shortestToken && (!hasValue || !strings.ContainsAny(name, "_."))
	return len(name) <= longestName && !isToken && !strings.ContainsFunc(name, isForeign)
}

func reduceValue(name, value string, kept, queries []string) string {
	if value == "" || slices.Contains(kept, name) {
		return value
	}
	if !slices.Contains(queries, name) {
		return Redacted
	}
	decoded, err := url.QueryUnescape(value)
	if err != nil {
		return Redacted
	}
	return query.Shape(decoded, Redacted)
}
