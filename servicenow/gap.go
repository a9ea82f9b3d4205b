package servicenow

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/usp"
)

const (
	gapEvent = "servicenow_adapter_gap"

	// The other reasons are those of package state.
	reasonRotated   = "table_rotated"
	reasonOversized = "record_too_large"
	reasonRejected  = "rejected_by_cloud"
)

// gap is the event which says that records may be gone for good.
type gap struct {
	Adapter  string `json:"adapter"`
	Feed     string `json:"feed"`
	Table    string `json:"table,omitempty"`
	From     string `json:"from"`
	To       string `json:"to"`
	Reason   string `json:"reason"`
	Detail   string `json:"detail"`
	RecordID string `json:"record_id,omitempty"`
	Count    int    `json:"count,omitzero"`
}

// send logs the gap and ships it. Its ack also settles the version, if any, that it stands for.
func (g gap) send(ctx context.Context, l *ledger, log *slog.Logger, now time.Time, version []state.Version) error {
	attributes := []any{"reason", g.Reason, "from", g.From, "to", g.To, "detail", g.Detail}
	if g.RecordID != "" {
		attributes = append(attributes, "record_id", g.RecordID)
	}
	log.Error("gap: records may be gone for good", attributes...)
	p, err := ownEvents(gapEvent, now, g)
	if err != nil {
		return err
	}
	p.versions = version
	return sinkError(ctx, l.send(ctx, p))
}

// ownEvents makes a parcel of events that come from the adapter itself.
func ownEvents[Body any](eventType string, now time.Time, bodies ...Body) (*parcel, error) {
	events := make([]usp.Event, len(bodies))
	for i, body := range bodies {
		payload, err := pack(body)
		if err != nil {
			return nil, err
		}
		events[i] = usp.Event{Type: eventType, Time: now, Payload: payload}
	}
	return &parcel{events: events}, nil
}

// sendGap reports a range, or the one record in it that is being passed over.
func (f *feed) sendGap(ctx context.Context, g state.Gap, detail string, record *sighting) error {
	var id string
	var version []state.Version
	if record != nil {
		if id = record.id; !f.Snapshot {
			version = append(version, record.Version)
		}
	}
	err := gap{
		Adapter: f.config.Name, Feed: f.Name, Table: f.Table, From: when.Format(g.From), To: when.Format(g.To),
		Reason: g.Reason, Detail: detail, RecordID: id,
	}.send(ctx, f.ledger, f.log, f.clock.now(), version)
	if err == nil {
		f.meters.gaps.WithLabelValues(g.Reason).Inc()
		if g.Reason == reasonOversized {
			f.dropped++
		}
	}
	return err
}

// reportGaps sends the gaps that an operator's command has left, and the one
// that rotation leaves when the feed has fallen too far behind.
func (f *feed) reportGaps(ctx context.Context) error {
	for len(f.at.Gaps) > 0 {
		if err := f.sendGap(ctx, f.at.Gaps[0], "an operator moved the feed's position forward", nil); err != nil {
			return err
		}
		f.at.Gaps = f.at.Gaps[1:]
		f.ledger.move(f.at)
	}
	if f.at.Head < f.rotatedTo && !f.due("rotated", when.Day) { // A feed that stays stuck reports daily.
		return nil
	}
	return f.reportRotation(ctx, f.at.Head)
}

// reportRotation sends a gap if the table may have lost rows from the given
// second on. A feed that is catching up from one gap is allowed an hour, or each
// moment that it spent on that would make another.
func (f *feed) reportRotation(ctx context.Context, from int64) error {
	kept := retention[f.Table]
	oldest := f.clock.now().Unix() - seconds(kept)
	if from = max(from, f.rotatedTo); kept == 0 || from >= oldest || oldest < f.rotatedTo+3600 {
		return nil
	}
	detail := fmt.Sprintf("%s keeps rows for about %s, and the feed's position is older; whatever remains is still read", f.Table, when.Short(kept))
	if err := f.sendGap(ctx, state.Gap{Range: when.Range{From: from, To: oldest}, Reason: reasonRotated}, detail, nil); err != nil {
		return err
	}
	f.rotatedTo, f.said["rotated"] = oldest, time.Now()
	return nil
}
