// Package export takes a file as people have it, and gives its events: the adapter's own lines, JSON in arrays or
// indented, a Table API response, LimaCharlie's and Splunk's exports, an XML unload, or a list as CSV or Excel.
package export

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"io"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/relay"
)

// Reader reads files. Set its fields before the first call.
type Reader struct {
	// Visit is given each event, which is good only during the call, and so are all of its strings.
	// Its type is empty, and its time zero, where the file does not give them.
	Visit func(detect.Event) error
	// Skip is told of each line or record that gives no event, by its number. The cause is an Unusable if a row is lost.
	Skip func(number int, cause error)
	// NewScreen, unless it is nil, returns a test for one goroutine. Each event passes one before it is visited.
	NewScreen func() func(detect.Event) (isIdle bool)

	completeness
	parser detect.Parser
	number int
	clock  Clock // of the file

	relay *relay.Relay[queue]
	// These belong to the relay's last stage. ofItems is what those have said of rows that the file lacks.
	current *outcome
	ofItems error
}

// Unusable marks an error that costs one row. Visit may return it, and reading goes on.
type Unusable struct{ Cause error }

func (e Unusable) Error() string { return e.Cause.Error() }
func (e Unusable) Unwrap() error { return e.Cause }

// NoRow marks an error of Visit for an object that is no row at all. Reading goes on.
type NoRow struct{ Cause error }

func (e NoRow) Error() string { return e.Cause.Error() }
func (e NoRow) Unwrap() error { return e.Cause }

// Incomplete is the error of Read for a file that was read to its end, and shows that it lacks rows.
type Incomplete struct{ reason string }

func (e Incomplete) Error() string { return e.reason }

// Clock says in which zone a format writes the times that name none.
type Clock int

// The clocks.
const (
	EitherClock Clock = iota // It depends on whether display values were asked for, as in the Table API.
	UsersClock               // A list has the values that its user was shown.
	StoredClock              // An unload has UTC.
)

// SplunkTime is the column in which Splunk gives an event's time, with its zone.
const SplunkTime = "_time"

// Clock returns the clock of the current event.
func (r *Reader) Clock() Clock { return r.current.clock }

// IsIdle returns what the screen has said of the current event.
func (r *Reader) IsIdle() bool { return r.current.isIdle }

// Read takes a file of any format, which may be gzipped. It calls Visit and Skip one at a time, on other goroutines.
func (r *Reader) Read(file io.Reader) error {
	r.number = 0
	r.clock = EitherClock
	r.incomplete, r.ofItems = nil, nil
	r.relay = relay.Start(relay.AnyOrder(r.unwrapAll), relay.InOrder(r.handOn))
	errRead := r.readAnyFormat(file)
	errVisit := r.relay.Close()
	return cmp.Or(errVisit, errRead, r.incomplete, r.ofItems)
}

func (r *Reader) readAnyFormat(file io.Reader) error {
	input := bufio.NewReaderSize(file, bufferSize)
	if startsWith(input, "\x1f\x8b") {
		unzipped, err := gzip.NewReader(input)
		if err != nil {
			return err
		}
		input = bufio.NewReaderSize(unzipped, bufferSize)
	}

	var err error
	switch {
	case startsWith(input, "PK\x03\x04"):
		err = r.readExcel(input)
	case startsWith(input, "\xd0\xcf\x11\xe0"):
		err = errors.New("it is an Excel file of the old kind, or has a password: save it as .xlsx without one")
	case startsWith(input, "%PDF"):
		err = errors.New("it is a PDF: export the list as CSV, Excel, XML or JSON")
	default:
		err = r.readText(textOf(input))
	}
	return err
}

func startsWith(input *bufio.Reader, magic string) bool {
	start, _ := input.Peek(len(magic)) // A failure shows again at the next read.
	return string(start) == magic
}

// readText tells the format by the start of the text.
func (r *Reader) readText(input *bufio.Reader) error {
	start, err := input.Peek(bufferSize)
	if err != nil && !errors.Is(err, io.EOF) && len(start) == 0 {
		return err
	}
	head := bytes.TrimSpace(start)
	switch {
	case bytes.IndexByte(head[:min(len(head), 2)], 0) >= 0:
		return errors.New("it is not text, or is UTF-16 without a byte order mark: save it as UTF-8")
	case bytes.HasPrefix(head, []byte("<")):
		return r.readXML(input)
	case isDocument(head):
		return r.readDocuments(input)
	case hasRecordLines(head):
		return r.readLines(input)
	}
	if header, isFound := findHeader(start); isFound {
		return r.readCSV(input, header)
	}
	return r.readLines(input)
}
