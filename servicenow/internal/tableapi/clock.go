package tableapi

import (
	"net/http"
	"sync"
	"time"
)

const (
	// ClockTolerance is how far two clocks may differ and still agree.
	ClockTolerance = time.Minute
	// convincingAnswers in a row must show a time before it is taken seriously.
	convincingAnswers = 3
)

// Clock tells the instance's time: that of its Date headers, carried forward on
// the host's monotonic clock. It errs on the early side, by under a second.
// Until the instance has answered, it tells the host's time.
//
// A Date can be wrong, and a feed that believed it would skip rows or repeat
// them. So a time that is far from the one in use becomes a rival, and the clock
// changes over only if the host's clock bears the rival out, or the rows do.
type Clock struct {
	mu      sync.Mutex
	current reading
	rival   reading   // of the latest answers, if they disagree with current
	agreed  time.Time // on the host, when an answer last agreed with current
	// doubted means that current is behind the host's clock, which rows may yet bear out.
	doubted     bool
	setBackTo   time.Time
	setBackFrom time.Time
}

// reading is what some clock showed at a moment.
type reading struct {
	taken   time.Time // on the host
	showed  time.Time
	answers int // that have borne it out in a row
}

func hostReading() reading { return reading{taken: time.Now(), showed: time.Now().Round(0)} }

func (r reading) exists() bool   { return !r.taken.IsZero() }
func (r reading) now() time.Time { return r.showed.Add(time.Since(r.taken)) }

func (r reading) agrees(other time.Time) bool {
	return r.exists() && r.now().Sub(other).Abs() <= ClockTolerance
}

// refine takes in a Date that agrees with the reading.
func (r *reading) refine(date, sent time.Time) {
	// The header is cut to the second, so the time now lies between these.
	least, most := date, date.Add(time.Second+time.Since(sent))
	if r.answers == 0 || r.now().Before(least) || r.now().After(most) {
		r.taken, r.showed = time.Now(), least
	}
	r.answers++
}

// observe takes in the Date of an answer to a request that was sent at sent.
func (c *Clock) observe(header string, sent time.Time) {
	date, err := http.ParseTime(header)
	if err != nil {
		return
	}
	date = date.Round(0)
	c.mu.Lock()
	defer c.mu.Unlock()
	agrees := func(r reading) bool { // A slow page's Date may be as old as its request.
		age := r.now().Sub(date)
		return r.exists() && -ClockTolerance <= age && age <= ClockTolerance+time.Since(sent)
	}
	switch {
	case !c.current.exists(), c.current.answers == 0 && date.Before(c.current.now()): // The host's clock was only a stand-in.
		c.current, c.rival = reading{}, reading{}
		c.begin(date, sent)
	case agrees(c.current):
		c.current.refine(date, sent)
		c.rival, c.agreed = reading{}, time.Now()
	default:
		if !agrees(c.rival) {
			c.rival = reading{}
		}
		c.rival.refine(date, sent)
		if c.rival.answers >= convincingAnswers && agrees(hostReading()) {
			c.changeTo(c.rival)
		}
	}
}

// begin starts with the earlier of the first Date and the host's clock, if they
// disagree. Reading up to a time that is too early delays rows, and skips none.
func (c *Clock) begin(date, sent time.Time) {
	host := hostReading()
	c.agreed = time.Now()
	if date.Sub(host.now()) > ClockTolerance {
		c.current = host
		c.rival.refine(date, sent)
		return
	}
	c.current.refine(date, sent)
	c.doubted = !host.agrees(date)
}

func (c *Clock) changeTo(r reading) {
	if r.now().Before(c.current.now()) {
		c.setBackTo, c.setBackFrom = r.now().Add(-time.Since(c.agreed)), c.current.now()
	}
	r.answers = convincingAnswers
	c.current, c.rival, c.agreed = r, reading{}, time.Now()
	c.doubted = hostReading().now().Sub(r.now()) > ClockTolerance
}

// Now is the instance's time, as far as it can be trusted.
func (c *Clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.current.exists() {
		return time.Now()
	}
	return c.current.now()
}

// Claimed is the time by the latest Date, whether or not it is trusted.
func (c *Clock) Claimed() time.Time {
	c.mu.Lock()
	rival := c.rival
	c.mu.Unlock()
	if rival.exists() {
		return rival.now()
	}
	return c.Now()
}

// Known reports whether the instance has told its time.
func (c *Clock) Known() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.current.exists()
}

// Steady reports whether enough answers have borne out the time in use.
func (c *Clock) Steady() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.current.answers >= convincingAnswers
}

// Skew is how far the time in use is ahead of the host's, in whole seconds.
func (c *Clock) Skew() time.Duration {
	return c.Now().Sub(time.Now().Round(0)).Truncate(time.Second)
}

// SetBackTo is the earliest time that the instance can have shown since its
// clock last went back. It is zero if that never happened.
func (c *Clock) SetBackTo() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.setBackTo
}

// Dispute is a time other than the one in use that may be the right one.
type Dispute struct {
	Ahead time.Duration // of the time in use; negative if it is behind
	Age   time.Duration // since the last answer that was not in dispute
	// After is the time that a row must be later than to bear out a rival that is
	// ahead. Those from before the clock went back prove nothing.
	After time.Time
	rival reading
}

// Dispute returns the open dispute, if there is one, for the rows' own times to settle.
func (c *Clock) Dispute() (Dispute, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	rival := c.rival
	if !rival.exists() && !c.doubted {
		return Dispute{}, false
	}
	// Rows that are later than the time in use may bear out the host's clock, and nothing beyond it.
	host := hostReading()
	isHostBetween := host.now().Sub(c.current.now()) > ClockTolerance && rival.now().After(host.now())
	after := c.current.now()
	if !rival.exists() || isHostBetween {
		rival, after = host, later(after, c.setBackFrom)
	}
	return Dispute{Ahead: rival.now().Sub(c.current.now()), Age: time.Since(c.agreed), After: after, rival: rival}, true
}

// Concede changes over to the time of a dispute that the rows have borne out.
// Going back can repeat records, so that also takes several answers that show it.
func (c *Clock) Concede(d Dispute) {
	c.mu.Lock()
	defer c.mu.Unlock()
	isConfirmed := d.Ahead > 0 || c.rival.answers >= convincingAnswers && c.rival.agrees(d.rival.now())
	if isConfirmed && !c.current.agrees(d.rival.now()) { // Another feed may have been quicker.
		c.changeTo(d.rival)
	}
}
