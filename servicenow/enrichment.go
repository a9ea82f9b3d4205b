package servicenow

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/usp"
)

// keepSummingUp sums up the releases that are over, and forgets what is no longer usual, until ctx ends.
func (c *collector) keepSummingUp(ctx context.Context) {
	for c.Preset != "" && when.Sleep(ctx, time.Minute) == nil {
		c.reportReleases(ctx, false)
		c.sweepBaseline()
	}
}

func (c *collector) sweepBaseline() {
	if c.Preset != "" {
		dropped := c.enricher.SweepBaseline(c.Client.Clock().Now())
		c.reportDropped(dropped, "habits of accounts and networks, which will count as new")
	}
}

// keepJudging sends the verdicts on events whose lookups have had to wait, until ctx ends.
func (c *collector) keepJudging(ctx context.Context) {
	c.enricher.KeepJudging(ctx, func(batch delivery.Batch) { c.sendBatch(c.draining, batch) })
}

// countGap takes one that passes no feed's outlet.
func (c *collector) countGap(gap delivery.Notice) {
	for _, f := range c.feeds {
		if f.Name == gap.Feed {
			f.outlet.Metrics.Gaps.WithLabelValues(gap.Reason).Inc()
		}
	}
}

// finishJudging leaves the events that still wait to the next start only after a stop on request,
// and only if they are saved.
// An adapter that has been locked out may not run again for long.
func (c *collector) finishJudging() {
	cause := context.Cause(c.reading)
	if errors.Is(cause, errStopped) && c.StateFile != "" {
		return
	}
	hasReachedEnd := cause == nil
	c.enricher.FinishJudging(c.draining, hasReachedEnd, func(batch delivery.Batch) { c.sendBatch(c.draining, batch) })
}

func (c *collector) reportReleases(ctx context.Context, isAtEnd bool) {
	if batch := c.enricher.Releases(isAtEnd, c.Client.Clock().Now()); len(batch.Events) > 0 {
		c.sendBatch(ctx, batch)
	}
}

// baseline is the body of the event that says that the watches know nothing yet.
type baseline struct {
	Adapter string `json:"adapter"`
	Detail  string `json:"detail"`
}

// reportNewBaseline sends that event, unless a watch of the preset has learnt its table or the event has had its ack.
func (c *collector) reportNewBaseline() {
	watches := slices.DeleteFunc(slices.Clone(c.feeds), func(f *feed) bool { return !f.IsPreset || !f.Settings.Watch })
	if c.StateFile == "" || len(watches) == 0 {
		return
	}
	key := watches[0].Key
	key.Feed = "baseline"
	told, _ := c.store.Memo(key) // The store has checked its file.
	if told != nil || slices.ContainsFunc(watches, func(f *feed) bool { return !f.isOptional }) {
		return
	}
	event := delivery.OwnEvent(catalog.BaselineEvent, c.began, baseline{
		Adapter: c.Name,
		Detail: "the adapter has started without saved state, so it treats whatever exists now as normal; " +
			"if this is not its first start, run lc_adapter assess",
	})
	c.sendBatch(c.draining, delivery.Batch{
		Events:  []usp.Event{event},
		Release: func() { c.store.RecordMemo(key, []byte("told")) },
	})
}
