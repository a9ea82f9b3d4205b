package servicenow

// These tests state the package's main promises. internal/e2e tries each of them under faults and strain.

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/feedtest"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
	"github.com/uspadapters/usp-adapters/usp"
)

func TestMain(m *testing.M) { feedtest.Main(m) }

// start runs an adapter that ships to a sink, and closes it when the test ends.
func start(b *feedtest.Bench, sink Sink) *Adapter {
	b.Helper()
	config := settings.Convert[Config](b.Config)
	config.Sink = sink
	a, err := Start(b.Context(), config)
	expect.NoError(b, err)
	b.Cleanup(func() { _ = a.Close() })
	return a
}

// runFor collects for a while, and stops cleanly.
func runFor(b *feedtest.Bench, duration time.Duration) {
	b.Helper()
	a := start(b, b)
	time.Sleep(duration)
	expect.NoError(b, errors.Join(a.Close(), a.Wait()))
}

// addRows inserts audit rows that are all dated the same second, and returns their ids in order.
func addRows(b *feedtest.Bench, count int, age time.Duration) (ids []string) {
	for i := range count {
		row := b.Instance.Insert("sys_audit", time.Now().Add(-age), sim.Audit(i))
		ids = append(ids, row["sys_id"])
	}
	slices.Sort(ids)
	return ids
}

// takeIDs returns, in order, the ids of the records that have shipped since the last call.
func takeIDs(b *feedtest.Bench) (ids []string) {
	for _, event := range b.TakeEvents() {
		ids = append(ids, event.Columns["sys_id"])
	}
	slices.Sort(ids)
	return ids
}

func TestARecordArrivesVerbatimUnderItsFeedsName(t *testing.T) {
	feedtest.Run(t, func(b *feedtest.Bench) {
		row := b.Instance.Insert("sys_audit", time.Now().Add(-time.Minute), sim.Audit(0))
		runFor(b, time.Hour)

		events := b.TakeEvents()
		expect.Equal(b, "events", len(events), 1)
		expect.Equal(b, "the type", events[0].Type, "sys_audit")
		expect.Equal(b, "the record", events[0].Columns, row)
	})
}

func TestEachRowOfASecondThatFillsManyPagesArrivesOnce(t *testing.T) {
	feedtest.Run(t, func(b *feedtest.Bench) {
		b.Config.PageSize = 10
		want := addRows(b, 95, time.Minute)
		runFor(b, time.Hour)
		expect.Equal(b, "ids", takeIDs(b), want)
	})
}

func TestARowThatAppearsLateIsNotLost(t *testing.T) {
	feedtest.Run(t, func(b *feedtest.Bench) {
		addRows(b, 1, time.Minute)
		start(b, b)
		time.Sleep(time.Hour)
		b.TakeEvents()

		want := addRows(b, 3, 30*time.Minute)
		time.Sleep(time.Hour)
		expect.Equal(b, "ids", takeIDs(b), want)
	})
}

func TestAnOutageOfTheInstanceLosesNothing(t *testing.T) {
	feedtest.Run(t, func(b *feedtest.Bench) {
		want := addRows(b, 3, time.Minute)
		endsAt := time.Now().Add(2 * time.Hour)
		b.Instance.Configure(func(o *sim.Options) {
			o.Fault = func(sim.Request) sim.Fault {
				if time.Now().Before(endsAt) {
					return sim.Status(http.StatusServiceUnavailable)
				}
				return nil
			}
		})
		runFor(b, 3*time.Hour)
		expect.Equal(b, "ids", takeIDs(b), want)
	})
}

func TestARestartLosesNothingAndRepeatsNothing(t *testing.T) {
	feedtest.Run(t, func(b *feedtest.Bench) {
		b.Config.StateDir = b.TempDir()
		before := addRows(b, 3, time.Minute)
		runFor(b, 2*time.Minute)
		expect.Equal(b, "the first run", takeIDs(b), before)

		whileStopped := addRows(b, 3, 0)
		time.Sleep(5 * time.Hour)
		runFor(b, 2*time.Minute)
		expect.Equal(b, "the second run", takeIDs(b), whileStopped)
	})
}

// silentSink takes events, and acknowledges none.
type silentSink struct{}

func (silentSink) Ship(context.Context, []usp.Event, func(int)) error { return nil }

func TestRecordsWithoutAnAckAreSentAgainAfterARestart(t *testing.T) {
	feedtest.Run(t, func(b *feedtest.Bench) {
		b.Config.StateDir = b.TempDir()
		want := addRows(b, 3, time.Minute)
		a := start(b, silentSink{})
		time.Sleep(time.Hour)
		if a.Close() == nil {
			b.Error("Close hides that records have no ack")
		}

		runFor(b, 2*time.Minute)
		expect.Equal(b, "ids", takeIDs(b), want)
	})
}

func TestACredentialDoesNotShip(t *testing.T) {
	feedtest.Run(t, func(b *feedtest.Bench) {
		change := sim.Row{"tablename": "sys_user", "fieldname": "user_password", "newvalue": "a hash"}
		b.Instance.Insert("sys_audit", time.Now().Add(-time.Minute), change)
		runFor(b, time.Minute)
		expect.Equal(b, "the value", b.TakeEvents()[0].Columns["newvalue"], "[redacted]")
	})
}

func TestAWrongPasswordStopsTheAdapterAndSaysSo(t *testing.T) {
	feedtest.Run(t, func(b *feedtest.Bench) {
		b.Config.Password = "mistyped"
		err := start(b, b).Wait()
		expect.Equal(b, "it is ErrCredentials", errors.Is(err, ErrCredentials), true)
	})
}

func TestStartRefusesABadConfigAndNamesTheKey(t *testing.T) {
	feedtest.Run(t, func(b *feedtest.Bench) {
		b.Config.PageSize = -1
		_, err := Start(b.Context(), settings.Convert[Config](b.Config))
		expect.Equal(b, "it is ErrConfig", errors.Is(err, ErrConfig), true)
		expect.Text(b, "the error", err.Error(), "page_size")
	})
}
