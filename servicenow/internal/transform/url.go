package transform

import (
	"bytes"
	"encoding/hex"
	"net/url"
	"slices"
	"strings"
)

// urlReducer leaves of a URL its path, the names of its parameters, the values of
// those in kept, and the columns and operators of those in queries. The request
// log is the largest feed, so it scans bytes and allocates nothing.
type urlReducer struct {
	kept, queries []string
	decoded, path []byte // buffers
}

// appendReduced appends to b. What cannot be parsed is redacted whole.
func (u *urlReducer) appendReduced(b, text []byte) []byte {
	address, _, _ := cut(text, '#')
	address, parameters, hasMore := cut(address, '?')
	path, ok := u.pathOf(address)
	if !ok {
		return append(b, Redacted...)
	}
	if bytes.IndexByte(path, '%') >= 0 {
		u.path = appendNormalized(u.path[:0], path)
		path = u.path
	}
	b = appendPath(b, path)
	for separator := byte('?'); hasMore; separator = '&' {
		var parameter []byte
		parameter, parameters, hasMore = cut(parameters, '&')
		b = u.appendParameter(append(b, separator), parameter)
	}
	return b
}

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

const (
	lowerCase = "abcdefghijklmnopqrstuvwxyz"
	upperCase = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits    = "0123456789"
)

var (
	inPlainPath = setOf(lowerCase + upperCase + digits + "_.-/$")
	inName      = setOf(lowerCase + upperCase + digits + "_.-:[]")
	inColumn    = setOf(lowerCase + digits + "_.")
	unreserved  = setOf(lowerCase + upperCase + digits + "_.-~")
)

// appendNormalized undoes the escapes that mean nothing (RFC 3986, 6.2.2.2), so that %5F cannot hide a _ from a rule.
func appendNormalized(b, text []byte) []byte {
	for {
		plain, rest, isEscape := cut(text, '%')
		b = append(b, plain...)
		if !isEscape {
			return b
		}
		if character, ok := unhex(rest); ok && unreserved[character] {
			b, text = append(b, character), rest[2:]
		} else {
			b, text = append(b, '%'), rest
		}
	}
}

// pathOf drops the scheme, the host and any credentials from an address.
func (u *urlReducer) pathOf(address []byte) (path []byte, ok bool) {
	if bytes.HasPrefix(address, []byte("/")) && !bytes.HasPrefix(address, []byte("//")) {
		rest := address[inPlainPath.span(address):]
		_, isDecoded := u.decode(rest)
		return address, isDecoded && !slices.ContainsFunc(rest, func(c byte) bool { return c <= ' ' })
	}
	parsed, err := url.Parse(string(address))
	if err != nil || parsed.Opaque != "" || bytes.Contains(address, []byte(" ")) {
		return nil, false
	}
	if parsed.Scheme != "" || parsed.User != nil {
		return []byte(parsed.EscapedPath()), true
	}
	return address, true
}

// appendPath redacts the parameters in a path: those of one segment, as in
// /login.do;jsessionid=…, and a query that has become a part of it, as in
// /now/nav/ui/classic/params/target/incident.do%3Fsys_id%3D….
func appendPath(b, path []byte) []byte {
	for {
		plain := inPlainPath.span(path)
		b = append(b, path[:plain]...)
		if plain == len(path) {
			return b
		}
		character, width := firstCharacter(path[plain:])
		b = append(b, path[plain:plain+width]...)
		path = path[plain+width:]
		switch {
		case character == ';' && width == 1:
			b = append(b, Redacted...)
			end := bytes.IndexAny(path, "/&")
			if end < 0 {
				return b
			}
			path = path[end:]
		case bytes.IndexByte([]byte("?#&=;"), character) >= 0:
			return append(b, Redacted...)
		}
	}
}

// firstCharacter reads through any number of percent-encodings, as in %253F.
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

// unhex reads the two digits with which text begins.
func unhex(text []byte) (value byte, ok bool) {
	var decoded [1]byte
	n, _ := hex.Decode(decoded[:], text[:min(2, len(text))])
	return decoded[0], n == 1
}

