package supervisor

import (
	"context"
	"errors"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/host/load"
)

// What becomes of the config in effect when a new one is refused.
const (
	oldKeepsRunning = "the old one keeps running"
	oldHasStopped   = "the old one has stopped"
)

// resolve returns the plan whose jobs are to run, if it has no problems. For a
// managed plan that is the record's, with its etag.
func (s *Supervisor) resolve(ctx context.Context, local *load.Plan) (plan *load.Plan, etag string, err error) {
	err = local.Report()
	if err != nil || local.Managed == nil {
		return local, "", err
	}
	plan, etag, err = local.Managed.Fetch(ctx, "")
	if err != nil {
		return nil, "", errors.Join(err, local.Managed.Doubts.Err())
	}
	return plan, etag, s.reportFetched(local.Managed, plan)
}

// reportFetched returns the problems of a record's plan. If it has none, it is printed where show_config asks for that.
func (s *Supervisor) reportFetched(managed *load.Managed, plan *load.Plan) error {
	if err := plan.Report(); err != nil {
		return err
	}
	if managed.Show {
		return plan.Print(s.stderr)
	}
	return nil
}

// reload reads the host's config and what it refers to again, and swaps the adapters that have changed.
func (s *Supervisor) reload(ctx context.Context) {
	s.log.Info("reloading the config")
	err := s.tryReload(ctx)
	if err != nil && ctx.Err() == nil {
		s.log.Error("the new config was refused; "+oldKeepsRunning, "error", err)
	}
}

func (s *Supervisor) tryReload(ctx context.Context) error {
	local, err := s.local.Reread()
	if err != nil {
		return err
	}
	plan, etag, err := s.resolve(ctx, local)
	if err != nil {
		return err
	}
	next, err := s.open(ctx, plan)
	if err != nil {
		return err
	}
	if err := verify(ctx, next); err != nil {
		return err
	}

	s.log = plan.Logger()
	if local.Healthcheck != s.local.Healthcheck {
		s.log.Warn("healthcheck has changed, which takes a restart")
	}
	s.local = local
	s.runningETag, s.judgedETag = etag, etag
	counts := s.swap(ctx, next)
	s.log.Info("the config was reloaded",
		"unchanged", counts.unchanged, "changed", counts.changed, "added", counts.added, "removed", counts.removed)
	return nil
}

// followRecord swaps to the managed record if it has changed and both ends
// accept it, and reports whether it did.
func (s *Supervisor) followRecord(ctx context.Context, otherwise string) bool {
	if s.local.Managed == nil {
		return false
	}
	plan, etag, err := s.local.Managed.Fetch(ctx, s.judgedETag)
	if err != nil && ctx.Err() == nil {
		s.log.Warn("cannot look for a new config; "+otherwise, "error", err)
	}
	if plan == nil {
		return false
	}
	next, final, err := s.tryRecord(ctx, plan)
	if final {
		s.judgedETag = etag
	}
	if err != nil {
		if ctx.Err() == nil {
			s.log.Error("the new managed config was refused; "+otherwise, "error", err)
		}
		return false
	}
	s.log = plan.Logger()
	s.runningETag = etag
	if next[0].started() {
		s.log.Info("the managed record was saved again with the same settings")
		return false
	}
	s.log.Info("switching to the new managed config; the feeds that it keeps go on from their last acks")
	s.swap(ctx, next)
	return true
}

// tryRecord opens and verifies a record's adapter. The verdict is final unless it is worth trying again.
func (s *Supervisor) tryRecord(ctx context.Context, plan *load.Plan) (next []*worker, final bool, err error) {
	if err := s.reportFetched(s.local.Managed, plan); err != nil {
		return nil, true, err
	}
	next, err = s.open(ctx, plan)
	if err != nil {
		return nil, false, err // It may lack only a secret that is yet to be stored.
	}
	// What a service refused is not tried again, lest its password lock the account.
	err = verify(ctx, next)
	final = err == nil || errors.Is(err, adapter.ErrConfig) || errors.Is(err, adapter.ErrCredentials)
	return next, final, err
}
