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

// longestNumber is in bytes. A longer one may be a PIN.
const longestNumber = 4

// mask returns a script with the same lines, and reports whether it could tell all of its tokens apart.
func (r Reader) mask(source []byte, places map[*byte]place) (masked []byte, ok bool) {
	lexer := js.NewLexer(parse.NewInputBytes(source))
	numbers := 0 // in a row, as in a list of bytes
	for {
		kind, token := lexer.Next()
		if (kind == js.DivToken || kind == js.DivEqToken) && places[&token[0]] == patternPlace {
			kind, token = lexer.RegExp()
		}
		if js.IsNumeric(kind) {
			numbers++
		} else if kind != js.CommaToken && kind != js.SubToken && kind != js.WhitespaceToken && kind != js.LineTerminatorToken {
			numbers = 0
		}
		switch {
		case kind == js.ErrorToken:
			return masked, errors.Is(lexer.Err(), io.EOF) && len(token) == 0
		case kind == js.StringToken:
			masked = r.appendString(masked, token, places[&token[0]] == namePlace)
		case kind == js.TemplateToken, kind == js.TemplateEndToken:
			masked = append(r.appendHidden(append(masked, token[0]), token[1:len(token)-1]), '`')
		case kind == js.TemplateStartToken, kind == js.TemplateMiddleToken:
			masked = append(r.appendHidden(append(masked, token[0]), token[1:len(token)-2]), "${"...)
		case kind == js.CommentToken, kind == js.CommentLineTerminatorToken:
			masked = append(r.appendHidden(append(masked, "/*"...), token), "*/"...)
		case kind == js.RegExpToken:
			masked = append(r.appendHidden(append(masked, '/'), token), '/')
		case js.IsNumeric(kind) && (len(token) > longestNumber || numbers > 2):
			masked = r.appendHidden(masked, token)
		case kind == js.LineTerminatorToken:
			masked = appendLineEnds(masked, token, 1)
		default:
			masked = append(masked, token...)
		}
	}
}

func (r Reader) appendString(b, token []byte, isUsedAsName bool) []byte {
	quote, text := token[0], token[1:len(token)-1]
	if isUsedAsName && nameShape.Match(text) {
		return append(b, token...)
	}
	b = append(b, quote)
	if url := urlStart.FindSubmatch(text); url != nil {
		b, text = append(b, oddLabel.ReplaceAllFunc(url[1], func(label []byte) []byte { return append(r.appendHidden(nil, label), '.') })...), url[2]
	}
	return append(r.appendHidden(b, text), quote)
}

// appendHidden appends a short digest in a text's place, so that an edit of it still shows.
func (r Reader) appendHidden(b, text []byte) []byte {
	if len(text) == 0 {
		return b
	}
	return appendLineEnds(fmt.Appendf(b, "[redacted:%06x]", r.digest(text)>>40), text, 0)
}

// appendLineEnds appends as many as a text has, so that lines keep their numbers.
func appendLineEnds(b, text []byte, least int) []byte {
	return append(b, bytes.Repeat([]byte("\n"), max(least, bytes.Count(text, []byte("\n"))))...)
}
