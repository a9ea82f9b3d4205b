package tableapi

import (
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"time"
)

const longestPause = time.Hour // Rate-limit rules count by the hour.

// RetryPolicy is the retry_* settings.
type RetryPolicy struct {
	Attempts        int
	Base, Longest   time.Duration
	Multiplier      float64
	Statuses        []int // empty for 408, 429 and every 5xx
	HonorRetryAfter bool
}

func (p RetryPolicy) retries(status int) bool {
	if len(p.Statuses) > 0 {
		return slices.Contains(p.Statuses, status)
	}
	return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= 500
}

// Delay is the wait after the nth failure in a row, less up to a fifth of it.
func (p RetryPolicy) Delay(n int) time.Duration {
	full := min(float64(p.Base)*math.Pow(p.Multiplier, float64(n-1)), float64(p.Longest))
	return time.Duration(full * (1 - rand.Float64()/5)) //nolint:gosec // Jitter needs no secrecy.
}

// pause returns the wait that an answer asks for, or 0 if it asks for none. now
// is the instance's time, as far as that can be trusted.
func (p RetryPolicy) pause(status int, header http.Header, now time.Time) time.Duration {
	if !p.HonorRetryAfter {
		return 0
	}
	retryAfter := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(retryAfter, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, longestPause.Seconds()) * float64(time.Second))
	}
	until, err := http.ParseTime(retryAfter)
	if err != nil {
		// This header comes with every answer under a rate rule, so only a 429 makes it a request to wait.
		reset, err := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64)
		if err != nil || status != http.StatusTooManyRequests {
			return 0
		}
		until = time.Unix(reset, 0)
	}
	date, _ := http.ParseTime(header.Get("Date"))
	for _, clock := range []time.Time{now, date, time.Now()} { // The first by which the wait makes sense is believed.
		if wait := until.Sub(clock); wait > 0 && wait <= longestPause {
			return wait
		}
	}
	return max(0, min(until.Sub(now), longestPause))
}
