package export

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// separators are the characters that may stand between cells. Spreadsheets in much of the world use the semicolon.
const separators = ",;\t|"

var (
	// timeHeading finds a cell that names a row's time, or Splunk's raw event.
	timeHeading = regexp.MustCompile(
		`(?im)(^|[,;\t|]) *"?(sys[_ ]created[_ ]on|sys[_ ]updated[_ ]on|created|updated|_raw) *"? *([,;\t|\r]|$)`)
	// twoNames finds a line that begins with the names of two columns.
	twoNames = regexp.MustCompile(`(?m)^"?[A-Za-z_][\w. ]*"?[,;\t] *"?[A-Za-z_][\w. ]*"?([,;\t\r]|$)`)
)

// header is where a list's header is. A title may stand above it.
type header struct {
	offset, linesAbove int
	separator          byte
}

// findHeader looks for a list's header in the start of a file.
func findHeader(start []byte) (header, bool) {
	for _, pattern := range []*regexp.Regexp{timeHeading, twoNames} {
		h := header{}
		for line := range bytes.Lines(start) {
			if pattern.Match(line) && !isCaption(line) {
				h.separator = separatorOf(line)
				return h, true
			}
			h.offset += len(line)
			h.linesAbove++
		}
	}
	return header{}, false
}

var date = regexp.MustCompile(`\d[-/.]\d\d?[-/.]\d`)

// isCaption reports whether a line is one such as "Created,2026-03-01", above a header.
func isCaption(line []byte) bool { return date.Match(line) }

// separatorOf returns the separator that a header has most of.
func separatorOf(line []byte) byte {
	best := separators[0]
	for _, other := range []byte(separators) {
		if bytes.Count(line, []byte{other}) > bytes.Count(line, []byte{best}) {
			best = other
		}
	}
	return best
}

func (r *Reader) readCSV(input *bufio.Reader, h header) error {
	r.clock = UsersClock
	_, _ = input.Discard(h.offset) // Those bytes are in the buffer.
	end := &endReader{source: input}
	bounded := &boundedReader{source: end, mark: []byte{h.separator}}
	lines := csv.NewReader(bounded)
	lines.Comma = rune(h.separator)
	lines.TrimLeadingSpace = h.separator != '\t'
	lines.FieldsPerRecord = -1
	lines.ReuseRecord = true

	var rows *list
	for {
		bounded.nextRecord()
		cells, err := lines.Read()
		syntax, isBroken := errors.AsType[*csv.ParseError](err)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case bounded.err != nil:
			return fmt.Errorf("the row after line %d: %w", r.number, bounded.err)
		case isBroken: // Where its row ends, and the next begins, is not known.
			return fmt.Errorf("line %d has a quote that is not closed, or not doubled: mend it, or export the list again",
				h.linesAbove+syntax.StartLine)
		case err != nil:
			return err
		}

		line, _ := lines.FieldPos(0)
		r.number = h.linesAbove + line
		switch {
		case rows == nil:
			rows, err = newList(cells)
		case len(cells) < len(rows.columns) && end.isInsideLine(lines.InputOffset()):
			r.noteCutRow(cells)
		default:
			err = r.takeCells(rows, cells)
		}
		if err != nil {
			return err
		}
	}
}

// noteCutRow notes that the file is cut off in its last row, which lacks both some cells and its line's end.
// A spreadsheet may leave out empty cells, but it ends each line.
func (r *Reader) noteCutRow(cells []string) {
	text := strings.Trim(strings.Join(cells, ""), " \t"+endOfFileMark)
	if text != "" && !r.noteLastWords(text) {
		reason := fmt.Sprintf("it is cut off in its last row, at line %d, which is left out: copy or export it again",
			r.number)
		r.incomplete = Incomplete{reason: reason}
	}
}

// endOfFileMark is what the copy command of Windows puts after files that it has joined.
const endOfFileMark = "\x1a"

// endReader remembers how the text that it has read ends.
type endReader struct {
	source io.Reader
	length int64
	last   byte
}

func (e *endReader) Read(p []byte) (int, error) {
	n, err := e.source.Read(p)
	if n > 0 {
		e.length += int64(n)
		e.last = p[n-1]
	}
	return n, err
}

// isInsideLine reports whether the text stops at an offset, without a line's end.
func (e *endReader) isInsideLine(offset int64) bool {
	return offset == e.length && e.last != '\n' && e.last != '\r'
}
