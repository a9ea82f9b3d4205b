package transform

import (
	"bytes"
	"regexp"
	"slices"
	"unicode"
)

// This file tells a credential without quotes from code.

var (
	identifier = regexp.MustCompile(`^[A-Za-z_$][\w$]*$`)
	// expression is the start of a path of properties, a call, an index, or a literal that is no text.
	expression = regexp.MustCompile(`^(?:` +
		`!*[a-z_$][A-Za-z_$]*\d?(?:\??\.[A-Za-z_$]+(?:\d|\d\d?[A-Za-z_$]+)?)+(?:$|[(\[+;,|?])|` + // a.b.c
		`!*[A-Za-z_$][A-Za-z_$.]*(?:\d{1,3}[A-Za-z_$.]*)?(?:\(|\[['"\w])|` + // a( or a[
		`[({\[]|` + // a group, an object or an array
		`!+[a-z_]+$)`) // !a
	plainCall      = regexp.MustCompile(`^[a-z][\w.]*\([a-z][\w.]*\)$`) // as md5(pwd) is
	yearInBrackets = regexp.MustCompile(`^\pL+[(\[]\d{4}[)\]]`)
	cmdlet         = regexp.MustCompile(`^[A-Z][A-Za-z]+-[A-Z][A-Za-z]+$`)
)

// isCode reports whether a value without quotes is an expression, or the name of a variable.
func (s *scan) isCode(p pair, value span) bool {
	text, name := value.of(s.text), p.name.of(s.text)
	isProperty := bytes.Contains(name, []byte("."))
	next := trimBlanks(s.ahead(value.end, longestName))
	goesOnAsCode := hasAnyPrefix(next, ";", ",", ")", "}", "+", "||", "?")
	isDeclared := slices.Contains([]string{"var", "let", "const"}, s.wordBefore(p.name))

	switch {
	case isDeclared, string(name) == "PWD" && text[0] == '/': // The second is a shell's folder.
		return true
	case bytes.HasSuffix(s.behind(p.name.start, 1), []byte("$")) && cmdlet.Match(text):
		return true
	case p.separator == tightEquals && s.isInConnectionString(p) && !isProperty:
		return false
	case hasAnyPrefix(text, "function("), goesOnAsCode && plainCall.Match(text):
		return true
	case isScrambled(text), yearInBrackets.Match(text):
		return false
	case p.separator != looseEquals && !goesOnAsCode && hasStrayBracket(text):
		return false
	case text[0] == '/': // It is a path or a pattern, unless it is Base64.
		return !looksGenerated(text)
	case s.isLabelOfForm(p) && !goesOnAsCode:
		return false
	case expression.Match(text):
		return true
	case !identifier.Match(text):
		return false
	case p.separator == tightEquals:
		return isProperty && hasAnyPrefix(next, ";") && !isUnmistakable(text)
	}
	return !looksRandom(text) && (goesOnAsCode || isSecretName(text))
}

// hasStrayBracket reports whether a text of both cases opens a bracket before its end, and does not close it.
func hasStrayBracket(text []byte) bool {
	count := func(bracket string) int { return bytes.Count(text, []byte(bracket)) }
	isUnclosed := count("(") > count(")") || count("[") > count("]")
	goesOnInNextLine := bytes.ContainsAny(text[len(text)-1:], "([{")
	return isUnclosed && hasBothCases(text) && !goesOnInNextLine && !bytes.ContainsAny(text, `"'`)
}

func hasBothCases(text []byte) bool {
	return bytes.ContainsAny(text, lowerCase) && bytes.ContainsAny(text, upperCase)
}

// isScrambled reports whether a text's letters come in runs that are too short to be the words of any code.
func isScrambled(text []byte) bool {
	const (
		shortest      = 8
		lettersInWord = 3
		manyRuns      = 6
	)
	if len(text) < shortest || bytes.ContainsAny(text, `"'`) {
		return false
	}
	if bytes.ContainsAny(text, "@#%^") { // Code has none of these.
		return true
	}
	letters, runs := countRunsOfLetters(text)
	isUnlikeCode := bytes.ContainsAny(text, digits+"!$&*") || runs >= manyRuns
	return isUnlikeCode && letters < lettersInWord*runs
}

// countRunsOfLetters counts a text's letters, and the words that they would make in camelCase or snake_case.
func countRunsOfLetters(text []byte) (letters, runs int) {
	var before rune
	for _, c := range string(text) {
		if unicode.IsLetter(c) {
			letters++
			beginsWord := !unicode.IsLetter(before) || (unicode.IsLower(before) && unicode.IsUpper(c))
			if beginsWord {
				runs++
			}
		}
		before = c
	}
	return letters, runs
}

// isLabelOfForm reports whether a pair is written as people write one, and code does not: "Password: x".
func (s *scan) isLabelOfForm(p pair) bool {
	name := p.name.of(s.text)
	isLabel := p.class == passwordName && p.separator == colon && !p.isQuoted
	return isLabel && unicode.IsUpper(rune(name[0])) && isPlainWord(name)
}
