// Package recall remembers what a function has given for the texts that keep coming, as the URLs and user agents of a log do.
package recall

import (
	"strings"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"
)

// These bound the memory of one function.
const (
	slots       = 512
	longestKept = 512
)

// slot holds one of the texts whose hashes end alike.
type slot[Result any] struct {
	// lastHash is that of the last text. One is kept only when it comes again, so those that never do cost little.
	lastHash atomic.Uint64
	kept     atomic.Pointer[known[Result]]
}

type known[Result any] struct {
	text   string
	result Result
}

// Of returns a function that gives the same as compute, whose result must follow from the text alone.
// It is safe for concurrent use if compute is.
func Of[Result any](compute func(text string) Result) func(text string) Result {
	all := new([slots]slot[Result])
	return func(text string) Result {
		if len(text) > longestKept {
			return compute(text)
		}
		hash := xxhash.Sum64String(text)
		s := &all[hash%slots]
		if s.lastHash.Load() != hash {
			s.lastHash.Store(hash)
			return compute(text)
		}
		if kept := s.kept.Load(); kept != nil && kept.text == text {
			return kept.result
		}
		text = strings.Clone(text) // It may be part of a far larger one.
		result := compute(text)
		s.kept.Store(&known[Result]{text: text, result: result})
		return result
	}
}
