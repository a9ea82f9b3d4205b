package jsonscan

import (
	"encoding/binary"

	"github.com/go-json-experiment/json/jsontext"
)

// AppendQuoted appends a text as a JSON string, with U+FFFD in place of what is not UTF-8.
func AppendQuoted(json []byte, text string) []byte {
	if !isPlain([]byte(text)) {
		json, _ = jsontext.AppendQuote(json, text) // Its one complaint is of what it has replaced.
		return json
	}
	json = append(json, '"')
	json = append(json, text...)
	return append(json, '"')
}

// isPlain reports whether a text is ASCII that needs no escape, as most are. It leaves the shortest to the library.
func isPlain(text []byte) bool {
	if len(text) < wordSize {
		return false
	}
	lastWord := len(text) - wordSize
	for at := 0; at < len(text); at += wordSize {
		w := word(binary.LittleEndian.Uint64(text[min(at, lastWord):]))
		if !w.isASCII() || w.hasBelow(' ') || w.has('"') || w.has('\\') {
			return false
		}
	}
	return true
}

// word is eight bytes of a text, which are tested all at once.
type word uint64

const (
	wordSize = 8
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

func (w word) isASCII() bool { return w&highBits == 0 }

// hasBelow takes ASCII, in which only a smaller byte borrows its high bit.
func (w word) hasBelow(c byte) bool { return !(w - lowBits*word(c)).isASCII() }

func (w word) has(c byte) bool { return (w ^ lowBits*word(c)).hasBelow(1) }
