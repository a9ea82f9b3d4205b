package tableapi

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
)

const (
	largestBurst = 10
	// loadCredit is the idle time that may be spent at once, so that the few
	// requests of one poll need not wait for each other.
	loadCredit = 2 * time.Second
)

// Limits are max_requests_per_hour and max_load_percent. Zero means no limit.
type Limits struct {
	RequestsPerHour int
	LoadPercent     float64
}

// Budget spaces out requests so that they stay within limits. It outlives a
// client, so that a reload does not grant a new allowance. A nil one allows all.
type Budget struct {
	line slotQueue // with one place, at its front

	mu        sync.Mutex
	limits    Limits
	requestAt time.Time // when the requests so far would have ended at an even pace
	loadAt    time.Time // when the instance's time so far is paid for
	waited    time.Duration
	waitsTo   time.Time // the end of the latest wait
	log       *slog.Logger
	throttle  when.Throttle
}

// NewBudget returns a budget without limits.
func NewBudget() *Budget { return &Budget{line: slotQueue{free: []*slot{{}}}} }

// SetLimits sets the limits for the requests to come, and the log in which to say when they bite.
func (b *Budget) SetLimits(limits Limits, log *slog.Logger) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.log = log
	if limits != b.limits {
		b.limits, b.requestAt, b.loadAt, b.waitsTo = limits, time.Time{}, time.Time{}, time.Time{}
	}
}

// Waited is the total time for which the budget has held requests back.
func (b *Budget) Waited() time.Duration {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.waited
}

// IsBottleneck reports whether the budget has held a request back within the last minute.
func (b *Budget) IsBottleneck() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return time.Since(b.waitsTo) < time.Minute
}

// lineUp returns when a request is the next to spend the budget. Requests wait
// for that by priority, and before they take a slot: those that held one would go
// first. leave may be called more than once.
func (b *Budget) lineUp(ctx context.Context) (leave func(), err error) {
	if !b.hasLimits() {
		return func() {}, nil
	}
	front, err := b.line.acquire(ctx)
	return sync.OnceFunc(func() { b.line.release(front) }), err
}

func (b *Budget) hasLimits() bool {
	if b == nil {
		return false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.limits != Limits{}
}

// spend returns when one more request may be made, and counts it. The request
// must follow at once, or it would crowd the next hour.
func (b *Budget) spend(ctx context.Context) error {
	for wait := b.delay(true); wait > 0; wait = b.delay(true) {
		if err := when.Sleep(ctx, wait); err != nil {
			return err
		}
	}
	return nil
}

// delay returns how long a request must wait. If it need not, and is to go now, it is counted.
func (b *Budget) delay(goesNow bool) time.Duration {
	if b == nil {
		return 0
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	now := time.Now()
	allowedAt, spacing := b.loadAt, time.Duration(0)
	if perHour := b.limits.RequestsPerHour; perHour > 0 {
		// A burst and an hour of evenly spaced requests together make the limit.
		burst := max(1, min(largestBurst, perHour/3))
		spacing = time.Hour/time.Duration(perHour-burst+1) + 1
		allowedAt = when.Later(allowedAt, b.requestAt.Add(-time.Duration(burst-1)*spacing))
	}
	if !allowedAt.After(now) {
		if goesNow {
			b.requestAt = when.Later(b.requestAt, now).Add(spacing)
		}
		return 0
	}
	b.waited += max(0, allowedAt.Sub(when.Later(now, b.waitsTo)))
	b.waitsTo = when.Later(b.waitsTo, allowedAt)
	if b.throttle.Allow("bottleneck", time.Hour) {
		b.log.Warn("the budget is the bottleneck: requests wait for it, live polls first; raise it if feeds fall behind",
			"max_requests_per_hour", b.limits.RequestsPerHour, "max_load_percent", b.limits.LoadPercent)
	}
	return allowedAt.Sub(now)
}

// charge counts the time of a request that has just ended. That includes the
// network's share, so it errs in the instance's favour.
func (b *Budget) charge(took time.Duration) {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if percent := b.limits.LoadPercent; percent > 0 {
		cost := time.Duration(float64(took) * 100 / percent)
		b.loadAt = when.Later(b.loadAt, time.Now().Add(-took-loadCredit)).Add(cost)
	}
}
