package transform

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// This file tells a credential from prose and from a placeholder.

// The fewest characters of a value without quotes.
const (
	shortestPassword = 4
	shortestToken    = 6
)

// isSecretValue reports whether what follows a secret name is a credential.
// The less the name and the separator say, the more the value itself must look like one.
func (s *scan) isSecretValue(p pair, v value) bool {
	text := v.of(s.text)
	switch {
	case len(text) == 0:
		return false
	case p.separator == faintSeparator || p.class == everydayName:
		return isUnmistakable(text) && s.isLiteral(p, v)
	case p.separator == weakSeparator || p.class == doubtfulName:
		isToldPIN := p.separator == weakSeparator && p.class == passwordName && isPIN(text) && !s.isProseAfter(v.end)
		return (isToldPIN || looksRandom(text)) && s.isLiteral(p, v)
	case isPlaceholder(text):
		return false
	case v.isQuoted():
		return isSecretInQuotes(p, text)
	}
	return s.isSecretWithoutQuotes(p, v)
}

// isLiteral reports whether a value is no placeholder, no code and no label of something else.
func (s *scan) isLiteral(p pair, v value) bool {
	text := v.of(s.text)
	return !isPlaceholder(text) && (v.isQuoted() || (!s.isCode(p, v.span) && !nextLabel.Match(text)))
}

var nextLabel = regexp.MustCompile(`^\pL{3,}[:=]`)

func isSecretInQuotes(p pair, text []byte) bool {
	isLabel := bytes.Contains(text, []byte(" ")) && hasSecretWord(text) // as in "Enter your password"
	isJoined := bytes.Contains(text, []byte(`" + `)) || bytes.Contains(text, []byte(`' + `))
	isConstant := p.class != passwordName && !p.isQuoted && len(text) < shortestToken
	return !isLabel && !isJoined && !isConstant && string(text) != "string"
}

func (s *scan) isSecretWithoutQuotes(p pair, v value) bool {
	text := v.of(s.text)
	switch {
	case isReference(text), isOrdinaryWord(text), isInCaselessScript(text), s.isCode(p, v.span):
		return false
	case p.separator == colon && diagnosis.Match(text):
		return false
	case p.class != passwordName && len(text) < shortestToken:
		return false
	case p.separator == tightEquals:
		return true
	case len(text) < shortestPassword:
		return false
	case isPlainWord(text):
		isLastWord := !s.isProseAfter(v.end) || p.separator == flag
		return p.class == passwordName && isLastWord && !isParticiple(text) && !p.isQuoted
	}
	return true
}

// diagnosis is what a log says after "could not get token:".
var diagnosis = regexp.MustCompile(`^(?:[\w.]+(?:Error|Exception)|(?:ORA|TNS|AADSTS|HTTP|ERR)-?\d{3,}|` +
	`(?:invalid|unauthorized|unsupported|access|expired|missing|server)_[a-z_]+):?$`)

// isInCaselessScript reports whether a text begins with a letter such as Chinese and Japanese have.
// Passwords are not typed in those.
func isInCaselessScript(text []byte) bool {
	first, _ := utf8.DecodeRune(text)
	return unicode.Is(unicode.Lo, first)
}

func isParticiple(word []byte) bool {
	const shortest = len("resting")
	return bytes.HasSuffix(word, []byte("ed")) || (bytes.HasSuffix(word, []byte("ing")) && len(word) >= shortest)
}

func isPIN(text []byte) bool {
	const shortest, longest = 6, 12
	return len(text) >= shortest && len(text) <= longest && len(bytes.TrimLeft(text, digits)) == 0
}

// isProseAfter reports whether a further word of a sentence follows a place.
// The label of another pair is none, nor is an aside.
func (s *scan) isProseAfter(at int) bool {
	rest, isApart := bytes.CutPrefix(bytes.TrimPrefix(s.ahead(at, longestName), []byte(",")), []byte(" "))
	word, _, _ := bytes.Cut(rest, []byte(" "))
	word, _, _ = bytes.Cut(word, []byte("\n"))
	return isApart && len(word) > 0 && word[0] != '(' && !bytes.ContainsAny(word, ":=")
}

// ordinaryWords follow a secret name in logs and forms, and tell only of its state.
var ordinaryWords = strings.Fields(`
	absent again applicable authentication available blank change changed correct denied disabled
	empty enabled error expired expires failed false function here hidden incorrect invalid locked
	mandatory masked mismatch missing n/a na needed new nil no none not null ok optional pending please
	present provided reset required see set string success successful tbd the token true unchanged
	undefined unknown unset updated valid value wrong yes forgot forgotten lost sent same
	abgelaufen vergessen gesperrt oublié expiré expirada caducada olvidada verlopen vergeten
	1password bitwarden cyberark keepass lastpass vault`)

func isOrdinaryWord(text []byte) bool {
	return len(text) <= longestName && slices.Contains(ordinaryWords, strings.ToLower(string(text)))
}

