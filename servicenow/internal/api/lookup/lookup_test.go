package lookup_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/feedtest"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func TestMain(m *testing.M) { feedtest.Main(m) }

type answer = lookup.Answer[string]

var (
	found  = answer{State: lookup.Found, Value: "Clerk"}
	absent = answer{State: lookup.Absent}
)

// titles is a lookup of users' titles, on an instance where jo is a clerk.
type titles struct {
	*lookup.Lookup[string]
	*feedtest.Bench
	source *lookup.Source
	status atomic.Int64 // with which the instance fails, or 0
	reads  atomic.Int64
}

func withTitles(t *testing.T, test func(l *titles)) {
	feedtest.Run(t, func(b *feedtest.Bench) {
		l := &titles{Bench: b}
		b.Instance.Insert("sys_user", time.Now(), sim.Row{"sys_id": "1", "user_name": "jo", "title": "Clerk"})
		b.Instance.Configure(func(o *sim.Options) {
			o.Fault = func(sim.Request) sim.Fault {
				if status := l.status.Load(); status != 0 {
					return sim.Status(int(status))
				}
				return nil
			}
		})
		l.source = lookup.NewSource(lookup.Options{Instance: b.Connect(plan.ToRead).Source, FirstRest: time.Second, Log: slog.New(slog.DiscardHandler)})
		rows := reader.Matching{Table: "sys_user", By: "user_name", Columns: []string{"user_name", "title"}}
		read := lookup.OneRow(rows, func(row lookup.Row) string { return row["title"] })
		l.Lookup = lookup.New(l.source, lookup.Spec[string]{
			Question:   lookup.Question{Table: "sys_user", About: "titles"},
			Life:       time.Hour,
			AbsentLife: time.Minute,
			Read: func(ctx context.Context, tables *reader.Tables, keys []string) (map[string]string, error) {
				l.reads.Add(1)
				return read(ctx, tables, keys)
			},
		})
		test(l)
	})
}

func (l *titles) ofJo() answer { return l.Find(l.Context(), "jo").Of("jo") }

func TestAnAnswerIsFoundAbsentOrUnknown(t *testing.T) {
	withTitles(t, func(l *titles) {
		answers := l.Find(l.Context(), "JO", "kim", "a^b")
		expect.Equal(l, "answers", []answer{answers.Of("Jo"), answers.Of("kim"), answers.Of("a^b")}, []answer{found, absent, {}})
	})
}

func TestAFailureIsNotRememberedAsAnAbsence(t *testing.T) {
	withTitles(t, func(l *titles) {
		l.status.Store(http.StatusServiceUnavailable)
		expect.Equal(l, "during the outage", l.ofJo(), answer{IsOwed: true})
		l.status.Store(0)
		time.Sleep(time.Second)
		expect.Equal(l, "a second after it", l.ofJo(), found)
	})
}

func TestTheLastGoodAnswerStandsInDuringAnOutage(t *testing.T) {
	for _, status := range []int{http.StatusServiceUnavailable, http.StatusForbidden} {
		withTitles(t, func(l *titles) {
			l.ofJo()
			l.Expire()
			l.status.Store(int64(status))
			expect.Equal(l, fmt.Sprint(status), l.ofJo(), answer{State: lookup.Found, Value: "Clerk", IsOwed: true})
		})
	}
}

func TestARefusalThatLastsIsUnknownAndNotOwed(t *testing.T) {
	withTitles(t, func(l *titles) {
		l.status.Store(http.StatusForbidden)
		for minute := range 59 {
			expect.Equal(l, "the answer", l.ofJo(), answer{IsOwed: minute < 3})
			time.Sleep(time.Minute)
		}
		expect.Equal(l, "reads in an hour", l.reads.Load(), 9)
	})
}

