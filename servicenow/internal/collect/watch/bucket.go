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

// bucketStarts are the least keys of the buckets. The first bucket takes every row below the second.
var bucketStarts = func() (starts [bucketCount]string) {
	starts[0] = "\x01" // The keys of what is set aside sort before it.
	for i := 1; i < bucketCount; i++ {
		starts[i] = fmt.Sprintf("%02x", i)
	}
	return starts
}()

// keyAfter returns the least key that sorts after another.
func keyAfter(key string) string { return key + "\x00" }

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
	next := sort.Search(bucketCount, func(i int) bool { return bucketStarts[i] > key })
	return max(0, next-1)
}

// buckets are those from one up to, but not including, another.
type buckets struct{ from, to int }

var allBuckets = buckets{from: 0, to: bucketCount}

func onlyBucket(bucket int) buckets { return buckets{from: bucket, to: bucket + 1} }

func (b buckets) contains(bucket int) bool { return b.from <= bucket && bucket < b.to }
func (b buckets) size() int                { return b.to - b.from }

// first returns at most n of the buckets, from the start.
func (b buckets) first(n int) buckets { return buckets{from: b.from, to: min(b.to, b.from+n)} }

func (b buckets) halves() (lower, upper buckets) {
	middle := (b.from + b.to) / 2
	return buckets{from: b.from, to: middle}, buckets{from: middle, to: b.to}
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
