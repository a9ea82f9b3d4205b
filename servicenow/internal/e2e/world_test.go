package e2e

import (
	"fmt"
	"log/slog"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/internal/sim/memnet"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
	"github.com/uspadapters/usp-adapters/usp"
)

func TestMain(m *testing.M) {
	memnet.Install()
	goleak.VerifyTestMain(m)
}

// world is a simulated instance and cloud on fake time, and a config that joins them.
type world struct {
	testing.TB
	now    *sim.Instance
	cloud  *cloud.Cloud
	config Config
	logs   *logBuffer
	serial int
	tap    sim.Tap
}

// inWorld runs a test in a bubble, where time.Sleep only moves the fake clock.
func inWorld(t *testing.T, test func(w *world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(newWorld(t)) })
}

func newWorld(tb testing.TB) *world {
	w := &world{TB: tb, now: sim.New(), cloud: cloud.New(), logs: &logBuffer{}}
	w.now.CreateTable("sys_audit")
	w.now.Configure(func(o *sim.Options) { o.Fault = w.tap.Answer })
	w.config = Config{
		BaseURL: memnet.Serve(tb, w.now), Name: "test", Username: sim.Username, Password: sim.Password,
		ClientOptions: usp.Options{
			Identity: usp.Identity{OID: cloud.OID, InstallationKey: cloud.InstallationKey}, Platform: "json", SensorSeedKey: "test",
			DestURL: "ws" + strings.TrimPrefix(memnet.Serve(tb, w.cloud), "http") + "/usp",
		},
		Logger: slog.New(slog.NewTextHandler(w.logs, nil)),
	}
	tb.Cleanup(func() {
		if violations := w.cloud.Violations(); len(violations) > 0 {
			tb.Errorf("the protocol was broken: %q", violations)
		}
		if text := w.logs.String(); tb.Failed() {
			tb.Logf("the end of the log:\n%s", text[max(0, len(text)-6000):])
		}
	})
	return w
}

// start starts an adapter with w.config, and closes it when the test ends.
func (w *world) start() *Adapter {
	w.Helper()
	a, err := Start(w.Context(), w.config)
	if err != nil {
		w.Fatalf("Start: %v", err)
	}
	w.Cleanup(func() { _ = a.Close() })
	return a
}

// stop closes an adapter, which must have had all its acks.
func (w *world) stop(a *Adapter) {
	w.Helper()
	if err := a.Close(); err != nil {
		w.Fatalf("Close: %v", err)
	}
}

// pass lets fake time go by.
func (w *world) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// audit inserts n sys_audit rows, the first of them ago and each next one apart later.
func (w *world) audit(n int, ago, apart time.Duration) []sim.Row {
	rows := make([]sim.Row, n)
	for i := range rows {
		w.serial++
		rows[i] = w.now.Insert("sys_audit", w.now.Now().Add(time.Duration(i)*apart-ago), sim.Audit(w.serial))
	}
	return rows
}

// spoil has the instance ask fault about each table request; nil heals it.
func (w *world) spoil(fault func(sim.Request) sim.Fault) { w.tap.SetFault(fault) }

// takeRequests returns the authenticated table requests since the last call.
func (w *world) takeRequests() []sim.Request { return w.tap.TakeRequests() }

// events returns what the cloud holds of one event type.
func (w *world) events(eventType string) []cloud.Event {
	return slices.DeleteFunc(slices.Clone(w.cloud.Events()), func(e cloud.Event) bool { return e.Type != eventType })
}

// expect fails unless the feed has delivered exactly these rows, once each, in any order.
func (w *world) expect(feed string, want ...[]sim.Row) {
	w.Helper()
	balance := map[string]int{}
	for _, row := range slices.Concat(want...) {
		balance[fmt.Sprint(map[string]string(row))]--
	}
	for _, event := range w.events(feed) {
		record := maps.Clone(event.Record)
		delete(record, "_instance") // The presets add these.
		delete(record, "_link")
		balance[fmt.Sprint(record)]++
	}
	var lost, extra []string
	for row, n := range balance {
		if n < 0 {
			lost = append(lost, row)
		} else if n > 0 {
			extra = append(extra, row)
		}
	}
	if len(lost)+len(extra) > 0 {
		w.Fatalf("feed %s: %d rows lost and %d repeated, altered or unwanted, such as %q and %q",
			feed, len(lost), len(extra), lost[:min(1, len(lost))], extra[:min(1, len(extra))])
	}
}

// said returns how many lines of the log match a pattern.
func (w *world) said(pattern string) int {
	return len(regexp.MustCompile("(?m)^.*(?:"+pattern+").*$").FindAllString(w.logs.String(), -1))
}

func (w *world) expectLog(pattern string) {
	w.Helper()
	if w.said(pattern) == 0 {
		w.Fatalf("the log never says %q", pattern)
	}
}

type logBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
