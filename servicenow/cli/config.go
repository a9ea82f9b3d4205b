package cli

import (
	"context"
	"log/slog"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/servicenow"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
)

// NewConfig returns an empty config in the form that the binary runs.
func NewConfig() adapter.Config { return &config{} }

// config is one adapter's, with all that the binary and the commands ask of it.
type config struct {
	servicenow.Config
	stateHome string
}

func (c *config) Settings() any           { return &c.Config }
func (c *config) UseStateHome(dir string) { c.stateHome = dir }
func (c *config) Logger() *slog.Logger    { return plan.Logger(settings.Config(c.Config)) }

// compile resolves no reference.
func (c *config) compile(purpose plan.Purpose) (*plan.Plan, error) {
	return plan.Compile(settings.Config(c.Config), plan.Options{Purpose: purpose, StateHome: c.stateHome})
}

func (c *config) Validate() error {
	_, err := c.compile(plan.ToCollect)
	return err
}

// described is the plan for what shows a config, whether or not that has problems.
func (c *config) described() *plan.Plan {
	p, _ := c.compile(plan.ToCollect)
	return p
}

func (c *config) Expanded() any             { return servicenow.Config(c.described().Config) }
func (c *config) Advice() []adapter.Finding { return c.described().Advice }

func (c *config) Open(ctx context.Context, previous adapter.Instance) (adapter.Instance, error) {
	predecessor, _ := previous.(*servicenow.Adapter)
	opened, err := servicenow.Open(ctx, c.Config, servicenow.OpenOptions{Previous: predecessor, StateHome: c.stateHome})
	if err != nil {
		return nil, err
	}
	return opened, nil
}
