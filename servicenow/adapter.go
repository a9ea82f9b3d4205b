// Package servicenow polls ServiceNow's Table API and ships each record,
// verbatim, to LimaCharlie or to a Sink of the caller's.
//
// Every readable record in the collected range that becomes visible within
// CheckpointLag plus LateWindow is delivered at least once. A feed's position
// moves only when the sink acknowledges what lies before it.
package servicenow

import (
	"context"
	"log/slog"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/settings"
)

// The reasons for stopping that a restart cannot cure. Test with errors.Is.
var (
	// ErrConfig means that a setting, or the saved state, needs a person.
	ErrConfig = adapter.ErrConfig
	// ErrCredentials means that ServiceNow or LimaCharlie refused the login.
	ErrCredentials = adapter.ErrCredentials
)

// Adapter is a running adapter.
type Adapter struct{ collector *collector }

// Start validates the config, resolves its references, opens its state, and
// starts a goroutine for each feed. It does not wait for either service, and
// ctx limits only the start itself.
func Start(ctx context.Context, config Config) (*Adapter, error) {
	c, err := open(ctx, settings.Config(config), "", nil)
	if err != nil {
		return nil, err
	}
	c.Start()
	return &Adapter{c}, nil
}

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

// Register returns an empty config in the form that the lc_adapter binary
// runs. Its result is of no use outside this module.
func Register() adapter.Config { return &registered{} }

type registered struct {
	Config
	stateHome string
}

func (r *registered) Settings() any           { return &r.Config }
func (r *registered) UseStateHome(dir string) { r.stateHome = dir }
func (r *registered) Logger() *slog.Logger    { return plan.Logger(settings.Config(r.Config)) }

// compile resolves no reference.
func (r *registered) compile(purpose plan.Purpose) (*plan.Plan, error) {
	return plan.Compile(settings.Config(r.Config), plan.Options{Purpose: purpose, StateHome: r.stateHome})
}

func (r *registered) Validate() error {
	_, err := r.compile(plan.ToCollect)
	return err
}

// described is the plan for what shows a config, whether or not that has problems.
func (r *registered) described() *plan.Plan {
	p, _ := r.compile(plan.ToCollect)
	return p
}

func (r *registered) Expanded() any             { return Config(r.described().Config) }
func (r *registered) Advice() []adapter.Finding { return r.described().Advice }

func (r *registered) Open(ctx context.Context, previous adapter.Instance) (adapter.Instance, error) {
	predecessor, _ := previous.(*collector)
	c, err := open(ctx, settings.Config(r.Config), r.stateHome, predecessor)
	if err != nil {
		return nil, err
	}
	return c, nil
}
