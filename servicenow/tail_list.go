package servicenow

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/outlet"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/proof"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
)

// manyLateRows are cheaper to read as a range than to ask for by id, if they are dense.
const manyLateRows = 100

// listing is a range whose versions are to be held against those that were shipped.
type listing struct {
	when.Range
	readsRecords bool
	isLast       bool // no later listing would find a row that this one skips
	// raise, if set, moves a mark up to the time that has been listed. That keeps
	// the listing's place, so it may stop when the poll's time is up.
	raise func(to int64)
}

// list ships the rows of a range that are missing, counts them all anew, and
// reports those that have vanished.
func (l lookBack) list(ctx context.Context, job listing) error {
	job.From = max(job.From, l.at.Floor)
	if job.IsEmpty() {
		return nil
	}
	hiddenBefore := l.seen.withheld(job.Range)
	listedTo, untalliedTo := job.From, job.From
	var lost lossFinder
	var versions []state.Version
	var doubtful when.Range
	selection := reader.Selection{Keys: !job.readsRecords}
	read, err := l.reader.Read(ctx, selection, reader.Whole(job.Range), func(p reader.Piece) error {
		versions = versions[:0]
		for _, row := range p.Rows {
			versions = append(versions, row.Version)
			lost.hasKeyless = lost.hasKeyless || !row.HasKey()
		}
		if err := l.shipMissing(ctx, p, job.readsRecords); err != nil {
			return err
		}
		if job.isLast {
			var err error
			if doubtful, err = l.lookTwice(ctx, doubtful.Union(p.Doubtful), p.To); err != nil {
				return err
			}
		}
		// Only now may the tallies agree with the instance, or a failure would be forgotten.
		reached := p.To
		if len(versions) > 0 {
			reached = max(reached, versions[len(versions)-1].At+1)
		}
		l.seen.untally(when.Range{From: untalliedTo, To: reached})
		untalliedTo = max(untalliedTo, reached)
		for _, v := range versions {
			l.seen.tally(v.At, 1)
		}
		if l.reportsLosses {
			lost.add(&l.seen, versions, when.Range{From: listedTo, To: p.To})
		}

		listedTo = p.To
		if job.raise == nil || listedTo == job.From {
			return nil
		}
		if len(lost.suspects) == 0 { // Otherwise they must be reported before they go into a receipt.
			job.raise(listedTo)
			l.result.LookedBack = true
		}
		if listedTo < job.To && time.Now().After(l.deadline) {
			return errOutOfTime
		}
		return nil
	})
	listed := when.Range{From: job.From, To: listedTo}
	l.seen.rehide(listed, read.Hidden)
	if err == nil || errors.Is(err, errOutOfTime) {
		if err := l.reportLosses(ctx, lost, reader.RowsIn(read.Hidden)-hiddenBefore); err != nil {
			l.seen.guessTallies(listed) // So that the counts show the loss again.
			return err
		}
		if job.raise != nil {
			job.raise(listedTo)
		}
	} else if len(lost.suspects) > 0 {
		l.seen.guessTallies(listed)
	}
	return err
}

// lookTwice lists once more the doubtful time that a listing has passed, and ships what
// that had skipped. It returns the doubtful time that is still to be passed.
func (l lookBack) lookTwice(ctx context.Context, doubtful when.Range, listedTo int64) (rest when.Range, err error) {
	passed := when.Range{From: doubtful.From, To: min(doubtful.To, listedTo)}
	if passed.IsEmpty() {
		return doubtful, nil
	}
	_, err = l.reader.Read(ctx, reader.Selection{Keys: true}, reader.Whole(passed), func(p reader.Piece) error {
		return l.shipMissing(ctx, p, false)
	})
	return when.Range{From: passed.To, To: doubtful.To}, err
}

// shipMissing ships the rows of a piece that have not been shipped, and releases its page.
func (l lookBack) shipMissing(ctx context.Context, p reader.Piece, hasRecords bool) error {
	shipLate := func(p reader.Piece) error { return l.shipLate(ctx, p) }
	if hasRecords {
		return shipLate(p)
	}
	var missing []reader.Key
	first, last := 0, 0
	for i, row := range p.Rows {
		if row.HasKey() && !l.seen.has(row.Version) {
			if len(missing) == 0 {
				first = i
			}
			missing, last = append(missing, reader.KeyOf(p.Page, row)), i
		}
	}
	p.Release()
	if len(missing) > manyLateRows && 10*len(missing) > last-first {
		times := when.Range{From: missing[0].At, To: missing[len(missing)-1].At + 1}
		_, err := l.reader.Read(ctx, reader.Selection{}, reader.Whole(times), shipLate)
		return err
	}
	return l.reader.Fetch(ctx, missing, func(key reader.Key) bool { return !l.seen.has(key.Version) }, shipLate)
}

