package cli

import (
	"cmp"
	"context"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/assess"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/assume"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/check"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/setup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/verify"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/volume"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

// connect opens a session with the instance. The caller closes it.
func (c *adapterConfig) connect(ctx context.Context, purpose plan.Purpose, use plan.Use) (*plan.Session, error) {
	p, err := c.resolve(ctx, purpose)
	if err != nil {
		return nil, err
	}
	return p.Connect(use)
}

// Check tries the config against both services.
func (c *adapterConfig) Check(ctx context.Context) []adapter.Finding {
	session, err := c.connect(ctx, plan.ToCollect, plan.Use{FailsFast: true})
	if err != nil {
		return check.Unusable(c.uncheckedPlan().Name, err)
	}
	defer session.Close()
	return check.All(ctx, session)
}

// CheckAssumptions tries what no source confirms on the instance, within the config's budget.
func (c *adapterConfig) CheckAssumptions(ctx context.Context) ([]adapter.Assumption, error) {
	session, err := c.connect(ctx, plan.ToRead, plan.Use{})
	if err != nil {
		return nil, err
	}
	defer session.Close()
	return assume.Check(ctx, session)
}

// Volume estimates how much each feed would ship.
func (c *adapterConfig) Volume(ctx context.Context) (volume.Volume, error) {
	session, err := c.connect(ctx, plan.ToRead, plan.Use{FailsFast: true})
	if err != nil {
		return volume.Volume{}, err
	}
	defer session.Close()
	return volume.Estimate(ctx, session)
}

// Prove compares a past range with what was delivered.
func (c *adapterConfig) Prove(ctx context.Context, options verify.Options) (verify.Proof, error) {
	session, err := c.connect(ctx, plan.ToVerify, plan.Use{})
	if err != nil {
		return verify.Proof{}, err
	}
	defer session.Close()
	return verify.Range(ctx, session, options)
}

// describe compiles the config for a command that resolves no reference, and needs no credentials.
func (c *adapterConfig) describe() (*plan.Plan, error) {
	p, errCompile := c.compile(plan.ToDescribe)
	return p, cmp.Or(setup.CheckReferences(p), errCompile)
}

// Assess runs the checks of assess on the instance.
func (c *adapterConfig) Assess(ctx context.Context, progress func(share float64)) (assess.Assessment, error) {
	session, err := c.connect(ctx, plan.ToRead, plan.Use{})
	if err != nil {
		return assess.Assessment{}, err
	}
	defer session.Close()
	return assess.Run(ctx, session, progress)
}
