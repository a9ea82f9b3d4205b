package servicenow

import (
	"context"
	"errors"
	"time"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/health"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/kind"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/outlet"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
)

// tail is the kind of feed that follows a time column. It has three marks,
// floor ≤ checkpoint ≤ head: it has read up to the head, and looks for late rows
// back to the floor.
//
// The floor passes a second only after that second has been read, listed or
// counted as empty at a time when it already lay behind the horizon. That alone
// is what loses nothing; the counts only find late rows sooner.
type tail struct {
	tailSettings
	reader *reader.Reader
	outlet *outlet.Outlet
	status *health.Feed
	store  *state.Store   // nil unless it keeps receipts
	former *reader.Reader // of the selection under which the window was read, until it has been adopted
	start  tailStart
	probe  tailProbe

	at     delivery.Mark // how far it has read; the ledger knows how far that is acknowledged
	seen   window
	resume *bookmark // where a poll stopped part-way through a second
	// What was read when the lag, or the late window too, had already passed for
	// it. The checkpoint and the floor jump over these.
	readPastLag, readPastWindow when.Range
	// A first reading may have skipped a row before this, so the floor must not jump there.
	doubtfulTo int64

	newestRead int64 // the time of the newest row that this run has read
	wasQuiet   bool  // the last poll found no new row
	sweep      sweep
	rotatedTo  int64 // a gap before this has been reported, or was never promised
	throttle   when.Throttle

	result kind.Result  // of the poll under way
	late   lateRows     // that it has found
	fresh  []record.Row // a buffer for the rows to ship
}

// tailSettings are fixed for the life of a tail.
type tailSettings struct {
	lag, lateWindow time.Duration
	maxPages        int
	lookBackTime    time.Duration // for how long one poll may look back
	reportsLosses   bool          // of rows that vanish from its window
}

func newTail(p kind.Parts) (kind.Kind, error) {
	s, f := p.Session, p.Feed
	hasFile := s.StateFile != ""
	t := &tail{
		tailSettings: tailSettings{
			lag: s.CheckpointLag, lateWindow: *s.LateWindow, maxPages: *f.Settings.MaxPages,
			lookBackTime:  max(time.Second, min(f.Settings.PollInterval, time.Minute)),
			reportsLosses: hasFile && f.RecheckWindow > 0,
		},
		reader: s.Source.Reader(f.Spec), outlet: p.Outlet, status: p.Status,
		probe: tailProbe{arbiter: s.Source.Arbiter(f.Spec), hasSoundColumns: f.IsPreset && f.HasPlatformKeys()},
		start: tailStart{
			began:       p.Began,
			earliest:    s.From,
			hasEarliest: s.Earliest != "" || s.Latest != "",
			latest:      s.Until,
			isOnce:      s.Once,
			key:         f.Key,
			identity: state.Position{
				Table:     f.Table,
				TimeField: f.TimeField,
				Filter:    f.Identity,
				Selection: f.Stored(),
			},
			hasFile:       hasFile,
			keepsReceipts: hasFile && f.HasFixedPast(),
		},
	}
	saved, err := t.loadPosition(p.Store, p.FormerStore)
	if err != nil {
		return nil, err
	}
	if err := t.noteLastRun(p.Store, saved); err != nil {
		return nil, err
	}
	if t.start.keepsReceipts {
		t.store, t.former = p.Store, formerReader(p, saved)
		_ = t.store.TakeRepairs(f.Key) // What cannot be saved stays posted, and the saver says so.
	}
	t.begin(saved)
	if p.Store != nil && !hasFile { // So that the next config's check sees what the position is in.
		p.Store.Record(state.Update{Key: f.Key, Position: t.at.Position, Replace: true})
	}
	return t, nil
}

// bookmark is the rest of a slice, and the horizon when its first part was read.
type bookmark struct {
	reader.Slice
	horizon int64
}

// pollTimes are fixed before a poll reads, in the instance's seconds.
type pollTimes struct {
	now     int64
	end     int64 // what to read up to
	edge    int64 // the lag has passed for all before it
	horizon int64 // and so has the late window
}

func (t *tail) pollTimes() pollTimes {
	now := t.reader.Clock().Now().Unix()
	times := pollTimes{now: now, end: now, edge: now - when.Seconds(t.lag)}
	times.horizon = times.edge - when.Seconds(t.lateWindow)
	if t.start.until != 0 {
		times.end = min(now, t.start.until)
	}
	times.end = max(times.end, t.at.Head)
	return times
}

