package export

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/uspadapters/usp-adapters/internal/detect"
)

// listNames are the members under which an export lists its records.
var listNames = []string{"result", "results", "records", "events"}

var (
	// A document is an array, an indented object, or an object that begins with its list of records.
	documentStart = regexp.MustCompile(
		`^(\[\s*[{\]]|\{[ \t\r]*\n|\{\s*"(` + strings.Join(listNames, "|") + `)"\s*:\s*\[)`)
	recordLine = regexp.MustCompile(`(?m)^\s*(\{\s*"\w|endpoint=")`)

	lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
)

// isDocument reports whether a file begins with JSON that is not one record to a line.
func isDocument(head []byte) bool {
	if documentStart.Match(head) {
		return true
	}
	// An object may also have its first members on the line of its brace.
	firstLine, _, hasMore := bytes.Cut(head, []byte("\n"))
	if !hasMore || !bytes.HasPrefix(head, []byte("{")) || jsontext.Value(firstLine).IsValid(lenient...) {
		return false
	}
	_, err := jsontext.NewDecoder(bytes.NewReader(head), lenient...).ReadValue()
	runsPastHead := len(head) > bufferSize/2 && errors.Is(err, io.ErrUnexpectedEOF)
	return err == nil || runsPastHead
}

// hasRecordLines reports whether a record has a line of its own before any header of a list.
func hasRecordLines(head []byte) bool {
	record := recordLine.FindIndex(head)
	if record == nil {
		return false
	}
	return !timeHeading.Match(head[:record[0]])
}

// readLines takes one record, or one answer, from each line. A bad line costs only itself.
func (r *Reader) readLines(input *bufio.Reader) error {
	for {
		line, isTooLong, err := nextLine(input)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}

		r.number++
		if isTooLong {
			r.skip(Unusable{Cause: errTooLong})
		} else if err := r.takeLine(line); err != nil {
			return err
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
	}
}

// nextLine returns one that is good until the next read. It copies only one that is longer than the input's buffer.
func nextLine(input *bufio.Reader) (line []byte, isTooLong bool, err error) {
	line, err = input.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		line = slices.Clone(line)
	}
	for errors.Is(err, bufio.ErrBufferFull) {
		var part []byte
		part, err = input.ReadSlice('\n')
		isTooLong = isTooLong || len(line)+len(part) > MaxItem
		if !isTooLong {
			line = append(line, part...)
		}
	}
	return line, isTooLong, err
}

func (r *Reader) takeLine(line []byte) error {
	line = bytes.TrimSpace(line)
	if len(line) == 0 {
		return nil
	}
	if bytes.HasPrefix(line, []byte(splunkRawStart)) {
		return r.enqueue(item{isSplunkLine: true}, line)
	}
	mayBeTooWide := len(line) > detect.MaxValues
	if !mayBeTooWide && line[0] == '{' && jsontext.Value(line).IsValid(lenient...) {
		return r.takeJSON(line)
	}

	_, err := r.parser.Parse(line)
	isLongAnswer := errors.Is(err, detect.ErrTooWide) && jsontext.Value(line).IsValid(lenient...)
	isArray := documentStart.Match(line[:min(len(line), 2)]) && line[0] == '[' && len(line) > len("[]")
	if isLongAnswer || (isArray && jsontext.Value(line).IsValid(lenient...)) {
		lineNumber := r.number
		defer func() { r.number = lineNumber }()
		r.number--
		return r.readDocuments(bytes.NewReader(line))
	}
	if err != nil {
		const lastWords = 1000 // An answer that the instance cancelled can break off inside a row, and then say so.
		r.noteLastWords(string(line[max(0, len(line)-lastWords):]))
		r.skip(err)
		return nil
	}
	return r.takeJSON(line)
}

// documentReader holds one record at a time, however long their list is.
type documentReader struct {
	*Reader
	bounded *boundedReader
	decoder *jsontext.Decoder
}

// joinedDocuments reads JSON with spaces in place of the byte order marks that joined files leave between values.
type joinedDocuments struct {
	source                io.Reader
	isInString, isEscaped bool
}

