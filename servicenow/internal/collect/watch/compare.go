package watch

import (
	"cmp"
	"context"
	"time"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

const (
	// pagesAStep is about how much a comparison reads before the feed may poll again.
	pagesAStep = 10
	// removedLife is how long a removed row is remembered, so that it is not new if it returns.
	removedLife = 90 * when.Day
)

// comparison is a reading of all rows in scope that is under way.
type comparison struct {
	began int64
	next  int // bucket
	rows  int // in scope, roughly
	// blind are the reasons for which the watch has been found to be blind since it began.
	blind []string
}

// IsComparing reports whether a full comparison has begun and not ended.
func (w *Watch) IsComparing() bool { return w.comparison != nil }

// OwesComparison reports whether one is due. It is at once if rows are to be learnt, or remembered in another form.
func (w *Watch) OwesComparison(interval time.Duration) bool {
	return w.IsComparing() || w.isRewriting() || w.since(max(w.saved.Compared, w.saved.ComparedVital)) >= interval
}

func (w *Watch) isRewriting() bool { return !w.saved.Learned || w.saved.Form != w.Form }

// Compare takes one step of a comparison, which alone finds an edit that leaves
// the timestamps alone. The first one learns the table. After a failure it keeps its place.
func (w *Watch) Compare(ctx context.Context) error {
	err := w.compareStep(ctx)
	if err != nil || !w.IsComparing() {
		return cmp.Or(w.sendOwed(ctx), err)
	}
	return nil
}

func (w *Watch) compareStep(ctx context.Context) error {
	priority := tableapi.Recheck
	if !w.saved.Learned {
		priority = tableapi.Backlog
	}
	ctx = tableapi.WithPriority(ctx, priority)
	if w.comparison == nil && w.isVitalEnough() {
		return w.compareVital(ctx)
	}
	if w.comparison == nil {
		if err := w.beginComparison(ctx); err != nil {
			return err
		}
	}

	c := w.comparison
	if w.saved.Scope == state.NoRows {
		return w.endComparison(c)
	}
	width := max(1, bucketCount*pagesAStep*w.byID.PageRows()/max(1, c.rows))
	step := w.bearable(buckets{c.next, min(bucketCount, c.next+width)})
	if err := w.compareBuckets(ctx, step); err != nil {
		return err
	}
	if c.next = step.to; !w.saved.Learned {
		w.saved.LearntTo = c.next
		w.record()
	}
	// Where the instance gives no counts, or the table has grown, only the remembered rows tell its size.
	if hasNarrowed, err := w.fitScope(w.rememberedIn(allBuckets)); hasNarrowed || err != nil || c.next < bucketCount {
		return err
	}
	return w.endComparison(c)
}

func (w *Watch) beginComparison(ctx context.Context) (err error) {
	rows := w.expectedIn(allBuckets)
	for isSized := w.saved.Learned; !isSized && w.saved.Scope != state.NoRows; {
		if rows = w.counted; rows == reader.Unknown && (w.saved.Scope != state.AllRows || w.countedAt.IsZero()) {
			if rows, err = w.count(ctx, allBuckets); err != nil {
				return err
			}
		}
		hasNarrowed, err := w.fitScope(rows)
		if err != nil {
			return err
		}
		isSized = !hasNarrowed
	}
	if rows == reader.Unknown {
		rows = catalog.ManyRows / 2
	}
	clear(w.tooLarge)
	began, _ := w.Source.Clock().Bounds()
	w.comparison = &comparison{began: began, next: w.saved.LearntTo % bucketCount, rows: rows}
	return nil
}

func (w *Watch) endComparison(c *comparison) error {
	now := w.Source.Clock().Now().Unix()
	if !w.saved.Learned {
		w.saved.Learned, w.saved.LearntTo, w.saved.LearntAt = true, 0, now
		w.Outlet.Log.Info("the watch has learnt its table", "rows", w.rememberedIn(allBuckets))
	}
	if w.saved.Scope != state.NoRows {
		w.saved.SeeAgain(now, c.blind...)
	}
	w.saved.Compared, w.saved.Form, w.comparison = c.began, w.Form, nil
	return w.forgetIf(asideKey(""), asideEnd, func(m *memory) bool {
		return m.status == outOfScope && m.since < w.lateFrom()-when.Seconds(when.Day) || m.since < now-when.Seconds(removedLife)
	})
}

func (w *Watch) compareBuckets(ctx context.Context, b buckets) error {
	r, each := w.compared, func(p reader.Piece) error { return w.screen(ctx, p) }
	if w.isRewriting() {
		r, each = w.byID, func(p reader.Piece) error { return w.apply(ctx, p) }
	}
	listed, hidden, err := w.readBuckets(ctx, r, b, reader.Selection{}, each)
	if err != nil {
		return err
	}
	return w.applyMissing(ctx, b, listed, hidden)
}

// screen takes rows that have only the compared columns, and reads in whole those that differ from what is remembered.
func (w *Watch) screen(ctx context.Context, p reader.Piece) error {
	rows, keys := keyedRows(p)
	memories, err := w.recall(keys)
	var differing []string
	for i, old := range memories {
		if p.Oversized || old == nil || old.status != present || !w.isAsRemembered(p.Record(rows[i]), old) {
			differing = append(differing, string(p.ID(rows[i])))
		}
	}
	p.Release()
	if err != nil {
		return err
	}
	return w.fetch(ctx, differing)
}

func (w *Watch) screenWhere(ctx context.Context, condition string) error {
	_, err := w.compared.Read(ctx, reader.Selection{Condition: condition}, reader.Whole(reader.WholeTable), func(p reader.Piece) error { return w.screen(ctx, p) })
	return err
}

// isVitalEnough reports whether a comparison may leave out all but the vital rows. A large table is compared in full once a day.
func (w *Watch) isVitalEnough() bool {
	isLarge := w.rememberedIn(allBuckets) > catalog.ManyRows
	return isLarge && catalog.VitalColumn(w.Spec.Table) != "" && !w.isRewriting() && w.since(w.saved.Compared) < when.Day
}

// compareVital finds the vital rows that were planted or edited. Counts find those that were removed.
func (w *Watch) compareVital(ctx context.Context) error {
	began, _ := w.Source.Clock().Bounds()
	values, err := w.VitalValues(ctx)
	if err != nil { // Any row may be vital, then.
		return w.beginComparison(ctx)
	}
	err = w.compared.InBatchesOf(catalog.VitalColumn(w.Spec.Table), values, func(_ []string, condition string) error { return w.screenWhere(ctx, condition) })
	if err == nil {
		w.saved.ComparedVital = began
		w.record()
	}
	return err
}
