// Package when reads and writes durations and times the way operators type them.
package when

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Day is the unit that the suffix d stands for.
const Day = 24 * time.Hour

var days = regexp.MustCompile(`^(\d+(?:\.\d+)?)d(\d.*)?$`)

// ParseDuration reads integer nanoseconds, or text such as 90s, 15m or 7d.
func ParseDuration(text string) (time.Duration, error) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return time.Duration(n), nil
	}
	spelt := strings.ReplaceAll(text, " ", "")
	if m := days.FindStringSubmatch(spelt); m != nil {
		n, _ := strconv.ParseFloat(m[1], 64)
		spelt = strconv.FormatFloat(n*24, 'f', -1, 64) + "h" + m[2]
	}
	d, err := time.ParseDuration(spelt)
	if err != nil {
		return 0, fmt.Errorf("%q is not a duration: write it like 90s, 15m, 2h or 7d, or as whole nanoseconds", text)
	}
	return d, nil
}

// CheckDuration refuses a duration that is negative, or so short that its
// author must have had another unit in mind.
func CheckDuration(d time.Duration) error {
	switch {
	case d < 0:
		return errors.New("must not be negative")
	case d > 0 && d < time.Millisecond:
		return fmt.Errorf("%v is under a millisecond, because a bare number means nanoseconds: did you mean %ds?", d, int64(d))
	}
	return nil
}

// Short spells d without the units that are zero: 5m rather than 5m0s.
func Short(d time.Duration) string {
	if d >= 2*Day && d%Day == 0 {
		return fmt.Sprintf("%dd", d/Day)
	}
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}

// Moment is a fixed time, or one that is relative to a clock not yet read.
type Moment struct {
	fixed time.Time
	ago   time.Duration
}

// Ago is the moment d before now.
func Ago(d time.Duration) Moment { return Moment{ago: d} }

// Relative reports whether At depends on its argument.
func (m Moment) Relative() bool { return m.fixed.IsZero() }

// At returns the moment's time, given the time now.
func (m Moment) At(now time.Time) time.Time {
	if m.Relative() {
		return now.Add(-m.ago)
	}
	return m.fixed
}

// Unix seconds from 1973 to 5138. A number outside them is far more likely to
// be a compact date or milliseconds.
const minUnix, maxUnix = 1e8, 1e11

// ParseMoment reads RFC 3339, "2006-01-02 15:04:05" or a date (both as UTC),
// Unix seconds, "now", or a negative duration such as -2h.
func ParseMoment(text string) (Moment, error) {
	text = strings.TrimSpace(text)
	if strings.EqualFold(text, "now") {
		return Moment{}, nil
	}
	if n, err := strconv.ParseFloat(text, 64); err == nil {
		if n == 0 || n >= minUnix && n < maxUnix {
			return Moment{fixed: time.Unix(int64(n), 0)}, nil
		}
		return Moment{}, fmt.Errorf("%q is not a likely time in Unix seconds: leave out any milliseconds, write a date as 2026-06-11, or add a unit as in -2h", text)
	}
	if rest, ok := strings.CutPrefix(text, "-"); ok {
		if d, err := ParseDuration(rest); err == nil && d >= 0 {
			return Ago(d), nil
		}
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil && t.Year() >= 1970 {
			return Moment{fixed: t}, nil
		}
	}
	return Moment{}, fmt.Errorf(`%q is not a time: write it like 2026-06-11T09:00:00Z, "2026-06-11 09:00:00" (UTC), 2026-06-11, Unix seconds, now or -1d`, text)
}

// Format spells a Unix second in RFC 3339, as UTC.
func Format(second int64) string { return time.Unix(second, 0).UTC().Format(time.RFC3339) }

// Later returns the later of two times.
func Later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
