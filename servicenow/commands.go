package servicenow

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/assess"
	"github.com/uspadapters/usp-adapters/servicenow/internal/check"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/settings"
	"github.com/uspadapters/usp-adapters/servicenow/internal/setup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/verify"
	"github.com/uspadapters/usp-adapters/servicenow/internal/volume"
)

func (r *registered) resolve(ctx context.Context, purpose plan.Purpose) (*plan.Plan, error) {
	return plan.Resolve(ctx, settings.Config(r.Config), plan.Options{Purpose: purpose, StateHome: r.stateHome})
}

// connect returns the session of a command, which closes it.
func (r *registered) connect(ctx context.Context, purpose plan.Purpose, use plan.Use) (*plan.Session, error) {
	p, err := r.resolve(ctx, purpose)
	if err != nil {
		return nil, err
	}
	return p.Connect(use)
}

func (r *registered) Check(ctx context.Context) []adapter.Finding {
	session, err := r.connect(ctx, plan.ToCollect, plan.Use{FailsFast: true})
	if err != nil {
		return check.Unusable(r.described().Name, err)
	}
	defer session.Close()
	return check.All(ctx, session)
}

func (r *registered) Volume(ctx context.Context) (adapter.Volume, error) {
	session, err := r.connect(ctx, plan.ToRead, plan.Use{FailsFast: true})
	if err != nil {
		return adapter.Volume{}, err
	}
	defer session.Close()
	return volume.Estimate(ctx, session)
}

func (r *registered) Prove(ctx context.Context, o adapter.ProveOptions) (adapter.Proof, error) {
	session, err := r.connect(ctx, plan.ToVerify, plan.Use{})
	if err != nil {
		return adapter.Proof{}, err
	}
	defer session.Close()
	return verify.Range(ctx, session, o)
}

func (r *registered) Setup() (report.Document, error) {
	p, err := r.compile(plan.ToDescribe)
	if err = cmp.Or(setup.CheckReferences(p), err); err != nil {
		return report.Document{}, err
	}
	return setup.Page(p, assess.Needs()), nil
}

func (r *registered) Claims(ctx context.Context) (claims []string) {
	p, err := r.resolve(ctx, plan.ToCollect)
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

func (r *registered) Assess(ctx context.Context, progress func(share float64)) (adapter.Assessment, error) {
	session, err := r.connect(ctx, plan.ToRead, plan.Use{})
	if err != nil {
		return adapter.Assessment{}, err
	}
	defer session.Close()
	return assess.Run(ctx, session, progress)
}

// CheckIDs returns the ids of the checks that "lc_adapter assess" makes.
func CheckIDs() []string { return assess.CheckIDs() }
