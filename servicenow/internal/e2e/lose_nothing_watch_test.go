package e2e

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

var longAgo = time.Date(1995, 5, 5, 0, 0, 0, 0, time.UTC)

// script inserts a business rule that was last updated when it was created.
func (w *world) script(name string, at time.Time) sim.Row {
	return w.now.Insert("sys_script", at, sim.Row{"name": name, "script": "run();", "sys_updated_on": sim.Stamp(at), "sys_mod_count": "0"})
}

// watchScripts sets up a watch on n old business rules.
func watchScripts(w *world, n int) (rows []sim.Row) {
	w.config.StateDir, w.config.Feeds = w.TempDir(), []Feed{{Table: "sys_script", Watch: true}}
	for i := range n {
		rows = append(rows, w.script(fmt.Sprint("rule ", i), longAgo))
	}
	return rows
}

// scriptChanges returns the watch's events in short and in order of text, as in "changed rule 7 backdated".
func (w *world) scriptChanges() (found []string) {
	for _, e := range w.events("sys_script") {
		change, _ := e.Record["_change"].(map[string]any)
		text := fmt.Sprint(change["kind"], " ", e.Record["name"])
		if change["backdated"] == true {
			text += " backdated"
		}
		if change["returned"] == true {
			text += " returned"
		}
		found = append(found, text)
	}
	slices.Sort(found)
	return found
}

func TestWatchShipsEachChangeOnceWhetherOrNotItWasRunning(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		change          func(w *world, id string)
		needsComparison bool
		want            []string
	}{
		"nothing":         {func(*world, string) {}, false, nil},
		"an insert":       {func(w *world, _ string) { w.script("new", w.now.Now()) }, false, []string{"added new"}},
		"a planted row":   {func(w *world, _ string) { w.script("new", longAgo) }, false, []string{"added new backdated"}},
		"a row from 2030": {func(w *world, _ string) { w.script("new", longAgo.AddDate(35, 0, 0)) }, false, []string{"added new backdated"}},
		"an update": {func(w *world, id string) {
			w.now.Update("sys_script", id, w.now.Now(), sim.Row{"script": "other();"})
		}, false, []string{"changed rule 7"}},
		"a delete": {func(w *world, id string) { w.now.Delete("sys_script", id) }, false, []string{"removed rule 7"}},
		"a silent edit": {func(w *world, id string) {
			w.now.EditSilently("sys_script", id, sim.Row{"script": "other();"})
		}, true, []string{"changed rule 7 backdated"}},
		"an edit with an old time": {func(w *world, id string) {
			w.now.Update("sys_script", id, longAgo.Add(time.Hour), sim.Row{"script": "other();"})
		}, true, []string{"changed rule 7 backdated"}},
		"an edit that wipes the time": {func(w *world, id string) {
			w.now.EditSilently("sys_script", id, sim.Row{"script": "other();", "sys_updated_on": ""})
		}, true, []string{"changed rule 7 backdated"}},
		"a delete masked by an insert": {func(w *world, id string) {
			w.now.Delete("sys_script", id)
			w.script("new", longAgo)
		}, true, []string{"added new backdated", "removed rule 7"}},
	} {
		for _, stops := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " stops=", stops), func(t *testing.T) {
				inWorld(t, func(w *world) {
					rows := watchScripts(w, 500)
					w.config.PollInterval = 15 * time.Minute
					a := w.start()
					w.pass(20 * time.Minute)
					if stops {
						w.stop(a)
						w.pass(time.Hour)
					}
					tt.change(w, rows[7]["sys_id"])
					if stops {
						w.pass(3 * time.Hour)
						a = w.start()
					}
					w.pass(15 * time.Minute)
					if !tt.needsComparison {
						expect.Equal(w, "changes after a poll", w.scriptChanges(), tt.want)
					}
					w.pass(6 * time.Hour)
					expect.Equal(w, "changes after a comparison", w.scriptChanges(), tt.want)
					w.stop(a)
					w.config.Once = true
					runToEnd(w)
					expect.Equal(w, "changes after a single run", w.scriptChanges(), tt.want)
					expect.Equal(w, "mismatches", w.mismatches(), nil)
				})
			})
		}
	}
}

