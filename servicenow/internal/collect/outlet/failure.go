package outlet

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
	"github.com/uspadapters/usp-adapters/usp"
)

// ReportFailures sends one gap for the events whose masking has failed, and one for those whose enrichment has.
// The events are as they ship.
func (o *Outlet) ReportFailures(ctx context.Context, events []usp.Event, failures []transform.Failure) error {
	if len(failures) == 0 {
		return nil
	}
	var ofMasking, ofEnrichment []transform.Failure
	for _, f := range failures {
		if f.IsOfMasking {
			ofMasking = append(ofMasking, f)
		} else {
			ofEnrichment = append(ofEnrichment, f)
		}
	}

	var notices []delivery.Notice
	if len(ofMasking) > 0 {
		const what = "could not be masked, so only their ids and times ship; read them on the instance"
		notices = append(notices, o.noticeOf(delivery.MaskingFailed, what, events, ofMasking))
	}
	if len(ofEnrichment) > 0 {
		const what = "ship masked, but without keys that the adapter adds, so rules may miss them"
		notices = append(notices, o.noticeOf(delivery.EnrichmentFailed, what, events, ofEnrichment))
	}
	return o.Report(ctx, delivery.Batch{}, notices...)
}

func (o *Outlet) noticeOf(reason, what string, events []usp.Event, failures []transform.Failure) delivery.Notice {
	first := failures[0]
	fault, isPanic := errors.AsType[*transform.Panic](first.Err)
	if isPanic && o.throttle.Allow(reason, time.Hour) {
		o.Log.Error("a row has met a fault in the adapter; please report this, with its stack",
			"error", fault, "stack", string(fault.Stack))
	}
	times := when.Second(events[first.Event].Time.Unix())
	for _, f := range failures {
		times = times.Union(when.Second(events[f.Event].Time.Unix()))
	}
	firstID := record.Text(msgp.Locate(catalog.ID, events[first.Event].Payload))
	return delivery.Notice{
		Type:     catalog.GapEvent,
		Reason:   reason,
		Times:    times,
		Count:    len(failures),
		RecordID: fmt.Sprintf("%.200s", firstID),
		Detail:   fmt.Sprintf("%d row(s) %s (%v)", len(failures), what, first.Err),
	}
}
