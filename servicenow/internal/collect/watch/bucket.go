package watch

import (
	"fmt"
	"hash/maphash"
	"sort"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
)

// Ids are sorted into buckets by their first two characters, so that the
// instance's count of a range of ids can be held against the remembered one.
const bucketCount = 256

// bucketStarts are the least keys of the buckets. The first takes all below the second.
var bucketStarts = func() (starts [bucketCount]string) {
	starts[0] = "\x01" // What is set aside sorts before it.
	for i := 1; i < bucketCount; i++ {
		starts[i] = fmt.Sprintf("%02x", i)
	}
	return starts
}()

// keyOf returns the key under which a row is remembered. The instance compares ids without regard to case.
func keyOf(id string) string { return strings.ToLower(id) }

// keySet holds keys as digests. It usually has a few pages of them, but a table
// whose ids all begin alike has all of its rows in one bucket.
type keySet map[uint64]struct{}

var keySeed = maphash.MakeSeed()

func (s keySet) add(key string) { s[maphash.String(keySeed, key)] = struct{}{} }

func (s keySet) has(key string) bool {
	_, isThere := s[maphash.String(keySeed, key)]
	return isThere
}

func bucketOf(key string) int {
	return max(0, sort.Search(bucketCount, func(i int) bool { return bucketStarts[i] > key })-1)
}

// buckets are those from one up to, but not including, another.
type buckets struct{ from, to int }

var allBuckets = buckets{0, bucketCount}

func (b buckets) contains(bucket int) bool { return b.from <= bucket && bucket < b.to }
func (b buckets) isSingle() bool           { return b.to-b.from == 1 }

func (b buckets) halves() (lower, upper buckets) {
	middle := (b.from + b.to) / 2
	return buckets{b.from, middle}, buckets{middle, b.to}
}

// condition selects the rows of the buckets.
func (b buckets) condition(idField string) string {
	var least, beyond string
	if b.from > 0 {
		least = idField + ">=" + bucketStarts[b.from]
	}
	if b.to < bucketCount {
		beyond = idField + "<" + bucketStarts[b.to]
	}
	return query.Join(least, beyond)
}
