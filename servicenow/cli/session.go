package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/assess"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/check"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/setup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/verify"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/volume"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
)

func (c *config) resolve(ctx context.Context, purpose plan.Purpose) (*plan.Plan, error) {
	return plan.Resolve(ctx, settings.Config(c.Config), plan.Options{Purpose: purpose, StateHome: c.stateHome})
}

// connect returns the session of a command, which closes it.
func (c *config) connect(ctx context.Context, purpose plan.Purpose, use plan.Use) (*plan.Session, error) {
	p, err := c.resolve(ctx, purpose)
	if err != nil {
		return nil, err
	}
	return p.Connect(use)
}

func (c *config) Check(ctx context.Context) []adapter.Finding {
	session, err := c.connect(ctx, plan.ToCollect, plan.Use{FailsFast: true})
	if err != nil {
		return check.Unusable(c.described().Name, err)
	}
	defer session.Close()
	return check.All(ctx, session)
}

func (c *config) Volume(ctx context.Context) (volume.Volume, error) {
	session, err := c.connect(ctx, plan.ToRead, plan.Use{FailsFast: true})
	if err != nil {
		return volume.Volume{}, err
	}
	defer session.Close()
	return volume.Estimate(ctx, session)
}

func (c *config) Prove(ctx context.Context, o verify.Options) (verify.Proof, error) {
	session, err := c.connect(ctx, plan.ToVerify, plan.Use{})
	if err != nil {
		return verify.Proof{}, err
	}
	defer session.Close()
	return verify.Range(ctx, session, o)
}

func (c *config) Setup() (report.Document, error) {
	p, err := c.compile(plan.ToDescribe)
	if err = cmp.Or(setup.CheckReferences(p), err); err != nil {
		return report.Document{}, err
	}
	return setup.Page(p, assess.Needs()), nil
}

func (c *config) Claims(ctx context.Context) (claims []string) {
	p, err := c.resolve(ctx, plan.ToCollect)
	if err != nil || p.StateFile == "" { // Open reports the error.
		return nil
	}
	file, _ := filepath.Abs(p.StateFile)
	for _, f := range p.Feeds {
		if f.Kind.KeepsState() {
			claims = append(claims, fmt.Sprintf("the feed %q of %s (oid %q, sensor_seed_key %q) in %s", f.Name, f.Key.Host, f.Key.OID, f.Key.Sensor, file))
		}
	}
	return claims
}

func (c *config) Assess(ctx context.Context, progress func(share float64)) (assess.Assessment, error) {
	session, err := c.connect(ctx, plan.ToRead, plan.Use{})
	if err != nil {
		return assess.Assessment{}, err
	}
	defer session.Close()
	return assess.Run(ctx, session, progress)
}
