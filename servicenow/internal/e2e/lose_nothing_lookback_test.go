package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// failLookingBack fails each request that reaches further back than the lag.
func failLookingBack(w *world, fault sim.Fault) {
	w.spoil(func(r sim.Request) sim.Fault {
		from := rangeStart.FindStringSubmatch(r.Params.Get("sysparm_query"))
		if from != nil && from[1] < sim.Stamp(r.Time.Add(-20*time.Minute)) && !strings.Contains(r.Params.Get("sysparm_query"), "sys_id=") {
			return fault
		}
		return nil
	})
}

var rangeStart = regexp.MustCompile(`sys_created_on>=([\d: -]+)`)

func TestFailedSweepIsOwedWhileNewRowsShip(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]sim.Fault{"cancelled": sim.Cancelled500, "cut": sim.Truncated, "502": sim.Status(502), "504": sim.Status(504)} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				a := w.start()
				before := liveFor(w, 70*time.Minute)
				failLookingBack(w, fault)
				late := w.audit(3, 40*time.Minute, time.Second)
				live := liveFor(w, 90*time.Minute) // By now the late rows have left the late window.
				w.pass(2 * time.Minute)
				w.expect("sys_audit", before, live)
				for _, e := range w.events("sys_audit") {
					if delay := e.Arrived.Sub(e.Time); delay > 3*time.Minute {
						w.Fatalf("the row of %s was held up for %s", e.Time, delay)
					}
				}
				expect.Equal(w, "recoveries while the sweep is owed", w.said("feed recovered"), 0)
				expect.Text(w, "the trouble", troubles(a), "has failed")

				w.spoil(nil)
				w.pass(time.Hour)
				w.expect("sys_audit", before, live, late)
				expect.Equal(w, "recoveries", w.said("feed recovered"), 1)
				expect.Equal(w, "troubles", troubles(a), "")
			})
		})
	}
}

func TestSingleRunThatStillOwesASweepShipsWhatIsNewAndFails(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.StateDir, w.config.Once, w.config.Backfill = w.TempDir(), true, time.Hour
		before := w.audit(50, 55*time.Minute, time.Minute)
		runToEnd(w)
		w.pass(time.Minute)
		late, fresh := w.audit(3, 40*time.Minute, time.Second), w.audit(3, 10*time.Second, time.Second)
		failLookingBack(w, sim.Cancelled500)
		expectFailure(w, w.start().Wait(), `feed "sys_audit" is incomplete`)
		w.expect("sys_audit", before, fresh)
		w.spoil(nil)
		runToEnd(w)
		w.expect("sys_audit", before, fresh, late)
	})
}

func TestSweepsDoNotKeepRunningIntoTheQuota(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.now.Configure(func(o *sim.Options) { o.Quota = sim.Quota{Width: 20 * time.Minute} })
		w.start()
		rows := liveFor(w, 2*time.Hour)
		before := w.now.Stats().OverQuota
		more := liveFor(w, 4*time.Hour)
		w.pass(5 * time.Minute)
		w.expect("sys_audit", rows, more)
		if again := w.now.Stats().OverQuota - before; again > 4 {
			w.Errorf("%d requests ran into the quota in 48 sweeps", again)
		}
	})
}

func TestManyLateRowsAreReadAsARange(t *testing.T) {
	t.Parallel()
	for name, apart := range map[string]time.Duration{"one second": 0, "half an hour": 60 * time.Millisecond} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.config.Backfill = time.Hour
				w.cloud.Configure(func(o *cloud.Options) { o.Discard = true })
				w.audit(3000, 55*time.Minute, time.Second)
				w.start()
				w.pass(150 * time.Second)
				w.takeRequests()
				for i := range 30_000 {
					w.now.Insert("sys_audit", w.now.Now().Add(time.Duration(i)*apart-45*time.Minute), sim.Row{"sys_id": fmt.Sprintf("f%031x", i)})
				}
				w.pass(6 * time.Minute)
				requests := len(w.takeRequests())
				w.Logf("30,000 late rows took %d requests", requests)
				expect.Equal(w, "events", w.cloud.Count(), 33_000)
				expect.Equal(w, "at most 100 requests", requests <= 100, true)
			})
		})
	}
}
