// Package servicenow polls ServiceNow's Table API and ships each record,
// verbatim, to LimaCharlie or to a Sink of the caller's.
//
// Every readable record in the collected range that becomes visible within
// CheckpointLag plus LateWindow is delivered at least once. A feed's position
// moves only when the sink acknowledges what lies before it.
//
// Fill in a [Config], and call [Start]. The manual's page docs/go.md has whole programs.
package servicenow

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
)

// The reasons for stopping that a restart cannot cure. Test with errors.Is.
var (
	// ErrConfig means that a setting, or the saved state, needs a person.
	ErrConfig = adapter.ErrConfig
	// ErrCredentials means that ServiceNow or LimaCharlie refused the login.
	ErrCredentials = adapter.ErrCredentials
)

// Validate lists every problem that shows without a request, one a line, each
// with its key. It changes nothing, and leaves references for Start to judge.
func (c Config) Validate() error {
	_, err := plan.Compile(settings.Convert[settings.Config](c), plan.Options{})
	return err
}

// Adapter collects the feeds of one Config. Start and Open return one.
type Adapter struct {
	collector *collector
}

// Start validates the config, resolves its references, opens its state, and
// starts a goroutine for each feed. It does not wait for either service, and
// ctx limits only the start itself.
func Start(ctx context.Context, config Config) (*Adapter, error) {
	a, err := Open(ctx, config, OpenOptions{})
	if err != nil {
		return nil, err
	}
	a.Start()
	return a, nil
}

// OpenOptions are for a program that replaces adapters while it runs, or that runs several.
type OpenOptions struct {
	// Previous is the adapter that the new one is to replace, or nil. It may still be running.
	// The new one takes over its positions, its state file and its budget of requests.
	Previous *Adapter
	// StateHome is a folder beneath which the adapter picks its own, if the config has no StateDir.
	StateHome string
}

// Open is the first half of Start. It acquires all that the adapter needs, but reads and ships nothing.
// So a config that is wrong is known before the previous adapter has been stopped.
func Open(ctx context.Context, config Config, options OpenOptions) (*Adapter, error) {
	var previous *collector
	if options.Previous != nil {
		previous = options.Previous.collector
	}
	c, err := open(ctx, settings.Convert[settings.Config](config), options.StateHome, previous)
	if err != nil {
		return nil, err
	}
	return &Adapter{collector: c}, nil
}

// Verify proves that both services accept an adapter that has been opened, and ships nothing.
func (a *Adapter) Verify(ctx context.Context) error { return a.collector.Verify(ctx) }

// Start begins the work of an adapter that Open has returned. Shut the previous one down first.
func (a *Adapter) Start() { a.collector.Start() }

// Health is how an adapter is doing. It is ready if it has no Troubles.
type Health struct {
	// Name is the adapter's, as in its log.
	Name string
	// Troubles say why it is not ready.
	Troubles []string
	// Notes are what an operator may want to know although it is ready, such as that a feed is catching up.
	Notes []string
	// Progress is how far a run with Once or Latest has come, from 0 to 1. It is nil for any other run,
	// and for one that prints its events on a terminal.
	Progress *float64
}

// Health returns what the binary serves on /readyz.
func (a *Adapter) Health() Health { return Health(a.collector.Health()) }

// Metrics returns what the binary serves on /metrics, without the label that names the adapter.
func (a *Adapter) Metrics() prometheus.Collector { return a.collector.Metrics() }

// Wait blocks until the adapter has stopped, and returns why. That is nil if
// every event has an ack and the adapter was closed or its run is complete.
func (a *Adapter) Wait() error { return a.collector.Wait() }

// Shutdown stops reading, waits for acks until ctx ends, and returns what Wait
// does. It is safe to repeat.
func (a *Adapter) Shutdown(ctx context.Context) error { return a.collector.Shutdown(ctx) }

// Close is Shutdown with a limit of 25 seconds.
func (a *Adapter) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), adapter.DrainLimit)
	defer cancel()
	return a.Shutdown(ctx)
}