func (t *tail) Poll(ctx context.Context, mayLookBack bool) (kind.Result, error) {
	t.result = kind.Result{}
	wasQuiet := t.wasQuiet
	t.wasQuiet = false // After a failure, new rows are read before anything is counted.
	times, isEmpty, err := t.prepare(ctx)
	if err != nil {
		return t.result, err
	}
	t.at.TableRead, t.at.Polled = true, times.now
	if isEmpty {
		t.resume = nil
		t.moveTo(times.end, times.edge, times.horizon)
	} else if err := t.readAndLookBack(ctx, times, wasQuiet, mayLookBack); err != nil {
		return t.result, err
	}
	t.forgetBehindFloor()
	t.wasQuiet = !t.result.FoundRows && !t.result.HasMore
	if !t.result.HasMore {
		t.lookForPitfalls(ctx)
		t.noteEnd()
	}
	return t.result, nil
}

// readAndLookBack ships the new rows first. A quiet feed starts with a count up
// to the end instead, which shows both whether there is anything new and whether
// anything has appeared behind the head; so its poll is one request.
func (t *tail) readAndLookBack(ctx context.Context, times pollTimes, wasQuiet, mayLookBack bool) error {
	t.sweep.beginIfDue(t, times)
	var counted *rangeCount
	toCount := t.firstCount(times)
	if wasQuiet && mayLookBack && !toCount.IsEmpty() {
		c, err := t.reader.Count(ctx, toCount)
		switch {
		case tableapi.TooHeavy(err):
			t.result.LookBackErr, mayLookBack = err, false
		case err != nil:
			return err
		default:
			counted = &rangeCount{toCount, c}
		}
	}

	isComplete := true
	if counted != nil && (counted.Total == 0 || (counted.Newest != nil && counted.Newest.At < t.at.Head)) {
		t.raiseHeadTo(times.end)
	} else {
		var err error
		isComplete, err = t.advance(ctx, times)
		if err != nil {
			return err
		}
	}
	t.result.HasMore = !isComplete
	if mayLookBack {
		t.lookBack(ctx, times, counted, isComplete)
	}
	return nil
}

// firstCount returns what a quiet poll counts, or nothing if one request cannot do that.
func (t *tail) firstCount(times pollTimes) when.Range {
	lagWindow, whole := when.Range{From: t.at.Checkpoint, To: times.end}, when.Range{From: t.at.Floor, To: times.end}
	reach := t.reader.CountReach()
	switch {
	case t.resume != nil || lagWindow.Width() > reach:
		return when.Range{}
	case t.sweep.isOwed && whole.Width() <= reach && t.seen.expect(whole) <= t.reader.PageRows():
		return whole
	}
	return lagWindow
}

// advance reads from the head to the end of the poll, and ships in order. It
// reports whether it got there, rather than to max_pages.
func (t *tail) advance(ctx context.Context, times pollTimes) (isComplete bool, err error) {
	var todo []reader.Slice
	from, horizon := t.at.Head, times.horizon
	if t.resume != nil {
		todo, from = append(todo, t.resume.Slice), t.resume.To
		if t.resume.To > t.resume.horizon {
			// Late rows could still arrive when this slice was first read, so keep the older horizon.
			horizon = min(horizon, t.resume.horizon)
		}
	}
	todo = append(todo, reader.Whole(when.Range{From: from, To: times.end})...)

	selection := reader.Selection{MaxPages: t.maxPages}
	if t.maxPages <= 0 && t.at.Floor < t.at.Head {
		selection.MaxPages = 100 // The window grows until looking back has had its turn.
	}
	read, err := t.reader.Read(ctx, selection, todo, func(p reader.Piece) error {
		if p.To > t.rotatedTo { // A wait for the cloud can last longer than a table keeps its rows.
			if err := t.reportRotation(ctx, p.From); err != nil {
				return err
			}
		}
		if err := t.shipFirstRead(ctx, p); err != nil {
			return err
		}
		t.resume = nil
		if len(p.Rest) > 0 && p.Rest[0].StartsPartWay() {
			t.resume = &bookmark{p.Rest[0], horizon}
		}
		t.readPastLag = extend(t.readPastLag, when.Range{From: p.From, To: min(p.To, times.edge)}, t.at.Checkpoint)
		t.doubtfulTo = max(t.doubtfulTo, p.Doubtful.To)
		readForGood := when.Range{From: max(p.From, t.doubtfulTo), To: min(p.To, horizon)}
		t.readPastWindow = extend(t.readPastWindow, readForGood, t.at.Floor)
		t.raiseHeadTo(p.To)
		t.forgetBehindFloor()
		t.result.MadeProgress = true
		return nil
	})
	t.noteHidden(read.Hidden)
	if stray, ok := errors.AsType[reader.StrayRow](err); ok && stray.WasPassedOver() && stray.At > t.newestRead {
		t.moveBackTo(max(stray.At, t.at.Start)) // The range before seemed to have no such row.
	}
	return read.Complete, err
}

