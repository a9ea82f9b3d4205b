package watch

import (
	"context"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/servicenow/internal/outlet"
	"github.com/uspadapters/usp-adapters/servicenow/internal/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/record"
)

// missingAtOnce bounds the memory that a mass removal takes.
const missingAtOnce = 20_000

// fate is what has become of a remembered row that a listing lacked.
type fate int

const (
	isThere fate = iota
	isRemoved
	isHidden
)

// takeInMissing deals with the remembered rows that a complete listing of their
// buckets lacks, in which the instance counted some hidden rows.
func (w *Watch) takeInMissing(ctx context.Context, b buckets, listed keySet, hidden int) error {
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
	fates := map[string]fate{}
	var askable []reader.Key
	for i, old := range memories {
		id := record.Texts(old.columns)[w.Spec.IDField]
		switch {
		case query.IsSafe(id):
			askable = append(askable, reader.Key{ID: id})
		case hidden == 0 && !w.countsArePaged:
			fates[keys[i]] = isRemoved
		default:
			fates[keys[i]] = isHidden
		}
	}
	err = w.byID.InBatches(askable, func(batch []reader.Key, _ string) error { return w.askAfter(ctx, batch, fates) })
	if err != nil {
		return err
	}

	const eventsAtOnce = 1000
	now := w.Source.Clock().Now()
	removals, hidings := &commit{}, &commit{}
	for i, old := range memories {
		switch {
		case fates[keys[i]] == isRemoved:
			removals.events = append(removals.events, w.event(w.Credentials.Mask(old.columns), change{kind: removed}, now))
			removals.remember(keys[i], old, nil)
		case fates[keys[i]] == isHidden && !old.isHidden:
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

// askAfter sets the fates of some rows. Where the count leaves them open, it asks in halves.
func (w *Watch) askAfter(ctx context.Context, batch []reader.Key, fates map[string]fate) error {
	var ids []string
	for _, key := range batch {
		ids = append(ids, key.ID)
	}
	found, err := w.byID.Sample(ctx, reader.Question{
		Query: w.Spec.Filter.And(query.In(w.Spec.IDField, ids)), Columns: []string{w.Spec.IDField}, Limit: len(ids) + 1,
	})
	if err != nil {
		return err
	}
	shown := 0
	for _, row := range found.Rows {
		if id := keyOf(row[w.Spec.IDField]); id != "" {
			batch = slices.DeleteFunc(slices.Clone(batch), func(key reader.Key) bool { return keyOf(key.ID) == id })
			shown++
		}
	}
	verdict := isHidden
	switch withheld := found.Total - shown; {
	case !w.hasCounts(found) || withheld >= len(batch):
	case withheld <= 0:
		verdict = isRemoved
	default:
		if err := w.askAfter(ctx, batch[:len(batch)/2], fates); err != nil {
			return err
		}
		return w.askAfter(ctx, batch[len(batch)/2:], fates)
	}
	for _, key := range batch {
		fates[keyOf(key.ID)] = verdict
	}
	return nil
}
