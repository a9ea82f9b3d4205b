package watch

import (
	"context"
	"fmt"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// isInScope reports whether a row is one to remember and compare. The others are followed by their timestamps.
func (w *Watch) isInScope(row map[string]string) bool {
	return w.saved.Scope == state.AllRows || w.saved.Scope == state.FocusRows && catalog.FocusOf(w.Spec.Table).Has(row)
}

// within is the condition for the rows in scope in some buckets.
func (w *Watch) within(b buckets) string {
	if w.saved.Scope == state.FocusRows {
		return query.Join(b.condition(w.Spec.IDField), catalog.FocusOf(w.Spec.Table).Condition())
	}
	return b.condition(w.Spec.IDField)
}

// count returns the instance's count of the rows in scope in some buckets, in as many requests as it can bear.
func (w *Watch) count(ctx context.Context, b buckets) (rows int, err error) {
	for b.from < b.to {
		part := w.bearable(b)
		c, err := w.byID.CountWhere(ctx, reader.WholeTable, w.within(part))
		if w.learnSpan(part, err); err != nil || c.Total == reader.Unknown {
			return reader.Unknown, err
		}
		rows, b.from = rows+c.Total, part.to
	}
	return rows, nil
}

// bearable returns as many of the first buckets as one query may cover.
func (w *Watch) bearable(b buckets) buckets {
	return buckets{b.from, min(b.to, b.from+int(w.span.Size()))}
}

func (w *Watch) learnSpan(asked buckets, err error) {
	if err == nil {
		w.span.Succeed(int64(asked.to - asked.from))
	} else if reader.TookTooLong(err) {
		w.span.Fail(int64(asked.to - asked.from))
	}
}

// fitScope narrows the scope of a watch that has about so many rows in it, if that is too many. It reports whether it has.
func (w *Watch) fitScope(rows int) (hasNarrowed bool, err error) {
	switch focus := catalog.FocusOf(w.Spec.Table); {
	case w.saved.Scope == state.AllRows && rows > catalog.ManyRows && focus.Condition() != "":
		w.saved.Scope = state.FocusRows
		w.Outlet.Log.Info("the table is large, so the watch compares only "+focus.Rows+", and follows the others by their timestamps", "rows", rows)
	case w.saved.Scope != state.NoRows && rows > catalog.MostWatchedRows:
		w.saved.Scope = state.NoRows
		w.saved.GoBlind(w.Source.Clock().Now().Unix(), fmt.Sprintf(
			"it has over %d rows, so it follows only their timestamps, and sees no removed, planted or silently edited row: narrow its query", catalog.MostWatchedRows))
	default:
		return false, nil
	}
	w.saved.Surplus, w.saved.IsCounted, w.counted, w.comparison = nil, false, reader.Unknown, nil
	return true, w.forgetIf(bucketStarts[0], "", func(m *memory) bool { return !w.isInScope(m.texts()) })
}

// forgetIf drops some of the rows whose keys lie from one up to another, or to the end.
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
		from = keys[len(keys)-1] + "\x00"
	}
}
