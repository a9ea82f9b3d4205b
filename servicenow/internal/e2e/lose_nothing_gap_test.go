package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/internal/state"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// gaps returns the gap events in short. Fake time begins at 2000-01-01T00:00:00Z.
func (w *world) gaps() (gaps []string) {
	for _, e := range w.events(gapEvent) {
		gaps = append(gaps, fmt.Sprint(e.Record["feed"], " ", e.Record["reason"], " ", e.Record["from"], " ", e.Record["to"]))
	}
	return gaps
}

func TestOutagePastRotationIsOneGap(t *testing.T) {
	t.Parallel()
	for days, want := range map[time.Duration][]string{5: nil, 9: {"sysevent table_rotated 2000-01-01T00:00:00Z 2000-01-04T00:00:01Z"}} {
		inWorld(t, func(w *world) {
			w.config.StateDir, w.config.Backfill = w.TempDir(), 30*24*time.Hour // which is no gap
			w.config.Feeds = []Feed{{Table: "sysevent", MaxPages: new(1)}}
			row := w.now.Insert("sysevent", w.now.Now().Add(time.Hour), nil)
			a := w.start()
			w.pass(time.Second)
			w.stop(a)
			w.pass(days * 24 * time.Hour)
			w.start()
			w.pass(time.Hour)
			expect.Equal(w, "gaps", w.gaps(), want)
			w.expect("sysevent", []sim.Row{row})
		})
	}
}

func TestPositionMovedForwardIsOneGap(t *testing.T) {
	t.Parallel()
	for want, move := range map[string]func(state.Position) state.Position{
		"sys_audit state_set 2000-01-01T00:00:00Z 2000-01-01T00:50:00Z": func(p state.Position) state.Position {
			return p.StartingAt(p.Head+50*60, state.ReasonSet)
		},
		"sys_audit state_reset 2000-01-01T00:00:00Z 2000-01-01T00:45:01Z": func(p state.Position) state.Position { p.Reset = true; return p },
	} {
		inWorld(t, func(w *world) {
			w.config.StateDir = w.TempDir()
			a := w.start()
			w.pass(time.Second)
			w.stop(a)
			w.pass(time.Hour)
			w.audit(3, 30*time.Minute, 0)
			rows := w.audit(3, time.Minute, 0)

			moved := move(w.savedPosition())
			store, err := state.Open(state.File(w.config.StateDir, false))
			if err != nil {
				w.Fatal(err)
			}
			expect.Equal(w, "saving", store.Save(state.Update{Key: w.stateKey("sys_audit"), Position: moved}), nil)
			expect.Equal(w, "closing", store.Close(), nil)
			for range 2 {
				a = w.start()
				w.pass(10 * time.Minute)
				w.stop(a)
			}
			expect.Equal(w, "gaps", w.gaps(), []string{want})
			w.expect("sys_audit", rows)
		})
	}
}

func TestOversizedRecordIsReportedByIDAndPassed(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.MaxRecordBytes = 1 << 20
		rows := w.audit(200, 10*time.Minute, time.Second)
		giant := w.now.Insert("sys_audit", w.now.Now().Add(-9*time.Minute), sim.Row{"newvalue": strings.Repeat("x", 2<<20)})
		w.config.StateDir = w.TempDir()
		for _, runs := range []time.Duration{2 * time.Minute, 2 * time.Hour} {
			a := w.start()
			w.pass(runs)
			w.stop(a)
		}
		w.expect("sys_audit", rows)
		expect.Equal(w, "gaps", w.gaps(), []string{"sys_audit record_too_large 1999-12-31T23:51:00Z 1999-12-31T23:51:01Z"})
		w.expectLog("record_id=" + giant["sys_id"])
	})
}

