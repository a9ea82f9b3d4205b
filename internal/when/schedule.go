package when

import (
	"fmt"
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"
)

// Schedule gives the time of the next poll, from the end of the last. So polls
// never overlap, and the times that pass during one are skipped.
type Schedule func(now time.Time) time.Time

var cronParser = cron.MustNewParser(cron.SecondOptional | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.DowOrDom | cron.Descriptor)

// Every returns the schedule that waits an interval.
func Every(interval time.Duration) Schedule {
	return func(now time.Time) time.Time { return now.Add(interval) }
}

// ParseSchedule reads a cron expression.
func ParseSchedule(expression string) (Schedule, error) {
	zoned := strings.TrimSpace(expression)
	if !strings.HasPrefix(zoned, "CRON_TZ=") && !strings.HasPrefix(zoned, "TZ=") {
		zoned = "CRON_TZ=UTC " + zoned
	}
	parsed, err := cronParser.Parse(zoned)
	if err != nil {
		return nil, fmt.Errorf(`%q is not a cron expression such as "*/5 * * * *": %w`, expression, err)
	}
	if parsed.Next(time.Now()).IsZero() {
		return nil, fmt.Errorf("%q names a date that never comes", expression)
	}
	return parsed.Next, nil
}
