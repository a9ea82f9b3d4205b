package watch

import (
	"cmp"
	"context"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/outlet"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
)

// missingAtOnce bounds the memory that a mass removal takes.
const missingAtOnce = 2000

// applyMissing deals with the remembered rows that a complete listing of their buckets lacks.
func (w *Watch) applyMissing(ctx context.Context, b buckets, found listing) error {
	from := bucketStarts[b.from]
	for {
		keys, err := w.unlisted(b, from, found.keys)
		if err != nil || len(keys) == 0 {
			return err
		}
		if err := w.judgeMissing(ctx, keys, found.hidden); err != nil {
			return err
		}
		from = keyAfter(keys[len(keys)-1])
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

// judgeMissing asks for each row by its id. A row has been removed only if the instance's count agrees.
// hidden is the number of rows that the listing counted and did not show.
func (w *Watch) judgeMissing(ctx context.Context, keys []string, hidden int) error {
	memories, err := w.recall(keys)
	if err != nil {
		return err
	}
	var ids []string
	for i, old := range memories {
		ids = append(ids, cmp.Or(old.texts()[w.Spec.IDField], keys[i]))
	}
	fates, err := w.locator().Locate(ctx, reader.WholeTable, ids)
	if err != nil {
		return err
	}

	// An id that cannot go in a query cannot be asked for. Its row is gone if the listing was counted, and hid nothing.
	isListingConclusive := hidden == 0 && w.counted != reader.Unknown
	var removals, hidings commit
	var shown []string
	for i, old := range memories {
		key, id := keys[i], ids[i]
		fate := fates[id]
		switch {
		case fate == reader.Gone || (!query.IsSafe(id) && isListingConclusive):
			w.addRemoval(&removals, key, old)
		case fate == reader.Shown && !w.saved.Learned: // It does not match the new query.
			removals.remember(key, old, nil)
		case fate == reader.Shown: // An edit may have taken it out of scope.
			shown = append(shown, id)
		case old.status == present:
			after := *old
			after.status = unreadable
			hidings.remember(key, nil, &after)
		}
	}
	if err := w.commit(ctx, &removals); err != nil {
		return err
	}
	if err := w.fetch(ctx, shown); err != nil {
		return err
	}
	return w.reportHidden(ctx, hidings.rows)
}

// locator returns the reader by which to ask for missing rows. While the table is learnt anew it has no filter,
// because the query has changed, and a row that no longer matches it has not been removed.
func (w *Watch) locator() *reader.Reader {
	if w.saved.Learned {
		return w.byID
	}
	spec := w.Spec
	spec.Filter = query.Filter{}
	return w.Source.Reader(spec)
}

// addRemoval adds the event of a removed row to a commit, and sets the row aside.
func (w *Watch) addRemoval(c *commit, key string, old *memory) {
	now := w.now()
	removal := change{kind: activity.Removed}
	event := w.event(w.asShipped(old, nil), removal, now)
	c.events = append(c.events, w.withQuestion(event, removal, key, old, nil))

	after := *old
	after.status = gone
	after.since = now.Unix()
	c.remember(key, old, &after)
}

// reportHidden sends one mismatch for rows that can no longer be read. Its ack stores them, so they are reported once.
func (w *Watch) reportHidden(ctx context.Context, rows []state.WatchedRow) error {
	if len(rows) == 0 {
		return nil
	}
	now := w.now().Unix()
	sinceSeen := when.Range{From: min(w.saved.Compared, now), To: now + 1}
	notices := outlet.Mismatches(map[string]reader.Span{delivery.RowsHidden: {Range: sinceSeen, Rows: len(rows)}})
	storeRows := func() { w.Store.RecordWatch(state.WatchUpdate{Key: w.Key, KeepsPlace: true, Rows: rows}) }
	if err := w.Outlet.Report(ctx, delivery.Batch{Release: storeRows}, notices...); err != nil {
		return err
	}
	return w.Outlet.Ledger.AwaitAcks(ctx)
}
