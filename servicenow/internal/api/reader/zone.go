package reader

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// Sources disagree on whether the instance reads a plain date as UTC or in the
// account's zone. In the wrong zone a feed could be silent for ever, so the
// matter is proven on one sample row before ranges are trusted.

// FindSampleRow returns some recent row of the table, whatever the filter, or nil.
func (r *Reader) FindSampleRow(ctx context.Context) (*Key, error) {
	_, reach := r.sizer.limits(false)
	recent := around(r.now(), min(reach, day))
	request := tableapi.Request{Query: r.within(recent), Limit: 1, NoCount: true}
	sampleRow, _, err := r.findKey(ctx, request, recent.Width())
	if errors.Is(err, ErrColumn) { // The row may be none of the feed's, so let FindSampleRowNear decide.
		return nil, nil
	}
	if sampleRow != nil || err != nil || (r.spec.TimeField == catalog.CreatedOn && catalog.MayRotate(r.spec.Table)) {
		return sampleRow, err
	}
	// An instance can be set to answer a query on an unknown column with no rows.
	_, _, err = r.findKey(ctx, tableapi.Request{Limit: 1, NoCount: true}, 0)
	if tableapi.TooHeavy(err) { // It has no range to shorten, and is not worth stopping for.
		return nil, nil
	}
	return nil, err
}

// FindSampleRowNear looks for one of the filter's rows in a range widened by the
// furthest zone. If there is not even a hidden one, the range is empty in any zone.
// wasEmpty says that it was the last time, so that a large page costs nothing.
func (r *Reader) FindSampleRowNear(
	ctx context.Context, times when.Range, wasEmpty bool,
) (sampleRow *Key, isEmpty bool, err error) {
	rows, reach := r.sizer.limits(false)
	if reach < day { // An instance that cannot take so long a range is not searched in slivers.
		return nil, false, nil
	}
	limit := min(rows, 100)
	if wasEmpty { // A count that covers only the page would miss rows behind a page of hidden ones.
		limit = widestPage
	}
	// One day reaches all but the furthest zones, in one request. Those get a look now and then.
	margin, spare := int64(furthestZone), (reach-times.Width())/2
	if wasEmpty && spare > 0 && r.now()-r.widestSearchAt.Load() < when.Seconds(ZoneProofLife) {
		margin = min(margin, spare)
	} else if wasEmpty {
		r.widestSearchAt.Store(r.now())
	}
	for rest := (when.Range{From: times.From - margin, To: times.To + margin}); !rest.IsEmpty(); {
		part := when.Range{From: max(rest.From, rest.To-reach), To: rest.To}
		text := query.Join(r.spec.Filter.And(r.within(part)), "ORDERBYDESC"+r.spec.TimeField)
		sampleRow, counted, err := r.findKey(ctx, tableapi.Request{Query: text, Limit: limit}, part.Width())
		if tableapi.TooHeavy(err) {
			r.sizer.shrinkRows(rows, tableapi.FailureIn(err))
		}
		if err != nil || counted {
			return sampleRow, false, err
		}
		rest.To = part.From
	}
	if !wasEmpty && !r.counts.areWhole() {
		r.widestSearchAt.Store(0)
		return r.FindSampleRowNear(ctx, times, true)
	}
	return nil, true, nil
}

// ProveUTC asks for a row by its own time. A row that changes or goes in between
// gives a false alarm. Where it can, it asks for the page after that row, so that
// the same request shows whether counts cover more than their page.
func (r *Reader) ProveUTC(ctx context.Context, sampleRow Key) error {
	if err := r.proveUTC(ctx, sampleRow); err != nil {
		return err
	}
	r.hasKeys.Store(true)
	r.zone.latest.Store(&provenSample{sampleRow, r, time.Now()})
	return nil
}

func (r *Reader) proveUTC(ctx context.Context, sampleRow Key) error {
	text := r.within(when.Second(sampleRow.At))
	isNamed := query.IsSafe(sampleRow.ID)
	if isNamed {
		text = query.Join(text, r.spec.IDField+"="+sampleRow.ID)
		if rows, err := r.countPast(ctx, text, 1); rows == 1 || err != nil {
			return err
		}
	}
	found, counted, err := r.findKey(ctx, tableapi.Request{Query: text, Limit: 1}, 0)
	switch {
	case err != nil:
		return err
	case found != nil && found.At == sampleRow.At, found == nil && counted && !isNamed:
		return nil
	}
	r.counts.CompareAndSwap(pageCounts, untriedCounts) // A count of nothing showed nothing.
	return r.misread(fmt.Sprintf("a row of %s was not found by its own time", query.Stamp(sampleRow.At)))
}

