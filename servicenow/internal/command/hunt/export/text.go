package export

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/transform"

	"github.com/uspadapters/usp-adapters/internal/config"
)

// textOf returns a file as UTF-8, with lines that end in a line feed.
func textOf(file io.Reader) *bufio.Reader {
	decoded := transform.NewReader(file, transform.Chain(config.TextDecoder(), &lineDecoder{}))
	text := bufio.NewReaderSize(decoded, bufferSize)

	start, _ := text.Peek(bufferSize) // A failure shows again at the next read.
	if bytes.ContainsRune(start, '\r') && !bytes.ContainsRune(start, '\n') {
		return bufio.NewReaderSize(macLines{source: text}, bufferSize)
	}
	return text
}

// macLines reads lines that end in a carriage return alone, as Excel for the Mac can save them.
type macLines struct{ source io.Reader }

func (m macLines) Read(p []byte) (int, error) {
	n, err := m.source.Read(p)
	for i, c := range p[:n] {
		if c == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}

// lineDecoder reads each line as UTF-8 or as Windows-1252, in which an instance writes CSV. Each line is
// judged alone, so neither the order of rows nor the joining of files changes what a row says.
type lineDecoder struct {
	rest     transform.Transformer // for the rest of this line; nil while that has been ASCII
	isInLine bool                  // some of this line has been read
}

func (d *lineDecoder) Reset() { *d = lineDecoder{} }

func (d *lineDecoder) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) && err == nil {
		part := src[read:]
		decoder := d.rest
		if decoder == nil {
			part = part[:asciiLength(part)]
			decoder = transform.Nop
		} else if end := bytes.IndexByte(part, '\n'); end >= 0 {
			part = part[:end+1]
		}
		if len(part) == 0 {
			d.rest, err = decoderFor(src[read:], atEOF)
			if err == nil && !d.isInLine && bytes.HasPrefix(src[read:], []byte(byteOrderMark)) {
				read += len(byteOrderMark) // Files that were joined can have one on any line.
			}
			continue
		}

		var partWritten, partRead int
		partWritten, partRead, err = decoder.Transform(dst[written:], part, atEOF)
		written += partWritten
		read += partRead
		if partRead > 0 {
			d.isInLine = part[partRead-1] != '\n'
		}
		if partRead > 0 && !d.isInLine {
			d.rest = nil
		}
	}
	return written, read, err
}

// decoderFor picks the decoder for the rest of a line. The text begins at the line's first byte above 127.
func decoderFor(text []byte, atEOF bool) (transform.Transformer, error) {
	const sampleSize = 1024            // The library reads no more.
	end := bytes.IndexAny(text, "\n<") // It would obey a <meta> tag, which anyone can type into a row.
	if end < 0 && len(text) < sampleSize && !atEOF {
		return nil, transform.ErrShortSrc
	}
	if end < 0 {
		end = len(text)
	}
	sample := append(text[:end:end], '\n') // It ignores a final character.
	if _, name, _ := charset.DetermineEncoding(sample, ""); name == "utf-8" {
		return transform.Nop, nil
	}
	return charmap.Windows1252.NewDecoder(), nil
}

// asciiLength returns how many bytes at the start of a text are ASCII.
func asciiLength(text []byte) int {
	const highBits = 0x8080808080808080
	n := 0
	for n+8 <= len(text) && binary.LittleEndian.Uint64(text[n:])&highBits == 0 {
		n += 8
	}
	for n < len(text) && text[n] < utf8.RuneSelf {
		n++
	}
	return n
}
