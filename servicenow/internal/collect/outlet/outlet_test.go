package outlet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/clock"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/metrics"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
	"github.com/uspadapters/usp-adapters/usp"
)

// textSink keeps events as text, and the ack function of the last batch.
type textSink struct {
	text    string
	ack     func(int)
	refusal error
}

func (s *textSink) Ship(_ context.Context, events []usp.Event, acked func(int)) error {
	for _, event := range events {
		body, _ := event.JSON()
		s.text += fmt.Sprintf("%s %d %s", event.Type, event.Time.Unix(), body)
	}
	s.ack = acked
	return s.refusal
}

func outletTo(sink *textSink, store *state.Store) *Outlet {
	return &Outlet{
		Adapter: "test", Feed: "users", Table: "sys_user", Clock: &clock.Clock{}, Log: slog.New(slog.DiscardHandler),
		Ledger: delivery.NewLedger(delivery.Options{Sink: sink, Store: store}), Metrics: metrics.New().Feed("users", nil, nil),
		KeepLosses: func(...state.Loss) {},
	}
}

func oneRow() Shipment {
	page := &tableapi.Page{}
	page.Add([]byte(`{"id":"a","at":"1970-01-01 00:01:00","pin":"1234"}`), &record.Layout{IDField: "id", TimeField: "at"})
	return Shipment{Piece: reader.Piece{Page: page}, Rows: page.Rows, Remember: true}
}

func TestRowBecomesAnEventAndIsRememberedOnItsAck(t *testing.T) {
	redactor, err := transform.NewRedactor([]transform.Rule{{Field: "pin"}})
	expect.NoError(t, err)
	for _, tt := range []struct {
		name       string
		change     func(*Outlet, *Shipment)
		want       string
		remembered int
	}{
		{"verbatim", func(*Outlet, *Shipment) {}, `^users 60 \{"id":"a","at":"1970-01-01 00:01:00","pin":"1234"\}$`, 1},
		{"snapshot", func(_ *Outlet, s *Shipment) { s.Time, s.Remember = time.Unix(99, 0), false }, `^users 99 \{"id":"a"`, 0},
		{"redacted", func(o *Outlet, _ *Shipment) {
			o.Stage = transform.Stage{Masking: transform.Masking{Redactor: redactor}}
		}, `^users 60 .*"pin":"\[redacted\]"\}$`, 1},
		{"oversized", func(_ *Outlet, s *Shipment) { s.Piece.Oversized = true }, `^servicenow_adapter_gap .*"feed":"users".*"record_too_large".*"record_id":"a"\}$`, 1},
	} {
		t.Run(tt.name, func(t *testing.T) {
			sink, store, shipment := &textSink{}, state.InMemory(), oneRow()
			o := outletTo(sink, store)
			remembered := func() (n int) {
				_, err := store.Load(state.Key{}, func(state.Version) { n++ })
				expect.NoError(t, err)
				return n
			}
			tt.change(o, &shipment)
			expect.NoError(t, o.Ship(t.Context(), shipment))
			expect.Text(t, "the event", sink.text, tt.want)
			expect.Equal(t, "versions before the ack", remembered(), 0)
			expect.Equal(t, "the page is held until the ack", shipment.Piece.Size() > 0, !shipment.Piece.Oversized)
			sink.ack(1)
			expect.Equal(t, "versions after the ack", remembered(), tt.remembered)
			expect.Equal(t, "bytes in the page", shipment.Piece.Size(), 0)
			expect.Equal(t, "it counts as dropped", o.Dropped() == 1, shipment.Piece.Oversized)
		})
	}
}

func TestRefusedShipmentLeavesThePageWithTheCaller(t *testing.T) {
	for _, isOversized := range []bool{false, true} {
		o, shipment := outletTo(&textSink{refusal: io.ErrClosedPipe}, nil), oneRow()
		shipment.Piece.Oversized = isOversized
		expect.Equal(t, "the error is the sink's", errors.Is(o.Ship(t.Context(), shipment), delivery.ErrSink), true)
		expect.Equal(t, "rows in the page", len(shipment.Piece.Rows), 1)
		expect.Equal(t, "records dropped", o.Dropped(), 0)
	}
}
