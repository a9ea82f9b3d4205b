package watch

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/sysid"
)

const (
	fewRows = 200 // whose ids are cheaper to list than to count in halves
	// countInterval is for a watch whose polls bring no count.
	countInterval = 10 * time.Minute
)

// Recount finds the rows that make the instance's count differ from the remembered
// one, which are those that were removed or planted. It follows a Poll.
func (w *Watch) Recount(ctx context.Context) error {
	if !w.saved.Learned || w.saved.Scope == state.NoRows {
		return w.sendOwed(ctx)
	}
	err := w.readHinted(ctx)
	if err == nil {
		err = w.explainCount(ctx)
	}
	w.saved.IsCounted = w.saved.IsCounted || err == nil
	w.record()
	return cmp.Or(w.sendOwed(ctx), err)
}

// readHinted reads the rows that a release lists.
func (w *Watch) readHinted(ctx context.Context) error {
	if w.Enricher == nil {
		return nil
	}
	ids := w.Enricher.TakeHints(w.Spec.Table)
	return w.compared.InBatchesOf(w.Spec.IDField, ids, func(_ []string, condition string) error { return w.screenWhere(ctx, condition) })
}

func (w *Watch) explainCount(ctx context.Context) error {
	isStale := time.Since(w.countedAt) >= countInterval
	if !isStale && (w.counted == reader.Unknown || w.counted == w.expectedIn(allBuckets)) {
		return nil
	}
	if !isStale && w.isListedWhole(allBuckets) {
		return w.listBuckets(ctx, allBuckets)
	}
	// It counts anew, as a count that came with the newest rows is older than what was then taken in.
	counted, err := w.count(ctx, allBuckets)
	if err == nil && counted != reader.Unknown {
		err = w.bisect(ctx, allBuckets, counted)
	}
	if err == nil {
		w.counted, w.countedAt = counted, time.Now()
	}
	return err
}

func (w *Watch) bisect(ctx context.Context, b buckets, counted int) error {
	switch {
	case counted == w.expectedIn(b):
		return nil
	case counted <= 0, w.isListedWhole(b):
		return w.listBuckets(ctx, b)
	}
	lower, upper := b.halves()
	inLower, err := w.count(ctx, lower)
	if err != nil {
		return err
	}
	if err := w.bisect(ctx, lower, inLower); err != nil {
		return err
	}
	return w.bisect(ctx, upper, counted-inLower)
}

func (w *Watch) isListedWhole(b buckets) bool { return b.isSingle() || w.expectedIn(b) <= fewRows }

// listedTogether returns the buckets at which a search for a row of one bucket would end.
func (w *Watch) listedTogether(bucket int) buckets {
	b := allBuckets
	for !w.isListedWhole(b) {
		lower, upper := b.halves()
		b = upper
		if lower.contains(bucket) {
			b = lower
		}
	}
	return b
}

// listBuckets lists the ids in some buckets, and deals with those that are new or
// missing. What the count then has over is put down to the first bucket.
func (w *Watch) listBuckets(ctx context.Context, b buckets) error {
	listed, hidden, err := w.readBuckets(ctx, w.byID, b, reader.Selection{Keys: true}, func(p reader.Piece) error {
		defer p.Release()
		ids := map[string]string{}
		rows, _ := keyedRows(p)
		for _, row := range rows {
			ids[string(p.ID(row))] = ""
		}
		return w.fetchDiffering(ctx, ids)
	})
	if err != nil {
		return err
	}
	if err := w.applyMissing(ctx, b, listed, hidden); err != nil {
		return err
	}

	before := w.surplusIn(b)
	surplus := len(listed) + hidden - w.rememberedIn(b)
	if hidden > 0 && surplus > before { // A row that was removed during the listing looks hidden too.
		counted, err := w.count(ctx, b)
		if err != nil {
			return err
		}
		if counted != reader.Unknown {
			surplus = max(before, min(surplus, counted-w.rememberedIn(b)))
		}
	}
	maps.DeleteFunc(w.saved.Surplus, func(bucket, _ int) bool { return b.contains(bucket) })
	if w.saved.Surplus == nil {
		w.saved.Surplus = map[int]int{}
	}
	if surplus != 0 {
		w.saved.Surplus[b.from] = surplus
	}
	if gained := min(hidden, surplus-before); gained > 0 {
		w.Outlet.NoteHidden(gained)
		if w.saved.IsCounted {
			w.saved.GoBlind(w.saved.Compared, "the instance counts new rows that it does not show: an ACL may hide them")
		}
	}
	w.record()
	return nil
}

// readBuckets reads the rows in scope in some buckets, and returns the keys that came
// and the number of rows that were hidden. each must release the piece's page.
func (w *Watch) readBuckets(ctx context.Context, r *reader.Reader, b buckets, selection reader.Selection, each func(reader.Piece) error) (listed keySet, hidden int, err error) {
	listed = keySet{}
	for b.from < b.to && err == nil {
		part := w.bearable(b)
		selection.Condition = w.within(part)
		var result reader.Result
		result, err = r.Read(ctx, selection, reader.Whole(reader.WholeTable), func(p reader.Piece) error {
			if err := w.noteListed(listed, p, part); err != nil {
				p.Release()
				return err
			}
			return each(p)
		})
		w.learnSpan(part, err)
		hidden, b.from = hidden+reader.RowsIn(result.Hidden), part.to
	}
	return listed, hidden, err
}

// noteListed adds a piece's keys to a set, and makes sure that they lie where they were asked for.
func (w *Watch) noteListed(listed keySet, p reader.Piece, b buckets) error {
	_, keys := keyedRows(p)
	for _, key := range keys {
		if !b.contains(bucketOf(key)) && sysid.Shape.MatchString(key) {
			return fmt.Errorf("the instance ignores ranges on %s, so %w: %s",
				w.Spec.IDField, reader.ErrColumn, reader.GrantRanges(w.Spec.Table, w.Spec.IDField))
		}
		listed.add(key)
	}
	return nil
}
