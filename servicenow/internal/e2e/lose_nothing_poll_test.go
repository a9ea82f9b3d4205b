package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func TestLateRowsShipOnceWithinTheWindow(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		configure func(*Config)
		late      time.Duration
		within    time.Duration // 0 if it must not ship
	}{
		"within the lag":          {func(*Config) {}, 4 * time.Minute, time.Minute},
		"after the lag":           {func(*Config) {}, 30 * time.Minute, 5 * time.Minute},
		"at the last moment":      {func(*Config) {}, 65 * time.Minute, 5 * time.Minute},
		"after the window":        {func(*Config) {}, 75 * time.Minute, 0},
		"window off":              {func(c *Config) { c.LateWindow = new(time.Duration(0)) }, 11 * time.Minute, 0},
		"window capped":           {func(c *Config) { c.DedupeTTL = 10 * time.Minute }, 16 * time.Minute, 0},
		"lag longer than the ttl": {func(c *Config) { c.DedupeTTL = time.Second }, 5 * time.Minute, 5 * time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				test.configure(&w.config)
				rows := w.audit(1500, 0, 4*time.Second)
				w.start()
				w.pass(102 * time.Minute)
				late := w.audit(2, test.late, 0)
				if w.pass(test.within); test.within > 0 {
					w.expect("sys_audit", rows, late)
				} else {
					late = nil
				}
				w.pass(2 * time.Hour)
				w.expect("sys_audit", rows, late)
				if test.within > 0 && test.late > 10*time.Minute {
					w.expectLog("late rows.*rows=2 late_by_up_to=(3|1h)")
				}
			})
		})
	}
}

func TestFeedNeverLooksBeforeItsStart(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		rows := w.audit(3, time.Minute, 0)
		w.start()
		w.pass(time.Second)
		w.audit(3, 20*time.Minute, 0)
		w.pass(time.Hour)
		w.expect("sys_audit", rows)
	})
}

func TestDeleteDoesNotMaskALateInsert(t *testing.T) {
	t.Parallel()
	for _, age := range []time.Duration{2 * time.Minute, 12 * time.Minute} {
		inWorld(t, func(w *world) {
			rows := w.audit(10, age, time.Second)
			w.start()
			w.pass(time.Second)
			w.now.Delete("sys_audit", rows[3]["sys_id"])
			late := w.audit(1, age+time.Minute, 0)
			w.pass(70 * time.Minute)
			w.expect("sys_audit", rows, late)
		})
	}
}

func TestEachChangeShipsOnTheTimeOfUpdate(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.PollInterval = 100 * time.Millisecond
		w.config.CheckpointLag = 10 * time.Second
		w.config.Feeds = []Feed{
			{Name: "changes", Table: "incident", TimestampField: "sys_updated_on", Fields: "sys_id, sys_updated_on, state"},
			{Name: "inserts", Table: "incident"},
		}
		at := w.now.Now().Add(-time.Second)
		first := w.now.Insert("incident", at, sim.Row{"state": "new", "sys_mod_count": "0"})
		w.now.Insert("incident", at, sim.Row{"sys_created_on": "", "sys_updated_on": "1999-01-01 00:00:00"})
		slim := func(r sim.Row) sim.Row {
			return sim.Row{"sys_id": r["sys_id"], "sys_updated_on": r["sys_updated_on"], "state": r["state"]}
		}
		want := []sim.Row{slim(first)}
		w.start()
		for _, change := range []struct {
			state string
			at    time.Time
		}{{"open", at}, {"held", at}, {"closed", at.Add(4 * time.Second)}} { // The first two move no count.
			w.pass(time.Second)
			want = append(want, slim(w.now.Update("incident", first["sys_id"], change.at, sim.Row{"state": change.state})))
		}
		w.pass(time.Minute)
		w.expect("changes", want)
		expect.Equal(w, "events of the row that changed after insert", strings.Count(allText(w.events("inserts")), first["sys_id"]), 1)
	})
}

func allText(events []cloud.Event) (text string) {
	for _, e := range events {
		id, _ := e.Record["sys_id"].(string)
		text += id + " "
	}
	return text
}

