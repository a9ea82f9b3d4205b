package plan

import (
	"math"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// Load is how many requests an hour each kind of work makes, on tables that fit in one page.
type Load struct {
	IdlePolls, BusyPolls float64
	Rechecks             float64 // once the receipts cover the window
	Comparisons          float64
	ZoneProofs           float64
}

// Background returns the requests an hour of everything but the polls.
func (l Load) Background() float64 { return l.Rechecks + l.Comparisons + l.ZoneProofs }

// Load adds up the loads of all feeds.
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

// pollLoad returns the load of a feed's polls. A poll that finds rows makes busyPoll requests, and any other one.
func pollLoad(f *Feed, busyPoll float64) Load {
	return Load{IdlePolls: RunsAnHour(f.Idle), BusyPolls: busyPoll * RunsAnHour(f.Busy)}
}

// requestsOfRecheck returns how many requests one recheck makes. It counts the window, a day at a time on a rotated
// table, and reads one page of ids.
func requestsOfRecheck(f *Feed) float64 {
	counts := 1.0
	if catalog.MayRotate(f.Table) {
		counts = math.Ceil(float64(catalog.WithinRetention(f.Table, f.RecheckWindow)) / float64(when.Day))
	}
	return counts + 1
}

func timesAnHour(interval time.Duration) float64 { return float64(time.Hour) / float64(interval) }

// RunsAnHour returns how often a schedule runs, on average over four weeks. A very dense one is followed for less.
func RunsAnHour(next when.Schedule) float64 {
	const (
		period  = 28 * when.Day
		maxRuns = 100_000
	)
	first := next(time.Now())
	step := next(first).Sub(first)
	// An interval runs a nanosecond later if it is asked a nanosecond later. A cron schedule does not.
	isInterval := next(first.Add(time.Nanosecond)).Sub(first) == step+time.Nanosecond
	if isInterval {
		return timesAnHour(step)
	}
	last := first
	runs := 0.0
	for last.Sub(first) < period && runs < maxRuns {
		following := next(last)
		if following.IsZero() { // The next is years away.
			return 0
		}
		last = following
		runs++
	}
	return runs / last.Sub(first).Hours()
}
