package servicenow

import (
	"context"
	"errors"
	"os"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/term"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/health"
)

func (c *collector) Health() adapter.Health {
	h := adapter.Health{Name: c.Name}
	isRunning := len(c.runningFeeds()) > 0
	writesToTerminal := c.IsPreview() && term.IsTerminal(int(os.Stdout.Fd()))
	if isRunning && c.HasEnd() && !writesToTerminal {
		h.Progress = c.monitor.Progress()
	}
	select {
	case <-c.done:
		h.Troubles = []string{"the adapter has stopped"}
		if c.err != nil {
			h.Troubles[0] += ": " + c.err.Error()
		}
		return h
	default:
	}
	if !isRunning {
		h.Troubles = []string{"the adapter is starting"}
		return h
	}
	if c.store != nil && c.store.FlushError() != nil {
		h.Troubles = []string{"state cannot be saved: " + c.store.FlushError().Error()}
	}
	c.monitor.Report(&h)
	return h
}

func (c *collector) Metrics() prometheus.Collector { return c.metrics.Collector() }

func (c *collector) sendHeartbeats(ctx context.Context, heartbeat *health.Heartbeat) {
	for *c.Heartbeat > 0 && when.Sleep(ctx, *c.Heartbeat) == nil {
		heartbeat.Send(ctx, nil)
	}
}

// signOff sends the last statuses, so that the next run's ranges follow on, and
// so that an account which was locked does not pass for a clean stop.
func (c *collector) signOff(heartbeat *health.Heartbeat) {
	cause := context.Cause(c.reading)
	if !errors.Is(cause, ErrCredentials) {
		cause = nil
	}
	if *c.Heartbeat > 0 && (c.cloud == nil || c.cloud.Status().Away == nil) {
		heartbeat.Send(c.draining, cause)
	}
}
