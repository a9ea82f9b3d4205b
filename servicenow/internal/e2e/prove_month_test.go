package e2e

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/verify"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// stockRetention is for how long a stock instance keeps the rows of the presets' tables that it empties.
var stockRetention = map[string]time.Duration{
	"sysevent": 6 * when.Day, "ecc_queue": 6 * when.Day, "sys_script_execution_history": 7 * when.Day,
	"protected_table_log": 7 * when.Day, "sys_user_login_history": 30 * when.Day,
}

func TestAnHonestMonthOfTheFullPresetIsProven(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.Preset, w.config.StateDir, w.config.Backfill = "security_full", w.TempDir(), when.Day
		w.config.PollInterval, w.config.RecheckInterval, w.config.CompareInterval, w.config.Heartbeat = 6*time.Hour, 12*time.Hour, when.Day, new(time.Duration(0))
		stockFeeds(w, 30*time.Hour)
		a := w.start()
		for day := range 33 {
			for range 3 {
				w.pass(8 * time.Hour)
				stockFeeds(w, 10*time.Minute)
			}
			for table, kept := range stockRetention {
				w.now.DeleteBefore(table, w.now.Now().Add(-kept))
			}
			if day%7 == 3 {
				w.stop(a)
				w.pass(time.Duration(day) * time.Minute)
				a = w.start()
				w.pass(time.Minute)
			}
			if day == 17 { // The rows that it drops are in the late window.
				w.stop(a)
				w.config.Feeds = []Feed{{Name: "sys_audit", ExtraQuery: "sys_created_by!=admin"}}
				a = w.start()
			}
		}

		proof, found := w.verify("2000-01-01", "2000-02-01", byReceipts)
		var text strings.Builder
		expect.NoError(w, report.WriteText(&text, verify.Text(proof)))
		expect.Text(w, "the report", text.String(), `^PROVEN: all 1,\d+ readable rows of 1\d feeds`)
		expect.Text(w, "the report", text.String(), `login_events, 2000-01-01 to 2000-01-2\d: since emptied by the platform, and proven as of 2000-01-0[67]T`)
		expect.Text(w, "the report", text.String(), `sys_audit, 2000-01-01 to 2000-01-1[89]: read under the query tablename!=.*ISEMPTY\n`)
		expect.Text(w, "the report", text.String(), `role_grants +2000-01-01T00:00:\d\dZ +2000-02-0\dT`)
		expect.Equal(w, "has expired rows", found.Expired > 400, true)
		expect.Equal(w, "events of its own", len(w.events(mismatchEvent))+len(w.events(gapEvent)), 0)
		if name := os.Getenv("PROOF_PAGE"); name != "" { // To look at it in a browser.
			file, err := os.Create(name)
			expect.NoError(w, errors.Join(err, report.WriteHTML(file, verify.Page([]verify.Proof{proof})), file.Close()))
		}
	})
}

func TestADayIsProvenOnceEmptiedOnlyIfItWasReadInTime(t *testing.T) {
	for name, kept := range map[string]time.Duration{
		"sysevent": 6 * when.Day, "ecc_queue": 6 * when.Day, "ecc_event": 6 * when.Day, "sys_flow_log": 14 * when.Day,
		"sys_script_execution_history": 7 * when.Day, "sys_user_login_history": 30 * when.Day,
	} {
		inWorld(t, func(w *world) {
			w.config.StateDir, w.config.Feeds, w.config.Once, w.config.Backfill = w.TempDir(), []Feed{{Table: name}}, true, kept+2*when.Day
			for hour := range 24 {
				w.now.Insert(name, w.now.Now().Add(-time.Duration(hour+25)*time.Hour), nil)
			}
			runToEnd(w)
			w.pass(kept - time.Hour)
			w.now.DeleteBefore(name, w.now.Now().Add(-kept))
			runToEnd(w)

			proof := w.expectTotals("1999-12-30", "1999-12-31", byReceipts, totals{Expired: 24, Proven: true})
			expect.Text(w, name+" is proven as of", proof.Days[0].AsOf, "^2000-01-01T00:00")
			w.expectTotals("1999-12-30", "1999-12-31", byCloud, totals{Unknown: when.Day})
			beforeItsRows := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC).Add(-kept - when.Day)
			w.expectTotals(sim.Stamp(beforeItsRows), sim.Stamp(beforeItsRows.Add(time.Hour)), byReceipts, totals{Unknown: time.Hour})
			expect.Equal(w, "events of "+name, w.cloud.Count(), 24)
		})
	}
}

