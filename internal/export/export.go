// Package export takes a file as people have it, and gives its events: the adapter's own lines,
// JSON in arrays or indented, a Table API response, LimaCharlie's and Splunk's exports, or CSV.
package export

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/detect"
)

// MaxItem is the length in bytes above which a line or a record is passed over.
const MaxItem = 16 << 20

// Reader reads files. Set its fields before the first call.
type Reader struct {
	// Visit is given each event, which is good only during the call. Its type is
	// empty, and its time zero, where the file does not give them.
	Visit func(detect.Event) error
	// Skip is told of each line or record that is no event, by its number.
	Skip func(number int, cause error)

	parser detect.Parser
	number int
}

// Unusable marks an error of Visit that costs only its event.
type Unusable struct{ error }

// Unusablef returns such an error.
func Unusablef(format string, args ...any) error { return Unusable{fmt.Errorf(format, args...)} }

var (
	errTooLong = fmt.Errorf("it is longer than %d MiB", MaxItem>>20)
	// A document is an array, an indented object, or an object that begins with its list of records.
	documentStart = regexp.MustCompile(`^(\[\s*[{\]]|\{[ \t\r]*\n|\{\s*"(` + strings.Join(listNames, "|") + `)"\s*:\s*\[)`)
	objectLine    = regexp.MustCompile(`(?m)^\s*\{\s*"\w`)
	lenient       = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
)

// Read takes UTF-8, or UTF-16 with a byte order mark, either of which may be gzipped.
func (r *Reader) Read(file io.Reader) error {
	raw := bufio.NewReader(file)
	file = raw
	if magic, _ := raw.Peek(2); string(magic) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(raw)
		if err != nil {
			return err
		}
		file = unzipped
	}
	input := bufio.NewReaderSize(config.TextReader(file), 64<<10)
	start, _ := input.Peek(2048) // A failure shows again at the next read.
	head, header := bytes.TrimSpace(start), headerLine.FindSubmatchIndex(start)
	r.number = 0
	switch {
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return errors.New("it is a zip file or a spreadsheet: unpack it, or save it as CSV")
	case bytes.HasPrefix(head, []byte("<")):
		return errors.New("it is XML or a web page: export the list as CSV or JSON")
	case documentStart.Match(head):
		return r.readDocuments(input)
	case bytes.ContainsRune(head, '\r') && !bytes.ContainsRune(start, '\n'):
		return errors.New("its lines end in a carriage return alone: save it with the line ends of Unix or Windows")
	case header != nil && !objectLine.Match(start):
		separator := rune(start[header[2]])
		r.number = bytes.Count(start[:header[0]], []byte("\n"))
		_, _ = input.Discard(header[0]) // Those bytes are in the buffer.
		return r.readCSV(input, separator)
	}
	return r.readLines(input)
}

func (r *Reader) readLines(input *bufio.Reader) error {
	var line []byte
	for length := 0; ; {
		part, err := input.ReadSlice('\n')
		if length += len(part); length <= MaxItem {
			line = append(line, part...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		} else if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		r.number++
		// Files that were joined can have a byte order mark on any line.
		if text := bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))); length > MaxItem {
			r.Skip(r.number, errTooLong)
		} else if errItem := r.item(text); errItem != nil {
			return errItem
		}
		if line, length = line[:0], 0; errors.Is(err, io.EOF) {
			return nil
		}
	}
}

// readDocuments holds one record at a time, however long their list is.
func (r *Reader) readDocuments(input io.Reader) error {
	bounded := &boundedReader{Reader: input}
	decoder := jsontext.NewDecoder(bounded, lenient...)
	next := func() (jsontext.Value, error) {
		bounded.left = 2 * MaxItem
		return decoder.ReadValue()
	}
	list := func() error {
		_, err := decoder.ReadToken()
		for err == nil && decoder.PeekKind() != ']' {
			var item jsontext.Value
			if item, err = next(); err == nil {
				r.number++
				err = r.item(item)
			}
		}
		if err == nil {
			_, err = decoder.ReadToken()
		}
		return err
	}
	for {
		bounded.left = 2 * MaxItem
		var err error
		if decoder.PeekKind() == '[' {
			err = list()
		} else {
			err = r.readObject(decoder, next, list)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if syntax, isBad := errors.AsType[*jsontext.SyntacticError](err); isBad { // Its own words could quote a secret.
			return fmt.Errorf("its JSON is cut short or broken at byte %d", syntax.ByteOffset)
		} else if err != nil {
			return err
		}
	}
}

// readObject takes one that is a record, or that has a list of them.
func (r *Reader) readObject(decoder *jsontext.Decoder, next func() (jsontext.Value, error), list func() error) error {
	if start, err := decoder.ReadToken(); err != nil {
		return err
	} else if start.Kind() != '{' {
		return errors.New("it has JSON that is neither an object nor a list")
	}
	members, hasList := []byte{}, false
	for decoder.PeekKind() != '}' {
		name, err := next()
		if err != nil {
			return err
		}
		if slices.Contains(listNames, string(bytes.Trim(name, `"`))) && decoder.PeekKind() == '[' {
			hasList, err = true, list()
		} else {
			members = append(append(append(members, ','), name...), ':')
			name, err = next()
			members = append(members, name...)
		}
		if err != nil {
			return err
		} else if len(members) > MaxItem {
			return errTooLong
		}
	}
	if _, err := decoder.ReadToken(); err != nil || hasList || len(members) == 0 {
		return err
	}
	members[0] = '{'
	r.number++
	return r.item(append(members, '}'))
}

type boundedReader struct {
	io.Reader
	left int
}

func (b *boundedReader) Read(p []byte) (int, error) {
	if b.left <= 0 {
		return 0, errTooLong
	}
	n, err := b.Reader.Read(p)
	b.left -= n
	return n, err
}
