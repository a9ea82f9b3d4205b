package servicenow

import (
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"time"
)

const longestRetryAfter = time.Hour // Rate-limit rules count by the hour.

// retryPolicy is the retry_* settings.
type retryPolicy struct {
	attempts        int
	base, most      time.Duration
	multiplier      float64
	statuses        []int
	honorRetryAfter bool
}

func (p retryPolicy) retries(status int) bool {
	if len(p.statuses) > 0 {
		return slices.Contains(p.statuses, status)
	}
	return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= 500
}

// delay is the wait after the nth failure in a row, less up to a fifth of it.
func (p retryPolicy) delay(n int) time.Duration {
	full := min(float64(p.base)*math.Pow(p.multiplier, float64(n-1)), float64(p.most))
	return time.Duration(full * (1 - rand.Float64()/5)) //nolint:gosec // Jitter needs no secrecy.
}

// retryAfter returns the wait that an answer asks for, in seconds or by a date.
func (p retryPolicy) retryAfter(header http.Header) time.Duration {
	text := header.Get("Retry-After")
	if !p.honorRetryAfter || text == "" {
		return 0
	}
	if n, err := strconv.ParseFloat(text, 64); err == nil && n > 0 {
		return time.Duration(min(n, longestRetryAfter.Seconds()) * float64(time.Second))
	}
	until, err := http.ParseTime(text)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return min(until.Sub(now), longestRetryAfter)
}
