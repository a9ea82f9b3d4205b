package detect

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxLine is the length in bytes above which a line is passed over.
const MaxLine = 16 << 20

// LineError is a line that is not an event. The lines after it can still be read.
type LineError struct {
	Line  int
	Cause error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Cause) }

// Reader reads the lines that output=stdout writes.
type Reader struct {
	input  *bufio.Reader
	line   []byte
	number int
	parser parser
}

// NewReader reads UTF-8, or UTF-16 with a byte order mark, as PowerShell saves it.
func NewReader(input io.Reader) *Reader {
	decoded := transform.NewReader(input, unicode.BOMOverride(transform.Nop))
	return &Reader{input: bufio.NewReaderSize(decoded, 64<<10)}
}

// Next returns the next event, which is valid until the next call and must not be changed.
// Its error is a *LineError, io.EOF at the end, or a failure to read.
func (r *Reader) Next() (Event, error) {
	for {
		line, err := r.readLine()
		if err != nil {
			return Event{}, err
		}
		// Files that were joined can have a byte order mark on any line.
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
		if len(line) == 0 {
			continue
		}
		if r.number == 1 && bytes.HasPrefix(line, []byte("\x1f\x8b")) {
			return Event{}, errors.New("it is compressed with gzip: pipe it in through gunzip -c")
		}
		event, err := r.parse(line)
		if err != nil {
			return Event{}, &LineError{r.number, err}
		}
		return event, nil
	}
}

func (r *Reader) readLine() ([]byte, error) {
	r.line = r.line[:0]
	r.number++
	for length := 0; ; {
		part, err := r.input.ReadSlice('\n')
		part = bytes.TrimSuffix(part, []byte("\n"))
		length += len(part)
		if length <= MaxLine {
			r.line = append(r.line, part...)
		}
		lastLine := errors.Is(err, io.EOF) && length > 0
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case err != nil && !lastLine:
			return nil, err
		case length > MaxLine:
			return nil, &LineError{r.number, fmt.Errorf("it is longer than %d MiB", MaxLine>>20)}
		default:
			return r.line, nil
		}
	}
}

func (r *Reader) parse(line []byte) (Event, error) {
	envelope, err := r.parser.parse(line)
	if err != nil {
		return Event{}, err
	}
	eventType, _ := envelope.member("event_type").asText()
	record := envelope.member("record")
	if eventType == "" || record == nil || record.kind != objectKind {
		return Event{}, errors.New("it lacks the event_type or record that output=stdout writes")
	}
	stamp, _ := envelope.member("time").asText()
	at, err := time.Parse(time.RFC3339, stamp)
	if err != nil {
		return Event{}, errors.New("it has no time such as 2026-03-01T09:30:00Z")
	}
	return Event{Type: eventType, Time: at, Record: line[record.offset:][:len(record.text)], parsed: record}, nil
}
