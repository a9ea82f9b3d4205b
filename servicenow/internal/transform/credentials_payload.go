package transform

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// A payload is a row as XML, a probe's parameters, or JSON. It may hold another payload, escaped.
var (
	xmlTag    = regexp.MustCompile(`(<|&(?:amp;)*lt;)([\w.:-]+)((?:\s+[\w:.-]+=(?:"[^"<]*"|'[^'<]*'|&(?:amp;)*quot;[^<>&]*&(?:amp;)*quot;))*)\s*(/?)(?:>|&(?:amp;)*gt;)`)
	attribute = regexp.MustCompile(`([\w:.-]+)=(?:"([^"]*)"|'([^']*)'|&(?:amp;)*quot;([^&]*)&)`)
	jsonPairs = []*regexp.Regexp{
		regexp.MustCompile(`"([\w.-]+)"\s*:\s*"((?:[^"\\]|\\.)*)"`),
		regexp.MustCompile(`\\"([\w.-]+)\\"\s*:\s*\\"((?:[^"\\]|\\[^"\\]|\\\\\\?.)*)\\"`),
	}
)

// secretsInPayload returns the values of the secret columns, properties and parameters in a payload.
func secretsInPayload(text []byte) []span {
	spans := secretParameters(text, false)
	if !hasSecretWord(text) {
		return spans
	}
	spans = slices.Concat(spans, secretsInXML(text), secretsInJSON(text))
	for _, pair := range jsonPairs {
		spans = append(spans, secretPairs(text, pair)...)
	}
	return spans
}

// secretPairs returns the values, in the matches of a name and a value, that have a secret name.
func secretPairs(text []byte, pair *regexp.Regexp) (spans []span) {
	for at := 0; len(spans) < mostSpans; {
		match := pair.FindSubmatchIndex(text[at:])
		if match == nil {
			break
		}
		if isSecretName(text[at+match[2] : at+match[3]]) {
			spans = append(spans, span{at + match[4], at + match[5]})
		}
		at += match[1]
	}
	return spans
}

func (s span) of(text []byte) []byte { return text[s.start:s.end] }

// matchedGroups returns the groups that took part in a match.
func matchedGroups(match []int) (groups []span) {
	for i := 2; i < len(match); i += 2 {
		if match[i] >= 0 {
			groups = append(groups, span{match[i], match[i+1]})
		}
	}
	return groups
}

var (
	secretWords     = slices.Concat(catalog.SecretEndings, catalog.SecretParameters, catalog.SecretPropertyEndings)
	secretWordTails = tailsOf(secretWords)
	inPlainName     = setOf(lowerCase + upperCase + digits)
)

// hasSecretWord spares most payloads the regular expressions. It looks closer only where the last three letters could end such a word.
func hasSecretWord(text []byte) bool {
	const longestWord = 32
	var buffer [1024]byte
	plain, tail := buffer[:0], 0 // as appendPlainName would make it; the newest letter is highest in tail, as in tailOf
	for i := 0; i < len(text); i++ {
		character := text[i]
		if character == '%' {
			var width int
			character, width = firstCharacter(text[i:])
			i += width - 1
		}
		if !inPlainName[character] {
			continue
		}
		if len(plain) == len(buffer) {
			plain = append(buffer[:0], plain[len(plain)-longestWord:]...)
		}
		plain, tail = append(plain, character|lowerCaseBit), tail>>5|int(character&31)<<10
		if secretWordTails[tail] && hasEnding(plain, secretWords) {
			return true
		}
	}
	return false
}

// lowerCaseBit makes a letter lower case, and leaves a digit as it is.
const lowerCaseBit = 'a' - 'A'

// namedValue is a row that says what its values are of, as a property, a header or an audit row does. It has the place of each such part.
type namedValue map[string]span

var (
	valueParts      = append([]string{"value"}, catalog.AuditValueColumns...)
	namingParts     = append([]string{"name", "key"}, catalog.AuditFieldColumns...)
	namedValueParts = slices.Concat(valueParts, namingParts, []string{"type"})
)

// secrets returns the row's values if they are secret.
func (row namedValue) secrets(text []byte) (spans []span) {
	isSecret := isSecretProperty(row["name"].of(text), row["type"].of(text)) ||
		slices.ContainsFunc(namingParts, func(part string) bool { return isSecretName(row[part].of(text)) })
	for _, part := range valueParts {
		if value, isThere := row[part]; isThere && isSecret {
			spans = append(spans, value)
		}
	}
	return spans
}

