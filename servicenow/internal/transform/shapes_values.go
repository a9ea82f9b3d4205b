package transform

import (
	"bytes"
	"regexp"
	"unicode"
)

// This file finds where the value of a pair ends.

// judgedBytes is how much of a value is looked at to judge it. That keeps a pass linear.
const judgedBytes = 256

// value is the value of a pair, as far as it is judged, and without any quotes. It is empty if there is none.
type value struct {
	span
	closing   string // the quote that ends it, if it has one
	isContent bool   // of an element, or a whole line
}

func (v value) isQuoted() bool { return v.closing != "" || v.isContent }

var quotes = []struct{ opening, closing string }{
	{opening: `"`, closing: `"`},
	{opening: `'`, closing: `'`},
	{opening: "`", closing: "`"},
	{opening: `\"`, closing: `\"`},
	{opening: `\\\"`, closing: `\\\"`},
	{opening: "“", closing: "”"},
	{opening: "‘", closing: "’"},
	{opening: "&quot;", closing: "&quot;"},
	{opening: "&#34;", closing: "&#34;"},
	{opening: "%22", closing: "%22"},
}

// valueOf returns the value that follows a pair's separator.
func (s *scan) valueOf(p pair) value {
	text := s.text[p.value:]
	if p.separator == element {
		return value{span: s.contentOf(p.value), isContent: true}
	}
	for _, quote := range quotes {
		if bytes.HasPrefix(text, []byte(quote.opening)) {
			return s.quoted(p, p.value+len(quote.opening), quote.closing)
		}
	}
	if isODBC := p.separator == tightEquals && text[0] == '{' && !hasAnyPrefix(text, "{{"); isODBC {
		if inner := s.quoted(p, p.value+1, "}"); !isPlainWord(inner.of(s.text)) && !isSecretName(inner.of(s.text)) {
			return inner
		}
	}
	bare := value{span: span{p.value, p.value + s.bareLength(p)}}
	if s.isPassphraseLabel(p) && isPlainWord(bare.of(s.text)) && !isOrdinaryWord(bare.of(s.text)) {
		line, _, _ := bytes.Cut(s.ahead(p.value, judgedBytes), []byte("\n"))
		return value{span: span{p.value, p.value + len(bytes.TrimSpace(line))}, isContent: true}
	}
	return bare
}

// isPassphraseLabel reports whether a value may be several words.
func (s *scan) isPassphraseLabel(p pair) bool {
	return p.separator == colon && string(p.name.of(s.text)) == "Passphrase"
}

// quoted returns a value from after its opening quote. It is empty if that quote ends a string of some code instead.
func (s *scan) quoted(p pair, start int, closing string) value {
	head := s.ahead(start, judgedBytes)
	endsString := !p.isQuoted && hasAnyPrefix(trimBlanks(head), "+", ",", ")", ";", ". ", "\r", "\n")
	if endsString { // as in "password=" + x
		head = nil
	}
	return value{span: span{start, start + quotedLength(head, closing)}, closing: closing}
}

// quotedLength counts up to a closing quote. A value that is cut short takes the rest of its line.
func quotedLength(text []byte, closing string) int {
	end := 0
	for end < len(text) && text[end] != '\n' && !bytes.HasPrefix(text[end:], []byte(closing)) {
		if text[end] == '\\' {
			end++
		}
		end++
	}
	return min(end, len(text))
}

// contentOf returns the text of an XML element.
// It is empty for a tag that is only prose, as in "send <token> to me".
func (s *scan) contentOf(start int) span {
	text := s.ahead(start, maxHeaderLength)
	if content, isCDATA := bytes.CutPrefix(text, []byte(cdataStart)); isCDATA {
		content, _, _ = bytes.Cut(content, []byte(cdataEnd))
		return span{start + len(cdataStart), start + len(cdataStart) + len(content)}
	}
	opening := "<"
	if s.text[start-1] == ';' {
		opening = "&lt;"
	}
	content, rest, _ := bytes.Cut(text, []byte(opening))
	isClosed := bytes.HasPrefix(rest, []byte("/")) && !bytes.Contains(content, []byte(cdataEnd))
	if !isClosed || len(bytes.TrimSpace(content)) == 0 {
		return span{start, start}
	}
	return span{start, start + len(content)}
}

// These end a value that has no quotes.
var (
	nextPair     = regexp.MustCompile(`^[;,&^|][A-Za-z_][\w. -]{0,30}[=:]`)
	nextFormLine = regexp.MustCompile(`^[;,][A-Z][a-z]+: `)
	simpleTag    = regexp.MustCompile(`^</?[a-z]+ ?/?>`)
	endsOfString = []string{`\r`, `\n`, `\"`, "&lt;", "&nbsp;", `",`, `"}`, `"]`, `")`, `,"`}
	// connectionValue may have spaces in it. It ends where the next setting begins.
	connectionValue = regexp.MustCompile(`^[^;\r\n"]+;`)
	connectionStart = regexp.MustCompile(`=[^;=\r\n]*; ?$`)
)

// endsValue reports whether a value ends where some text begins. next is the pattern of a pair that may follow it.
func endsValue(rest []byte, next *regexp.Regexp) bool {
	switch rest[0] {
	case '<':
		return bytes.IndexByte(rest, '>') > 0 && simpleTag.Match(rest)
	case '\\', '"':
		return hasAnyPrefix(rest, endsOfString...)
	case ';', ',', '&', '^', '|':
		return hasAnyPrefix(rest, endsOfString...) || next.Match(rest)
	}
	return false
}

// bareLength returns the length of a value without quotes, as far as it is judged.
func (s *scan) bareLength(p pair) int {
	text := s.ahead(p.value, judgedBytes)
	if p.separator == tightEquals && s.isInConnectionString(p) {
		if value := connectionValue.Find(text); value != nil {
			return len(value) - 1
		}
	}
	if end := bytes.IndexFunc(text, endsWord); end >= 0 {
		text = s.ahead(p.value, end)
	}
	ending := nextPair
	standsApart := s.text[p.value-1] == ' '
	if standsApart && p.separator != looseEquals { // Then it is in no tight list of pairs.
		ending = nextFormLine
	}
	for i := range text {
		if endsValue(s.ahead(p.value+i, longestName), ending) {
			return i
		}
	}
	trimmed := bytes.TrimRight(text, `.,;)}]"'`)
	hasOpenBracket := bytes.Count(trimmed, []byte("(")) > bytes.Count(trimmed, []byte(")"))
	if hasOpenBracket && hasAnyPrefix(text[len(trimmed):], ")") { // That bracket is a part of the value.
		return len(trimmed) + 1
	}
	return len(trimmed)
}

func endsWord(c rune) bool { return unicode.IsSpace(c) || c == '。' || c == '，' || c == '、' }

func (s *scan) isInConnectionString(p pair) bool {
	before := s.behind(p.name.start, judgedBytes)
	return bytes.HasSuffix(bytes.TrimRight(before, " "), []byte(";")) && connectionStart.Match(before)
}

// whole returns all of a value that was too long to be judged whole.
func (s *scan) whole(v value) span {
	const slack = 8 // for the punctuation that was trimmed
	switch {
	case v.end-v.start < judgedBytes-slack || v.isContent:
		return v.span
	case v.closing != "":
		return span{v.start, v.start + quotedLength(s.text[v.start:], v.closing)}
	}
	return span{v.start, s.takeWhile(v.end, &inBearerToken).end}
}
