package e2e

import (
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func TestFeedsScheduleOrIntervalReplacesTheAdapters(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct {
		name    string
		adapter Config
		feed    Feed
		want    string // when a row of 00:00:30 arrives
	}{
		{"default", Config{}, Feed{}, "00:01"},
		{"adapter's interval", Config{PollInterval: 7 * time.Minute}, Feed{}, "00:07"},
		{"adapter's schedule", Config{PollInterval: 7 * time.Minute, Schedule: "9 * * * *"}, Feed{}, "00:09"},
		{"adapter's schedule in a zone", Config{Schedule: "CRON_TZ=Asia/Kolkata 41 5 * * *"}, Feed{}, "00:11"},
		{"feed's interval", Config{Schedule: "9 * * * *"}, Feed{PollInterval: 13 * time.Minute}, "00:13"},
		{"feed's schedule", Config{Schedule: "9 * * * *"}, Feed{Schedule: "15 * * * *"}, "00:15"},
		{"feed's schedule and interval", Config{}, Feed{Schedule: "15 * * * *", PollInterval: time.Minute}, "00:15"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				tt.feed.Table = "sys_audit"
				w.config.PollInterval, w.config.Schedule, w.config.Feeds = tt.adapter.PollInterval, tt.adapter.Schedule, []Feed{tt.feed}
				w.start()
				w.pass(30 * time.Second)
				rows := w.audit(1, 0, 0)
				w.pass(20 * time.Minute)
				w.expect("sys_audit", rows)
				expect.Equal(w, "arrival", w.events("sys_audit")[0].Arrived.UTC().Format("15:04"), tt.want)
			})
		})
	}
}

func TestRareScheduleLosesNothingBetweenRuns(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.Schedule = "0 */3 * * *"
		rows := w.audit(36, 10*time.Minute, 10*time.Minute)
		w.start()
		w.pass(3*time.Hour - time.Second)
		expect.Equal(w, "requests before the first run", len(w.takeRequests()), 0)
		w.pass(3*time.Hour + time.Minute)
		w.expect("sys_audit", rows)
	})
}

func TestFeedsPageSizeReplacesTheAdapters(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.PageSize, w.config.Feeds = 7, []Feed{{Table: "sys_audit"}, {Table: "incident", PageSize: 3}}
		rows := w.audit(20, time.Minute, time.Second)
		var incidents []sim.Row
		for _, row := range rows {
			incidents = append(incidents, w.now.Insert("incident", w.now.Now().Add(-time.Minute), row))
		}
		w.start()
		w.pass(30 * time.Second)
		w.expect("sys_audit", rows)
		w.expect("incident", incidents)
		largest := map[string]int{}
		for _, r := range w.takeRequests() {
			largest[r.Table] = max(largest[r.Table], r.Rows)
		}
		expect.Equal(w, "largest pages", largest, map[string]int{"sys_audit": 7, "incident": 3})
	})
}

func TestSlowRunSkipsTheTimesThatPassDuringIt(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.Feeds = []Feed{{Table: "sys_audit", Snapshot: true, Schedule: "* * * * *"}}
		w.audit(1, time.Minute, 0)
		w.spoil(func(sim.Request) sim.Fault { time.Sleep(45 * time.Second); return nil }) // A run is the page, and a look beyond it.
		w.start()
		w.pass(7*time.Minute - time.Second)
		expect.Equal(w, "requests at once", w.now.Stats().MaxAtOnce, 1)
		expect.Equal(w, "runs", len(w.events("sys_audit")), 3)
		var asked []string
		for _, r := range w.takeRequests() {
			asked = append(asked, r.Time.Format(time.TimeOnly))
		}
		expect.Equal(w, "requests", asked, []string{"00:01:00", "00:01:45", "00:03:00", "00:03:45", "00:05:00", "00:05:45"})
	})
}
