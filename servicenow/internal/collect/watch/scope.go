package watch

import (
	"context"
	"fmt"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// isInScope reports whether a row is one to remember and compare. The others are followed by their timestamps.
func (w *Watch) isInScope(row []byte) bool {
	switch w.saved.Scope {
	case state.AllRows:
		return true
	case state.FocusRows:
		return catalog.FocusOf(w.Spec.Table).Has(record.Texts(row))
	}
	return false
}

// within is the condition for the rows in scope in some buckets.
func (w *Watch) within(b buckets) string {
	if w.saved.Scope == state.FocusRows {
		return query.Join(b.condition(w.Spec.IDField), catalog.FocusOf(w.Spec.Table).Condition())
	}
	return b.condition(w.Spec.IDField)
}

// count returns the instance's count of the rows in scope in some buckets, in as many requests as it needs.
func (w *Watch) count(ctx context.Context, b buckets) (rows int, err error) {
	for b.size() > 0 {
		part := w.bearable(b)
		counted, err := w.byID.CountWhere(ctx, reader.WholeTable, w.within(part))
		w.learnSpan(part, err)
		if err != nil || counted.Total == reader.Unknown {
			return reader.Unknown, err
		}
		rows += counted.Total
		b.from = part.to
	}
	return rows, nil
}

// bearable returns as many of the first buckets as one query may cover.
func (w *Watch) bearable(b buckets) buckets { return b.first(int(w.span.Size())) }

// learnSpan notes whether the instance could answer a query over some buckets in time.
func (w *Watch) learnSpan(asked buckets, err error) {
	if err == nil {
		w.span.Succeed(int64(asked.size()))
	} else if reader.TookTooLong(err) {
		w.span.Fail(int64(asked.size()))
	}
}

// fitScope narrows the scope by one step, if so many rows in it are too many. It reports whether it has.
func (w *Watch) fitScope(rows int) (hasNarrowed bool, err error) {
	focus := catalog.FocusOf(w.Spec.Table)
	canFocus := w.saved.Scope == state.AllRows && focus.Condition() != ""
	switch {
	case canFocus && rows > w.ManyRows:
		w.saved.Scope = state.FocusRows
		w.Outlet.Log.Info("the table is large, so the watch compares only "+focus.Rows+
			", and follows the others by their timestamps", "rows", rows)
	case w.saved.Scope != state.NoRows && rows > w.MaxRows:
		w.saved.Scope = state.NoRows
		w.saved.GoBlind(w.now().Unix(), fmt.Sprintf("it has over %d rows, so it follows only their timestamps, "+
			"and sees no removed, planted or silently edited row: narrow its query", w.MaxRows))
	default:
		return false, nil
	}

	// What was counted or compared so far was of the wider scope.
	w.saved.Surplus = nil
	w.saved.IsCounted = false
	w.counted = reader.Unknown
	w.comparison = nil
	return true, w.forgetIf(bucketStarts[0], "", func(m *memory) bool { return !w.isInScope(m.row()) })
}

// forgetIf forgets the rows that are due, among the keys from one up to another. An empty to means up to the end.
func (w *Watch) forgetIf(from, to string, isDue func(*memory) bool) error {
	const atOnce = 10_000
	for {
		var keys []string
		err := w.Store.EachWatchedID(w.Key, from, func(key string) bool {
			isInside := to == "" || key < to
			if isInside {
				keys = append(keys, key)
			}
			return isInside && len(keys) < atOnce
		})
		if err != nil {
			return err
		}
		values, err := w.Store.WatchedRows(w.Key, keys)
		if err != nil {
			return err
		}
		var c commit
		for i, value := range values {
			if m := decodeMemory(value, keys[i]); isDue(m) {
				c.remember(rowKey(keys[i]), m, nil)
			}
		}
		w.keep(&c)
		if len(keys) < atOnce {
			return nil
		}
		from = keyAfter(keys[len(keys)-1])
	}
}
