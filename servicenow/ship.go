package servicenow

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/usp"
)

var errSink = errors.New("cannot ship")

// sinkError tells a sink that has failed from a wait that was called off.
func sinkError(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	return fmt.Errorf("%w: %w", errSink, err)
}

// ship sends those of a piece's records that have not been sent. With tally it
// also counts all the rows as read for the first time. It takes the page over.
// If it fails, it has changed nothing.
func (f *feed) ship(ctx context.Context, p piece, tally bool) (err error) {
	rows := p.rows
	for _, r := range rows {
		if tally {
			f.seen.tally(r.At)
		}
		if !f.isNew(r) {
			continue
		}
		at := time.Unix(r.At, 0)
		if f.Snapshot {
			at = f.snapshotAt
		} else if (!r.hasTime || !r.hasID()) && f.due("incomplete", time.Hour) {
			f.log.Warn("field ACLs hide the time or id of some rows; they ship at the time of the row before, and are missed if they come late", "table", f.Table)
		}
		p.events = append(p.events, usp.Event{Type: f.Name, Time: at, Payload: p.record(r)})
		p.versions = append(p.versions, r.Version)
	}
	var sent span
	if n := len(p.events); n > 0 {
		sent = span{p.events[0].Time.Unix(), p.events[n-1].Time.Unix() + 1, n}
	}

	switch {
	case sent.rows == 0:
		p.release()
	case p.oversized:
		detail := fmt.Sprintf("the record is over the limit of %d MiB; leave its large column out of fields", maxResponse>>20)
		err = f.sendGap(ctx, state.Gap{Range: when.Range{From: sent.from, To: sent.to}, Reason: reasonOversized}, detail, &sighting{rows[0].Version, string(p.id(rows[0]))})
	default:
		parcel := &parcel{events: p.events, page: p.page, times: sent}
		if !f.Snapshot {
			parcel.versions = p.versions
		}
		// From here on an ack may release the page at any moment.
		if err = sinkError(ctx, f.ledger.send(ctx, parcel)); err == nil {
			f.meters.read.Add(float64(sent.rows))
		}
	}
	if err != nil {
		f.unship(p, tally)
		return err
	}
	f.pages, f.strain = f.pages+1, 0
	return nil
}

// isNew reports whether a row is yet to ship, and notes that it now does.
func (f *feed) isNew(r row) bool {
	if !f.Snapshot {
		return f.seen.add(r.Version)
	}
	_, taken := f.taken[r.Digest]
	if f.taken != nil {
		f.taken[r.Digest] = struct{}{}
	}
	return !taken
}

func (f *feed) unship(p piece, tallied bool) {
	for _, v := range p.versions {
		f.seen.remove(v)
		delete(f.taken, v.Digest)
	}
	for _, r := range p.rows {
		if tallied {
			f.seen.second(r.At).rows--
		}
	}
	p.release()
}
