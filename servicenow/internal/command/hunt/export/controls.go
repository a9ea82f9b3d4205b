package export

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/transform"
)

// XML forbids most control characters, and Go's decoder stops at the first. Yet anyone can type one into a failed
// login's name. So each passes the decoder as a stand-in from a private range of Unicode, and is then put back.
const (
	firstStandIn = 0x10FF00       // for character 0
	standInStart = "\xf4\x8f\xbc" // of every stand-in, in UTF-8

	literalStart = "<![CDATA["
	literalEnd   = "]]>"
	// longestMarkup is how far a controlHider looks ahead.
	longestMarkup = len("&#x0123456789;")
)

var characterReference = regexp.MustCompile(`^&#(?:x([0-9A-Fa-f]{1,10})|(\d{1,10}));`)

// controlHider replaces the characters that XML forbids, whether they are raw or written as in &#27;.
type controlHider struct {
	isLiteral bool // inside CDATA, where &#27; is only text
}

func (h *controlHider) Reset() { *h = controlHider{} }

func (h *controlHider) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		rest := src[read:]
		room := dst[written:]
		if len(room) < longestMarkup {
			return written, read, transform.ErrShortDst
		}
		plain := copy(room, rest[:plainLength(rest)])
		if plain > 0 {
			written += plain
			read += plain
			continue
		}
		if len(rest) < longestMarkup && !atEOF {
			return written, read, transform.ErrShortSrc
		}
		replacement, length := h.next(rest)
		written += copy(room, replacement)
		read += length
	}
	return written, read, nil
}

// plainLength returns how many bytes at the start of a text need no closer look.
func plainLength(text []byte) int {
	for i, c := range text {
		isLastByte := i == len(text)-1
		mayStartLiteral := c == '<' && (isLastByte || text[i+1] == '!')
		if c < ' ' || c >= utf8.RuneSelf || c == '&' || c == ']' || mayStartLiteral {
			return i
		}
	}
	return len(text)
}

// next returns what to write for the first character of a text, and how many bytes that character takes.
func (h *controlHider) next(text []byte) (replacement []byte, length int) {
	character, length := utf8.DecodeRune(text)
	switch {
	case bytes.HasPrefix(text, []byte(literalStart)):
		h.isLiteral = true
	case bytes.HasPrefix(text, []byte(literalEnd)):
		h.isLiteral = false
	case !h.isLiteral && bytes.HasPrefix(text, []byte("&#")):
		if parts := characterReference.FindSubmatch(text); parts != nil {
			character = referredTo(string(parts[1]), string(parts[2]))
			length = len(parts[0])
		}
	}

	const lastTwoOfPlane = 0xFFFE // XML forbids these too.
	switch {
	case character < ' ' && !strings.ContainsRune("\t\n\r", character):
		return utf8.AppendRune(nil, firstStandIn+character), length
	case character == utf8.RuneError, character == lastTwoOfPlane, character == lastTwoOfPlane+1:
		return utf8.AppendRune(nil, utf8.RuneError), length
	}
	return text[:length], length
}

// referredTo returns the character that a reference such as &#x1B; or &#27; names. One of hex and decimal is empty.
func referredTo(hex, decimal string) rune {
	code, err := strconv.ParseInt(decimal, 10, 32)
	if hex != "" {
		code, err = strconv.ParseInt(hex, 16, 32)
	}
	if err != nil || code > utf8.MaxRune {
		return utf8.RuneError
	}
	return rune(code)
}

// withControls puts back the characters that a controlHider has replaced.
func withControls(text string) string {
	if !strings.Contains(text, standInStart) {
		return text
	}
	return strings.Map(func(character rune) rune {
		if firstStandIn <= character && character < firstStandIn+' ' {
			return character - firstStandIn
		}
		return character
	}, text)
}
