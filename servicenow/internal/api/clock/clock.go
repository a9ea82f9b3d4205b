// Package clock takes the Date of each answer, the host's time and the times of
// rows, and gives the instance's time. Nothing else decides which of them is right.
package clock

import (
	"net/http"
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
)

const (
	// Tolerance is how far two clocks may differ and still agree.
	Tolerance = time.Minute
	// convincingAnswers in a row must show a time before it is taken seriously.
	convincingAnswers = 3
)

// Clock tells the instance's time: that of its Date headers, carried forward on
// the host's monotonic clock. It errs on the early side, by under a second.
// Until the instance has answered, it tells the host's time.
//
// A Date can be wrong, and a feed that believed it would skip rows or repeat
// them. So a time that is far from the one in use becomes a rival, and the clock
// changes over only if the host's clock agrees with the rival, or the rows do.
//
// At the start no time is established, so the clock takes the earlier of the Date
// and the host's time. Reading up to a time that is too early delays rows, and skips none.
type Clock struct {
	mu      sync.Mutex
	current reading
	rival   reading   // of the latest answers, if they disagree with current
	refuted reading   // a rival after which rows were still stamped with the time in use
	began   time.Time // on the host, when the first answer came
	agreed  time.Time // on the host, when an answer last agreed with current
	// doubted means that current is behind the host's clock, which rows may yet prove right.
	doubted     bool
	recalled    reading // the latest that the instance is known to have reached in an earlier run, carried forward
	hadDate     bool    // some Date has agreed with current
	datesAhead  int     // the latest Dates in a row that were ahead of the host's clock
	setBackTo   time.Time
	setBackFrom time.Time
}

// reading is what some clock showed at a moment.
type reading struct {
	first   time.Time // on the host, when it was first seen
	taken   time.Time // on the host
	showed  time.Time
	answers int // that have agreed with it in a row
}

func hostReading() reading { return reading{taken: time.Now(), showed: time.Now().Round(0)} }

func (r reading) exists() bool   { return !r.taken.IsZero() }
func (r reading) now() time.Time { return r.showed.Add(time.Since(r.taken)) }

func (r reading) agrees(other time.Time) bool {
	return r.exists() && r.now().Sub(other).Abs() <= Tolerance
}

// explains reports whether a Date fits the reading. A slow page's Date may be as old as its request.
func (r reading) explains(date, sent time.Time) bool {
	age := r.now().Sub(date)
	return r.exists() && -Tolerance <= age && age <= Tolerance+time.Since(sent)
}

// refine takes in a Date that agrees with the reading.
func (r *reading) refine(date, sent time.Time) {
	// The header is cut to the second, so the time now lies between these.
	least, most := date, date.Add(time.Second+time.Since(sent))
	if r.answers == 0 || r.now().Before(least) || r.now().After(most) {
		r.taken, r.showed = time.Now(), least
	}
	if r.answers == 0 {
		r.first = time.Now()
	}
	r.answers++
}

// Observe takes in the Date of an answer to a request that was sent at sent.
func (c *Clock) Observe(header string, sent time.Time) {
	date, err := http.ParseTime(header)
	if err != nil {
		return
	}
	date = date.Round(0)
	c.mu.Lock()
	defer c.mu.Unlock()

	switch {
	case !c.current.exists():
		c.began = time.Now()
		c.begin(date, sent)
	case c.replacesHostTime(date):
		c.begin(date, sent)
		c.setBackTo = date.Add(-time.Since(c.began)) // Feeds may have read too far by the host's time.
	case c.current.explains(date, sent):
		c.current.refine(date, sent)
		c.rival, c.agreed, c.hadDate = reading{}, time.Now(), true
	default:
		c.noteRival(date, sent)
	}

	if isAheadOfHost(date) {
		c.datesAhead++
	} else {
		c.datesAhead = 0
	}
	if c.beganOnStrayDate() {
		c.begin(date, sent)
		c.setBackTo = time.Time{}
	}
}

func isAheadOfHost(date time.Time) bool { return date.Sub(hostReading().now()) > Tolerance }

// replacesHostTime reports whether a Date is to be used in place of the host's clock, which has only stood in.
// One early Date among many that are ahead is a stray, so then it takes a second.
func (c *Clock) replacesHostTime(date time.Time) bool {
	isStandIn := c.current.answers == 0
	mayBeStray := c.datesAhead >= convincingAnswers
	return isStandIn && !mayBeStray && date.Before(c.current.now()) && !c.isBehindEarlierRun(date)
}

// beganOnStrayDate reports whether the time in use rests on a slow Date or two,
// which both the host's clock and the Dates since then contradict.
func (c *Clock) beganOnStrayDate() bool {
	return c.doubted && c.current.answers < convincingAnswers && c.datesAhead >= convincingAnswers
}

// noteRival takes in a Date that disagrees with the time in use.
func (c *Clock) noteRival(date, sent time.Time) {
	if !c.rival.explains(date, sent) {
		c.rival = reading{}
	}
	c.rival.refine(date, sent)
	if c.rival.answers >= convincingAnswers && hostReading().explains(date, sent) {
		c.changeTo(c.rival)
	}
}

