package inspect

import (
	"math"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/table"
)

// The requests of a poll that finds rows. A tail reads them, lists those that
// pass the lag, counts, and now and then sweeps. A watch asks, and fetches.
const (
	busyTailPoll  = 3.3
	busyWatchPoll = 2
)

// load is an adapter's requests an hour, on tables that fit in one page.
type load struct {
	quietPolls, busyPolls float64
	rechecks              float64 // once the receipts cover the window
	comparisons           float64
	zoneProofs            float64
}

func (l load) background() float64 { return l.rechecks + l.comparisons + l.zoneProofs }

func loadOf(a Adapter) (l load) {
	for _, f := range a.Feeds {
		l.quietPolls += runsAnHour(f.Schedule)
		switch f.Kind {
		case Tail:
			l.busyPolls += busyTailPoll * runsAnHour(f.BusySchedule)
			l.zoneProofs = timesAnHour(reader.ZoneProofLife) // One proof serves all feeds.
		case Watch:
			l.busyPolls += busyWatchPoll * runsAnHour(f.BusySchedule)
			l.comparisons += timesAnHour(f.CompareInterval)
		case Snapshot:
			l.busyPolls += runsAnHour(f.BusySchedule)
		}
		if f.RecheckWindow > 0 {
			l.rechecks += requestsOfRecheck(f) * timesAnHour(f.RecheckInterval)
		}
	}
	return l
}

// requestsOfRecheck is a count of the window, a day at a time on a rotated table, and one page of ids.
func requestsOfRecheck(f Feed) float64 {
	counts := 1.0
	if table.MayRotate(f.Table) {
		counts = math.Ceil(float64(withinRetention(f.Table, f.RecheckWindow)) / float64(when.Day))
	}
	return counts + 1
}

func withinRetention(name string, period time.Duration) time.Duration {
	if kept := table.Retention(name); kept > 0 {
		return min(period, kept)
	}
	return period
}

func timesAnHour(interval time.Duration) float64 { return float64(time.Hour) / float64(interval) }

// runsAnHour is the average over four weeks, or as much of them as a very dense schedule allows.
func runsAnHour(next when.Schedule) float64 {
	const period, mostRuns = 28 * when.Day, 100_000
	first := next(time.Now())
	last, runs := first, 0.0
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
