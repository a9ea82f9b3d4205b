package servicenow

import (
	"context"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
)

// bounds are the times of one poll, fixed before it reads, in the instance's seconds.
type bounds struct {
	now     int64
	end     int64 // what to read up to
	edge    int64 // the lag has passed for all before it
	horizon int64 // and so has the late window
}

func (f *feed) bounds() bounds {
	now := f.clock.now().Unix()
	b := bounds{now: now, end: now, edge: now - seconds(f.config.CheckpointLag)}
	b.horizon = b.edge - seconds(*f.config.LateWindow)
	if f.until != 0 {
		b.end = min(now, f.until)
	}
	b.end = max(b.end, f.at.Head)
	return b
}

// poll makes one pass: it reads on from the head, and looks for rows that have
// appeared behind it. It reports whether it got to its end, rather than to max_pages.
//
// The floor passes a second only after that second has been read, listed or
// counted as empty at a time when it already lay behind the horizon. That alone
// is what loses nothing; the counts only find late rows sooner.
func (f *feed) poll(ctx context.Context) (complete bool, err error) {
	b, vacant, err := f.prepare(ctx)
	switch {
	case err != nil:
		return false, err
	case vacant:
		f.resume = nil
		f.moveTo(b.end, b.edge, b.horizon)
		return true, nil
	case f.at.Head > b.horizon:
		return f.keepUp(ctx, b)
	}
	// All that it remembers is past the horizon: look once more, and let it go.
	if err := f.list(ctx, f.at.Floor, f.at.Head, b); err != nil {
		return false, err
	}
	f.moveTo(f.at.Head, b.edge, b.horizon)
	return f.advance(ctx, b)
}

// prepare does what must come before reading. It reports the feed vacant if
// there is not a row anywhere near its range.
func (f *feed) prepare(ctx context.Context) (b bounds, vacant bool, err error) {
	var witness *sighting
	probing := f.clock.now().Unix() >= f.nextProbe
	// With nothing to read or count, no other request would show the clock being set right.
	idle := f.clock.now().Unix() < f.at.Head && f.at.Checkpoint == f.at.Head
	if idle || probing && f.clock.now().Unix() >= f.nextSample {
		if witness, err = f.sample(ctx); err != nil {
			return b, false, err
		}
	}
	if !f.calibrated { // The sample has shown the instance's clock.
		if err := f.calibrate(ctx); err != nil {
			return b, false, err
		}
	}
	f.followClockBack()
	if b = f.bounds(); probing {
		if vacant, err = f.probe(ctx, witness, b); err != nil {
			return b, false, err
		}
	}
	return b, vacant, f.reportGaps(ctx)
}

// followClockBack moves the feed back if the instance's clock has gone back, as
// new rows then bear times that the feed has passed.
func (f *feed) followClockBack() {
	b := f.bounds()
	// The nodes of an instance may disagree by a little, which the counts take care
	// of. And a feed that has not moved may have been told to start in the future.
	if b.now >= max(f.at.Floor, f.at.Head-60) || f.at.Head == f.at.Start {
		return
	}
	to := min(f.at.Floor, b.edge)
	if f.config.Earliest != "" || f.config.Latest != "" {
		to = max(to, f.at.Start)
	}
	f.log.Warn("the instance's clock has gone back, so the feed goes back too, and may repeat records", "from", when.Format(f.at.Head), "to", when.Format(to))
	f.at.Position, f.resume = f.at.StartingAt(to, ""), nil
	f.seen.untally(to, forever)
	f.ledger.move(f.at)
	f.nextSweep, f.nextProbe, f.nextSample = 0, 0, 0
}

