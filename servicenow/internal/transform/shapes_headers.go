package transform

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// This file reads the value of an Authorization header.
// Its readers return where the pass resumes, or 0 if it should skip nothing.

const maxHeaderLength = 8 << 10

var inScheme = setOf(lettersAndDigits + "-")

var (
	// schemeParameters matches a list such as: username="bob", nc=1
	schemeParameters = regexp.MustCompile(`^(?:\w+=(?:\\?"[^"\n]*"|[^\s,"'}]+), ?)*\w+=(?:\\?"[^"\n]*"|[^\s,"'}]+)`)
	// quotedParameter matches the start of: username="bob"
	quotedParameter = regexp.MustCompile(`^[A-Za-z_]+=\\?"\w`)
)

// readAuthorization reads the value of an Authorization header. The scheme stays, and what follows it is masked.
func (s *scan) readAuthorization(p pair, v value) (resumeAt int) {
	scheme := s.takeWhile(s.pastBracket(v.start), &inScheme)
	start := s.pastBlanks(scheme.end)
	hasScheme := start > scheme.end && !looksGenerated(scheme.of(s.text))
	if !hasScheme {
		return s.readBareAuthorization(p, v)
	}
	schemeLength := min(scheme.end-scheme.start, longestName)
	schemeName := strings.ToLower(string(s.ahead(scheme.start, schemeLength)))

	if !v.isQuoted() && hasAnyPrefix(s.text[start:], `"`, `'`) {
		start++
	}
	token := s.takeWhile(start, &inBearerToken)

	// In Digest username="bob", the token would end at the equals sign.
	isQuotedParameter := s.text[token.end-1] == '=' && quotedParameter.Match(s.ahead(start, longestName))
	if isQuotedParameter || slices.Contains(catalog.SchemesWithParameters, schemeName) {
		if parameters := schemeParameters.Find(s.ahead(start, maxHeaderLength)); parameters != nil {
			return s.add(span{start, start + len(parameters)}, authorizationKind)
		}
	}

	text := token.of(s.text)
	isProse := isOrdinaryWord(text) || (isPlainWord(text) && s.isProseAfter(token.end))
	isKnownScheme := slices.Contains(catalog.AuthorizationSchemes, schemeName)
	if isPlaceholder(text) || isProse || (!isKnownScheme && !isOpaque(text)) {
		return 0
	}
	return s.add(token, authorizationKind)
}

// readBareAuthorization reads a value that has no scheme.
// A business value, as in "Authorization: PO-12345", is not masked.
func (s *scan) readBareAuthorization(p pair, v value) (resumeAt int) {
	if !isOpaque(v.of(s.text)) || !s.isSecretValue(p, v) {
		return 0
	}
	return s.add(s.whole(v), authorizationKind)
}

// isOpaque reports whether a text looks like a token, and not like a business value such as PO-12345.
func isOpaque(text []byte) bool {
	const minLengthWithoutLowerCase = 24
	isLongOrMixed := len(text) >= minLengthWithoutLowerCase || bytes.ContainsAny(text, lowerCase)
	return isLongOrMixed && looksGenerated(text) && !isReference(text)
}

// pastBracket passes over the bracket in which Java prints the values of a header.
func (s *scan) pastBracket(at int) int {
	if hasAnyPrefix(s.text[at:], "[") && !hasAnyPrefix(s.text[at:], RedactedStart) {
		return at + 1
	}
	return at
}

// pastBlanks passes over spaces and tabs.
func (s *scan) pastBlanks(at int) int {
	const maxBlanks = longestName
	next := s.ahead(at, maxBlanks)
	return at + len(next) - len(trimBlanks(next))
}