// furthestZone is the most seconds by which any zone differs from UTC.
const furthestZone = 14 * 60 * 60

// ConfirmZone proves that the ends of a range are read as UTC. A zone may equal
// UTC today and not on that day. In another zone the range is shifted, so that
// some of its own rows seem to lie just after it, or just before.
func (r *Reader) ConfirmZone(ctx context.Context, times when.Range) error {
	if err := r.ConfirmStart(ctx, times.From); err != nil {
		return err
	}
	return r.ConfirmEnd(ctx, times.To)
}

// ConfirmStart proves that the last row which the instance places before a second lies before it.
func (r *Reader) ConfirmStart(ctx context.Context, at int64) error {
	_, reach := r.sizer.limits(false)
	return r.confirmNearest(ctx, when.Range{From: at - min(reach, furthestZone), To: at}, "ORDERBYDESC")
}

// ConfirmEnd proves that the first row which the instance places after a second lies after it.
func (r *Reader) ConfirmEnd(ctx context.Context, at int64) error {
	_, reach := r.sizer.limits(false)
	return r.confirmNearest(ctx, when.Range{From: at, To: at + min(reach, furthestZone)}, "ORDERBY")
}

func (r *Reader) confirmNearest(ctx context.Context, beside when.Range, order string) error {
	text := query.Join(r.spec.Filter.And(r.within(beside)), order+r.spec.TimeField)
	for _, limit := range []int{1, widestPage} { // The second looks past hidden rows.
		nearest, counted, err := r.findKey(ctx, tableapi.Request{Query: text, Limit: limit, NoCount: true}, 0)
		mayHaveMoved := nearest != nil && r.timeCanChange() && r.isRecent(nearest.At)
		switch {
		case tableapi.TooHeavy(err): // Such an instance could otherwise never be read.
			return nil
		case nearest != nil && !beside.Contains(nearest.At) && !mayHaveMoved:
			return r.outsideRange(beside, nearest.At)
		case nearest != nil || !counted:
			return err
		}
	}
	return nil
}

// ZoneProofLife is within the default late window, so that a feed loses nothing
// if someone changes the account's zone while it runs.
const ZoneProofLife = 30 * time.Minute

// zoneProof is the latest proof that dates are read as UTC. The zone is the
// account's, so one proof serves all the readers of a source.
type zoneProof struct {
	turn          chan struct{} // held while it is renewed
	latest        atomic.Pointer[provenSample]
	seasonChecked atomic.Bool
}

type provenSample struct {
	Key
	reader *Reader
	at     time.Time
}

// HasProvenZone reports whether some reader has lately proven that dates are read
// as UTC. It renews a proof that has run out, if the same row still serves.
func (s *Source) HasProvenZone(ctx context.Context) bool {
	select {
	case s.zone.turn <- struct{}{}:
		defer func() { <-s.zone.turn }()
	case <-ctx.Done():
		return false
	}
	proof := s.zone.latest.Load()
	if proof == nil || time.Since(proof.at) < ZoneProofLife {
		return proof != nil
	}
	s.zone.latest.CompareAndSwap(proof, nil)
	return proof.reader.ProveUTC(ctx, proof.Key) == nil
}

// ErrSeasonalZone means that dates are read as UTC now, but not all year.
var ErrSeasonalZone = errors.New("the account's time zone equals UTC for only part of the year, " +
	"and dates of the other part are misread: set it to UTC")

// ProveOtherSeason is ProveUTC for a row from the opposite season of the year,
// in which a zone such as Europe/London differs from UTC. It reports whether it
// found such a row. Only the first reader of a source that can have one looks.
func (r *Reader) ProveOtherSeason(ctx context.Context) (found bool, err error) {
	if catalog.MayRotate(r.spec.Table) || r.zone.seasonChecked.Swap(true) {
		return false, nil
	}
	_, reach := r.sizer.limits(false)
	season := around(r.now()-182*day, min(reach, 30*day))
	sampleRow, _, err := r.findKey(ctx, tableapi.Request{Query: r.within(season), Limit: 1, NoCount: true}, 0)
	if sampleRow == nil {
		return false, err
	}
	if err = r.proveUTC(ctx, *sampleRow); errors.Is(err, ErrColumn) {
		err = ErrSeasonalZone
	}
	return true, err
}