// begin starts afresh, with the earlier of a Date and the host's clock if they disagree.
func (c *Clock) begin(date, sent time.Time) {
	host := hostReading()
	c.current, c.rival = reading{}, reading{}
	c.doubted, c.hadDate = false, false
	c.agreed = time.Now()
	isBehind := c.isBehindEarlierRun(date)
	if isBehind { // If it has been set back, that may have been at any time since.
		c.agreed = time.Now().Add(-time.Since(c.recalled.showed))
	}
	if isBehind || isAheadOfHost(date) {
		c.current = host
		c.rival.refine(date, sent)
		return
	}
	c.current.refine(date, sent)
	c.doubted, c.hadDate = !host.agrees(date), true
}

// Recall takes a time that an earlier run has read up to. A first Date from before
// that is only a rival, provided that the host's clock is not behind it too.
func (c *Clock) Recall(reached time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Until(reached) <= Tolerance && reached.After(c.recalled.showed) {
		c.recalled = reading{taken: time.Now(), showed: reached}
	}
}

func (c *Clock) isBehindEarlierRun(date time.Time) bool {
	return c.recalled.exists() && date.Before(c.recalled.now().Add(-Tolerance)) && !hostReading().agrees(date)
}

func (c *Clock) changeTo(r reading) {
	if r.now().Before(c.current.now()) {
		c.setBackTo, c.setBackFrom = r.now().Add(-time.Since(c.agreed)), c.current.now()
	}
	c.hadDate, c.recalled, c.refuted = r.answers > 0, reading{}, reading{}
	r.answers = convincingAnswers
	c.current, c.rival, c.agreed = r, reading{}, time.Now()
	c.doubted = hostReading().now().Sub(r.now()) > Tolerance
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

// Bounds returns the earliest and the latest second that the instance's time may be.
func (c *Clock) Bounds() (earliest, latest int64) {
	trusted, claimed := c.Now().Unix(), c.Claimed().Unix()
	return min(trusted, claimed), max(trusted, claimed, time.Now().Unix())
}

// IsRecent reports whether a row could have got its time within the given span before now.
func (c *Clock) IsRecent(at int64, span time.Duration) bool {
	isRecentBy := func(now time.Time) bool {
		age := now.Sub(time.Unix(at, 0))
		return -2*Tolerance <= age && age <= span
	}
	return isRecentBy(c.Now()) || isRecentBy(c.Claimed())
}

// Known reports whether the instance has told its time.
func (c *Clock) Known() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.current.exists()
}

// isSteady reports whether enough answers have agreed with the time in use.
func (c *Clock) isSteady() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.current.answers >= convincingAnswers
}

// IsBackBefore reports whether the instance's time is surely before a second. The
// host's clock alone does not show that, until the Dates have had some time to come right.
func (c *Clock) IsBackBefore(second int64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	isSure := c.current.answers >= convincingAnswers && (c.hadDate || time.Since(c.agreed) > patience)
	return isSure && c.current.now().Unix() < second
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

// dispute is a time other than the one in use that may be the right one.
type dispute struct {
	ahead time.Duration // of the time in use; negative if it is behind
	age   time.Duration // since the last answer that was not in dispute
	// after is the time that a row must be later than to prove a rival that is
	// ahead. Those from before the clock went back prove nothing.
	after     time.Time
	hasJumped bool // the Date used to agree with the time in use
	rival     reading
}

// dispute returns the open dispute, if there is one, for the rows' own times to settle.
func (c *Clock) dispute() (dispute, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	rival := c.rival
	if (!rival.exists() && !c.doubted) || (rival.exists() && c.refuted.agrees(rival.now())) {
		return dispute{}, false
	}
	// A newer row can justify moving forward to the host's time, but no further.
	host := hostReading()
	isHostBetween := host.now().Sub(c.current.now()) > Tolerance && rival.now().After(host.now())
	after := c.current.now()
	if !rival.exists() || isHostBetween {
		rival, after = host, when.Later(after, c.setBackFrom)
	}
	return dispute{
		ahead:     rival.now().Sub(c.current.now()),
		age:       time.Since(c.agreed),
		after:     after,
		hasJumped: c.hadDate,
		rival:     rival,
	}, true
}

// concede changes over to the time of a dispute that the rows have proven.
// Going back can repeat records, so that also takes several answers that show it.
func (c *Clock) concede(d dispute) {
	c.mu.Lock()
	defer c.mu.Unlock()
	isConfirmed := d.ahead > 0 || (c.rival.answers >= convincingAnswers && c.rival.agrees(d.rival.now()))
	if isConfirmed && !c.current.agrees(d.rival.now()) { // Another feed may have been quicker.
		c.changeTo(d.rival)
	}
}

// refute ends a dispute for as long as the Date keeps that distance.
func (c *Clock) refute(d dispute) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.refuted = d.rival
}
