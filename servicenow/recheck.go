package servicenow

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/kind"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/outlet"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/proof"
)

// rechecks holds a tail's past against its receipts, on a goroutine of its own,
// so that looking back never holds up looking forward.
type rechecks struct {
	feed         *feed
	outlet       *outlet.Outlet
	recheckers   []*proof.Rechecker // one for each selection under which it may have receipts
	lastFinished prometheus.Gauge

	backoff  backoff
	throttle when.Throttle
}

func newRechecks(f *feed, parts kind.Parts, out *outlet.Outlet) (*rechecks, error) {
	r := &rechecks{feed: f, outlet: out, lastFinished: parts.Metrics.LastRecheck(f.Name)}
	source, store := parts.Session.Source, parts.Store
	selections, err := proof.SelectionsOf(f.plan, f.Feed, store)
	shipper := source.Reader(f.Spec)
	for _, label := range slices.Sorted(maps.Keys(selections)) {
		s := selections[label]
		hasSameKeys := s.Spec.Table == f.Table && s.Spec.TimeField == f.TimeField && s.Spec.IDField == f.IDField
		if !s.IsFixed || !hasSameKeys {
			continue
		}
		r.recheckers = append(r.recheckers, &proof.Rechecker{
			Reader:  source.Reader(s.Spec),
			Shipper: shipper,
			Outlet:  out,
			Store:   store,
			Key:     f.Key,
			Label:   label,
			Window:  f.RecheckWindow,
			Amend:   func(repair state.Repair) { store.Amend(f.Key, repair.Amendments, repair.Losses) },
		})
	}
	return r, err
}

// run rechecks when the feed has first caught up, and then at each interval.
func (r *rechecks) run(ctx context.Context) error {
	select {
	case <-r.feed.caughtUp:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	for {
		if err := r.recheck(ctx); err != nil {
			return err
		}
		if err := when.Sleep(ctx, r.feed.Settings.RecheckInterval); err != nil {
			return err
		}
	}
}

// recheck makes one recheck, and tries until it is done or a run that has an end gives up.
func (r *rechecks) recheck(ctx context.Context) error {
	f := r.feed
	for r.backoff = (backoff{}); ; {
		if f.plan.HasEnd() { // So that the receipts take in all of this run.
			if err := f.outlet.Ledger.AwaitAcks(ctx); err != nil {
				return err
			}
		}
		var err error
		for _, rechecker := range r.recheckers {
			// An earlier query that the instance now refuses must not stop the others.
			err = cmp.Or(err, rechecker.Recheck(ctx))
		}
		if ctx.Err() != nil || stopsAdapter(err) {
			return cmp.Or(context.Cause(ctx), err)
		}
		if err == nil {
			f.status.SetRecheckError(nil)
			r.lastFinished.SetToCurrentTime()
			return nil
		}

		err = fmt.Errorf("recheck: %w", f.Explain(err))
		f.status.SetRecheckError(err)
		if r.throttle.Allow("failed", time.Hour) {
			f.log.Error("recheck failed; new rows still ship, and it goes on from where it stopped", "error", err)
		}
		wait, givesUp := r.backoff.fail(f.plan, err, false, f.Settings.RecheckInterval)
		if givesUp {
			return err
		}
		if err := when.Sleep(ctx, wait); err != nil {
			return err
		}
	}
}
