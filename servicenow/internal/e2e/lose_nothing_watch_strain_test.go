package e2e

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func (w *world) blindness() (details []string) {
	for _, e := range w.events(gapEvent) {
		if e.Record["reason"] == "watch_blind" {
			details = append(details, fmt.Sprint(e.Record["detail"]))
		}
	}
	return details
}

func TestChangeAfterTheFirstStartShipsThoughTheTableWasRefusedOrIsBeingLearnt(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		rows := watchScripts(w, 300)
		w.spoil(func(sim.Request) sim.Fault { return sim.Status(403) })
		a := w.start()
		w.pass(10 * time.Minute)
		w.script("new", w.now.Now())
		w.now.Update("sys_script", rows[7]["sys_id"], w.now.Now(), sim.Row{"script": "other();"})
		w.stop(a)
		w.pass(5 * time.Hour)
		w.spoil(nil)
		w.start()
		w.pass(time.Hour)
		expect.Equal(w, "changes", w.scriptChanges(), []string{"added new", "changed rule 7 returned"})
	})
}

func TestLearningGoesOnWhereItStopped(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		watchScripts(w, 4000)
		w.config.PageSize = 20
		var served atomic.Int64
		w.spoil(func(sim.Request) sim.Fault {
			if served.Add(20) > 3000 {
				return sim.Status(503)
			}
			return nil
		})
		a := w.start()
		w.pass(10 * time.Minute)
		w.stop(a)
		w.spoil(nil)
		w.takeRequests()
		w.config.Once = true
		runToEnd(w)
		if requests := len(w.takeRequests()); requests > 120 {
			w.Errorf("%d requests after the stop, and the whole table takes 200", requests)
		}
		expect.Equal(w, "changes", w.scriptChanges(), nil)
	})
}

func TestWatchGoesOnWhereOnlyNarrowQueriesAreAnswered(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		rows := watchScripts(w, 1000)
		w.now.Configure(func(o *sim.Options) { o.Quota = sim.Quota{Rows: 200, AtOnce: true} })
		w.start()
		w.pass(30 * time.Minute)
		w.script("new", w.now.Now())
		w.pass(2 * time.Minute)
		expect.Equal(w, "changes after a poll", w.scriptChanges(), []string{"added new"})
		w.script("planted", longAgo)
		w.now.EditSilently("sys_script", rows[7]["sys_id"], sim.Row{"script": "other();"})
		w.pass(7 * time.Hour)
		expect.Equal(w, "changes", w.scriptChanges(), []string{"added new", "added planted backdated", "changed rule 7 backdated"})
	})
}

func TestWatchCatchesUpAfterALongStopWhereOnlyShortRangesAreAnswered(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		watchScripts(w, 60)
		w.now.Configure(func(o *sim.Options) { o.Quota = sim.Quota{Width: 40 * time.Minute, CountsOnly: true, AtOnce: true} })
		a := w.start()
		w.pass(30 * time.Minute)
		w.stop(a)
		var want []string
		var rows []sim.Row
		for hour := range 48 {
			w.pass(time.Hour)
			rows = append(rows, w.script(fmt.Sprintf("hour %02d", hour), w.now.Now()))
			want = append(want, fmt.Sprintf("added hour %02d", hour))
		}
		w.now.Update("sys_script", rows[0]["sys_id"], w.now.Now(), sim.Row{"script": "other();"}) // It is listed last, and is still not backdated.
		w.start()
		w.pass(time.Hour)
		expect.Equal(w, "changes", w.scriptChanges(), want)
	})
}

func TestRowThatComesAndGoesAroundAStopIsToldOfBothWays(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		watchScripts(w, 5)
		a := w.start()
		w.pass(time.Minute)
		w.cloud.Configure(func(o *cloud.Options) { o.Judge = func(int, cloud.Event) cloud.Verdict { return cloud.Swallow } })
		row := w.script("brief", w.now.Now())
		w.pass(2 * time.Minute)
		expectFailure(w, a.Close(), "1 events were not acknowledged")
		w.now.Delete("sys_script", row["sys_id"])
		w.cloud.Configure(func(o *cloud.Options) { o.Judge = nil })
		w.start()
		w.pass(time.Hour)
		expect.Equal(w, "changes", w.scriptChanges(), []string{"added brief", "removed brief"})
	})
}

func TestChangeOfSettingsHidesNoEditOrRemoval(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		change  func(*Feed)
		isBlind bool
	}{
		"query":  {func(f *Feed) { f.Query = "name!=rule 3" }, true},
		"redact": {func(f *Feed) { f.Redact = []Redaction{{Field: "script", Script: true}} }, false},
		"fields": {func(f *Feed) { f.Fields = "sys_id,name,script" }, false},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				rows := watchScripts(w, 20)
				w.config.Once = true
				runToEnd(w)
				w.now.EditSilently("sys_script", rows[7]["sys_id"], sim.Row{"script": "other();"})
				w.now.Delete("sys_script", rows[8]["sys_id"])
				tt.change(&w.config.Feeds[0])
				runToEnd(w)
				runToEnd(w)
				expect.Equal(w, "changes", w.scriptChanges(), []string{"changed rule 7 backdated", "removed rule 8"})
				expect.Equal(w, "it says that it was blind", len(w.blindness()) == 1, tt.isBlind)
			})
		})
	}
}

