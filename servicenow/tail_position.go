package servicenow

import (
	"context"
	"fmt"
	"time"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/clock"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/kind"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
)

// tailStart is what decides where a tail begins and ends.
type tailStart struct {
	began       time.Time // on the host
	earliest    when.Moment
	hasEarliest bool         // the user has named a first time, before which nothing is wanted
	latest      *when.Moment // nil unless that is set
	isOnce      bool

	key                    state.Key
	identity               state.Position // its table, time column and filter
	hasFile, keepsReceipts bool

	// resumedAt is the saved head, and lastRan the host's time when an earlier run left it there.
	resumedAt int64
	lastRan   time.Time

	isCalibrated bool  // its start and end are on the instance's clock
	until        int64 // where the run ends; 0 if it does not
}

// loadPosition returns the saved position, or nil, and fills the window. If a
// swap has changed state_dir, the position comes along from the former store.
func (t *tail) loadPosition(store, former *state.Store) (*state.Position, error) {
	if store == nil {
		return nil, nil
	}
	key, remember := t.start.key, func(v state.Version) { t.seen.add(v) }
	if former != nil {
		saved, err := former.Load(key, remember)
		if err != nil {
			return nil, err
		}
		if saved != nil && saved.Table == t.start.identity.Table && saved.TimeField == t.start.identity.TimeField {
			saved.ReceiptsFrom = 0
			store.Record(state.Update{Key: key, Position: *saved, Seen: t.seen.versions(onwards(0)), Replace: true})
			return saved, nil
		}
		t.seen = window{}
	}
	return store.Load(key, remember)
}

// noteLastRun remembers when a position was saved, if it is ahead of the host's clock.
// For any other, the clock knows for how long the instance may have been set back.
func (t *tail) noteLastRun(store *state.Store, saved *state.Position) error {
	if saved == nil || saved.Head <= t.start.began.Unix() {
		return nil
	}
	t.start.resumedAt, t.start.lastRan = saved.Head, t.start.began
	entries, err := store.Entries()
	for _, entry := range entries {
		if entry.Key == t.start.key && entry.Saved.Before(t.start.began) {
			t.start.lastRan = entry.Saved
		}
	}
	return err
}

// begin gives the tail its position: the saved one if there is one, with its
// versions in t.seen, or else the start that the config asks for.
func (t *tail) begin(saved *state.Position) {
	log := t.outlet.Log
	switch {
	case saved == nil:
		start := t.start.earliest.At(t.start.began).Unix()
		t.at.Position = state.Position{
			Start:      start,
			Floor:      start,
			Checkpoint: start,
			Head:       start,
			HostClock:  t.start.earliest.Relative(),
		}
		t.startAfresh()
		log.Info("starting afresh, with no saved position", "from", when.Format(start))
	case saved.Reset:
		t.at.Position = *saved // It stays as it is until the clock shows where the feed starts.
	default:
		t.at.Position = *saved
		if t.start.hasEarliest {
			log.Warn("the saved position overrides earliest; to read from there again, use lc_adapter state set, "+
				"or give latest too", "position", when.Format(saved.Head))
		} else {
			log.Info("resuming from saved state, which overrides backfill", "position", when.Format(saved.Head))
		}
		if saved.Filter != t.start.identity.Filter {
			log.Warn("the feed's query, id_field or domains have changed; it keeps its position, "+
				"and history is not re-read before applies_from (lc_adapter state set does that); "+
				"a new id_field repeats the records since then",
				"applies_from", when.Format(saved.Floor))
		}
		if saved.Head > saved.Start {
			t.reader.Clock().Recall(time.Unix(saved.Head, 0))
		}
		t.seen.guessTallies(when.Range{From: saved.Floor, To: saved.Head})
		t.followSelection()
	}
	t.outlet.Ledger.Move(t.at)
}

// followSelection gives a saved position the feed's selection, unless its window is yet to be adopted.
func (t *tail) followSelection() {
	at, identity := &t.at.Position, t.start.identity
	if t.former != nil {
		return
	}
	if at.Filter != identity.Filter || at.Table != identity.Table || at.TimeField != identity.TimeField {
		at.ReceiptsFrom = 0
	}
	t.takeIdentity()
}

