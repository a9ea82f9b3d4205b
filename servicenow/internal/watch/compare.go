package watch

import (
	"context"

	"github.com/uspadapters/usp-adapters/servicenow/internal/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/tableapi"
)

// pagesAStep is about how much a comparison reads before the feed may poll again.
const pagesAStep = 10

// comparison is a reading of the whole table that is under way.
type comparison struct {
	began int64
	next  int // bucket
	rows  int // in the table, roughly
}

// IsComparing reports whether a full comparison has begun and not ended.
func (w *Watch) IsComparing() bool { return w.comparison != nil }

// Compare takes one step of a full comparison, which alone finds an edit that
// leaves the timestamps alone. The first one learns the table. After a failure
// it keeps its place.
func (w *Watch) Compare(ctx context.Context) error {
	priority := tableapi.Recheck
	if !w.saved.Learned {
		priority = tableapi.Backlog
	}
	ctx = tableapi.WithPriority(ctx, priority)
	if err := w.settle(ctx); err != nil {
		return err
	}
	if w.comparison == nil {
		if err := w.beginComparison(ctx); err != nil {
			return err
		}
	}

	c := w.comparison
	width := max(1, bucketCount*pagesAStep*w.byID.PageRows()/max(1, c.rows))
	step := buckets{c.next, min(bucketCount, c.next+width)}
	if err := w.compareBuckets(ctx, step); err != nil {
		return err
	}
	c.next = step.to
	if c.next < bucketCount {
		return nil
	}
	if !w.saved.Learned {
		w.saved.Learned, w.saved.Polled, w.saved.LearntAt = true, c.began, w.Source.Clock().Now().Unix()
		w.saved.SeeAgain(w.saved.LearntAt)
		w.Outlet.Log.Info("the watch has learnt its table, and ships each change from now on", "rows", w.rememberedIn(allBuckets))
	}
	w.saved.Compared, w.comparison = c.began, nil
	w.Store.RecordWatch(w.update(nil))
	return w.settle(ctx)
}

func (w *Watch) beginComparison(ctx context.Context) error {
	rows := w.expectedIn(allBuckets)
	if !w.saved.Learned {
		newest, err := w.askForNewest(ctx)
		if err != nil {
			return err
		}
		rows = newest.Total
		if newest.Total == reader.Unknown {
			rows = MaxRows / 10
		}
		fresh := w.update(nil)
		fresh.Replace = true
		w.Store.RecordWatch(fresh)
		if err := w.settle(ctx); err != nil {
			return err
		}
	}
	clear(w.tooLarge)
	began, _ := w.Source.Clock().Bounds()
	w.comparison = &comparison{began: began, rows: rows}
	return nil
}

func (w *Watch) compareBuckets(ctx context.Context, b buckets) error {
	listed, hidden, err := w.readBuckets(ctx, b, reader.Selection{}, func(p reader.Piece) error { return w.apply(ctx, p) })
	if err != nil || !w.saved.Learned {
		return err
	}
	return w.applyMissing(ctx, b, listed, hidden)
}
