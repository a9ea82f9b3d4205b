package transform

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/table"
)

// This file finds the credentials inside a text. Each search takes time in
// proportion to the text, whatever that holds.

// span is the bytes of a text from start up to end.
type span struct{ start, end int }

// mostSpans bounds the work on one text. One that has more is masked up to its end.
const mostSpans = 10_000

// replaceSpans returns a text with Redacted in place of each span that can be a credential, or nil if none can.
func replaceSpans(text []byte, spans []span) []byte {
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	if len(spans) >= mostSpans {
		spans = append(spans[:mostSpans/2], span{spans[mostSpans/2].start, len(text)})
	}
	var replaced []byte
	done := 0
	for _, s := range spans {
		if s.start >= done && !isBlankOrSwitch(text[s.start:s.end]) {
			replaced = append(append(replaced, text[done:s.start]...), Redacted...)
			done = s.end
		} else if s.start < done {
			done = max(done, s.end)
		}
	}
	if replaced == nil {
		return nil
	}
	return append(replaced, text[done:]...)
}

func isSecretName(written []byte) bool {
	var buffer [64]byte
	name := appendPlainName(buffer[:0], written)
	return hasEnding(name, table.SecretEndings) || slices.Contains(table.SecretParameters, string(name))
}

// secretTails are the last three characters of the secret names.
var secretTails = func() (tails [1 << 15]bool) {
	for _, name := range slices.Concat(table.SecretEndings, table.SecretParameters) {
		tails[tailOf([]byte(name))] = true
	}
	return tails
}()

// tailOf packs the last three letters of a name, in either case. Punctuation among them is passed over.
func tailOf(name []byte) (tail int) {
	for i, letters := len(name)-1, 0; i >= 0 && letters < 3 && i >= len(name)-6; i-- {
		if name[i] != '_' && name[i] != '-' && name[i] != '.' {
			tail = tail<<5 | int(name[i]&31)
			letters++
		}
	}
	return tail
}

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
			if character == '=' && mayEndInSecretName(text[:at]) || sign == '@' && bytes.Contains(text[max(0, at-longestLogin):at], []byte("://")) {
				return true
			}
		}
	}
	return false
}

func mayEndInSecretName(text []byte) bool {
	const longestTail = 64
	if !secretTails[tailOf(text)] && bytes.IndexByte(text[max(0, len(text)-5):], '%') < 0 {
		return false
	}
	var buffer [longestTail]byte
	tail := appendPlainName(buffer[:0], text[max(0, len(text)-longestTail):])
	return hasEnding(tail, table.SecretEndings) || hasEnding(tail, table.SecretParameters)
}

var inParameterName = setOf(lowerCase + upperCase + digits + "_.-")

// secretParameters returns the values of a URL's secret parameters, and its
// password. They may be in a URL that is itself encoded, or in an encoded query.
// In a text that is not a URL as a whole, a space or a quote ends a value.
func secretParameters(text []byte, isURL bool) (spans []span) {
	if !mayHaveSecretParameter(text) {
		return nil
	}
	nameStart, follows := 0, byte('?') // A posted form begins with a name.
	if !isURL {
		follows = ' '
	}
	for i := 0; i < len(text) && len(spans) < mostSpans; {
		i += inParameterName.span(text[i:])
		if i == len(text) {
			break
		}
		character, width := firstCharacter(text[i:])
		name := text[nameStart:i]
		i += width
		switch {
		case inParameterName[character]:
			continue
		case character == '=' && isSecretName(name) && bytes.IndexByte([]byte("?&;#^="), follows) >= 0 && (isURL || follows != ';' || isSessionID(name)):
			value := span{i, i + valueLength(text[i:], width, follows, isURL)}
			if isURL || !bytes.HasPrefix(text[i:], []byte("=")) { // In a script, a&&password==b is a comparison.
				spans = append(spans, value)
				i = value.end
			}
		case character == ':' && bytes.HasPrefix(text[i:], []byte("//")):
			if login := urlLogin.FindSubmatchIndex(text[i:min(len(text), i+longestLogin)]); login != nil {
				spans = append(spans, span{i + login[2], i + login[3]})
			}
		}
		nameStart, follows = i, character
		if character == ';' && string(name) == "amp" {
			follows = '&'
		}
	}
	return spans
}

