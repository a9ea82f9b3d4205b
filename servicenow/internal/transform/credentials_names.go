package transform

import (
	"bytes"
	"slices"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// This file compares names with those that the catalog knows to be secret.

// appendPlainName appends a name in lower case, without punctuation, and with its percent-encoding undone.
func appendPlainName(b, name []byte) []byte {
	for i := 0; i < len(name); {
		character, width := firstCharacter(name[i:])
		i += width
		if inPlainName[character] {
			b = append(b, character|lowerCaseBit)
		}
	}
	return b
}

var inPlainName = setOf(lettersAndDigits)

// lowerCaseBit makes a letter lower case, and leaves a digit as it is.
const lowerCaseBit = 'a' - 'A'

// hasEnding reports whether a plain name has one of some endings.
func hasEnding(name []byte, endings []string) bool {
	for _, ending := range endings {
		start := len(name) - len(ending)
		if start >= 0 && name[start] == ending[0] && string(name[start:]) == ending {
			return true
		}
	}
	return false
}

// isSecretName reports whether the name of a column, a parameter or a header is that of a credential.
func isSecretName(written []byte) bool {
	var buffer [longestName]byte
	name := appendPlainName(buffer[:0], written)
	return hasEnding(name, catalog.SecretEndings) || slices.Contains(catalog.SecretParameters, string(name))
}

// isSecretProperty reports whether a property holds a credential. Its type may settle that.
// Otherwise a secret word anywhere in its name does, as in x_acme.password.production,
// unless the name ends in a word that only describes the secret.
func isSecretProperty(name, propertyType []byte) bool {
	if slices.Contains(catalog.SecretPropertyTypes, string(propertyType)) {
		return true
	}
	plain := appendPlainName(nil, name)
	if slices.Contains(catalog.PlainPropertyTypes, string(propertyType)) || hasEnding(plain, catalog.SettingEndings) {
		return false
	}
	isInName := func(word string) bool { return bytes.Contains(plain, []byte(word)) }
	return slices.ContainsFunc(catalog.SecretEndings, isInName) || hasEnding(plain, catalog.SecretPropertyEndings)
}

// A tail is the last three letters of a name, packed into a number. Few texts have the tail of a secret name,
// so a table of tails spares most of them a closer look.
const (
	lettersInTail = 3
	// The low five bits of a letter tell it from all others, and are the same in either case.
	letterBits = 5
	letterMask = 1<<letterBits - 1
	// lastLetterShift is where the last letter lies, which is the highest.
	lastLetterShift = (lettersInTail - 1) * letterBits
)

// tailSet tells which tails belong to it.
type tailSet [1 << (lettersInTail * letterBits)]bool

// tailsOf returns the set of some names' tails.
func tailsOf(names []string) *tailSet {
	var tails tailSet
	for _, name := range names {
		tails[tailOf([]byte(name))] = true
	}
	return &tails
}

// tailOf returns the tail of a name. It passes over punctuation among the last few bytes.
func tailOf(name []byte) (tail int) {
	earliest := max(0, len(name)-2*lettersInTail)
	letters := 0
	for i := len(name) - 1; i >= earliest && letters < lettersInTail; i-- {
		isPunctuation := name[i] == '_' || name[i] == '-' || name[i] == '.'
		if !isPunctuation {
			tail = tail<<letterBits | int(name[i]&letterMask)
			letters++
		}
	}
	return tail
}

var secretTails = tailsOf(slices.Concat(catalog.SecretEndings, catalog.SecretParameters))

// mayEndInSecretName is the quick look at the text before an equals sign.
func mayEndInSecretName(text []byte) bool {
	const escapeReach = len("%41bc") // An escape among the last letters hides the tail.
	lastBytes := text[max(0, len(text)-escapeReach):]
	if !secretTails[tailOf(text)] && bytes.IndexByte(lastBytes, '%') < 0 {
		return false
	}

	start := len(text)
	earliest := max(0, len(text)-longestName)
	for start > earliest && inEscapedName[text[start-1]] {
		start--
	}
	var buffer [longestName]byte
	name := appendPlainName(buffer[:0], text[start:])
	return hasEnding(name, catalog.SecretEndings) || hasEnding(name, catalog.SecretParameters)
}

var (
	secretWords     = slices.Concat(catalog.SecretEndings, catalog.SecretParameters, catalog.SecretPropertyEndings)
	secretWordTails = tailsOf(secretWords)
)

// hasSecretWord reports whether a text has a secret word anywhere. It spares most payloads the regular expressions.
func hasSecretWord(text []byte) bool {
	const longestWord = 32
	var buffer [1024]byte
	plain := buffer[:0] // the end of the text so far, as appendPlainName would make it
	tail := 0           // of that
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
		plain = append(plain, character|lowerCaseBit)
		tail = tail>>letterBits | int(character&letterMask)<<lastLetterShift
		if secretWordTails[tail] && hasEnding(plain, secretWords) {
			return true
		}
	}
	return false
}