// startAfresh follows a position that has no past.
func (t *tail) startAfresh() {
	t.followSelection()
	kept := when.Seconds(catalog.Retention(t.outlet.Table) - when.Day)
	t.rotatedTo = t.start.began.Unix() - kept // What was gone before it started is no gap.
}

// takeIdentity makes the position the tail's own. Receipts begin at the head,
// since what lies behind it was not all read under these settings.
func (t *tail) takeIdentity() {
	at, identity := &t.at.Position, t.start.identity
	at.Table = identity.Table
	at.TimeField = identity.TimeField
	at.Filter = identity.Filter
	at.Selection = identity.Selection
	if !t.start.keepsReceipts {
		at.ReceiptsFrom = 0
	} else if at.ReceiptsFrom == 0 {
		at.ReceiptsFrom = max(1, at.Head)
	}
}

// calibrate moves the times that were chosen by the host's clock to the
// instance's. The start is fixed by when the process began, however late the
// first answer comes.
func (t *tail) calibrate(ctx context.Context) error {
	clock, s := t.reader.Clock(), &t.start
	skew := clock.Skew()
	at := &t.at.Position
	switch {
	case at.Reset:
		t.startAfterReset(s.earliest.At(s.began.Add(skew)).Unix())
	case at.HostClock:
		start := at.Start + int64(skew/time.Second)
		at.Start, at.Floor, at.Checkpoint, at.Head = start, start, start, start
		at.HostClock, at.ReceiptsFrom = false, 0
		t.takeIdentity()
	}
	t.outlet.Ledger.Move(t.at)
	s.isCalibrated = true
	if skew.Abs() > time.Minute {
		t.outlet.Log.Warn("the instance's clock differs from this host's; the feed goes by the instance's",
			"instance_ahead_by", when.Short(skew))
	}

	if s.latest != nil {
		s.until = s.latest.At(s.began.Add(skew)).Unix()
	} else if s.isOnce {
		// The clock runs up to a second late, and the second in which the run began counts.
		s.until = clock.Now().Add(-time.Since(s.began)).Unix() + 2
	}
	t.status.SetRange(when.Range{From: at.Head, To: s.until}, clock.Now())
	if wait := time.Unix(s.until, 0).Sub(clock.Now()); wait <= 2*time.Second {
		return when.Sleep(ctx, wait)
	}
	return nil
}

// startAfterReset sends again what it has shipped from start onwards.
func (t *tail) startAfterReset(start int64) {
	at, identity := &t.at.Position, t.start.identity
	if at.Table != identity.Table || at.TimeField != identity.TimeField { // Its window can only end in receipts as it is.
		at.Floor, at.Checkpoint = at.Head, at.Head
		t.outlet.Ledger.Move(t.at)
		*at = state.Position{
			Start:      start,
			Floor:      start,
			Checkpoint: start,
			Head:       start,
			Reread:     when.Range{From: at.Head - 1, To: at.Head},
		}
		t.seen = window{}
	} else {
		*at = at.StartingAt(start, state.ReasonReset)
	}
	for _, v := range t.seen.versions(onwards(start)) {
		t.seen.remove(v)
	}
	t.seen.guessTallies(onwards(0))
	t.startAfresh()
}

// noteEnd says in the poll's result how a run that has an end stands.
func (t *tail) noteEnd() {
	until := t.start.until
	t.result.IsAtEnd = until != 0 && t.at.Head >= until
	t.result.EndsIn = time.Unix(until, 0).Sub(t.reader.Clock().Now())
	isUnsure := t.start.latest != nil && t.at.Checkpoint < until && t.result.LookBackErr == nil
	if t.result.IsAtEnd && isUnsure && t.throttle.Allow("unsure end", when.Day) {
		t.outlet.Log.Warn("the range ends within checkpoint_lag of now, so rows may yet appear in it; to be sure, "+
			"collect its end again later",
			"from", when.Format(t.at.Checkpoint))
	}
}

