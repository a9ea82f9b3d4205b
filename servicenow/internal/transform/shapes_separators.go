package transform

import (
	"bytes"
	"regexp"
	"slices"
)

// This file reads what stands between a secret name and its value.

type separator int

const (
	noSeparator separator = iota
	tightEquals           // password=x
	looseEquals           // password = x
	colon                 // Password: x
	flag                  // --password x
	element               // <password>x
	// weakSeparator is one that ordinary text has as well:
	// "password is x", "password x", a colon that ends its line, or an argument.
	weakSeparator
	// faintSeparator is one that ordinary text mostly has:
	// "password to x", "password - x", or the next cell of a table.
	faintSeparator
)

const (
	longestSeparator = 160
	// longestNamespace has room for the start of a tag, as in &lt;soapenv:
	longestNamespace = 12
)

var (
	// nameQuotes close a name, in JSON as it is, and as it is escaped in a string, a page or a URL.
	nameQuotes = []string{`"`, `'`, `\"`, `\\\"`, "&quot;", "&#34;", "%22"}
	colons     = []string{":", "：", "%3A", "%3a"}
	// equalSigns has the form in which the platform stores one in HTML.
	equalSigns = []string{"=", "&#61;"}
)

// A row may have a secret name in one part, and its value in the next.
var (
	namedValueSeparator = regexp.MustCompile(`^(?:` +
		`\\?"\s*,\s*\\?"[Vv]alue\\?"\s*:\s*|` + // in JSON
		`["'](?:\s+\w+="[^"]*")*?\s+value=|` + // in the attributes of XML
		`["']?\r?\n\s+value: +|` + // in YAML
		`"\r?\n\r?\n)`) // in a part of a posted form
	namedValueTag    = regexp.MustCompile(`^(?:</\w+>\s*<value>|["']>)`)
	elementSeparator = regexp.MustCompile(`^(?:\s[^<>]*[^/<>])?(?:>|&gt;)`)
)

// separatorReader takes the text that follows a name.
// It returns the separator with which that begins, and the text after it.
type separatorReader func(s *scan, p pair, after []byte) (separator, []byte)

// separatorReaders are tried in order.
var separatorReaders = []separatorReader{(*scan).signSeparator, (*scan).structureSeparator, (*scan).proseSeparator}

// readSeparator finds where a pair's value starts, if the name has one.
func (s *scan) readSeparator(p *pair) {
	after := s.ahead(p.name.end, longestSeparator)
	_, p.isQuoted = cutAnyPrefix(after, nameQuotes)

	for _, read := range separatorReaders {
		var rest []byte
		p.separator, rest = read(s, *p, after)
		if p.separator != noSeparator {
			p.value = p.name.end + len(after) - len(rest)
			return
		}
	}
}

// signSeparator reads a colon or an equals sign.
func (s *scan) signSeparator(p pair, after []byte) (separator, []byte) {
	closed, _ := cutAnyPrefix(after, nameQuotes)
	closed, _ = cutAnyPrefix(closed, []string{"]", "`", "**", "*", " value", " Value"})
	sign, hasBreak := skipMarkup(closed)
	isTight := len(sign) == len(closed)

	isOtherSign := hasAnyPrefix(sign, "==", "::", "://") // a comparison, a scope or an address
	if hasBreak || isOtherSign || (p.isQuoted && s.followsQuestionMark(p.name)) {
		return noSeparator, nil
	}
	if rest, isAssigned := cutAnyPrefix(sign, []string{"=>", ":="}); isAssigned {
		return looseEquals, trimBlanks(rest)
	}
	if rest, isAssigned := cutAnyPrefix(sign, equalSigns); isAssigned {
		switch {
		case !isTight:
			return looseEquals, trimBlanks(rest)
		case hasAnyPrefix(rest, " "): // The value may be empty, and the next word something else.
			return weakSeparator, trimBlanks(rest)
		}
		return tightEquals, rest
	}
	if rest, hasColon := cutAnyPrefix(sign, colons); hasColon {
		return afterColon(p, rest)
	}
	return noSeparator, nil
}

