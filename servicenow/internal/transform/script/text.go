package script

import (
	"encoding/base64"
	"regexp"
	"strconv"
	"strings"

	"github.com/tdewolff/parse/v2/js"
)

// This file works out the texts that a script spells out, or puts together from constants.

// concat returns some values as one text. That is unknown unless each of them is a known text.
func concat(parts []value) value {
	var texts []string
	for _, part := range parts {
		if !part.isText {
			return value{}
		}
		texts = append(texts, part.text)
	}
	return joinTexts(texts, "")
}

// joinTexts is strings.Join, but never builds a text that is too long to keep.
func joinTexts(texts []string, between string) value {
	length := len(between) * (len(texts) - 1)
	for _, text := range texts {
		length += len(text)
	}
	if length > longestText {
		return value{}
	}
	return textValue(strings.Join(texts, between))
}

// inQuotes returns the text of a string token.
func inQuotes(token []byte) []byte { return token[1 : len(token)-1] }

// inTemplatePart returns the text of a template's token that ends with ${.
func inTemplatePart(token []byte) []byte { return token[1 : len(token)-len("${")] }

// inTemplateTail returns the text of a template's last token.
func inTemplateTail(token []byte) []byte { return token[1 : len(token)-len("`")] }

// longestLiteral is the bytes of a string token that could still be a short text, if each letter is escaped.
const longestLiteral = len(`\u0061`) * longestText

func literalValue(e *js.LiteralExpr) value {
	if e.TokenType == js.TrueToken || e.TokenType == js.FalseToken || js.IsNumeric(e.TokenType) {
		return textValue(string(e.Data))
	}
	if e.TokenType != js.StringToken || len(e.Data) > longestLiteral {
		return value{}
	}
	written := string(inQuotes(e.Data))
	v := textValue(escape.ReplaceAllStringFunc(written, unescape))
	v.origin = &e.Data[0]
	return v
}

var escape = regexp.MustCompile(`\\(x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|[0-3][0-7]{2}|.)`)

// unescape returns the character that an escape stands for. A backslash that means nothing is dropped.
func unescape(escaped string) string {
	character, _, _, err := strconv.UnquoteChar(escaped, 0)
	if err != nil {
		return escaped[1:]
	}
	return string(character)
}

// textFrom returns the text that a call puts together from constants, in the usual ways of hiding a word.
func textFrom(method string, object value, arguments []value) value {
	first := value{text: ","} // That is what join takes if it has no argument.
	if len(arguments) > 0 {
		first = arguments[0]
	}
	switch {
	case method == "join" && object.items != nil:
		return object.items.joined(first.text)
	case method == "reverse":
		return value{items: object.items.reversed()}
	case method == "fromCharCode":
		return fromCharCodes(arguments)
	case method == "base64Decode" && first.isText:
		decoded, _ := base64.StdEncoding.DecodeString(first.text) // What it could decode will do.
		return textValue(string(decoded))
	case !object.isText: // The rest are methods of a string.
		return value{}
	case method == "split":
		return value{items: splitOf(object.text, first.text)}
	case method == "concat":
		return concat(append([]value{object}, arguments...))
	case method == "replace" && len(arguments) == 2 && first.isText:
		return textValue(strings.Replace(object.text, first.text, arguments[1].text, 1))
	case method == "toLowerCase", method == "toString", method == "trim":
		return textValue(strings.ToLower(strings.TrimSpace(object.text)))
	}
	return value{}
}

func fromCharCodes(codes []value) value {
	var characters []rune
	for _, code := range codes {
		number, _ := strconv.ParseInt(code.text, 0, 32)
		characters = append(characters, rune(number))
	}
	return textValue(string(characters))
}
