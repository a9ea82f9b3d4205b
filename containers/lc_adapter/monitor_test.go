package main

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/containers/lc_adapter/internal/monitor"
	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

const healthy = `200 {"status":"ok"}`

// watched starts n adapters of one name under a monitor that has no port.
func (b *bubble) watched(n int, settings ...string) *monitor.Monitor {
	var instances []adapter.Instance
	for range n {
		pl, err := b.program.Loader().Read(b.words(append(settings, "name=prod")...))
		if err != nil {
			b.t.Fatal(err)
		}
		in, err := pl.Jobs[0].Open(b.t.Context(), nil)
		if err != nil {
			b.t.Fatal(err)
		}
		in.Start()
		b.t.Cleanup(func() { _ = in.Shutdown(b.t.Context()) })
		instances = append(instances, in)
	}
	m, err := monitor.Listen("", slog.New(slog.DiscardHandler))
	if err != nil {
		b.t.Fatal(err)
	}
	m.Watch(instances...)
	b.pass(time.Second)
	return m
}

func ask(m *monitor.Monitor, path string) string {
	answer := httptest.NewRecorder()
	m.ServeHTTP(answer, httptest.NewRequestWithContext(context.Background(), http.MethodGet, path, nil))
	return fmt.Sprint(answer.Code, " ", answer.Body)
}

func TestProcessIsAliveButUnreadyWhileStarting(t *testing.T) {
	for path, want := range map[string]string{
		"/":         healthy,
		"/any/path": healthy,
		"/readyz":   `503 {"status":"unready","reasons":["starting"]}`,
	} {
		expectEqual(t, path, ask(&monitor.Monitor{}, path), want)
	}
}

func TestReadinessGivesItsReasonAndRecovers(t *testing.T) {
	const stopped = "the adapter has stopped"
	for reason, spoil := range map[string]func(*instance.Options, *cloud.Options){
		"LimaCharlie is away": func(_ *instance.Options, c *cloud.Options) { c.Down = true },
		`feed \"sys_audit\" is refused`: func(i *instance.Options, _ *cloud.Options) {
			i.Forbidden = map[string]bool{"sys_audit": true}
		},
		`feed \"sys_audit\" has failed`: func(i *instance.Options, _ *cloud.Options) {
			i.Fault = func(instance.Request) instance.Fault { return instance.Hibernating }
		},
		stopped: func(i *instance.Options, _ *cloud.Options) { i.Password = "rotated" },
	} {
		inBubble(t, func(t *testing.T, b *bubble) {
			m := b.watched(1)
			expectEqual(t, "at first", ask(m, "/readyz"), healthy)
			b.instance.Configure(func(i *instance.Options) { b.cloud.Configure(func(c *cloud.Options) { spoil(i, c) }) })
			b.cloud.Disconnect()
			b.pass(10 * time.Minute)
			expectIn(t, ask(m, "/readyz"), `503 {"status":"unready","reasons":["prod: `+reason)
			expectIn(t, ask(m, "/metrics"), `lc_adapter_ready{name="prod"} 0`)
			expectEqual(t, "liveness", ask(m, "/"), healthy)

			b.instance.Configure(func(i *instance.Options) { *i = instance.Options{} })
			b.cloud.Configure(func(c *cloud.Options) { *c = cloud.Options{} })
			b.pass(10 * time.Minute)
			expectEqual(t, "ready again after "+reason, ask(m, "/readyz") == healthy, reason != stopped)
		})
	}
}

func TestMetricsAreLabelledByAdapterAndFeed(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		b.insert(7, time.Minute, 0)
		metrics := ask(b.watched(2), "/metrics")
		for _, name := range []string{"prod", "prod#2"} {
			labels := `{feed="sys_audit",name="` + name + `"`
			expectIn(t, metrics, "200 # HELP", `lc_adapter_ready{name="`+name+`"} 1`+"\n",
				"lc_adapter_records_read_total"+labels+"} 7\n", "lc_adapter_records_acknowledged_total"+labels+"} 7\n",
				"lc_adapter_last_success_timestamp_seconds"+labels+"} 9.466848e+08\n", "lc_adapter_lag_seconds"+labels+"} ",
				"lc_adapter_gaps_total"+labels+`,reason="state_set"} 0`+"\n",
				"lc_adapter_requests_total"+labels+`,status="200"} `,
				`lc_adapter_throttled_seconds_total{by="limacharlie",name="`+name+`"} 0`+"\n")
		}
	})
}

func TestReadinessSaysWhyAFeedIsBehindAndWhenItWillHaveCaughtUp(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		b.insert(1200, 10*time.Hour, 10*time.Hour)
		m := b.watched(1, "backfill=10h", "page_size=10", "max_requests_per_hour=360")
		b.pass(5 * time.Minute)
		expectIn(t, ask(m, "/readyz"), `200 {"status":"ok"`, `prod: feed \"sys_audit\" is `,
			" behind and will have caught up in about ", "the budget is the bottleneck")
		b.pass(time.Hour)
		expectEqual(t, "once it has caught up", ask(m, "/readyz"), healthy)
	})
}
