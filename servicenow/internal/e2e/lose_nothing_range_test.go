package e2e

import (
	"errors"
	"net/http"
	"os"
	"regexp"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/state"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// runToEnd runs an adapter that ends by itself, and must have nothing left undone.
func runToEnd(w *world) {
	w.Helper()
	if err := w.start().Wait(); err != nil {
		w.Fatalf("Wait: %v", err)
	}
}

// Fake time starts at 2000-01-01 00:00:00 UTC.
func TestRangeIncludesEarliestAndLeavesOutLatest(t *testing.T) {
	t.Parallel()
	for _, tt := range [][2]string{
		{"1999-12-30T00:00:00Z", "1999-12-31T02:00:00+02:00"},
		{"1999-12-30 00:00:00", "1999-12-31 00:00:00"},
		{"1999-12-30", "1999-12-31"},
		{"946512000", "946598400"},
		{"-2d", "-24h"},
	} {
		t.Run(tt[0], func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.config.Earliest, w.config.Latest = tt[0], tt[1]
				first, last := w.audit(2, 48*time.Hour+time.Second, time.Second), w.audit(2, 24*time.Hour+time.Second, time.Second)
				runToEnd(w)
				w.expect("sys_audit", first[1:], last[:1])
			})
		})
	}
}

func TestRelativeRangeGoesByTheInstancesClock(t *testing.T) {
	t.Parallel()
	for _, skew := range []time.Duration{-2 * time.Hour, 2 * time.Hour} {
		inWorld(t, func(w *world) {
			w.now.Configure(func(o *sim.Options) { o.Skew = skew })
			w.config.Earliest, w.config.Latest = "-1h", "now"
			rows := w.audit(4, 90*time.Minute, 30*time.Minute)
			runToEnd(w)
			w.expect("sys_audit", rows[1:3])
		})
	}
}

func TestLatestInTheFutureIsWaitedFor(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.Earliest, w.config.Latest = "now", "2000-01-01 00:10:00"
		rows := w.audit(4, 5*time.Minute, 5*time.Minute)
		runToEnd(w)
		w.expect("sys_audit", rows[1:3])
	})
}

func TestEarliestReplacesBackfillAndSavedStateWinsOverIt(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.StateDir, w.config.Backfill, w.config.Earliest = w.TempDir(), time.Minute, "-3h"
		rows := w.audit(4, 4*time.Hour, time.Hour)
		a := w.start()
		w.pass(time.Minute)
		w.stop(a)
		w.config.Earliest = "-5h"
		w.start()
		w.pass(time.Minute)
		w.expect("sys_audit", rows[1:])
	})
}

func TestSingleRunsWithStateLeaveNoGapAndNoRepeat(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.Once, w.config.StateDir, w.config.Schedule = true, w.TempDir(), "@yearly"
		w.config.Feeds = []Feed{{Table: "sys_audit", PageSize: 3, MaxPages: new(1)}}
		rows := w.audit(11, 10*time.Minute, time.Minute)
		for _, pause := range []time.Duration{time.Minute, 3 * time.Hour, 0} {
			runToEnd(w)
			w.expect("sys_audit", rows)
			w.pass(pause)
			rows = append(rows, w.audit(5, pause, pause/4)...)
		}
	})
}

func TestRangeRunsBesideTheServiceAndLeavesItsStateAlone(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.StateDir = w.TempDir()
		old, recent := w.audit(3, 5*time.Hour, time.Second), w.audit(3, time.Minute, time.Second)
		live := w.start()
		w.pass(30 * time.Second)
		w.config.Earliest, w.config.Latest = "-6h", "-4h"
		runToEnd(w)
		w.stop(live)
		before, errBefore := os.ReadFile(state.File(w.config.StateDir, false))
		w.config.Latest = "now"
		runToEnd(w)
		after, errAfter := os.ReadFile(state.File(w.config.StateDir, false))
		expect.Equal(w, "error", errors.Join(errBefore, errAfter), nil)
		expect.Equal(w, "the state is as it was", string(before) == string(after), true)
		w.expect("sys_audit", recent, old, old, recent)
	})
}

func TestUnfinishedRunSaysWhereToResume(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct {
		name, latest, want string
		state, interrupt   bool
	}{
		{name: "interrupted range", latest: "-1h", interrupt: true, want: `it was interrupted.*resume with earliest=(\S+) latest=(1999-12-31T23:00:00Z)$`},
		{name: "failed range", latest: "-1h", want: `HTTP 503.*resume with earliest=(\S+) latest=(1999-12-31T23:00:00Z)$`},
		{name: "failed single run", want: `HTTP 503.*resume with earliest=(\S+)()$`},
		{name: "interrupted single run, with state", state: true, interrupt: true, want: `it was interrupted.*the next run will resume from (\S+)()$`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.config.Earliest, w.config.Latest, w.config.Once = "-6h", tt.latest, tt.latest == ""
				if w.config.PageSize, w.config.MaxConcurrentRequests = 20, 1; tt.state {
					w.config.StateDir = w.TempDir()
				}
				rows := w.audit(200, 5*time.Hour, time.Minute)
				w.spoil(func(r sim.Request) sim.Fault {
					if r.N > 6 {
						return sim.Status(http.StatusServiceUnavailable)
					}
					return nil
				})
				a := w.start()
				if tt.interrupt {
					w.pass(20 * time.Second)
					_ = a.Close()
				}
				err := a.Wait()
				expectFailure(w, err, `^feed "sys_audit" is incomplete .*`+tt.want)
				if n := len(w.events("sys_audit")); n == 0 || n == len(rows) || w.Failed() {
					w.Fatalf("the run ended after %d rows", n)
				}
				resume := regexp.MustCompile(tt.want).FindStringSubmatch(err.Error())
				if !tt.state {
					w.config.Earliest, w.config.Latest = resume[1], resume[2]
				}
				w.spoil(nil)
				runToEnd(w)
				w.expect("sys_audit", rows)
			})
		})
	}
}

func TestRefusedFeedFailsARangeButTheOthersFinish(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.Latest, w.config.Feeds = "now", []Feed{{Table: "u_absent"}, {Table: "sys_audit"}}
		rows := w.audit(3, time.Minute, time.Second)
		expectFailure(w, w.start().Wait(), `^feed "u_absent" is incomplete .*Invalid table.*$`)
		w.expect("sys_audit", rows)
	})
}

func TestRowThatChangesDuringTheProbeDoesNotEndARun(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		row := w.now.Insert("incident", w.now.Now().Add(-time.Minute), nil)
		w.config.Feeds, w.config.Once, w.config.Earliest = []Feed{{Table: "incident", TimestampField: "sys_updated_on"}}, true, "-1h"
		w.spoil(func(r sim.Request) sim.Fault {
			if r.N == 1 {
				w.now.Update("incident", row["sys_id"], w.now.Now(), nil)
			}
			return nil
		})
		expect.Equal(w, "the outcome", w.start().Wait(), nil)
		expect.Equal(w, "records", w.cloud.Count(), 1)
	})
}
