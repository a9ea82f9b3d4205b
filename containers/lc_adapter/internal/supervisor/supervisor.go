// Package supervisor starts, watches, swaps and stops the adapters of a process.
// It takes a plan from package load, wherever that plan's config came from, and
// gives the reason for which its adapters stopped.
//
// A new config, from a reload or from LimaCharlie, replaces the running one only
// when all of its adapters have been opened and have proved themselves.
package supervisor

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/host/load"
)

const fetchInterval = time.Minute

// Supervisor runs the adapters of one process. Its methods are for one goroutine.
type Supervisor struct {
	stderr io.Writer // takes the configs that show_config prints
	watch  func(...adapter.Instance)
	local  *load.Plan // what the host says: the adapters, or where to fetch one
	log    *slog.Logger

	opened  []*worker // by Open, and yet to be started
	workers []*worker // those of the config in effect, running or not
	retired []*worker // those that a reload removed, whose positions a later one may want back
	stopped chan struct{}

	runningETag string // of the managed record in effect
	judgedETag  string // of the last record that was taken up, or refused for good
}

// Open opens all of a plan's adapters, so that a fault in any config shows
// before anything is read. Either Run or Close must follow.
func Open(ctx context.Context, plan *load.Plan, stderr io.Writer) (*Supervisor, error) {
	s := &Supervisor{stderr: stderr, local: plan, stopped: make(chan struct{}, 1)}
	plan, etag, err := s.resolve(ctx, plan)
	if err != nil {
		return nil, err
	}
	s.log = plan.Logger()
	s.runningETag, s.judgedETag = etag, etag
	s.opened, err = s.open(ctx, plan)
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Logger writes as the first adapter does.
func (s *Supervisor) Logger() *slog.Logger { return s.log }

// Close releases the adapters of a supervisor that is not to be run.
func (s *Supervisor) Close(ctx context.Context) error { return release(ctx, s.opened) }

// Run runs the adapters until each has stopped or ctx ends, and returns their
// errors, which it has logged. A signal on reloads has the config read again.
// watch is given the adapters once they have started, and again after each swap.
func (s *Supervisor) Run(ctx context.Context, reloads <-chan os.Signal, watch func(...adapter.Instance)) error {
	s.watch = watch
	s.swap(ctx, s.opened)
	s.opened = nil
	fetches := time.NewTicker(fetchInterval)
	defer fetches.Stop()
	for ctx.Err() == nil && s.goesOn(ctx) {
		select {
		case <-ctx.Done():
		case <-s.stopped:
		case <-reloads:
			s.reload(ctx)
		case <-fetches.C:
			s.followRecord(ctx, oldKeepsRunning)
		}
	}

	var errs []error
	for _, w := range s.workers {
		errs = append(errs, w.wait())
	}
	for _, w := range s.retired {
		errs = append(errs, w.removalErr)
	}
	return errors.Join(errs...)
}

// goesOn reports whether the process has anything left to do.
func (s *Supervisor) goesOn(ctx context.Context) bool {
	if slices.ContainsFunc(s.workers, (*worker).running) {
		return true
	}
	if s.local.Managed == nil {
		return false
	}
	only := s.workers[0]
	if errors.Is(only.wait(), adapter.ErrCredentials) {
		// A record whose password was refused ahead of its time may be the right one now.
		s.judgedETag = s.runningETag
		return s.followRecord(ctx, oldHasStopped)
	}
	// The record asked for this run to end, and not for the service to.
	return only.job.EndedByRecord
}