// followsQuestionMark reports whether a quoted name is a branch of ?:, rather than after a question.
func (s *scan) followsQuestionMark(name span) bool {
	before := bytes.TrimRight(s.behind(name.start, len(` ? "`)), `"'`)
	return bytes.HasSuffix(before, []byte("?")) || bytes.HasSuffix(before, []byte(" ? "))
}

var (
	// blockScalar begins a value of YAML on the next line.
	blockScalar = regexp.MustCompile(`^ [|>][+-]?\r?\n +`)
	// aside is one such as "(temporary)".
	aside = regexp.MustCompile(`^\([\pL ]+\)(?:\s+|$)`)
)

// afterColon is the rest of signSeparator, for the text that follows a colon.
func afterColon(p pair, text []byte) (separator, []byte) {
	if p.isQuoted {
		text = bytes.TrimLeft(text, " \t\r\n")
		if hasAnyPrefix(text, "{", "[") { // readJSON finds what lies beneath it.
			return noSeparator, nil
		}
		return colon, text
	}
	if hasAnyPrefix(text, " |", " >") && blockScalar.Match(text) {
		return colon, text[len(blockScalar.Find(text)):]
	}
	text, _ = cutAnyPrefix(text, []string{"** ", "- "})
	text, hasBreak := skipMarkup(text)
	if hasBreak {
		return weakSeparator, text
	}
	if hasAnyPrefix(text, "(") && aside.Match(text) {
		return weakSeparator, text[len(aside.Find(text)):]
	}
	return colon, text
}

// structureSeparator reads the separators of XML, of rows with a name and a value, of calls and of command lines.
func (s *scan) structureSeparator(p pair, after []byte) (separator, []byte) {
	past := func(pattern *regexp.Regexp) []byte { return after[len(pattern.Find(after)):] }
	closed, _ := cutAnyPrefix(after, nameQuotes)
	isFirstArgument := p.isQuoted && bytes.Contains(s.behind(p.name.start, len(`( "`)), []byte("("))
	switch {
	case isTagStart(s.behind(p.name.start, longestNamespace)) && elementSeparator.Match(after):
		return element, past(elementSeparator)
	case hasAnyPrefix(after, "</", `">`, `'>`) && s.isNamePart(p.name) && namedValueTag.Match(after):
		return element, past(namedValueTag)
	case hasAnyPrefix(after, `"`, `\"`, `'`, "\r", "\n") && namedValueSeparator.Match(after):
		return colon, past(namedValueSeparator)
	case isFirstArgument && hasAnyPrefix(trimBlanks(closed), ","):
		return weakSeparator, trimBlanks(trimBlanks(closed)[1:])
	case s.text[p.name.start] == '-' && hasAnyPrefix(after, " ", "\t"):
		return flag, trimBlanks(after)
	}
	return noSeparator, nil
}

// isNamePart reports whether a name is an element's text, or its attribute name or key.
// In a form, type="password" is none.
func (s *scan) isNamePart(name span) bool {
	before := bytes.TrimRight(s.behind(name.start, len(`name="`)), `"'`)
	isItsEnd := func(end string) bool { return bytes.HasSuffix(before, []byte(end)) }
	return slices.ContainsFunc([]string{">", "name=", "key="}, isItsEnd)
}

// isTagStart reports whether a text ends with the start of an XML tag, and any namespace.
func isTagStart(before []byte) bool {
	if bytes.HasSuffix(before, []byte(":")) {
		before = bytes.TrimRight(before[:len(before)-1], lettersAndDigits)
	}
	return bytes.HasSuffix(before, []byte("<")) || bytes.HasSuffix(before, []byte("&lt;"))
}

