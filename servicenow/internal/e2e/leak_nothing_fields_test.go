package e2e

import (
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func TestFeedKeysShapeTheRecordButNotItsTimeOrIdentity(t *testing.T) {
	t.Parallel()
	const created = "1999-12-31 23:59:00"
	both := func(text string) any { return map[string]any{"value": text, "display_value": text} }
	for _, tt := range []struct {
		name string
		feed Feed
		want map[string]any
	}{
		{"raw", Feed{DisplayValue: "false"}, map[string]any{"sys_id": "a", "sys_created_on": created, "number": "7", "note": ""}},
		{"fields", Feed{Fields: " sys_id, sys_created_on ,note"}, map[string]any{"sys_id": "a", "sys_created_on": created, "note": ""}},
		{"display values", Feed{DisplayValue: "ALL"}, map[string]any{"sys_id": both("a"), "sys_created_on": both(created), "number": both("7"), "note": both("")}},
		{
			"constants",
			Feed{AddFields: map[string]any{"env": "prod", "on": true, "tier": -2, "owner": map[string]any{"tags": []string{"x"}}, "note": "no", "sys_id": "no"}},
			map[string]any{
				"sys_id": "a", "sys_created_on": created, "number": "7", "note": "",
				"env": "prod", "on": true, "tier": int64(-2), "owner": map[string]any{"tags": []any{"x"}},
			},
		},
	} {
		t.Run(tt.name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				at := w.now.Now().Add(-time.Minute)
				w.now.Insert("incident", at, sim.Row{"sys_id": "a", "number": "7", "note": ""})
				tt.feed.Table = "incident"
				w.config.Feeds = []Feed{tt.feed}
				w.start()
				w.pass(10 * time.Minute)
				events := w.events("incident")
				if len(events) != 1 {
					w.Fatalf("got %d events, want 1", len(events))
				}
				expect.Equal(w, "record", events[0].Record, tt.want)
				expect.Equal(w, "time", events[0].Time, at)
			})
		})
	}
}

func TestTimeComesFromTheRawValueNotTheDisplayedOne(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.Feeds = []Feed{{Table: "sys_audit", DisplayValue: "all"}}
		w.spoil(func(r sim.Request) sim.Fault {
			if r.Params.Get("sysparm_display_value") != "all" || r.Rows == 0 {
				return nil
			}
			return sim.Body(`{"result":[{"sys_id":{"display_value":null,"value":"a"},` +
				`"sys_created_on":{"display_value":"2000-01-01 08:59:00","value":"1999-12-31 23:59:00"}}]}`)
		})
		at := w.now.Now().Add(-time.Minute)
		w.now.Insert("sys_audit", at, sim.Row{"sys_id": "a"})
		w.start()
		w.pass(10 * time.Minute)
		var times []time.Time
		for _, event := range w.events("sys_audit") {
			times = append(times, event.Time)
		}
		expect.Equal(w, "times", times, []time.Time{at})
	})
}

func TestQueryNoDomainReadsTheRowsOfOtherDomains(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.Feeds = []Feed{{Name: "own", Table: "incident"}, {Name: "all", Table: "incident", QueryNoDomain: true}}
		at := w.now.Now().Add(-time.Minute)
		rows := []sim.Row{w.now.Insert("incident", at, sim.Row{"sys_domain": "global"}), w.now.Insert("incident", at, sim.Row{"sys_domain": "acme"})}
		w.start()
		w.pass(2 * time.Minute)
		rows = append(rows, w.now.Insert("incident", at, sim.Row{"sys_domain": "acme"}))
		w.pass(2 * time.Minute)
		w.expect("own", rows[:1])
		w.expect("all", rows)
	})
}

func TestDisabledFeedShipsNothingAndKeepsItsPlace(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.StateDir, w.config.Once = w.TempDir(), true
		run := func(enabled bool) {
			w.config.Feeds = []Feed{{Table: "sys_audit"}, {Name: "parked", Table: "sys_audit", Enabled: &enabled}}
			runToEnd(w)
			w.pass(time.Hour)
		}
		run(true)
		rows := w.audit(3, 30*time.Minute, time.Second)
		run(false)
		w.expect("parked")
		run(true)
		expectInEveryFeed(w, rows)
		expect.Equal(w, "warnings of a stray position", w.said("belongs to no feed"), 0)
	})
}
