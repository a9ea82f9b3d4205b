package transform

import (
	"bytes"
	"encoding/hex"
)

// This file has the small steps by which URLs and other texts are read byte by byte.

// cut is a quicker bytes.Cut for a separator of one byte.
func cut(text []byte, separator byte) (before, after []byte, found bool) {
	if i := bytes.IndexByte(text, separator); i >= 0 {
		return text[:i], text[i+1:], true
	}
	return text, nil, false
}

// byteSet tells which bytes belong to it.
type byteSet [256]bool

func setOf(members string) (set byteSet) {
	for _, member := range []byte(members) {
		set[member] = true
	}
	return set
}

// span returns how many of text's first bytes are in the set.
func (s *byteSet) span(text []byte) int {
	for i, c := range text {
		if !s[c] {
			return i
		}
	}
	return len(text)
}

// hasAll reports whether each byte of a text is in the set.
func (s *byteSet) hasAll(text []byte) bool { return s.span(text) == len(text) }

const (
	lowerCase = "abcdefghijklmnopqrstuvwxyz"
	upperCase = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits    = "0123456789"

	lettersAndDigits = lowerCase + upperCase + digits
)

// firstCharacter returns the character with which a text begins, and how many bytes it takes.
// It reads through any number of percent-encodings, as in %253F.
func firstCharacter(text []byte) (character byte, width int) {
	character, width = text[0], 1
	for character == '%' {
		decoded, ok := unhex(text[width:])
		if !ok {
			break
		}
		character = decoded
		width += 2
	}
	return character, width
}

// unhex returns the byte for the two hex digits with which a text begins, if it does.
func unhex(text []byte) (value byte, ok bool) {
	var decoded [1]byte
	n, _ := hex.Decode(decoded[:], text[:min(2, len(text))])
	return decoded[0], n == 1
}
