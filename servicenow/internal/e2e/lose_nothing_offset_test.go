package e2e

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// countlessGateways spoil the count by which a shifted offset would show.
var countlessGateways = map[string]func(*sim.Options){
	"count of the page":          func(o *sim.Options) { o.CountCoversPage = true },
	"count of the page, a limit": func(o *sim.Options) { o.CountCoversPage, o.MaxLimit = true, 2 },
	"no count or Link":           func(o *sim.Options) { o.NoTotalCount, o.NoLink = true, true },
}

// behindGateway sets a feed up with small pages, and with nothing but its lag in which to find a row.
func behindGateway(w *world, gateway func(*sim.Options)) {
	w.config.PageSize, w.config.RecheckWindow = 3, new(time.Duration(0))
	w.config.CheckpointLag, w.config.LateWindow = 90*time.Second, new(time.Duration(0))
	w.now.Configure(gateway)
}

// unnamedRows inserts rows with ids that a query cannot name, so that they are paged by offset.
func unnamedRows(w *world, at time.Time, numbers ...int) (rows []sim.Row) {
	for _, n := range numbers {
		rows = append(rows, w.now.Insert("sys_audit", at, sim.Row{"sys_id": fmt.Sprint("Odd id^", n)}))
	}
	return rows
}

// deleteWhilePaging puts a hidden row at the start of a second, and deletes it after the first page at an offset.
func deleteWhilePaging(w *world, at time.Time) {
	hidden := w.now.InsertHidden("sys_audit", at, nil)
	var isDone atomic.Bool
	w.spoil(func(r sim.Request) sim.Fault {
		isAtOffset := r.Rows > 0 && r.Params.Get("sysparm_offset") != ""
		if isAtOffset && !isDone.Swap(true) {
			w.now.Delete("sys_audit", hidden["sys_id"])
		}
		return nil
	})
}

func TestDeleteBetweenPagesOfABacklogLosesNoRow(t *testing.T) {
	t.Parallel()
	for name, gateway := range countlessGateways {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				behindGateway(w, gateway)
				at := w.now.Now().Add(-10 * time.Minute)
				rows := unnamedRows(w, at, 0, 1, 2, 3, 4, 5, 6, 7, 8)
				deleteWhilePaging(w, at)
				w.start()
				w.pass(5 * time.Minute)
				w.expect("sys_audit", rows)
			})
		})
	}
}

func TestDeleteBetweenPagesOfTheLastListingLosesNoLateRow(t *testing.T) {
	t.Parallel()
	for name, gateway := range countlessGateways {
		for _, lateOne := range []int{3, 5} { // One of these begins the page that shifts.
			t.Run(fmt.Sprint(name, ", row ", lateOne), func(t *testing.T) {
				inWorld(t, func(w *world) {
					behindGateway(w, gateway)
					w.start()
					w.pass(10 * time.Second)
					at := w.now.Now()
					onTime := unnamedRows(w, at, slices.Delete([]int{0, 1, 2, 3, 4, 5, 6, 7, 8}, lateOne, lateOne+1)...)
					w.pass(85 * time.Second)
					late := unnamedRows(w, at, lateOne)
					deleteWhilePaging(w, at)
					w.pass(5 * time.Minute)
					w.expect("sys_audit", onTime, late)
				})
			})
		}
	}
}
