package e2e

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/internal/state"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func troubles(a *Adapter) string { return strings.Join(a.Health().Troubles, "\n") }

// scrapeMetrics returns each metric under its short name and its labels' values. A histogram gives its sum.
func scrapeMetrics(w *world, a *Adapter) map[string]float64 {
	w.Helper()
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(a.Metrics())
	families, err := registry.Gather()
	expect.Equal(w, "error", err, nil)
	values := map[string]float64{}
	for _, family := range families {
		for _, m := range family.GetMetric() {
			key := strings.TrimPrefix(family.GetName(), "lc_adapter_")
			for _, label := range m.GetLabel() {
				key += " " + label.GetValue()
			}
			values[key] = m.GetCounter().GetValue() + m.GetGauge().GetValue() + m.GetHistogram().GetSampleSum()
		}
	}
	return values
}

type heardStatus struct {
	Adapter, Feed, Table, State, Error string
	Bottleneck                         string
	Position, From, To                 time.Time
	CaughtUpAt                         time.Time `json:"caught_up_at"`
	Records                            int
	Lag                                int `json:"lag_seconds"`
	Late                               int `json:"late_records"`
	Hidden                             int `json:"hidden_rows"`
}

func heardStatuses(w *world, feed string) (statuses []heardStatus) {
	for _, event := range w.events(statusEvent) {
		var s heardStatus
		text, _ := json.Marshal(event.Record)
		if expect.Equal(w, "error", json.Unmarshal(text, &s), nil); s.Feed == feed {
			statuses = append(statuses, s)
		}
	}
	return statuses
}

func TestEachTroubleMakesTheAdapterUnreadyUntilItIsMended(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct {
		name, want  string
		spoil       func(w *world, broken bool)
		ready, then time.Duration // it is still ready after the one, and not after the other too
	}{
		{"cloud away", `^LimaCharlie is away: `, func(w *world, broken bool) {
			w.cloud.Configure(func(o *cloud.Options) { o.Down = broken })
			w.cloud.Disconnect()
		}, 0, time.Minute},
		{"failing", `^feed "sys_audit" has failed 3 polls in a row: .*HTTP 500`, func(w *world, broken bool) {
			if w.spoil(nil); broken {
				w.spoil(func(sim.Request) sim.Fault { return sim.Status(http.StatusInternalServerError) })
			}
		}, 2 * time.Minute, 90 * time.Second},
		{"refused", `^feed "sys_audit" is refused: .*HTTP 403.*lc_adapter check gives the fix$`, func(w *world, broken bool) {
			w.now.Configure(func(o *sim.Options) { o.Forbidden["sys_audit"] = broken })
		}, 0, time.Minute},
		{"behind", `^feed "sys_audit" is \d+m\w* behind and not gaining: the ServiceNow instance`, func(w *world, broken bool) {
			if w.spoil(nil); broken {
				w.spoil(func(sim.Request) sim.Fault { return sim.RateLimit(25 * time.Minute) })
			}
		}, 15 * time.Minute, 5 * time.Minute},
	} {
		t.Run(tt.name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				before := w.audit(3, time.Minute, time.Second)
				a := w.start()
				w.pass(30 * time.Second)
				expect.Equal(w, "troubles at first", troubles(a), "")
				if tt.spoil(w, true); tt.ready > 0 {
					w.pass(tt.ready)
					expect.Equal(w, "early troubles", troubles(a), "")
				}
				during := w.audit(3, 0, time.Second)
				w.pass(tt.then)
				expect.Text(w, "the trouble", troubles(a), tt.want)
				tt.spoil(w, false)
				w.pass(10 * time.Minute)
				expect.Equal(w, "troubles once mended", troubles(a), "")
				w.expect("sys_audit", before, during)
			})
		})
	}
}

// breakSaves makes each save of the state fail from now on.
func breakSaves(w *world) {
	store, err := state.Open(state.File(w.config.StateDir, false)) // It is the adapter's own, which a second Close takes from it.
	expect.NoError(w, errors.Join(err, store.Close(), store.Close()))
	expect.Equal(w, "error", os.WriteFile(state.File(w.config.StateDir, false), nil, 0o600), nil)
}

func TestStateThatCannotBeSavedMakesTheAdapterUnreadyButShippingGoesOn(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.StateDir = w.TempDir()
		a := w.start()
		w.pass(30 * time.Second)
		breakSaves(w)
		rows := w.audit(3, 0, time.Second)
		w.pass(time.Minute)
		expect.Text(w, "the trouble", troubles(a), "^state cannot be saved: ")
		w.expect("sys_audit", rows)
	})
}

