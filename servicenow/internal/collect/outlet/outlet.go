// Package outlet takes the rows that a feed has chosen to ship, and gives them to
// its ledger as events, through its transforms. It also sends the feed's gaps and
// mismatches, and keeps the metrics of all three.
package outlet

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/clock"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/metrics"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
	"github.com/uspadapters/usp-adapters/usp"
)

// Outlet is one feed's way out. Set its fields before the first call.
type Outlet struct {
	Adapter, Feed, Table string
	Ledger               *delivery.Ledger
	Stage                transform.Stage
	Clock                *clock.Clock
	Metrics              metrics.Feed
	Log                  *slog.Logger
	// Annotate, unless it is nil, may give events new payloads before they pass the Stage.
	Annotate func(context.Context, []usp.Event) enrich.Annotation
	// Observe, unless it is nil, is given the first row of each shipment, as it came.
	Observe func(row []byte)
	// KeepLosses records lost rows, which the feed's receipts would otherwise count as delivered and still there.
	KeepLosses func(...state.Loss)

	dropped  atomic.Int64
	throttle when.Throttle
}

// NoteHidden counts, and warns of, rows that the instance counted and did not show. Only one goroutine may call it.
func (o *Outlet) NoteHidden(rows int) {
	o.Metrics.Hidden.Add(float64(rows))
	if rows > 0 && o.throttle.Allow("hidden", time.Hour) {
		o.Log.Warn("ACLs hide rows from this account, so they are not collected; if they are wanted, "+
			"grant it read access to them", "table", o.Table, "rows", rows)
	}
}

// Dropped is the number of records that were too large to read.
func (o *Outlet) Dropped() int { return int(o.dropped.Load()) }

// Shipment is some rows of a piece.
type Shipment struct {
	Piece    reader.Piece
	Rows     []record.Row
	Time     time.Time // of the events; zero for each row's own
	Remember bool      // the ledger is to record the rows' versions
}

// lists holds the slices of one batch. They are pooled, so that the next batch can use them again.
type lists struct {
	events   []usp.Event
	versions []state.Version
}

var spareLists = sync.Pool{New: func() any { return new(lists) }}

// Ship sends the rows, and releases the piece's page when that is no longer
// needed. If it fails, it has sent nothing and the page is still the caller's.
func (o *Outlet) Ship(ctx context.Context, s Shipment) error {
	page := s.Piece.Page
	if len(s.Rows) == 0 {
		page.Release()
		return nil
	}
	if s.Piece.Oversized {
		return o.reportOversized(ctx, s)
	}
	if o.Observe != nil {
		o.Observe(page.Record(s.Rows[0]))
	}
	l := spareLists.Get().(*lists) //nolint:forcetypeassert // The pool holds nothing else.
	for _, row := range s.Rows {
		l.events = append(l.events, usp.Event{Type: o.Feed, Time: s.timeOf(row), Payload: page.Record(row)})
		l.versions = append(l.versions, row.Version)
	}
	batch := delivery.Batch{
		Events: l.events,
		Release: func() {
			page.Release()
			clear(l.events)
			*l = lists{events: l.events[:0], versions: l.versions[:0]}
			spareLists.Put(l)
		},
	}
	if s.Remember {
		batch.Versions = l.versions
	}
	return o.Send(ctx, batch)
}

func (s Shipment) timeOf(row record.Row) time.Time {
	if s.Time.IsZero() {
		return time.Unix(row.At, 0)
	}
	return s.Time
}

// Send passes a batch of records through the transforms, and sends it.
func (o *Outlet) Send(ctx context.Context, batch delivery.Batch) error {
	batch.AreRecords = true
	asking := lookup.ForBatch(ctx)
	var annotation enrich.Annotation
	if o.Annotate != nil && len(batch.Events) > 0 {
		annotation = o.Annotate(asking, batch.Events)
	}
	releaseInput := batch.Release
	releaseOutput, failures := o.Stage.Apply(asking, batch.Events)
	batch.Release = func() {
		releaseOutput()
		releaseInput()
		if annotation.Delivered != nil {
			annotation.Delivered()
		}
	}
	if err := context.Cause(ctx); err != nil { // A stop may have cut the lookups short.
		return err
	}
	if err := o.ReportFailures(ctx, batch.Events, append(annotation.Failures, failures...)); err != nil {
		return err
	}
	if annotation.Shipping != nil {
		annotation.Shipping()
	}
	if err := o.Ledger.Send(ctx, batch); err != nil {
		return err
	}
	o.Metrics.Read.Add(float64(len(batch.Events)))
	return nil
}

// reportOversized sends a gap in place of a record. Its ack settles that record's version.
func (o *Outlet) reportOversized(ctx context.Context, s Shipment) error {
	row := s.Rows[0]
	times := when.Second(s.timeOf(row).Unix())
	batch := delivery.Batch{Release: func() { o.KeepLosses(state.Loss{Range: times, Dropped: 1}) }}
	if s.Remember {
		batch.Versions = []state.Version{row.Version}
	}
	err := o.Report(ctx, batch, delivery.Notice{
		Type:     catalog.GapEvent,
		Reason:   delivery.RecordTooLarge,
		Times:    times,
		RecordID: string(s.Piece.ID(row)),
		Detail:   "the record is over max_record_bytes; raise that, or leave its large column out of fields",
	})
	if err == nil {
		o.dropped.Add(1)
		s.Piece.Release()
	}
	return err
}

// Report logs notices about the feed, and sends them as the events of a batch.
func (o *Outlet) Report(ctx context.Context, batch delivery.Batch, notices ...delivery.Notice) error {
	for i := range notices {
		n := &notices[i]
		n.Adapter = o.Adapter
		n.Feed = o.Feed
		n.Table = o.Table
		n.Log(o.Log)
		batch.Events = append(batch.Events, n.Event(o.Clock.Now()))
	}
	if err := o.Ledger.Send(ctx, batch); err != nil {
		return err
	}
	for _, n := range notices {
		if n.Type == catalog.GapEvent {
			o.Metrics.Gaps.WithLabelValues(n.Reason).Inc()
		} else {
			o.Metrics.Mismatches.WithLabelValues(n.Reason).Add(float64(n.Count))
		}
	}
	return nil
}

var mismatchDetails = map[string]string{
	delivery.RowsAppeared: "appeared in time that had been collected, " +
		"later than checkpoint_lag and late_window allow; those that the feed's query matches have now been shipped",
	delivery.RowsVanished: "were delivered and are no longer on the instance; lc_adapter verify --cloud names them",
	delivery.RowsHidden: "can no longer be read by this account: they are hidden or, " +
		"if the instance gives no counts, may be gone",
	delivery.RowsExpired: "were delivered, and have been removed at an age that the instance's own settings explain",
}

// Mismatches returns a notice for each reason that has rows.
func Mismatches(rowsByReason map[string]reader.Span) (notices []delivery.Notice) {
	for _, reason := range delivery.MismatchReasons {
		if span := rowsByReason[reason]; span.Rows > 0 {
			notices = append(notices, delivery.Notice{
				Type:   catalog.MismatchEvent,
				Reason: reason,
				Times:  span.Range,
				Count:  span.Rows,
				Detail: fmt.Sprintf("%d row(s) %s", span.Rows, mismatchDetails[reason]),
			})
		}
	}
	return notices
}
