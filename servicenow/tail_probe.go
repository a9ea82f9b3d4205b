package servicenow

import (
	"context"
	"errors"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/clock"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// tailProbe is what a tail has found out about the instance before it trusts a
// range: that dates are read as UTC, that its columns exist, and what time it is.
type tailProbe struct {
	arbiter *clock.Arbiter
	// hasSoundColumns means that a row has shown them, or that they are a preset's.
	// Then another feed's proof of the zone serves this one too.
	hasSoundColumns bool
	wasEmpty        bool
	hasSeenPitfalls bool
	hasSoundEnds    bool

	next, nextSample int64 // when a probe is due, and when it may begin with a sample
}

// prepare does what must come before reading. It reports the feed empty if
// there is not a row anywhere near its range.
func (t *tail) prepare(ctx context.Context) (times pollTimes, isEmpty bool, err error) {
	p, now := &t.probe, t.reader.Clock().Now().Unix()
	isProbing := now >= p.next && (!p.hasSoundColumns || !t.reader.HasProvenZone(ctx))
	// With nothing to read or count, no other request would show the clock being set right.
	isIdle := now < t.at.Head && t.at.Checkpoint == t.at.Head
	var sampleRow *reader.Key
	// A feed that was empty looks for a row of its own at each poll, and needs a sample only for its columns.
	wantsSample := now >= p.nextSample && (!p.wasEmpty || !p.hasSoundColumns)
	if isIdle || (isProbing && wantsSample) {
		sampleRow, err = t.findSampleRow(ctx)
		if err != nil && !t.mayGoOnAfter(err) {
			return times, false, err
		}
	}
	if err := p.arbiter.Settle(ctx, t.at.Floor); stopsAdapter(err) { // After any other failure the clock stays as it is.
		return times, false, err
	}
	if !t.start.isCalibrated { // Some request has shown the instance's clock by now.
		if err := t.calibrate(ctx); err != nil {
			return times, false, err
		}
	}
	t.takeResent()
	if err := t.adoptSelection(ctx); err != nil {
		return times, false, err
	}
	t.followClockBack()
	times = t.pollTimes()
	if isProbing {
		isEmpty, err = t.proveZone(ctx, sampleRow, times)
		if err != nil && !t.mayGoOnAfter(err) {
			return times, false, err
		}
	}
	if err := t.confirmPastEnds(ctx, times, isEmpty); err != nil {
		return times, false, err
	}
	// Rows that were shipped from a range that is now empty have to be missed by a listing.
	isEmpty = isEmpty && (!t.reportsLosses || t.seen.shipped(onwards(t.at.Floor)) == 0)
	return times, isEmpty, t.reportGaps(ctx)
}

// confirmPastEnds proves the zone at those ends of the run for which a recent row does not speak.
func (t *tail) confirmPastEnds(ctx context.Context, times pollTimes, isEmpty bool) error {
	const recent = 2 * 60 * 60
	if t.probe.hasSoundEnds || isEmpty {
		return nil
	}
	if t.at.Floor < times.now-recent {
		if err := t.reader.ConfirmStart(ctx, t.at.Floor); err != nil {
			return err
		}
	}
	if until := t.start.until; until != 0 && until < times.now-recent {
		if err := t.reader.ConfirmEnd(ctx, until); err != nil {
			return err
		}
	}
	t.probe.hasSoundEnds = true
	return nil
}

// mayGoOnAfter lets new rows ship although the renewal of a proof was too heavy. It is tried again a lag later.
func (t *tail) mayGoOnAfter(err error) bool {
	if !tableapi.TooHeavy(err) || !t.probe.hasSoundColumns || !t.start.isCalibrated {
		return false
	}
	t.probe.next = t.reader.Clock().Now().Unix() + when.Seconds(t.lag)
	return true
}

func (t *tail) findSampleRow(ctx context.Context) (*reader.Key, error) {
	sampleRow, err := t.reader.FindSampleRow(ctx)
	if err == nil {
		t.probe.nextSample = t.reader.Clock().Now().Unix() + when.Seconds(reader.ZoneProofLife)
	}
	return sampleRow, err
}

// proveZone proves that ranges are read as UTC, on the sample row or else on a row
// near the feed's range. If the feed has no row there, it is empty in any zone,
// and the probe stands in for the poll.
func (t *tail) proveZone(ctx context.Context, sampleRow *reader.Key, times pollTimes) (isEmpty bool, err error) {
	p := &t.probe
	if sampleRow == nil {
		sampleRow, isEmpty, err = t.reader.FindSampleRowNear(ctx, when.Range{From: t.at.Floor, To: times.end}, p.wasEmpty)
		p.wasEmpty = isEmpty
		if err != nil || isEmpty {
			return isEmpty, err
		}
	}
	if sampleRow == nil {
		p.next = times.now + when.Seconds(t.lag)
		if t.throttle.Allow("unproven", time.Hour) {
			t.outlet.Log.Warn("cannot confirm that the instance reads dates as UTC, "+
				"for want of a recent row that it will show; make sure that the account's time zone is UTC",
				"table", t.outlet.Table)
		}
		return false, nil
	}

	err = t.reader.ProveUTC(ctx, *sampleRow)
	if errors.Is(err, reader.ErrColumn) {
		if other, _ := t.findSampleRow(ctx); other != nil && *other != *sampleRow { // The first may just have changed.
			err = t.reader.ProveUTC(ctx, *other)
		}
	}
	if err != nil {
		p.nextSample = 0
		return false, err
	}
	p.hasSoundColumns = true
	return false, nil
}

// lookForPitfalls warns, once the feed has first caught up, of rows that it could
// pass over without any sign. A request that fails here is left to check.
func (t *tail) lookForPitfalls(ctx context.Context) {
	if t.probe.hasSeenPitfalls {
		return
	}
	t.probe.hasSeenPitfalls = true
	ctx = tableapi.WithPriority(ctx, tableapi.Backlog)
	if t.probe.hasSoundColumns && t.reader.HasProvenZone(ctx) {
		if _, err := t.reader.ProveOtherSeason(ctx); errors.Is(err, reader.ErrSeasonalZone) {
			t.outlet.Log.Warn(err.Error())
		}
	}
	column := t.start.identity.TimeField
	if column == catalog.CreatedOn || column == catalog.UpdatedOn { // The platform never leaves these empty.
		return
	}
	if rows, _ := t.reader.CountTimeless(ctx); rows > 0 {
		t.outlet.Log.Warn("rows whose time column is empty lie in no range, and never ship; "+
			"set timestamp_field to sys_created_on or sys_updated_on", "column", column, "rows", rows)
	}
}
