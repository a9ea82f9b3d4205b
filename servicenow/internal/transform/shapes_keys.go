package transform

import (
	"bytes"
	"encoding/base64"
	"regexp"
)

// This file reads private keys.

// keyFiller is what a mail, a page, a comment or a string puts between the lines of a key.
const keyFiller = `(?:\s|\\+[rn]|</?\w+[^<>]*>|&#?\w+;|//|["'+,>#*])*`

var (
	// keyBody is the start of what follows "BEGIN PRIVATE KEY". An encrypted key has headers first.
	keyBody = regexp.MustCompile(`^(?: BLOCK)? ?-{4,5}` + keyFiller +
		`(Proc-Type|Version|Comment|[A-Za-z0-9+/_][A-Za-z0-9+/_-]{7,})`)
	keyEnd    = regexp.MustCompile(`-{4,5} ?END`)
	puttyBody = regexp.MustCompile(`^ \d+\s`)
	puttyEnd  = regexp.MustCompile(`Private-MAC`)
)

func (s *scan) readPrivateKey(letters span) int {
	const longestLabel, longestStart = 40, 300
	before := s.behind(letters.start, longestLabel)
	begin := bytes.LastIndex(before, []byte("BEGIN "))
	if begin < 0 || bytes.Contains(before[begin:], []byte("END ")) {
		return 0
	}
	match := keyBody.FindSubmatchIndex(s.ahead(letters.end, longestStart))
	if match == nil {
		return 0
	}
	first := groupIn(match, 1).movedBy(letters.end)
	if isSentence := isPlainWord(first.of(s.text)) && s.isProseAfter(first.end); isSentence {
		return 0
	}
	return s.addKey(first.start, keyEnd)
}

func (s *scan) readPuTTYKey(letters span) int {
	const longestCount = 8
	match := puttyBody.FindIndex(s.ahead(letters.end, longestCount))
	if match == nil {
		return 0
	}
	return s.addKey(letters.end+match[1], puttyEnd)
}

// addKey notes all up to some closing words. A key that is cut short takes the rest of the text.
func (s *scan) addKey(start int, closing *regexp.Regexp) int {
	key := s.text[start:]
	if end := closing.FindIndex(key); end != nil {
		key = key[:end[0]]
	}
	return s.add(span{start, start + len(bytes.TrimSpace(key))}, privateKeyKind)
}

// readEncodedKey reads a key that is in Base64 as a whole, as Kubernetes stores one. A certificate begins so too.
func (s *scan) readEncodedKey(letters span) int {
	const firstLine = 48
	encoded := s.takeWhile(letters.start, &inBase64)
	label, _ := base64.StdEncoding.AppendDecode(nil, s.ahead(letters.start, firstLine)) // What it could decode will do.
	if bytes.Contains(label, []byte("PRIVATE")) {
		s.add(encoded, privateKeyKind)
	}
	return encoded.end
}
