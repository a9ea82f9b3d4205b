// Package baseline remembers what is usual for each account and address, and says how far something departs from that.
// It takes plain facts, in order of time, and does no I/O.
package baseline

import (
	"cmp"
	"encoding/binary"
	"hash/fnv"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

// Baseline is safe for concurrent use.
type Baseline struct {
	mu        sync.Mutex
	usages    map[key]usage
	isChanged bool
}

// New returns one that knows nothing yet.
func New() *Baseline { return &Baseline{usages: map[key]usage{}} }

// daysToBeRoutine is on how many days a person must have done something.
const daysToBeRoutine = 3

// key stands for one thing that is done, such as an account's coming from a network.
type key uint64

// keyOf takes no account of case, as the instance does not. Saved state holds keys, so no caller may change its words.
func keyOf(words ...string) key {
	hash := fnv.New64a()
	for _, word := range words {
		_, _ = hash.Write(append([]byte(strings.ToLower(word)), 0))
	}
	return key(hash.Sum64())
}

// add notes an amount of something. It returns the usage as it was, and as it is now. It needs the lock.
func (b *Baseline) add(at time.Time, amount uint32, k key) (was, now usage) {
	was = b.usages[k]
	now = was.with(at, amount)
	b.usages[k] = now
	b.isChanged = true
	if len(b.usages) > maxUsages {
		b.forgetOldest()
	}
	return was, now
}

// count notes that something has been done once, and returns its usage as it was before.
func (b *Baseline) count(at time.Time, k key) usage {
	b.mu.Lock()
	defer b.mu.Unlock()
	was, _ := b.add(at, 1, k)
	return was
}

// has reports whether something has ever been noted.
func (b *Baseline) has(k key) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.usages[k].Days > 0
}

// maxUsages bounds the memory, at about 4 MiB.
const maxUsages = 60_000

// forgetOldest drops a tenth of the usages. Those that were seen on one day only go first,
// so that a flood of names washes out nothing that is really usual.
func (b *Baseline) forgetOldest() {
	const daysToBeKept = 2
	keys := slices.SortedFunc(maps.Keys(b.usages), func(first, second key) int {
		x, y := b.usages[first], b.usages[second]
		byDays := cmp.Compare(min(x.Days, daysToBeKept), min(y.Days, daysToBeKept))
		return cmp.Or(byDays, cmp.Compare(x.LastHour, y.LastHour))
	})
	for _, k := range keys[:len(keys)/10] {
		delete(b.usages, k)
	}
}

// storedUsage is an item of the encoding, which is a part of the state format.
type storedUsage struct {
	Key   key
	Usage usage
}

// TakeChanges returns the whole encoding, or nil if nothing has changed since it was last called.
func (b *Baseline) TakeChanges() []byte {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.isChanged {
		return nil
	}
	b.isChanged = false

	stored := make([]storedUsage, 0, len(b.usages))
	for k, u := range b.usages {
		stored = append(stored, storedUsage{Key: k, Usage: u})
	}
	encoded, _ := binary.Append([]byte{}, binary.BigEndian, stored) // All of its fields have a fixed size.
	return encoded
}

// Load takes what TakeChanges has returned.
func (b *Baseline) Load(encoded []byte) error {
	stored := make([]storedUsage, len(encoded)/binary.Size(storedUsage{}))
	if _, err := binary.Decode(encoded, binary.BigEndian, stored); err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, one := range stored {
		b.usages[one.Key] = one.Usage
	}
	return nil
}
