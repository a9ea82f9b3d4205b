// Package jsonscan walks JSON that jsontext has found valid, or that this program has written, so it checks nothing.
// Asking jsontext for a whole record and walking that is much cheaper than asking it for each name and value.
package jsonscan

import "bytes"

// Scanner is a place in one JSON value.
type Scanner struct {
	text []byte
	at   int
	// escape is the place of the next backslash, or the end of the text if none is left.
	escape int
}

// Reset moves to the start of a text.
func (s *Scanner) Reset(text []byte) {
	s.text, s.at = text, 0
	s.findEscape()
}

func (s *Scanner) findEscape() {
	s.escape = len(s.text)
	if i := bytes.IndexByte(s.text[s.at:], '\\'); i >= 0 {
		s.escape = s.at + i
	}
}

// Offset returns how much of the text has been read.
func (s *Scanner) Offset() int { return s.at }

// Peek moves to the next token, and returns its first byte.
func (s *Scanner) Peek() byte {
	for {
		c := s.text[s.at]
		if c > ' ' && c != ',' && c != ':' {
			return c
		}
		s.at++
	}
}

// Enter steps into the object or array that Peek has found.
func (s *Scanner) Enter() { s.at++ }

// More reports whether the object or array goes on, and steps out of it if not.
func (s *Scanner) More() bool {
	if c := s.Peek(); c != '}' && c != ']' {
		return true
	}
	s.at++
	return false
}

// Quoted reads the string that Peek has found, and returns where it lies, with its quotes.
func (s *Scanner) Quoted() (start, end int, hasEscapes bool) {
	start = s.at
	s.at = s.afterQuote(start + 1)
	if s.escape >= s.at {
		return start, s.at, false
	}
	for isEscaped(s.text[start : s.at-1]) {
		s.at = s.afterQuote(s.at)
	}
	s.findEscape()
	return start, s.at, true
}

func (s *Scanner) afterQuote(from int) int { return from + bytes.IndexByte(s.text[from:], '"') + 1 }

// isEscaped reports whether a backslash applies to the byte that follows a text.
func isEscaped(text []byte) bool {
	backslashes := len(text) - len(bytes.TrimRight(text, `\`))
	return backslashes%2 == 1
}

// Word reads the number, boolean or null that Peek has found, and returns where it lies.
func (s *Scanner) Word() (start, end int) {
	start = s.at
	for s.at < len(s.text) && !endsWord(s.text[s.at]) {
		s.at++
	}
	return start, s.at
}

func endsWord(c byte) bool { return c <= ' ' || c == ',' || c == ']' || c == '}' }
