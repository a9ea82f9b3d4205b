package e2e

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// mismatches returns the mismatch events in short, as in "rows_vanished 5".
func (w *world) mismatches() (found []string) {
	for _, e := range w.events(mismatchEvent) {
		found = append(found, fmt.Sprint(e.Record["reason"], " ", e.Record["count"]))
	}
	return found
}

func idsOf(rows ...sim.Row) (ids []string) {
	for _, row := range rows {
		ids = append(ids, row["sys_id"])
	}
	return ids
}

func timeOf(row sim.Row) time.Time {
	at, _ := time.Parse(time.DateTime, row["sys_created_on"])
	return at
}

// collectedPast collects 2,160 rows of sys_audit, one each 100 seconds from three
// days ago until twelve hours ago, and leaves the adapter running.
func collectedPast(w *world) (*Adapter, []sim.Row) {
	w.config.StateDir, w.config.Backfill = w.TempDir(), 73*time.Hour
	rows := w.audit(2160, 72*time.Hour, 100*time.Second)
	a := w.start()
	w.pass(time.Minute)
	w.expect("sys_audit", rows)
	return a, rows
}

// plant inserts n rows at the time of another.
func (w *world) plant(n int, beside sim.Row) []sim.Row {
	return w.audit(n, w.now.Now().Sub(timeOf(beside)), 0)
}

func TestEachChangeOfThePastIsReportedOnce(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		change func(w *world, rows []sim.Row) (appeared []sim.Row)
		want   []string
	}{
		"nothing": {func(*world, []sim.Row) []sim.Row { return nil }, nil},
		"a planted row": {func(w *world, rows []sim.Row) []sim.Row {
			return w.plant(1, rows[500])
		}, []string{"rows_appeared 1"}},
		"two planted rows in one second": {func(w *world, rows []sim.Row) []sim.Row {
			return w.plant(2, rows[500])
		}, []string{"rows_appeared 2"}},
		"a row planted in time that had none": {func(w *world, _ []sim.Row) []sim.Row {
			return w.audit(1, 5*time.Hour, 0)
		}, []string{"rows_appeared 1"}},
		"a bulk import": {func(w *world, _ []sim.Row) []sim.Row {
			return w.audit(5000, 11*time.Hour, 5*time.Second)
		}, []string{"rows_appeared 5000"}},
		"deletes": {func(w *world, rows []sim.Row) []sim.Row {
			w.now.Delete("sys_audit", idsOf(rows[3], rows[900], rows[901], rows[2159])...)
			return nil
		}, []string{"rows_vanished 4"}},
		"a delete masked by an insert elsewhere": {func(w *world, rows []sim.Row) []sim.Row {
			w.now.Delete("sys_audit", idsOf(rows[100])...)
			return w.plant(1, rows[101])
		}, []string{"rows_appeared 1", "rows_vanished 1"}},
		"a purge from the oldest end": {func(w *world, rows []sim.Row) []sim.Row {
			w.now.DeleteBefore("sys_audit", timeOf(rows[700]))
			return nil
		}, []string{"rows_vanished 700"}},
		"a clone": {func(w *world, rows []sim.Row) []sim.Row {
			w.now.Delete("sys_audit", idsOf(rows...)...)
			return nil
		}, []string{"rows_vanished 2160"}},
		"an ACL": {func(w *world, rows []sim.Row) []sim.Row {
			w.now.Hide("sys_audit", idsOf(rows[40:47]...)...)
			return nil
		}, []string{"rows_hidden 7"}},
		"rows that were never readable": {func(w *world, rows []sim.Row) []sim.Row {
			w.now.InsertHidden("sys_audit", timeOf(rows[40]), nil)
			return nil
		}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.config.PollInterval = 20 * time.Minute
				a, rows := collectedPast(w)
				appeared := tt.change(w, rows)
				w.pass(4 * time.Hour) // Listing a page at a time takes three rechecks to get round.
				expect.Equal(w, "mismatches", w.mismatches(), tt.want)
				w.stop(a)
				w.start()
				w.pass(4 * time.Hour)
				expect.Equal(w, "mismatches after a restart", w.mismatches(), tt.want)
				w.expect("sys_audit", rows, appeared)
			})
		})
	}
}

