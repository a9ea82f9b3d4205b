package tableapi

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func TestRetryAfterIsSecondsOrADateAndAtMostAnHour(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"90": 90 * time.Second, "0.5": time.Second / 2, "1e30": time.Hour, "": 0, "-1": 0, "NaN": 0, "soon": 0,
		"Thu, 11 Jun 2026 09:02:00 GMT": 2 * time.Minute, "Fri, 12 Jun 2026 09:00:00 GMT": time.Hour,
	} {
		now := time.Date(2026, 6, 11, 9, 0, 0, 0, time.UTC)
		header := http.Header{"Retry-After": {text}, "Date": {"Thu, 11 Jun 2026 09:00:00 GMT"}}
		expect.Equal(t, "Retry-After: "+text, RetryPolicy{HonorRetryAfter: true}.pause(http.StatusTooManyRequests, header, now), want)
	}
}

func TestWrongDateNeitherLengthensNorCancelsAPause(t *testing.T) {
	now := time.Date(2026, 6, 11, 9, 0, 0, 0, time.UTC)
	for _, wrongBy := range []time.Duration{-3 * time.Hour, -20 * time.Minute, 3 * time.Hour} {
		header := http.Header{"Date": {now.Add(wrongBy).Format(http.TimeFormat)}}
		header.Set("X-RateLimit-Reset", fmt.Sprint(now.Add(5*time.Minute).Unix()))
		expect.Equal(t, "the pause", RetryPolicy{HonorRetryAfter: true}.pause(http.StatusTooManyRequests, header, now), 5*time.Minute)
	}
}
