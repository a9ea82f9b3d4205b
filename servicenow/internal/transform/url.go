package transform

import (
	"bytes"
	"net/url"
	"slices"
)

// urlReducer takes the values out of a URL, and leaves its path and the names of its parameters.
// The request log is the largest feed, so it scans bytes and allocates nothing.
type urlReducer struct {
	kept    []string // the parameters that keep their values
	queries []string // those that hold encoded queries, which keep their columns and operators

	decoded, path []byte // buffers
}

// appendReduced appends a URL without its values. What cannot be parsed is redacted whole.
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

	separator := byte('?')
	for hasMore {
		var parameter []byte
		parameter, parameters, hasMore = cut(parameters, '&')
		b = append(b, separator)
		b = u.appendParameter(b, parameter)
		separator = '&'
	}
	return b
}

var (
	inPlainPath = setOf(lettersAndDigits + "_.-/$")
	inName      = setOf(lettersAndDigits + "_.-:[]")
	inColumn    = setOf(lowerCase + digits + "_.")
	unreserved  = setOf(lettersAndDigits + "_.-~")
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
			b = append(b, character)
			text = rest[2:]
		} else {
			b = append(b, '%')
			text = rest
		}
	}
}

// pathOf drops the scheme, the host and any credentials from an address. It reports false for a malformed one.
func (u *urlReducer) pathOf(address []byte) (path []byte, ok bool) {
	isOnlyPath := bytes.HasPrefix(address, []byte("/")) && !bytes.HasPrefix(address, []byte("//"))
	if isOnlyPath { // Nearly all are, and need no parser.
		rest := address[inPlainPath.span(address):]
		_, isDecoded := u.decode(rest)
		hasSpace := slices.ContainsFunc(rest, func(c byte) bool { return c <= ' ' })
		return address, isDecoded && !hasSpace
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

// appendPath appends a path without the parameters in it: those of one segment, as in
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

// appendParameter appends one name, and as much of its value as may ship.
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

const (
	longestParameterName = 100
	// A name of at least shortestTokenInURL characters may be a token.
	shortestTokenInURL = 24
)

// nameOf returns a parameter's name as the instance reads it.
// It reports false for what only looks like a name: a bare token, or a piece of a value that had an & in it.
func (u *urlReducer) nameOf(written []byte, hasValue bool) (name []byte, ok bool) {
	name = written
	if !inName.hasAll(written) {
		name, ok = u.decode(written)
		if !ok || !inName.hasAll(name) {
			return nil, false
		}
	}
	if len(name) < shortestTokenInURL {
		return name, true
	}
	isOfWords := bytes.ContainsAny(name, "_.")
	return name, hasValue && isOfWords && len(name) <= longestParameterName
}
