package transform

import (
	"bytes"
	"regexp"
	"strings"
)

// This file finds the credentials of a URL or a posted form, wherever in a text that is.

var (
	inParameterName = setOf(lettersAndDigits + "_.-")
	inEscapedName   = setOf(lettersAndDigits + "_.-%")
	// endsURLInText are the characters that end a URL inside a longer text, besides white space.
	endsURLInText = setOf("\"'`<>\\")
)

// mayHaveSecretParameter is much quicker than secretParameters, and true wherever that finds one.
func mayHaveSecretParameter(text []byte) bool {
	for _, sign := range []byte{'=', '%', '@'} {
		for at := 0; ; at++ {
			skipped := bytes.IndexByte(text[at:], sign)
			if skipped < 0 {
				break
			}
			at += skipped
			character, _ := firstCharacter(text[at:])
			if character == '=' && mayEndInSecretName(text[:at]) {
				return true
			}
			if sign == '@' && mayEndInLogin(text[:at]) {
				return true
			}
		}
	}
	return false
}

// secretParameters returns the values of a URL's secret parameters, and its
// password. They may be in a URL that is itself encoded, or in an encoded query.
// In a text that is not a URL as a whole, a space or a quote ends a value.
func secretParameters(text []byte, isURL bool) (spans []span) {
	if !mayHaveSecretParameter(text) {
		return nil
	}
	nameStart := 0
	beforeName := byte('?') // A posted form begins with a name.
	if isProseOrCode := !isURL && bytes.ContainsAny(text, " \n(;"); isProseOrCode {
		beforeName = ' '
	}

	for i := 0; len(spans) < maxSpans; {
		i += inParameterName.span(text[i:])
		if i == len(text) {
			break
		}
		name := text[nameStart:i]
		sign, signWidth := firstCharacter(text[i:])
		i += signWidth
		rest := text[i:]

		switch {
		case inParameterName[sign]: // It was an escaped letter of the name.
			continue
		case sign == '=' && isSecretName(name) && isParameterName(name, beforeName, isURL):
			isComparison := !isURL && hasAnyPrefix(rest, "=") // as in a&&password==b
			if !isComparison {
				value := span{i, i + valueLength(rest, signWidth, beforeName, isURL)}
				spans = append(spans, value)
				i = value.end
			}
		case sign == ':' && hasAnyPrefix(rest, "//"):
			if login, hasOne := secretOfLogin(rest); hasOne {
				spans = append(spans, login.movedBy(i))
			}
		}

		nameStart = i
		beforeName = sign
		if sign == ';' && string(name) == "amp" { // &amp; is how HTML and XML write &.
			beforeName = '&'
		}
	}
	return spans
}

// isParameterName reports whether the character before a name makes it that of a parameter.
func isParameterName(name []byte, before byte, isURL bool) bool {
	switch before {
	case '?', '&', '#', '^', '=':
		return true
	case ';': // Outside a URL, it mostly ends a statement.
		return isURL || bytes.EqualFold(name, []byte("jsessionid"))
	}
	return false
}

// valueLength returns where a parameter's value ends. A separator counts only if
// it is encoded no more often than the equals sign, which took signWidth bytes.
func valueLength(text []byte, signWidth int, beforeName byte, isURL bool) int {
	separators := "&"
	switch beforeName {
	case ';': // It is a parameter of a path.
		separators = "&?;"
	case '^', '=': // It is a term of an encoded query.
		separators = "&^"
	}
	for i := 0; i < len(text); {
		character, width := firstCharacter(text[i:])
		isSeparator := width <= signWidth && strings.IndexByte(separators, character) >= 0
		endsURL := !isURL && width == 1 && (character <= ' ' || endsURLInText[character])
		if isSeparator || endsURL {
			return i
		}
		i += width
	}
	return len(text)
}

// longestLogin is how far the @ of a URL's login may be from its scheme.
const longestLogin = 300

// mayEndInLogin is the quick look at the text before an @.
func mayEndInLogin(text []byte) bool {
	return bytes.Contains(text[max(0, len(text)-longestLogin):], []byte("://"))
}

// These follow the colon of a URL's scheme.
var (
	urlLogin = regexp.MustCompile(`^//[^\s/?#:'"]*:([^\s/?#'"]+)@`)
	// unescapedLogin has a password with a character that should have been escaped. It does not begin as a port does.
	unescapedLogin = regexp.MustCompile(`^//[\w.-]+:(\pL[^\s@'"]*)@[\w.-]`)
	tokenLogin     = regexp.MustCompile(`^//([\w-]{20,})@`)
)

// secretOfLogin returns the password before a URL's host, or a token that stands there alone.
func secretOfLogin(afterScheme []byte) (secret span, hasOne bool) {
	address := afterScheme[:min(len(afterScheme), longestLogin)]
	if bytes.IndexByte(address, '@') < 0 {
		return span{}, false
	}
	for _, pattern := range []*regexp.Regexp{urlLogin, unescapedLogin} {
		if match := pattern.FindSubmatchIndex(address); match != nil {
			return groupIn(match, 1), true
		}
	}
	if match := tokenLogin.FindSubmatchIndex(address); match != nil {
		token := groupIn(match, 1)
		return token, looksGenerated(token.of(address))
	}
	return span{}, false
}
