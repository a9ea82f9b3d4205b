package servicenow

import (
	"cmp"
	"context"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/problem"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/inspect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/tableapi"
)

// defaultVerifyEnd leaves the slowest preset feed the time to poll, and LimaCharlie the time to store.
const defaultVerifyEnd = "-20m"

func (r *registered) Prove(ctx context.Context, o adapter.ProveOptions) (adapter.Proof, error) {
	written := r.Config
	written.Latest = cmp.Or(written.Latest, defaultVerifyEnd)
	if err := written.validateProving(o, r.Latest == ""); err != nil {
		return adapter.Proof{}, adapter.Mark(ErrConfig, err)
	}
	resolved, err := written.resolved(ctx)
	if err != nil {
		return adapter.Proof{}, err
	}
	config := resolved.expanded()
	latest, _ := when.ParseMoment(config.Latest) // Validate has parsed it.
	config.Latest = ""                           // The feeds and the state are those of the service, and not of a past range.

	options, err := config.clientOptions(written)
	if err != nil {
		return adapter.Proof{}, err
	}
	log := config.logger().With("adapter", config.Name)
	options.Login.OneTry = true // Failed logins add up with those of the service.
	options.Log, options.Budget = log, tableapi.NewBudget()
	options.Budget.SetLimits(config.limits(), log)

	a := config.describe(nil)
	a.Client = tableapi.New(options)
	defer a.Client.Close()
	a.Source = reader.NewSource(a.Client, config.MaxConcurrentRequests)
	return inspect.Verify(ctx, a, inspect.VerifyOptions{ProveOptions: o, Latest: latest, Log: log})
}

// validateProving lists what verify needs beyond a valid config.
func (c Config) validateProving(o adapter.ProveOptions, hasDefaultEnd bool) error {
	var problems problem.List
	if c.Earliest == "" {
		problems.Addf("earliest", "is required: say where the range begins, as in earliest=2026-03-01 latest=2026-04-01")
	}
	earliest, errEarliest := when.ParseMoment(c.Earliest)
	latest, _ := when.ParseMoment(c.Latest)
	if now := time.Now(); hasDefaultEnd && errEarliest == nil && !earliest.At(now).Before(latest.At(now)) {
		problems.Addf("earliest", "must be before latest, which is %s unless you set it: go further back, or add latest=-1m", defaultVerifyEnd)
	}
	if o.Cloud && !c.usesCloud() {
		problems.Addf("output", "is stdout, so LimaCharlie stores nothing for --cloud to compare with: leave out one of the two")
	}
	if !o.Cloud && !c.hasStateDir() {
		problems.Addf("state_dir", "is required, as the receipts are kept there: give the service's, or use --cloud, which needs none")
	}
	if o.Resend && o.Stdout == nil && !c.usesCloud() {
		problems.Addf("output", "is stdout, so the rows that --resend ships would be mixed into the JSON: leave out --json")
	}
	return problems.Err()
}
