package watch

import (
	"cmp"
	"context"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/outlet"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
)

// missingAtOnce bounds the memory that a mass removal takes.
const missingAtOnce = 2000

// applyMissing deals with the remembered rows that a complete listing of their
// buckets lacks, in which the instance counted some hidden rows.
func (w *Watch) applyMissing(ctx context.Context, b buckets, listed keySet, hidden int) error {
	for from := bucketStarts[b.from]; ; {
		keys, err := w.unlisted(b, from, listed)
		if err != nil || len(keys) == 0 {
			return err
		}
		if err := w.judgeMissing(ctx, keys, hidden); err != nil {
			return err
		}
		from = keys[len(keys)-1] + "\x00"
	}
}

// unlisted returns the next remembered keys of some buckets that a listing lacks.
func (w *Watch) unlisted(b buckets, from string, listed keySet) (keys []string, err error) {
	err = w.Store.EachWatchedID(w.Key, from, func(key string) bool {
		isInside := b.contains(bucketOf(key))
		if isInside && !listed.has(key) {
			keys = append(keys, key)
		}
		return isInside && len(keys) < missingAtOnce
	})
	return keys, err
}

// judgeMissing asks for each row by its id. It is removed only if the count agrees.
func (w *Watch) judgeMissing(ctx context.Context, keys []string, hidden int) error {
	memories, err := w.recall(keys)
	if err != nil {
		return err
	}
	var ids []string
	for i, old := range memories {
		ids = append(ids, cmp.Or(old.texts()[w.Spec.IDField], keys[i]))
	}
	locator := w.byID
	if !w.saved.Learned { // The query has changed, and a row that no longer matches it has not been removed.
		spec := w.Spec
		spec.Filter = query.Filter{}
		locator = w.Source.Reader(spec)
	}
	fates, err := locator.Locate(ctx, reader.WholeTable, ids)
	if err != nil {
		return err
	}

	now := w.Source.Clock().Now()
	var found, hidings commit
	var shown []string
	for i, old := range memories {
		after := *old
		switch fate := fates[ids[i]]; {
		case fate == reader.Gone, !query.IsSafe(ids[i]) && hidden == 0 && w.counted != reader.Unknown:
			after.status, after.since = gone, now.Unix()
			removal := change{kind: removed}
			event := w.event(w.asShipped(old, nil), removal, now)
			found.events = append(found.events, w.withQuestion(event, removal, keys[i], old, nil))
			found.remember(keys[i], old, &after)
		case fate == reader.Shown && !w.saved.Learned:
			found.remember(keys[i], old, nil)
		case fate == reader.Shown: // An edit may have taken it out of scope.
			shown = append(shown, ids[i])
		case old.status == present:
			after.status = unreadable
			hidings.remember(keys[i], nil, &after)
		}
	}
	if err := w.commit(ctx, &found); err != nil {
		return err
	}
	if err := w.fetch(ctx, shown); err != nil || len(hidings.rows) == 0 {
		return err
	}
	sinceSeen := when.Range{From: min(w.saved.Compared, now.Unix()), To: now.Unix() + 1}
	notices := outlet.Mismatches(map[string]reader.Span{delivery.RowsHidden: {Range: sinceSeen, Rows: len(hidings.rows)}})
	reported := state.WatchUpdate{Key: w.Key, KeepsPlace: true, Rows: hidings.rows}
	if err := w.Outlet.Report(ctx, delivery.Batch{Release: func() { w.Store.RecordWatch(reported) }}, notices...); err != nil {
		return err
	}
	return w.Outlet.Ledger.AwaitAcks(ctx)
}
