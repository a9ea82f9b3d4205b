package script

import (
	"bytes"
	"hash/maphash"
	"unicode/utf8"
)

// A script past any of these limits counts as one that does not parse.
const (
	maxBytes = 2 << 20
	// maxWords keeps the parser's time linear, as it searches a list for each variable.
	maxWords = 20_000
	// maxTokens bounds the memory of the tree, and maxDepth the stack of its walk.
	maxTokens = 600_000
	maxDepth  = 20_000
	// maxLines bounds the summary.
	maxLines = 200_000
)

func isTooLarge(source []byte) bool {
	return len(source) > maxBytes || countLines(source) > maxLines ||
		hasTooManyWords(source) || hasTooManyTokens(source)
}

// countLines counts the ends of lines, of any system.
func countLines(source []byte) int {
	newlines := bytes.Count(source, []byte("\n"))
	returns := bytes.Count(source, []byte("\r"))
	pairs := bytes.Count(source, []byte("\r\n"))
	return newlines + returns - pairs
}

// hasTooManyTokens counts words and signs, in strings and comments too, as only the parser can tell where those are.
func hasTooManyTokens(source []byte) bool {
	if len(source) <= maxTokens {
		return false
	}
	tokens := 0
	followsWord := false
	for _, c := range source {
		isInWord := isOfWord(rune(c))
		goesOnWord := isInWord && followsWord
		if c > ' ' && !goesOnWord {
			tokens++
		}
		followsWord = isInWord
	}
	return tokens > maxTokens
}

var wordSeed = maphash.MakeSeed()

// hasTooManyWords counts the different words that could be the names of variables.
func hasTooManyWords(source []byte) bool {
	if len(source) < 2*maxWords { // Each word takes a letter, and something to end it.
		return false
	}
	words := map[uint64]struct{}{}
	isBetweenWords := func(c rune) bool { return !isOfWord(c) }
	for word := range bytes.FieldsFuncSeq(source, isBetweenWords) {
		if isNumber := isDigit(rune(word[0])); !isNumber {
			words[maphash.Bytes(wordSeed, word)] = struct{}{}
		}
	}
	return len(words) > maxWords
}

// isOfWord reports whether a character may be a part of a name or a number. A backslash begins an escaped letter.
func isOfWord(c rune) bool {
	isLetter := ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z') || c >= utf8.RuneSelf
	return isLetter || isDigit(c) || c == '_' || c == '$' || c == '\\'
}

func isDigit(c rune) bool { return '0' <= c && c <= '9' }
