package health

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/internal/version"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/usp"
)

// statusBody is the event that says how one feed is doing.
type statusBody struct {
	Adapter string `json:"adapter"`
	Version string `json:"version"`
	Feed    string `json:"feed"`
	Table   string `json:"table"`
	State   string `json:"state"` // ok, waiting (for its first poll), failing, behind or absent
	Error   string `json:"error,omitempty"`

	// Coverage is the whole adapter's. BlindRules are those that have no input because this feed is not read.
	Coverage   string   `json:"coverage"`
	BlindRules []string `json:"blind_rules,omitempty"`

	RecheckError string     `json:"recheck_error,omitempty"`
	Bottleneck   bottleneck `json:"bottleneck,omitempty"`
	CaughtUpAt   string     `json:"caught_up_at,omitempty"`

	*tailProgress // nil for a snapshot or a watch
}

// tailProgress is the part of a status that only a tail has. It gives the tail's position, and what it has shipped
// of the time from From up to To. That is the time for which checkpoint_lag has passed since the last status, so
// within one run each range begins where the last one ended.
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

// Heartbeat sends the status events of an adapter. One goroutine may use it at a time.
type Heartbeat struct {
	monitor  *Monitor
	ship     func(context.Context, ...usp.Event) (wasTaken bool)
	reported []delivery.Mark // of each feed, in its last status
}

// NewHeartbeat returns a heartbeat that sends its events through ship. Call it before the feeds run.
func (m *Monitor) NewHeartbeat(ship func(context.Context, ...usp.Event) (wasTaken bool)) *Heartbeat {
	return &Heartbeat{monitor: m, ship: ship, reported: m.marks()}
}

func (m *Monitor) marks() (marks []delivery.Mark) {
	for _, f := range m.Feeds {
		marks = append(marks, f.Ledger.Position())
	}
	return marks
}

// Send ships one status for each feed. stopErr, unless it is nil, is why they all stop.
func (h *Heartbeat) Send(ctx context.Context, stopErr error) {
	m := h.monitor
	marks := m.marks()
	seen := m.coverage()
	line, blind := seen.String(), seen.BlindRules()
	var events []usp.Event
	for i, f := range m.Feeds {
		body := m.statusOf(f, stopErr)
		body.Coverage = line
		for _, rule := range blind {
			if slices.Contains(rule.Feeds, f.Name) {
				body.BlindRules = append(body.BlindRules, rule.ID)
			}
		}
		if f.TimeField != "" {
			body.tailProgress = f.progressBetween(h.reported[i], marks[i], m.Clock.Now())
		}
		events = append(events, delivery.OwnEvent(catalog.StatusEvent, m.Clock.Now(), body))
	}
	if h.ship(ctx, events...) {
		h.reported = marks
	}
}

func (m *Monitor) statusOf(f *Feed, stopErr error) statusBody {
	s := f.read()
	body := statusBody{Adapter: m.Adapter, Version: version.String(), Feed: f.Name, Table: f.Table, State: "ok"}
	err := cmp.Or(stopErr, s.err)
	switch {
	case s.isAbsent:
		body.State = "absent"
		return body
	case err != nil:
		body.State = "failing"
		body.Error = reader.Brief(err)
	case s.losing >= losingSamples:
		body.State = "behind"
	case s.succeededAt.IsZero():
		body.State = "waiting"
	}
	if s.recheckErr != nil {
		body.RecheckError = reader.Brief(s.recheckErr)
	}
	if d, isBehind := m.delayOf(f); isBehind {
		body.Bottleneck = d.cause
		if d.isGaining {
			body.CaughtUpAt = when.Format(time.Now().Add(d.catchUp).Unix())
		}
	} else if m.Budget.IsBottleneck() {
		body.Bottleneck = theBudget
	}
	return body
}

func (f *Feed) progressBetween(last, now delivery.Mark, at time.Time) *tailProgress {
	from := min(last.Checkpoint, now.Checkpoint)
	if last.HostClock || last.Reset { // Its start was not yet known.
		from = now.Start
	}
	return &tailProgress{
		Position:    when.Format(now.Head),
		LagSeconds:  int64(f.lag(at) / time.Second),
		TimeField:   f.TimeField,
		From:        when.Format(from),
		To:          when.Format(now.Checkpoint),
		Records:     now.Settled - last.Settled,
		LateRecords: now.Late - last.Late,
		HiddenRows:  now.Withheld - last.Withheld,
	}
}
