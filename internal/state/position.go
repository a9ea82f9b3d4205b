package state

import (
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
)

// Key names one feed's state.
type Key struct {
	OID    string `json:"oid"`
	Sensor string `json:"sensor_seed_key"`
	Host   string `json:"instance"`
	Feed   string `json:"feed"`
}

// Position is how far a feed has come. Times are Unix seconds on the source's
// clock, with Start <= Floor <= Checkpoint <= Head.
type Position struct {
	Table     string `json:"table"`
	TimeField string `json:"time_field"`
	Filter    string `json:"filter"` // a digest of whatever else decides which rows are read
	// Selection is the text behind Filter. It is empty in state of format 2, and is saved with the receipts.
	Selection Selection `json:"-"`

	Start      int64 `json:"start"`      // nothing before it is wanted
	Floor      int64 `json:"floor"`      // nothing before it is looked for any more
	Checkpoint int64 `json:"checkpoint"` // the lag has passed for all before it
	Head       int64 `json:"head"`       // all that was read before it has an ack

	// HostClock marks a start that was chosen before the source first answered,
	// and is still to be corrected by the difference between the clocks.
	HostClock bool `json:"host_clock,omitzero"`
	// Reset marks a position that is kept only so that the next run can tell
	// whether it leaves a gap.
	Reset bool `json:"reset,omitzero"`
	// TableRead means that the table has been read, so it is no longer optional.
	TableRead bool `json:"table_read,omitzero"`
	// ReceiptsFrom is the second since which every version that leaves the window
	// goes into a receipt. It is 0 for a feed that keeps none.
	ReceiptsFrom int64 `json:"receipts_from,omitzero"`
	// Polled is the source's time when the feed last read.
	Polled int64 `json:"polled,omitzero"`
	// Reread was the window when the feed was moved back. Its versions ship again, and stay as evidence.
	Reread when.Range `json:"reread,omitzero"`
	// Gaps are still to be reported.
	Gaps []Gap `json:"gaps,omitempty"`
}

// Selection says in full which rows a feed has read.
type Selection struct {
	Table      string `json:"table"`
	TimeField  string `json:"time_field"`
	Filter     string `json:"filter"`
	Query      string `json:"query"`
	IDField    string `json:"id_field"` // empty if the rest is not known
	AllDomains bool   `json:"all_domains,omitzero"`
	IsFixed    bool   `json:"fixed,omitzero"` // a row that once matched should match for good
}

// Gap is a range of time whose records were passed over.
type Gap struct {
	when.Range
	Reason string `json:"reason"`
}

// The reasons for which an operator's command leaves a gap.
const (
	ReasonSet   = "state_set"
	ReasonReset = "state_reset"
)

// Version identifies one state of one record.
type Version struct {
	At     int64 // the record's time
	Digest uint64
}

// Entry is a saved position.
type Entry struct {
	Key      Key       `json:"key"`
	Position Position  `json:"position"`
	Saved    time.Time `json:"saved"`
}

// Update is a new position, with the versions acknowledged since the last one.
type Update struct {
	Key      Key
	Position Position
	Seen     []Version
	Vanished []Version // of Seen in earlier updates, and no longer on the source
	Replace  bool      // forget all versions but those in Seen
}

// StartingAt returns the position of a feed that is to read from t onwards.
// Passing over records is noted as a gap with the given reason.
func (p Position) StartingAt(t int64, reason string) Position {
	p.Gaps = slices.Clone(p.Gaps)
	for i := range p.Gaps {
		p.Gaps[i].To = min(p.Gaps[i].To, t)
	}
	p.Gaps = slices.DeleteFunc(p.Gaps, func(g Gap) bool { return g.IsEmpty() })
	if t > p.Head {
		p.Gaps = append(p.Gaps, Gap{Range: when.Range{From: p.Head, To: t}, Reason: reason})
	}
	hasSoundWindow := p.ReceiptsFrom != 0 && p.ReceiptsFrom <= p.Floor
	switch {
	case t > p.Head:
		p.Start, p.Floor, p.Checkpoint = t, t, t
		if p.ReceiptsFrom != 0 {
			p.ReceiptsFrom = t
		}
	case t < p.Head:
		window := when.Range{From: min(p.Floor, p.Head-1), To: p.Head}
		if p.Reread.To > p.Head { // It has not yet got back to where it was.
			window = p.Reread
		}
		p.Reread = window
		if hasSoundWindow {
			p.ReceiptsFrom = min(p.ReceiptsFrom, t)
		}
	}
	if p.Reset {
		p.Start = t
	}
	p.Start, p.Floor, p.Checkpoint, p.Head = min(p.Start, t), min(p.Floor, t), min(p.Checkpoint, t), t
	p.HostClock, p.Reset = false, false
	return p
}