func TestRowPlantedInAnEmptyPastIsFound(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.StateDir, w.config.Backfill, w.config.Once = w.TempDir(), 3*when.Day, true
		runToEnd(w)
		planted := w.audit(1, 2*when.Day, 0)
		runToEnd(w)
		w.expect("sys_audit", planted)
		expect.Equal(w, "mismatches", w.mismatches(), []string{"rows_appeared 1"})
		expect.Equal(w, "warnings about counts", w.said("no usable counts"), 0)
	})
}

func TestMismatchSaysWhereAndWhat(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		_, rows := collectedPast(w)
		w.now.Delete("sys_audit", idsOf(rows[1])...)
		w.pass(time.Hour)
		expect.Equal(w, "the event", fmt.Sprint(w.events(mismatchEvent)[0].Record),
			"map[adapter:test count:1 detail:1 row(s) were delivered and are no longer on the instance; lc_adapter verify --cloud names them "+
				"feed:sys_audit from:1999-12-29T00:01:00Z reason:rows_vanished table:sys_audit to:1999-12-29T00:02:00Z]")
	})
}

func TestUnchangedPastCostsTwoRequestsARecheck(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		for i := range 50 { // Rows that ACLs always hid are learnt once.
			w.now.InsertHidden("sys_audit", w.now.Now().Add(-time.Duration(20+i)*time.Hour), nil)
		}
		a, _ := collectedPast(w)
		w.pass(time.Hour)
		w.takeRequests()
		w.pass(10 * time.Hour)
		withRechecks := len(w.takeRequests())
		w.stop(a)
		w.config.RecheckWindow = new(time.Duration(0))
		w.audit(1, 0, 0) // A feed with a recent row goes on proving the time zone, as the first did.
		w.start()
		w.pass(2 * time.Hour)
		w.takeRequests()
		w.pass(10 * time.Hour)
		expect.Equal(w, "requests of ten rechecks", withRechecks-len(w.takeRequests()), 20)
		expect.Equal(w, "mismatches", w.mismatches(), nil)
	})
}

func TestRowsThatACLsKeepHidingCostARecheckFewRequests(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.StateDir, w.config.Backfill, w.config.PollInterval = w.TempDir(), 7*when.Day, 10*time.Minute
		w.audit(20_000, 7*when.Day, 30*time.Second)
		w.start()
		for hour := range 8 {
			w.takeRequests()
			w.now.InsertHidden("sys_audit", w.now.Now(), nil)
			w.audit(5, 0, 0)
			w.pass(time.Hour)
			wide := 0
			for _, r := range w.takeRequests() {
				query := r.Params.Get("sysparm_query")
				if strings.Contains(query, "ORDERBYDESC") && strings.Contains(query, ">=1999-12-") {
					wide++
				}
			}
			if hour > 2 && wide > 2 {
				w.Errorf("%d counts of the past in hour %d", wide, hour)
			}
		}
		expect.Equal(w, "mismatches", w.mismatches(), nil)
	})
}

func TestRowThatVanishesInsideTheLateWindowIsReportedOnce(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.StateDir = w.TempDir()
		rows := w.audit(20, 10*time.Minute, time.Second)
		a := w.start()
		w.pass(10 * time.Minute)
		w.now.Delete("sys_audit", idsOf(rows[4:7]...)...)
		w.now.Hide("sys_audit", idsOf(rows[15])...)
		w.pass(6 * time.Minute)
		want := []string{"rows_vanished 3", "rows_hidden 1"}
		expect.Equal(w, "mismatches", w.mismatches(), want)
		w.stop(a)
		w.start()
		w.pass(5 * time.Hour)
		expect.Equal(w, "mismatches once it has a receipt", w.mismatches(), want)
	})
}

func TestChangeWhoseReportGotNoAckIsReportedAgain(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		a, rows := collectedPast(w)
		w.cloud.Configure(func(o *cloud.Options) { o.Judge = func(int, cloud.Event) cloud.Verdict { return cloud.Swallow } })
		w.now.Delete("sys_audit", idsOf(rows[50])...)
		w.pass(time.Hour + time.Minute)
		_ = a.Close()
		expect.Equal(w, "mismatches before", w.mismatches(), nil)
		w.cloud.Configure(func(o *cloud.Options) { o.Judge = nil })
		w.config.Once = true
		runToEnd(w)
		runToEnd(w)
		expect.Equal(w, "mismatches of two single runs", w.mismatches(), []string{"rows_vanished 1"})
	})
}

