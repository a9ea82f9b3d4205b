package transform

import (
	"bytes"
	"regexp"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/sysid"
)

// This file reads cookies and session ids.
// Its readers return where the pass resumes, or 0 if it should skip nothing.

var (
	// firstCookieName matches a name, and what follows it in a list: "sid=" or "flag;".
	firstCookieName = regexp.MustCompile(`^[\w.$%-]+[=;]`)
	// lastCookie matches flag, sid=abc or sid="abc". Its value ends where the text around the header may go on.
	lastCookie = regexp.MustCompile(`^[\w.$%-]+(?:=(?:\\?"[^\s,"\\}\]][^\s"\\]*\\?"|[^\s;,"'}\]\\]*))?`)
)

// readCookies reads the value of a Cookie header, all of which is masked.
func (s *scan) readCookies(v value) (resumeAt int) {
	start := s.pastBracket(v.start)
	list := span{start, start + cookieListLength(s.ahead(start, maxHeaderLength))}
	switch {
	case !hasCookieValue(list.of(s.text)):
		return list.end
	case v.isQuoted():
		return s.add(s.whole(v), sessionKind)
	}
	return s.add(list, sessionKind)
}

// cookieListLength returns the length of the list with which a text begins, such as: lang=en; sid=abc
// A cookie that is not the last may hold anything but blanks, so that an odd one does not expose those after it.
func cookieListLength(text []byte) int {
	if !firstCookieName.Match(text) {
		return 0
	}
	last := text
	for {
		end := bytes.IndexAny(last, "; \t\r\n")
		if end < 0 || last[end] != ';' {
			break
		}
		next := bytes.TrimPrefix(last[end+1:], []byte(" "))
		if !lastCookie.Match(next) {
			break
		}
		last = next
	}
	return len(text) - len(last) + len(lastCookie.Find(last))
}

// hasCookieValue reports whether some cookie of a list has a value that could be secret.
func hasCookieValue(list []byte) bool {
	const minLength = 2
	for cookie := range bytes.SplitSeq(list, []byte(";")) {
		_, value, _ := bytes.Cut(cookie, []byte("="))
		value = bytes.Trim(value, `\"`)
		if len(value) >= minLength && !isPlaceholder(value) {
			return true
		}
	}
	return false
}

// keptOfSession is how many of a session id's last characters stay.
// That is enough to correlate sessions, and too few to hijack one.
const keptOfSession = 8

// sessionSeparator is what stands between the word "session" and an id.
var sessionSeparator = regexp.MustCompile(`^(?: ?[Ii][Dd]| [a-z]+ed)?` + // "ID", or a word such as "created"
	`(?:\\?["']|&quot;)?` + // the quote that ends the name
	`(?: ?[:=] ?| is | )` +
	`(?:\\?["'\[(]|&quot;)?`) // the quote or bracket that begins the id

// readSession reads the id that follows a session's name.
func (s *scan) readSession(name span) (resumeAt int) {
	const longestSeparator = 24
	separator := sessionSeparator.Find(s.ahead(name.end, longestSeparator))
	if separator == nil {
		return 0
	}
	id := s.takeWhile(name.end+len(separator), &inSessionID)
	text := id.of(s.text)

	nameEndsInID := bytes.HasSuffix(bytes.ToLower(name.of(s.text)), []byte("id"))
	isCalledID := nameEndsInID || hasPrefixInAnyCase(trimBlanks(separator), "id")
	isReferenceToRow := !isCalledID && sysid.HasShape(text) // The column session refers to a row about the session.
	if isReferenceToRow || !isShapedLikeSessionID(text) {
		return id.nearEnd()
	}
	s.add(span{id.start, id.end - keptOfSession}, sessionKind)
	return id.end
}

// readSessionBeforeTxid reads the session's id that stands before txid= in each line of a node's log.
func (s *scan) readSessionBeforeTxid(txid span) (resumeAt int) {
	if id := s.behind(txid.start, platformSessionIDLength); isPlatformSessionID(id) {
		s.add(span{txid.start - len(id), txid.start - keptOfSession}, sessionKind)
	}
	return 0
}

var inSessionID = setOf(lettersAndDigits + "-_")

func isShapedLikeSessionID(text []byte) bool {
	const shortest = 16
	return len(text) >= shortest && inSessionID.hasAll(text) && looksGenerated(text) && !isMadeOfWords(text)
}