// shipLate ships a piece from behind the head.
func (l lookBack) shipLate(ctx context.Context, p reader.Piece) error {
	shipped, err := l.ship(ctx, p)
	for _, row := range shipped {
		l.result.LookedBack = true
		if row.At >= l.at.Checkpoint {
			continue
		}
		if l.late.count == 0 || row.At < l.late.oldest {
			l.late.oldest = row.At
		}
		l.late.count++
		l.at.Late++
		l.outlet.Metrics.Late.Inc()
		l.outlet.Metrics.Lateness.Observe(float64(l.times.now - row.At))
	}
	return err
}

// lossFinder picks out, as a listing goes by, the shipped versions that it lacks.
type lossFinder struct {
	listed     []state.Version // of the second that is not yet whole
	suspects   []state.Version
	hasKeyless bool // some row came without its id or time, and could be any of them
}

// add takes a piece's versions, and the seconds that are whole with it.
func (f *lossFinder) add(seen *window, versions []state.Version, whole when.Range) {
	f.listed = append(f.listed, versions...)
	if whole.IsEmpty() {
		return
	}
	inWhole := slices.IndexFunc(f.listed, func(v state.Version) bool { return v.At >= whole.To })
	if inWhole < 0 {
		inWhole = len(f.listed)
	}
	matched := 0
	for _, v := range f.listed[:inWhole] {
		if seen.has(v) {
			matched++
		}
	}
	if matched != seen.shipped(whole) {
		f.suspects = append(f.suspects, without(seen.versions(whole), f.listed[:inWhole])...)
	}
	f.listed = slices.Delete(f.listed, 0, inWhole)
}

func without(versions, others []state.Version) []state.Version {
	isOther := make(map[state.Version]bool, len(others))
	for _, v := range others {
		isOther[v] = true
	}
	return slices.DeleteFunc(versions, func(v state.Version) bool { return isOther[v] })
}

// reportable is the time in which a vanished row is reported from the window. A
// younger row may be missing from a replica only, and an older one may have been
// rotated out during an outage, which a recheck can tell.
func (l lookBack) reportable() when.Range {
	return when.Range{From: max(l.at.ReceiptsFrom, l.times.now-when.Seconds(when.Day)), To: l.times.edge}
}

// mayLoseRows reports whether a range has shipped rows whose loss is to be reported.
func (l lookBack) mayLoseRows(r when.Range) bool {
	return l.reportsLosses && l.seen.shipped(r.Intersect(l.reportable())) > 0
}

// reportLosses looks for the suspects once more, and reports those that are still
// missing. They are hidden only as far as hidden rows have become more, and lie near them.
func (l lookBack) reportLosses(ctx context.Context, found lossFinder, moreHidden int) error {
	lost := slices.DeleteFunc(found.suspects, func(v state.Version) bool { return !l.reportable().Contains(v.At) })
	if len(lost) == 0 || found.hasKeyless {
		return nil
	}
	if err := l.reader.ConfirmZone(ctx, timesOf(lost)); err != nil {
		return err
	}
	listed, err := l.reader.Versions(ctx, timesOf(lost))
	lost = without(lost, listed.All)
	if err != nil || len(lost) == 0 {
		return err
	}
	hasCounts, err := l.reader.HasCounts(ctx, timesOf(lost))
	if err != nil {
		return err
	}
	hidden := len(lost)
	if hasCounts {
		hidden = proof.HiddenAmong(len(lost), moreHidden, listed.Hidden)
	}
	notices := outlet.Mismatches(map[string]reader.Span{
		delivery.RowsVanished: {Range: timesOf(lost), Rows: len(lost) - hidden},
		delivery.RowsHidden:   {Range: timesOf(lost), Rows: hidden},
	})
	var losses []state.Loss
	for i, v := range lost {
		loss := state.Loss{Range: when.Second(v.At), Vanished: 1}
		if i < hidden { // Which of them are the hidden ones is not known.
			loss.Vanished, loss.Hidden = 0, 1
		}
		losses = proof.AddLoss(losses, loss)
	}
	batch := delivery.Batch{Vanished: lost, Release: func() { l.outlet.KeepLosses(losses...) }}
	if err := l.outlet.Report(ctx, batch, notices...); err != nil {
		return err
	}
	for _, v := range lost {
		l.seen.remove(v)
	}
	return nil
}

// timesOf returns the range of some versions that are in order.
func timesOf(versions []state.Version) when.Range {
	return when.Range{From: versions[0].At, To: versions[len(versions)-1].At + 1}
}
