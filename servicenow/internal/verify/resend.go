package verify

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/servicenow/internal/metrics"
	"github.com/uspadapters/usp-adapters/servicenow/internal/outlet"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/proof"
	"github.com/uspadapters/usp-adapters/servicenow/internal/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
	"github.com/uspadapters/usp-adapters/usp"
)

// resender ships the rows that verify finds missing, as their feeds would have.
type resender struct {
	verifier  *verifier
	sink      delivery.Sink
	close     func()
	directory *transform.Directory
	acked     atomic.Int64
}

// newResender calls stop if the sink refuses the adapter or one of its rows.
func newResender(ctx context.Context, v *verifier, stop func(error)) (*resender, error) {
	r := &resender{verifier: v, directory: transform.NewDirectory(v.Source, v.QueryNoDomain, v.log)}
	if !v.UsesCloud() {
		lines := delivery.NewLines(v.options.Stdout, false, stop)
		r.sink, r.close = lines, lines.Close
		return r, nil
	}
	if err := usp.Verify(ctx, v.ClientOptions); err != nil { // A client would go on trying for ever.
		return nil, delivery.CloudError(err)
	}
	client, err := usp.Open(v.ClientOptions, usp.Hooks{
		Logger:   v.log,
		Refused:  func(err error) { stop(delivery.CloudError(err)) },
		Rejected: func(reason string) { stop(fmt.Errorf("LimaCharlie dropped a row that was sent again: %.200s", reason)) },
		Replace: func(event usp.Event) usp.Event {
			stop(fmt.Errorf("LimaCharlie refuses a %s row of %s for its size: leave its large column out of fields", event.Type, when.Format(event.Time.Unix())))
			return usp.Event{}
		},
	})
	if err != nil {
		return nil, err
	}
	r.sink, r.close = client, client.Close
	return r, nil
}

// ship returns once the rows have acks.
func (r *resender) ship(ctx context.Context, f *plan.Feed, keys []reader.Key) error {
	v, stage := r.verifier, f.Transforms
	if f.HasContext {
		stage.Directory = r.directory
	}
	out := &outlet.Outlet{
		Adapter: v.Name, Feed: f.Name, Table: f.Table, Stage: stage, KeepLosses: func(...state.Loss) {},
		Ledger: delivery.NewLedger(delivery.Options{Sink: r.sink, OnAck: func(n int) { r.acked.Add(int64(n)) }}),
		Clock:  v.Source.Clock(), Metrics: metrics.New().Feed(f.Name, nil, nil), Log: v.log.With("feed", f.Name),
	}
	err := proof.ShipKeys(ctx, v.Source.Reader(f.Spec), out, keys)
	if err != nil {
		return fmt.Errorf("resend rows of feed %q: %w", f.Name, cmp.Or(context.Cause(ctx), err))
	}
	return out.Ledger.AwaitAcks(ctx)
}

func (r *resender) sent() int { return int(r.acked.Load()) }
