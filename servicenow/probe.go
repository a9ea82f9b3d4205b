package servicenow

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Sources disagree on whether the instance reads a plain date as UTC or in the
// account's zone. In the wrong zone a feed could be silent for ever, so it
// proves the matter on one row before it reads.

// reprobeAfter is within the default late window, so that a feed loses nothing
// if someone changes the account's zone while it runs.
const reprobeAfter = 30 * 60

// sample returns some recent row of the table, whatever the filter, or nil.
func (f *feed) sample(ctx context.Context) (*sighting, error) {
	now := f.clock.now().Unix()
	_, reach := f.reader.sizer.limits(false)
	width := min(reach, day)
	witness, _, err := f.reader.sight(ctx, request{query: between(f.TimestampField, now-width/2, now+width/2), limit: 1, noCount: true}, width)
	switch {
	case errors.Is(err, errColumn): // The row may be none of the feed's, so let the probe decide.
		err = nil
	case witness == nil && err == nil && (f.TimestampField != createdOn || !mayRotate(f.Table)):
		// An instance can be set to answer a query on an unknown column with no rows.
		if _, _, err = f.reader.sight(ctx, request{limit: 1, noCount: true}, 0); tooHeavy(err) {
			err = nil // It has no range to shorten, and is not worth stopping for.
		}
	}
	if err == nil {
		f.nextSample = f.clock.now().Unix() + reprobeAfter
	}
	return witness, err
}

// probe proves that ranges are read as UTC, on the witness or else on a row from
// the feed's range widened by the furthest zone. If the feed has no row there,
// it is vacant in any zone, and the probe stands in for the poll.
func (f *feed) probe(ctx context.Context, witness *sighting, b bounds) (vacant bool, err error) {
	const furthestZone = 14 * 60 * 60
	limit, reach := f.reader.sizer.limits(false)
	counted := reach < day // An instance that cannot take so long a range is not searched in slivers.
	for to := b.end + furthestZone; witness == nil && !counted && to > f.at.Floor-furthestZone; {
		from := max(f.at.Floor-furthestZone, to-reach)
		query := joinTerms(f.reader.filter.and(between(f.TimestampField, from, to)), "ORDERBYDESC"+f.TimestampField)
		if witness, counted, err = f.reader.sight(ctx, request{query: query, limit: min(limit, 100)}, to-from); err != nil {
			if tooHeavy(err) {
				f.reader.sizer.shrinkRows(limit, err)
			}
			return false, err
		}
		to = from
	}
	switch {
	case witness != nil:
		if err = f.reader.proveUTC(ctx, *witness); errors.Is(err, errColumn) {
			if other, _ := f.sample(ctx); other != nil && *other != *witness { // The first may just have changed.
				err = f.reader.proveUTC(ctx, *other)
			}
		}
		if err != nil {
			f.nextSample = 0
			return false, err
		}
		f.nextProbe = b.now + reprobeAfter
		f.reader.proven.Store(true)
	case counted:
		if f.nextProbe = b.now + seconds(f.config.CheckpointLag); f.due("unproven", time.Hour) {
			f.log.Warn("cannot confirm that the instance reads dates as UTC, for want of a recent row that it will show; make sure that the account's time zone is UTC", "table", f.Table)
		}
	default:
		return true, nil
	}
	return false, nil
}

// sight returns the first row of an answer that has a time and an id, and
// whether the instance may have counted any row at all.
func (r *reader) sight(ctx context.Context, q request, seconds int64) (witness *sighting, counted bool, err error) {
	q.view, q.noLink = r.keys, true
	p, err := r.get(ctx, q, seconds)
	if err != nil {
		return nil, false, err
	}
	defer p.release()
	for _, row := range p.rows {
		if row.hasTime && row.hasID() {
			return &sighting{row.Version, string(p.id(row))}, true, nil
		}
	}
	switch {
	case p.received == 0:
		return nil, p.total != 0, nil
	case q.noCount && (len(p.rows) == 0 || p.rows[0].emptyTime):
		return nil, true, nil // One row that is all hidden, or has no time set, proves nothing.
	case len(p.rows) > 0 && p.rows[0].hasTime:
		return nil, true, r.lacks("id_field", r.feed.IDField)
	}
	return nil, true, r.lacks("timestamp_field", r.feed.TimestampField)
}

// proveUTC asks for a row by its own time. A row that changes or goes in
// between gives a false alarm.
func (r *reader) proveUTC(ctx context.Context, witness sighting) error {
	same := ""
	if safeID.MatchString(witness.id) {
		same = r.feed.IDField + "=" + witness.id
	}
	found, counted, err := r.sight(ctx, request{query: joinTerms(between(r.feed.TimestampField, witness.At, witness.At+1), same), limit: 1}, 0)
	if err != nil || found != nil && found.At == witness.At || found == nil && counted && same == "" {
		return err
	}
	return r.misread(fmt.Sprintf("a row of %s was not found by its own time", stamp(witness.At)))
}
