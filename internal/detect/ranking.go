package detect

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
)

// runSize is how many bytes of findings a Ranking keeps in memory.
const runSize = 8 << 20

// Ranking collects printed findings, and gives them back by priority, highest
// first, and then by time. What does not fit in memory waits, in sorted runs, in
// a temporary file that only the user can read. The zero value is ready for use.
type Ranking struct {
	held     []entry
	heldSize int

	file *os.File
	runs []*io.SectionReader
	end  int64 // of the file
}

type entry struct {
	rank
	text []byte
}

// rank is an entry's place, and its header in the file.
type rank struct{ Priority, UnixMilli, Length int64 }

func (r rank) compare(other rank) int {
	return cmp.Or(cmp.Compare(other.Priority, r.Priority), cmp.Compare(r.UnixMilli, other.UnixMilli))
}

// Add takes a finding and the text to print for it, which it keeps.
func (r *Ranking) Add(finding Finding, text []byte) error {
	const overhead = 64
	r.held = append(r.held, entry{rank{int64(finding.Priority), finding.Time.UnixMilli(), int64(len(text))}, text})
	r.heldSize += len(text) + overhead
	if r.heldSize < runSize {
		return nil
	}
	return r.spill()
}

// take returns the entries in memory, in order, and forgets them.
func (r *Ranking) take() []entry {
	entries := r.held
	r.held, r.heldSize = nil, 0
	slices.SortStableFunc(entries, func(a, b entry) int { return a.compare(b.rank) })
	return entries
}

func (r *Ranking) spill() error {
	const failed = "keep findings in a temporary file (TMPDIR chooses the folder): %w"
	if r.file == nil {
		file, err := os.CreateTemp("", "lc_adapter-findings-")
		if err != nil {
			return fmt.Errorf(failed, err)
		}
		r.file = file
		// Then nothing outlives a kill. Windows refuses, and leaves it to Close.
		_ = os.Remove(file.Name())
	}
	start := r.end
	out := bufio.NewWriter(r.file) // Flush returns the error of any write.
	for _, e := range r.take() {
		_ = binary.Write(out, binary.BigEndian, e.rank)
		_, _ = out.Write(e.text)
		r.end += int64(binary.Size(e.rank)) + e.Length
	}
	if err := out.Flush(); err != nil {
		return fmt.Errorf(failed, err)
	}
	r.runs = append(r.runs, io.NewSectionReader(r.file, start, r.end-start))
	return nil
}

// Print writes all that was added. It can be called once.
func (r *Ranking) Print(w io.Writer) error {
	out := bufio.NewWriter(w)
	err := r.Each(func(text []byte) error {
		_, err := out.Write(text)
		return err
	})
	return cmp.Or(err, out.Flush())
}

// Each is Print for a caller that takes one text at a time, which is good only during the call.
func (r *Ranking) Each(visit func(text []byte) error) error {
	if r.file == nil {
		for _, e := range r.take() {
			if err := visit(e.text); err != nil {
				return err
			}
		}
		return nil
	}
	if err := r.spill(); err != nil {
		return err
	}
	return merge(r.runs, visit)
}

// cursor is a run whose next header has been read.
type cursor struct {
	next rank
	rest *bufio.Reader
	done bool
}

func (c *cursor) advance() error {
	err := binary.Read(c.rest, binary.BigEndian, &c.next)
	if errors.Is(err, io.EOF) {
		c.done = true
		return nil
	}
	return err
}

func merge(runs []*io.SectionReader, visit func([]byte) error) error {
	var text []byte
	var cursors []*cursor
	for _, run := range runs {
		c := &cursor{rest: bufio.NewReader(run)}
		if err := c.advance(); err != nil {
			return err
		}
		cursors = append(cursors, c)
	}
	for {
		cursors = slices.DeleteFunc(cursors, func(c *cursor) bool { return c.done })
		if len(cursors) == 0 {
			return nil
		}
		first := slices.MinFunc(cursors, func(a, b *cursor) int { return a.next.compare(b.next) })
		text = slices.Grow(text[:0], int(first.next.Length))[:first.next.Length]
		if _, err := io.ReadFull(first.rest, text); err != nil {
			return err
		}
		if err := visit(text); err != nil {
			return err
		}
		if err := first.advance(); err != nil {
			return err
		}
	}
}

// Close removes the temporary file.
func (r *Ranking) Close() error {
	if r.file == nil {
		return nil
	}
	err := r.file.Close()
	_ = os.Remove(r.file.Name()) // Except on Windows, it has already gone.
	return err
}
