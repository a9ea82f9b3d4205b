package transform

import (
	"bytes"
	"regexp"
	"slices"
)

// This file finds the credentials in XML. It uses no parser, as the XML may be cut short, or escaped inside other XML.

// The signs of XML, as they are or escaped any number of times.
const (
	tagOpening   = `<|&(?:amp;)*lt;`
	tagClosing   = `>|&(?:amp;)*gt;`
	escapedQuote = `&(?:amp;)*quot;`
	inAttribute  = `"[^"<]*"|'[^'<]*'|` + escapedQuote + `[^<>&]*` + escapedQuote
)

var (
	// startTag has a group for each of the opening, the name, the attributes, and the slash of an empty element.
	startTag = regexp.MustCompile(
		`(` + tagOpening + `)([\w.:-]+)((?:\s+[\w:.-]+=(?:` + inAttribute + `))*)\s*(/?)(?:` + tagClosing + `)`)
	// attribute has a group for its name, and one for its value in each kind of quotes.
	attribute = regexp.MustCompile(`([\w:.-]+)=(?:"([^"]*)"|'([^']*)'|` + escapedQuote + `([^&]*)&)`)
)

const cdataStart, cdataEnd = "<![CDATA[", "]]>"

// xmlTag is the start of an element.
type xmlTag struct {
	opening    []byte // <, or its escape
	name       []byte
	attributes span
	isEmpty    bool
	end        int
}

// nextTag returns the first start of an element from some place on.
func nextTag(text []byte, from int) (tag xmlTag, isFound bool) {
	match := startTag.FindSubmatchIndex(text[from:])
	if match == nil {
		return xmlTag{}, false
	}
	group := func(number int) span { return groupIn(match, number).movedBy(from) }
	return xmlTag{
		opening:    group(1).of(text),
		name:       group(2).of(text),
		attributes: group(3),
		isEmpty:    len(group(4).of(text)) > 0,
		end:        group(0).end,
	}, true
}

// maxUnclosed is how many secret tags may turn out to be prose, before all the rest is masked.
// Each costs a search of the rest.
const maxUnclosed = 100

// secretsInXML returns the content of each secret element, the secret attributes, and the secret named values.
func secretsInXML(text []byte) (spans []span) {
	row := namedValue{}
	unclosed := 0
	for at := 0; len(spans) < maxSpans; {
		tag, isFound := nextTag(text, at)
		if !isFound {
			break
		}
		at = tag.end
		spans = append(spans, secretAttributes(text, tag)...)

		switch {
		case tag.isEmpty:
		case isSecretName(tag.name):
			if unclosed == maxUnclosed {
				return append(spans, span{at, len(text)})
			}
			length, isElement := elementLength(text[at:], tag)
			if !isElement {
				unclosed++
			}
			spans = append(spans, withoutCDATA(text, span{at, at + length}))
			at += length
		case slices.Contains(namedValueParts, string(tag.name)):
			part := string(tag.name)
			if _, isTaken := row[part]; isTaken { // The next row has begun.
				spans = append(spans, row.secrets(text)...)
				row = namedValue{}
			}
			row[part] = withoutCDATA(text, span{at, at + leafLength(text[at:], tag)})
			at = row[part].end
		}
	}
	return append(spans, row.secrets(text)...)
}

// elementLength returns where an element's content ends. That of one which is cut short is all the
// rest. A tag that is not closed within the text around it is only prose, as in "send <token> to me".
func elementLength(text []byte, tag xmlTag) (length int, isElement bool) {
	endTag := slices.Concat(tag.opening, []byte("/"), tag.name)
	content, _, isClosed := bytes.Cut(text, endTag)
	if hasAnyPrefix(bytes.TrimSpace(content), cdataStart) {
		return len(content), true
	}

	has := func(sign string) bool { return bytes.Contains(content, []byte(sign)) }
	isEscaped := tag.opening[0] != '<'
	leavesCDATA := has(cdataEnd) && !has(cdataStart)
	leavesElement := has("</") && (!isClosed || isEscaped)
	if leavesCDATA || leavesElement {
		return 0, false
	}
	return len(content), true
}

// leafLength returns where the text of an element ends, which is at the next tag unless it is CDATA.
func leafLength(text []byte, tag xmlTag) int {
	if !hasAnyPrefix(text, cdataStart) {
		content, _, _ := bytes.Cut(text, tag.opening)
		return len(content)
	}
	content, _, isClosed := bytes.Cut(text, []byte(cdataEnd+"<"))
	if !isClosed {
		return len(text)
	}
	return len(content) + len(cdataEnd)
}

// withoutCDATA returns what is inside a body that is one section of CDATA, and any other body as it is.
func withoutCDATA(text []byte, body span) span {
	inner, isCDATA := bytes.CutPrefix(body.of(text), []byte(cdataStart))
	if isCDATA && bytes.HasSuffix(inner, []byte(cdataEnd)) {
		return span{body.start + len(cdataStart), body.end - len(cdataEnd)}
	}
	return body
}

// secretAttributes returns those of a tag that are secret: by their own name, as the
// display value of a secret column, or as the value in <parameter name="password" value="…"/>.
func secretAttributes(text []byte, tag xmlTag) (spans []span) {
	attributes := tag.attributes.of(text)
	values := map[string]span{}
	for _, match := range attribute.FindAllSubmatchIndex(attributes, maxSpans) {
		name := groupIn(match, 1).of(attributes)
		value, _ := firstGroupIn(match, 2)
		value = value.movedBy(tag.attributes.start)
		values[string(name)] = value

		displaysSecret := string(name) == "display_value" && isSecretName(tag.name)
		if isSecretName(name) || displaysSecret {
			spans = append(spans, value)
		}
	}
	if isSecretName(values["name"].of(text)) {
		spans = append(spans, values["value"])
	}
	return spans
}
