package servicenow

import (
	"context"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
)

const statusEvent = "servicenow_adapter_status"

// status is the event that says how one feed is doing.
type status struct {
	Adapter string `json:"adapter"`
	Feed    string `json:"feed"`
	Table   string `json:"table"`
	State   string `json:"state"` // ok, waiting (for its first poll), failing, behind or absent
	Error   string `json:"error,omitempty"`

	*progress // nil for a snapshot
}

// progress is a feed's position, and what it has shipped of the half-open range
// for which the lag has passed since the last status. The ranges of one run
// follow on from each other.
type progress struct {
	Position    string `json:"position"`
	LagSeconds  int64  `json:"lag_seconds"`
	TimeField   string `json:"timestamp_field"`
	From        string `json:"from"`
	To          string `json:"to"`
	Records     int    `json:"records"`
	LateRecords int    `json:"late_records"` // of earlier ranges
	HiddenRows  int    `json:"hidden_rows"`  // met since the last status
}

func (co *collector) sendHeartbeats(ctx context.Context) {
	for interval := *co.config.Heartbeat; interval > 0 && when.Sleep(ctx, interval) == nil; {
		if co.sendStatuses(ctx) != nil {
			return
		}
	}
}

func (co *collector) sendStatuses(ctx context.Context) error {
	statuses, marks := make([]status, len(co.feeds)), make([]mark, len(co.feeds))
	for i, f := range co.feeds {
		marks[i] = f.ledger.position()
		statuses[i] = f.status(f.reported, marks[i])
	}
	p, err := ownEvents(statusEvent, co.client.clock.now(), statuses...)
	if err == nil {
		err = co.notices.send(ctx, p)
	}
	if err != nil {
		return err
	}
	for i, f := range co.feeds {
		f.reported = marks[i]
	}
	return nil
}

// status says what has happened between two marks.
func (f *feed) status(last, now mark) status {
	s := status{Adapter: f.config.Name, Feed: f.Name, Table: f.Table, State: "ok"}
	switch v := f.vitals.read(); {
	case v.absent:
		s.State = "absent"
	case v.err != nil:
		s.State, s.Error = "failing", v.err.Error()
	case v.losing >= losingSamples:
		s.State = "behind"
	case !v.polled:
		s.State = "waiting"
	}
	if f.Snapshot {
		return s
	}
	from := min(last.Checkpoint, now.Checkpoint)
	if last.HostClock || last.Reset { // Its start was not yet known.
		from = now.Start
	}
	s.progress = &progress{
		Position: when.Format(now.Head), LagSeconds: int64(f.lag() / time.Second), TimeField: f.TimestampField,
		From: when.Format(from), To: when.Format(now.Checkpoint),
		Records: now.settled - last.settled, LateRecords: now.late - last.late, HiddenRows: now.withheld - last.withheld,
	}
	return s
}
