package supervisor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/host/load"
)

const verifyLimit = 3 * time.Minute

// open returns a worker for each of a plan's jobs: the one that is there
// already if nothing has changed, and otherwise one that is opened and not started.
func (s *Supervisor) open(ctx context.Context, plan *load.Plan) ([]*worker, error) {
	if err := plan.RememberAddresses(); err != nil {
		return nil, err
	}
	var next []*worker
	var claims [][]string
	for _, job := range plan.Jobs {
		w := newWorker(ctx, job)
		next = append(next, w)
		claims = append(claims, w.claims)
	}
	if shared := load.SharedPositions(plan.Jobs, claims); len(shared) > 0 {
		return nil, adapter.Mark(adapter.ErrConfig, shared)
	}
	findPredecessors(next, slices.Concat(s.workers, s.retired))
	if err := s.refuseMovedPositions(next); err != nil {
		return nil, err
	}

	for i, w := range next {
		if w.changesNothing() {
			next[i] = w.predecessor
			continue
		}
		if err := w.open(ctx); err != nil {
			return nil, errors.Join(err, release(ctx, next))
		}
	}
	return next, nil
}

// refuseMovedPositions fails if an adapter would take a position from one that
// it does not replace, as only a predecessor hands its positions over.
func (s *Supervisor) refuseMovedPositions(next []*worker) error {
	for _, w := range next {
		for _, holder := range s.workers {
			moved := common(w.claims, holder.claims)
			if holder != w.predecessor && len(moved) > 0 {
				err := fmt.Errorf("%s would move from one adapter to another, which a reload cannot do: "+
					"restart instead", moved[0])
				return adapter.Mark(adapter.ErrConfig, err)
			}
		}
	}
	return nil
}

// verify has each new worker prove that both ends accept it. If one cannot, all are released.
func verify(ctx context.Context, next []*worker) error {
	for _, w := range next {
		verifier, ok := w.instance.(adapter.Verifier)
		if !ok || w.started() {
			continue
		}
		limited, cancel := context.WithTimeout(ctx, verifyLimit)
		err := verifier.Verify(limited)
		cancel()
		if err == nil {
			continue
		}
		if w.job.Origin != "" {
			err = fmt.Errorf("%s: %w", w.job.Origin, err)
		}
		return errors.Join(err, release(ctx, next))
	}
	return nil
}

// release shuts down the workers that were opened and never started.
func release(ctx context.Context, workers []*worker) error {
	var errs []error
	for _, w := range workers {
		if w.instance != nil && !w.started() {
			errs = append(errs, w.instance.Shutdown(ctx))
		}
	}
	return errors.Join(errs...)
}

// swapCounts say what a swap did with the adapters.
type swapCounts struct{ unchanged, changed, added, removed int }

// swap stops the workers that are not among next, and then starts those that are new.
func (s *Supervisor) swap(ctx context.Context, next []*worker) (counts swapCounts) {
	isReplaced := func(old *worker) bool {
		return slices.ContainsFunc(next, func(w *worker) bool { return w.predecessor == old })
	}
	var leaving, drainingForGood []*worker
	for _, old := range s.workers {
		if slices.Contains(next, old) {
			counts.unchanged++
			continue
		}
		if !isReplaced(old) && old.running() {
			drainingForGood = append(drainingForGood, old)
		}
		leaving = append(leaving, old)
		old.stop()
	}
	for _, old := range leaving {
		_ = old.wait() // It is logged, and a successor sends again what lacks an ack.
	}
	for _, old := range drainingForGood {
		old.removalErr = old.wait()
	}
	if ctx.Err() != nil && len(s.workers) > 0 {
		_ = release(ctx, next) // The process is stopping, and its outcome is that of the workers that ran.
		return counts
	}

	s.retired = slices.DeleteFunc(s.retired, isReplaced)
	for _, old := range leaving {
		if isReplaced(old) {
			counts.changed++
			continue
		}
		counts.removed++
		old.removed = true
		s.retired = append(s.retired, old)
	}
	counts.added = len(next) - counts.unchanged - counts.changed

	var instances []adapter.Instance
	for _, w := range next {
		if !w.started() {
			w.start(ctx, s.stopped)
		}
		instances = append(instances, w.instance)
	}
	s.workers = next
	s.watch(instances...)
	return counts
}
