package servicenow

import (
	"errors"
	"sync"
	"time"
)

// vitals is what other goroutines may know about a running feed.
type vitals struct {
	mu sync.Mutex
	vitalSigns
}

type vitalSigns struct {
	err          error // of the last poll
	refused      bool  // err will last until someone acts
	failures     int   // polls in a row that failed without progress
	failingSince time.Time
	polled       bool // some poll has succeeded
	absent       bool // the instance lacks the table, and that is allowed

	restsUntil time.Time
	lastLag    time.Duration
	losing     int // samples in a row in which it was far behind and not gaining

	from, until int64 // the range of the run, once the instance's clock is known

	// The times of the records sent in this stretch and in the one before.
	sent, sentBefore span
	stretchBegan     time.Time
}

func (v *vitals) read() vitalSigns {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.vitalSigns
}

func (v *vitals) rest(d time.Duration) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.restsUntil = time.Now().Add(d)
}

func (v *vitals) setRange(from, until int64) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.from, v.until = from, until
}

func (v *vitals) setAbsent() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.absent, v.err, v.refused, v.failures = true, nil, false, 0
}

// succeed returns since when polls had been failing, if they had.
func (v *vitals) succeed() time.Time {
	v.mu.Lock()
	defer v.mu.Unlock()
	since := v.failingSince
	v.polled = true
	v.err, v.refused, v.failures, v.failingSince, v.absent = nil, false, 0, time.Time{}, false
	return since
}

// fail returns the failures in a row, and whether this one is of a new sort.
func (v *vitals) fail(err error, refused, progressed bool) (failures int, changed bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.failingSince.IsZero() {
		v.failingSince = time.Now()
	}
	if progressed {
		v.failures = 0
	}
	changed = sortOf(err) != sortOf(v.err) || refused != v.refused
	v.err, v.refused, v.failures = err, refused, v.failures+1
	return v.failures, changed
}

func sortOf(err error) failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return failure{kind: f.kind, status: f.status}
	}
	return failure{}
}

// noteSent keeps the range of what was sent lately, to say where a record that
// the cloud drops may have been.
func (v *vitals) noteSent(s span) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if time.Since(v.stretchBegan) > 2*rejectionInterval {
		v.sentBefore, v.sent, v.stretchBegan = v.sent, span{}, time.Now()
	}
	v.sent = v.sent.union(s)
}

// lately returns that range.
func (v vitalSigns) lately() span { return v.sent.union(v.sentBefore) }

func (s span) union(other span) span {
	if s.rows == 0 {
		return other
	} else if other.rows == 0 {
		return s
	}
	return span{min(s.from, other.from), max(s.to, other.to), s.rows + other.rows}
}
