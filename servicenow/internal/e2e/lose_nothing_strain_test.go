package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/when"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// misbehaviours are ways in which a large instance misbehaves, and none of which may cost a row or hold one up for long.
var misbehaviours = map[string]func(*sim.Options){
	"wide counts fail": func(o *sim.Options) { o.Quota = sim.Quota{Width: 20 * time.Minute, CountsOnly: true} },
	"wide ranges fail": func(o *sim.Options) { o.Quota = sim.Quota{Width: 10 * time.Minute, Failure: sim.CancelledValidJSON} },
	"a gateway gives up": func(o *sim.Options) {
		o.Quota = sim.Quota{Width: 20 * time.Minute, CountsOnly: true, Failure: sim.Status(502)}
	},
	"counts end in nothing": func(o *sim.Options) {
		o.Quota = sim.Quota{Width: 20 * time.Minute, CountsOnly: true, Failure: sim.EmptyBody}
	},
	"many rows fail":          func(o *sim.Options) { o.Quota = sim.Quota{Rows: 40, Failure: sim.Status(504)} },
	"one Date ahead":          func(o *sim.Options) { o.DateOffset = sim.DateOnce(when.Day) },
	"one Date behind":         func(o *sim.Options) { o.DateOffset = sim.DateOnce(-when.Day) },
	"Date always ahead":       func(o *sim.Options) { o.DateOffset = sim.DateAlways(5 * time.Hour) },
	"Date always behind":      func(o *sim.Options) { o.DateOffset = sim.DateAlways(-5 * time.Hour) },
	"nodes differ":            func(o *sim.Options) { o.DateOffset = sim.DateByNode(0, 10*time.Minute, -2*time.Hour) },
	"nodes differ a little":   func(o *sim.Options) { o.DateOffset = sim.DateByNode(40*time.Second, 0, -40*time.Second) },
	"no Link":                 func(o *sim.Options) { o.NoLink = true },
	"no Link, a lower limit":  func(o *sim.Options) { o.NoLink, o.MaxLimit = true, 15 },
	"no Link, no count":       func(o *sim.Options) { o.NoLink, o.NoTotalCount = true, true },
	"count covers the page":   func(o *sim.Options) { o.CountCoversPage = true },
	"count covers shown rows": func(o *sim.Options) { o.CountCoversPage, o.NoCountAfterACL = true, true },
	"short URLs":              func(o *sim.Options) { o.MaxURL = 700 },
	"rate limit":              func(o *sim.Options) { o.RateLimitedUntil = time.Now().Add(10 * time.Minute) },
}

// liveFor inserts a row each minute, and returns them.
func liveFor(w *world, d time.Duration) (rows []sim.Row) {
	for range d / time.Minute {
		rows = append(rows, w.audit(1, 0, 0)...)
		w.pass(time.Minute)
	}
	return rows
}

// behindHiddenRows inserts rows, and before them more than two pages that ACLs empty.
func behindHiddenRows(w *world, n int, ago, apart time.Duration) []sim.Row {
	for range 2*w.config.PageSize + 3 {
		w.now.InsertHidden("sys_audit", w.now.Now().Add(-ago-time.Second), nil)
	}
	return w.audit(n, ago, apart)
}

func TestLookingBackRecoversFromALongTroubleWhereOnlyShortRangesAreAnswered(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.Backfill, w.config.LateWindow = 12*time.Hour, new(12*time.Hour)
		old := w.audit(1, 11*time.Hour, 0)
		w.start()
		w.pass(time.Minute)
		w.spoil(func(r sim.Request) sim.Fault { // Only what looks far back fails, so its waits grow long.
			if strings.Contains(r.Params.Get("sysparm_query"), ">=1999-") {
				return sim.Cancelled500
			}
			return nil
		})
		before := liveFor(w, 3*time.Hour)
		late := w.audit(1, 6*time.Hour, 0)
		w.now.Configure(func(o *sim.Options) { o.Quota = sim.Quota{Width: 20 * time.Minute, AtOnce: true} })
		w.spoil(nil)
		after := liveFor(w, 5*time.Hour)
		w.pass(2 * time.Minute)
		w.expect("sys_audit", old, before, late, after)
	})
}

func TestStrainedInstanceLosesAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	phases := map[string]func(w *world, strain func()) []sim.Row{
		"at the start": func(w *world, strain func()) []sim.Row {
			strain()
			w.start()
			return nil
		},
		"once live": func(w *world, strain func()) []sim.Row {
			w.start()
			defer strain()
			return liveFor(w, 10*time.Minute)
		},
		"after an outage": func(w *world, strain func()) []sim.Row {
			a := w.start()
			w.pass(time.Minute)
			w.stop(a)
			w.pass(3 * time.Hour)
			defer w.start()
			defer strain()
			return w.audit(90, 170*time.Minute, time.Minute)
		},
	}
	for name, strain := range misbehaviours {
		prepare := func(w *world) []sim.Row {
			w.config.StateDir, w.config.Backfill, w.config.PageSize, w.config.RecheckWindow = w.TempDir(), 2*time.Hour, 20, new(time.Duration)
			w.audit(5, 24*time.Hour+30*time.Minute, 5*time.Hour) // These are before the start, whatever a Date says.
			if strings.Contains(name, "rows fail") {
				return w.audit(100, 110*time.Minute, time.Minute)
			}
			return behindHiddenRows(w, 100, 110*time.Minute, time.Minute)
		}
		for phase, begin := range phases {
			t.Run(name+"/"+phase, func(t *testing.T) {
				inWorld(t, func(w *world) {
					backlog := prepare(w)
					before := begin(w, func() { w.now.Configure(strain) })
					live := liveFor(w, 30*time.Minute)
					late := w.audit(25, 25*time.Minute, 30*time.Second)
					w.pass(15 * time.Minute)
					if strings.Contains(name, "rows fail") { // Each 504 takes a minute, and is retried before it is narrowed.
						w.pass(45 * time.Minute)
					}
					w.expect("sys_audit", backlog, before, live, late)
					expect.Equal(w, "gaps", w.gaps(), nil)
				})
			})
		}
		t.Run(name+"/single runs", func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.config.Once = true
				backlog := prepare(w)
				w.now.Configure(strain)
				runToEnd(w)
				w.expect("sys_audit", backlog)
				w.pass(30 * time.Minute)
				since := w.audit(30, 45*time.Minute, time.Minute)
				w.now.Configure(strain)
				runToEnd(w)
				w.expect("sys_audit", backlog, since)
			})
		})
	}
}

func TestWrongDateCausesNoRereading(t *testing.T) {
	t.Parallel()
	for name, strain := range misbehaviours {
		if !strings.Contains(name, "Date") && !strings.Contains(name, "nodes") {
			continue
		}
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.config.Backfill = when.Day
				w.audit(1400, when.Day-time.Minute, time.Minute)
				w.start()
				w.pass(time.Hour)
				w.takeRequests()
				w.now.Configure(strain)
				liveFor(w, 30*time.Minute)
				requests, rows := w.takeRequests(), 0
				for _, r := range requests {
					rows += r.Rows
				}
				if len(requests) > 5*30 || rows > 10*30 {
					w.Errorf("30 new rows took %d requests, which read %d rows", len(requests), rows)
				}
			})
		})
	}
}

func TestAnOldRowAtTheTimeOfAWrongDateMovesNoFeedBack(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.now.Configure(func(o *sim.Options) { o.DateOffset = sim.DateAlways(-5 * time.Hour) })
		w.audit(1, 5*time.Hour, 0)
		before := w.audit(10, 10*time.Minute, time.Minute)
		w.start()
		live := liveFor(w, 15*time.Minute)
		w.pass(2 * time.Minute)
		w.expect("sys_audit", before, live)
	})
}

func TestRowThatComesWhileARequestWaitsDoesNotBearOutTheHostsClock(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.LateWindow = new(time.Duration(0))
		w.now.Configure(func(o *sim.Options) { o.Skew = -7 * time.Minute })
		early := w.audit(1, time.Minute, 0)
		w.start()
		w.pass(30 * time.Second)
		limitedUntil := w.now.Now().Add(3 * time.Minute)
		w.now.Configure(func(o *sim.Options) { o.RateLimitedUntil = limitedUntil })
		w.pass(2 * time.Minute)
		meanwhile := w.audit(1, 0, 0)
		w.pass(2 * time.Minute)
		later := liveFor(w, 10*time.Minute)
		w.pass(2 * time.Minute)
		w.expect("sys_audit", early, meanwhile, later)
		expect.Equal(w, "times that the clock went back", w.said("clock has gone back"), 0)
	})
}
