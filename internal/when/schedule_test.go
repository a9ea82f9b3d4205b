package when

import (
	"testing"
	"time"
)

func TestCronIsUTCUnlessItNamesAZone(t *testing.T) {
	now := time.Date(2026, 3, 7, 17, 1, 0, 0, time.FixedZone("host", 5*60*60)) // A Saturday; New York's clocks go forward that night.
	for expression, want := range map[string]string{
		"*/5 * * * *":                        "2026-03-07 12:05:00",
		" 0 14 * * * ":                       "2026-03-07 14:00:00",
		"30 * * * * *":                       "2026-03-07 12:01:30",
		"@daily":                             "2026-03-08 00:00:00",
		"0 0 20 * MON":                       "2026-03-09 00:00:00",
		"CRON_TZ=Asia/Tokyo 0 9 * * *":       "2026-03-08 00:00:00",
		"CRON_TZ=America/New_York 0 6 * * *": "2026-03-08 10:00:00",
		"CRON_TZ=America/New_York 0 2 * * *": "2026-03-08 07:00:00",
		"CRON_TZ=Nowhere/Land 0 9 * * *":     "refused",
		"CRON_TZ=UTC":                        "refused",
		"* * *":                              "refused",
		"0 0 31 4 *":                         "refused",
	} {
		got := "refused"
		if next, err := ParseSchedule(expression); err == nil {
			got = next(now).UTC().Format(time.DateTime)
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", expression, got, want)
		}
	}
}