func TestStoppedAdapterIsUnreadyAndSaysWhy(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.Password = "mistaken"
		a := w.start()
		w.pass(time.Minute)
		expect.Text(w, "the trouble", troubles(a), "^the adapter has stopped: ServiceNow refused the login")
	})
}

func TestWaitingOrGainingFeedIsReadyHoweverFarBehind(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*world){
		"waiting": func(w *world) { w.config.Schedule = "@daily" },
		"gaining": func(w *world) {
			w.config.Earliest, w.config.PageSize = "-10h", 5
			w.now.Configure(func(o *sim.Options) { o.Latency = func(int) time.Duration { return 20 * time.Second } })
		},
	} {
		inWorld(t, func(w *world) {
			change(w)
			w.audit(600, 10*time.Hour, time.Minute)
			a := w.start()
			for range 20 {
				w.pass(time.Minute)
				expect.Equal(w, "troubles of a feed that is "+name, troubles(a), "")
			}
			expect.Equal(w, "far behind", scrapeMetrics(w, a)["lag_seconds sys_audit"] > 15*time.Minute.Seconds(), true)
		})
	}
}

func TestProgressOfARangeRisesToOne(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.Earliest, w.config.Latest = "now", "2000-01-01 00:10:00"
		a := w.start()
		w.pass(5*time.Minute + time.Second)
		expect.Equal(w, "halfway", a.Health().Progress, new(0.5))
		expect.Equal(w, "error", a.Wait(), nil)
		expect.Equal(w, "at the end", a.Health().Progress, new(1.0))
	})
}

func TestMetricsCountWhatHappened(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.audit(10, 10*time.Minute, time.Second)
		w.now.InsertHidden("sys_audit", w.now.Now().Add(-time.Minute), nil)
		w.spoil(func(r sim.Request) sim.Fault {
			switch r.N {
			case 1:
				return sim.RateLimit(57 * time.Second)
			case 2:
				time.Sleep(3 * time.Second)
				return sim.Status(http.StatusNotFound)
			}
			return nil
		})
		a := w.start()
		w.pass(150 * time.Second)
		w.audit(2, 12*time.Minute, 0)
		w.pass(10 * time.Minute)
		got := scrapeMetrics(w, a)
		for key, want := range map[string]int{
			"records_read_total sys_audit": 12, "records_acknowledged_total sys_audit": 12, "late_rows_total sys_audit": 2, "hidden_rows_total sys_audit": 1,
			"failed_polls_total sys_audit": 1, "gaps_total sys_audit " + "table_rotated": 0, "lag_seconds sys_audit": 30,
			"last_success_timestamp_seconds sys_audit": int(time.Now().Unix()) - 30, "request_duration_seconds sys_audit": 3,
			"requests_total sys_audit 429": 1, "requests_total sys_audit 404": 1, "requests_total sys_audit 200": w.now.Stats().Requests - 2,
			"throttled_seconds_total servicenow": 57, "throttled_seconds_total limacharlie": 0,
		} {
			if value, ok := got[key]; !ok || value != float64(want) {
				w.Errorf("%s is %v (present: %t), want %d", key, value, ok, want)
			}
		}
		if lateness := got["late_row_lateness_seconds sys_audit"] / 2; lateness < 12*60 || lateness > 17*60 {
			w.Errorf("rows that came 12 minutes late were found after %v seconds", lateness)
		}
	})
}

func TestHeartbeatIsOffByDefault(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.start()
		w.pass(time.Hour)
		expect.Equal(w, "events", w.cloud.Count(), 0)
	})
}

func TestHeartbeatCountsMatchTheTableOverRangesThatFollowOn(t *testing.T) {
	t.Parallel()
	for _, skew := range []time.Duration{0, -20 * time.Minute, 20 * time.Minute} {
		inWorld(t, func(w *world) {
			w.now.Configure(func(o *sim.Options) { o.Skew = skew })
			w.config.Heartbeat, w.config.PageSize = new(150*time.Second), 20
			random, from := rand.New(rand.NewPCG(4, 5)), w.now.Now().Add(-15*time.Minute)
			rows := w.audit(100, 20*time.Minute, 7*time.Second)
			w.start()
			for range 40 {
				w.pass(45*time.Second + time.Millisecond)
				rows = append(rows, w.audit(random.IntN(6), time.Duration(random.IntN(200))*time.Second, 0)...)
			}
			statuses := heardStatuses(w, "sys_audit")
			expect.Equal(w, "statuses", len(statuses), 12)
			for _, s := range statuses {
				want := heardStatus{Adapter: "test", Feed: "sys_audit", Table: "sys_audit", State: "ok", Position: s.Position, From: from, To: s.To, Lag: min(s.Lag, 60)}
				for _, row := range rows {
					if at := row["sys_created_on"]; at >= sim.Stamp(s.From) && at < sim.Stamp(s.To) {
						want.Records++
					}
				}
				expect.Equal(w, "status", s, want)
				from = s.To
			}
			expect.Equal(w, "the ranges keep up", w.now.Now().Sub(from) < 7*time.Minute, true)
		})
	}
}