func TestKnownRotationRaisesNothing(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"sysevent", "protected_table_log"} {
		inWorld(t, func(w *world) {
			w.config.StateDir, w.config.Feeds = w.TempDir(), []Feed{{Table: name, PollInterval: 30 * time.Minute}}
			w.now.CreateTable(name)
			w.start()
			for hour := range 10 * 24 {
				w.now.Insert(name, w.now.Now(), nil)
				w.pass(time.Hour)
				if hour%24 == 7 {
					w.now.DeleteBefore(name, w.now.Now().Add(-6*when.Day))
				}
			}
			expect.Equal(w, "records", len(w.events(name)), 240)
			expect.Equal(w, "mismatches", w.mismatches(), nil)
		})
	}
}

func TestOnlyLogsAreRecheckedUnlessAFeedOptsIn(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		adapter *time.Duration
		feed    Feed
		want    []string
	}{
		"a log":                      {nil, Feed{Table: "sys_audit_role"}, []string{"rows_vanished 1"}},
		"turned off":                 {new(time.Duration(0)), Feed{Table: "sys_audit_role"}, nil},
		"outside the window":         {new(2 * time.Hour), Feed{Table: "sys_audit_role"}, nil},
		"another table":              {nil, Feed{Table: "incident"}, nil},
		"another table that opts in": {nil, Feed{Table: "incident", RecheckWindow: new(when.Day)}, []string{"rows_vanished 1"}},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.config.StateDir, w.config.Backfill, w.config.RecheckWindow, w.config.Feeds = w.TempDir(), 10*time.Hour, tt.adapter, []Feed{tt.feed}
				w.now.Insert(tt.feed.Table, w.now.Now().Add(-9*time.Hour), nil)
				row := w.now.Insert(tt.feed.Table, w.now.Now().Add(-5*time.Hour), nil)
				w.start()
				w.pass(time.Minute)
				w.now.Delete(tt.feed.Table, idsOf(row)...)
				w.pass(2 * time.Hour)
				expect.Equal(w, "mismatches", w.mismatches(), tt.want)
			})
		})
	}
}

func TestPastThatWasReadUnderOtherSettingsRaisesNothing(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(w *world){
		"another query": func(w *world) { w.config.Feeds = []Feed{{Table: "sys_audit", Query: "tablename=incident"}} },
		"another table": func(w *world) {
			w.now.CreateTable("sys_audit_role")
			w.config.Feeds, w.config.Backfill = []Feed{{Name: "sys_audit", Table: "sys_audit_role"}}, time.Minute
			store, err := state.Open(state.File(w.config.StateDir, false))
			expect.NoError(w, err)
			position := w.savedPosition()
			position.Reset = true
			expect.NoError(w, errors.Join(store.Save(state.Update{Key: w.stateKey("sys_audit"), Position: position}), store.Close()))
		},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.audit(20, 30*time.Minute, time.Second) // These are still in the late window.
				w.config.StateDir, w.config.Backfill = w.TempDir(), when.Day
				w.audit(100, 20*time.Hour, time.Minute)
				a := w.start()
				w.pass(10 * time.Minute)
				w.stop(a)
				change(w)
				w.start()
				w.pass(4 * time.Hour)
				expect.Equal(w, "mismatches", w.mismatches(), nil)
			})
		})
	}
}

func TestFailingRecheckHoldsUpNoNewRowAndIsNoEvidence(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		a, rows := collectedPast(w)
		w.now.Delete("sys_audit", idsOf(rows[50])...)
		w.now.Configure(func(o *sim.Options) { o.Quota.Width = 3 * time.Hour })
		w.spoil(func(r sim.Request) sim.Fault {
			if strings.Contains(r.Params.Get("sysparm_query"), ">=1999-12-2") {
				return sim.EmptyBody
			}
			return nil
		})
		w.pass(70 * time.Minute)
		fresh := w.audit(3, 0, 0)
		w.pass(2 * time.Minute)
		w.expect("sys_audit", rows, fresh)
		expect.Equal(w, "mismatches", w.mismatches(), nil)
		expect.Text(w, "the notes", fmt.Sprint(a.Health().Notes), "recheck: read sys_audit")
		w.spoil(nil)
		w.pass(time.Hour)
		expect.Equal(w, "mismatches", w.mismatches(), []string{"rows_vanished 1"})
	})
}