// secretsInJSON returns all that lies beneath a secret name, and the secret named values, as far as a text is JSON.
func secretsInJSON(text []byte) (spans []span) {
	type container struct {
		isSecret bool
		member   string // of an object, the last that was named
		parts    namedValue
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	open := []container{{parts: namedValue{}}}
	for len(spans) < mostSpans {
		inner := &open[len(open)-1]
		isSecret := inner.isSecret || isSecretName([]byte(inner.member))
		if kind := decoder.PeekKind(); kind != '"' && kind != '0' {
			if _, err := decoder.ReadToken(); err != nil {
				break
			}
			switch kind {
			case '{', '[':
				open = append(open, container{isSecret: isSecret, parts: namedValue{}})
			case '}', ']':
				spans, open = append(spans, inner.parts.secrets(text)...), open[:len(open)-1]
			default:
			}
			continue
		}
		scalar, err := decoder.ReadValue()
		if err != nil {
			break
		}
		value := span{int(decoder.InputOffset()) - len(scalar), int(decoder.InputOffset())}
		if scalar.Kind() == '"' {
			value = span{value.start + 1, value.end - 1}
		}
		switch kind, tokens := decoder.StackIndex(decoder.StackDepth()); {
		case kind == '{' && tokens%2 == 1:
			inner.member = string(value.of(text))
		case isSecret:
			spans = append(spans, value)
		case slices.Contains(namedValueParts, inner.member):
			inner.parts[inner.member] = value
		}
	}
	return spans
}

func secretsInXML(text []byte) (spans []span) {
	const mostUnclosed = 100 // Each costs a search of the rest.
	row, unclosed := namedValue{}, 0
	for at := 0; at < len(text) && len(spans) < mostSpans; {
		match := xmlTag.FindSubmatchIndex(text[at:])
		if match == nil {
			break
		}
		group := func(n int) span { return span{at + match[2*n], at + match[2*n+1]} }
		opening, name, attributes, isEmpty := group(1).of(text), group(2).of(text), group(3), len(group(4).of(text)) > 0
		at += match[1]
		spans = append(spans, secretAttributes(text, name, attributes)...)
		switch {
		case isEmpty:
		case isSecretName(name) && unclosed == mostUnclosed:
			return append(spans, span{at, len(text)})
		case isSecretName(name):
			length, isElement := elementLength(text[at:], opening, name)
			if !isElement {
				unclosed++
			}
			spans = append(spans, withoutCDATA(text, span{at, at + length}))
			at += length
		case slices.Contains(namedValueParts, string(name)):
			if _, isTaken := row[string(name)]; isTaken { // The next row has begun.
				spans, row = append(spans, row.secrets(text)...), namedValue{}
			}
			row[string(name)] = withoutCDATA(text, span{at, at + leafLength(text[at:], opening)})
			at = max(at, row[string(name)].end)
		}
	}
	return append(spans, row.secrets(text)...)
}

// elementLength returns where an element's content ends. That of one which is cut short is all the
// rest. A tag that is not closed within the text around it is only prose, as in "send <token> to me".
func elementLength(text, opening, name []byte) (length int, isElement bool) {
	length = bytes.Index(text, slices.Concat(opening, []byte("/"), name))
	isClosed := length >= 0
	if !isClosed {
		length = len(text)
	}
	content := bytes.TrimSpace(text[:length])
	switch {
	case bytes.HasPrefix(content, []byte(cdataStart)):
	case bytes.Contains(content, []byte(cdataEnd)) && !bytes.Contains(content, []byte(cdataStart)),
		bytes.Contains(content, []byte("</")) && (!isClosed || opening[0] != '<'):
		return 0, false
	}
	return length, true
}

const cdataStart, cdataEnd = "<![CDATA[", "]]>"

// leafLength returns where the text of an element ends, which is at the next tag unless it is CDATA.
func leafLength(text, opening []byte) int {
	end := bytes.Index(text, opening)
	if bytes.HasPrefix(text, []byte(cdataStart)) {
		end = bytes.Index(text, []byte(cdataEnd+"<"))
		if end >= 0 {
			end += len(cdataEnd)
		}
	}
	if end < 0 {
		return len(text)
	}
	return end
}

func withoutCDATA(text []byte, body span) span {
	if bytes.HasPrefix(body.of(text), []byte(cdataStart)) && bytes.HasSuffix(body.of(text)[len(cdataStart):], []byte(cdataEnd)) {
		return span{body.start + len(cdataStart), body.end - len(cdataEnd)}
	}
	return body
}

// secretAttributes returns those of a tag that are secret: by their own name, as the
// display value of a secret column, or as the value in <parameter name="password" value="…"/>.
func secretAttributes(text, tag []byte, attributes span) (spans []span) {
	values := map[string]span{}
	for _, match := range attribute.FindAllSubmatchIndex(attributes.of(text), mostSpans) {
		groups := matchedGroups(match)
		name := groups[0].of(attributes.of(text))
		value := span{attributes.start + groups[1].start, attributes.start + groups[1].end}
		values[string(name)] = value
		if isSecretName(name) || string(name) == "display_value" && isSecretName(tag) {
			spans = append(spans, value)
		}
	}
	if isSecretName(values["name"].of(text)) {
		spans = append(spans, values["value"])
	}
	return spans
}

// header matches one in a log of requests, which has them as lines, as JSON or as {Name=value, Name=value}.
var header = regexp.MustCompile(`([\w-]+)"?\s*[:=]\s*"?((?:[^"\r\n,}]|,[^\s"])*)`)

// digestHeader matches the one kind of value that has quotes and commas in it.
var digestHeader = regexp.MustCompile(`([\w-]+)\s*[:=]\s*(Digest (?:\w+=(?:"[^"]*"|\w+),? *)*\w+=(?:"[^"]*"|\w+))`)

func secretHeaders(text []byte) []span {
	return slices.Concat(secretParameters(text, false), secretPairs(text, header), secretPairs(text, digestHeader), secretsInJSON(text))
}
