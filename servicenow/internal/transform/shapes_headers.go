package transform

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// This file reads the values of Authorization and Cookie, and session ids.

var inScheme = setOf(lettersAndDigits + "-")

// readAuthorization reads the value of an Authorization header. The scheme stays, and what follows it is masked.
func (s *scan) readAuthorization(p pair, v value) int {
	scheme := s.run(s.pastBracket(v.start), &inScheme)
	name := strings.ToLower(string(s.ahead(scheme.start, min(scheme.end-scheme.start, longestName))))
	gap := s.ahead(scheme.end, longestName)
	start := scheme.end + len(gap) - len(trimBlanks(gap))
	hasMore := start > scheme.end
	if !hasMore || looksGenerated(scheme.of(s.text)) {
		return s.readBareAuthorization(p, v)
	}

	if !v.isQuoted() && hasAnyPrefix(s.text[start:], `"`) {
		start++
	}
	token := s.run(start, &inBearerToken)
	isQuotedParameter := s.text[token.end-1] == '=' && quotedParameter.Match(s.ahead(start, longestName))
	if isQuotedParameter || slices.Contains(catalog.SchemesWithParameters, name) {
		if parameters := schemeParameters.Find(s.ahead(start, longestHeader)); parameters != nil {
			return s.add(span{start, start + len(parameters)}, authorizationKind)
		}
	}
	text := token.of(s.text)
	isProse := isOrdinaryWord(text) || (isPlainWord(text) && s.isProseAfter(token.end))
	isKnownScheme := slices.Contains(catalog.AuthorizationSchemes, name)
	if isPlaceholder(text) || isProse || (!isKnownScheme && !isOpaque(text)) {
		return 0
	}
	return s.add(token, authorizationKind)
}

// readBareAuthorization reads a value that has no scheme. It lets the number of an order or an approval be.
func (s *scan) readBareAuthorization(p pair, v value) int {
	if !isOpaque(v.of(s.text)) || !s.isSecretValue(p, v) {
		return 0
	}
	return s.add(s.whole(v), authorizationKind)
}

// isOpaque reports whether a text looks like a token, and not like the number of an order.
func isOpaque(text []byte) bool {
	const shortestInCapitals = 24
	isLongOrMixed := len(text) >= shortestInCapitals || bytes.ContainsAny(text, lowerCase)
	return isLongOrMixed && looksGenerated(text) && !isReference(text)
}

// pastBracket passes over the bracket in which Java prints the values of a header.
func (s *scan) pastBracket(at int) int {
	if hasAnyPrefix(s.text[at:], "[") && !hasAnyPrefix(s.text[at:], redactedStart) {
		return at + 1
	}
	return at
}

const longestHeader = 8 << 10

var (
	schemeParameters = regexp.MustCompile(`^(?:\w+=(?:\\?"[^"\n]*"|[^\s,"'}]+), ?)*\w+=(?:\\?"[^"\n]*"|[^\s,"'}]+)`)
	quotedParameter  = regexp.MustCompile(`^[A-Za-z_]+=\\?"\w`)
	cookies          = regexp.MustCompile(`^[\w.-]+=[^\s;,"'}\]\\]*(?:; ?[\w.-]+(?:=[^\s;,"'}\]\\]*)?)*`)
)

// readCookies reads the value of a Cookie header, all of which is masked.
func (s *scan) readCookies(v value) int {
	const shortest = 2
	start := s.pastBracket(v.start)
	found := span{start, start + len(cookies.Find(s.ahead(start, longestHeader)))}
	_, first, _ := bytes.Cut(found.of(s.text), []byte("="))
	switch {
	case len(first) < shortest || isPlaceholder(first):
		return found.end
	case v.isQuoted():
		return s.add(s.whole(v), sessionKind)
	}
	return s.add(found, sessionKind)
}

// keptOfSession is how many of a session id's last characters stay. They tell sessions apart, and resume none.
const keptOfSession = 8

// sessionJoint is what stands between the word "session" and an id.
var sessionJoint = regexp.MustCompile(`^(?: ?[Ii][Dd]| [a-z]+ed)?` + // "ID", or a word such as "created"
	`(?:\\?["']|&quot;)?` + // the quote that ends the name
	`(?: ?[:=] ?| is | )` +
	`(?:\\?["'\[(]|&quot;)?`) // the quote or bracket that begins the id

// readSession reads the id that follows a session's name.
func (s *scan) readSession(name span) int {
	const longestJoint = 24
	joint := sessionJoint.Find(s.ahead(name.end, longestJoint))
	if joint == nil {
		return 0
	}
	id := s.run(name.end+len(joint), &inSessionID)
	saysID := bytes.HasSuffix(bytes.ToLower(name.of(s.text)), []byte("id")) || hasPrefixInAnyCase(trimBlanks(joint), "id")
	text := id.of(s.text)
	if !isShapedLikeSessionID(text) || (!saysID && isSysID(text)) { // A sys_id refers to some row about a session.
		return id.nearEnd()
	}
	s.add(span{id.start, id.end - keptOfSession}, sessionKind)
	return id.end
}

// readLogLine reads the session's id that stands before txid= in each line of a node's log.
func (s *scan) readLogLine(letters span) int {
	if id := s.behind(letters.start, platformSessionIDLength); isPlatformSessionID(id) {
		s.add(span{letters.start - len(id), letters.start - keptOfSession}, sessionKind)
	}
	return 0
}

var inSessionID = setOf(lettersAndDigits + "-_")

func isShapedLikeSessionID(text []byte) bool {
	const shortest = 16
	return len(text) >= shortest && inSessionID.hasAll(text) && looksGenerated(text) && !isMadeOfWords(text)
}
