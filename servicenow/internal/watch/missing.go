package watch

import (
	"context"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/servicenow/internal/outlet"
	"github.com/uspadapters/usp-adapters/servicenow/internal/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/record"
)

// missingAtOnce bounds the memory that a mass removal takes.
const missingAtOnce = 20_000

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
	for _, old := range memories {
		ids = append(ids, record.Texts(old.columns)[w.Spec.IDField])
	}
	fates, err := w.byID.Locate(ctx, reader.WholeTable, ids)
	if err != nil {
		return err
	}

	const eventsAtOnce = 1000
	now := w.Source.Clock().Now()
	removals, hidings := &commit{}, &commit{}
	for i, old := range memories {
		switch fate := fates[ids[i]]; {
		case fate == reader.Gone, !query.IsSafe(ids[i]) && hidden == 0 && w.hasCounts:
			removals.events = append(removals.events, w.event(w.Credentials.Mask(old.columns), change{kind: removed}, now))
			removals.remember(keys[i], old, nil)
		case fate != reader.Shown && !old.isHidden:
			hidings.remember(keys[i], old, &memory{isHidden: true, stamp: old.stamp, columns: old.columns})
		}
		if len(removals.events) == eventsAtOnce || i == len(memories)-1 {
			if err := w.commit(ctx, removals); err != nil {
				return err
			}
			removals = &commit{}
		}
	}
	sinceSeen := when.Range{From: min(w.saved.Compared, now.Unix()), To: now.Unix() + 1}
	hidings.notices = outlet.Mismatches(map[string]reader.Span{delivery.RowsHidden: {Range: sinceSeen, Rows: len(hidings.rows)}})
	return w.commit(ctx, hidings)
}
