package reader

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// logOf moves on to a time with years behind it, and returns a reader of an empty log.
func (f *fixture) logOf(table string) *Reader {
	time.Sleep(time.Until(time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)))
	f.instance.CreateTable(table)
	return f.Source.Reader(Spec{Table: table, IDField: catalog.ID})
}

func TestTheOldestDayIsFoundInAnyLog(t *testing.T) {
	const maxRequests = 30
	for seed := range uint64(24) {
		withReader(t, fmt.Sprint(seed), healthy, func(f *fixture) {
			random := rand.New(rand.NewPCG(seed, 0))
			table := []string{"sys_audit", "sysevent"}[seed%2]
			rows := []int{0, 1, 5, 2000}[seed/2%4]
			span := []time.Duration{time.Hour, 50 * when.Day, 3000 * when.Day}[seed/8]
			log := f.logOf(table)
			var want time.Time
			for range rows {
				at := time.Now().UTC().Add(-time.Duration(random.Int64N(int64(span))))
				f.instance.Insert(table, at, sim.Row{})
				if want.IsZero() || at.Before(want) {
					want = at
				}
			}
			oldest, err := log.Oldest(f.Context())
			expect.NoError(f, err)
			expect.Equal(f, "the day", oldest.Time.Format(time.DateOnly), want.Format(time.DateOnly))
			expect.Equal(f, "it hides older rows", oldest.HidesOlder, false)
			if requests := f.instance.Stats().Requests; requests > maxRequests {
				f.Errorf("%d requests", requests)
			}
		})
	}
}

func TestNoRangeWiderThanADayFindsRowsOfABusyRotatedLog(t *testing.T) {
	bounds := regexp.MustCompile(`>=(.{19}).*<(.{19})`)
	withReader(t, "hourly", healthy, func(f *fixture) {
		log := f.logOf("syslog_transaction")
		for hour := range 53 * 24 {
			f.instance.Insert("syslog_transaction", time.Now().Add(-time.Duration(hour)*time.Hour), sim.Row{})
		}
		f.instance.Configure(func(o *sim.Options) {
			o.Fault = func(r sim.Request) sim.Fault {
				times := bounds.FindStringSubmatch(r.Params.Get("sysparm_query"))
				from, _ := time.Parse(time.DateTime, times[1])
				to, _ := time.Parse(time.DateTime, times[2])
				if r.Rows > 0 && to.Sub(from) > when.Day {
					f.Errorf("%s has rows", times[0])
				}
				return nil
			}
		})
		oldest, err := log.Oldest(f.Context())
		expect.NoError(f, err)
		expect.Equal(f, "the day", oldest.Time.Format(time.DateOnly), "2026-04-09")
	})
}
