package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/internal/sim/memnet"
	"github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// TestMain puts this binary on the PATH as lc_adapter. Run as either, it can
// reach only loopback and the in-memory network.
func TestMain(m *testing.M) {
	memnet.Install()
	_ = os.Setenv("GORACE", os.Getenv("GORACE")+" atexit_sleep_ms=0") // Or each run of lc_adapter would last a second.
	testscript.Main(m, map[string]func(){"lc_adapter": main})
}

// services are a simulated instance and cloud.
type services struct {
	instance              *instance.Instance
	cloud                 *cloud.Cloud
	instanceURL, cloudURL string
	ids                   []string // of the rows inserted
}

func newServices(serve func(http.Handler) string) *services {
	s := &services{instance: instance.New(), cloud: cloud.New()}
	s.instance.CreateTable("sys_audit")
	s.instanceURL, s.cloudURL = serve(s.instance), serve(s.cloud)
	return s
}

// onLoopback serves on real sockets, which another process can reach.
func onLoopback(cleanup func(func())) func(http.Handler) string {
	return func(h http.Handler) string {
		server := httptest.NewServer(h)
		cleanup(server.Close)
		return server.URL
	}
}

func (s *services) socketURL() string { return "ws" + strings.TrimPrefix(s.cloudURL, "http") + "/usp" }

func (s *services) cloudWords() []string {
	return []string{
		"client_options.identity.oid=" + cloud.OID, "client_options.identity.installation_key=" + cloud.InstallationKey,
		"client_options.platform=json", "client_options.sensor_seed_key=test", "client_options.dest_url=" + s.socketURL(),
	}
}

// words is a command line that collects from one service into the other.
func (s *services) words(more ...string) []string {
	words := []string{
		"servicenow",
		"base_url=" + s.instanceURL,
		"username=" + instance.Username,
		"password=" + instance.Password,
	}
	return append(append(words, s.cloudWords()...), more...)
}

// insert adds n rows to sys_audit, spread over a span of time that began ago.
func (s *services) insert(n int, ago, span time.Duration) {
	first := time.Now().Add(-ago)
	for i := range n {
		row := s.instance.Insert("sys_audit", first.Add(span/time.Duration(n)*time.Duration(i)), instance.Audit(len(s.ids)))
		s.ids = append(s.ids, row["sys_id"])
	}
}

// tally compares what the cloud holds with what was inserted.
func (s *services) tally() (lost, repeated int) {
	arrivals := map[any]int{}
	for _, e := range s.cloud.Events() {
		arrivals[e.Record["sys_id"]]++
	}
	for _, id := range s.ids {
		lost, repeated = lost+max(0, 1-arrivals[id]), repeated+max(0, arrivals[id]-1)
	}
	return lost, repeated
}

func (s *services) expectEachOnce(t *testing.T, stage string) {
	t.Helper()
	if lost, repeated := s.tally(); lost+repeated > 0 || len(s.cloud.Violations()) > 0 {
		t.Errorf("%s: of %d rows, %d are lost and %d repeated; breaches of the protocol: %q",
			stage, len(s.ids), lost, repeated, s.cloud.Violations())
	}
}

// eventually watches for something that another process brings about. The limit only keeps a failure from hanging.
func eventually(t interface{ Fatalf(string, ...any) }, what string, happened func() bool) {
	for limit := time.Now().Add(2 * time.Minute); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// transcript is output that can be read while it is written.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *transcript) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *transcript) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func expectEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func expectIn(t *testing.T, got any, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(fmt.Sprint(got), want) {
			t.Errorf("%q is not in:\n%v", want, got)
		}
	}
}
