// Package recall remembers what a function has given for the texts that keep coming, as the URLs and user agents of a log do.
package recall

import (
	"strings"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"
)

// These bound the memory of one Table.
const (
	slots       = 512
	longestKept = 512
)

// Table is the memory of any number of functions. The zero value is ready for use.
type Table[Result any] struct {
	slots     [slots]slot[Result]
	functions atomic.Uint64 // how many it has been given
}

// slot holds one of the texts whose hashes end alike.
type slot[Result any] struct {
	// lastHash is that of the last text. One is kept only when it comes again, so those that never do cost little.
	lastHash atomic.Uint64
	kept     atomic.Pointer[known[Result]]
}

type known[Result any] struct {
	function uint64 // its number in the Table
	text     string
	result   Result
}

// Of is Table.Of, with a table of its own.
func Of[Result any](compute func(text string) Result) func(text string) Result {
	return new(Table[Result]).Of(compute)
}

// Of returns a function that gives the same as compute, whose result must follow from the text alone.
// It is safe for concurrent use if compute is.
func (t *Table[Result]) Of(compute func(text string) Result) func(text string) Result {
	function := t.functions.Add(1)
	return func(text string) Result {
		if len(text) > longestKept {
			return compute(text)
		}
		hash := xxhash.Sum64String(text) + function
		s := &t.slots[hash%slots]
		if s.lastHash.Load() != hash {
			s.lastHash.Store(hash)
			return compute(text)
		}
		if kept := s.kept.Load(); kept != nil && kept.function == function && kept.text == text {
			return kept.result
		}
		text = strings.Clone(text) // It may be part of a far larger one.
		result := compute(text)
		s.kept.Store(&known[Result]{function: function, text: text, result: result})
		return result
	}
}