func TestRefusalsThatComeTogetherCountOnce(t *testing.T) {
	withTitles(t, func(l *titles) {
		l.status.Store(http.StatusForbidden)
		var askers sync.WaitGroup
		for i := range 10 {
			name := fmt.Sprint("clerk", i)
			askers.Go(func() {
				expect.Equal(l, name, l.Find(lookup.ForBatch(l.Context()), name).Of(name), answer{IsOwed: true})
			})
		}
		askers.Wait()
	})
}

func TestABatchSitsOutABlipOnce(t *testing.T) {
	for _, status := range []int64{http.StatusServiceUnavailable, http.StatusForbidden} {
		withTitles(t, func(l *titles) {
			blip := func() {
				l.status.Store(status)
				time.AfterFunc(2*time.Second, func() { l.status.Store(0) })
			}
			batch := lookup.ForBatch(l.Context())
			blip()
			expect.Equal(l, "in the first blip", l.Find(batch, "jo").Of("jo"), found)
			blip()
			expect.Equal(l, "in the second", l.Find(batch, "kim").Of("kim"), answer{IsOwed: true})
		})
	}
}

func TestLookupsThatHangHoldABatchUpOnce(t *testing.T) {
	withTitles(t, func(l *titles) {
		l.Instance.Configure(func(o *sim.Options) { o.Latency = func(int) time.Duration { return time.Hour } })
		batch, began := lookup.ForBatch(l.Context()), time.Now()
		for _, table := range []string{"sys_user", "sys_user_role", "sys_user_group"} {
			l.Instance.CreateTable(table)
			rows := reader.Matching{Table: table, By: "name", Columns: []string{"name"}, Values: []string{"a"}}
			expect.Equal(l, table, lookup.IsOutage(l.source.Each(batch, "names", rows, func(lookup.Row) {})), true)
		}
		expect.Equal(l, "the wait", time.Since(began), 15*time.Second)
	})
}

func TestALongOutageCostsAboutOneReadAMinute(t *testing.T) {
	withTitles(t, func(l *titles) {
		l.status.Store(http.StatusServiceUnavailable)
		for range 3600 {
			l.ofJo()
			time.Sleep(time.Second)
		}
		expect.Equal(l, "reads in an hour", l.reads.Load(), 65)
	})
}

func TestThoseWhoAskMeanwhileShareOneRead(t *testing.T) {
	withTitles(t, func(l *titles) {
		l.Instance.Configure(func(o *sim.Options) { o.Latency = func(int) time.Duration { return time.Second } })
		var askers sync.WaitGroup
		for range 20 {
			askers.Go(func() { expect.Equal(l, "the answer", l.ofJo(), found) })
		}
		askers.Wait()
		expect.Equal(l, "reads", l.reads.Load(), 1)
	})
}

func TestAnAnswerFromBeforeAnEventIsReadAgain(t *testing.T) {
	withTitles(t, func(l *titles) {
		l.ofJo()
		time.Sleep(time.Minute)
		l.Instance.Update("sys_user", "1", time.Now(), sim.Row{"title": "Chief"})
		happened := time.Now()
		time.Sleep(time.Minute)

		expect.Equal(l, "for an older event", l.FindAfter(l.Context(), happened.Add(-time.Hour), "jo").Of("jo").Value, "Clerk")
		for range 3 {
			expect.Equal(l, "for that event", l.FindAfter(l.Context(), happened, "jo").Of("jo").Value, "Chief")
		}
		expect.Equal(l, "reads", l.reads.Load(), 2)
	})
}

func TestALargeLookupMayTakeItsTimeWhileAnswersCome(t *testing.T) {
	withTitles(t, func(l *titles) {
		l.Instance.Configure(func(o *sim.Options) { o.Latency = func(int) time.Duration { return 10 * time.Second } })
		names := []string{"jo"}
		for i := range 1000 {
			names = append(names, fmt.Sprint("clerk", i))
		}
		expect.Equal(l, "the last answer", l.Find(l.Context(), names...).Of("jo"), found)
	})
}
