package e2e

import (
	"fmt"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/state"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// swap replaces an adapter by one with w.config, as the supervisor does.
func (w *world) swap(old *Adapter) *Adapter {
	w.Helper()
	a, err := open(w.Context(), w.config, old.Instance)
	expect.NoError(w, err)
	w.Cleanup(func() { _ = a.Close() })
	_ = old.Close() // What it left undone falls to its successor.
	a.Start()
	return a
}

func TestFeedThatASwapDropsAndAnotherRestoresKeepsItsPosition(t *testing.T) {
	t.Parallel()
	other := Feed{Name: "other", Table: "sys_audit"}
	for name, without := range map[string][]Feed{"removed": {other}, "disabled": {other, {Table: "sys_audit", Enabled: new(false)}}} {
		for _, hasStateDir := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " state_dir=", hasStateDir), func(t *testing.T) {
				inWorld(t, func(w *world) {
					if hasStateDir {
						w.config.StateDir = w.TempDir()
					}
					with := []Feed{other, {Table: "sys_audit"}}
					w.config.Feeds = with
					a := w.start()
					rows := liveFor(w, 10*time.Minute)
					for _, w.config.Feeds = range [][]Feed{without, without, with} {
						a = w.swap(a)
						rows = append(rows, liveFor(w, 21*time.Minute)...)
					}
					w.pass(2 * time.Minute)
					expectInEveryFeed(w, rows)
					expect.Equal(w, "gaps", w.gaps(), nil)
				})
			})
		}
	}
}

func TestProgressThatCouldNotBeSavedOutlivesASwap(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.StateDir = w.TempDir()
		a := w.start()
		rows := liveFor(w, 10*time.Minute)
		file := state.File(w.config.StateDir, false)
		stale, err := os.ReadFile(file)
		expect.NoError(w, err)
		breakSaves(w)
		rows = append(rows, liveFor(w, 20*time.Minute)...)
		expectFailure(w, a.Close(), "progress was not saved")

		expect.NoError(w, os.WriteFile(file, stale, 0o600))
		w.swap(a)
		rows = append(rows, liveFor(w, 10*time.Minute)...)
		w.pass(2 * time.Minute)
		w.expect("sys_audit", rows)
	})
}

func TestPresetTableThatWasOnceReadIsNeverTakenForAbsent(t *testing.T) {
	t.Parallel()
	for name, renew := range map[string]func(*world, *Adapter) *Adapter{
		"restart":                func(w *world, a *Adapter) *Adapter { w.stop(a); return w.start() },
		"swap without state_dir": (*world).swap,
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				if w.config.Preset = "security"; name == "restart" {
					w.config.StateDir = w.TempDir()
				}
				w.now.CreateTable("protected_table_log")
				a := w.start()
				w.pass(10 * time.Minute)
				w.spoil(func(r sim.Request) sim.Fault {
					if r.Table == "protected_table_log" {
						return sim.XMLError(http.StatusBadRequest, "Invalid table protected_table_log", "")
					}
					return nil
				})
				a = renew(w, a)
				w.pass(16 * time.Minute)
				expect.Text(w, "the troubles", troubles(a), `^feed "log_tampering" is refused: .*Invalid table[^\n]*$`)
				statuses := heardStatuses(w, "log_tampering")
				expect.Equal(w, "state", statuses[len(statuses)-1].State, "failing")
			})
		})
	}
}
