// Package baseline remembers what is usual for each account and address, and says how far something departs from that.
// It takes plain facts, each feed's in order of time.
//
// What is usual has to be earned, on several separate days and outside any open case.
package baseline

import (
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/internal/state"
)

const (
	// daysToBeUsual is on how many earlier days something must have been done.
	daysToBeUsual = 3
	// daysToLearn is how many days of an instance's history it takes to call anything new for an account that has none.
	daysToLearn = 7
)

// Baseline is safe for concurrent use.
type Baseline struct {
	// IsInOpenCase, unless it is nil, reports whether an intruder may be using a network or an account.
	// Nothing is learnt of those. Set it before the first fact.
	IsInOpenCase func(networkOrAccount string, at time.Time) bool

	mu       sync.Mutex
	profiles *profiles
	former   former
}

// New returns one that keeps what it learns in saved, or in memory if that is nil.
// formerMemo is what state format 3 had in its place, or nil.
func New(saved *state.Map, formerMemo []byte) (*Baseline, error) {
	former, err := decodeFormer(formerMemo)
	return &Baseline{profiles: newProfiles(saved), former: former}, err
}

func (b *Baseline) isInOpenCase(networkOrAccount string, at time.Time) bool {
	return b.IsInOpenCase != nil && b.IsInOpenCase(networkOrAccount, at)
}

// usageOf returns the zero value for what has never been noted. It needs the lock.
func (b *Baseline) usageOf(k key) usage {
	if stored := b.profiles.get(k); stored != nil {
		return usageIn(stored)
	}
	return b.former[k.hash]
}

// put needs the lock.
func (b *Baseline) put(k key, u usage) { b.profiles.put(k, u.words(), u.LastHour+k.life.hoursFor(u)) }

// add notes an amount of something. It returns the usage as it was, and as it is now. It needs the lock.
func (b *Baseline) add(at time.Time, amount uint32, k key) (was, now usage) {
	was = b.usageOf(k)
	now = was.with(at, amount)
	if mayHaveToMove := len(b.former) > 0; now != was || mayHaveToMove {
		b.put(k, now)
	}
	return was, now
}

// addToDay is add for what is counted by the day. It returns the day's amount so far.
func (b *Baseline) addToDay(at time.Time, amount uint32, k key) uint32 {
	_, now := b.add(startOfDay(at), amount, k)
	return now.Amount
}

// mark notes that something was done on a day, and returns its usage as it was. It needs the lock.
// That changes only once a day, so little has to be saved.
func (b *Baseline) mark(at time.Time, k key) usage {
	was, _ := b.add(startOfDay(at), 0, k)
	return was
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
	return b.usageOf(k).Days > 0
}

// Save hands what has changed to the state file. Its error is that of any read since it was last called.
func (b *Baseline) Save() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.profiles.save()
}

// Sweep forgets a part of what has outlived its use, as large as the time since the last sweep calls for.
// It returns how much has been dropped before its time since it was last called, for want of room.
func (b *Baseline) Sweep(now time.Time) (dropped int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.profiles.sweep(now)
}
