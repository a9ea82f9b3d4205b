package verify

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/metrics"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/outlet"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/proof"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/usp"
)

// resender ships the rows that verify finds missing, as their feeds would have.
type resender struct {
	verifier *verifier
	sink     delivery.Sink
	close    func()
	enricher *enrich.Enricher
	acked    atomic.Int64
}

// newResender opens the config's sink. It calls stop if the sink refuses the adapter or one of its rows.
func newResender(ctx context.Context, v *verifier, stop func(error)) (*resender, error) {
	enricher, err := enrich.New(v.Plan, v.Source, nil)
	if err != nil {
		return nil, err
	}
	r := &resender{verifier: v, enricher: enricher}
	if !v.UsesCloud() {
		lines := delivery.NewLines(v.options.Stdout, v.Name, false, stop)
		r.sink, r.close = lines, lines.Close
		return r, nil
	}
	if err := usp.Verify(ctx, v.ClientOptions); err != nil { // A client would go on trying for ever.
		return nil, delivery.CloudError(err)
	}
	client, err := usp.Open(v.ClientOptions, usp.Hooks{
		Logger:  v.log,
		Refused: func(err error) { stop(delivery.CloudError(err)) },
		Rejected: func(reason string) {
			stop(fmt.Errorf("LimaCharlie dropped a row that was sent again: %.200s", reason))
		},
		Replace: func(event usp.Event) usp.Event {
			stop(fmt.Errorf("LimaCharlie refuses a %s row of %s for its size: leave its large column out of fields",
				event.Type, when.Format(event.Time.Unix())))
			return usp.Event{}
		},
	})
	if err != nil {
		return nil, err
	}
	r.sink, r.close = client, client.Close
	return r, nil
}

// resend ships what a part lacks, and once that has acks tells the service, so that it does not ship it again.
func (r *resender) resend(ctx context.Context, f *plan.Feed, part when.Range, found *comparison) error {
	if len(found.toResend) == 0 && !found.needsRepair {
		return nil
	}
	out := r.outletOf(f)
	err := r.shipNamed(ctx, f, out, found.toResend)
	if err == nil {
		err = r.repairReceipts(ctx, f, out, part)
	}
	if err != nil {
		return fmt.Errorf("resend rows of feed %q: %w", f.Name, cmp.Or(context.Cause(ctx), err))
	}
	return nil
}

// shipNamed ships the missing rows whose ids are known. Where the receipts are the evidence, those are only
// the rows of the late window: repairReceipts ships the older ones.
func (r *resender) shipNamed(ctx context.Context, f *plan.Feed, out *outlet.Outlet, missing []reader.Key) error {
	v := r.verifier
	var keys []reader.Key
	var inWindow []state.Version
	for _, key := range missing {
		isInWindow := v.receipts.feed == f && v.receipts.window.Contains(key.At)
		if isInWindow {
			inWindow = append(inWindow, key.Version)
		}
		if isInWindow || v.options.Cloud {
			keys = append(keys, key)
		}
	}
	if err := proof.ShipKeys(ctx, v.Source.Reader(f.Spec), out, keys); err != nil {
		return err
	}
	if err := out.Ledger.AwaitAcks(ctx); err != nil {
		return err
	}
	if len(inWindow) == 0 {
		return nil
	}
	return state.PostSeen(v.StateFile, f.Key, inWindow)
}

// repairReceipts does for a part what a recheck would, and posts the repairs for the service.
func (r *resender) repairReceipts(ctx context.Context, f *plan.Feed, out *outlet.Outlet, part when.Range) error {
	v := r.verifier
	if hasReceipts := v.receipts.feed == f; !hasReceipts {
		return nil
	}
	for label, selection := range v.receipts.selections {
		if selection.Spec.Table != f.Table || selection.Spec.TimeField != f.TimeField {
			continue
		}
		var repairs []state.Repair
		rechecker := proof.Rechecker{
			Reader: v.receipts.readerOf(label),
			Outlet: out,
			Store:  v.store,
			Key:    f.Key,
			Label:  label,
			Amend:  func(repair state.Repair) { repairs = append(repairs, repair) },
		}
		if !v.options.Cloud { // Otherwise LimaCharlie has every row by now.
			rechecker.Shipper = v.Source.Reader(f.Spec)
		}
		if err := rechecker.Repair(ctx, part); err != nil {
			return err
		}
		for _, repair := range repairs {
			if err := state.PostRepair(v.StateFile, f.Key, repair); err != nil {
				return fmt.Errorf("the rows were sent, but a recheck will send them again: %w", err)
			}
		}
	}
	return nil
}

func (r *resender) outletOf(f *plan.Feed) *outlet.Outlet {
	v, stage := r.verifier, f.Transforms
	if f.HasContext {
		stage.Directory = r.enricher.Directory
	}
	countAcks := func(n int) { r.acked.Add(int64(n)) }
	return &outlet.Outlet{
		Adapter:    v.Name,
		Feed:       f.Name,
		Table:      f.Table,
		Ledger:     delivery.NewLedger(delivery.Options{Sink: r.sink, OnAck: countAcks}),
		Stage:      stage,
		Clock:      v.Source.Clock(),
		Metrics:    metrics.New().Feed(f.Name, nil, nil),
		Log:        v.log.With("feed", f.Name),
		Annotate:   r.enricher.AnnotatorOf(f),
		KeepLosses: func(...state.Loss) {},
	}
}

// reportReleases sends an event for each release of which rows were sent, because the rules pass over such rows.
// It first judges the rows that await a lookup.
func (r *resender) reportReleases(ctx context.Context) (err error) {
	ledger := delivery.NewLedger(delivery.Options{Sink: r.sink})
	send := func(batch delivery.Batch) { err = cmp.Or(err, ledger.Send(ctx, batch)) }
	r.enricher.FinishJudging(ctx, true, send)
	if batch := r.enricher.Releases(true, r.verifier.Source.Clock().Now()); len(batch.Events) > 0 {
		send(batch)
	}
	return cmp.Or(err, ledger.AwaitAcks(ctx))
}

func (r *resender) sent() int { return int(r.acked.Load()) }
