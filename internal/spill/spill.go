// Package spill sorts any number of byte strings in bounded memory. What does not fit waits, in sorted runs,
// in a temporary file that only the user can read.
package spill

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"sort"
)

const (
	// runSize is how many bytes a Sorter holds in memory before it writes them out. It fills a second run meanwhile.
	runSize = 12 << 20
	// blockSize is the unit of compression. A merge holds two blocks of each run.
	blockSize = 32 << 10
	// headerSize is that of an item's key and length in the file.
	headerSize = 8*len(Key{}) + 8
)

// Key is an item's place. Keys are compared number by number, and the lowest comes first.
type Key [6]int64

func (k *Key) compare(other *Key) int {
	for i := range k {
		if k[i] != other[i] {
			return cmp.Compare(k[i], other[i])
		}
	}
	return 0
}

// Sorter collects items, and gives them back in the order of their keys. Items with equal keys keep the order
// in which they were added. The zero value is ready for use.
type Sorter struct {
	held run
	file *runFile // nil while all fits in memory
	// taken are the files of other sorters.
	taken []*runFile
}

// run is items that are in memory.
type run struct {
	items []item
	data  []byte
}

type item struct {
	key        Key
	start, end int // in run.data
}

// Add copies an item, which may be given in parts.
func (s *Sorter) Add(key Key, parts ...[]byte) error {
	held := &s.held
	start := len(held.data)
	for _, part := range parts {
		held.data = append(grown(held.data, len(part)), part...)
	}
	held.items = append(held.items, item{key: key, start: start, end: len(held.data)})
	if len(held.data)+len(held.items)*headerSize < runSize {
		return nil
	}
	return s.writeRun()
}

// grown makes room in a run's data. Beyond a megabyte it does so in one step, which leaves less garbage.
func grown(data []byte, room int) []byte {
	const small = 1 << 20
	if needed := len(data) + room; needed > cap(data) && needed > small {
		larger := make([]byte, 0, max(needed, runSize)) // Unlike append, this touches no page before it is used.
		return append(larger, data...)
	}
	return data
}

// Take moves all items of another Sorter to this one, without writing any a second time. That one must have taken none.
// Items of the two that have equal keys come in no promised order.
func (s *Sorter) Take(other *Sorter) error {
	if other.file == nil {
		for _, held := range other.held.items {
			if err := s.Add(held.key, other.held.data[held.start:held.end]); err != nil {
				return err
			}
		}
		return other.Close()
	}
	err := other.writeAll()
	s.taken = append(s.taken, other.file)
	*other = Sorter{}
	return err
}

// writeAll leaves nothing in memory.
func (s *Sorter) writeAll() error {
	if err := s.writeRun(); err != nil {
		return err
	}
	s.held = run{}
	return s.file.finish()
}

// Each gives every item to visit, in order. The bytes are good only during the call. It can be called once.
func (s *Sorter) Each(visit func(data []byte) error) error {
	if len(s.files()) > 0 {
		if err := s.writeAll(); err != nil {
			return err
		}
		var runs []*io.SectionReader
		for _, file := range s.files() {
			runs = append(runs, file.runs...)
		}
		return merge(runs, visit)
	}
	s.held.sort()
	for _, held := range s.held.items {
		if err := visit(s.held.data[held.start:held.end:held.end]); err != nil {
			return err
		}
	}
	return nil
}

func (s *Sorter) files() []*runFile {
	if s.file == nil {
		return s.taken
	}
	return append(slices.Clip(s.taken), s.file)
}

// Close frees the memory, and removes the temporary files.
func (s *Sorter) Close() (err error) {
	for _, file := range s.files() {
		err = errors.Join(err, file.close())
	}
	*s = Sorter{}
	return err
}

func (r *run) sort() { sort.Sort(inOrder(r.items)) }

// inOrder compares items where they lie. slices.SortFunc would copy both each time.
type inOrder []item

func (all inOrder) Len() int      { return len(all) }
func (all inOrder) Swap(i, j int) { all[i], all[j] = all[j], all[i] }

func (all inOrder) Less(i, j int) bool {
	a, b := &all[i], &all[j]
	if order := a.key.compare(&b.key); order != 0 {
		return order < 0
	}
	return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end)) < 0
}

func (s *Sorter) writeRun() (err error) {
	if s.file == nil {
		if s.file, err = newRunFile(); err != nil {
			return err
		}
	}
	s.held, err = s.file.exchange(s.held)
	return err
}

// FileError is a failure of the temporary file. The Sorter cannot be used after it.
type FileError struct{ cause error }

func (e FileError) Error() string {
	return fmt.Sprintf("sorting this much needs a temporary file, so set TMPDIR to a folder with room: %v", e.cause)
}

func (e FileError) Unwrap() error { return e.cause }