func TestRowsExpireOnlyAtAnAgeThatASettingExplains(t *testing.T) {
	t.Parallel()
	cleaner := func(age, active, conditions string) sim.Row {
		return sim.Row{"tablename": "sys_audit", "age": age, "active": active, "conditions": conditions}
	}
	rotation := func(kind string) sim.Row {
		return sim.Row{"name": "sys_audit", "type": kind, "duration": "1970-01-01 12:00:00", "rotations": "3"}
	}
	for name, tt := range map[string]struct {
		table   string
		setting sim.Row
		first   int // of the 700 rows that go
		want    string
	}{
		"no setting":                   {"sys_user", nil, 0, "rows_vanished 700"},
		"a cleaner":                    {"sys_auto_flush", cleaner("86400", "true", ""), 0, "rows_expired 700"},
		"one that is off":              {"sys_auto_flush", cleaner("86400", "false", ""), 0, "rows_vanished 700"},
		"one that waits longer":        {"sys_auto_flush", cleaner("864000", "true", ""), 0, "rows_vanished 700"},
		"one that leaves older rows":   {"sys_auto_flush", cleaner("86400", "true", ""), 1, "rows_vanished 700"},
		"one that picks its rows":      {"sys_auto_flush", cleaner("86400", "true", "user=system"), 1, "rows_vanished 700"},
		"a rotation":                   {"sys_table_rotation", rotation("rotate"), 0, "rows_expired 700"},
		"shards that are never reused": {"sys_table_rotation", rotation("extend"), 0, "rows_vanished 700"},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.config.PollInterval = 20 * time.Minute
				_, rows := collectedPast(w)
				w.now.Insert(tt.table, longAgo, tt.setting)
				w.now.Delete("sys_audit", idsOf(rows[tt.first:tt.first+700]...)...)
				want := totals{Rows: 1460, Vanished: 700}
				if tt.want == "rows_expired 700" {
					want = totals{Rows: 1460, Expired: 700, Proven: true}
				}
				w.expectTotals("1999-12-29", "2000-01-01", byReceipts, want)
				w.pass(2 * time.Hour)
				expect.Equal(w, "mismatches", w.mismatches(), []string{tt.want})
				w.expectTotals("1999-12-29", "2000-01-01", byReceipts, want)
			})
		})
	}
}

func TestNoCommandOrChangeOfQueryReplacesEvidence(t *testing.T) {
	t.Parallel()
	move := func(to func(state.Position) state.Position) func(*world) {
		return func(w *world) {
			position := to(w.savedPosition())
			store, err := state.Open(state.File(w.config.StateDir, false))
			expect.NoError(w, errors.Join(err, store.Save(state.Update{Key: w.stateKey("sys_audit"), Position: position}), store.Close()))
		}
	}
	for name, change := range map[string]func(*world){
		"state set":        move(func(p state.Position) state.Position { return p.StartingAt(p.Start+600, state.ReasonSet) }),
		"state reset":      move(func(p state.Position) state.Position { p.Reset = true; return p }),
		"a narrower query": func(w *world) { w.config.Feeds = []Feed{{Table: "sys_audit", Query: "tablename=incident"}} },
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.config.RecheckWindow, w.config.PollInterval = new(time.Duration(0)), 10*time.Minute
				a, rows := collectedPast(w)
				inWindow := w.audit(20, 30*time.Minute, time.Minute)
				w.pass(11 * time.Minute)
				w.stop(a)
				w.now.Delete("sys_audit", idsOf(rows[900], inWindow[3])...)
				w.plant(1, rows[1000])
				change(w)
				w.start()
				w.pass(3 * time.Hour)
				_, found := w.verify("1999-12-29", "-30m", byReceipts)
				found.Rows = 0
				expect.Equal(w, "totals", found, totals{Missing: 1, Vanished: 2})
			})
		})
	}
}

func TestAMinuteThatChangedInAnyWayShipsAgainAndIsRemembered(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.StateDir, w.config.Backfill, w.config.Once = w.TempDir(), when.Day, true
		old := w.audit(6, 5*time.Hour, time.Second)
		runToEnd(w)
		w.now.Delete("sys_audit", idsOf(old[:2]...)...)
		planted := slices.Concat(w.plant(1, old[4]), w.audit(1, 3*time.Hour, 0))
		runToEnd(w)
		w.expect("sys_audit", old, old[2:], planted)
		w.expectTotals("-20h", "-2h", byReceipts, totals{Rows: 6, Appeared: 1, Vanished: 1})
	})
}

func TestWhicheverRequestOfVerifyIsCancelledALossIsNeverProven(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.StateDir, w.config.Backfill, w.config.Once, w.config.Feeds = w.TempDir(), 4*when.Day, true, []Feed{{Table: "protected_table_log"}}
		var rows []sim.Row
		for hour := range 90 {
			rows = append(rows, w.now.Insert("protected_table_log", w.now.Now().Add(time.Duration(hour-95)*time.Hour), nil))
		}
		runToEnd(w)
		w.now.Delete("protected_table_log", idsOf(rows[40])...)
		runToEnd(w)
		for nth := range 25 {
			var requests atomic.Int64
			w.spoil(func(sim.Request) sim.Fault {
				return map[int]sim.Fault{nth: sim.CancelledValidJSON}[int(requests.Add(1))]
			})
			_, found := w.verify("1999-12-28 12:00:00", "1999-12-31 12:00:00", byReceipts)
			expect.Equal(w, fmt.Sprint("totals without request ", nth), found, totals{Rows: 71, Vanished: 1})
		}
	})
}

