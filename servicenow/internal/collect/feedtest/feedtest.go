// Package feedtest gives the tests of the packages beside it a session with a simulated instance.
package feedtest

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/sim/memnet"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/health"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/kind"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/metrics"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/outlet"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
	"github.com/uspadapters/usp-adapters/usp"
)

// Main is a TestMain that keeps the tests off the network, and looks for leaked goroutines.
func Main(m *testing.M) {
	memnet.Install()
	goleak.VerifyTestMain(m)
}

// Bench is a simulated instance on fake time, and a config that reads it.
type Bench struct {
	*testing.T
	Instance *sim.Instance
	Config   settings.Config

	tap sim.Tap

	mu            sync.Mutex
	events        []Event
	withholdsAcks bool
}

// Event is one that a feed has shipped.
type Event struct {
	Type    string
	Columns map[string]string
	JSON    string
	Time    time.Time
}

// Run runs a test in a bubble.
func Run(t *testing.T, test func(b *Bench)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		b := &Bench{T: t, Instance: sim.New()}
		b.Config = settings.Config{
			BaseURL:  memnet.Serve(t, b.Instance),
			Username: sim.Username,
			Password: sim.Password,
			Output:   "stdout",
			Logger:   slog.New(slog.DiscardHandler),
		}
		test(b)
	})
}

// Connect compiles the config, which must be valid.
func (b *Bench) Connect(purpose plan.Purpose) *plan.Session {
	b.Helper()
	p, err := plan.Compile(b.Config, plan.Options{Purpose: purpose})
	expect.NoError(b, err)
	session, err := p.Connect(plan.Use{FailsFast: true})
	expect.NoError(b, err)
	b.Cleanup(session.Close)
	return session
}

// Parts returns those of the config's first feed, whose events get their acks at once.
func (b *Bench) Parts(store *state.Store) kind.Parts {
	b.Helper()
	return b.PartsOf("", store)
}

// PartsOf is Parts for the feed of a name, such as one of a preset. If none has it, it takes the first.
func (b *Bench) PartsOf(feed string, store *state.Store) kind.Parts {
	b.Helper()
	s, meters := b.Connect(plan.ToCollect), metrics.New()
	f := s.Feeds[max(0, slices.IndexFunc(s.Feeds, func(f *plan.Feed) bool { return f.Name == feed }))]
	out := &outlet.Outlet{
		Feed: f.Name, Table: f.Table, Stage: f.Transforms, Ledger: delivery.NewLedger(delivery.Options{Sink: b}),
		Clock:      s.Client.Clock(),
		Metrics:    meters.Feed(f.Name, nil, nil),
		Log:        s.Log(),
		KeepLosses: func(...state.Loss) {},
	}
	return kind.Parts{
		Session: s,
		Feed:    f,
		Outlet:  out,
		Status:  &health.Feed{Ledger: out.Ledger},
		Metrics: meters,
		Began:   time.Now(),
		Store:   store,
	}
}

// Ship makes the bench a sink.
func (b *Bench) Ship(_ context.Context, events []usp.Event, acked func(int)) error {
	b.mu.Lock()
	for _, e := range events {
		text, _ := e.JSON() // A test finds an empty one wrong.
		b.events = append(b.events, Event{Type: e.Type, Columns: record.Texts(e.Payload), JSON: string(text), Time: e.Time})
	}
	withholdsAcks := b.withholdsAcks
	b.mu.Unlock()
	if !withholdsAcks {
		acked(len(events))
	}
	return nil
}

// WithholdAcks decides whether the events that ship from now on are left without acks for good.
func (b *Bench) WithholdAcks(withholds bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.withholdsAcks = withholds
}

// TakeEvents returns those that have shipped since the last call.
func (b *Bench) TakeEvents() []Event {
	b.mu.Lock()
	defer b.mu.Unlock()
	events := b.events
	b.events = nil
	return events
}

// CaptureLog has the sessions that are made from now on write their log to the returned text.
func (b *Bench) CaptureLog() *strings.Builder {
	text := &strings.Builder{}
	b.Config.Logger = slog.New(slog.NewTextHandler(text, nil))
	return text
}