// keepUp is the poll of a feed whose head is within the window. One count, up
// to the end, shows both whether there is anything new and whether anything has
// appeared behind the head; so a quiet feed costs one request.
func (f *feed) keepUp(ctx context.Context, b bounds) (complete bool, err error) {
	floor, checkpoint, head := f.at.Floor, f.at.Checkpoint, f.at.Head
	// Once in each lag a sweep takes in the late window too, and moves the floor.
	sweep := b.now >= f.nextSweep || f.seen.expect(checkpoint, b.horizon) > 0
	from := checkpoint
	if sweep {
		from = floor
	}
	c, err := f.reader.count(ctx, from, b.end)
	if err != nil {
		return false, err
	}

	complete = true
	if f.resume != nil || c.total != 0 && (c.newest == nil || c.newest.At >= head) {
		if complete, err = f.advance(ctx, b); err != nil {
			return false, err
		}
	} else {
		f.moveTo(b.end, checkpoint, floor)
	}

	// A delete can mask an insert, and a second change within a second moves no
	// count. So rows are listed as they pass the lag, and again at the horizon.
	if sweep {
		if floor = max(floor, b.horizon); c.total != 0 {
			err = f.list(ctx, from, floor, b)
		}
	}
	if first, last := max(checkpoint, floor), min(b.edge, head); err == nil && c.total != 0 && f.seen.expect(first, last) > 0 {
		err = f.list(ctx, first, last, b)
	}
	if err == nil && complete {
		err = f.reconcile(ctx, from, b.end, c, b)
	}
	if err != nil {
		return false, err
	}
	if sweep {
		f.nextSweep = b.now + seconds(f.config.CheckpointLag)
	}
	f.moveTo(f.at.Head, b.edge, floor)
	return complete, nil
}

// advance reads from the head to the end of the poll, and ships in order.
func (f *feed) advance(ctx context.Context, b bounds) (complete bool, err error) {
	var todo []slice
	from, horizon := f.at.Head, b.horizon
	if f.resume != nil {
		todo, from = append(todo, f.resume.slice), f.resume.to
		if f.resume.to > f.resume.horizon { // Its first part was read too early to be the last word.
			horizon = min(horizon, f.resume.horizon)
		}
	}
	if from < b.end {
		todo = append(todo, slice{from: from, to: b.end})
	}
	// The marks behind the head follow it only where they leave nothing unverified.
	edge, floor := f.at.Checkpoint, f.at.Floor
	if edge == f.at.Head {
		edge = b.edge
	}
	if floor == f.at.Head {
		floor = horizon
	}

	s := f.newScan(selection{view: f.reader.records}, *f.MaxPages)
	defer func() { f.noteHidden(s.hidden) }()
	return s.run(ctx, todo, func(p piece) error {
		if p.to > f.rotatedTo { // A wait for the cloud can last longer than a table keeps its rows.
			if err := f.reportRotation(ctx, p.from); err != nil {
				return err
			}
		}
		if err := f.ship(ctx, p, true); err != nil {
			return err
		}
		if f.resume = nil; len(p.rest) > 0 && p.rest[0].partial() {
			f.resume = &bookmark{p.rest[0], horizon}
		}
		f.moveTo(p.to, edge, floor)
		return nil
	})
}

// moveTo raises the feed's marks, each at most to the one ahead of it.
func (f *feed) moveTo(head, checkpoint, floor int64) {
	at := &f.at
	at.Head = max(at.Head, head)
	checkpoint = max(at.Checkpoint, min(checkpoint, at.Head))
	at.settled += f.seen.shipped(at.Checkpoint, checkpoint)
	at.Checkpoint, at.Floor = checkpoint, max(at.Floor, min(floor, checkpoint))
	f.ledger.move(*at)
	// A successor starts from the acknowledged floor, and needs what lies above it.
	f.seen.forget(min(at.Floor, f.ledger.position().Floor))
}

// noteHidden takes in the rows that the instance counted and did not show.
func (f *feed) noteHidden(spans []span) {
	rows := 0
	for _, h := range spans {
		if rows += h.rows; h.rows > 0 && h.to > f.at.Floor {
			f.seen.hidden = append(f.seen.hidden, h)
		}
	}
	f.at.withheld += rows
	f.meters.hidden.Add(float64(rows))
	if rows > 0 && f.due("hidden", time.Hour) {
		f.log.Warn("ACLs hide rows from this account, so they are not collected; if they are wanted, grant it read access to them", "table", f.Table, "rows", rows)
	}
}