func TestWithoutCountsARowIsOnlySaidToBeUnreadable(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.now.Configure(func(o *sim.Options) { o.NoTotalCount = true })
		w.config.StateDir, w.config.Backfill = w.TempDir(), 4*time.Hour
		rows := w.audit(23, 4*time.Hour-time.Minute, 10*time.Minute)
		w.start()
		w.pass(10 * time.Minute)
		w.now.Hide("sys_audit", idsOf(rows[2], rows[22])...)
		w.expectTotals("-4h", "-10m", byReceipts, totals{Rows: 20, Hidden: 2})
		w.pass(3 * time.Hour)
		expect.Equal(w, "mismatches", w.mismatches(), []string{"rows_hidden 1", "rows_hidden 1"})
	})
}

func TestWhatResendHasShippedNoRunOrRecheckShipsAgain(t *testing.T) {
	for _, options := range []verify.Options{{Resend: true}, {Resend: true, Cloud: true}} {
		for _, isRunning := range []bool{false, true} {
			inWorld(t, func(w *world) {
				w.config.PollInterval = 20 * time.Minute
				a, rows := collectedPast(w)
				if !isRunning {
					w.stop(a)
				}
				late := slices.Concat(w.plant(2, rows[9]), w.audit(5, 5*time.Hour, 0), w.audit(3, 30*time.Minute, 0))
				w.expectTotals("1999-12-29", "2000-01-01", options, totals{Rows: 2170, Missing: 10})
				w.expectTotals("1999-12-29", "2000-01-01", options, totals{Rows: 2170, Appeared: 7})
				if !isRunning {
					w.start()
				}
				w.pass(4 * time.Hour)
				w.expect("sys_audit", rows, late)
				w.expectTotals("1999-12-29", "2000-01-01", byReceipts, totals{Rows: 2170, Appeared: 7})
				expect.Equal(w, "mismatches", w.mismatches(), []string{"rows_appeared 2", "rows_appeared 5"})
			})
		}
	}
}

func TestEvidenceOutlivesASwapOfHiddenRowsANarrowerQueryAndAMoveBackAndForth(t *testing.T) {
	t.Parallel()
	move := func(w *world, by time.Duration) {
		position := w.savedPosition().StartingAt(w.now.Now().Add(by).Unix(), state.ReasonSet)
		store, err := state.Open(state.File(w.config.StateDir, false))
		expect.NoError(w, errors.Join(err, store.Save(state.Update{Key: w.stateKey("sys_audit"), Position: position}), store.Close()))
	}
	for name, tamper := range map[string]func(w *world, old, recent sim.Row){
		"a hidden row is swapped for another": func(w *world, old, _ sim.Row) {
			w.now.Hide("sys_audit", old["sys_id"])
			runToEnd(w)
			w.now.Delete("sys_audit", old["sys_id"])
			w.plant(1, old)
		},
		"the query narrows": func(w *world, _, recent sim.Row) {
			w.config.Feeds = []Feed{{Table: "sys_audit", Query: "tablename=u_other"}}
			runToEnd(w)
			w.now.Delete("sys_audit", recent["sys_id"])
		},
		"the feed is moved back and forth": func(w *world, _, recent sim.Row) {
			w.now.Delete("sys_audit", recent["sys_id"])
			move(w, -2*time.Hour)
			move(w, -time.Second)
			runToEnd(w)
			move(w, -2*time.Hour)
		},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.config.StateDir, w.config.Once, w.config.Earliest = w.TempDir(), true, "-6h"
				rows := w.audit(29, 5*time.Hour, 10*time.Minute)
				runToEnd(w)
				tamper(w, rows[3], rows[28])
				runToEnd(w)
				_, found := w.verify("-330m", "-10m", byReceipts)
				if found.Proven || found.Vanished != 1 {
					w.Errorf("one row has vanished, and verify says %+v", found)
				}
			})
		})
	}
}

func TestWhatResendShipsHasWhatTheAdapterKnows(t *testing.T) {
	inWorld(t, func(w *world) {
		w.config.Preset, w.config.StateDir = "security", w.TempDir()
		stockFeeds(w, 3*time.Hour)
		a := w.start()
		w.pass(3 * time.Hour)
		w.stop(a)
		w.now.Insert("sys_audit_role", w.now.Now().Add(-2*time.Hour), sim.Row{"operation": "Added", "user": "u1", "role": "2831a114c611228501d4ea6c309d626d"})
		w.expectTotals("-150m", "-90m", verify.Options{Resend: true}, totals{Rows: 1, Missing: 1})
		expect.Text(w, "the grant", fmt.Sprint(w.events("role_audit")), "gives:admin")
	})
}
