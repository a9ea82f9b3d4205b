package transform

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// jsonContainer is an object or an array that has been opened.
type jsonContainer struct {
	isSecret bool   // it lies beneath a secret name
	member   string // of an object, the last that was named
	parts    namedValue
}

// holdsSecret reports whether the value that comes next lies beneath a secret name.
func (c *jsonContainer) holdsSecret() bool { return c.isSecret || isSecretName([]byte(c.member)) }

// secretsInJSON returns all that lies beneath a secret name, and the secret named values, as far as a text is JSON.
func secretsInJSON(text []byte) (spans []span) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text),
		jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	open := []jsonContainer{{parts: namedValue{}}}
	for len(spans) < maxSpans {
		kind, token, err := readJSONToken(decoder)
		if err != nil {
			break
		}
		inner := &open[len(open)-1]
		switch {
		case kind == '{', kind == '[':
			open = append(open, jsonContainer{isSecret: inner.holdsSecret(), parts: namedValue{}})
		case kind == '}', kind == ']':
			spans = append(spans, inner.parts.secrets(text)...)
			open = open[:len(open)-1]
		case !isTextOrNumber(kind): // True, false and null are no secrets.
		case hasJustReadName(decoder):
			inner.member = string(token.of(text))
		case inner.holdsSecret():
			spans = append(spans, token)
		case slices.Contains(namedValueParts, inner.member):
			inner.parts[inner.member] = token
		}
	}
	return spans
}

func isTextOrNumber(kind jsontext.Kind) bool { return kind == '"' || kind == '0' }

// readJSONToken reads the next token. For a text or a number, it also returns where that is, without any quotes.
func readJSONToken(decoder *jsontext.Decoder) (kind jsontext.Kind, token span, err error) {
	kind = decoder.PeekKind()
	if !isTextOrNumber(kind) {
		_, err = decoder.ReadToken()
		return kind, span{}, err
	}
	written, err := decoder.ReadValue()
	end := int(decoder.InputOffset())
	start := end - len(written)
	if kind == '"' {
		return kind, span{start + 1, end - 1}, err
	}
	return kind, span{start, end}, err
}

// hasJustReadName reports whether the last token was the name of a member, and not a value.
func hasJustReadName(decoder *jsontext.Decoder) bool {
	container, tokens := decoder.StackIndex(decoder.StackDepth())
	return container == '{' && tokens%2 == 1
}
