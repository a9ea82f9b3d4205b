package transform

import (
	"bytes"
	"slices"
)

// This file reads a secret name and its value, as people, logs, settings and code write them.

// pair is a secret name, and how it is joined to a value.
type pair struct {
	name      span
	class     nameClass
	separator separator
	// isQuoted means that the name stands in quotes, as in JSON.
	isQuoted bool
	value    int // where it starts
}

// readPair reads the name around the stem of a secret one, and its value.
func (s *scan) readPair(letters span) int {
	if s.isURL {
		return 0
	}
	name := s.nameAround(letters.start, letters.end)
	if s.isInPlainSentence(name) {
		return 0
	}
	switch class := s.classOf(name); class {
	case ordinaryName:
		return 0
	case sessionName:
		return s.readSession(name)
	default:
		return s.readValue(pair{name: name, class: class})
	}
}

// readForeignLabel reads the value after the word for a password in a script other than Latin.
func (s *scan) readForeignLabel(letters span) int {
	return s.readValue(pair{name: letters, class: passwordName})
}

// readShortLabel reads the value after "pw". The letters include the sign after that.
func (s *scan) readShortLabel(letters span) int {
	if !s.startsWord(letters.start) {
		return 0
	}
	return s.readValue(pair{name: span{letters.start, letters.end - 1}, class: doubtfulName})
}

var (
	inLowerCaseWord = setOf(lowerCase)
	// separatorWords begin the separators of a sentence, and go on the names of sessions.
	separatorWords = []string{
		"is", "was", "has", "will", "set", "reset", "changed", "to", "for", "value", "id", "created", "started",
	}
)

// isInPlainSentence reports whether a word follows a name that is neither a separator nor a value.
// This quick look settles most names in prose.
func (s *scan) isInPlainSentence(name span) bool {
	after, isApart := bytes.CutPrefix(s.ahead(name.end, longestName), []byte(" "))
	word := after[:inLowerCaseWord.span(after)]
	isWord := isApart && len(word) > 0 && hasAnyPrefix(after[len(word):], " ", ", ", ". ")
	if !isWord || s.text[name.start] == '-' {
		return false
	}
	return !slices.Contains(separatorWords, string(word))
}

// readValue reads the separator and the value that follow a pair's name.
func (s *scan) readValue(p pair) int {
	s.readSeparator(&p)
	s.hasSecretMember = s.hasSecretMember || p.isQuoted
	if p.separator == noSeparator || p.value >= len(s.text) {
		return 0
	}

	v := s.valueOf(p)
	switch {
	case p.class == authorizationName:
		return s.readAuthorization(p, v)
	case p.class == cookieName:
		return s.readCookies(v)
	case !s.isSecretValue(p, v):
		return 0
	}
	return s.add(s.whole(v), p.class.kind())
}
