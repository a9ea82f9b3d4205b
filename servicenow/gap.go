package servicenow

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/servicenow/internal/record"
	"github.com/uspadapters/usp-adapters/usp"
)

// These gaps come from LimaCharlie's side. A feed's own go through its outlet.

const rejectionInterval = time.Minute // between gap events

// reportRejections sends at most one gap event a minute for what the cloud has dropped.
func (c *collector) reportRejections(ctx context.Context) {
	for {
		select {
		case <-c.rejections.Noted():
		case <-ctx.Done():
			return
		}
		if c.reportRejected() && when.Sleep(ctx, rejectionInterval) != nil {
			return
		}
	}
}

// reportRejected reports whether there was anything to report.
func (c *collector) reportRejected() bool {
	rejected := c.rejections.Take()
	if rejected.Count == 0 {
		return false
	}
	c.lostEvents.Store(true)
	var names []string
	for _, f := range c.feeds {
		if rejected.Feeds[f.settings.Name] {
			names = append(names, f.settings.Name)
			f.outlet.Metrics.Gaps.WithLabelValues(delivery.RejectedByCloud).Inc()
			f.outlet.KeepLosses(state.Loss{Range: rejected.Times, InDoubt: true})
		}
	}
	gap := delivery.Notice{
		Type: delivery.GapEvent, Adapter: c.config.Name, Feed: strings.Join(names, ","), Times: rejected.Times, Reason: delivery.RejectedByCloud,
		Detail: fmt.Sprintf("LimaCharlie dropped events without saying which: %.200s", rejected.Reason), Count: rejected.Count,
	}
	gap.Log(c.log.With("feed", gap.Feed))
	c.sendNotices(c.draining, gap.Event(c.client.Clock().Now()))
	return true
}

// replaceRefused returns the gap event that stands for a record which the cloud keeps refusing for its size.
func (c *collector) replaceRefused(event usp.Event) usp.Event {
	c.lostEvents.Store(true)
	gap := delivery.Notice{
		Type: delivery.GapEvent, Adapter: c.config.Name, Feed: event.Type, Times: when.Second(event.Time.Unix()), Reason: delivery.RecordTooLarge,
		Detail: fmt.Sprintf("LimaCharlie keeps refusing this record of %d bytes for its size; leave its large column out of fields, or redact it", len(event.Payload)),
	}
	for _, f := range c.runningFeeds() {
		if f.settings.Name == event.Type {
			gap.Table = f.settings.Table
			gap.RecordID = fmt.Sprintf("%.200s", record.Text(msgp.Locate(f.settings.IDField, event.Payload)))
			f.outlet.Metrics.Gaps.WithLabelValues(gap.Reason).Inc()
			f.outlet.KeepLosses(state.Loss{Range: gap.Times, Dropped: 1})
		}
	}
	gap.Log(c.log.With("feed", gap.Feed))
	return gap.Event(c.client.Clock().Now())
}

// sendNotices ships events about the adapter, and reports whether the sink took
// them. A refusal stops nothing, and comes out of Wait in the end.
func (c *collector) sendNotices(ctx context.Context, events ...usp.Event) bool {
	err := c.notices.Send(ctx, delivery.Batch{Events: events})
	if errors.Is(err, delivery.ErrSink) {
		c.noticeErr.CompareAndSwap(nil, new(fmt.Errorf("a gap or status event was not sent: %w", err)))
		c.log.Error("a gap or status event was not sent", "error", err)
	}
	return err == nil
}