func TestWatchTellsAPlantedRowFromOneThatWasHidden(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		rows := watchScripts(w, 100)
		w.config.PollInterval = 15 * time.Minute
		hidden := w.now.InsertHidden("sys_script", longAgo.Add(time.Hour), sim.Row{"name": "hidden", "sys_updated_on": sim.Stamp(longAgo.Add(time.Hour))})
		w.start()
		w.pass(time.Hour)
		w.now.Delete("sys_script", idsOf(rows[7])...)
		w.script("planted", longAgo.Add(-time.Hour))
		w.pass(7 * time.Hour)
		w.now.Show("sys_script", idsOf(hidden)...)
		w.pass(7 * time.Hour)
		expect.Equal(w, "changes", w.scriptChanges(), []string{"added hidden", "added planted backdated", "removed rule 7"})
	})
}

func TestRowThatIsRemovedDuringAListingIsNotTakenForAHiddenOne(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		rows := watchScripts(w, 60)
		slices.SortFunc(rows, func(a, b sim.Row) int { return strings.Compare(a["sys_id"], b["sys_id"]) })
		w.now.Configure(func(o *sim.Options) { o.MaxLimit, o.NoLink = 10, true })
		w.start()
		w.pass(time.Hour)
		w.spoil(func(r sim.Request) sim.Fault {
			if strings.HasPrefix(r.Params.Get("sysparm_query"), "sys_id>"+rows[10]["sys_id"]) {
				w.now.Delete("sys_script", idsOf(rows[2], rows[59])...) // One has been listed, and one has not.
			}
			return nil
		})
		w.now.Delete("sys_script", rows[0]["sys_id"])
		w.pass(30 * time.Minute)
		expect.Equal(w, "removals", len(w.scriptChanges()), 3)
		expect.Equal(w, "gaps", w.gaps(), nil)
	})
}

func TestWatchGivesEarlierValuesAndDigestsOfLongOnes(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		rows := watchScripts(w, 2)
		long := strings.Repeat("x", 5000)
		w.now.EditSilently("sys_script", rows[0]["sys_id"], sim.Row{"script": long})
		w.config.Once = true
		runToEnd(w)
		edited := w.now.EditSilently("sys_script", rows[0]["sys_id"], sim.Row{"script": long + "y", "name": "renamed"})
		w.now.Delete("sys_script", rows[1]["sys_id"])
		runToEnd(w)

		want := map[string]string{}
		describe := func(row sim.Row, change string) { want[row["sys_id"]] = fmt.Sprint(map[string]string(row), change) }
		describe(edited, fmt.Sprintf("map[backdated:true kind:changed previous:map[name:rule 0 script:sha256:%x]]", sha256.Sum256([]byte(long))))
		describe(rows[1], "map[backdated:false kind:removed previous:map[]]")
		got := map[string]string{}
		for _, e := range w.events("sys_script") {
			row := maps.Clone(e.Record)
			delete(row, "_change")
			got[fmt.Sprint(row["sys_id"])] = fmt.Sprint(row) + fmt.Sprint(e.Record["_change"])
		}
		expect.Equal(w, "events", got, want)
	})
}

func TestWatchPollsWithOneRequestAndFindsARowAmong20000WithFew(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		watchScripts(w, 20_000)
		w.start()
		w.pass(30 * time.Second)
		w.takeRequests()
		w.pass(10 * time.Minute)
		expect.Equal(w, "requests in ten quiet polls", len(w.takeRequests()), 10)
		w.script("planted", longAgo)
		before := w.now.Stats()
		w.pass(time.Minute)
		expect.Equal(w, "changes", w.scriptChanges(), []string{"added planted backdated"})
		requests, values := w.now.Stats().Requests-before.Requests, w.now.Stats().Values-before.Values
		w.Logf("%d requests and %d values", requests, values)
		if requests > 25 || values > 2000 {
			w.Errorf("25 requests and 2,000 values are allowed")
		}
	})
}

