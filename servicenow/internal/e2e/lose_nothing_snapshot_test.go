package e2e

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/when"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

var snapshotOrders = map[string]Feed{
	"by id":               {},
	"by id, descending":   {SortDirection: "desc"},
	"by name":             {SortBy: "name"},
	"by name, descending": {SortBy: "name", SortDirection: "Descending"},
}

// inEachSnapshotOrder gives a test a single run over 30 active users, in pages
// of four, and the users in the order in which they should arrive.
func inEachSnapshotOrder(t *testing.T, test func(w *world, users []sim.Row)) {
	for name, f := range snapshotOrders {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				f.Table, f.Snapshot, f.Query, f.PageSize, f.MaxPages = "sys_user", true, "active=true", 4, new(1)
				w.config.Feeds, w.config.Once = []Feed{f}, true
				var users []sim.Row
				for i := range 30 {
					at := w.now.Now().Add(-time.Duration(i) * 30 * when.Day)
					users = append(users, w.now.Insert("sys_user", at, sim.Row{"name": fmt.Sprintf("user%02d", i), "active": "true", "sys_mod_count": "0"}))
					w.now.Insert("sys_user", at, sim.Row{"name": fmt.Sprintf("user%02d", i), "active": "false"})
				}
				column := cmp.Or(f.SortBy, "sys_id")
				if slices.SortFunc(users, func(a, b sim.Row) int { return cmp.Compare(a[column], b[column]) }); f.SortDirection != "" {
					slices.Reverse(users)
				}
				test(w, users)
			})
		})
	}
}

// atRequest calls do while the nth request is being answered.
func atRequest(w *world, n int, do func()) {
	w.spoil(func(r sim.Request) sim.Fault {
		if r.N == n {
			do()
		}
		return nil
	})
}

func TestSnapshotShipsTheWholeFilteredTableInOrder(t *testing.T) {
	t.Parallel()
	inEachSnapshotOrder(t, func(w *world, users []sim.Row) {
		began := w.now.Now()
		runToEnd(w)
		w.expect("sys_user", users)
		for i, event := range w.events("sys_user") {
			expect.Equal(w, "id", event.Record["sys_id"], any(users[i]["sys_id"]))
			expect.Equal(w, "time", event.Time, began)
		}
	})
}

func TestSnapshotShipsEverythingAgainOnEachRun(t *testing.T) {
	t.Parallel()
	inEachSnapshotOrder(t, func(w *world, users []sim.Row) {
		w.config.Once, w.config.Feeds[0].PollInterval = false, 10*time.Minute
		w.start()
		w.pass(5 * time.Minute)
		w.now.Delete("sys_user", users[0]["sys_id"])
		w.pass(10 * time.Minute)
		w.expect("sys_user", users, users[1:])
	})
}

func TestSnapshotGetsPastPagesOfHiddenRows(t *testing.T) {
	t.Parallel()
	inEachSnapshotOrder(t, func(w *world, users []sim.Row) {
		for _, neighbor := range []sim.Row{users[0], users[15], users[29]} {
			for i := range 9 {
				w.now.InsertHidden("sys_user", w.now.Now(), sim.Row{"sys_id": fmt.Sprint(neighbor["sys_id"], i), "name": neighbor["name"] + "x", "active": "true"})
			}
		}
		runToEnd(w)
		w.expect("sys_user", users)
		w.expectLog("ACLs hide rows")
	})
}

func TestSnapshotMissesNoRowWhenOthersAreDeletedMidRun(t *testing.T) {
	t.Parallel()
	inEachSnapshotOrder(t, func(w *world, users []sim.Row) {
		atRequest(w, 2, func() {
			w.now.Delete("sys_user", users[0]["sys_id"], users[1]["sys_id"], users[2]["sys_id"], users[29]["sys_id"])
		})
		runToEnd(w)
		w.expect("sys_user", users[:29])
	})
}

func TestSnapshotShipsOnceTheRowsThatMoveMidRun(t *testing.T) {
	t.Parallel()
	inEachSnapshotOrder(t, func(w *world, users []sim.Row) {
		want := slices.Clone(users)
		atRequest(w, 2, func() {
			w.now.Update("sys_user", users[0]["sys_id"], w.now.Now(), sim.Row{"name": users[29]["name"]})
			for _, i := range []int{20, 25} {
				want[i] = w.now.Update("sys_user", users[i]["sys_id"], w.now.Now(), sim.Row{"name": users[1]["name"]})
			}
		})
		runToEnd(w)
		w.expect("sys_user", want)
	})
}

func TestSnapshotGoesOnFromWhereAFailedPollStopped(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]sim.Fault{"500": sim.Status(http.StatusInternalServerError), "cancelled": sim.CancelledValidJSON} {
		t.Run(name, func(t *testing.T) {
			inEachSnapshotOrder(t, func(w *world, users []sim.Row) {
				w.config.MaxRetryAttempts = 1
				w.spoil(func(r sim.Request) sim.Fault {
					if r.N == 3 || r.N == 12 { // Only the pass that completes a sorted snapshot gets as far as 12.
						return fault
					}
					return nil
				})
				runToEnd(w)
				w.expect("sys_user", users)
				w.expectLog("poll failed")
			})
		})
	}
}

func TestSnapshotThatCannotFinishSaysToRunItAgain(t *testing.T) {
	t.Parallel()
	inEachSnapshotOrder(t, func(w *world, users []sim.Row) {
		atRequest(w, 2, func() { w.now.Configure(func(o *sim.Options) { o.Forbidden["sys_user"] = true }) })
		expectFailure(w, w.start().Wait(), "incomplete.*HTTP 403.*run the snapshot again")
		w.expect("sys_user", users[:8])
	})
}

func TestSnapshotsEventsAreTimedByTheInstancesClock(t *testing.T) {
	t.Parallel()
	inEachSnapshotOrder(t, func(w *world, _ []sim.Row) {
		w.now.Configure(func(o *sim.Options) { o.Skew = time.Hour })
		began := w.now.Now()
		runToEnd(w)
		expect.Equal(w, "time", w.events("sys_user")[0].Time, began)
	})
}
