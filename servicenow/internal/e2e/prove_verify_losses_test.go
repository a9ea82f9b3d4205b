package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/internal/when"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func TestRowThatWasTooLargeToDeliverIsMissing(t *testing.T) {
	inWorld(t, func(w *world) {
		w.config.StateDir, w.config.Backfill, w.config.MaxRecordBytes = w.TempDir(), when.Day, 100_000
		w.audit(3, 10*time.Hour, time.Minute)
		w.now.Insert("sys_audit", w.now.Now().Add(-9*time.Hour), sim.Row{"newvalue": strings.Repeat("x", 300_000)})
		w.start()
		w.pass(10 * time.Minute)
		w.expectTotals("-20h", "-2h", byReceipts, totals{Rows: 4, Missing: 1})
	})
}

func TestTimeInWhichTheCloudDroppedAnEventIsUnknown(t *testing.T) {
	inWorld(t, func(w *world) {
		w.config.StateDir, w.config.Backfill = w.TempDir(), when.Day
		rows := w.audit(3, 10*time.Hour, time.Minute)
		w.cloud.Configure(func(o *cloud.Options) {
			o.Judge = func(_ int, e cloud.Event) cloud.Verdict {
				if isOneOf(rows[1])(e) {
					return cloud.Reject
				}
				return cloud.Store
			}
		})
		w.start()
		w.pass(10 * time.Minute)
		w.expectTotals("-20h", "-2h", byReceipts, totals{Rows: 3, Unknown: 121 * time.Second})
		w.expectTotals("-20h", "-2h", byCloud, totals{Rows: 3, Missing: 1})
	})
}

func TestReportedLossesCountOnlyWhereTheyLay(t *testing.T) {
	inWorld(t, func(w *world) {
		w.config.PollInterval = 10 * time.Minute
		_, rows := collectedPast(w)
		aroundMidnight := w.audit(4, 90*time.Second, time.Minute)
		w.pass(20 * time.Minute)
		w.now.Delete("sys_audit", idsOf(rows[10], rows[20], rows[850], aroundMidnight[0], aroundMidnight[1], aroundMidnight[2])...)
		w.pass(2 * time.Hour)
		w.expectTotals("1999-12-29T10:00:00Z", "1999-12-29T12:00:00Z", byReceipts, totals{Rows: 72, Proven: true})
		w.expectTotals("1999-12-29T00:30:00Z", "1999-12-29T01:00:00Z", byReceipts, totals{Rows: 17, Unknown: 4 * time.Minute})
		w.expectTotals("1999-12-31T23:00:00Z", "2000-01-01", byReceipts, totals{Vanished: 1})
		w.expectTotals("2000-01-01", "2000-01-01T01:00:00Z", byReceipts, totals{Rows: 1, Vanished: 2})
	})
}

func TestRowThatIsOnlyElsewhereHasNotVanished(t *testing.T) {
	inWorld(t, func(w *world) {
		w.config.StateDir, w.config.Backfill = w.TempDir(), when.Day
		w.config.Feeds = []Feed{{Table: "incident", Query: "active=true"}}
		at := w.now.Now().Add(-9 * time.Hour)
		var rows []sim.Row
		for range 3 {
			rows = append(rows, w.now.Insert("incident", at, sim.Row{"active": "true", "sys_updated_on": sim.Stamp(at), "sys_mod_count": "0"}))
		}
		w.start()
		w.pass(10 * time.Minute)
		w.now.Update("incident", rows[0]["sys_id"], w.now.Now(), sim.Row{"active": "false"})
		w.expectTotals("-20h", "-2h", byReceipts, totals{Rows: 2, Unknown: time.Minute})
		w.expectTotals("-20h", "-2h", byCloud, totals{Rows: 2, Proven: true})
		w.now.EditSilently("incident", rows[1]["sys_id"], sim.Row{"active": "false"})
		w.now.Delete("incident", idsOf(rows[2])...)
		w.expectTotals("-20h", "-2h", byCloud, totals{Vanished: 1, Altered: 1})
	})
}

func TestRowOnATimeOfUpdateHasVanishedOnlyIfItIsNowhere(t *testing.T) {
	inWorld(t, func(w *world) {
		w.config.Backfill, w.config.Feeds = when.Day, []Feed{{Table: "sys_script", TimestampField: "sys_updated_on"}}
		var rows []sim.Row
		for range 4 {
			rows = append(rows, w.script("rule", w.now.Now().Add(-5*time.Hour)))
		}
		w.start()
		w.pass(10 * time.Minute)
		w.now.Update("sys_script", rows[0]["sys_id"], w.now.Now(), sim.Row{"script": "other();"})
		w.expectTotals("-20h", "-2h", byCloud, totals{Rows: 3, Proven: true})
		w.now.Delete("sys_script", idsOf(rows[1])...)
		w.now.Hide("sys_script", idsOf(rows[2])...)
		w.expectTotals("-20h", "-2h", byCloud, totals{Rows: 1, Vanished: 1, Hidden: 1})
	})
}

func TestFeedThatCanReadNothingIsNotProven(t *testing.T) {
	inWorld(t, func(w *world) {
		w.config.StateDir, w.config.Backfill = w.TempDir(), when.Day
		w.now.InsertHidden("sys_audit", w.now.Now().Add(-5*time.Hour), nil)
		w.start()
		w.pass(10 * time.Minute)
		w.expectTotals("-20h", "-2h", byReceipts, totals{Hidden: 1})
	})
}
