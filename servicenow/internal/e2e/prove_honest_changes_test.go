package e2e

import (
	"slices"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/when"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// These are the changes of an instance that look like tampering and are none,
// and the tampering that looks like none.

func TestChangeOfTheAccountIsNoChangeOfThePast(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*sim.Options){
		"a zone in the west":           func(o *sim.Options) { o.Zone = time.FixedZone("", -8*3600) },
		"a zone in the east":           func(o *sim.Options) { o.Zone = time.FixedZone("", 3600) },
		"a field ACL on the time":      func(o *sim.Options) { o.HiddenFields = map[string]bool{"sys_audit.sys_created_on": true} },
		"a field ACL on the id":        func(o *sim.Options) { o.HiddenFields = map[string]bool{"sys_audit.sys_id": true} },
		"a query ACL on the time":      func(o *sim.Options) { o.NoRange = map[string]bool{"sys_audit.sys_created_on": true} },
		"counts that cover only pages": func(o *sim.Options) { o.CountCoversPage = true },
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.config.PollInterval = 5 * time.Minute
				_, rows := collectedPast(w)
				recent := w.audit(5, 0, 0)
				w.pass(20 * time.Minute)
				var before sim.Options
				w.now.Configure(func(o *sim.Options) { before = *o })
				w.now.Configure(change)
				w.pass(4 * time.Hour)
				w.now.Configure(func(o *sim.Options) { *o = before })
				w.pass(4 * time.Hour)
				expect.Equal(w, "mismatches", w.mismatches(), nil)
				w.expect("sys_audit", rows, recent)
			})
		})
	}
}

func TestRowsThatBecomeReadableShipAndHaveNotBeenPlanted(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.PollInterval = 20 * time.Minute
		neverRead := w.now.InsertHidden("sys_audit", w.now.Now().Add(-30*time.Hour), nil)
		_, rows := collectedPast(w)
		w.now.Hide("sys_audit", idsOf(rows[40:47]...)...)
		w.pass(4 * time.Hour)
		w.now.Show("sys_audit", append(idsOf(rows[40:47]...), neverRead["sys_id"])...)
		w.pass(5 * time.Hour)
		expect.Equal(w, "mismatches", w.mismatches(), []string{"rows_hidden 7"})
		expect.Equal(w, "the row that was never read has shipped", slices.ContainsFunc(w.events("sys_audit"), isOneOf(neverRead)), true)
		w.expectTotals("1999-12-29", "2000-01-01", byReceipts, totals{Rows: 2161, Proven: true})
	})
}

func TestDeleteFromASparseTableIsNoPurge(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"sys_audit", "protected_table_log"} {
		inWorld(t, func(w *world) {
			w.config.StateDir, w.config.Backfill, w.config.Feeds = w.TempDir(), 5*when.Day, []Feed{{Table: name, PollInterval: 20 * time.Minute}}
			w.now.Insert(name, w.now.Now().Add(-20*when.Day), nil)
			row := w.now.Insert(name, w.now.Now().Add(-30*time.Hour), nil)
			w.now.Insert(name, w.now.Now().Add(-5*time.Hour), nil)
			w.start()
			w.pass(time.Hour)
			w.now.Delete(name, idsOf(row)...)
			w.pass(2 * time.Hour)
			expect.Equal(w, "mismatches of "+name, w.mismatches(), []string{"rows_vanished 1"})
		})
	}
}

func TestDeleteAndInsertThatCancelOutInALargeTableAreFoundWithinHours(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.StateDir, w.config.Backfill, w.config.PageSize, w.config.PollInterval = w.TempDir(), 7*when.Day, 100, 20*time.Minute
		rows := w.audit(10_000, 7*when.Day-time.Hour, time.Minute)
		w.start()
		w.pass(2 * time.Hour)
		w.now.Delete("sys_audit", idsOf(rows[5000])...)
		w.plant(1, rows[8500])
		w.pass(12 * time.Hour)
		expect.Equal(w, "mismatches", slices.Sorted(slices.Values(w.mismatches())), []string{"rows_appeared 1", "rows_vanished 1"})
	})
}
