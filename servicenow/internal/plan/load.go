package plan

import (
	"math"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// Load is requests an hour, on tables that fit in one page.
type Load struct {
	IdlePolls, BusyPolls float64
	Rechecks             float64 // once the receipts cover the window
	Comparisons          float64
	ZoneProofs           float64
}

// Background is all but the polls.
func (l Load) Background() float64 { return l.Rechecks + l.Comparisons + l.ZoneProofs }

// Load adds up that of the feeds.
func (p *Plan) Load() (total Load) {
	for _, f := range p.Feeds {
		own := f.Kind.Traits(f).Load
		total.IdlePolls += own.IdlePolls
		total.BusyPolls += own.BusyPolls
		total.Rechecks += own.Rechecks
		total.Comparisons += own.Comparisons
		if f.FollowsTime() {
			total.ZoneProofs = timesAnHour(reader.ZoneProofLife) // One proof serves all feeds.
		}
	}
	return total
}

// pollLoad takes the requests of a poll that finds rows. One that finds none makes one.
func pollLoad(f *Feed, busyPoll float64) Load {
	return Load{IdlePolls: RunsAnHour(f.Idle), BusyPolls: busyPoll * RunsAnHour(f.Busy)}
}

// requestsOfRecheck is a count of the window, a day at a time on a rotated table, and one page of ids.
func requestsOfRecheck(f *Feed) float64 {
	counts := 1.0
	if catalog.MayRotate(f.Table) {
		counts = math.Ceil(float64(catalog.WithinRetention(f.Table, f.RecheckWindow)) / float64(when.Day))
	}
	return counts + 1
}

func timesAnHour(interval time.Duration) float64 { return float64(time.Hour) / float64(interval) }

// RunsAnHour is the average over four weeks, or as much of them as a very dense schedule allows.
func RunsAnHour(next when.Schedule) float64 {
	const period, mostRuns = 28 * when.Day, 100_000
	first := next(time.Now())
	if step := next(first).Sub(first); next(first.Add(time.Nanosecond)).Sub(first) == step+time.Nanosecond {
		// It is an interval.
		return timesAnHour(step)
	}
	last := first
	runs := 0.0
	for last.Sub(first) < period && runs < mostRuns {
		following := next(last)
		if following.IsZero() { // The next is years away.
			return 0
		}
		last = following
		runs++
	}
	return runs / last.Sub(first).Hours()
}