const longestLogin = 300

var urlLogin = regexp.MustCompile(`^//[^\s/?#:@'"]*:([^\s/?#'"]+)@`)

func isSessionID(name []byte) bool { return bytes.EqualFold(name, []byte("jsessionid")) }

// valueLength returns where a parameter's value ends. A separator counts only if
// it is encoded no more often than the equals sign, which took signWidth bytes.
func valueLength(text []byte, signWidth int, follows byte, isURL bool) int {
	separators := "&"
	switch follows {
	case ';':
		separators = "&?;"
	case '^', '=':
		separators = "&^"
	}
	for i := 0; i < len(text); {
		character, width := firstCharacter(text[i:])
		isSeparator := width <= signWidth && strings.IndexByte(separators, character) >= 0
		endsURL := !isURL && width == 1 && (character <= ' ' || strings.IndexByte("\"'`<>\\", character) >= 0)
		if isSeparator || endsURL {
			return i
		}
		i += width
	}
	return len(text)
}

// A payload is a row as XML, a probe's parameters, or JSON. It may hold another payload, escaped.
var (
	xmlTag    = regexp.MustCompile(`(<|&(?:amp;)*lt;)([\w.]+)((?:\s+[\w:.-]+=(?:"[^"<]*"|'[^'<]*'|&(?:amp;)*quot;[^<>&]*&(?:amp;)*quot;))*)\s*(/?)(?:>|&(?:amp;)*gt;)`)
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
	spans = append(spans, secretsInXML(text)...)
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

// hasSecretWord spares most payloads the regular expressions.
func hasSecretWord(text []byte) bool {
	plain := appendPlainName(make([]byte, 0, len(text)), text)
	isIn := func(word string) bool { return bytes.Contains(plain, []byte(word)) }
	return slices.ContainsFunc(table.SecretEndings, isIn) || slices.ContainsFunc(table.SecretParameters, isIn)
}

// pair is a name, a type and a value among the elements of a row, as a property has them.
type pair struct{ name, kind, value span }

func secretsInXML(text []byte) (spans []span) {
	var property pair
	endRow := func() {
		if isSecretProperty(property.name.of(text), property.kind.of(text)) {
			spans = append(spans, property.value)
		}
		property = pair{}
	}
	for at := 0; at < len(text) && len(spans) < mostSpans; {
		match := xmlTag.FindSubmatchIndex(text[at:])
		if match == nil {
			break
		}
		group := func(n int) span { return span{at + match[2*n], at + match[2*n+1]} }
		opening, name, attributes, isEmpty := group(1).of(text), group(2).of(text), group(3), len(group(4).of(text)) > 0
		at += match[1]
		spans = append(spans, secretAttributes(text, name, attributes)...)
		if isEmpty {
			continue
		}
		if isSecretName(name) {
			body := span{at, at + elementLength(text[at:], opening, name)}
			spans = append(spans, withoutCDATA(text, body))
			at = body.end
			continue
		}
		part := map[string]*span{"name": &property.name, "type": &property.kind, "value": &property.value}[string(name)]
		if part == nil {
			continue
		}
		if *part != (span{}) { // The next row has begun.
			endRow()
		}
		*part = withoutCDATA(text, span{at, at + leafLength(text[at:], opening)})
		at = max(at, part.end)
	}
	endRow()
	return spans
}

// elementLength returns where an element's content ends. That of one which is cut short is all the rest.
func elementLength(text, opening, name []byte) int {
	if end := bytes.Index(text, slices.Concat(opening, []byte("/"), name)); end >= 0 {
		return end
	}
	return len(text)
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

func secretHeaders(text []byte) []span {
	return append(secretParameters(text, false), secretPairs(text, header)...)
}