func (j *joinedDocuments) Read(p []byte) (int, error) {
	n, err := j.source.Read(p)
	for rest := p[:n]; len(rest) > 0; {
		if j.isEscaped {
			j.isEscaped, rest = false, rest[1:]
			continue
		}
		plain := plainStartOf(rest)
		if bytes.Count(plain, []byte{'"'})%2 == 1 {
			j.isInString = !j.isInString
		}
		if len(plain) > 0 {
			rest = rest[len(plain):]
			continue
		}
		if j.isInString {
			j.isEscaped = rest[0] == '\\'
		} else if rest[0] != '\\' {
			rest[0] = ' '
		}
		rest = rest[1:]
	}
	return n, err
}

// plainStartOf returns some of what comes before the first backslash, or byte of a byte order mark.
func plainStartOf(text []byte) []byte {
	const longest, special = 512, `\` + byteOrderMark
	text = text[:min(len(text), longest)]
	for i := range len(special) {
		if end := bytes.IndexByte(text, special[i]); end >= 0 {
			text = text[:end]
		}
	}
	return text
}

// readDocuments takes a series of arrays and objects.
func (r *Reader) readDocuments(input io.Reader) error {
	bounded := &boundedReader{source: &joinedDocuments{source: input}}
	d := documentReader{Reader: r, bounded: bounded, decoder: jsontext.NewDecoder(bounded, lenient...)}
	for {
		bounded.nextRecord()
		var err error
		if d.decoder.PeekKind() == '[' {
			err = d.readList()
		} else {
			err = d.readObject()
		}

		syntax, isBroken := errors.AsType[*jsontext.SyntacticError](err)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case isPastLimit(err):
			return fmt.Errorf("record %d: %w", r.number+1, errTooLong)
		case isBroken: // Its own words could quote a secret.
			return fmt.Errorf("its JSON is cut short or broken at byte %d, as when the instance cancels an answer",
				syntax.ByteOffset)
		case err != nil:
			return err
		}
	}
}

func (d documentReader) readList() error {
	if _, err := d.decoder.ReadToken(); err != nil {
		return err
	}
	for d.decoder.PeekKind() != ']' {
		d.bounded.nextRecord()
		item, err := d.decoder.ReadValue()
		if err != nil {
			return err
		}
		d.number++
		if item.Kind() == '"' { // The instance writes a string in place of the row that it did not finish.
			d.incomplete = errCancelled
			continue
		}
		if err := d.takeJSON(item); err != nil {
			return err
		}
	}
	d.bounded.nextRecord()
	_, err := d.decoder.ReadToken()
	return err
}

// readObject reads an object, which is either a record or has a list of them.
func (d documentReader) readObject() error {
	start, err := d.decoder.ReadToken()
	if err != nil {
		return err
	}
	if start.Kind() != '{' {
		return errors.New("it has JSON that is neither an object nor a list")
	}

	others := []byte("{") // the members that are no list of records
	hasList := false
	hasID := false
	for d.decoder.PeekKind() != '}' {
		quotedName, err := d.decoder.ReadValue()
		if err != nil {
			return err
		}
		name := string(quotedName) // The decoder's next call may overwrite it.
		hasID = hasID || name == `"sys_id"`
		isListOfRecords := !hasID && slices.Contains(listNames, strings.Trim(name, `"`)) && d.decoder.PeekKind() == '['
		if isListOfRecords {
			hasList = true
			if err := d.readList(); err != nil {
				return err
			}
			continue
		}

		value, err := d.decoder.ReadValue()
		if err != nil {
			return err
		}
		if len(others) > 1 {
			others = append(others, ',')
		}
		others = append(others, name+":"...)
		others = append(others, value...)
		if len(others) > MaxItem {
			return errTooLong
		}
	}
	if _, err := d.decoder.ReadToken(); err != nil {
		return err
	}
	if len(others) == len("{") { // It has no other members.
		return nil
	}
	others = append(others, '}')

	if !hasList {
		d.number++
		return d.takeJSON(others)
	}
	if answer, err := d.parser.Parse(others); err == nil {
		d.noteFailure(answer)
	}
	return nil
}