// extend returns what a mark may jump over, given that more has been read. One
// range is kept, so the older stays until the mark has passed it.
func extend(kept, more when.Range, mark int64) when.Range {
	switch {
	case more.IsEmpty():
		return kept
	case kept.To <= mark:
		return more
	case kept.To == more.From:
		return kept.Union(more)
	}
	return kept
}

// shipFirstRead ships a piece from beyond the head, and counts its rows. If it fails, it has changed nothing.
func (t *tail) shipFirstRead(ctx context.Context, p reader.Piece) error {
	for _, row := range p.Rows {
		t.seen.tally(row.At, 1)
		t.newestRead = max(t.newestRead, row.At)
	}
	shipped, err := t.ship(ctx, p)
	if err != nil {
		for _, row := range p.Rows {
			t.seen.tally(row.At, -1)
		}
	}
	t.result.FoundRows = t.result.FoundRows || len(shipped) > 0
	return err
}

// ship sends those of a piece's records that have not been sent, and returns them
// in a buffer that the next call uses again. If it fails, it has changed nothing.
func (t *tail) ship(ctx context.Context, p reader.Piece) ([]record.Row, error) {
	t.fresh = t.fresh[:0]
	for _, rows := range [][]record.Row{p.Rows, p.Moved} {
		for _, row := range rows {
			if !t.seen.add(row.Version) {
				continue
			}
			t.fresh = append(t.fresh, row)
			if !row.HasKey() && t.throttle.Allow("keyless", time.Hour) {
				t.outlet.Log.Warn("field ACLs hide the time or id of some rows; "+
					"they ship at the time of the row before, and are missed if they come late", "table", t.outlet.Table)
			}
		}
	}
	if err := t.outlet.Ship(ctx, outlet.Shipment{Piece: p, Rows: t.fresh, Remember: true}); err != nil {
		for _, row := range t.fresh {
			t.seen.remove(row.Version)
		}
		return nil, err
	}
	return t.fresh, nil
}

// stays is lower than any mark, for one that moveTo is to leave alone.
const stays = 0

func (t *tail) raiseHeadTo(at int64)       { t.moveTo(at, stays, stays) }
func (t *tail) raiseCheckpointTo(at int64) { t.moveTo(stays, at, stays) }
func (t *tail) raiseFloorTo(at int64)      { t.moveTo(stays, stays, at) }

// moveTo raises the marks, each at most to the one ahead of it. A mark that is
// given a lower time stays, unless it can jump over what was read.
func (t *tail) moveTo(head, checkpoint, floor int64) {
	at := &t.at
	at.Head = max(at.Head, head)
	floor = jump(max(at.Floor, floor), t.readPastWindow)
	checkpoint = min(at.Head, jump(max(at.Checkpoint, checkpoint, floor), t.readPastLag))
	at.Settled += t.seen.shipped(when.Range{From: at.Checkpoint, To: checkpoint})
	at.Checkpoint, at.Floor = checkpoint, min(floor, checkpoint)
	t.outlet.Ledger.Move(*at)
}

func jump(mark int64, over when.Range) int64 {
	if over.Contains(mark) {
		return over.To
	}
	return mark
}

// forgetBehindFloor goes by the acknowledged floor, from which a successor would start.
func (t *tail) forgetBehindFloor() { t.seen.forget(min(t.at.Floor, t.outlet.Ledger.Position().Floor)) }

// noteHidden takes in the rows that the instance counted and did not show.
func (t *tail) noteHidden(spans []reader.Span) {
	for _, h := range spans {
		if h.Rows > 0 && h.To > t.at.Floor {
			t.seen.hidden = append(t.seen.hidden, h)
		}
	}
	t.at.Withheld += reader.RowsIn(spans)
	t.outlet.NoteHidden(reader.RowsIn(spans))
}
