// Package servicenow polls ServiceNow's Table API and ships each record,
// verbatim, to LimaCharlie or to a Sink of the caller's.
//
// Every readable record in the collected range that becomes visible within
// CheckpointLag plus LateWindow is delivered at least once. A feed's position
// moves only when the sink acknowledges what lies before it.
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

// Config is the settings of one adapter, under the keys that docs/configuration.md
// explains. A zero value means the default; a field is a pointer where zero has
// a meaning of its own. Any text may be a reference: hive://secret/NAME,
// env://NAME or file://PATH.
type Config settings.Config

type (
	// Feed is one table, or the part of one that a query selects.
	Feed = settings.Feed
	// Redaction replaces a column's value, or parts of it, with [redacted].
	Redaction = settings.Redaction
	// TLS applies to the connections to ServiceNow only.
	TLS = settings.TLS
	// Sink is where an adapter's events go. A *usp.Client is one.
	Sink = settings.Sink
)

// Validate lists every problem that shows without a request, one a line, each
// with its key. It changes nothing, and leaves references for Start to judge.
func (c Config) Validate() error {
	_, err := plan.Compile(settings.Config(c), plan.Options{})
	return err
}

// Adapter is one that has been opened or started.
type Adapter struct{ collector *collector }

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
	c, err := open(ctx, settings.Config(config), options.StateHome, previous)
	if err != nil {
		return nil, err
	}
	return &Adapter{c}, nil
}

// Verify proves that both services accept an adapter that has been opened, and ships nothing.
func (a *Adapter) Verify(ctx context.Context) error { return a.collector.Verify(ctx) }

// Start begins the work of an adapter that Open has returned. Shut the previous one down first.
func (a *Adapter) Start() { a.collector.Start() }

// Health is how an adapter is doing. It is ready if it has no Troubles.
type Health = adapter.Health

// Health returns what the binary serves on /readyz.
func (a *Adapter) Health() Health { return a.collector.Health() }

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
