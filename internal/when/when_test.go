package when

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

var now = time.Date(2026, 6, 11, 9, 0, 0, 0, time.UTC)

var durations = map[string]time.Duration{
	"0": 0, "60": 60, "60000000000": time.Minute, "90s": 90 * time.Second, "15 m": 15 * time.Minute,
	"7d": 7 * Day, "1.5d": 36 * time.Hour, "1d12h30m": 36*time.Hour + 30*time.Minute, "-5m": -5 * time.Minute,
}

func TestDurationsAreNanosecondsOrText(t *testing.T) {
	for text, want := range durations {
		if got, err := ParseDuration(text); got != want || err != nil {
			t.Errorf("ParseDuration(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "d", "1w", "1.5", "1d2", "999999d", "99999999999999999999", "5 minutes"} {
		if got, err := ParseDuration(text); err == nil {
			t.Errorf("ParseDuration(%q) = %v, want an error", text, got)
		}
	}
}

func TestTinyDurationIsRefusedWithItsLikelyMeaning(t *testing.T) {
	for d, want := range map[time.Duration]string{0: "<nil>", time.Millisecond: "<nil>", 60: "did you mean 60s?", -time.Second: "negative"} {
		if got := fmt.Sprint(CheckDuration(d)); !strings.HasSuffix(got, want) {
			t.Errorf("CheckDuration(%v) = %s, want %s", d, got, want)
		}
	}
}

func TestShortLeavesOutZeroUnits(t *testing.T) {
	for _, want := range []string{"0s", "250ms", "10s", "5m", "10m10s", "1h", "1h30m", "1h0m5s", "24h", "49h", "7d"} {
		if d, _ := ParseDuration(want); Short(d) != want {
			t.Errorf("Short(%v) = %s, want %s", d, Short(d), want)
		}
	}
}

var moments = map[string]string{
	"2026-01-02T03:04:05Z":      "2026-01-02T03:04:05Z",
	"2026-01-02T03:04:05+02:00": "2026-01-02T01:04:05Z",
	" 2026-01-02 03:04:05 ":     "2026-01-02T03:04:05Z",
	"2026-01-02":                "2026-01-02T00:00:00Z",
	"1781169273":                "2026-06-11T09:14:33Z",
	"0":                         "1970-01-01T00:00:00Z",
	"NOW":                       "2026-06-11T09:00:00Z",
	"-2h":                       "2026-06-11T07:00:00Z",
	"-1d":                       "2026-06-10T09:00:00Z",
}

func TestMomentsAreReadInEveryForm(t *testing.T) {
	for text, want := range moments {
		m, err := ParseMoment(text)
		if got := Format(m.At(now).Unix()); got != want || err != nil || m.Relative() != (text == "NOW" || text[0] == '-') {
			t.Errorf("ParseMoment(%q) = %s (relative: %t), %v; want %s", text, got, m.Relative(), err, want)
		}
	}
	for _, text := range []string{"", "20260611", "1781169273000", "-60", "2h", "--2h", "NaN", "Inf", "0001-01-01", "2026-02-30", "11/06/2026"} {
		if m, err := ParseMoment(text); err == nil {
			t.Errorf("ParseMoment(%q) = %v, want an error", text, m.At(now))
		}
	}
}

func TestSleepEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cause, began := errors.New("enough"), time.Now()
		ctx, cancel := context.WithTimeoutCause(t.Context(), time.Minute, cause)
		defer cancel()
		got := fmt.Sprint(Sleep(ctx, time.Second), Sleep(ctx, time.Hour), Sleep(ctx, 0), time.Since(began))
		if want := "<nil> enough enough 1m0s"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}

func FuzzDurationSurvivesBeingSpeltAgain(f *testing.F) {
	for text := range durations {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if d, err := ParseDuration(text); err == nil {
			if again, err := ParseDuration(Short(d)); again != d || err != nil {
				t.Errorf("%q is %v, which is spelt %s, which is %v, %v", text, d, Short(d), again, err)
			}
		}
	})
}

func FuzzRelativeMomentIsNeverInTheFuture(f *testing.F) {
	for text := range moments {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if m, err := ParseMoment(text); err == nil && (m.Relative() && m.At(now).After(now) || !m.Relative() && m.At(now).Year() < 1970) {
			t.Errorf("%q is %v", text, m.At(now))
		}
	})
}