var (
	// telling says what a password is, as in "the password for jo has been reset to".
	telling = regexp.MustCompile(`(?i)^(?: for(?: \S+){1,3}?)? ` +
		`(?:(?:has been |was |is |will be )?(?:set|reset|changed) to|is now|is|was|will be)(?::|\b)`)
	// qualifiedLabel is one such as "Password (temporary):" or "Password for the VPN:".
	qualifiedLabel = regexp.MustCompile(`(?i)^ (?:\([^()\n]{1,30}\) ?|for(?: [^\s:(]+){1,4}):`)
	// setting comes before a name in "reset the password to".
	setting = regexp.MustCompile(`(?i)(?:set|chang\w+) (?:\S+ ){0,3}$`)

	wordWithNumber = regexp.MustCompile(`^\pL\p{Ll}+\d+\b`)

	// tellingStarts spare most texts telling and qualifiedLabel.
	tellingStarts = []string{
		" is", " was ", " has been ", " will be", " set to", " reset to", " changed to", " for ", " (",
	}
	dashes = []string{"->", "-", "–", "—", "|", "to ", "to:"}
)

// proseSeparator reads the words of a sentence, or the mere gap before a value.
func (s *scan) proseSeparator(p pair, after []byte) (separator, []byte) {
	if p.isQuoted {
		return noSeparator, nil
	}
	if slices.ContainsFunc(tellingStarts, func(start string) bool { return hasPrefixInAnyCase(after, start) }) {
		if found := telling.Find(after); found != nil {
			rest, _ := skipMarkup(after[len(found):])
			return weakSeparator, rest
		}
		if found := qualifiedLabel.Find(after); found != nil {
			rest, _ := skipMarkup(after[len(found):])
			return weakSeparator, rest
		}
	}

	rest, hasBreak := skipMarkup(after)
	if len(rest) == len(after) || hasBreak || p.class != passwordName {
		return noSeparator, nil
	}
	isSetTo := hasAnyPrefix(rest, "to ", "to:") && setting.Match(s.behind(p.name.start, longestName))
	rest, hasDash := cutAnyPrefix(rest, dashes)
	isNextWord := !hasDash && len(rest) == len(after)-1 && wordWithNumber.Match(rest)
	if isSetTo || isNextWord {
		return weakSeparator, trimBlanks(rest)
	}
	return faintSeparator, trimBlanks(rest)
}

var (
	blanks = []string{" ", "\t", "&nbsp;", "&#160;", "\u00a0"}
	// The tags that may stand between a label and its value. Any other, such as <password>, is a placeholder.
	inlineTag = regexp.MustCompile(`^</?(?:b|strong|i|em|u|code|span|font|td|th)(?: [^<>]*)?>`)
	breakTag  = regexp.MustCompile(`^</?(?:br|p|div)(?: [^<>]*)?/?>`)
)

// skipMarkup passes over blanks and tags, and reports whether they end a line.
func skipMarkup(text []byte) (rest []byte, hasBreak bool) {
	for {
		rest, isBlank := cutAnyPrefix(text, blanks)
		switch isTag := hasAnyPrefix(text, "<"); {
		case isBlank:
			text = rest
		case hasAnyPrefix(text, "\r", "\n"):
			text, hasBreak = text[1:], true
		case isTag && inlineTag.Match(text):
			text = text[len(inlineTag.Find(text)):]
		case isTag && breakTag.Match(text):
			text, hasBreak = text[len(breakTag.Find(text)):], true
		default:
			return text, hasBreak
		}
	}
}

func trimBlanks(text []byte) []byte { return bytes.TrimLeft(text, " \t") }

func hasAnyPrefix(text []byte, prefixes ...string) bool {
	_, hasOne := cutAnyPrefix(text, prefixes)
	return hasOne
}

func cutAnyPrefix(text []byte, prefixes []string) (rest []byte, hasOne bool) {
	for _, prefix := range prefixes {
		if len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix {
			return text[len(prefix):], true
		}
	}
	return text, false
}