func TestHeartbeatTellsOfLateAndHiddenRowsAndOfAFailingFeed(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.Heartbeat, w.config.Feeds = new(10*time.Minute), []Feed{
			{Table: "sys_audit"}, {Table: "u_absent"}, {Name: "whole", Table: "sys_audit", Snapshot: true, PollInterval: time.Hour},
		}
		w.now.InsertHidden("sys_audit", w.now.Now().Add(-time.Minute), nil)
		w.audit(1, time.Minute, 0)
		w.start()
		w.pass(11 * time.Minute)
		w.audit(2, 20*time.Minute, 0)
		w.pass(10 * time.Minute)
		var counts [][]int
		for _, s := range heardStatuses(w, "sys_audit") {
			counts = append(counts, []int{s.Records, s.Late, s.Hidden})
		}
		expect.Equal(w, "records, late and hidden", counts, [][]int{{1, 0, 1}, {0, 2, 0}})
		failing := heardStatuses(w, "u_absent")[0]
		expect.Text(w, "the status", failing.State+": "+failing.Error, "^failing: .*Invalid table")
		expect.Equal(w, "a snapshot's status", heardStatuses(w, "whole")[0], heardStatus{Adapter: "test", Feed: "whole", Table: "sys_audit", State: "ok"})
	})
}

func TestAbsentPresetTableIsOneWarningUntilItAppears(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.Preset, w.config.PollInterval = "security", 10*time.Minute
		rows := w.audit(3, time.Minute, time.Second)
		a := w.start()
		w.pass(150 * time.Minute)
		w.expect("sys_audit", rows)
		expect.Equal(w, "warnings and errors", []int{w.said("WARN.*log_tampering"), w.said("ERROR")}, []int{1, 0})
		expect.Equal(w, "troubles", troubles(a), "")
		expect.Equal(w, "lag", scrapeMetrics(w, a)["lag_seconds log_tampering"], 0)
		expect.Equal(w, "state", heardStatuses(w, "log_tampering")[0].State, "absent")

		row := w.now.Insert("protected_table_log", w.now.Now(), nil)
		w.pass(time.Hour)
		w.expect("log_tampering", []sim.Row{row})
	})
}

func TestFreeTierLosesNothingAndNamesLimaCharlieAsTheBottleneck(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.cloud.Configure(func(o *cloud.Options) { o.BytesPerSecond = 10_240 })
		w.config.Backfill, w.config.PageSize = time.Hour, 100
		var rows []sim.Row
		for i := range 800 { // 20 KiB for each second of the table.
			rows = append(rows, w.now.Insert("sys_audit", w.now.Now().Add(time.Duration(i)*200*time.Millisecond-time.Hour), sim.Row{"newvalue": strings.Repeat("x", 4096)}))
		}
		a := w.start()
		w.pass(4*time.Minute + time.Second)
		expect.Text(w, "the trouble", troubles(a), "behind and not gaining: LimaCharlie is the bottleneck$")
		w.expectLog("backing off.*LimaCharlie is the bottleneck")
		w.pass(10 * time.Minute)
		w.expect("sys_audit", rows)
		expect.Equal(w, "troubles", troubles(a), "")
		expect.Equal(w, "connections", len(w.cloud.Handshakes()), 1)
		expect.Equal(w, "time throttled", scrapeMetrics(w, a)["throttled_seconds_total limacharlie"] > 0, true)
	})
}

func TestPresetWithoutAnyTableIsNotReady(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.Preset, w.config.Feeds = "security", []Feed{{Name: "sys_audit", Enabled: new(false)}, {Name: "secret_changes", Enabled: new(false)}}
		a := w.start()
		w.pass(time.Minute)
		expect.Equal(w, "troubles", troubles(a), "the instance lets this account see none of the preset's tables, so nothing is collected")
		expect.Equal(w, "warnings about the table of three feeds", w.said("no such table.*table=sysevent"), 1)
	})
}

func TestHeartbeatRangesFollowOnAcrossARestart(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.Heartbeat, w.config.StateDir = new(10*time.Minute), w.TempDir()
		for range 2 {
			a := w.start()
			w.pass(14*time.Minute + time.Second)
			w.stop(a)
		}
		statuses := heardStatuses(w, "sys_audit")
		expect.Equal(w, "statuses", len(statuses), 4)
		for i := range len(statuses) - 1 {
			expect.Equal(w, "the start of a range", statuses[i+1].From, statuses[i].To)
		}
	})
}
