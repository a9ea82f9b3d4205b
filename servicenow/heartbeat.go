package servicenow

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/usp"
)

// statusBody is the event that says how one feed is doing.
type statusBody struct {
	Adapter string `json:"adapter"`
	Feed    string `json:"feed"`
	Table   string `json:"table"`
	State   string `json:"state"` // ok, waiting (for its first poll), failing, behind or absent
	Error   string `json:"error,omitempty"`

	RecheckError string     `json:"recheck_error,omitempty"`
	Bottleneck   bottleneck `json:"bottleneck,omitempty"`
	CaughtUpAt   string     `json:"caught_up_at,omitempty"`

	*tailProgress // nil for a snapshot or a watch
}

// tailProgress is a tail's position, and what it has shipped of the half-open range
// for which the lag has passed since the last status. The ranges of one run
// follow on from each other.
type tailProgress struct {
	Position    string `json:"position"`
	LagSeconds  int64  `json:"lag_seconds"`
	TimeField   string `json:"timestamp_field"`
	From        string `json:"from"`
	To          string `json:"to"`
	Records     int    `json:"records"`
	LateRecords int    `json:"late_records"` // of earlier ranges
	HiddenRows  int    `json:"hidden_rows"`  // met since the last status
}

// heartbeat sends the status events of a collector. One goroutine may use it at a time.
type heartbeat struct {
	collector *collector
	reported  []delivery.Mark // of each feed, in its last status
}

// newHeartbeat must be called before the feeds run.
func newHeartbeat(c *collector) *heartbeat { return &heartbeat{c, c.marks()} }

func (c *collector) marks() (marks []delivery.Mark) {
	for _, f := range c.feeds {
		marks = append(marks, f.outlet.Ledger.Position())
	}
	return marks
}

func (h *heartbeat) run(ctx context.Context) {
	interval := *h.collector.config.Heartbeat
	for interval > 0 && when.Sleep(ctx, interval) == nil {
		h.send(ctx, nil)
	}
}

// signOff sends the last statuses, so that the next run's ranges follow on, and
// so that an account which was locked does not pass for a clean stop.
func (h *heartbeat) signOff(ctx context.Context) {
	c := h.collector
	cause := context.Cause(c.reading)
	if !errors.Is(cause, ErrCredentials) {
		cause = nil
	}
	if *c.config.Heartbeat > 0 && (c.cloud == nil || c.cloud.Status().Away == nil) {
		h.send(ctx, cause)
	}
}

// send ships one status for each feed. stopErr, unless it is nil, is why they all stop.
func (h *heartbeat) send(ctx context.Context, stopErr error) {
	c := h.collector
	marks := c.marks()
	var events []usp.Event
	for i, f := range c.feeds {
		body := c.statusOf(f, stopErr)
		if f.settings.isTail() {
			body.tailProgress = f.progressBetween(h.reported[i], marks[i])
		}
		events = append(events, delivery.OwnEvent(delivery.StatusEvent, c.client.Clock().Now(), body))
	}
	if c.sendNotices(ctx, events...) {
		h.reported = marks
	}
}

func (c *collector) statusOf(f *feed, stopErr error) statusBody {
	s := f.status.read()
	body := statusBody{Adapter: c.config.Name, Feed: f.settings.Name, Table: f.settings.Table, State: "ok"}
	switch err := cmp.Or(stopErr, s.err); {
	case s.isAbsent:
		body.State = "absent"
		return body
	case err != nil:
		body.State, body.Error = "failing", err.Error()
	case s.losing >= losingSamples:
		body.State = "behind"
	case !s.hasPolled:
		body.State = "waiting"
	}
	if s.recheckErr != nil {
		body.RecheckError = s.recheckErr.Error()
	}
	if d, isBehind := c.delayOf(f); isBehind {
		body.Bottleneck = d.cause
		if d.isGaining {
			body.CaughtUpAt = when.Format(time.Now().Add(d.catchUp).Unix())
		}
	} else if c.lineage.budget.IsBottleneck() {
		body.Bottleneck = theBudget
	}
	return body
}

func (f *feed) progressBetween(last, now delivery.Mark) *tailProgress {
	from := min(last.Checkpoint, now.Checkpoint)
	if last.HostClock || last.Reset { // Its start was not yet known.
		from = now.Start
	}
	return &tailProgress{
		Position: when.Format(now.Head), LagSeconds: int64(f.lag() / time.Second), TimeField: f.settings.TimestampField,
		From: when.Format(from), To: when.Format(now.Checkpoint),
		Records: now.Settled - last.Settled, LateRecords: now.Late - last.Late, HiddenRows: now.Withheld - last.Withheld,
	}
}
