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
