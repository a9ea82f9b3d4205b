package script

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

// place is what the tree says of a token. A token is known by the address of its first byte.
type place int

const (
	namePlace    place = iota + 1 // a string that is used as a table, column, role or property
	patternPlace                  // a slash that begins a regular expression
)

var (
	// A name has short words and few digits, which a key or a token has not.
	nameShape = regexp.MustCompile(`^[A-Za-z]{1,24}[0-9]{0,3}([._]+[A-Za-z]{1,24}[0-9]{0,3}|_[0-9]{1,8}){0,12}$`)
	// A host counts only if no @ follows, as it would then be a user name.
	urlStart = regexp.MustCompile(`^(https?://[A-Za-z0-9.-]{1,200})(/[^@]*)?$`)
	// Some webhooks have their secret in the host, as a long label or one with digits inside.
	oddLabel = regexp.MustCompile(`([A-Za-z0-9-]*[0-9][A-Za-z][A-Za-z0-9-]*|[A-Za-z0-9-]{20,})\.`)
)

const (
	// longestNumber is in bytes. A longer one may be a PIN.
	longestNumber = 4
	// maxNumbersInARow are those that ship of a list. More may be the bytes of a key.
	maxNumbersInARow = 2
	// shownBits is how much of its digest stands for a masked text.
	shownBits = 24
)

// mask returns a script without its secrets, in the same lines. It reports whether it could read all of its tokens.
func (r Reader) mask(source []byte, places map[*byte]place) (masked []byte, ok bool) {
	lexer := js.NewLexer(parse.NewInputBytes(source))
	numbersInARow := 0
	for {
		kind, token := lexer.Next()
		isSlash := kind == js.DivToken || kind == js.DivEqToken
		if isSlash && places[&token[0]] == patternPlace { // The lexer alone cannot tell a pattern from a division.
			kind, token = lexer.RegExp()
		}
		if kind == js.ErrorToken {
			isAtEnd := errors.Is(lexer.Err(), io.EOF) && len(token) == 0
			return masked, isAtEnd
		}

		if js.IsNumeric(kind) {
			numbersInARow++
		} else if !standsBetweenNumbers(kind) {
			numbersInARow = 0
		}
		if js.IsNumeric(kind) && (len(token) > longestNumber || numbersInARow > maxNumbersInARow) {
			masked = r.appendHidden(masked, token)
		} else {
			masked = r.appendToken(masked, kind, token, places)
		}
	}
}

// standsBetweenNumbers reports whether a list of numbers goes on past a token.
func standsBetweenNumbers(kind js.TokenType) bool {
	return kind == js.CommaToken || kind == js.SubToken || kind == js.WhitespaceToken || kind == js.LineTerminatorToken
}

// appendToken appends a token, with a digest in place of any free text in it.
func (r Reader) appendToken(b []byte, kind js.TokenType, token []byte, places map[*byte]place) []byte {
	switch kind {
	case js.StringToken:
		return r.appendString(b, token, places[&token[0]] == namePlace)
	case js.TemplateToken, js.TemplateEndToken:
		return r.appendHiddenBetween(b, string(token[:1]), inTemplateTail(token), "`")
	case js.TemplateStartToken, js.TemplateMiddleToken:
		return r.appendHiddenBetween(b, string(token[:1]), inTemplatePart(token), "${")
	case js.CommentToken, js.CommentLineTerminatorToken:
		return r.appendHiddenBetween(b, "/*", token, "*/")
	case js.RegExpToken:
		return r.appendHiddenBetween(b, "/", token, "/")
	case js.LineTerminatorToken:
		return appendLineEnds(b, token, 1)
	default:
		return append(b, token...)
	}
}

// appendString appends a string token. It keeps a name whole, and the scheme and host of a URL.
func (r Reader) appendString(b, token []byte, isUsedAsName bool) []byte {
	quote, text := token[0], inQuotes(token)
	if isUsedAsName && nameShape.Match(text) {
		return append(b, token...)
	}
	b = append(b, quote)
	if url := urlStart.FindSubmatch(text); url != nil {
		origin, path := url[1], url[2]
		b = append(b, oddLabel.ReplaceAllFunc(origin, r.hideLabel)...)
		text = path
	}
	b = r.appendHidden(b, text)
	return append(b, quote)
}

// hideLabel returns what stands for one label of a host and the dot after it.
func (r Reader) hideLabel(label []byte) []byte { return append(r.appendHidden(nil, label), '.') }

func (r Reader) appendHiddenBetween(b []byte, opening string, text []byte, closing string) []byte {
	b = append(b, opening...)
	b = r.appendHidden(b, text)
	return append(b, closing...)
}

// appendHidden appends a short digest in a text's place, so that an edit of it still shows.
func (r Reader) appendHidden(b, text []byte) []byte {
	if len(text) == 0 {
		return b
	}
	b = fmt.Appendf(b, "[redacted:%06x]", r.digest(text)>>(64-shownBits))
	return appendLineEnds(b, text, 0)
}

// appendLineEnds appends as many ends of lines as a text has, so that lines keep their numbers.
func appendLineEnds(b, text []byte, least int) []byte {
	count := max(least, bytes.Count(text, []byte("\n")))
	return append(b, bytes.Repeat([]byte("\n"), count)...)
}
