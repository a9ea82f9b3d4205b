package export

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

const (
	// MaxItem is the length in bytes above which a line or a record is refused.
	MaxItem = 16 << 20
	// maxMarks is how many separators of CSV, or equals signs of XML, one record may have. The libraries
	// allocate dozens of bytes for each cell or attribute before we can count those.
	maxMarks = 500_000

	bufferSize = 64 << 10
)

var (
	errTooLong      = fmt.Errorf("it is longer than %d MiB, the limit for one record", MaxItem>>20)
	errTooManyMarks = errors.New("it has more than 500,000 separators or attributes, the limit for one record")
)

// isPastLimit reports whether a boundedReader has ended the reading.
func isPastLimit(err error) bool {
	return errors.Is(err, errTooLong) || errors.Is(err, errTooManyMarks)
}

// boundedReader fails when one record has taken too much. That bounds the memory of a parser above it.
type boundedReader struct {
	source io.Reader
	mark   []byte // what to count against maxMarks, if anything

	bytes, marks int   // since the record began
	err          error // the limit that was passed, if any
}

// nextRecord starts the count afresh.
func (b *boundedReader) nextRecord() {
	b.bytes = 0
	b.marks = 0
}

func (b *boundedReader) Read(p []byte) (int, error) {
	switch {
	case b.bytes > MaxItem:
		b.err = errTooLong
	case b.marks > maxMarks:
		b.err = errTooManyMarks
	}
	if b.err != nil {
		return 0, b.err
	}
	// Small reads keep what a parser has read ahead from counting much against this record.
	n, err := b.source.Read(p[:min(len(p), bufferSize)])
	b.bytes += n
	if b.mark != nil {
		b.marks += bytes.Count(p[:n], b.mark)
	}
	return n, err
}
