package usp

import (
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"

	"github.com/tinylib/msgp/msgp"
	"go.uber.org/goleak"

	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/internal/sim/memnet"
)

func TestMain(m *testing.M) {
	memnet.Install()
	goleak.VerifyTestMain(m)
}

// world is a simulated cloud on fake time, and what a client has reported of it.
type world struct {
	*testing.T
	cloud   *cloud.Cloud
	url     string
	options Options
	client  *Client
	replace func(Event) Event
	shipped int
	acked   atomic.Int64

	mu       sync.Mutex
	log      strings.Builder
	rejected []string
	refused  error
}

// inWorld runs a test in a bubble, which also fails it if a goroutine is left behind.
func inWorld(t *testing.T, test func(w *world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := &world{T: t, cloud: cloud.New()}
		w.url = memnet.Serve(t, w.cloud)
		w.options = Options{
			Identity: Identity{OID: cloud.OID, InstallationKey: cloud.InstallationKey},
			Platform: "json", SensorSeedKey: "test", DestURL: socketURL(w.url),
		}
		test(w)
		if violations := w.cloud.Violations(); len(violations) > 0 {
			t.Errorf("the protocol was broken: %q", violations)
		}
	})
}

func socketURL(root string) string { return "ws" + strings.TrimPrefix(root, "http") + "/usp" }

func (w *world) open() {
	w.Helper()
	client, err := Open(w.options, Hooks{
		Logger:   slog.New(slog.NewTextHandler(w, nil)),
		Rejected: func(reason string) { w.locked(func() { w.rejected = append(w.rejected, reason) }) },
		Replace:  w.replace,
		Refused:  func(err error) { w.locked(func() { w.refused = err }) },
	})
	if err != nil {
		w.Fatal(err)
	}
	w.client = client
	w.Cleanup(client.Close)
	synctest.Wait()
}

// events returns n events, numbered on from the last, of about size bytes each.
func (w *world) events(n, size int) []Event {
	events := make([]Event, n)
	for i := range events {
		w.shipped++
		payload, _ := msgp.AppendMapStrIntf(nil, map[string]any{"n": w.shipped, "pad": strings.Repeat("x", size)})
		events[i] = Event{Type: "test", Time: time.Now(), Payload: payload}
	}
	return events
}

// ship queues one batch, and lets all happen that takes no time.
func (w *world) ship(n, size int) {
	w.Helper()
	if err := w.client.Ship(w.Context(), w.events(n, size), func(n int) { w.acked.Add(int64(n)) }); err != nil {
		w.Fatal(err)
	}
	synctest.Wait()
}

func (w *world) send(frame string) {
	w.cloud.Send(frame)
	synctest.Wait()
}

func (w *world) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// judge has the cloud give the verdict on the n-th event that it sees, and store the others.
func (w *world) judge(n int, verdict cloud.Verdict) {
	w.cloud.Configure(func(o *cloud.Options) {
		o.Judge = func(i int, _ cloud.Event) cloud.Verdict { return map[int]cloud.Verdict{n: verdict}[i] }
	})
}

// numbers returns the sequence numbers that the cloud has kept, and those of them that asked for an ack.
func (w *world) numbers() (kept, asked []uint64) {
	for _, e := range w.cloud.Events() {
		kept = append(kept, e.Seq)
		if e.AckRequested {
			asked = append(asked, e.Seq)
		}
	}
	return kept, asked
}

func (w *world) expect(stage string, kept, acked, connections int) {
	w.Helper()
	expect.Equal(w, stage+": kept, acked and connections", []int{w.cloud.Count(), int(w.acked.Load()), len(w.cloud.Handshakes())}, []int{kept, acked, connections})
}

func (w *world) expectLog(text string, times int) {
	w.Helper()
	w.mu.Lock()
	defer w.mu.Unlock()
	if n := strings.Count(w.log.String(), text); n != times {
		w.Errorf("the log says %q %d times, want %d:\n%s", text, n, times, &w.log)
	}
}

func (w *world) Write(p []byte) (n int, err error) {
	w.locked(func() { n, err = w.log.Write(p) })
	return n, err
}

func (w *world) locked(do func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	do()
}

func expectError(tb testing.TB, err error, text string) {
	tb.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		tb.Errorf("the error is %v, want one with %q", err, text)
	}
}
