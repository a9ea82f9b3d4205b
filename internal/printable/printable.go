// Package printable keeps text from elsewhere from driving a terminal, or from
// reordering what stands around it.
package printable

import (
	"encoding/hex"
	"io"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

func isUnsafe(r rune) bool {
	return unicode.IsControl(r) && r != '\n' && r != '\t' || r >= 0x600 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Escape spells each control character but line feeds and tabs as \uXXXX, which
// means the same in a JSON string. It returns text itself if that has none.
func Escape(text []byte) []byte {
	var escaped []byte
	done := 0
	for i := 0; i < len(text); {
		if c := text[i]; ' ' <= c && c <= '~' {
			i++
			continue
		}
		r, width := utf8.DecodeRune(text[i:])
		if isUnsafe(r) || r == utf8.RuneError && width == 1 {
			escaped = append(append(escaped, text[done:i]...), `\u`...)
			escaped = hex.AppendEncode(escaped, []byte{byte(r >> 8), byte(r)})
			done = i + width
		}
		i += width
	}
	if escaped == nil {
		return text
	}
	return append(escaped, text[done:]...)
}

var lineBreaks = strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ", "\t", " ")

// Line is Escape for text that must also stay on one line, and in one cell of a table.
func Line(text string) string { return string(Escape([]byte(lineBreaks.Replace(text)))) }

// Writer escapes all that passes through it. It is safe for concurrent use.
type Writer struct {
	Raw io.Writer

	mu      sync.Mutex
	partial []byte // the start of a character whose rest is yet to come
}

// NewWriter returns a Writer that writes to w.
func NewWriter(w io.Writer) *Writer { return &Writer{Raw: w} }

func (w *Writer) Write(p []byte) (int, error) {
	const maxAtOnce = 1 << 20 // Escaping can make it six times as long.
	w.mu.Lock()
	defer w.mu.Unlock()
	for chunk := range slices.Chunk(p, maxAtOnce) {
		if err := w.write(chunk); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

func (w *Writer) write(p []byte) error {
	text := append(w.partial, p...)
	whole := len(text)
	for start := max(0, len(text)-utf8.UTFMax+1); start < len(text) && whole == len(text); start++ {
		if !utf8.FullRune(text[start:]) {
			whole = start
		}
	}
	w.partial = slices.Clone(text[whole:])
	_, err := w.Raw.Write(Escape(text[:whole]))
	return err
}

// Shortened returns a text that has at most so many characters, and ends in an ellipsis if it was cut.
func Shortened(text string, width int) string {
	if characters := []rune(text); len(characters) > width {
		return string(characters[:width-1]) + "…"
	}
	return text
}