func TestWatchTakesNoFailureOrACLForARemoval(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		rows := watchScripts(w, 300)
		w.config.PageSize, w.config.CompareInterval = 20, 10*time.Minute
		w.start()
		w.pass(time.Minute)
		random := rand.New(rand.NewPCG(1, 2))
		var mu sync.Mutex
		w.spoil(func(sim.Request) sim.Fault {
			mu.Lock()
			defer mu.Unlock()
			return pick(random, nil, nil, nil, nil, nil, nil, nil, nil, sim.EmptyBody, sim.CancelledValidJSON, sim.Truncated, sim.Status(403))
		})
		w.pass(3 * time.Hour)
		w.spoil(nil)
		w.now.Hide("sys_script", idsOf(rows[10:14]...)...)
		w.now.Delete("sys_script", idsOf(rows[14])...)
		w.pass(2 * time.Hour)
		expect.Equal(w, "changes", w.scriptChanges(), []string{"removed rule 14"})
		hidden := 0
		for _, e := range w.events(mismatchEvent) {
			expect.Equal(w, "reason", e.Record["reason"], any("rows_hidden"))
			n, _ := strconv.Atoi(fmt.Sprint(e.Record["count"]))
			hidden += n
		}
		expect.Equal(w, "rows reported as hidden", hidden, 4)

		w.now.EditSilently("sys_script", rows[10]["sys_id"], sim.Row{"script": "while hidden();"})
		w.now.Show("sys_script", idsOf(rows[10:14]...)...)
		w.pass(time.Hour)
		expect.Equal(w, "changes once they are back", w.scriptChanges(), []string{"changed rule 10 backdated", "removed rule 14"})
	})
}

func TestWatchRemembersAChangeOnlyOnItsAck(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		rows := watchScripts(w, 5)
		a := w.start()
		w.pass(time.Minute)
		w.cloud.Configure(func(o *cloud.Options) { o.Judge = func(int, cloud.Event) cloud.Verdict { return cloud.Swallow } })
		w.now.Delete("sys_script", idsOf(rows[2])...)
		w.pass(2 * time.Minute)
		expectFailure(w, a.Close(), "1 events were not acknowledged")
		w.cloud.Configure(func(o *cloud.Options) { o.Judge = nil })
		w.start()
		w.pass(time.Hour)
		expect.Equal(w, "changes", w.scriptChanges(), []string{"removed rule 2"})
	})
}

func TestRenamingAUserChangesNoGrant(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.now.Reference("sys_user_has_role", "user", "sys_user")
		user := w.now.Insert("sys_user", longAgo, sim.Row{"user_name": "maiden.name"})
		grant := w.now.Insert("sys_user_has_role", longAgo, sim.Row{"user": user["sys_id"]})
		w.config.StateDir, w.config.Once = w.TempDir(), true
		w.config.Feeds = []Feed{{Name: "grants", Table: "sys_user_has_role", Watch: true, Fields: "sys_id,user,user.user_name"}}
		runToEnd(w)
		w.now.EditSilently("sys_user", user["sys_id"], sim.Row{"user_name": "married.name"})
		runToEnd(w)
		expect.Equal(w, "events after the renaming", len(w.events("grants")), 0)
		w.now.Delete("sys_user_has_role", idsOf(grant)...)
		runToEnd(w)
		expect.Equal(w, "the user of the removed grant, as last read", w.events("grants")[0].Record["user.user_name"], any("maiden.name"))
	})
}

func TestTailThatBecomesAWatchLeavesNoGap(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		watchScripts(w, 5)
		w.config.Feeds[0].Watch = false
		a := w.start()
		w.pass(time.Minute)
		w.stop(a)
		w.pass(time.Hour)
		w.script("meanwhile", w.now.Now())
		w.pass(time.Hour)
		w.config.Feeds[0].Watch = true
		w.start()
		w.pass(time.Hour)
		expect.Equal(w, "changes", w.scriptChanges(), []string{"added meanwhile"})
	})
}