func TestWatchCriesNoWolf(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		rows := watchScripts(w, 100)
		w.start()
		w.pass(2 * time.Hour)
		for _, row := range rows[20:50] { // Only their dates move.
			w.now.Update("sys_script", row["sys_id"], w.now.Now(), nil)
		}
		w.now.Update("sys_script", rows[1]["sys_id"], longAgo.AddDate(1, 0, 0), nil)
		w.now.Delete("sys_script", rows[2]["sys_id"])
		w.pass(2 * time.Minute)
		w.now.Update("sys_script", rows[3]["sys_id"], w.now.Now().Add(-30*time.Minute), sim.Row{"script": "late();"})
		w.now.Insert("sys_script", longAgo, rows[2])
		w.pass(7 * time.Hour)
		expect.Equal(w, "changes", w.scriptChanges(), []string{"changed rule 2 returned", "changed rule 3", "removed rule 2"})
	})
}

func TestTableThatIsTooLargeToRememberIsFollowedByItsTimestamps(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.StateDir, w.config.Feeds = w.TempDir(), []Feed{{Table: "sys_script", Watch: true}}
		watchScripts(w, 5)
		w.spoil(func(sim.Request) sim.Fault { return sim.CountedAs(2_000_000) })
		w.start()
		w.pass(time.Second)
		w.spoil(nil)
		w.pass(10 * time.Minute)
		w.script("new", w.now.Now())
		w.pass(13 * time.Hour)
		expect.Equal(w, "changes", w.scriptChanges(), []string{"added new"})
		expect.Text(w, "the gap", fmt.Sprint(w.blindness()), `^\[it has over 1000000 rows, so it follows only their timestamps[^\]]*query\]$`)
	})
}

func TestLargeTableOfGrantsIsComparedWhereItMatters(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		const table, admin = "sys_user_has_role", "2831a114c611228501d4ea6c309d626d"
		grant := func(name, role, inherited string, at time.Time) sim.Row {
			return w.now.Insert(table, at, sim.Row{"name": name, "role": role, "inherited": inherited, "sys_mod_count": "0"})
		}
		old := grant("old", "itil", "true", longAgo)
		direct := grant("direct", "itil", "false", longAgo)
		w.config.StateDir, w.config.Feeds = w.TempDir(), []Feed{{Name: "sys_script", Table: table, Watch: true}}
		w.spoil(func(r sim.Request) sim.Fault {
			if strings.Contains(r.Params.Get("sysparm_query"), "ORDERBYDESC") {
				return sim.CountedAs(3_000_000)
			}
			return nil
		})
		w.start()
		w.pass(time.Hour)
		grant("honest", "itil", "true", w.now.Now())
		grant("planted", "itil", "false", longAgo)
		grant("planted as inherited", admin, "true", longAgo)
		w.now.Delete(table, old["sys_id"], direct["sys_id"])
		w.pass(13 * time.Hour)
		expect.Equal(w, "changes", w.scriptChanges(), []string{"added honest", "added planted as inherited backdated", "added planted backdated", "removed direct"})
		expect.Equal(w, "gaps", w.gaps(), nil)
	})
}

func TestScriptsOfThePresetShipOnlyNamesAndWhatTheyNewlyDo(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		const before = "var g = new GlideRecord('sys_user_has_role');\ng.insert();"
		w.config.StateDir, w.config.Once, w.config.Preset = w.TempDir(), true, "security_full"
		row := w.now.Insert("sys_script", longAgo, sim.Row{"name": "a", "script": before, "condition": "", "sys_mod_count": "0"})
		runToEnd(w)
		for _, added := range []string{"\n// hunter2", "\nu.setValue('locked_out', false); send('hunter2');"} {
			w.pass(time.Minute)
			w.now.Update("sys_script", row["sys_id"], w.now.Now(), sim.Row{"script": before + added})
			runToEnd(w)
		}
		expect.Text(w, "the scripts", strings.Join(w.column("business_rules", "script"), "\n"),
			`^\[lines 1 to 2 as before\]\n/\*\[redacted:\w{6}\]\*/\n\[lines 1 to 2 as before\]\nu.setValue\('locked_out', false\); send\('\[redacted:\w{6}\]'\);$`)
		expect.Equal(w, "what they do", w.column("business_rules", "_script"), []string{
			"map[does:map[grants_roles:true] newly:map[]]",
			"map[danger:unlocks accounts or sets passwords does:map[changes_accounts:true grants_roles:true] newly:map[changes_accounts:true]]",
		})
	})
}
