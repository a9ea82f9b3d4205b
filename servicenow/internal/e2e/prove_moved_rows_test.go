package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/when"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// These are rows whose time is not that of their arrival: it came with them, or has been rewritten.

func TestCommittedUpdateSetLeavesItsDaysProven(t *testing.T) {
	inWorld(t, func(w *world) {
		w.config.Preset, w.config.StateDir, w.config.Backfill = "security_full", w.TempDir(), when.Day
		stockFeeds(w, 8*when.Day)
		w.start()
		w.pass(10 * time.Minute)

		addUpdate := func(age time.Duration, localSet, remoteSet string) string {
			fields := sim.Row{"name": "sys_script_1", "sys_mod_count": "0", "update_set": localSet, "remote_update_set": remoteSet}
			return w.now.Insert("sys_update_xml", w.now.Now().Add(-age), fields)["sys_id"]
		}
		addUpdate(10*time.Hour, "", "retrieved") // It bears the time of the instance where it was made.
		changes := []string{
			addUpdate(3*time.Second, "committed", ""),
			addUpdate(2*time.Second, "committed", "retrieved"),
			addUpdate(time.Second, "", ""),
		}
		w.pass(time.Hour)

		var shipped []string
		for _, event := range w.events("config_changes") {
			shipped = append(shipped, fmt.Sprint(event.Record["sys_id"]))
		}
		expect.Equal(w, "changes that shipped", shipped, changes)
		w.expectTotals("-20h", "", byCloud, totals{Rows: len(changes), Proven: true})
	})
}

func TestImportedRowThatAFeedPassedOverIsMissingWithTheRemedy(t *testing.T) {
	inWorld(t, func(w *world) {
		w.config.Backfill, w.config.Feeds = when.Day, []Feed{{Table: "sys_script", TimestampField: "sys_updated_on"}}
		w.script("local", w.now.Now().Add(-5*time.Hour))
		w.start()
		w.pass(10 * time.Minute)
		w.script("imported", w.now.Now().Add(-6*time.Hour))
		w.pass(time.Hour)
		proof := w.expectTotals("-20h", "-2h", byCloud, totals{Rows: 2, Missing: 1})
		expect.Text(w, "the notes", fmt.Sprint(proof.Days[0].Notes), `update set.*--resend.*watch`)
	})
}

func TestRowWhoseTimeIsRewrittenHasNotVanished(t *testing.T) {
	for column, wantByReceipts := range map[string]totals{
		"opened_at":      {Rows: 2, Unknown: time.Minute},
		"sys_created_on": {Rows: 2, Vanished: 1}, // No ordinary update moves it.
	} {
		t.Run(column, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.config.StateDir, w.config.Backfill = w.TempDir(), when.Day
				w.config.Feeds = []Feed{{Table: "incident", TimestampField: column}}
				at := w.now.Now().Add(-9 * time.Hour)
				var ids []string
				for range 3 {
					row := w.now.Insert("incident", at, sim.Row{"opened_at": sim.Stamp(at), "sys_mod_count": "0"})
					ids = append(ids, row["sys_id"])
				}
				w.start()
				w.pass(10 * time.Minute)

				lastMonth := sim.Row{column: sim.Stamp(at.Add(-30 * when.Day))}
				w.now.Update("incident", ids[0], w.now.Now(), lastMonth)
				w.expectTotals("-20h", "-2h", byReceipts, wantByReceipts)
				w.expectTotals("-20h", "-2h", byCloud, totals{Rows: 2, Proven: true})

				w.now.EditSilently("incident", ids[1], lastMonth)
				w.now.Delete("incident", ids[2])
				w.expectTotals("-20h", "-2h", byCloud, totals{Altered: 1, Vanished: 1})
			})
		})
	}
}