// followClockBack moves the tail back if the instance's clock has gone back, as
// new rows then bear times that it has passed.
func (t *tail) followClockBack() {
	times, instance := t.pollTimes(), t.reader.Clock()
	// The nodes of an instance may disagree by a little, which the counts take care
	// of. And a feed that has not moved may have been told to start in the future.
	if t.at.Head == t.at.Start || !instance.IsBackBefore(max(t.at.Floor, t.at.Head-when.Seconds(clock.Tolerance))) {
		return
	}
	to := min(t.at.Floor, times.edge)
	if setBackTo := t.setBackTo(); !setBackTo.IsZero() { // It may have gone back some time before that was believed.
		to = min(to, max(setBackTo.Add(-t.lag).Unix(), times.now-when.Seconds(when.Day)))
	}
	if t.start.hasEarliest {
		to = max(to, t.at.Start)
	}
	t.outlet.Log.Warn("the instance's clock has gone back, so the feed goes back too, and may repeat records",
		"from", when.Format(t.at.Head), "to", when.Format(to))
	t.moveBackTo(to)
}

// setBackTo is the earliest time that the instance can have shown since its clock went back, or zero.
// Until a new row lies beyond the saved head, that may have happened while the adapter was stopped.
func (t *tail) setBackTo() time.Time {
	instance := t.reader.Clock()
	if t.newestRead < t.start.resumedAt {
		return instance.Now().Add(-time.Since(t.start.lastRan))
	}
	return instance.SetBackTo()
}

func (t *tail) moveBackTo(to int64) {
	t.at.Position = t.at.StartingAt(to, "")
	t.resume, t.readPastLag, t.readPastWindow = nil, when.Range{}, when.Range{}
	t.sweep = sweep{}
	t.probe.next, t.probe.nextSample = 0, 0
	t.seen.untally(onwards(to))
	t.outlet.Ledger.Move(t.at)
}

func (t *tail) HasReadTable() bool    { return t.at.TableRead }
func (*tail) TakeOver(kind.Kind) bool { return false }

func (t *tail) HowToResume() string {
	head := when.Format(t.outlet.Ledger.Position().Head)
	switch {
	case t.start.hasFile:
		return "the next run will resume from " + head
	case t.start.latest != nil && t.start.until != 0:
		return "resume with earliest=" + head + " latest=" + when.Format(t.start.until)
	}
	return "resume with earliest=" + head
}

func (t *tail) HandOver(store *state.Store) {
	for _, batch := range t.outlet.Ledger.Unacked() {
		for _, v := range batch.Versions {
			t.seen.remove(v)
		}
	}
	position := t.outlet.Ledger.Position().Position
	store.Record(state.Update{
		Key:      t.start.key,
		Position: position,
		Seen:     t.seen.versions(onwards(position.Floor)),
		Replace:  true,
	})
}

// reportGaps sends the gaps that an operator's command has left, and the one
// that rotation leaves when the feed has fallen too far behind.
func (t *tail) reportGaps(ctx context.Context) error {
	for len(t.at.Gaps) > 0 {
		if err := t.sendGap(ctx, t.at.Gaps[0], "an operator moved the feed's position forward"); err != nil {
			return err
		}
		t.at.Gaps = t.at.Gaps[1:]
		t.outlet.Ledger.Move(t.at)
	}
	if t.at.Head < t.rotatedTo && !t.throttle.Allow("rotated", when.Day) { // A feed that stays stuck reports daily.
		return nil
	}
	return t.reportRotation(ctx, t.at.Head)
}

// reportRotation sends a gap if the table may have lost rows from the given
// second on. A feed that is catching up from one gap is allowed an hour, or each
// moment that it spent on that would make another.
func (t *tail) reportRotation(ctx context.Context, from int64) error {
	kept := catalog.Retention(t.outlet.Table)
	gone := when.Range{From: max(from, t.rotatedTo), To: t.reader.Clock().Now().Unix() - when.Seconds(kept)}
	if kept == 0 || gone.IsEmpty() || gone.To < t.rotatedTo+when.Seconds(time.Hour) {
		return nil
	}
	detail := fmt.Sprintf("%s keeps rows for about %s, and the feed's position is older; whatever remains is still read",
		t.outlet.Table, when.Short(kept))
	if err := t.sendGap(ctx, state.Gap{Range: gone, Reason: delivery.TableRotated}, detail); err != nil {
		return err
	}
	t.rotatedTo = gone.To
	t.throttle.Allow("rotated", 0)
	return nil
}

func (t *tail) sendGap(ctx context.Context, gap state.Gap, detail string) error {
	return t.outlet.Report(ctx, delivery.Batch{}, delivery.Notice{
		Type:   catalog.GapEvent,
		Times:  gap.Range,
		Reason: gap.Reason,
		Detail: detail,
	})
}