// decode undoes the encoding of a name or value. Its result is good until the next call.
func (u *urlReducer) decode(text []byte) (decoded []byte, ok bool) {
	decoded = u.decoded[:0]
	for i := 0; i < len(text); i++ {
		character := text[i]
		switch character {
		case '+':
			character = ' '
		case '%':
			character, ok = unhex(text[i+1:])
			if !ok {
				return nil, false
			}
			i += 2
		}
		decoded = append(decoded, character)
	}
	u.decoded = decoded
	return decoded, true
}

func (u *urlReducer) appendParameter(b, parameter []byte) []byte {
	written, value, hasValue := cut(parameter, '=')
	name, ok := u.nameOf(written, hasValue)
	if !ok {
		return append(b, Redacted...)
	}
	if len(name) == len(written) { // It has no escapes.
		b = append(b, written...)
	} else {
		b = appendNormalized(b, written)
	}
	if len(value) == 0 || slices.Contains(u.kept, string(name)) {
		return append(b, parameter[len(written):]...)
	}
	b = append(b, '=')
	if slices.Contains(u.queries, string(name)) {
		if query, ok := u.decode(value); ok {
			return appendShape(b, query)
		}
	}
	return append(b, Redacted...)
}

// nameOf returns a name as the instance reads it. It is not ok for a bare token,
// or for a piece of a value that had an & in it.
func (u *urlReducer) nameOf(written []byte, hasValue bool) (name []byte, ok bool) {
	const longestName, shortestToken = 100, 24
	name = written
	if inName.span(written) < len(written) {
		name, ok = u.decode(written)
		if !ok || inName.span(name) < len(name) {
			return nil, false
		}
	}
	isToken := len(name) >= shortestToken && (!hasValue || !bytes.ContainsAny(name, "_."))
	return name, len(name) <= longestName && !isToken
}

// appendShape appends an encoded query with its columns and operators, and
// without its values and the terms that cannot be read.
func appendShape(b, query []byte) []byte {
	for {
		end := endOfTerm(query)
		kept := shapeOfTerm(query[:end])
		b = append(b, query[:kept]...)
		if kept < end {
			b = append(b, Redacted...)
		}
		if end == len(query) {
			return b
		}
		b = append(b, '^')
		query = query[end+1:]
	}
}

// endOfTerm finds the first caret, except ^^, which is a literal one.
func endOfTerm(query []byte) int {
	for i := 0; i < len(query); i++ {
		if query[i] != '^' {
			continue
		}
		if !bytes.HasPrefix(query[i:], []byte("^^")) {
			return i
		}
		i++
	}
	return len(query)
}

// Each list has a word ahead of any that is a prefix of it.
var (
	termKeywords = []string{"ORDERBYDESC", "ORDERBY", "GROUPBY", "OR", "NQ"}
	operators    = []string{"=", "!=", ">=", "<=", ">", "<", "LIKE", "IN", "NOT LIKE", "NOT IN", "STARTSWITH", "ENDSWITH", "BETWEEN", "ISEMPTY", "ISNOTEMPTY"}
)

// shapeOfTerm returns how many of a term's first bytes come before its value.
func shapeOfTerm(term []byte) int {
	keyword := firstWord(term, termKeywords)
	afterColumn := len(keyword) + inColumn.span(term[len(keyword):])
	operator := firstWord(term[afterColumn:], operators)
	isOrdering := strings.Contains(keyword, "BY")
	switch {
	case string(term) == "EQ", isOrdering && afterColumn == len(term):
		return len(term)
	case isOrdering, afterColumn == len(keyword), operator == "":
		return 0
	}
	return afterColumn + len(operator)
}

// firstWord returns the one with which text begins, if any.
func firstWord(text []byte, words []string) string {
	for _, word := range words {
		if len(text) >= len(word) && text[0] == word[0] && string(text[:len(word)]) == word {
			return word
		}
	}
	return ""
}