// isPlainWord reports whether a text has only letters, and no capital but its first or all of them.
// A long one is no word.
func isPlainWord(text []byte) bool {
	const longestWord = 20
	word := []rune(string(text[:min(len(text), judgedBytes)]))
	if len(word) == 0 || slices.ContainsFunc(word, func(c rune) bool { return !unicode.IsLetter(c) && c != '\'' }) {
		return false
	}
	hasOneCase := !slices.ContainsFunc(word[1:], unicode.IsUpper) || !slices.ContainsFunc(word, unicode.IsLower)
	return isInCaselessScript(text) || (hasOneCase && len(word) < longestWord)
}

var (
	placeholder = wholly(
		`[^\pL\pN]{0,3}|[xX*•●·…#._=?-]+`,                                // a few signs, or a mask
		`<[^<>]*>|<[^<>\d]*|&lt;.*|\[[A-Za-z _-]+\]?`,                    // words in brackets
		`\$\{.*|\{\{.*|\$\(.*|\{[\w.]*\}?|\$[A-Z_]+|%[sdv]|%[A-Za-z_]+%`, // a variable of some template
		`(?i:(?:your|enter|insert|replace)[ _-]?[a-z _-]*(?:key|token|secret|password|here|url))`,
		`[A-Z_]*(?:PASSWORD|TOKEN|KEY|SECRET)[A-Z_]*`,
	)
	// reference matches what follows a secret name in order to point to something else.
	reference = wholly(
		`(?:https?|env|file|hive)://.*`,           // an address
		`[A-Z]:\\.*`,                              // a folder
		`0x[\dA-Fa-f]{8}`,                         // an error's code
		`[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}`, // a mail address
		`\d{4}-\d\d-\d\d.*|\d\d?[/.]\d\d?[/.]\d{2,4}|\d\d?:\d\d.*`, // a date or a time
		`(?:INC|RITM|REQ|CHG|PRB|KB|TASK|SCTASK|CS)\d{6,}`,         // the number of a ticket
	)
)

// isPlaceholder reports whether a text only stands for a credential, or has been masked already.
func isPlaceholder(text []byte) bool {
	const longest = 100
	return bytes.HasPrefix(text, []byte(RedactedStart)) || (len(text) <= longest && placeholder.Match(text))
}

func isReference(text []byte) bool { return reference.Match(text) }

// looksRandom reports whether a text is more like a password than a word: it mixes letters with digits or symbols.
func looksRandom(text []byte) bool {
	const shortest = 6
	if len(text) < shortest || bytes.ContainsFunc(text, unicode.IsSpace) || isReference(text) || measure.Match(text) {
		return false
	}
	inner := bytes.TrimRight(text, "!?")
	hasDigitOrSymbol := bytes.ContainsAny(inner, digits+"!@#$%^&*+")
	return (bytes.ContainsAny(text, lowerCase+upperCase) && hasDigitOrSymbol) || looksGenerated(text)
}

// isUnmistakable reports whether a text can only be a password.
// Windows10 looks random too, but it could be the name of a product, a place or a host.
func isUnmistakable(text []byte) bool {
	if !looksRandom(text) {
		return false
	}
	hasSymbol := bytes.ContainsAny(text, "!@#$%^&*") && bytes.ContainsAny(text, digits)
	return hasSymbol || (hasBothCases(text) && digitInWord.Match(text) && !bytes.ContainsAny(text, "_./-"))
}

var (
	digitInWord = regexp.MustCompile(`\pL\d+[a-z]`)
	measure     = regexp.MustCompile(`^\d+-[a-z]+$`) // as in "8-character"
)

// isMadeOfWords reports whether a text has only short parts, as the name of a host or a course has.
func isMadeOfWords(text []byte) bool {
	const longestPart = 11 // The last part of a UUID is longer.
	for part := range bytes.FieldsFuncSeq(text, func(c rune) bool { return c == '-' || c == '_' || c == '.' }) {
		if len(part) > longestPart {
			return false
		}
	}
	return true
}

// looksGenerated reports whether a text changes between digits, capitals and small letters more often than a name does.
func looksGenerated(text []byte) bool {
	const (
		shortest   = 12
		minChanges = 3
		// A text may have this many bytes for each change. One with only letters must change twice as often.
		bytesWithDigits    = 10
		bytesWithoutDigits = 5
	)
	text = text[:min(len(text), judgedBytes)]
	if len(text) < shortest {
		return false
	}
	bytesForEachChange := bytesWithoutDigits
	if bytes.ContainsAny(text, digits) {
		bytesForEachChange = bytesWithDigits
	}
	changes := countChanges(text)
	return changes >= minChanges && changes*bytesForEachChange >= len(text)
}

// countChanges counts the places at which a digit meets a letter, or a capital follows a small letter.
func countChanges(text []byte) (changes int) {
	for i := 1; i < len(text); i++ {
		before, now := rune(text[i-1]), rune(text[i])
		isInWord := inPlainName[before] && inPlainName[now]
		isBetweenDigitAndLetter := isInWord && unicode.IsDigit(before) != unicode.IsDigit(now)
		if isBetweenDigitAndLetter || (unicode.IsLower(before) && unicode.IsUpper(now)) {
			changes++
		}
	}
	return changes
}