func TestWideRowsAreReadInSmallerPages(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		var rows []sim.Row
		for range 30 {
			rows = append(rows, w.now.Insert("sys_audit", w.now.Now().Add(-time.Minute), sim.Row{"newvalue": strings.Repeat("x", 500_000)}))
		}
		w.start()
		w.pass(time.Second)
		w.expect("sys_audit", rows)
		requests := slices.DeleteFunc(w.takeRequests(), func(r sim.Request) bool { return r.Params.Has("sysparm_fields") })
		expect.Equal(w, "the last limit on whole records", requests[len(requests)-1].Params.Get("sysparm_limit"), "8")
	})
}

func TestRejectionsAreLimitedAndDoNotFeedOnThemselves(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.audit(50, 10*time.Minute, time.Second)
		offered := 0
		w.cloud.Configure(func(o *cloud.Options) {
			o.Judge = func(_ int, e cloud.Event) cloud.Verdict {
				if e.Type == gapEvent {
					offered++
					expect.Equal(w, "gap", fmt.Sprint(e.Record["feed"], " ", e.Record["reason"], " ", e.Record["from"]), "sys_audit rejected_by_cloud 1999-12-31T23:50:00Z")
				}
				return cloud.Reject
			}
		})
		a := w.start()
		w.pass(time.Hour)
		w.stop(a)
		if offered < 1 || offered > 2 {
			w.Errorf("%d gap events for one burst of rejections", offered)
		}
	})
}

func TestRotationDuringAWaitForTheCloudIsAGap(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.Backfill, w.config.PageSize, w.config.Feeds = 4*24*time.Hour, 10, []Feed{{Table: "sysevent", MaxPages: new(-1)}}
		for i := range 200 {
			w.now.Insert("sysevent", w.now.Now().Add(-time.Duration(i)*28*time.Minute), nil)
		}
		w.cloud.Configure(func(o *cloud.Options) {
			o.Judge = func(n int, _ cloud.Event) cloud.Verdict {
				if n == 1 {
					w.cloud.Send(`{"v":"bo","dur":86400}`)
				}
				return cloud.Store
			}
		})
		w.start()
		for range 4 {
			w.pass(23 * time.Hour)
			w.cloud.Send(`{"v":"bo","dur":86400}`)
		}
		w.pass(25 * time.Hour)
		if gaps := w.gaps(); len(gaps) != 1 || !strings.Contains(gaps[0], "table_rotated") {
			w.Errorf("gaps: %q", gaps)
		}
	})
}

func TestRunWithAnEndFailsIfRecordsWereRejected(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.Earliest, w.config.Once = "-1h", true
		w.audit(5, time.Minute, 0)
		w.cloud.Configure(func(o *cloud.Options) {
			o.Judge = func(n int, _ cloud.Event) cloud.Verdict { return map[bool]cloud.Verdict{true: cloud.Reject}[n == 3] }
		})
		expectFailure(w, w.start().Wait(), "incomplete: records were too large or were rejected")
		expect.Equal(w, "gaps", len(w.gaps()), 1)
	})
}

func TestRejectionGapCoversTheRecordThoughAcksAreSlow(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		for i := range 5000 {
			w.auditWith(5*time.Hour-time.Duration(i)*time.Second, sim.Row{"newvalue": strings.Repeat("x", 1500)})
		}
		w.config.Earliest, w.config.Latest = "-6h", "-2h"
		var dropped string
		w.cloud.Configure(func(o *cloud.Options) {
			o.BytesPerSecond = 10240
			o.Judge = func(n int, e cloud.Event) cloud.Verdict {
				if n != 3300 {
					return cloud.Store
				}
				dropped = e.Time.UTC().Format(time.RFC3339)
				return cloud.Reject
			}
		})
		expect.Equal(w, "the run failed", w.start().Wait() != nil, true)
		gaps := w.events(gapEvent)
		if len(gaps) != 1 || dropped < fmt.Sprint(gaps[0].Record["from"]) || dropped >= fmt.Sprint(gaps[0].Record["to"]) {
			w.Errorf("a record of %s was dropped, and the gaps are %q", dropped, w.gaps())
		}
	})
}
