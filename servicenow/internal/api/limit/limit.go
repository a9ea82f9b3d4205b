// Package limit is the one way of asking for less. A limit halves when a request
// was too heavy, rests, and grows back.
package limit

import (
	"sync"
	"time"
)

// MaxHalvings take the largest page down to one row. A caller that gives up should try as often.
const MaxHalvings = 14

const longestRest = 24 * time.Hour

// Policy is how one limit moves.
type Policy struct {
	Min, Max int64
	// It grows by GrowthPercent, once it has had Streak successes and its Rest.
	// The rest doubles whenever the larger size fails too. With no growth, it stays down.
	GrowthPercent int64
	Streak        int
	Rest          time.Duration
	// Forgives gives a size that has worked before one more try, as its failure may be chance.
	Forgives bool
}

// Limit is how much to ask for at once: rows, seconds or ids. It is safe for concurrent use.
type Limit struct {
	policy Policy

	mu         sync.Mutex
	size       int64
	widestOK   int64
	streak     int
	rest       time.Duration
	restsUntil time.Time
	isOnTrial  bool // it has grown after a rest, and that size has not yet worked
	isSpent    bool
}

// New returns a limit that starts at its most.
func New(p Policy) *Limit { return &Limit{policy: p, size: p.Max, rest: p.Rest} }

// Size returns how much to ask for now.
func (l *Limit) Size() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.growIfDue()
	return l.size
}

// IsSpent reports whether even the least size has failed, and its rest is not over.
func (l *Limit) IsSpent() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.growIfDue()
	return l.isSpent
}

func (l *Limit) growIfDue() {
	p := l.policy
	isDue := l.streak >= p.Streak && !l.isOnTrial && !time.Now().Before(l.restsUntil)
	if !isDue || p.GrowthPercent == 0 || (l.size == p.Max && !l.isSpent) {
		return
	}
	if !l.isSpent {
		l.size = min(p.Max, l.size+max(1, l.size*p.GrowthPercent/100))
	}
	l.streak, l.isOnTrial, l.isSpent = 0, p.Rest > 0, false
}

// Succeed follows a request of some size that came whole.
func (l *Limit) Succeed(size int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.streak++
	l.widestOK = max(l.widestOK, size)
	l.isOnTrial = l.isOnTrial && size < l.size
}

// Fail follows a request of some size that was too heavy. It goes by that size,
// so several requests that fail together halve the limit only once.
func (l *Limit) Fail(size int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	isForgiven := l.policy.Forgives && size <= l.widestOK
	l.widestOK = min(l.widestOK, size/2)
	if isForgiven {
		return
	}
	if l.isOnTrial {
		l.rest = min(2*l.rest, longestRest)
	}
	l.size = max(l.policy.Min, min(l.size, size/2))
	l.streak, l.isOnTrial, l.isSpent = 0, false, size <= l.policy.Min
	l.restsUntil = time.Now().Add(l.rest)
}

// Reset is for when the cause of the failures is known to have passed.
func (l *Limit) Reset() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.size, l.isSpent = l.policy.Max, false
}