func TestFilterAppliesInEveryBranch(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.PageSize = 2
		w.config.Feeds = []Feed{{Table: "sysevent", Query: "name=login^ORname=a^^b^NQname=logout^parm1=x^EQ"}}
		var want []sim.Row
		for range 4 {
			for name, wanted := range map[string]bool{"login": true, "a^b": true, "logout": true, "other": false} {
				w.now.Insert("sysevent", w.now.Now().Add(-3*time.Hour), sim.Row{"name": name, "parm1": "x"})
				if row := w.now.Insert("sysevent", w.now.Now().Add(-time.Minute), sim.Row{"name": name, "parm1": "x"}); wanted {
					want = append(want, row)
				}
			}
		}
		w.start()
		w.pass(2 * time.Hour)
		w.expect("sysevent", want)
	})
}

func TestReadingWaitsForTheCloud(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.PageSize = 10
		rows := w.audit(1000, 10*time.Minute, 500*time.Millisecond)
		w.cloud.Configure(func(o *cloud.Options) { o.Down = true })
		w.start()
		w.pass(5 * time.Hour)
		if n := len(w.takeRequests()); n > 14 {
			w.Errorf("%d requests while nothing could be shipped", n)
		}
		w.cloud.Configure(func(o *cloud.Options) { o.Down = false })
		w.pass(time.Minute)
		w.expect("sys_audit", rows)
	})
}

func TestCloseReportsMissingAcks(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.audit(7, time.Minute, 0)
		w.cloud.Configure(func(o *cloud.Options) { o.Down = true })
		a := w.start()
		w.pass(time.Second)
		began := time.Now()
		if err := a.Close(); err == nil || !strings.Contains(err.Error(), "7 events were not acknowledged") {
			w.Errorf("Close returned %v", err)
		}
		expect.Equal(w, "the wait", time.Since(began), 25*time.Second)
	})
}

func TestInstanceClockGoingBackLosesNothing(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.start()
		w.pass(10 * time.Minute)
		w.now.Configure(func(o *sim.Options) { o.Skew = 5 * time.Hour })
		ahead := w.audit(3, 0, 0)
		w.pass(10 * time.Minute)
		w.expect("sys_audit", ahead)
		w.now.Configure(func(o *sim.Options) { o.Skew = 0 })
		rows := w.audit(3, 0, 0)
		w.pass(10 * time.Minute)
		w.expect("sys_audit", ahead, rows)
		w.expectLog("clock has gone back")
	})
}

func TestInstanceClockGoingBackBeforeTheStartLosesNothing(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		before := w.audit(3, time.Minute, 0)
		w.start()
		w.pass(10 * time.Minute)
		w.now.Configure(func(o *sim.Options) { o.Skew = -time.Hour })
		after := w.audit(3, 0, 0)
		w.pass(3 * time.Minute)
		w.expect("sys_audit", before, after)
	})
}

func TestFeedThatWaitsForItsStartSeesTheClockSetRight(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.Earliest = "-15m"
		before := w.audit(3, time.Minute, 0)
		w.start()
		w.pass(10 * time.Minute)
		w.now.Configure(func(o *sim.Options) { o.Skew = -time.Hour })
		w.audit(3, 0, 0) // These lie before earliest.
		w.pass(3 * time.Minute)
		w.now.Configure(func(o *sim.Options) { o.Skew = 0 })
		after := w.audit(3, 0, 0)
		w.pass(2 * time.Minute)
		w.expect("sys_audit", before, after)
	})
}

func TestLateRowIsFoundWithoutReadingTheWindowAgain(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.Backfill = time.Hour
		rows := w.audit(20_000, 50*time.Minute, 100*time.Millisecond)
		w.start()
		w.pass(time.Second)
		before := w.now.Stats().Values
		late := w.audit(1, 30*time.Minute, 0)
		w.pass(5 * time.Minute)
		w.expect("sys_audit", rows, late)
		if values := w.now.Stats().Values - before; values > 1000 {
			w.Errorf("%d values were read to find one row", values)
		}
	})
}

func TestLowerLimitOfTheInstanceLosesNothingWithoutLinks(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.now.Configure(func(o *sim.Options) { o.MaxLimit, o.NoLink = 7, true })
		rows := w.audit(50, 10*time.Minute, time.Second)
		w.now.Hide("sys_audit", idsOf(rows[3])...)
		w.config.Once, w.config.Earliest = true, "-1h"
		runToEnd(w)
		w.expect("sys_audit", rows[:3], rows[4:])
	})
}
